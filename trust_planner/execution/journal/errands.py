"""The errands that an executor has been given. Any thread may call it."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass

from trust_planner.errors import BusyError, InputError
from trust_planner.execution.journal.entries import append_entry
from trust_planner.execution.journal.file import Journal
from trust_planner.execution.progress import Progress
from trust_planner.scenario.pddl.sexpr import read_group
from trust_planner.scenario.scenario import Scenario

MAX_OPEN = 200
MAX_LISTED_ENDED = 200
MAX_ID_LENGTH = 200
MAX_GOAL_LENGTH = 100_000
OPEN = ("queued", "active")

_COLUMNS = "id, goal, merge, status, message, is_cancelled"
_NEXT_END = "(SELECT ifnull(max(end_number), 0) + 1 FROM errands)"


@dataclass(frozen=True)
class ErrandRecord:
    id: str
    goal: str
    merge: bool = False
    status: str = "queued"
    message: str = ""
    is_cancelled: bool = False
    """A cancel has come, and takes hold when the step under way ends."""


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
        """The open ones, and the last that have ended."""
        oldest = f"{_NEXT_END} - {MAX_LISTED_ENDED}"
        numbers = f"SELECT number FROM errands WHERE end_number IS NULL OR end_number >= {oldest}"
        return self._select(f"number IN ({numbers})")

    def is_interrupted(self) -> bool:
        """Whether an errand under way was cancelled, or another waits to join them."""
        joins = "status = 'queued' AND merge"
        return bool(self._select(f"end_number IS NULL AND (is_cancelled OR {joins})"))

    def add(self, errand_id: str, goal: str, merge: bool = False) -> None:
        """A known id adds nothing, so a client may send again what it is unsure of."""
        if len(errand_id) > MAX_ID_LENGTH or not errand_id.isprintable():
            raise InputError(f"an id has up to {MAX_ID_LENGTH} printable characters.")
        goal = self._checked_goal(goal) if goal.strip() else ""
        with self._journal.lock:
            known = self.get(errand_id)
            if known and goal not in ("", known.goal):
                raise InputError(f"the id '{errand_id}' is taken, by the errand {known.goal}.")
            if known:
                return
            if not goal:
                raise InputError(f"there is no errand '{errand_id}', and a new one needs a goal.")
            if len(self.unfinished()) >= MAX_OPEN:
                raise BusyError(f"{MAX_OPEN} errands are open, which is the limit. Ask later.")
            with self._journal.transaction():
                self.insert(ErrandRecord(errand_id, goal, merge))
                text = f"The errand {goal} is queued."
                queued = Progress(kind="queued", text=text, errands=[errand_id], goal=goal)
                append_entry(self._journal, queued)

    def insert(self, errand: ErrandRecord) -> None:
        """In a transaction."""
        end_number = "NULL" if errand.status in OPEN else _NEXT_END
        query = (
            f"INSERT INTO errands ({_COLUMNS}, end_number) VALUES (?, ?, ?, ?, ?, ?, {end_number})"
        )
        self._write(query, *astuple(errand))

    def cancel(self, errand_id: str) -> None:
        with self._journal.lock:
            errand = self.get(errand_id)
            if errand and errand.status == "active":
                self._write("UPDATE errands SET is_cancelled = 1 WHERE id = ?", errand_id)
            elif errand and errand.status == "queued":
                with self._journal.transaction():
                    text = self.end(errand, "cancelled")
                    ended = Progress(kind="ended", text=text, errands=[errand_id])
                    append_entry(self._journal, ended, status="cancelled")

    def advance(self) -> list[ErrandRecord]:
        """Begin the next errand if none is under way, and let in those that merge."""
        with self._journal.transaction():
            queued = [errand for errand in self.unfinished() if errand.status == "queued"]
            is_idle = not self.active()
            for position, errand in enumerate(queued):
                if errand.merge or (is_idle and position == 0):
                    self._write("UPDATE errands SET status = 'active' WHERE id = ?", errand.id)
            return self.active()

    def separate(self, errands: Sequence[ErrandRecord]) -> None:
        """Let these wait for turns of their own. One that was cancelled stays, to be ended."""
        query = "UPDATE errands SET status = 'queued', merge = 0 WHERE id = ? AND NOT is_cancelled"
        with self._journal.transaction():
            for errand in errands:
                self._write(query, errand.id)

    def end(self, errand: ErrandRecord, status: str, cause: str = "") -> str:
        """Return the sentence that reports it."""
        query = f"UPDATE errands SET status = ?, message = ?, end_number = {_NEXT_END} WHERE id = ?"
        self._write(query, status, cause, errand.id)
        verb = "has" if status == "failed" else "is"
        sentence = f"The errand {errand.goal} {verb} {status}"
        return f"{sentence}: {cause}" if cause else f"{sentence}."

    def _checked_goal(self, goal: str) -> str:
        if len(goal) > MAX_GOAL_LENGTH:
            raise InputError(f"a goal has up to {MAX_GOAL_LENGTH:,} characters.")
        self._scenario.changed(goal=goal)
        group = read_group(goal, "goal")
        return str(group.group(1) if group.head == ":goal" else group)

    def _select(self, condition: str, *parameters: object) -> list[ErrandRecord]:
        query = f"SELECT {_COLUMNS} FROM errands WHERE {condition} ORDER BY number"
        return [ErrandRecord(*row) for row in self._journal.run(query, parameters)]

    def _write(self, query: str, *parameters: object) -> None:
        with self._journal.transaction():
            self._journal.run(query, parameters)
            self._journal.after_commit(self.on_change)
