"""Driving with Nav2. It aborts a goal for many reasons, and few of them are about the world."""

import time
import uuid
from typing import Any, ClassVar

from action_msgs.msg import GoalStatus, GoalStatusArray
from unique_identifier_msgs.msg import UUID

from trust_planner.errors import TrustPlannerError
from trust_planner.execution.geometry import Point, Pose2D
from trust_planner.execution.roles import StepFailedError
from trust_planner.ros import qos
from trust_planner.ros.executor.calls import ActionCaller
from trust_planner.ros.interfaces import set_pose
from trust_planner.ros.runtime import NodeRuntime

# Error codes: from 100 the controller's, 200 the planner's, 700 the recoveries', 9000 its own.
BLOCKED = {
    104: "the controller's patience ran out",
    105: "no progress",
    106: "no valid control",
    206: "the goal is occupied",
    208: "no valid path",
}
PASSING = {
    **dict.fromkeys((102, 202, 702, 712, 9002), "a TF fault"),
    107: "the controller timed out",
    207: "the planner timed out",
}
LASTING = {
    0: "no cause given, as when it is deactivated or another goal replaces ours",
    203: "the robot is outside the map",
    204: "the goal is outside the map",
    205: "the robot stands in an obstacle on the map",
}
RETRY_SECONDS = 1.0
STATUS_SECONDS = 0.3
"""How long the news of another goal may lag behind the result of ours."""


class Nav2Caller(ActionCaller):
    """For Nav2's navigators, which drive to one goal at a time, whoever sends it."""

    has_driven: ClassVar[bool] = False
    """From then on, a goal of another's that has ended has still moved the robot off its plan."""

    def __init__(self, runtime: NodeRuntime, name: str, type_name: str, patience: float) -> None:
        super().__init__(runtime, name, type_name)
        self._patience = patience
        self._is_busy = False
        self._was_busy = False
        # Our goals' ids start alike, so that one from before a restart is not taken for another's.
        self._mark = uuid.uuid5(uuid.NAMESPACE_URL, runtime.node.get_fully_qualified_name()).bytes[
            :6
        ]
        topic = f"{runtime.node.resolve_topic_name(name)}/_action/status"
        runtime.node.create_subscription(GoalStatusArray, topic, self._take_status, qos.HISTORY)

    def call(self, request: Any, seconds: float) -> None:
        self._navigate(request, seconds)

    def _navigate(self, request: Any, seconds: float) -> float:
        """Return the seconds that are left. Those that a fault took do not count."""
        runtime = self._runtime
        limit = None
        while True:
            self.yield_to_others(0)
            began = runtime.now()
            key = self._mark + uuid.uuid4().bytes[6:]
            Nav2Caller.has_driven = True
            outcome = self._outcome(request, seconds, UUID(uuid=list(key)))
            if outcome and outcome.status == GoalStatus.STATUS_SUCCEEDED:
                return seconds - (runtime.now() - began)
            self.yield_to_others(STATUS_SECONDS)
            fault = self._passing_fault(outcome)
            limit = limit or time.monotonic() + self._patience
            if time.monotonic() > limit:
                raise TrustPlannerError(f"waited {self._patience:g} s in vain. {fault}")
            runtime.log.warning(f"Waiting, because {fault}", throttle_duration_sec=10.0)
            self.yield_to_others(RETRY_SECONDS)
            runtime.expect(self.needs, self.is_ready, self._patience)

    def _passing_fault(self, outcome: Any) -> str:
        """Describe a failure that is worth another try, and raise any other."""
        if not outcome:
            return "Nav2 rejects the goal, as it does until it is active and localised."
        if (code := getattr(outcome.result, "error_code", None)) is None:  # before Jazzy
            raise StepFailedError("Nav2 aborted the goal.")
        meaning = (BLOCKED | PASSING | LASTING).get(code, "see its log")
        cause = getattr(outcome.result, "error_msg", "")
        text = f"Nav2 aborted the goal with error code {code}: {meaning}. {cause}".strip()
        if code not in PASSING:
            raise (StepFailedError if code in BLOCKED else TrustPlannerError)(text)
        return text

    def yield_to_others(self, seconds: float) -> None:
        """Raise if another client has sent a goal, or does within these seconds."""
        self._was_busy &= self.has_driven
        if self._runtime.until(lambda: self._is_busy or self._was_busy, seconds):
            raise TrustPlannerError("somebody else has taken over, with another Nav2 goal.")

    def _take_status(self, message: Any) -> None:
        under_way = GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING
        goals = (it.goal_info.goal_id.uuid for it in message.status_list if it.status in under_way)
        self._is_busy = any(not bytes(it).startswith(self._mark) for it in goals)
        self._was_busy |= self._is_busy and self.has_driven


class Nav2Driver(Nav2Caller):
    pose: Pose2D | None = None

    def __init__(self, runtime: NodeRuntime, frame: str, patience: float) -> None:
        super().__init__(runtime, "navigate_to_pose", "nav2_msgs/action/NavigateToPose", patience)
        self._frame = frame

    def go(self, target: Point, heading: float, seconds: float) -> float:
        """Return the seconds that are left."""
        goal = self.request()
        goal.pose.header.frame_id = self._frame
        goal.pose.header.stamp = self._runtime.node.get_clock().now().to_msg()
        yaw = heading if target.yaw is None else target.yaw
        set_pose(goal.pose.pose, Pose2D(target.x, target.y, yaw))
        return self._navigate(goal, seconds)
