"""What all pages share: the store, the scenarios, and one thread for whatever is slow."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast

from cachetools import LRUCache

from trust_planner.console.activity import Activity
from trust_planner.console.journal import JournalFollower, JournalView
from trust_planner.console.links import Links
from trust_planner.console.pages import Polls
from trust_planner.console.proposals import Proposals
from trust_planner.console.responder import Responder
from trust_planner.errors import InputError
from trust_planner.execution.mapping import Mapping
from trust_planner.execution.mapping_file import drawable_mapping
from trust_planner.execution.progress import Progress
from trust_planner.people.claims import was_ever_claimed
from trust_planner.people.clock import UNSET
from trust_planner.people.database import default_store
from trust_planner.people.store import Store
from trust_planner.planning.plan import Expectations
from trust_planner.questions.answer import Answer
from trust_planner.questions.conversation import Conversations
from trust_planner.scenario.legs import Stop
from trust_planner.scenario.privacy import View, view_for
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.route import ScenarioRef, State
from trust_planner.world.scenario_cache import ScenarioCache

T = TypeVar("T")
_OPTIONAL_WAIT = 0.2  # seconds that a page waits for what it can do without
_LOOK_SECONDS = 0.2  # between two looks at the journal, and at who is running


class RobotToAsk(Protocol):
    def is_ready(self) -> bool: ...

    def ask(self, question: str, person: str, visitor: bool) -> Answer: ...


class Site:
    """Safe across threads. Pages are read through a connection that no planner holds up."""

    def __init__(
        self, store: str | PathLike[str] | None, scenario: str = "", journal: Path | None = None
    ) -> None:
        self._scenarios = ScenarioCache()
        self.default = ScenarioRef(scenario) if scenario else None
        if self.default:
            self._scenarios.scenario(self.default)
        self._follower = JournalFollower(Path(store or default_store()).expanduser(), journal)
        self._responder = Responder(store)
        self._reader = Store(self._responder.store.path, read_only=True)
        self._lock = threading.RLock()
        self._worker = ThreadPoolExecutor(1)
        self._expected: LRUCache[object, Future[Expectations]] = LRUCache(64)
        self._mappings: LRUCache[str, Mapping | None] = LRUCache(32)
        self._cache: LRUCache[Hashable, object] = LRUCache(1)
        self._cache_version: object = None
        self._chances: dict[Any, dict[str, float]] = {}
        self._changes = 0
        self._looked_at = -math.inf
        self._reported: Activity | None = None
        self.activity: Activity | None = None
        """None where no executor is known. Read this and the next four inside `reading`."""
        self.journal: JournalView | None = None
        self.is_node_stopped = False
        self.said: deque[Progress] = deque(maxlen=200)
        """What the executor has said, and to whom, which its journal does not hold."""
        self.robots: dict[str, Activity] = {}
        """Of each executor, by its namespace."""
        self.absent_robots: frozenset[str] = frozenset()
        self.own_robot = ""
        """The namespace whose reports go to `hear`."""
        self.drawing = threading.Lock()
        """Matplotlib is not safe across threads."""
        self.polls = Polls()
        self.address = ""
        self.robot: RobotToAsk | None = None
        """The executor, where there is ROS. It knows more than the store: its journal."""
        self.conversations = Conversations()
        self.proposals = Proposals()
        with self.reading() as opened:
            self.links = Links(opened.key_for("links"))

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)
        self.proposals.close()
        self._responder.close()
        with self._lock:
            self._reader.close()

    @contextmanager
    def reading(self) -> Iterator[Store]:
        with self._lock, self._reader.reading():
            self._look_at_robot()
            yield self._reader

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """Inside `reading`: made once, until anything changes or half a minute has passed."""
        version = self._reader.version, self._changes, time.monotonic() // 30
        if version != self._cache_version:
            self._cache = LRUCache(1024)
            self._cache_version = version
            self._scenarios.refresh()
        cache = self._cache  # `make` may replace it
        if key not in cache:
            cache[key] = make()
        return cast(T, cache[key])

    def do(self, work: Callable[[Responder], T]) -> T:
        """Never call it inside `reading`."""
        return self._worker.submit(work, self._responder).result()

    def hear(self, report: Progress) -> None:
        stamp = _stamp_of(report)
        with self._lock:
            if report.kind == "forgot":  # the executor does not say whom
                self.said.clear()
            elif report.kind == "said":
                self.said.append(replace(report, stamp=stamp))
            self._reported = (self._reported or Activity()).after(report, stamp / 1e9)
            self._looked_at = -math.inf
            self._changes += 1

    def hear_robot(self, name: str, report: Progress) -> None:
        with self._lock:
            before = self.robots.get(name, Activity())
            self.robots[name] = before.after(report, _stamp_of(report) / 1e9)

    def forget(self, person: str) -> None:
        self.do(lambda responder: responder.forget(person))
        with self._lock:
            for report in [report for report in self.said if person in report.people]:
                self.said.remove(report)
            self._chances = {
                key: chances for key, chances in self._chances.items() if key[0] != person
            }
            self._changes += 1

    def scenario(self, ref: ScenarioRef | None) -> Scenario | None:
        """Inside `reading`. None where its files are gone, or it was made in Python."""
        with suppress(InputError):
            return self._scenarios.scenario(ref) if ref else None
        return None

    def chances(self, domain: str, scenario: Scenario | None) -> dict[str, dict[str, float]]:
        """Inside `reading`: everyone's, the last seen first. Unchanged beliefs are cached."""
        log = self._reader.log
        known = self._chances
        found = {}
        for person in self._reader.overview.people(domain):
            key = person, domain, scenario and scenario.key, log.edition(person, domain)
            if key in known:
                found[key] = known[key]
            elif scenario:
                found[key] = log.belief(person, scenario.learning).belief.knows
            else:
                found[key] = log.knows(person, domain)
        self._chances = found
        return {key[0]: chances for key, chances in found.items()}

    def mapping(self, scenario: Scenario) -> Mapping | None:
        """Inside `reading`."""
        if scenario.key not in self._mappings:
            self._mappings[scenario.key] = drawable_mapping(scenario)
        return self._mappings[scenario.key]

    def view(self, scenario: Scenario, person: str) -> View:
        """Inside `reading`: what that person may read of it."""
        mapping = self.mapping(scenario)
        places = frozenset(mapping.places if mapping else ())
        return view_for(scenario, scenario.site.is_staff(person), places)

    def expectations(
        self, ref: ScenarioRef, state: State, stop: Stop | None
    ) -> Expectations | None:
        """Inside `reading`. None until they are worked out."""
        key = self.scenario(ref), state, stop  # another scenario once its files have changed
        if key not in self._expected:
            work = self._worker.submit(self._responder.expectations, ref, state, stop)
            self._expected[key] = work
            if not wait([work], _OPTIONAL_WAIT).done:
                work.add_done_callback(self._note_change)
        work = self._expected[key]
        return work.result() if work.done() and not work.exception() else None

    def _look_at_robot(self) -> None:
        if time.monotonic() < self._looked_at + _LOOK_SECONDS:
            return
        before = self.journal, self.activity, self.is_node_stopped
        self.journal = self._follower.read()
        reported = self._reported
        if reported and self.own_robot in self.absent_robots:
            reported = replace(reported, is_present=False)
        if self.journal and reported and _is_of_another_executor(reported, self.journal):
            self.journal = None
        self.activity = self.journal.activity if self.journal else reported
        store = self._reader
        self.is_node_stopped = was_ever_claimed(store.path) and not store.has_node()
        self._changes += before != (self.journal, self.activity, self.is_node_stopped)
        self._looked_at = time.monotonic()

    def _note_change(self, _: object) -> None:
        self._changes += 1


def _stamp_of(report: Progress) -> int:
    """A simulator's clock tells no time of day."""
    return report.stamp if report.stamp >= UNSET else time.time_ns()


def _is_of_another_executor(reported: Activity, journal: JournalView) -> bool:
    """One that takes no errands keeps no journal, so the one on the disk is from before."""
    written = journal.activity
    is_later = reported.last_report > written.last_report and reported.plan_id != written.plan_id
    return is_later and not written.is_present
