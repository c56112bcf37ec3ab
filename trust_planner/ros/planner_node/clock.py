"""From the stamps of messages to the time by which the store orders events."""

import time
from collections.abc import Mapping
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.clock import ROSClock

HOUR = 3600 * 10**9
LONGEST_DELAY = HOUR // 60


class EventClock:
    """Simulated time starts from 0 in every run, so it is shifted to follow what is stored."""

    def __init__(self, clock: ROSClock) -> None:
        self._clock = clock
        self._shift = 0
        self._last_reading = 0

    def now(self) -> int:
        return self.read(Time())[1]

    def read(self, stamp: Any) -> tuple[int, int]:
        """A stamp, which stays 0 if it is, and the present: both in nanoseconds since 1970."""
        given: int = stamp.sec * 10**9 + stamp.nanosec
        if not self._clock.ros_time_is_active:
            return given, time.time_ns()
        reading = self._clock.now().nanoseconds
        if not reading:
            return 0, time.time_ns()  # no /clock yet
        latest = max(time.time_ns(), self._last_reading + self._shift)
        has_jumped = reading < self._last_reading or reading + self._shift > latest + HOUR
        if has_jumped or not self._last_reading:
            self._shift = latest - reading
        self._last_reading = reading
        shifted = given + self._shift if given else 0
        return shifted, reading + self._shift


def delay_of(info: Mapping[str, Any]) -> float:
    """Seconds since a message was published. Where the sender's clock is far off, since it came."""
    now = time.time_ns()
    delays = (now - info[moment] for moment in ("source_timestamp", "received_timestamp"))
    return next((delay / 1e9 for delay in delays if 0 <= delay < LONGEST_DELAY), 0.0)
