"""The errands that an executor has been given. Any thread may call it."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from trust_planner.errors import BusyError, InputError
from trust_planner.execution.errand_request import ErrandRequest
from trust_planner.execution.journal.entries import append_entry
from trust_planner.execution.journal.file import Journal, Query
from trust_planner.execution.journal.saved_world import with_brought_objects
from trust_planner.execution.progress import Progress
from trust_planner.scenario.errand_kinds import ErrandObject
from trust_planner.scenario.scenario import Scenario

MAX_OPEN = 200
MAX_LISTED_ENDED = 200
MAX_ID_LENGTH = 200
MAX_PRIORITY = 1_000_000
OPEN = ("queued", "active")

_NEXT_END = "(SELECT ifnull(max(end_number), 0) + 1 FROM errands)"
_MAY_BEGIN = "end_number IS NULL AND status = 'queued' AND lapse_due <= ?"


@dataclass(frozen=True)
class ErrandRecord:
    id: str
    goal: str
    merge: bool = False
    status: str = "queued"
    message: str = ""
    """For the operator: why it waits, why it failed, or what the robot still carries."""
    is_cancelled: bool = False
    """A cancel has come, and takes hold when the step under way ends."""
    priority: int = 0
    """A higher one goes first."""
    waits_for: str = ""
    """While it is queued: `priority`, `lapse` or `turn`."""
    lapse_due: float = 0.0
    """By the journal's clock, when the facts lapse that leave it no way; 0 if none do."""
    blocking_news: str = ""
    """The name of the news of those facts, if they have any."""
    retries: int = 0
    """How often a failed step has made it wait for a lapse."""
    has_begun: bool = False
    """Its objects and facts are in the robot's world."""
    request: ErrandRequest = field(default_factory=ErrandRequest)
    """With what it brings."""


_FIELDS = [item.name for item in fields(ErrandRecord)]
_COLUMNS = ", ".join(_FIELDS)


class ErrandQueue:
    """Every errand stays in the journal, so no id is ever carried out twice."""

    def __init__(self, journal: Journal, scenario: Scenario) -> None:
        self.on_change: Callable[[], None] = lambda: None
        """Is called once a change is on the disk."""
        self._journal = journal
        self._scenario = scenario

    def get(self, errand_id: str) -> ErrandRecord | None:
        return next(iter(self._select("id = ?", errand_id)), None)

    def unfinished(self) -> list[ErrandRecord]:
        return self._select("end_number IS NULL")

    def active(self) -> list[ErrandRecord]:
        return self._select("end_number IS NULL AND status = 'active'")

    def listed(self) -> list[ErrandRecord]:
        return listed_errands(self._journal.run)

    def is_interrupted(self) -> bool:
        """Whether an errand was cancelled, or one waits that joins or displaces those under way."""
        priority = (
            "SELECT max(priority) FROM errands WHERE end_number IS NULL AND status = 'active'"
        )
        comes_in = f"{_MAY_BEGIN} AND priority + merge > ifnull(({priority}), priority - 1)"
        query = f"SELECT 1 FROM errands WHERE end_number IS NULL AND (is_cancelled OR {comes_in})"
        return bool(self._journal.run(query, [self._journal.now()]))

    def add(
        self, errand_id: str, request: ErrandRequest | str, merge: bool = False, priority: int = 0
    ) -> None:
        """A text is a goal. A known id adds nothing, so a client may send one again."""
        if len(errand_id) > MAX_ID_LENGTH or not errand_id.isprintable():
            raise InputError(f"an id has up to {MAX_ID_LENGTH} printable characters.")
        check_priority(priority)
        request = ErrandRequest(request) if isinstance(request, str) else request
        request = request.normalised(self._scenario)
        with self._journal.lock:
            if known := self.get(errand_id):
                _check_is_the_same(known, request)
                return
            if not (request.goal or request.kind):
                raise InputError(f"there is no errand '{errand_id}', and a new one needs a goal.")
            others = self.unfinished()
            if len(others) >= MAX_OPEN:
                raise BusyError(f"{MAX_OPEN} errands are open, which is the limit. Ask later.")
            reserved = frozenset(
                brought.name for other in others for brought in other.request.objects
            )
            request = request.resolved(
                with_brought_objects(self._journal, self._scenario), reserved
            )
            if request.kind:
                priority = priority or self._scenario.errand_kinds[request.kind].priority
            goal = request.goal
            with self._journal.transaction():
                self.insert(
                    ErrandRecord(errand_id, goal, merge, priority=priority, request=request)
                )
                text = f"The errand {goal} is queued."
                queued = Progress(kind="queued", text=text, errands=[errand_id], goal=goal)
                append_entry(self._journal, queued, priority=priority)

    def insert(self, errand: ErrandRecord) -> None:
        """In a transaction."""
        end_number = "NULL" if errand.status in OPEN else _NEXT_END
        marks = ", ".join("?" for _ in _FIELDS)
        query = f"INSERT INTO errands ({_COLUMNS}, end_number) VALUES ({marks}, {end_number})"
        row = vars(errand) | {"request": json.dumps(asdict(errand.request))}
        self._write(query, *(row[name] for name in _FIELDS))

    def cancel(self, errand_id: str) -> None:
        with self._journal.lock:
            errand = self.get(errand_id)
            if errand is None or errand.status not in OPEN:
                return
            if errand.status == "active" or errand.has_begun:
                self.update(errand, is_cancelled=True)
                return
            with self._journal.transaction():
                text = self.end(errand, "cancelled")
                ended = Progress(kind="ended", text=text, errands=[errand_id])
                append_entry(self._journal, ended, status="cancelled")

    def advance(self) -> list[ErrandRecord]:
        """Return those under way: the first of the highest priority, and those that merge with it.

        Any of a lower priority go back to the queue.
        """
        with self._journal.transaction():
            active = self.active()
            ready = self._select(_MAY_BEGIN, self._journal.now())
            highest = max((errand.priority for errand in active + ready), default=0)
            displaced = [errand for errand in active if errand.priority < highest]
            for errand in displaced:
                self.update(errand, status="queued")
            is_idle = len(displaced) == len(active)
            for position, errand in enumerate(one for one in ready if one.priority == highest):
                if errand.merge or (is_idle and position == 0):
                    self.update(errand, status="active", message="", waits_for="", lapse_due=0.0)
            return self.active()

    def separate(self, errands: Sequence[ErrandRecord]) -> None:
        """Let these wait for turns of their own. One that was cancelled stays, to be ended."""
        query = "UPDATE errands SET status = 'queued', merge = 0 WHERE id = ? AND NOT is_cancelled"
        with self._journal.transaction():
            for errand in errands:
                self._write(query, errand.id)

    def wake(self) -> None:
        """The world has changed, so those that wait for a lapse may have a way now, or never."""
        waiting = "end_number IS NULL AND lapse_due > 0"
        if self._select(waiting):
            self._write(f"UPDATE errands SET lapse_due = 0 WHERE {waiting}")

    def update(self, errand: ErrandRecord, **changes: Any) -> None:
        """Change these fields of an open errand."""
        columns = ", ".join(f"{name} = ?" for name in changes)
        self._write(f"UPDATE errands SET {columns} WHERE id = ?", *changes.values(), errand.id)

    def end(self, errand: ErrandRecord, status: str, cause: str = "") -> str:
        """Return the sentence that reports it."""
        changes = f"status = ?, message = ?, waits_for = '', end_number = {_NEXT_END}"
        self._write(f"UPDATE errands SET {changes} WHERE id = ?", status, cause, errand.id)
        verb = "has" if status == "failed" else "is"
        sentence = f"The errand {errand.goal} {verb} {status}"
        return f"{sentence}: {cause}" if cause else f"{sentence}."

    def _select(self, condition: str, *parameters: object) -> list[ErrandRecord]:
        return select_errands(self._journal.run, condition, parameters)

    def _write(self, query: str, *parameters: object) -> None:
        with self._journal.transaction():
            self._journal.run(query, parameters)
            self._note_why_they_wait()
            self._journal.after_commit(self.on_change)

    def _note_why_they_wait(self) -> None:
        """Any change to one errand may change that for the others."""
        able = "end_number IS NULL AND lapse_due = 0"
        query = (
            f"SELECT id, priority FROM errands WHERE {able} ORDER BY priority DESC, number LIMIT 1"
        )
        update = (
            "UPDATE errands SET waits_for = ?1, message = ?2 "
            f"WHERE {able} AND status = 'queued' AND (priority < ?3) = ?4 AND message != ?2"
        )
        for first, highest in self._journal.run(query):
            behind = f"It waits for the more urgent errand {first}."
            self._journal.run(update, ["priority", behind, highest, True])
            self._journal.run(update, ["turn", "It waits its turn.", highest, False])


def select_errands(run: Query, condition: str, parameters: Sequence[object]) -> list[ErrandRecord]:
    """Oldest first."""
    query = f"SELECT {_COLUMNS} FROM errands WHERE {condition} ORDER BY number"
    records = []
    for *columns, request in run(query, parameters):
        record = ErrandRecord(*columns)
        records.append(replace(record, request=ErrandRequest.from_json(json.loads(request))))
    return records


def listed_errands(run: Query) -> list[ErrandRecord]:
    """The open ones, and the last that have ended."""
    oldest = f"{_NEXT_END} - {MAX_LISTED_ENDED}"
    numbers = f"SELECT number FROM errands WHERE end_number IS NULL OR end_number >= {oldest}"
    return select_errands(run, f"number IN ({numbers})", [])


def absent_objects(scenario: Scenario, errands: Sequence[ErrandRecord]) -> tuple[ErrandObject, ...]:
    """Those that these errands bring, and that the scenario lacks. People still speak of them.

    Of several with one name the newest counts, but it is public only if all of them were.
    """
    brought = [thing for errand in errands for thing in errand.request.objects]
    not_public = {thing.name for thing in brought if not thing.is_public}
    newest = {thing.name: thing for thing in brought}
    return tuple(
        thing._replace(is_public=name not in not_public)
        for name, thing in sorted(newest.items())
        if not scenario.has_name(name) and thing.type in scenario.domain.supertypes
    )


def check_priority(priority: int) -> None:
    if abs(priority) > MAX_PRIORITY:
        raise InputError(f"a priority runs from {-MAX_PRIORITY:,} to {MAX_PRIORITY:,}.")


def _check_is_the_same(known: ErrandRecord, request: ErrandRequest) -> None:
    """An empty request only follows the errand."""
    if request.kind:
        is_same = (request.kind, request.arguments) == (known.request.kind, known.request.arguments)
    else:
        is_same = not request.goal or request == replace(known.request, goal=known.goal)
    if not is_same:
        raise InputError(f"the id '{known.id}' is taken, by the errand {known.goal}.")
