"""From the stamps of messages to the time by which the store orders events."""

import time
from collections.abc import Mapping
from typing import Any

from rclpy.clock import ROSClock

HOUR = 3600 * 10**9
LONGEST_DELAY = HOUR // 60


class EventClock:
    """Simulated time starts from 0 in every run, so it is shifted to follow what is stored."""

    def __init__(self, clock: ROSClock) -> None:
        self._clock = clock
        self._shift = 0
        self._last_reading = 0

    def read(self, stamp: Any) -> tuple[int, int]:
        """A stamp, which stays 0 if it is, and the present: both in nanoseconds since 1970."""
        given: int = stamp.sec * 10**9 + stamp.nanosec
        if not self._clock.ros_time_is_active:
            return given, time.time_ns()
        if not (reading := self._clock.now().nanoseconds):
            return 0, time.time_ns()  # no /clock yet
        last = max(time.time_ns(), self._last_reading + self._shift)
        jumped = reading < self._last_reading or reading + self._shift > last + HOUR
        if jumped or not self._last_reading:
            self._shift = last - reading
        self._last_reading = reading
        return given and given + self._shift, reading + self._shift


def delay_of(info: Mapping[str, Any]) -> float:
    """Seconds since a message was published. Where the sender's clock is far off, since it came."""
    now = time.time_ns()
    delays = (now - info[moment] for moment in ("source_timestamp", "received_timestamp"))
    return next((delay / 1e9 for delay in delays if 0 <= delay < LONGEST_DELAY), 0.0)
