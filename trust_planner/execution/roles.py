"""What an executor needs of the planner, the robot, the clock and those who listen."""

import time
from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

from trust_planner.errors import TrustPlannerError
from trust_planner.execution.geometry import Pose2D
from trust_planner.execution.mapping import Drive, Motion
from trust_planner.execution.progress import Progress
from trust_planner.execution.situation import StepUnderWay
from trust_planner.service.requests import Planned
from trust_planner.world.world import World


class StepFailedError(TrustPlannerError):
    """The step did not work, and the robot is as it was before it. Other errors end the errand."""


class NoHeadwayError(StepFailedError):
    """The robot did not get on. Either its way is blocked, or it cannot move at all."""


class LeftRouteError(StepFailedError):
    """The robot is off the step's route, and may not be back where the step began."""

    def __init__(self, cause: str, *, is_blocked: bool, turns_back: bool) -> None:
        super().__init__(cause)
        self.is_blocked = is_blocked
        """It drove there by itself, so the way is shut. If it was moved, nothing is known."""
        self.turns_back = turns_back


class PlannerUnavailableError(TrustPlannerError):
    """The planner cannot answer now, for a cause that says nothing about the errand."""


class PlannerConnection(Protocol):
    """It sends the outbox to the node, and keeps the audience up to date with the beliefs there."""

    has_feedback: bool
    """Since the last plan, the belief of one of its watchers has moved by another's doing."""

    def is_available(self) -> bool: ...

    def plan(self, world: World, people: Sequence[str], replaces: str, met_at: str) -> Planned:
        """`replaces` is the id of the plan before it, if there was one.

        The people stay at the place `met_at`; without one they follow the robot.
        """

    def has_plan(self, world: World) -> bool:
        """For a world that is only imagined, so the node keeps nothing. False if none is found."""

    def fetch_beliefs(self, people: Sequence[str]) -> None:
        """Does nothing while the node is away."""

    def flush(self, seconds: float) -> bool:
        """Wait so long at most for the outbox to empty. Return whether it has."""


class Reporter(Protocol):
    def report(self, progress: Progress) -> None: ...

    def pause(self, announce: Callable[[], None]) -> None: ...


class StepListener(Protocol):
    def on_passed(self, count: int) -> None:
        """The robot has left so many of its route's points behind."""

    def on_failure(self, error: StepFailedError) -> None:
        """Is called before the robot turns back."""

    def on_tick(self) -> None:
        """Is called about once a second, while the step lasts."""

    def on_distance(self, metres: float) -> None:
        """How far a drive still has to go. Any thread may call this."""

    def on_immobile(self) -> None:
        """The robot cannot move at all. Is called again for as long as that lasts."""


class Robot(Protocol):
    def perform(self, motion: Motion, step: StepUnderWay, listener: StepListener) -> None:
        """Go on from where `step` stands."""

    def speak(self, text: str) -> bool:
        """Return once it is said, where the synthesiser tells that; False if it says it was not."""

    def take_control(self, place: str) -> bool:
        """Begin an errand. False if the robot may no longer stand at the place where it was left.

        Raises while somebody else is driving it.
        """

    def check_control(self) -> None:
        """Raise if somebody else has driven the robot since `take_control`."""

    def pose(self) -> Pose2D | None: ...

    def return_to(self, place: str) -> None:
        """Drive to a place from wherever the robot is."""


@runtime_checkable
class LegDriver(Protocol):
    """A `Robot` that need not stop at the places that it only passes.

    Its `perform` may return while it rolls on. It then stops by itself, still at that place,
    unless `look_ahead` comes first.
    """

    def look_ahead(self, drives: Sequence[Drive]) -> None:
        """The drives that the plan goes on with, if any. The first is certain to be performed."""


class Waiter(Protocol):
    def until(
        self,
        condition: Callable[[], object],
        seconds: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> bool:
        """Whether the condition came true in time. A signal ends the wait with an exception."""
