"""Following an executor's journal, which the console only reads."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from trust_planner.console.activity import Activity
from trust_planner.errors import InputError
from trust_planner.execution.journal.entries import Entry, read_entries
from trust_planner.execution.journal.errands import ErrandRecord, select_errands
from trust_planner.execution.journal.file import reading_file
from trust_planner.execution.progress import Progress
from trust_planner.people.claims import is_claimed

OUTCOMES = 10
_FIRST_ENTRIES = 2_000  # enough to hold the start of the errand under way


class Outcome(NamedTuple):
    errand: ErrandRecord
    time: float


@dataclass(frozen=True)
class JournalView:
    path: Path
    activity: Activity = field(default_factory=Activity)
    open_errands: tuple[ErrandRecord, ...] = ()
    """In the order in which they will be done."""
    outcomes: tuple[Outcome, ...] = ()
    """The newest first."""
    last_entry: int = 0


class JournalFollower:
    """Without a path it takes the journal beside the store that is in use, or was last."""

    def __init__(self, store: Path, path: Path | None) -> None:
        self._store = store
        self._path = path
        self._view: JournalView | None = None
        if path and path.exists():
            read_entries(path, last=1)  # a wrong file is refused at the start

    def read(self) -> JournalView | None:
        """None while there is no journal that can be read."""
        path = self._path or _journal_beside(self._store)
        try:
            self._view = _caught_up(self._view_so_far(path)) if path else None
        except InputError:
            self._view = None
        return self._view

    def _view_so_far(self, path: Path) -> JournalView:
        """A journal may have been replaced while no executor had it."""
        view = self._view
        if view is None or view.path != path:
            return JournalView(path)
        has_restarted = not view.activity.is_present and is_claimed(path)
        return JournalView(path) if has_restarted else view


def _journal_beside(store: Path) -> Path | None:
    found = [*store.parent.glob("executor-*.sqlite"), *store.parent.glob("plansys2-*.sqlite")]
    found += filter(Path.exists, [store.with_suffix(".journal")])
    return max(found, key=lambda path: (is_claimed(path), path.stat().st_mtime), default=None)


def _caught_up(view: JournalView) -> JournalView:
    is_present = is_claimed(view.path)
    entries = read_entries(view.path, after=view.last_entry, last=_FIRST_ENTRIES)
    activity = replace(view.activity, is_present=is_present)
    for entry in entries:
        activity = activity.after(_report_of(entry), entry.time)
    with reading_file(view.path) as run:
        open_errands = select_errands(run, "end_number IS NULL", [])
    open_errands.sort(key=lambda one: (one.status != "active", one.lapse_due > 0, -one.priority))
    has_outcomes = any(entry.kind == "ended" for entry in entries) or not view.last_entry
    return JournalView(
        path=view.path,
        activity=activity,
        open_errands=tuple(open_errands),
        outcomes=_outcomes(view.path) if has_outcomes else view.outcomes,
        last_entry=entries[-1].number if entries else view.last_entry,
    )


def _report_of(entry: Entry) -> Progress:
    return Progress(
        kind=entry.kind,
        text=entry.text,
        place=entry.place,
        action=entry.action,
        plan_id=entry.plan_id,
        step=entry.step,
        floor=entry.details.get("floor", ""),
        errands=entry.details.get("errands", ()),
        actions=entry.details.get("actions", ()),
    )


def _outcomes(path: Path) -> tuple[Outcome, ...]:
    with reading_file(path) as run:
        newest = "SELECT end_number FROM errands ORDER BY end_number DESC LIMIT ?"
        errands = select_errands(run, f"end_number IN ({newest})", [OUTCOMES])
    outcomes = []
    for errand in errands:
        entries = read_entries(path, errand=errand.id, last=1)
        outcomes.append(Outcome(errand, entries[0].time if entries else 0.0))
    return tuple(sorted(outcomes, key=lambda outcome: -outcome.time))
