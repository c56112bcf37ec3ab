"""The results of jobs: from memory while their files are unchanged, and else from a worker."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from cachetools import LRUCache

from trust_planner.deadline import Deadline
from trust_planner.service.jobs import Job, Report, Result, T
from trust_planner.service.pool import WorkerPool
from trust_planner.world.signature import is_fresh

MAX_BYTES = 128 * 2**20
LEAST_CAPACITY = 8
MOST_CAPACITY = 512
"""How many results there is room for, however large or small they are."""


class _Kept(NamedTuple):
    result: Result[Any]
    size: int

    def charged_size(self) -> int:
        return min(max(self.size, MAX_BYTES // MOST_CAPACITY), MAX_BYTES // LEAST_CAPACITY)


class ResultCache:
    """Safe across threads."""

    def __init__(self, pool: WorkerPool) -> None:
        self._pool = pool
        self._lock = threading.Lock()
        self._kept: LRUCache[Job[Any], _Kept] = LRUCache(MAX_BYTES, _Kept.charged_size)
        self._started: dict[Job[Any], Future[Any]] = {}
        self._threads = ThreadPoolExecutor(2, "event")

    def cached(self, job: Job[T]) -> Result[T] | None:
        with self._lock:
            kept = self._kept.get(job)
        return kept.result if kept and is_fresh(kept.result.signature) else None

    def get(self, job: Job[T], deadline: Deadline, report: Report = lambda _: None) -> T:
        if result := self.cached(job):
            return result.value
        return self._fetch(job, deadline, report)

    def start(self, job: Job[T], seconds: float) -> Future[T]:
        """Have a job done for an event, unless that is under way. For one thread only."""
        self._started = {key: work for key, work in self._started.items() if not work.done()}
        if job not in self._started:
            self._started[job] = self._threads.submit(
                lambda: self._fetch(job, Deadline(seconds), lambda _: None, for_event=True)
            )
        return self._started[job]

    def drop_personal(self) -> None:
        """Drop all that was made from a belief."""
        with self._lock:
            for job in list(self._kept):
                if any(getattr(job, field, None) for field in ("belief", "beliefs", "posts")):
                    del self._kept[job]

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown(cancel_futures=True)

    def _fetch(self, job: Job[T], deadline: Deadline, report: Report, for_event: bool = False) -> T:
        result, size = self._pool.run(job, deadline, report, for_event)
        pairs = [*result.extras, (job, result.value)] if result.final else result.extras
        with self._lock:
            for key, value in pairs:
                self._kept[key] = _Kept(Result(value, result.signature), size // len(pairs))
        return result.value
