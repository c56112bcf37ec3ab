"""The time and the memory that a request may use."""

import math
import time
from dataclasses import dataclass, replace

from trust_planner.errors import BudgetError


class OutOfMemoryError(BudgetError):
    """More time would not help."""


@dataclass
class Budget:
    deadline: float = math.inf
    """On the clock of `time.perf_counter`."""
    memory: float = math.inf
    """In bytes."""

    def seconds_left(self) -> float:
        return self.deadline - time.perf_counter()

    def check_time(self) -> None:
        if time.perf_counter() > self.deadline:
            raise BudgetError("the time limit was reached")

    def check_memory(self, needed: float, share: float) -> None:
        if needed > share * self.memory:
            raise OutOfMemoryError("the memory limit was reached")

    def part(self, share: float, most: float = math.inf) -> "Budget":
        """A budget with that share of the time that is left, and at most so many seconds."""
        return replace(self, deadline=time.perf_counter() + min(share * self.seconds_left(), most))


# How the memory is divided. Growing an array takes its old and its new size for a moment.
TABLES_SHARE, SPACE_SHARE, SEARCH_SHARE = 0.65, 0.2, 0.15
