"""The store's two times, which never run backwards whatever the computer's clock does."""

import time
from dataclasses import dataclass, replace

SECOND = 10**9
JITTER = SECOND // 2
"""Two processes may read the clock this far out of order. Only more than that is a jump."""
LONGEST_SHIFTED_GAP = 30 * 86400 * SECOND
"""While the clock is behind the store, a pause of over 30 days is taken for someone setting it.
Otherwise a clock that starts anew at each boot would push the store's time ever further ahead."""
DELAY = 60 * SECOND
"""The longest that a message takes to arrive. One that was stamped up to a minute before a jump was
noticed is therefore taken to be by the new clock."""
SQUEEZED_DELAY = SECOND // 200
"""The 5 ms of store time into which such stamps are scaled. So they keep their order, and come
after all that was stored before the jump."""
UNSET = 365 * 86400 * SECOND
"""A clock that reads less than a year has started from 1970, and was never set."""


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
        clock = replace(self)
        clock.advance(time.time_ns())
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
