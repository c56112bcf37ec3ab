"""Handing a step to a ROS service or action, Nav2's among them, with a time limit."""

from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient

from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.execution.errand import StepFailedError
from trust_planner.execution.geometry import Point, Pose2D
from trust_planner.execution.mapping import Call
from trust_planner.ros.interfaces import interface, set_pose, with_fields
from trust_planner.ros.runtime import NodeRuntime
from trust_planner.ros.waiting import wait_for

CANCEL_SECONDS = 5.0


class ServiceCaller:
    def __init__(self, runtime: NodeRuntime, name: str, type_name: str) -> None:
        kind = interface(type_name, "srv")
        self._runtime, self.request, self.needs = runtime, kind.Request, f"the service {name}"
        self._client = runtime.node.create_client(kind, name)
        self.is_ready = self._client.service_is_ready

    def call(self, request: Any, deadline: float) -> None:
        runtime, future = self._runtime, self._client.call_async(request)
        if not runtime.until(future.done, deadline - runtime.now(), runtime.now):
            self._client.remove_pending_request(future)
            raise StepFailedError(f"{self.needs} gave no answer within its time limit.")
        _check(self.needs, future.result(), True)


class ActionCaller:
    def __init__(self, runtime: NodeRuntime, name: str, type_name: str) -> None:
        kind = interface(type_name, "action")
        self._runtime, self.request, self.needs = runtime, kind.Goal, f"the action {name}"
        self._client = ActionClient(runtime.node, kind, name)
        self.is_ready = self._client.server_is_ready

    def call(self, request: Any, deadline: float) -> None:
        """A goal that is left, for the time limit or a signal, is cancelled."""
        runtime, sent, ended = self._runtime, self._client.send_goal_async(request), None
        try:
            if runtime.until(sent.done, deadline - runtime.now(), runtime.now):
                if not sent.result().accepted:
                    raise StepFailedError(f"{self.needs} rejected the goal.")
                ended = sent.result().get_result_async()
                runtime.until(ended.done, deadline - runtime.now(), runtime.now)
        finally:
            is_over = (ended and ended.done()) or self._cancel(sent, ended)
        if not (is_over and ended):
            # It may still be moving the robot, so nothing else may start.
            raise TrustPlannerError(f"{self.needs} is past its time limit, and does not stop.")
        outcome = ended.result()
        if outcome.status == GoalStatus.STATUS_CANCELED:
            if runtime.now() < deadline:
                raise TrustPlannerError(f"somebody cancelled {self.needs}.")
            raise StepFailedError(f"{self.needs} did not end within its time limit.")
        _check(self.needs, outcome.result, outcome.status == GoalStatus.STATUS_SUCCEEDED)

    def _cancel(self, sent: Any, ended: Any) -> bool:
        if not wait_for(sent.done, CANCEL_SECONDS):
            return False
        if not (goal := sent.result()).accepted:
            return True
        goal.cancel_goal_async()
        return wait_for((ended or goal.get_result_async()).done, CANCEL_SECONDS)


def _check(what: str, result: Any, succeeded: bool) -> None:
    if not (succeeded and getattr(result, "success", True)):
        cause = getattr(result, "message", "") or getattr(result, "error_msg", "")
        raise StepFailedError(f"{what} failed. {cause}".strip())


def caller_of(runtime: NodeRuntime, call: Call) -> ServiceCaller | ActionCaller:
    try:
        kind = ServiceCaller if call.kind == "service" else ActionCaller
        caller = kind(runtime, call.name, call.type)
        with_fields(caller.request(), call.fields)
    except Exception as error:  # rclpy has a class of its own for each kind of bad name
        raise InputError(f"{call.where}: {error}") from None
    return caller


class Nav2(ActionCaller):
    pose: Pose2D | None = None

    def __init__(self, runtime: NodeRuntime, frame: str) -> None:
        super().__init__(runtime, "navigate_to_pose", "nav2_msgs/action/NavigateToPose")
        self._frame = frame

    def go(self, target: Point, heading: float, deadline: float) -> None:
        goal = self.request()
        goal.pose.header.frame_id = self._frame
        goal.pose.header.stamp = self._runtime.node.get_clock().now().to_msg()
        yaw = heading if target.yaw is None else target.yaw
        set_pose(goal.pose.pose, Pose2D(target.x, target.y, yaw))
        self.call(goal, deadline)
