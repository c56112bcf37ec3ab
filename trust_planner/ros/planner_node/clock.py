"""From the stamps of messages to the time by which the store orders events."""

import time
from typing import Any

from rclpy.clock import ROSClock

HOUR = 3600 * 10**9


class EventClock:
    """Simulated time starts from 0 in every run, so it is shifted to follow what is stored."""

    def __init__(self, clock: ROSClock) -> None:
        self._clock = clock
        self._shift = 0
        self._last_reading = 0

    def stamp(self, stamp: Any) -> int:
        """Nanoseconds since 1970, or 0 for now."""
        given: int = stamp.sec * 10**9 + stamp.nanosec
        if not self._clock.ros_time_is_active:
            return given
        if not (reading := self._clock.now().nanoseconds):
            return 0  # no /clock yet
        last = max(time.time_ns(), self._last_reading + self._shift)
        jumped = reading < self._last_reading or reading + self._shift > last + HOUR
        if jumped or not self._last_reading:
            self._shift = last - reading
        self._last_reading = reading
        return int((given or reading) + self._shift)
