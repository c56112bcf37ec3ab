"""Handing a step to a ROS service or action, with a time limit."""

import math
from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient

from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.execution.mapping import Call
from trust_planner.execution.roles import StepFailedError
from trust_planner.ros.executor.goals import GRACE_SECONDS, Goal
from trust_planner.ros.interfaces import interface, with_fields
from trust_planner.ros.restarts import action_topic
from trust_planner.ros.runtime import NodeRuntime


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

    def call(self, request: Any, seconds: float) -> Any:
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
        return response.result()


class ActionCaller:
    def __init__(self, runtime: NodeRuntime, name: str, type_name: str) -> None:
        action_type = interface(type_name, "action")
        self.request_type = action_type.Goal
        self.description = f"the action {name}"
        self.on_feedback: Callable[[Any], None] = lambda _: None
        self.watch: Callable[[], None] = lambda: None
        """Is called while a call lasts, and may raise to end it."""
        self._runtime = runtime
        self._client = ActionClient(runtime.node, action_type, name)
        self._status_topic = action_topic(runtime.node, name, "status")

    def is_ready(self) -> bool:
        return bool(self._client.server_is_ready())

    def call(self, request: Any, seconds: float) -> Any:
        """Return the result."""
        outcome = self._await(self.start(request), seconds)
        if outcome is None:
            raise StepFailedError(f"{self.description} rejected the goal.")
        has_succeeded = outcome.status == GoalStatus.STATUS_SUCCEEDED
        _check_result(self.description, outcome.result, has_succeeded)
        return outcome.result

    def start(self, request: Any, goal_id: Any = None, answer_within: float = math.inf) -> Goal:
        return Goal(
            self._runtime.node,
            self._client,
            request,
            status_topic=self._status_topic,
            on_feedback=self.on_feedback,
            goal_id=goal_id,
            answer_within=answer_within,
        )

    def _await(self, goal: Goal, seconds: float) -> Any:
        """The status and result of a goal that succeeded or was aborted; None if it was rejected.

        At the time limit, at a signal, or if `watch` raises, the goal is cancelled.
        """

        def is_over() -> bool:
            self.watch()
            return goal.has_ended or goal.is_lost()

        try:
            is_in_time = self._runtime.until(is_over, seconds, self._runtime.now)
        finally:
            goal.stop()
        if goal.has_ended:
            return goal.outcome and self._checked(goal.outcome, is_in_time)
        if is_in_time or goal.is_lost():
            raise self._lost()
        raise TrustPlannerError(f"{self.description} is past its time limit, and does not stop.")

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


Caller = ServiceCaller | ActionCaller


def caller_of(
    runtime: NodeRuntime,
    call: Call,
    for_an_action: Callable[[NodeRuntime, str, str], ActionCaller] = ActionCaller,
) -> Caller:
    """Raises InputError unless its name, its type and its fields fit."""
    try:
        make = ServiceCaller if call.kind == "service" else for_an_action
        caller = make(runtime, call.name, call.type)
        with_fields(caller.request_type(), call.fields)
    except Exception as error:  # rclpy has a class of its own for each kind of bad name
        raise InputError(f"{call.where}: {error}") from None
    return caller


def _check_result(description: str, result: Any, has_succeeded: bool) -> None:
    """The fields that it looks for are customary, and a type may have none of them."""
    if has_succeeded and getattr(result, "success", True):
        return
    code = getattr(result, "error_code", 0)
    with_code = f" with error code {code}" if code else ""
    cause = getattr(result, "message", "") or getattr(result, "error_msg", "")
    raise StepFailedError(f"{description} failed{with_code}. {cause}".strip())
