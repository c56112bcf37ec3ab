"""Handing errands and facts to an executor, and following them."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from rclpy.action import ActionClient
from rclpy.task import Future

from trust_planner import action, msg, srv
from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.execution.errand_request import ErrandRequest
from trust_planner.execution.journal.errands import OPEN
from trust_planner.ros import qos
from trust_planner.ros.conversions import object_message
from trust_planner.ros.error_codes import error_from
from trust_planner.ros.running import in_spinning_thread
from trust_planner.ros.runtime import AbsentError, NodeRuntime, node_runtime

PATIENCE_SECONDS = 15.0
RESEND_SECONDS = 3.0
REFUSAL_SECONDS = 1.0
"""How long a refusal may take to follow the acceptance of its goal."""
_STATUSES = {msg.ErrorCode.NONE: "done", msg.ErrorCode.CANCELLED: "cancelled"}


class ListedErrand(NamedTuple):
    """With the fields of Errand.msg."""

    id: str
    goal: str = ""
    priority: int = 0
    status: str = ""
    waits_for: str = ""
    message: str = ""
    answer: str = ""


class ErrandClient:
    """It goes by the executor's list, which unlike an action's goal outlasts a restart."""

    def __init__(self, runtime: NodeRuntime, patience: float = PATIENCE_SECONDS) -> None:
        self._runtime = runtime
        self._patience = patience
        self._errands: dict[str, ListedErrand] | None = None
        node = runtime.node
        self._action = ActionClient(node, action.DoErrand, "executor/do_errand")
        self._facts = node.create_client(srv.ChangeFacts, "executor/change_facts")
        node.create_subscription(msg.Errands, "executor/errands", self._on_errands, qos.LATCHED)

    def errands(self) -> dict[str, ListedErrand]:
        """The open ones, and the last that have ended."""
        what = "an executor with take_errands:=true"
        self._runtime.expect(what, lambda: self._errands is not None, self._patience)
        return self._errands or {}

    def add(
        self, errand_id: str, request: ErrandRequest | str, merge: bool = False, priority: int = 0
    ) -> None:
        """A text is a goal. Return once the errand is in the executor's journal."""
        request = ErrandRequest(request) if isinstance(request, str) else request
        is_known = errand_id in self.errands()
        goal = self._send(
            id=errand_id,
            goal=request.goal,
            kind=request.kind,
            arguments=[f"{name}={text}" for name, text in request.arguments.items()],
            objects=list(map(object_message, request.objects)),
            add_facts=request.add_facts,
            drop_facts=request.drop_facts,
            merge=merge,
            priority=priority,
        )
        result = self._result_of(goal)
        if is_known:  # only a refusal can tell that it is another errand
            self._runtime.until(result.done, REFUSAL_SECONDS)
        self._runtime.expect(
            "the executor's answer",
            lambda: result.done() or errand_id in self.errands(),
            self._patience,
        )
        if result.done():
            _check_accepted(result.result().result)

    def cancel(self, errand_id: str) -> None:
        errand = self.errands().get(errand_id)
        if errand is None or errand.status not in OPEN:
            return
        goal = self._send(id=errand_id)
        response = self._answer(self._action.server_is_ready, goal.cancel_goal_async)
        if response.return_code == response.ERROR_REJECTED:
            raise TrustPlannerError("the executor cannot write its journal, so the errand stands.")

    def ending(self, errand_id: str) -> ListedErrand:
        """The errand, once it has ended. Raises AbsentError if the executor goes and stays away."""
        while True:
            errand = self.errands().get(errand_id) or self._unlisted(errand_id)
            if errand and errand.status not in OPEN:
                return errand
            self._runtime.expect(
                "the executor to come back. It has stopped, and the errand is still open",
                self._action.server_is_ready,
                self._patience,
            )
            self._runtime.until(lambda: False, 0.05)

    def post(self, **fields: Any) -> None:
        request = srv.ChangeFacts.Request(facts=msg.Facts(**fields))
        response = self._answer(
            self._facts.service_is_ready, lambda: self._facts.call_async(request)
        )
        if not response.success:
            raise error_from(response.error_code, response.message)

    def _unlisted(self, errand_id: str) -> ListedErrand | None:
        """One that ended long ago, or None if it is open after all."""
        response = self._result_of(self._send(id=errand_id))
        if not self._runtime.until(response.done, RESEND_SECONDS):
            return None
        result = response.result().result
        if not result.id:
            raise InputError(f"there is no errand '{errand_id}'. `errand list` has their ids.")
        status = _STATUSES.get(result.error_code, "failed")
        return ListedErrand(errand_id, status=status, message=result.message)

    def _send(self, **fields: Any) -> Any:
        goal = action.DoErrand.Goal(**fields)
        return self._answer(
            self._action.server_is_ready, lambda: self._action.send_goal_async(goal)
        )

    def _result_of(self, goal: Any) -> Future:
        return in_spinning_thread(self._runtime.node, goal.get_result_async)

    def _answer(self, is_ready: Callable[[], bool], send: Callable[[], Future]) -> Any:
        """A server that has only just been found, or has just restarted, can lose a request."""
        for _ in range(max(1, round(self._patience / RESEND_SECONDS))):
            self._runtime.expect("the executor", is_ready, self._patience)
            response = in_spinning_thread(self._runtime.node, send)
            if self._runtime.until(response.done, RESEND_SECONDS):
                return response.result()
        raise AbsentError("the executor gave no answer.")

    def _on_errands(self, message: Any) -> None:
        self._errands = {
            errand.id: ListedErrand(*(getattr(errand, name) for name in ListedErrand._fields))
            for errand in message.errands
        }


def _check_accepted(result: Any) -> None:
    if not result.id:
        raise error_from(result.error_code, result.message)


@contextmanager
def connect_to_executor(ros_arguments: Sequence[str]) -> Iterator[ErrandClient]:
    """A signal leaves the block early, and without an error."""
    words = ["--ros-args", "--log-level", "warn", *ros_arguments]
    with node_runtime(f"errand_client_{os.getpid()}", words) as runtime:
        yield ErrandClient(runtime)
