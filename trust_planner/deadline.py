"""The time and the memory that a piece of work may use, and the way to stop it."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace

from trust_planner.errors import (
    BudgetError,
    CancelledError,
    OutOfMemoryError,
    TimeLimitError,
    WorkLimitError,
)

Progress = Callable[[str], None]
"""Called often with a few words on the work in hand. It may raise to cancel that work."""

STEPS_PER_SECOND = 10e6
"""About what an idle computer does. A *step* of work is an edge of a search, or takes as long."""
_LONGEST_NOMINAL_SECONDS = 2.0**20
_FORECAST_MARGIN = 2  # a computer may be this much faster than STEPS_PER_SECOND says


@dataclass
class _StepCounter:
    steps: float = 0


@dataclass(eq=False)
class Deadline:
    """Its copies share the clock and the count of steps."""

    time_limit: float = math.inf
    progress: Progress | None = None
    memory: float = math.inf
    """In bytes."""
    began: float = field(default_factory=time.monotonic)
    cancelled: str = ""
    """Any thread may set this to the reason."""
    work_limit: float = math.inf
    """In steps. Unlike the clock, their count does not depend on how busy the computer is."""
    nominal_steps: float = 0.0
    """The steps that the first time limit stands for, by which work is divided among stages."""
    counter: _StepCounter = field(default_factory=_StepCounter)

    def __post_init__(self) -> None:
        if not self.nominal_steps:
            # A limit is often what is left of a longer one. Rounding hides the clock's part in it.
            seconds = min(max(self.time_limit, 1e-9), _LONGEST_NOMINAL_SECONDS)
            self.nominal_steps = 1.5 * 2.0 ** math.floor(math.log2(seconds)) * STEPS_PER_SECOND

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    @property
    def left(self) -> float:
        return self.time_limit - self.seconds

    @property
    def steps(self) -> float:
        return self.counter.steps

    @property
    def steps_left(self) -> float:
        return self.work_limit - self.counter.steps

    def spend(self, steps: float) -> None:
        self.counter.steps += steps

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
        if self.seconds > self.time_limit + grace:
            told = f"the time limit of {self.time_limit:.3g} s ran out while {doing}. Raise it."
            raise TimeLimitError(told if doing else "the time limit was reached")
        if self.counter.steps >= self.work_limit:
            raise WorkLimitError("the time limit is too short for an exact answer")

    def check_forecast(self, steps: float) -> None:
        """Raise at once if so many more steps would pass the work limit or the time limit."""
        if steps > min(self.steps_left, _FORECAST_MARGIN * self.nominal_steps - self.steps):
            raise WorkLimitError("the time limit is too short for an exact answer")

    def check_memory(self, needed: float, share: float) -> None:
        if needed > share * self.memory:
            raise OutOfMemoryError("the memory limit was reached")

    def part(self, share: float, most: float = math.inf) -> "Deadline":
        """An earlier one: that share of the time that is left, and at most so many seconds."""
        return replace(self, time_limit=self.seconds + min(share * self.left, most))

    def limited_to(self, steps: float) -> "Deadline":
        """One that also ends after so many more steps of work."""
        return replace(self, work_limit=min(self.work_limit, self.steps + steps))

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
    deadline = _enforced.get()
    # It is called for every ground action, so the usual case takes no further call.
    if deadline and (deadline.cancelled or time.monotonic() - deadline.began > deadline.time_limit):
        deadline.check()
