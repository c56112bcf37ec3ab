"""The worker processes: kept warm, added while all are busy, and renewed when one fails."""

import threading
import time
from collections.abc import Callable

from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError, BusyError, TrustPlannerError
from trust_planner.service.jobs import Job, Report, Result, T
from trust_planner.service.worker import POLL_SECONDS, Worker

KEPT_READY = 2
"""One for a long search, and one for everything else meanwhile."""
GROW_AFTER_SECONDS = 0.3
RETRY_SECONDS = 1.0


class WorkerPool:
    """Safe across threads. One worker beyond `size` may start, so that events are never starved."""

    def __init__(self, size: int, make: Callable[[], Worker]) -> None:
        self.renewals = 0
        self.start_error = ""
        self._size = size
        self._make = make
        self._changed = threading.Condition()
        self._idle: list[Worker] = []
        self._busy: dict[Worker, Deadline] = {}
        self._requests = 0
        self._lifetime = Deadline()
        self._starter: threading.Thread | None = None
        self._retry_at = 0.0

    def begin(self) -> None:
        """Start the first worker. The others follow one by one, and find its compiled code."""
        with self._changed:
            self._grow()

    def wait_until_ready(self, deadline: Deadline) -> None:
        with self._changed:
            while not self._idle:
                deadline.check("a planner was starting")
                if self.start_error:
                    raise TrustPlannerError(self.start_error)
                self._changed.wait(POLL_SECONDS)

    def run(
        self, job: Job[T], deadline: Deadline, report: Report, for_event: bool = False
    ) -> tuple[Result[T], int]:
        worker = self._take(job, deadline, for_event)
        try:
            return worker.run(job, deadline, report)
        finally:
            self._give_back(worker, for_event)

    @property
    def busy(self) -> int:
        return len(self._busy)

    def workers(self) -> list[Worker]:
        with self._changed:
            return [*self._idle, *self._busy]

    def close(self) -> None:
        with self._changed:
            self._lifetime.cancelled = "the node is shutting down."
            for deadline in self._busy.values():
                deadline.cancelled = self._lifetime.cancelled
            self._changed.wait_for(lambda: not (self._busy or self._starter))
            while self._idle:
                self._idle.pop().end()

    def _take(self, job: Job[T], deadline: Deadline, for_event: bool) -> Worker:
        began = time.monotonic()
        with self._changed:
            while True:
                self._lifetime.check_cancelled()
                self._check_time_left(deadline)
                self._replace_dead()
                if for_event or self._requests < self._size:
                    if self._idle:
                        break
                    if time.monotonic() - began > GROW_AFTER_SECONDS:
                        self._grow()
                self._changed.wait(POLL_SECONDS)
            worker = max(self._idle, key=lambda idle: hash(job.ref) in idle.warm)
            self._idle.remove(worker)
            self._busy[worker] = deadline
            if not for_event:
                self._requests += 1
            return worker

    @staticmethod
    def _check_time_left(deadline: Deadline) -> None:
        try:
            deadline.check("every planner was busy")
        except BudgetError as error:  # which says nothing about how hard the job is
            raise BusyError(str(error)) from None

    def _give_back(self, worker: Worker, for_event: bool) -> None:
        if not worker.reusable:
            worker.end()
        with self._changed:
            del self._busy[worker]
            if not for_event:
                self._requests -= 1
            if worker.reusable:
                self._idle.append(worker)
            else:
                self.renewals += 1
                self._top_up()
            self._changed.notify_all()

    def _replace_dead(self) -> None:
        for worker in [idle for idle in self._idle if not idle.is_alive]:
            self._idle.remove(worker)
            worker.end()
            self.renewals += 1
            self._top_up()

    def _top_up(self) -> None:
        if len(self._idle) + len(self._busy) < min(KEPT_READY, self._size):
            self._grow()

    def _grow(self) -> None:
        is_full = len(self._idle) + len(self._busy) > self._size
        must_wait = self._starter or time.monotonic() < self._retry_at
        if not (is_full or must_wait or self._lifetime.cancelled):
            self._starter = threading.Thread(target=self._start_one, daemon=True)
            self._starter.start()

    def _start_one(self) -> None:
        worker = None
        error = ""
        try:
            worker = self._make()
            worker.wait_until_ready(self._lifetime)
        except (TrustPlannerError, OSError) as cause:
            error = f"no planner could be started: {cause}"
            if worker:
                worker.end()
        with self._changed:
            self._starter = None
            self.start_error = error
            if worker and not error:
                self._idle.append(worker)
                self._top_up()
            else:
                self._retry_at = time.monotonic() + RETRY_SECONDS
            self._changed.notify_all()
