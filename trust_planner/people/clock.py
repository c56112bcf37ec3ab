"""The store's two times, which never run backwards whatever the computer's clock does."""

import time
from dataclasses import dataclass, replace

SECOND = 10**9
JITTER = SECOND // 2
"""The computer's clock may seem to go back this far between two processes, and has not jumped."""
LONGEST_SHIFTED_GAP = 30 * 86400 * SECOND
"""A longer one is a clock being set. To follow it would add to the shift at every boot."""
DELAY = 60 * SECOND
SQUEEZED_DELAY = SECOND // 200
"""A stamp so long before a jump was noticed is by the new clock, and fits into so short a time."""
UNSET = 365 * 86400 * SECOND
"""A clock that reads less has started from 1970."""


@dataclass
class StoreClock:
    """Events are ordered by *store time*: the computer's, shifted while that is behind the store.

    Waits are measured in *uptime*: steady seconds, which go on from one boot to the next.
    """

    latest: int
    """The store time of the last arrival, in nanoseconds."""
    shift: int
    shifted_since: int
    """What the computer's clock read when it was found to have jumped."""
    last_uptime: float
    uptime_at_boot: float

    def __post_init__(self) -> None:
        if self.uptime() < self.last_uptime:
            self.uptime_at_boot = self.last_uptime

    def uptime(self, monotonic: float | None = None) -> float:
        return self.uptime_at_boot + (time.monotonic() if monotonic is None else monotonic)

    def advance(self, reading: int, age: float = 0.0) -> None:
        """Note that the computer's clock read this, `age` seconds ago."""
        earliest = self.latest - round(age * SECOND) - JITTER
        if reading >= self.latest:
            self.shift = 0
        elif not earliest <= reading + self.shift <= self.latest + LONGEST_SHIFTED_GAP:
            self.shift = self.latest + SQUEEZED_DELAY - reading
            self.shifted_since = reading
        self.latest = max(self.latest, reading + self.shift)
        self.last_uptime = self.uptime()

    def now(self) -> int:
        """The present store time. Reading it leaves no trace, whatever the clock says."""
        (clock := replace(self)).advance(time.time_ns())
        return clock.latest

    def time_of(self, stamp: int) -> int:
        """The store time of a stamp by the computer's clock."""
        early = self.shifted_since - stamp
        delay = UNSET if self.shifted_since < UNSET else DELAY
        if not self.shift or early >= delay:
            return stamp
        if early <= 0:
            return stamp + self.shift
        return self.shifted_since + self.shift - early * SQUEEZED_DELAY // delay
