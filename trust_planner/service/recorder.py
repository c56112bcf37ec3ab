"""The node's thread and queue before the ledger. It announces only what has been committed."""

import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Protocol, TypeVar

from trust_planner.deadline import Deadline
from trust_planner.errors import BusyError, CancelledError
from trust_planner.people.database import StoreBusyError, StoreError
from trust_planner.people.event_log import Change
from trust_planner.people.ledger import Ledger
from trust_planner.people.pending import PendingMessage
from trust_planner.people.store import Store
from trust_planner.service.options import Options
from trust_planner.service.receipt import Receipt

T = TypeVar("T")
MAX_WAITING_MESSAGES = 20_000
MAX_BATCH = 200
TICK_SECONDS = 0.1
BUSY_SECONDS = 2.0
"""How long another program may keep the store locked before that is an error."""
FAULT_SECONDS = 60.0
"""How long a fault of our own shows as the recorder's error."""
LAST_SECONDS = 3.0
"""How long a shutdown waits for a worker, or for the store."""


class Listener(Protocol):
    """Is called in the recorder's thread."""

    def changed(self, change: Change) -> None: ...
    def forgot(self, person: str) -> None: ...
    def refused(self, reason: str) -> None: ...
    def failed(self, reason: str) -> None: ...


class Recorder:
    """Safe across threads. Others reach `ledger` only through `call`."""

    def __init__(
        self, options: Callable[[], Options], listener: Listener, on_forget: Callable[[str], None]
    ) -> None:
        self.ledger = Ledger(Store(options().store, for_node=True))
        self.open_plans = 0
        self.wake = threading.Event()
        self._options = options
        self._listener = listener
        self._on_forget = on_forget
        self._inbox: deque[PendingMessage] = deque()
        self._lock = threading.Lock()
        self._store_error = ""
        self._fault = ""
        self._committed_at = time.monotonic()
        self._fault_at = time.monotonic()
        self._closing: Deadline | None = None
        self._thread = threading.Thread(target=self._work, name="recorder", daemon=True)
        self._thread.start()

    @property
    def waiting(self) -> int:
        return len(self._inbox) + len(self.ledger)

    @property
    def error(self) -> str:
        is_fault_recent = time.monotonic() < self._fault_at + FAULT_SECONDS
        return self._store_error or (self._fault if is_fault_recent else "")

    def submit(self, *messages: PendingMessage) -> None:
        if self.waiting + len(messages) > MAX_WAITING_MESSAGES:
            raise BusyError(f"{MAX_WAITING_MESSAGES:,} messages may wait, and no more. Ask later.")
        self._inbox.extend(messages)
        self.wake.set()

    def submit_with_receipt(self, messages: Sequence[PendingMessage]) -> Future[list[Change]]:
        """The future has the changed beliefs once all are stored, or the error of one."""
        if self._store_error:  # their sender keeps them, and its retries would pile up here
            raise StoreError(self._store_error)
        receipt = Receipt(len(messages))
        self.submit(*(replace(message, on_outcome=receipt.settle) for message in messages))
        return receipt.future

    def call(self, work: Callable[[], T], deadline: Deadline) -> T:
        """Do some work on the ledger. While the store is busy, try until the time is up."""
        while True:
            try:
                if not self._lock.acquire(timeout=0.005):
                    raise StoreBusyError(f"the node was busy with {self.ledger.store.path}.")
                try:
                    deadline.check_cancelled()
                    if self._closing:
                        raise CancelledError("the node is shutting down.")
                    return work()
                finally:
                    self._lock.release()
            except StoreBusyError:
                if deadline.left < -3 * TICK_SECONDS:
                    raise
            pause(deadline)

    def catch_up(self, name: str, deadline: Deadline, share: float = 1.0) -> None:
        """Give the messages so far about a person or a plan up to that share of the time."""
        now = time.monotonic()
        limit = share * deadline.time_limit
        while not self._store_error and deadline.seconds < limit:
            if not self.is_due(name, now, deadline):
                return
            pause(deadline)

    def is_due(self, name: str, since: float, deadline: Deadline) -> bool:
        """Whether a message about a person or a plan came by then, and is not stored yet."""
        return bool(self.waiting) and self.call(
            lambda: self.ledger.is_due(self._inbox.copy(), name, since), deadline
        )

    def close(self) -> None:
        """Store the messages that have come. Raises StoreError if some are lost."""
        self._closing = Deadline(LAST_SECONDS)
        self.wake.set()
        self._thread.join()
        with self._lock:
            self.ledger.store.close()
        if self.waiting:
            cause = self._store_error or "no planner worked them out in time."
            lost = f"{self.waiting:,} received messages are lost, because {cause}"
            self._listener.failed(lost)
            raise StoreError(lost)

    def _work(self) -> None:
        flowing = False
        while flowing or not self._closing or (self.waiting and self._closing.left > 0):
            if not flowing:
                self.wake.wait(TICK_SECONDS)
            self.wake.clear()
            with self._lock:
                committed = self._commit()
            flowing = committed and bool(self._inbox)
            time.sleep(0.001 if committed else TICK_SECONDS / 2)  # a lock is not fair

    def _commit(self) -> bool:
        """One batch. If the store fails, its messages stay in the queue."""
        options = self._options()
        store = self.ledger.store
        batch = [self._inbox[index] for index in range(min(len(self._inbox), MAX_BATCH))]
        step_wait = 0.0 if self._closing else options.step_wait
        try:
            store.set_plan_idle_time(options.plan_idle_time)
            more = len(self._inbox) > len(batch)  # which may hold a missing step
            outcome = self.ledger.record(batch, float("inf") if more else step_wait, self._forgot)
        except Exception as failure:
            self._note_store_error(failure)
            return False
        for _ in batch:
            self._inbox.popleft()
        self._store_error = ""
        self._committed_at = time.monotonic()
        for change in outcome.changes:
            with self._surviving():
                self._listener.changed(change)
        for pending, error in outcome.settled:
            if pending.on_outcome:
                with self._surviving():
                    pending.on_outcome(outcome.changes_by(pending), error)
        for refusal in outcome.refusals:
            with self._surviving():
                self._listener.refused(str(refusal))
                if refusal.__cause__:
                    raise refusal.__cause__
        with suppress(StoreError), store.reading():
            self.open_plans = store.plans.count_open()
        return True

    def _note_store_error(self, error: Exception) -> None:
        is_brief = time.monotonic() < self._committed_at + BUSY_SECONDS
        if str(error) == self._store_error or (is_brief and isinstance(error, StoreBusyError)):
            return
        self._store_error = str(error)
        with self._surviving():
            self._listener.failed(str(error))

    def _forgot(self, person: str) -> None:
        self._on_forget(person)
        with self._surviving():
            self._listener.forgot(person)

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


def pause(deadline: Deadline) -> None:
    """Between two looks at the ledger: the longer a request has waited, the longer."""
    time.sleep(min(TICK_SECONDS / 2, 0.001 + deadline.seconds / 10))
