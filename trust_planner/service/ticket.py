"""One request's deadline, and the way to stop it."""

import time
from dataclasses import dataclass, field

from trust_planner.errors import BudgetError, TrustPlannerError


class CancelledError(TrustPlannerError):
    """The request was stopped on purpose."""


@dataclass(eq=False)
class Ticket:
    time_limit: float
    began: float = field(default_factory=time.monotonic)
    person: str = ""
    cancelled: str = ""
    """Any thread may set this to the reason."""

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.began

    @property
    def left(self) -> float:
        return self.time_limit - self.seconds

    def check_cancelled(self) -> None:
        if self.cancelled:
            raise CancelledError(self.cancelled)

    def check(self, doing: str, grace: float = 0.0) -> None:
        self.check_cancelled()
        if self.left < -grace:
            raise BudgetError(f"the time limit of {self.time_limit:g} s ran out while {doing}.")
