"""Holding Nav2 to a route, by the robot's pose and by the path that Nav2 means to drive."""

from trust_planner.execution.mapping import Mapping
from trust_planner.execution.roles import LeftRouteError, StepFailedError
from trust_planner.execution.route_tracker import NEAR, Departure, RouteTracker
from trust_planner.ros.executor.nav2 import Nav2Driver

_PATH_END = 1.0
"""Metres. Nav2's planners may end a path short of a goal that is occupied."""


class DetourError(StepFailedError):
    """Nav2 means to leave the route, and the robot is still on it."""


class RouteGuard:
    def __init__(self, nav2: Nav2Driver, mapping: Mapping, tracker: RouteTracker) -> None:
        self.tracker = tracker
        self._nav2 = nav2
        self._mapping = mapping
        self._detour_in: int | None = None
        """The index of the drive that Nav2's newest path does not keep to."""
        nav2.take_path()  # of an earlier goal

    @property
    def sees_a_detour(self) -> bool:
        """In the step under way. One that lies farther on may have cleared by then."""
        return self._detour_in is not None and self._detour_in <= self.tracker.stretch.step

    def update(self) -> None:
        if pose := self._nav2.pose():
            self.tracker.update(pose)
        path = self._nav2.take_path()
        if path and self.tracker.leads_to(path[-1], _PATH_END):  # else it is for another goal
            self._detour_in = self.tracker.first_step_off(path)

    def check(self) -> None:
        self.update()
        self.check_pose()
        if self.sees_a_detour:
            raise DetourError("Nav2 finds no way along the route, and would leave it.")

    def check_pose(self) -> None:
        if self.tracker.departure is Departure.DISPLACED:
            raise displaced()
        if self.tracker.departure:
            cause = "Nav2 has left the route."
            raise LeftRouteError(cause, is_blocked=True, turns_back=not self._is_at_another_place())

    def _is_at_another_place(self) -> bool:
        pose = self._nav2.pose()
        if pose is None:
            return False
        origin = self.tracker.drives[self.tracker.stretch.step].origin
        nearest = self._mapping.nearest_place(pose, origin)
        return nearest != origin and self._mapping.places[nearest].distance(pose) <= NEAR


def displaced() -> LeftRouteError:
    return LeftRouteError("the robot is not on its route.", is_blocked=False, turns_back=False)
