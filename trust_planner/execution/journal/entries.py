"""The journal's history: errands, steps, waits, failures, facts and words. It names no person."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from trust_planner.execution.journal.file import Journal, reading_file
from trust_planner.execution.progress import Progress

MAX_ENTRIES = 3_000_000
"""The oldest give way. A robot that does a step every ten seconds for 8 hours a day writes about
two million a year."""
PRUNE_EVERY = 100_000
_DETAILS = (
    "errands",
    "floor",
    "told",
    "add_facts",
    "drop_facts",
    "news",
    "news_name",
    "goal",
    "actions",
)
_COLUMNS = "time, seconds, kind, text, place, action, plan_id, step, watchers, details"


@dataclass(frozen=True)
class Entry:
    number: int
    """Entries are in this order, whatever the computer's clock did."""
    time: float
    """Seconds since 1970."""
    seconds: float
    """How long it took: a wait, or a step that is done or has failed."""
    kind: str
    """One of Progress.msg's, `queued` for a new errand, or `asked` with a question's kind.

    Neither the words of a question nor its asker are kept here.
    """
    text: str
    place: str
    action: str
    plan_id: str
    step: int
    watchers: int
    details: dict[str, Any] = field(default_factory=dict)
    """Those further fields of its `Progress` that are set."""


def append_entry(journal: Journal, progress: Progress, seconds: float = 0.0, **more: Any) -> int:
    """In a transaction. Return the entry's number."""
    details = {name: getattr(progress, name) for name in _DETAILS if getattr(progress, name)}
    row = [
        time.time(),
        seconds,
        progress.kind,
        progress.text,
        progress.place,
        progress.action,
        progress.plan_id,
        progress.step,
        len(progress.people),
        json.dumps(details | more),
    ]
    number = journal.insert(f"INSERT INTO entries ({_COLUMNS}) VALUES ({_marks(row)})", row)
    for errand in progress.errands:
        journal.run("INSERT INTO errand_entries VALUES (?, ?)", [errand, number])
    if number % PRUNE_EVERY == 0:
        journal.run("DELETE FROM entries WHERE number <= ?", [number - MAX_ENTRIES])
        journal.run("DELETE FROM errand_entries WHERE entry <= ?", [number - MAX_ENTRIES])
    return number


def set_duration(journal: Journal, number: int, seconds: float) -> None:
    journal.run("UPDATE entries SET seconds = ? WHERE number = ?", [seconds, number])


def read_entries(
    path: Path,
    *,
    kinds: Sequence[str] = (),
    errand: str = "",
    after: int = 0,
    since: float = 0.0,
    until: float = 0.0,
    last: int = 0,
) -> list[Entry]:
    """Oldest first; with `last`, only so many of the newest. It never holds up the executor."""
    conditions: dict[str, Sequence[object]] = {
        f"kind IN ({_marks(kinds)})": list(kinds),
        "number IN (SELECT entry FROM errand_entries WHERE errand = ?)": [errand] if errand else [],
        "number > ?": [after] if after else [],
        "time >= ?": [since] if since else [],
        "time < ?": [until] if until else [],
    }
    where = " AND ".join(condition for condition, values in conditions.items() if values) or "1"
    parameters = [value for values in conditions.values() for value in values]
    # The plus keeps SQLite from reading every entry in order, where the index by time will do.
    order = "+number" if since else "number"
    query = f"SELECT number, {_COLUMNS} FROM entries WHERE {where} ORDER BY {order} DESC LIMIT ?"
    with reading_file(path) as run:
        rows = run(query, [*parameters, last or -1])
    return [_entry(row) for row in reversed(rows)]


def _entry(row: list[Any]) -> Entry:
    *columns, details = row
    columns.append(json.loads(details))
    return Entry(*columns)


def _marks(values: Iterable[object]) -> str:
    return ", ".join("?" for _ in values)
