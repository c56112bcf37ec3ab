"""The store: one SQLite file of events, beliefs and plans, which several processes may share."""

import hmac
import math
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import astuple
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trust_planner.belief.belief import Belief
from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.people import database
from trust_planner.people.answer_table import AnswerTable
from trust_planner.people.claims import claim, is_claimed
from trust_planner.people.clock import StoreClock
from trust_planner.people.database import StoreError, default_store, named_errors
from trust_planner.people.event_log import Change, EventLog
from trust_planner.people.fading import DAY
from trust_planner.people.messages import person_id
from trust_planner.people.overview import Overview
from trust_planner.people.plan_table import PlanTable
from trust_planner.people.question_table import QuestionTable
from trust_planner.people.schema import CHECKED, INTACT
from trust_planner.people.wishes import WishTable

if TYPE_CHECKING:
    from trust_planner.scenario.scenario import Scenario

NODE_PATIENCE = 10.0
"""Seconds that forgetting waits for a live node to drop what it has in memory."""
_NODE_SECONDS_PER_PERSON = 0.002
FORGOTTEN_DAYS = 30
"""How long messages from before a person was forgotten are kept out."""


class Store:
    """Not safe across threads. Read inside `reading()`, and write inside `transaction()`."""

    clock: StoreClock

    def __init__(
        self,
        path: str | PathLike[str] | None = None,
        *,
        read_only: bool = False,
        for_node: bool = False,
        check_rows: bool = True,
    ) -> None:
        """A node's store is no other node's, and raises StoreBusyError rather than wait.

        Without `check_rows`, a damaged row is found only when it is read. That is for forgetting,
        which must be quick, and leaves the other rows' checksums as they are.
        """
        self.path = Path(path).expanduser() if path else default_store()
        self.for_node = for_node
        opener = partial(database.open_for_writing, check_rows=check_rows)
        if read_only:
            opener = partial(database.open_for_reading)
        with named_errors(self.path), ExitStack() as opened:
            self._database = opened.enter_context(closing(opener(self.path)))
            if for_node:
                own_claim = claim(self.path)
                if own_claim is None:
                    raise StoreError(f"another node has the store {self.path}. Give each its own.")
                opened.enter_context(own_claim)
                self._database.execute("PRAGMA busy_timeout = 0")
            self._opened = opened.pop_all()
        self._run = self._database.execute
        self._version = None
        self._durable: bool | None = None
        self.log = EventLog(self._database, lambda: self.clock.now())
        self.plans = PlanTable(self._database, lambda: self.clock.uptime())
        self.answers = AnswerTable(self._database)
        self.wishes = WishTable(self._database, self._long_mark)
        self.questions = QuestionTable(self._database)
        self.overview = Overview(self._database)
        self._tidied = -math.inf
        self._plan_idle_time = -math.inf

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    def has_node(self) -> bool:
        return self.for_node or is_claimed(self.path)

    @property
    def version(self) -> object:
        """Inside `reading`: it changes whenever another connection has written."""
        return self._version

    def key_for(self, purpose: str) -> bytes:
        """Inside `reading`: a secret that lasts as long as the store. No id has a line end."""
        return hmac.digest(self._salt, f"\n{purpose}".encode(), "sha256")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """See the store as of one moment, whatever other processes write meanwhile."""
        with named_errors(self.path):
            self._run("BEGIN")
            try:
                self._catch_up()
                yield
            finally:
                self._database.rollback()

    @contextmanager
    def transaction(self, durable: bool = True) -> Iterator[list[Change]]:
        """Write all or nothing. Once that is committed, the list holds the beliefs that changed.

        Any commit survives a crash. A durable one waits for the disk, and survives a power cut.
        """
        changes: list[Change] = []
        with named_errors(self.path):
            if durable != self._durable:
                self._run(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                self._durable = durable
            self._run("BEGIN IMMEDIATE")
            try:
                self._catch_up()
                clock = vars(self.clock).copy()
                yield changes
                changes += self.log.replay()
                if changes and not self.for_node and self.has_node():
                    self._tell_node(changes)
                if clock != vars(self.clock):
                    query = f"UPDATE clock SET ({CHECKED['clock']}) = (?, ?, ?, ?, ?)"
                    self._run(query, astuple(self.clock))
                self._database.commit()
            except BaseException:
                self._version = None
                self._database.rollback()
                raise

    @contextmanager
    def savepoint(self, changes: list[Change]) -> Iterator[None]:
        """In a transaction, write and replay all or nothing of one part."""
        changes += self.log.replay()
        self._run("SAVEPOINT part")
        try:
            with named_errors(self.path):
                yield
                changes += self.log.replay()
        except Exception:
            if self._database.in_transaction:  # a full disk ends it
                self._run("ROLLBACK TO part")
            self._drop_caches()
            raise

    def tidy(self) -> None:
        """In a transaction, now and then, close idle plans and drop what is too old."""
        if time.monotonic() < self._tidied + min(60.0, self._plan_idle_time / 10):
            return
        self._tidied = time.monotonic()
        self.clock.last_uptime = self.clock.uptime()
        self.plans.tidy(self._plan_idle_time)
        oldest = self.clock.uptime() - FORGOTTEN_DAYS * 86400
        self._run("DELETE FROM forgotten WHERE uptime < ?", (oldest,))

    def set_plan_idle_time(self, seconds: float) -> None:
        """The node's choice holds for every program that uses its store."""
        if seconds != self._plan_idle_time:
            with self.transaction():
                self._run("UPDATE settings SET plan_idle_time = ?", (seconds,))
            self._plan_idle_time = seconds

    def forgotten_at(self, person: str) -> tuple[int, float]:
        """The store time and the uptime at which a person was last forgotten, if lately."""
        query = f"SELECT time, uptime FROM forgotten WHERE mark = ? AND {INTACT['forgotten']}"
        return self._run(query, (self._mark(person),)).fetchone() or (0, -math.inf)

    def last_forgetting(self) -> float:
        """The uptime at which anyone was last forgotten; 0 if nobody was lately."""
        return float(self._run("SELECT ifnull(max(uptime), 0) FROM forgotten").fetchone()[0])

    def forget(self, person: str) -> int:
        """Leave no trace of a person, here or in a live node. Count events, plans and answers."""
        with self.transaction():
            count = self._erase([person])
        self._finish_forgetting(1)
        return count

    def forget_unseen(self, days: float) -> int:
        """Forget each of `unseen_for`, and return how many people that is."""
        with self.transaction():
            people = self.unseen_for(days)
            self._erase(people)
        self._finish_forgetting(len(people))
        return len(people)

    def unseen_for(self, days: float) -> list[str]:
        """Inside `reading`: those with no event for so long, but for participants of studies."""
        if not 0 < days < math.inf:
            raise InputError(f"a number of days must be above 0, not {days}.")
        return self.overview.people_unseen_since(max(0, self.clock.now() - round(days * DAY)))

    def _erase(self, people: list[str]) -> int:
        self.clock.advance(time.time_ns())
        marks = [(self._mark(person), self.clock.latest, self.clock.uptime()) for person in people]
        rows = [(person,) for person in people]
        run_for_each = self._database.executemany
        run_for_each(f"REPLACE INTO forgotten ({CHECKED['forgotten']}) VALUES (?, ?, ?)", marks)
        run_for_each("DELETE FROM notices WHERE person = ?", rows)
        count = self.log.erase(people)
        count += sum(map(self.answers.erase, people))
        count += sum(map(self.plans.erase, self.overview.people_in_plans().intersection(people)))
        if self.has_node():
            run_for_each("INSERT INTO notices (person) VALUES (?)", rows)
        return count

    def _finish_forgetting(self, people: int) -> None:
        """Have a live node drop them too, and leave no deleted byte in the file or its log."""
        if not _happens_within(NODE_PATIENCE + people * _NODE_SECONDS_PER_PERSON, self._is_heard):
            raise StoreError(
                f"the records are deleted, but the node that has {self.path} does not answer, "
                "and may hold some in memory. Stop it, and forget again."
            )
        with named_errors(self.path):
            self._run("VACUUM")
            # SQLite does not wait for another program's checkpoint, and a busy node makes many.
            if not _happens_within(database.BUSY_SECONDS, self._empty_log):
                raise StoreError(
                    f"the records are deleted, but a reader keeps the log of {self.path} from "
                    "being emptied. Close that program, and forget again."
                )

    def _empty_log(self) -> bool:
        is_busy, _, _ = self._run("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not is_busy

    def take_notices(self, on_forget: Callable[[str], None]) -> Iterator[Change]:
        """In the node's transaction: whom other connections forgot, and what they changed."""
        query = f"SELECT {CHECKED['notices']} FROM notices WHERE {INTACT['notices']} ORDER BY rowid"
        if rows := self._run(query).fetchall():
            self._run("DELETE FROM notices")
        for person, context, event_id in rows:
            if context is None:
                on_forget(person)
            else:
                change = self.log.belief(person, self.log.context(context))
                yield change._replace(event_ids=(event_id,))

    def _tell_node(self, changes: list[Change]) -> None:
        for change in changes:
            for event_id in change.event_ids:
                row = change.person, self.log.number_of(change.context), event_id
                self._run(f"INSERT INTO notices ({CHECKED['notices']}) VALUES (?, ?, ?)", row)

    def _is_heard(self) -> bool:
        """Whether no live node has yet to take a notice that someone is forgotten."""
        with self.reading():
            is_waiting = self._run("SELECT 1 FROM notices WHERE context IS NULL").fetchone()
            return not is_waiting or not self.has_node()

    def _catch_up(self) -> None:
        if (version := self._run("PRAGMA data_version").fetchone()) != self._version:
            self._drop_caches()
            self.clock = StoreClock(*self._only_row("clock"))
            self._salt, self._plan_idle_time = self._only_row("settings")
            self._version = version

    def _only_row(self, table: str) -> Any:
        row = self._run(f"SELECT {CHECKED[table]} FROM {table} WHERE {INTACT[table]}").fetchone()
        if row is None:
            raise sqlite3.DatabaseError(f"its {table} is gone")
        return row

    def _mark(self, person: str) -> bytes:
        """Too short to give the id back, and long enough that two people hardly share one."""
        return self._long_mark(person)[:4]

    def _long_mark(self, person: str) -> bytes:
        return hmac.digest(self._salt, person.encode(), "sha256")[:12]

    def _drop_caches(self) -> None:
        self.log.drop_caches()
        self.plans.drop_caches()


def stored_belief(path: str | PathLike[str] | None, person: str, scenario: "Scenario") -> Belief:
    """What a store holds of a person, or the prior for a stranger. None is the node's store."""
    return stored_beliefs(path, [person], scenario)[person]


def stored_beliefs(
    path: str | PathLike[str] | None, people: Iterable[str], scenario: "Scenario"
) -> dict[str, Belief]:
    with existing_store(path) as store, store.reading():
        return {
            person: store.log.belief(person_id(person), scenario.learning).belief
            for person in people
        }


def existing_store(path: str | PathLike[str] | None, *, for_forgetting: bool = False) -> Store:
    """Open a store that must be there if it is named: a mistyped path would hold nobody."""
    if path and not Path(path).expanduser().exists():
        raise StoreError(f"the store {path} does not exist. Check the path.")
    return Store(path, read_only=not for_forgetting, check_rows=False)


def _happens_within(seconds: float, has_happened: Callable[[], bool]) -> bool:
    deadline = Deadline(seconds)
    while not has_happened():
        if deadline.left < 0:
            return False
        time.sleep(0.02)
    return True
