"""Driving with Nav2."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path

from trust_planner.errors import TrustPlannerError
from trust_planner.execution.geometry import Point, Pose2D, turn
from trust_planner.execution.roles import NoHeadwayError, StepFailedError
from trust_planner.ros.executor.calls import ActionCaller, GoalLostError, GoalTimeoutError
from trust_planner.ros.executor.goals import Goal
from trust_planner.ros.executor.localisation import STALE_SECONDS, Localisation
from trust_planner.ros.executor.nav2_errors import Cause, explain_abort
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.executor.takeover import STATUS_LAG_SECONDS, TakeoverMonitor
from trust_planner.ros.interfaces import set_pose
from trust_planner.ros.runtime import NodeRuntime

RETRY_SECONDS = 1.0
ANSWER_SECONDS = 3.0
"""Nav2 accepts or rejects a goal at once, so one without an answer by then is sent again."""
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

    def send(self, request: Any) -> Goal:
        return self.start(request, self._takeovers.new_goal_id(), ANSWER_SECONDS)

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
            outcome = self._await(self.send(request), seconds)
        except GoalLostError as error:
            return str(error)
        except GoalTimeoutError as error:
            raise NoHeadwayError(str(error)) from None
        finally:
            self._takeovers.disown_goals()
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
        type_name = "nav2_msgs/action/NavigateThroughPoses"
        self._through_poses = Nav2Caller(
            runtime, "navigate_through_poses", type_name, self.takeovers, options.patience
        )
        for caller in (self._navigator, self._through_poses):
            caller.on_feedback = lambda feedback: on_distance(feedback.distance_remaining)
        self.description = self._navigator.description
        self._paths: deque[Any] = deque(maxlen=1)
        runtime.node.create_subscription(Path, "plan", self._on_path, 1)

    def is_ready(self) -> bool:
        return self._navigator.is_ready()

    def pose(self) -> Pose2D | None:
        return self._localisation.pose()

    def comes_within(self, metres: float, point: Point) -> bool:
        """After a goal's success, which its last poses may trail. True too if there is no pose."""

        def is_there() -> bool:
            pose = self.pose()
            return pose is None or point.distance(pose) <= metres

        return self._runtime.until(is_there, RETRY_SECONDS)

    def can_go_through(self) -> bool:
        """Whether it can drive past places, which takes a pose by which to count them."""
        return self._through_poses.is_ready() and not self.is_lost() and self.pose() is not None

    def go_through(self, poses: Sequence[Pose2D]) -> Goal:
        """Send the goal, and do not wait. It takes the place of an earlier one without a stop."""
        request = self._through_poses.request_type()
        stamped = [self._stamped(pose) for pose in poses]
        if hasattr(request.poses, "goals"):  # from Kilted on
            request.poses.header.frame_id = self._frame
            request.poses.goals = stamped
        else:
            request.poses = stamped
        return self._through_poses.send(request)

    def take_path(self) -> list[Point]:
        """What Nav2's planner has last come up with; empty if that was taken already."""
        path = self._paths.pop() if self._paths else Path()
        if path.header.frame_id.lstrip("/") != self._frame:
            return []
        return [Point(stamped.pose.position.x, stamped.pose.position.y) for stamped in path.poses]

    @contextmanager
    def watched_by(self, watch: Callable[[], None]) -> Iterator[None]:
        """Within the block, `go` calls this as it waits, and cancels its goal if this raises."""
        self._navigator.watch = watch
        try:
            yield
        finally:
            self._navigator.watch = lambda: None

    def is_lost(self) -> bool:
        """Whether there is tf, but no pose comes of it."""
        is_published = self._localisation.is_published()
        return is_published and not self._runtime.until(self.pose, STALE_SECONDS)

    def go(self, target: Point, heading: float, seconds: float) -> float:
        """Return the seconds that are left."""
        goal = self._navigator.request_type()
        yaw = heading if target.yaw is None else target.yaw
        goal.pose = self._stamped(Pose2D(target.x, target.y, yaw))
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

    def _stamped(self, pose: Pose2D) -> PoseStamped:
        """Its stamp stays zero, which means the newest transform also when it is sent again."""
        stamped = PoseStamped()
        stamped.header.frame_id = self._frame
        set_pose(stamped.pose, pose)
        return stamped

    def _on_path(self, path: Any) -> None:
        self._paths.append(path)
