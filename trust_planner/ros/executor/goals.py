"""One goal of an action, from its sending to its result."""

import math
import time
from collections.abc import Callable
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.task import Future

from trust_planner.ros.restarts import RestartDetector
from trust_planner.ros.running import in_spinning_thread
from trust_planner.ros.waiting import wait_for

GRACE_SECONDS = 5.0
"""For a call to end after its time limit. Until it does, it may still be moving the robot."""


class Goal:
    """Making one sends it. Only `stop` waits."""

    def __init__(
        self,
        node: Node,
        client: ActionClient,
        request: Any,
        *,
        status_topic: str,
        on_feedback: Callable[[Any], None],
        goal_id: Any = None,
        answer_within: float = math.inf,
    ) -> None:
        self.feedback: Any = None
        """The newest."""
        self.is_cancelled = False
        """By us."""
        self._node = node
        self._on_feedback = on_feedback
        self._server = RestartDetector(node, status_topic)
        self._answer_by = time.monotonic() + answer_within
        self._handle: Any = None
        self._result: Future | None = None

        def send() -> None:
            acceptance = client.send_goal_async(request, self._take_feedback, goal_id)
            acceptance.add_done_callback(self._on_answer)

        in_spinning_thread(node, send)

    @property
    def has_ended(self) -> bool:
        is_rejected = self._handle is not None and not self._handle.accepted
        return is_rejected or (self._result is not None and bool(self._result.done()))

    @property
    def outcome(self) -> Any:
        """Once it has ended: its status and result, or None if it was rejected."""
        return self._result.result() if self._result else None

    def is_lost(self) -> bool:
        """A server that is just starting may drop a goal, or its own answer to it."""
        if self.has_ended:
            return False
        is_unanswered = self._handle is None and time.monotonic() > self._answer_by
        return is_unanswered or self._server.has_restarted_or_gone()

    def cancel(self) -> None:
        def send() -> None:
            self.is_cancelled = True
            if self._result:  # else it is cancelled when it is accepted
                self._handle.cancel_goal_async()

        if not (self.is_cancelled or self.has_ended):
            in_spinning_thread(self._node, send)

    def stop(self) -> None:
        """Cancel it, and give it time to end. A signal does not cut that short."""
        self.cancel()
        wait_for(lambda: self.has_ended or self.is_lost(), GRACE_SECONDS)

    def _on_answer(self, acceptance: Future) -> None:
        handle = acceptance.result()
        if handle.accepted:
            self._result = handle.get_result_async()
            if self.is_cancelled:
                handle.cancel_goal_async()
        self._handle = handle

    def _take_feedback(self, message: Any) -> None:
        self.feedback = message.feedback
        self._on_feedback(message.feedback)
