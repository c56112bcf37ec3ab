"""A clock that jumps ahead whenever the executor waits."""

import time
from collections.abc import Callable

TICK_SECONDS = 1.0


class DayOverError(Exception):
    """It ends the executor's loop, as a signal would."""


class SimulatedClock:
    """The executor's `Waiter`."""

    def __init__(self, length: float) -> None:
        self.on_tick: Callable[[], None] = lambda: None
        self._length = length
        self._seconds = 0.0

    def now(self) -> float:
        return self._seconds

    def until(
        self,
        condition: Callable[[], object],
        seconds: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> bool:
        end = self._seconds + seconds
        while not condition():
            if self._seconds >= end:
                return False
            self._seconds = min(end, self._seconds + TICK_SECONDS)
            if self._seconds >= self._length:
                raise DayOverError
            self.on_tick()
        return True
