"""The time and the memory that a piece of work may use, and the way to stop it."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace

from trust_planner.errors import BudgetError, CancelledError, OutOfMemoryError

Progress = Callable[[str], None]
"""Called often with a few words on the work in hand. It may raise to cancel that work."""


@dataclass(eq=False)
class Deadline:
    time_limit: float = math.inf
    progress: Progress | None = None
    memory: float = math.inf
    """In bytes."""
    began: float = field(default_factory=time.monotonic)
    cancelled: str = ""
    """Any thread may set this to the reason."""

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    @property
    def left(self) -> float:
        return self.time_limit - self.seconds

    def report(self, doing: str) -> None:
        if self.progress:
            self.progress(doing)

    def check_cancelled(self) -> None:
        if self.cancelled:
            raise CancelledError(self.cancelled)

    def check(self, doing: str = "", grace: float = 0.0) -> None:
        """Report what is being done, and raise if that has to stop."""
        if doing:
            self.report(doing)
        self.check_cancelled()
        if time.monotonic() - self.began > self.time_limit + grace:
            told = f"the time limit of {self.time_limit:.3g} s ran out while {doing}. Raise it."
            raise BudgetError(told if doing else "the time limit was reached")

    def check_memory(self, needed: float, share: float) -> None:
        if needed > share * self.memory:
            raise OutOfMemoryError("the memory limit was reached")

    def part(self, share: float, most: float = math.inf) -> "Deadline":
        """An earlier one: that share of the time that is left, and at most so many seconds."""
        return replace(self, time_limit=self.seconds + min(share * self.left, most))

    @contextmanager
    def enforced(self, outcome: str) -> Iterator[None]:
        """Make this the deadline of `check_time`, and say what comes of passing it."""
        token = _enforced.set(self)
        try:
            yield
        except BudgetError as error:
            cause = f"{outcome}: {error}. Raise it, or make the problem smaller."
            raise type(error)(cause) from None
        finally:
            _enforced.reset(token)


_enforced: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


def check_time() -> None:
    """For reading and grounding, where any loop can be long and few callers have a deadline."""
    if deadline := _enforced.get():
        deadline.check()
