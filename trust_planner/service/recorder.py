"""The node's one writer of events: it commits them in batches, and only then announces them."""

import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.people.database import StoreError, claim_for_node, named_errors
from trust_planner.people.event_log import Change
from trust_planner.people.following import Follower, NotYetError
from trust_planner.people.intake import Intake, Letter
from trust_planner.people.messages import Feedback, Observation
from trust_planner.people.store import Store
from trust_planner.service.answers import Answers
from trust_planner.service.options import Options
from trust_planner.service.ticket import Ticket
from trust_planner.service.worker_oracle import WorkerOracle

MAX_WAITING_MESSAGES = 20_000
MAX_BATCH = 200
TICK_SECONDS = 0.1
RETRY_SECONDS = 1.0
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
        self.store_error = ""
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
        self._retry_at = self._tidied_at = 0.0
        self._closing = False
        self._thread = threading.Thread(target=self._work, name="recorder", daemon=True)
        self._thread.start()

    @property
    def waiting(self) -> int:
        return len(self._inbox) + self._parked

    def submit(self, message: Feedback | Observation) -> None:
        """Never waits. Raises InputError for what can be refused at a glance."""
        if self.waiting >= MAX_WAITING_MESSAGES:
            raise InputError(f"{MAX_WAITING_MESSAGES:,} messages are waiting, which is the limit.")
        self._inbox.append(Letter(message.checked()))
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
                guessed = True
                self._commit(lambda: self._intake.guess(plan_id, step, time.time_ns()))
            else:
                self._moved_on.wait(TICK_SECONDS)

    def forget(self, person: str) -> int:
        with self._lock:
            self._purge(person)
            with self.store.transaction():
                count = self.store.erase(person)
            self.store.scrub()
            return count

    def drain(self) -> None:
        """Give the messages that have come a last chance, while the workers are still there."""
        limit = time.monotonic() + LAST_SECONDS
        with self.settled():
            while self._intake.is_asking() and time.monotonic() < limit:
                self._moved_on.wait(TICK_SECONDS)

    def close(self) -> None:
        self._closing = True
        self._bell.set()
        self._thread.join()
        self._oracle.close()
        with self._lock:
            self.store.close()
            self._claim.close()

    def _answered(self, question: object) -> None:
        self._questions.append(question)
        self._bell.set()

    def _work(self) -> None:
        while not self._closing:
            self._bell.wait(TICK_SECONDS)
            self._bell.clear()
            with self._lock:
                if self._inbox or self._questions or self._has_chores():
                    self._commit(self._chores)
            if self._inbox and not self.store_error:
                self._bell.set()
            time.sleep(0.001)  # a lock is not fair: let waiting requests in

    def _has_chores(self) -> bool:
        if self._tidying_is_due() or self._intake.has_early_steps():
            return True
        try:
            with self.store.reading():
                self.open_plans = self.store.plans.count_open()
                return self.store.has_notices()
        except StoreError:
            return True

    def _tidying_is_due(self) -> bool:
        return time.monotonic() > self._tidied_at + min(60.0, self._options().plan_idle_time / 10)

    def _chores(self) -> list[TrustPlannerError]:
        if self._tidying_is_due():
            self._tidied_at = time.monotonic()
            self.store.plans.tidy(self._options().plan_idle_time)
        self.open_plans = self.store.plans.count_open()
        # A missing step may still be in the inbox.
        return [] if self._inbox else self._intake.fill_gaps(self._options().step_wait)

    def _commit(self, also: Callable[[], list[TrustPlannerError]] = list) -> None:
        """One transaction. If the store fails, its messages wait for another try."""
        if time.monotonic() < self._retry_at:
            return
        letters: list[Letter] = []
        questions = [self._questions.popleft() for _ in range(len(self._questions))]
        try:
            with self._intake.all_or_nothing(), self.store.transaction() as changes:
                changes += self._heed_notices()
                letters = [self._inbox.popleft() for _ in range(min(len(self._inbox), MAX_BATCH))]
                answered = [letter for it in questions for letter in self._intake.answered(it)]
                refusals = self._intake.take(answered + letters) + also()
        except StoreError as error:
            self._inbox.extendleft(reversed(letters))
            self._questions.extend(questions)
            self._retry_at = time.monotonic() + RETRY_SECONDS
            if str(error) != self.store_error:
                self._listener.failed(str(error))
            self.store_error = str(error)
            return
        except Exception:
            self._listener.failed(traceback.format_exc())
            dropped = letters + [letter for it in questions for letter in self._intake.answered(it)]
            changes, refusals = [], [TrustPlannerError("the node failed on it.")] * len(dropped)
        self.store_error, self._parked = "", len(self._intake)
        for change in changes:
            self._listener.changed(change)
        for refusal in refusals:
            self._listener.refused(str(refusal))
        self._moved_on.notify_all()

    def _heed_notices(self) -> list[Change]:
        forgotten, changes = self.store.take_notices()
        for person in forgotten:
            self._purge(person)
            self.store.erase(person)
        return changes

    def _purge(self, person: str) -> None:
        """Drop a person from all that is in memory."""
        letters = [self._inbox.popleft() for _ in range(len(self._inbox))]
        self._inbox.extendleft(reversed(list(self._intake.without(person, letters))))
        self._intake.forget(person)
        self._parked = len(self._intake)
        self.on_forget(person)
        self._listener.forgot(person)
