"""Handing errands and facts to an executor, and following them."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rclpy.action import ActionClient

from trust_planner import action, msg, srv
from trust_planner.errors import InputError
from trust_planner.execution.inbox import OPEN
from trust_planner.ros import qos
from trust_planner.ros.running import in_spinning_thread
from trust_planner.ros.runtime import AbsentError, NodeRuntime, node_runtime

RESEND_SECONDS = 3.0


class ErrandClient:
    """It goes by the executor's list, which unlike an action's goal outlasts a restart."""

    def __init__(self, runtime: NodeRuntime, patience: float = 15.0) -> None:
        self._runtime = runtime
        self._patience = patience
        node = runtime.node
        self._errands: dict[str, Any] | None = None
        self._action = ActionClient(node, action.DoErrand, "executor/do_errand")
        self._facts = node.create_client(srv.ChangeFacts, "executor/change_facts")
        node.create_subscription(msg.Errands, "executor/errands", self._take, qos.LATCHED)

    def errands(self) -> dict[str, Any]:
        what = "an executor with take_errands:=true"
        self._runtime.expect(what, lambda: self._errands is not None, self._patience)
        return self._errands or {}

    def add(self, key: str, goal: str, merge: bool = False) -> None:
        """Return once the executor has saved it."""
        is_known = key in self.errands()
        handle = self._send(id=key, goal=goal, merge=merge)
        result = in_spinning_thread(self._runtime.node, handle.get_result_async)
        if is_known:  # only a refusal can tell that it is another errand
            self._runtime.until(result.done, 1.0)
        self._runtime.expect(
            "the executor's answer", lambda: result.done() or key in self.errands(), self._patience
        )
        if result.done() and not result.result().result.id:
            raise InputError(result.result().result.message)

    def cancel(self, key: str) -> None:
        if key not in self.errands():
            raise InputError(f"there is no errand '{key}'. `errand list` has their ids.")
        in_spinning_thread(self._runtime.node, self._send(id=key).cancel_goal_async)

    def ending(self, key: str) -> Any:
        """The errand, once it has ended."""
        self._runtime.until(lambda: (it := self.errands().get(key)) and it.status not in OPEN)
        return self.errands()[key]

    def post(self, **fields: Any) -> None:
        request = srv.ChangeFacts.Request(facts=msg.Facts(**fields))
        response = self._answer(
            self._facts.service_is_ready, lambda: self._facts.call_async(request)
        )
        if not response.success:
            raise InputError(response.message)

    def _send(self, **fields: Any) -> Any:
        action_client = self._action
        goal = action.DoErrand.Goal(**fields)
        return self._answer(
            action_client.server_is_ready, lambda: action_client.send_goal_async(goal)
        )

    def _answer(self, is_ready: Callable[[], bool], send: Callable[[], Any]) -> Any:
        """A server that has only just been found, or has just restarted, can lose a request."""
        for _ in range(max(1, round(self._patience / RESEND_SECONDS))):
            self._runtime.expect("the executor", is_ready, self._patience)
            sent = in_spinning_thread(self._runtime.node, send)
            if self._runtime.until(sent.done, RESEND_SECONDS):
                return sent.result()
        raise AbsentError("the executor gave no answer.")

    def _take(self, message: Any) -> None:
        self._errands = {it.id: it for it in message.errands}


@contextmanager
def connect_to_executor(ros_arguments: Sequence[str]) -> Iterator[ErrandClient]:
    """A signal leaves the block early, and without an error."""
    words = ["--ros-args", "--log-level", "warn", *ros_arguments]
    with node_runtime(f"errand_client_{os.getpid()}", words) as runtime:
        yield ErrandClient(runtime)
