"""Reading a battery's gauge, which runs from 0 to 1 on some robots and from 0 to 100 on others."""

import math

from trust_planner.errors import InputError

MOST_OVER_FULL = 1.2
"""A gauge that goes by voltage reads over full while the battery charges."""
MOST_BELOW_EMPTY = 5.0
"""An empty gauge can read a little below 0, in either scale."""


class BatteryGauge:
    def __init__(self, scale: float = 0.0) -> None:
        """`scale` is the reading when full. With 0 it is 1, until a reading shows it to be 100."""
        self._is_detecting = not scale
        self._scale = scale or 1.0

    def charge(self, reading: float) -> float | None:
        """From 0 to 1, or None if the battery was not measured."""
        if math.isnan(reading):
            return None
        if self._is_detecting and MOST_OVER_FULL < reading <= 100 * MOST_OVER_FULL:
            self._scale = 100.0
        if not -MOST_BELOW_EMPTY <= reading <= self._scale * MOST_OVER_FULL:
            raise InputError(
                f"the battery reads {reading:g}, on a scale from 0 to {self._scale:g}. "
                "Set battery_scale to its reading when full."
            )
        return min(1.0, max(0.0, reading / self._scale))
