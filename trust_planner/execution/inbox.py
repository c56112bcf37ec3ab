"""The errands and the facts that others hand an executor. Any thread may call it."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from trust_planner.errors import InputError
from trust_planner.execution.memory import subjects_in
from trust_planner.execution.state_file import StateFile
from trust_planner.execution.world import Change
from trust_planner.files import check_printable
from trust_planner.people.news import fresh_name
from trust_planner.scenario.pddl.sexpr import read_group
from trust_planner.scenario.scenario import Scenario

MAX_OPEN = MAX_ENDED = 200
MAX_POSTED = 1000
MAX_CHARACTERS = 100_000
MAX_NEWS_CHARACTERS = 2000
OPEN = ("queued", "active")


@dataclass
class Order:
    """An errand as it was asked for."""

    id: str
    goal: str
    merge: bool = False
    status: str = "queued"
    message: str = ""
    is_cancelled: bool = False


class Posted(NamedTuple):
    change: Change
    seconds: float
    """After which it lapses, or 0."""
    subjects: frozenset[str]


class Inbox:
    def __init__(self, scenario: Scenario, file: StateFile) -> None:
        self.orders: dict[str, Order] = {}
        self.posted: list[Posted] = []
        self.on_change: Callable[[], None] = lambda: None
        self._scenario = scenario
        self._file = file

    def having(self, *statuses: str) -> list[Order]:
        with self._file.lock:
            return [it for it in self.orders.values() if it.status in statuses]

    def add(self, key: str, goal: str, merge: bool = False) -> None:
        """A known id adds nothing, so a client may send again what it is unsure of."""
        if len(key) > 200 or not key.isprintable() or len(goal) > MAX_CHARACTERS:
            limits = f"200 printable characters, and a goal up to {MAX_CHARACTERS:,}"
            raise InputError(f"an id has up to {limits}.")
        if goal.strip():
            self._scenario.changed(goal=goal)
            group = read_group(goal, "goal")
            goal = str(group.group(1) if group.head == ":goal" else group)
        with self._file.lock:
            if known := self.orders.get(key):
                if goal.strip() and goal != known.goal:
                    raise InputError(f"the id '{key}' is taken, by the errand {known.goal}.")
                return
            if not goal.strip():
                raise InputError(f"there is no errand '{key}', and a new one needs a goal.")
            if len(self.having(*OPEN)) >= MAX_OPEN:
                raise InputError(f"{MAX_OPEN} errands are open, which is the limit. Ask later.")
            self.orders[key] = Order(key, goal, merge)
            self._changed()

    def cancel(self, key: str) -> None:
        with self._file.lock:
            if (order := self.orders.get(key)) and order.status == "queued":
                self.end([order], "cancelled")
            elif order and order.status == "active":
                order.is_cancelled = True
                self._changed()

    def would_advance(self) -> bool:
        """Whether the errands under way are to be others than they are."""
        joins = any(it.merge for it in self.having("queued"))
        return joins or any(it.is_cancelled for it in self.having("active"))

    def advance(self) -> list[Order]:
        """Begin the next errand if none is under way, and let in those that merge."""
        with self._file.lock:
            queued = self.having("queued")
            starting = [] if self.having("active") else queued[:1]
            for order in (starting := starting + [it for it in queued if it.merge]):
                order.status = "active"
            if starting:
                self._changed()
            return self.having("active")

    def separate(self, orders: Sequence[Order]) -> None:
        """Let these wait for turns of their own."""
        with self._file.lock:
            for order in orders:
                order.status = "cancelled" if order.is_cancelled else "queued"
                order.merge = False
            self._changed()

    def end(self, orders: Sequence[Order], status: str, message: str = "") -> None:
        with self._file.lock:
            for order in orders:
                order.status = status
                order.message = message
            ended = self.having("done", "failed", "cancelled")
            for order in [it for it in ended if it not in orders][:-MAX_ENDED]:
                del self.orders[order.id]
            self._changed()

    def post(self, change: Change, seconds: float = 0.0, is_reading: bool = False) -> None:
        """It replaces a waiting word on the same subjects, unless that one is news."""
        size = sum(map(len, (*change.add_facts, *change.drop_facts)))
        if size > MAX_CHARACTERS or len(change.news) > MAX_NEWS_CHARACTERS:
            limits = f"{MAX_CHARACTERS:,} characters, and news {MAX_NEWS_CHARACTERS:,}"
            raise InputError(f"a message's facts have up to {limits}.")
        if not 0 <= seconds < 1e9:
            raise InputError(f"lapses_after must be 0 or more seconds, not {seconds}.")
        check_printable(news := " ".join(change.news.split()), "news")
        change = change._replace(news=news, news_name=news and fresh_name())
        subjects = subjects_in(change, self._scenario)
        with self._file.lock:
            kept = [
                it
                for it in self.posted
                if news or seconds or it.change.news or it.subjects != subjects
            ]
            if len(kept) >= MAX_POSTED:
                raise InputError(f"{MAX_POSTED} changes are waiting, which is the limit.")
            before = self.posted
            self.posted = [*kept, Posted(change, seconds, subjects)]
            # A sensor's next reading makes up for a lost one, so each is not worth a write.
            if self.posted != before and not (is_reading and len(kept) < len(before)):
                self._file.save("inbox")

    def to_json(self) -> dict[str, Any]:
        return {
            "orders": [asdict(it) for it in self.orders.values()],
            "posted": [it[:2] for it in self.posted],
        }

    def restore(self, saved: dict[str, Any]) -> None:
        self.orders = {it["id"]: Order(**it) for it in saved["orders"]}
        changes = [(Change(*change), seconds) for change, seconds in saved["posted"]]
        self.posted = [Posted(it, lasts, subjects_in(it, self._scenario)) for it, lasts in changes]

    def _changed(self) -> None:
        self._file.save("inbox")
        self.on_change()
