"""The time limit and the progress of one explanation."""

import time
from collections.abc import Callable

from trust_planner.errors import BudgetError

Progress = Callable[[str], None]
"""Called often with a few words on the work in hand. It may raise to cancel that work."""


class Job:
    def __init__(self, time_limit: float = float("inf"), progress: Progress | None = None) -> None:
        self.time_limit = time_limit
        self._progress = progress
        self._began = time.perf_counter()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def report(self, stage: str) -> None:
        if self._progress:
            self._progress(stage)

    def check(self, stage: str) -> None:
        """Report the stage, and stop if the time is up."""
        self.report(stage)
        if self.seconds > self.time_limit:
            raise BudgetError(f"the time limit ran out while {stage}. Raise it.")
