"""What an errand needs of the planner, the robot and those who listen."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from trust_planner.errors import TrustPlannerError
from trust_planner.execution.geometry import Pose2D
from trust_planner.execution.mapping import Motion
from trust_planner.execution.memory import StepUnderWay
from trust_planner.execution.progress import Progress
from trust_planner.execution.speaker import BeliefConnection
from trust_planner.execution.world import World


class StepFailedError(TrustPlannerError):
    """The step did not work, and the robot is as it was before it. Other errors end the errand."""


class NoHeadwayError(StepFailedError):
    """The robot did not get on. Either its way is blocked, or it cannot move at all."""


class PlannerConnection(BeliefConnection, Protocol):
    """Reports return once they are stored, or in the node's hands. None raises."""

    plan_id: str
    steps_done: int
    """Of the plan that the node follows, by which people's feedback names a step."""
    is_outdated: bool
    """A watcher's belief has moved by another's doing, or the node has closed the plan."""
    witnesses: dict[str, Sequence[str]]
    """Of each piece of news that no plan has had yet."""

    def plan(self, world: World, people: Sequence[str]) -> Any:
        """A Plan message, or NoPlanError."""

    def observe(self, action: str, people: Sequence[str]) -> None: ...

    def check(self) -> None:
        """Raise if the planner is gone for good."""

    def catch_up(self) -> None:
        """Between errands: send again what is not confirmed, and be patient anew."""


class Reporter(Protocol):
    def report(self, progress: Progress) -> None: ...

    def pause(self, announce: Callable[[], None]) -> None: ...


class Robot(Protocol):
    def perform(
        self, motion: Motion, step: StepUnderWay, on_failure: Callable[[StepFailedError], None]
    ) -> None:
        """Go on from where `step` stands. `on_failure` is called before the robot turns back."""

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


class Clock(Protocol):
    def now(self) -> float: ...

    def until(
        self, condition: Callable[[], object], seconds: float, clock: Callable[[], float] = ...
    ) -> bool: ...
