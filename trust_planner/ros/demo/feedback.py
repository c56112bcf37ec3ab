"""What the simulated person and the keyboard share: progress in, feedback out."""

import secrets
from collections import deque
from typing import Any

from std_srvs.srv import Trigger

from trust_planner import msg
from trust_planner.ros import qos
from trust_planner.ros.runtime import STORY, Life

PATIENCE = 300.0
STORE_SECONDS = 10.0


class Audience:
    def __init__(self, life: Life) -> None:
        self._life, node = life, life.node
        self.progress: deque[Any] = deque()
        self._stored: deque[str] = deque(maxlen=10_000)
        self._feedback = node.create_publisher(
            msg.HumanFeedback, "trust_planner/feedback", qos.EVENTS
        )
        self._resume = node.create_client(Trigger, "executor/resume")
        node.create_subscription(
            msg.Progress, "executor/progress", lambda it: self.progress.append(it), STORY
        )
        node.create_subscription(
            msg.Belief,
            "trust_planner/belief",
            lambda it: self._stored.extend(it.event_ids),
            qos.EVERY_BELIEF,
        )
        life.expect("the node trust_planner", self._feedback.get_subscription_count, PATIENCE)

    def send(self, fields: dict[str, Any]) -> bool:
        """Whether the feedback was stored."""
        event_id = secrets.token_hex(8)
        self._feedback.publish(msg.HumanFeedback(id=event_id, **fields))
        return self._life.until(lambda: event_id in self._stored, STORE_SECONDS)

    def resume(self) -> None:
        if self._life.until(self._resume.service_is_ready, STORE_SECONDS):
            self._life.until(self._resume.call_async(Trigger.Request()).done, STORE_SECONDS)
