"""Answers to jobs: from memory while their files are unchanged, and else from a worker."""

import threading
import time
from collections import OrderedDict
from typing import Any, NamedTuple

from trust_planner.errors import TrustPlannerError
from trust_planner.people.following import NotYetError
from trust_planner.service.jobs import Job, Progress
from trust_planner.service.pool import Pool
from trust_planner.service.signature import Signature, is_fresh
from trust_planner.service.ticket import Ticket

MAX_ANSWERS = 512
MAX_BYTES = 128 * 2**20
FAILURE_SECONDS = 1.0
"""How long a failure stands for waiting events, before their job is tried again."""


class _Kept(NamedTuple):
    value: Any
    signature: Signature
    size: int


class Answers:
    """Safe across threads."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._lock = threading.Lock()
        self._kept: OrderedDict[Job, _Kept] = OrderedDict()
        self._size = 0
        self._failures: dict[Job, tuple[float, TrustPlannerError | None]] = {}

    def known(self, job: Job) -> Any:
        """The answer if it is at hand. Else NotYetError."""
        with self._lock:
            if kept := self._kept.get(job):
                self._kept.move_to_end(job)
        if kept is None or not is_fresh(kept.signature):
            raise NotYetError(job)
        return kept.value

    def known_for_event(self, job: Job) -> Any:
        """As `known`, but raise the failure that `fetch_for_event` has just met."""
        expiry, cause = self._failures.get(job, (0.0, None))
        if cause and time.monotonic() < expiry:
            raise cause
        return self.known(job)

    def get(self, job: Job, ticket: Ticket, progress: Progress = lambda _: None) -> Any:
        try:
            return self.known(job)
        except NotYetError:
            pass
        return self._fetch(job, ticket, progress, for_event=False)

    def fetch_for_event(self, job: Job, ticket: Ticket) -> None:
        try:
            self._fetch(job, ticket, lambda _: None, for_event=True)
        except TrustPlannerError as error:
            with self._lock:
                now = time.monotonic()
                standing = {job: kept for job, kept in self._failures.items() if kept[0] > now}
                self._failures = standing | {job: (now + FAILURE_SECONDS, error)}

    def drop_failures(self) -> None:
        with self._lock:
            self._failures = {}

    def drop_personal(self) -> None:
        """Drop all that was made from a belief."""
        with self._lock:
            for job in [job for job in self._kept if getattr(job, "belief", None)]:
                self._size -= self._kept.pop(job).size

    def _fetch(self, job: Job, ticket: Ticket, progress: Progress, for_event: bool) -> Any:
        answer, size = self._pool.run(job, ticket, progress, for_event)
        pairs = [*answer.extras, (job, answer.value)] if answer.final else answer.extras
        with self._lock:
            for key, value in pairs:
                if old := self._kept.pop(key, None):
                    self._size -= old.size
                self._kept[key] = _Kept(value, answer.signature, share := size // len(pairs))
                self._size += share
            while len(self._kept) > MAX_ANSWERS or (self._size > MAX_BYTES and len(self._kept) > 8):
                self._size -= self._kept.popitem(last=False)[1].size
        return answer.value
