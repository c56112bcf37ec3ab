"""Handing a step to a ROS service or action, with a time limit."""

from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient

from trust_planner.errors import TrustPlannerError
from trust_planner.execution.roles import StepFailedError
from trust_planner.ros.interfaces import interface
from trust_planner.ros.running import in_spinning_thread
from trust_planner.ros.runtime import NodeRuntime
from trust_planner.ros.waiting import wait_for

GRACE_SECONDS = 5.0
"""For a call to end after its time limit. Until it does, it may still be moving the robot."""


class ServiceCaller:
    def __init__(self, runtime: NodeRuntime, name: str, type_name: str) -> None:
        kind = interface(type_name, "srv")
        self._runtime = runtime
        self.request = kind.Request
        self.needs = f"the service {name}"
        self._client = runtime.node.create_client(kind, name)
        self.is_ready = self._client.service_is_ready

    def call(self, request: Any, seconds: float) -> None:
        """A service cannot be cancelled, so only its answer says whether the step was done."""
        runtime = self._runtime
        future = self._client.call_async(request)
        in_time = runtime.until(future.done, seconds, runtime.now)
        if not (in_time or runtime.until(future.done, GRACE_SECONDS)):
            raise TrustPlannerError(f"{self.needs} is past its time limit, and may still run.")
        _check(self.needs, future.result(), True)


class ActionCaller:
    def __init__(self, runtime: NodeRuntime, name: str, type_name: str) -> None:
        kind = interface(type_name, "action")
        self._runtime = runtime
        self.request = kind.Goal
        self.needs = f"the action {name}"
        self._client = ActionClient(runtime.node, kind, name)
        self.is_ready = self._client.server_is_ready

    def call(self, request: Any, seconds: float) -> None:
        if not (outcome := self._outcome(request, seconds)):
            raise StepFailedError(f"{self.needs} rejected the goal.")
        _check(self.needs, outcome.result, outcome.status == GoalStatus.STATUS_SUCCEEDED)

    def _outcome(self, request: Any, seconds: float, goal_id: Any = None) -> Any:
        """How the goal succeeded or was aborted, or None if it was rejected.

        A goal that is left, for the time limit or a signal, is cancelled.
        """
        runtime = self._runtime
        deadline = self._runtime.now() + seconds
        send = partial(self._client.send_goal_async, request, goal_uuid=goal_id)
        sent = in_spinning_thread(runtime.node, send)
        ended = None
        try:
            if runtime.until(sent.done, seconds, runtime.now) and sent.result().accepted:
                ended = in_spinning_thread(runtime.node, sent.result().get_result_async)
                runtime.until(ended.done, deadline - runtime.now(), runtime.now)
        finally:
            if is_left := not (ended and ended.done()):
                ended = self._cancel(sent, ended)
        if sent.done() and not sent.result().accepted:
            return None
        if not (ended and ended.done()):
            raise TrustPlannerError(f"{self.needs} is past its time limit, and does not stop.")
        outcome = ended.result()
        if outcome.status == GoalStatus.STATUS_UNKNOWN:
            raise TrustPlannerError(f"{self.needs} has lost the goal, as after a restart.")
        if outcome.status == GoalStatus.STATUS_CANCELED:
            if not is_left:
                raise TrustPlannerError(f"somebody cancelled {self.needs}.")
            raise StepFailedError(f"{self.needs} did not end within its time limit.")
        return outcome

    def _cancel(self, sent: Any, ended: Any) -> Any:
        if wait_for(sent.done, GRACE_SECONDS) and (goal := sent.result()).accepted:
            in_spinning_thread(self._runtime.node, goal.cancel_goal_async)
            ended = ended or in_spinning_thread(self._runtime.node, goal.get_result_async)
            wait_for(ended.done, GRACE_SECONDS)
        return ended


def _check(what: str, result: Any, succeeded: bool) -> None:
    if not (succeeded and getattr(result, "success", True)):
        code = f" with error code {number}" if (number := getattr(result, "error_code", 0)) else ""
        cause = getattr(result, "message", "") or getattr(result, "error_msg", "")
        raise StepFailedError(f"{what} failed{code}. {cause}".strip())
