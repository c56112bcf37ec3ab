"""Handing a step to a ROS service or action, with a time limit."""

from collections.abc import Callable
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.task import Future

from trust_planner.errors import TrustPlannerError
from trust_planner.execution.roles import StepFailedError
from trust_planner.ros.interfaces import interface
from trust_planner.ros.restarts import RestartDetector, action_topic
from trust_planner.ros.running import in_spinning_thread
from trust_planner.ros.runtime import NodeRuntime
from trust_planner.ros.waiting import wait_for

GRACE_SECONDS = 5.0
"""For a call to end after its time limit. Until it does, it may still be moving the robot."""


class GoalLostError(TrustPlannerError):
    """The server has restarted or gone, so nobody knows how far the goal got."""


class GoalTimeoutError(StepFailedError):
    """The goal was cancelled at its time limit."""


class ServiceCaller:
    def __init__(self, runtime: NodeRuntime, name: str, type_name: str) -> None:
        service_type = interface(type_name, "srv")
        self.request_type = service_type.Request
        self.description = f"the service {name}"
        self._runtime = runtime
        self._client = runtime.node.create_client(service_type, name)

    def is_ready(self) -> bool:
        return bool(self._client.service_is_ready())

    def call(self, request: Any, seconds: float) -> None:
        """A service cannot be cancelled, so only its answer says whether the step was done."""
        runtime = self._runtime
        response = self._client.call_async(request)
        is_in_time = runtime.until(response.done, seconds, runtime.now)
        if not is_in_time:
            runtime.log.warning(f"Waiting a little for {self.description}, past its time limit.")
        if not runtime.until(response.done, GRACE_SECONDS):
            raise TrustPlannerError(
                f"{self.description} is past its time limit, and may still run."
            )
        _check_result(self.description, response.result(), has_succeeded=True)


class ActionCaller:
    def __init__(self, runtime: NodeRuntime, name: str, type_name: str) -> None:
        action_type = interface(type_name, "action")
        self.request_type = action_type.Goal
        self.description = f"the action {name}"
        self.on_feedback: Callable[[Any], None] = lambda _: None
        self._runtime = runtime
        self._client = ActionClient(runtime.node, action_type, name)
        self._status_topic = action_topic(runtime.node, name, "status")

    def is_ready(self) -> bool:
        return bool(self._client.server_is_ready())

    def call(self, request: Any, seconds: float) -> None:
        outcome = self._run_goal(request, seconds)
        if outcome is None:
            raise StepFailedError(f"{self.description} rejected the goal.")
        has_succeeded = outcome.status == GoalStatus.STATUS_SUCCEEDED
        _check_result(self.description, outcome.result, has_succeeded)

    def _run_goal(self, request: Any, seconds: float, goal_id: Any = None) -> Any:
        """The status and result of a goal that succeeded or was aborted; None if it was rejected.

        At the time limit, or at a signal, the goal is cancelled.
        """
        runtime = self._runtime
        deadline = runtime.now() + seconds
        server = RestartDetector(runtime.node, self._status_topic)

        def arrives(future: Future) -> bool:
            runtime.until(
                lambda: future.done() or server.has_restarted_or_gone(),
                deadline - runtime.now(),
                runtime.now,
            )
            return bool(future.done())

        send = partial(self._client.send_goal_async, request, self._on_feedback, goal_id)
        acceptance = in_spinning_thread(runtime.node, send)
        result = None
        is_in_time = False
        try:
            if arrives(acceptance):
                if not acceptance.result().accepted:
                    return None
                result = in_spinning_thread(runtime.node, acceptance.result().get_result_async)
                is_in_time = arrives(result)
        finally:
            is_lost = not is_in_time and server.has_restarted_or_gone()
            if not (is_in_time or is_lost):
                result = self._cancel(acceptance, result)
        if is_lost:
            raise self._lost()
        if not (result and result.done()):
            raise TrustPlannerError(
                f"{self.description} is past its time limit, and does not stop."
            )
        return self._checked(result.result(), is_in_time)

    def _on_feedback(self, message: Any) -> None:
        self.on_feedback(message.feedback)

    def _checked(self, outcome: Any, is_in_time: bool) -> Any:
        if outcome.status == GoalStatus.STATUS_UNKNOWN:
            raise self._lost()
        if outcome.status != GoalStatus.STATUS_CANCELED:
            return outcome
        if is_in_time:
            raise TrustPlannerError(f"somebody cancelled {self.description}.")
        raise GoalTimeoutError(f"{self.description} did not end within its time limit.")

    def _lost(self) -> GoalLostError:
        return GoalLostError(f"{self.description} has lost the goal, as after a restart.")

    def _cancel(self, acceptance: Future, result: Future | None) -> Future | None:
        """Return the future of the goal's result, if the goal was accepted."""
        node = self._runtime.node
        if wait_for(acceptance.done, GRACE_SECONDS) and acceptance.result().accepted:
            goal = acceptance.result()
            in_spinning_thread(node, goal.cancel_goal_async)
            result = result or in_spinning_thread(node, goal.get_result_async)
            wait_for(result.done, GRACE_SECONDS)
        return result


def _check_result(description: str, result: Any, has_succeeded: bool) -> None:
    """The fields that it looks for are customary, and a type may have none of them."""
    if has_succeeded and getattr(result, "success", True):
        return
    code = getattr(result, "error_code", 0)
    with_code = f" with error code {code}" if code else ""
    cause = getattr(result, "message", "") or getattr(result, "error_msg", "")
    raise StepFailedError(f"{description} failed{with_code}. {cause}".strip())
