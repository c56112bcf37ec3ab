"""The node's one writer of events: it commits them in batches, and only then announces them."""

import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Protocol, TypeVar

from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.people.database import StoreBusyError, StoreError, claim_for_node, named_errors
from trust_planner.people.event_log import Change
from trust_planner.people.following import Follower, NotYetError
from trust_planner.people.intake import Intake
from trust_planner.people.messages import Feedback, Letter, Observation
from trust_planner.people.store import Store
from trust_planner.service.answers import Answers
from trust_planner.service.options import Options
from trust_planner.service.ticket import Ticket
from trust_planner.service.worker_oracle import WorkerOracle

T = TypeVar("T")
MAX_WAITING_MESSAGES = 20_000
MAX_BATCH = 200
TICK_SECONDS = 0.1
RETRY_SECONDS = 1.0
BUSY_SECONDS = 2.0
"""How long another program may keep the store locked before that is an error."""
FAULT_SECONDS = 60.0
"""How long a fault of our own shows as the recorder's error."""
LAST_SECONDS = 3.0
"""How long a shutdown waits for messages that need a worker."""


class Listener(Protocol):
    """Is called with the recorder's lock held, from any thread."""

    def changed(self, change: Change) -> None: ...
    def forgot(self, person: str) -> None: ...
    def refused(self, reason: str) -> None: ...
    def failed(self, reason: str) -> None: ...


class Recorder:
    """Safe across threads. Others reach `store` only inside `settled()`."""

    def __init__(
        self, options: Callable[[], Options], answers: Answers, listener: Listener
    ) -> None:
        self.store = Store(options().store)
        with named_errors(self.store.path):
            claim = claim_for_node(self.store.path)
        if claim is None:
            self.store.close()
            raise StoreError(f"another node has the store {self.store.path}. Give each its own.")
        self.store.never_wait()
        self.store_error = self._fault = ""
        self._fault_at = self._failing_since = 0.0
        self._results = answers
        self.open_plans = 0
        self.on_forget: Callable[[str], None] = lambda _: None
        self._claim, self._options, self._listener = claim, options, listener
        self._oracle = WorkerOracle(answers, options, self._answered)
        self._intake = Intake(Follower(self.store, self._oracle))
        self._inbox: deque[Letter] = deque()
        self._questions: deque[object] = deque()
        self._parked = 0
        self._lock = threading.RLock()
        self._moved_on = threading.Condition(self._lock)
        self._bell = threading.Event()
        self._retry_at = 0.0
        self._closing = False
        self._thread = threading.Thread(target=self._work, name="recorder", daemon=True)
        self._thread.start()

    @property
    def waiting(self) -> int:
        return len(self._inbox) + self._parked

    @property
    def error(self) -> str:
        return self.store_error or self._fault * (time.monotonic() < self._fault_at + FAULT_SECONDS)

    def submit(self, message: Feedback | Observation, reading: int = 0, delay: float = 0.0) -> None:
        """Never waits. Raises InputError for what can be refused at a glance."""
        if self.waiting >= MAX_WAITING_MESSAGES:
            raise InputError(f"{MAX_WAITING_MESSAGES:,} messages are waiting, which is the limit.")
        self._inbox.append(Letter.of(message, reading, delay))
        self._bell.set()

    @contextmanager
    def settled(self, wait: bool = True) -> Iterator[Store]:
        """Hold the store, with every message so far in it. Without `wait`, NotYetError if slow."""
        if not self._lock.acquire(timeout=-1 if wait else 0.01):
            raise NotYetError(None)
        try:
            if self._closing:
                raise TrustPlannerError("the node is shutting down.")
            if self._inbox and not (wait or self.store_error):
                raise NotYetError(None)
            for _ in range(-(-len(self._inbox) // MAX_BATCH) if wait else 0):
                self._commit()
            yield self.store
        finally:
            self._lock.release()

    def await_events(self, person: str, ticket: Ticket, wait: bool) -> None:
        """Inside `settled()`, give a person's events that need a worker up to half the time."""
        while self._intake.is_asking() and ticket.left > ticket.time_limit / 2:
            with self.store.reading():
                if not self._intake.is_asking_about(person):
                    return
            if not wait:
                raise NotYetError(None)
            self._moved_on.wait(TICK_SECONDS)
            ticket.check_cancelled()

    def await_step(self, plan_id: str, step: int, ticket: Ticket) -> None:
        """Inside `settled()`, wait until a step is in. A missing one is treated like any gap."""
        guessed, limit = False, time.monotonic() + self._options().step_wait
        while True:
            ticket.check_cancelled()
            with self.store.reading():
                plan = self.store.plans.get(plan_id)
            busy = plan_id in self._intake.busy_plans()
            if len(plan.done) >= step and not busy:
                return
            ticket.check(f"waiting for step {step} of plan '{plan_id}'")
            if not busy and (guessed or plan.closed or time.monotonic() > limit):
                if guessed or plan.closed or step > len(plan.course.moves):
                    raise InputError(
                        f"step {step} of plan '{plan_id}' never came: it stands at step "
                        f"{len(plan.done)}. Publish its steps, or lower after_step."
                    )
                if not (guessed := self._commit(lambda: self._intake.guess(plan_id, step))):
                    self._moved_on.wait(TICK_SECONDS)
            else:
                self._moved_on.wait(TICK_SECONDS)

    def patiently(self, write: Callable[[], T], ticket: Ticket, wait: bool = True) -> T:
        """Inside `settled()`, try until the time is up while another program has the store."""
        while True:
            ticket.check_cancelled()
            try:
                return write()
            except StoreBusyError:
                if not wait:
                    raise NotYetError(None) from None
                if ticket.left < -TICK_SECONDS:
                    raise
            self._moved_on.wait(TICK_SECONDS / 5)

    def forget(self, person: str, ticket: Ticket) -> int:
        def erase() -> int:
            with self.store.transaction():
                return self.store.erase(person)

        with self._lock:
            count = self.patiently(erase, ticket)
            self._purge(person)
            self.patiently(self.store.scrub, ticket)
            return count

    def drain(self) -> None:
        """Give the messages that have come a last chance, while the workers are still there."""
        limit = time.monotonic() + LAST_SECONDS
        with self.settled():
            while self.waiting and time.monotonic() < limit:
                self._retry_at = 0.0
                self._commit(lambda: [] if self._inbox else self._intake.fill_gaps(0))
                self._moved_on.wait(0.01)

    def close(self) -> None:
        """Raises StoreError if messages are left that could not be stored."""
        self._closing = True
        self._bell.set()
        self._thread.join()
        self._oracle.close()
        with self._lock:
            self.store.close()
            self._claim.close()
        if self.waiting:
            cause = self.store_error or "no planner worked them out in time."
            lost = f"{self.waiting:,} received messages are lost, because {cause}"
            self._listener.failed(lost)
            raise StoreError(lost)

    def _answered(self, question: object) -> None:
        self._questions.append(question)
        self._bell.set()

    def _work(self) -> None:
        while not self._closing:
            self._bell.wait(TICK_SECONDS)
            self._bell.clear()
            with self._lock, self._surviving():
                if self._inbox or self._questions or self._has_chores():
                    self._commit(self._chores)
            if self._inbox and time.monotonic() > self._retry_at:
                self._bell.set()
            time.sleep(0.001)  # a lock is not fair: let waiting requests in

    def _has_chores(self) -> bool:
        idle_time = self._options().plan_idle_time
        if (
            self.store.is_untidy()
            or self._intake.has_early_steps()
            or idle_time != self.store.plan_idle_time
        ):
            return True
        try:
            with self.store.reading():
                self.open_plans = self.store.plans.count_open()
                return self.store.has_notices()
        except StoreError:
            return True

    def _chores(self) -> list[TrustPlannerError]:
        self.store.set_plan_idle_time(self._options().plan_idle_time)
        if self._inbox:  # which may hold a missing step, or one of a plan that seems idle
            return []
        if self.store.is_untidy():
            self.store.tidy()
        self.open_plans = self.store.plans.count_open()
        return self._intake.fill_gaps(self._options().step_wait)

    def _commit(self, also: Callable[[], list[TrustPlannerError]] = list) -> bool:
        """One transaction. If the store fails, its messages wait for another try."""
        if time.monotonic() < self._retry_at:
            return False
        letters = [self._inbox.popleft() for _ in range(min(len(self._inbox), MAX_BATCH))]
        questions = [self._questions.popleft() for _ in range(len(self._questions))]

        def attempt(singly: bool) -> tuple[list[Change], list[TrustPlannerError]]:
            with self._intake.all_or_nothing(), self.store.transaction() as changes:
                self._intake.isolate = (lambda: self.store.savepoint(changes)) if singly else None
                changes += self._heed_notices()
                answered = [letter for it in questions for letter in self._intake.answered(it)]
                return changes, self._intake.take(answered + letters) + also()

        try:
            try:
                changes, refusals = attempt(singly=False)
            except StoreError:
                raise
            except Exception:
                changes, refusals = attempt(singly=True)
        except Exception as error:
            self._inbox.extendleft(reversed(letters))
            self._questions.extend(questions)
            now, busy = time.monotonic(), isinstance(error, StoreBusyError)
            self._retry_at = now + (TICK_SECONDS / 5 if busy else RETRY_SECONDS)
            self._failing_since = self._failing_since or now
            if str(error) != self.store_error and not (
                busy and now < self._failing_since + BUSY_SECONDS
            ):
                self.store_error = str(error)
                with self._surviving():
                    self._listener.failed(str(error))
            return False
        self.store_error, self._parked, self._failing_since = "", len(self._intake), 0.0
        if not self._intake.is_asking():
            self._results.drop_failures()
        for change in changes:
            with self._surviving():
                self._listener.changed(change)
        for refusal in refusals:
            with self._surviving():
                self._listener.refused(str(refusal))
                if refusal.__cause__:
                    raise refusal.__cause__
        self._moved_on.notify_all()
        return True

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        """A fault is logged and shown, and ends nothing."""
        try:
            yield
        except Exception as error:
            self._fault = f"recording met a fault, which the log has: {type(error).__name__}"
            self._fault_at = time.monotonic()
            with suppress(Exception):
                self._listener.failed(traceback.format_exc())

    def _heed_notices(self) -> list[Change]:
        forgotten, changes = self.store.take_notices()
        for person in forgotten:
            self._purge(person)
        return changes

    def _purge(self, person: str) -> None:
        """Drop a person from what is in memory. Their waiting messages are refused in turn."""
        self.on_forget(person)
        with self._surviving():
            self._listener.forgot(person)
