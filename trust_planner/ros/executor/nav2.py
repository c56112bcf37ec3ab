"""Driving with Nav2."""

import math
import time
from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus

from trust_planner.errors import TrustPlannerError
from trust_planner.execution.geometry import Point, Pose2D, turn
from trust_planner.execution.roles import NoHeadwayError, StepFailedError
from trust_planner.ros.executor.calls import ActionCaller, GoalLostError, GoalTimeoutError
from trust_planner.ros.executor.localisation import STALE_SECONDS, Localisation
from trust_planner.ros.executor.nav2_errors import Cause, explain_abort
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.executor.takeover import STATUS_LAG_SECONDS, TakeoverMonitor
from trust_planner.ros.interfaces import set_pose
from trust_planner.ros.runtime import NodeRuntime

RETRY_SECONDS = 1.0
LEAST_MOVE = 0.1
"""Metres or radians. A smaller change of pose may be the localiser's noise."""


class Nav2Caller(ActionCaller):
    """For Nav2's navigators, which drive to one goal at a time, whoever sends it."""

    def __init__(
        self,
        runtime: NodeRuntime,
        name: str,
        type_name: str,
        takeovers: TakeoverMonitor,
        patience: float,
    ) -> None:
        super().__init__(runtime, name, type_name)
        self._takeovers = takeovers
        self._patience = patience
        takeovers.watch(name)

    def call(self, request: Any, seconds: float) -> None:
        self.navigate(request, seconds)

    def navigate(self, request: Any, seconds: float) -> float:
        """Return the seconds that are left. Those that a transient fault took do not count."""
        runtime = self._runtime
        give_up_at = math.inf
        while True:
            self._takeovers.check()
            began = runtime.now()
            fault = self._try_goal(request, seconds)
            if not fault:
                return seconds - (runtime.now() - began)
            runtime.on_wait(f"Waiting, because {fault}")
            give_up_at = min(give_up_at, time.monotonic() + self._patience)
            if time.monotonic() > give_up_at:
                raise TrustPlannerError(f"waited {self._patience:g} s in vain. {fault}")
            self._takeovers.check(RETRY_SECONDS)
            runtime.expect(self.description, self.is_ready, self._patience)

    def _try_goal(self, request: Any, seconds: float) -> str:
        """Return nothing on success, or a fault that is worth another try. Raise any other."""
        try:
            outcome = self._run_goal(request, seconds, self._takeovers.new_goal_id())
        except GoalLostError as error:
            return str(error)
        except GoalTimeoutError as error:
            raise NoHeadwayError(str(error)) from None
        if outcome and outcome.status == GoalStatus.STATUS_SUCCEEDED:
            return ""
        self._takeovers.check(STATUS_LAG_SECONDS)  # another client's goal aborts ours
        if outcome is None:
            return "Nav2 rejects the goal, as it does until it is active."
        code = getattr(outcome.result, "error_code", None)
        cause, text = explain_abort(code, getattr(outcome.result, "error_msg", ""))
        if cause is Cause.OBSTACLE:
            raise StepFailedError(text)
        if cause is Cause.NO_HEADWAY:
            raise NoHeadwayError(text)
        if cause is Cause.PERMANENT:
            raise TrustPlannerError(text)
        return text


class Nav2Driver:
    def __init__(
        self,
        runtime: NodeRuntime,
        options: ExecutorOptions,
        frame: str,
        on_distance: Callable[[float], None],
    ) -> None:
        self.takeovers = TakeoverMonitor(runtime)
        self._runtime = runtime
        self._frame = frame
        self._localisation = Localisation(runtime.node, frame, options.base_frame)
        type_name = "nav2_msgs/action/NavigateToPose"
        self._navigator = Nav2Caller(
            runtime, "navigate_to_pose", type_name, self.takeovers, options.patience
        )
        self._navigator.on_feedback = lambda feedback: on_distance(feedback.distance_remaining)
        self.description = self._navigator.description

    def is_ready(self) -> bool:
        return self._navigator.is_ready()

    def pose(self) -> Pose2D | None:
        return self._localisation.pose()

    def is_lost(self) -> bool:
        """Whether there is tf, but no pose comes of it."""
        is_published = self._localisation.is_published()
        return is_published and not self._runtime.until(self.pose, STALE_SECONDS)

    def go(self, target: Point, heading: float, seconds: float) -> float:
        """Return the seconds that are left."""
        goal = self._navigator.request_type()
        # Its stamp stays zero, which means the newest transform also when it is sent again.
        goal.pose.header.frame_id = self._frame
        yaw = heading if target.yaw is None else target.yaw
        set_pose(goal.pose.pose, Pose2D(target.x, target.y, yaw))
        return self._navigator.navigate(goal, seconds)

    def can_move(self, behind: Pose2D | None, seconds: float) -> bool:
        """Try to turn round, and to go back to the point that the robot has come from."""
        before = self.pose()
        target = behind or before
        if target is None:
            return True  # there is no way to find out
        heading = before.yaw + math.pi if before else target.yaw
        try:
            self.go(Point(target.x, target.y), heading, seconds)
        except NoHeadwayError:
            return False
        except StepFailedError:
            return True  # obstacles hold it, and not its brakes
        after = self.pose()
        if not (before and after):
            return True
        # Nav2 reaches a goal that the robot already stands on without moving.
        distance = Point(before.x, before.y).distance(after)
        return max(distance, abs(turn(before.yaw, after.yaw))) > LEAST_MOVE
