"""Features for the questions that people keep asking, worked out beside the pages."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from cachetools import LRUCache

from trust_planner.deadline import Deadline
from trust_planner.errors import TrustPlannerError
from trust_planner.people.question_table import KeptQuestion
from trust_planner.planning.cheapest_plans import ScheduledPlans
from trust_planner.planning.choices import DEFAULT_MEMORY_LIMIT
from trust_planner.questions.proposals import proposed_feature
from trust_planner.scenario.scenario import Scenario

LEAST_TIMES = 3
"""So often must a question have been asked."""
_SECONDS = 30.0


class Proposals:
    """Safe across threads."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._work: LRUCache[object, Future[str]] = LRUCache(128)
        self._deadline = Deadline()

    def close(self) -> None:
        self._deadline.cancelled = "the console is shutting down."
        self._thread.shutdown(cancel_futures=True)

    def of(self, scenario: Scenario, question: KeptQuestion) -> Future[str] | None:
        """Its result is YAML, or empty if no feature would explain it."""
        if not question.change or question.times < LEAST_TIMES:
            return None
        key = (scenario.key, question.change)
        with self._lock:
            if key not in self._work:
                self._work[key] = self._thread.submit(self._propose, scenario, question.change)
            return self._work[key]

    def _propose(self, scenario: Scenario, change: str) -> str:
        self._deadline = Deadline(_SECONDS, memory=DEFAULT_MEMORY_LIMIT)
        with suppress(TrustPlannerError):
            return proposed_feature(scenario, change, ScheduledPlans, self._deadline)
        return ""
