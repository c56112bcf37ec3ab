"""Noticing that a driving robot gets no nearer to its goal."""

from collections.abc import Callable

LEAST_HEADWAY = 0.25
"""Metres. A path that is planned again may be shorter by less, though the robot stands still."""


class HeadwayMonitor:
    """For one step. It knows nothing until it is told a distance."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._farthest = 0.0
        """The greatest distance since the last headway."""
        self._last_headway: float | None = None

    def note(self, metres_left: float) -> None:
        if self._last_headway is None or metres_left <= self._farthest - LEAST_HEADWAY:
            self._last_headway = self._clock()
            self._farthest = metres_left
        self._farthest = max(self._farthest, metres_left)

    @property
    def seconds_without(self) -> float:
        return 0.0 if self._last_headway is None else self._clock() - self._last_headway
