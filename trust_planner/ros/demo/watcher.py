"""What the simulated person and the keyboard share: progress in, feedback out."""

import secrets
from collections import deque
from typing import Any

from std_srvs.srv import Trigger

from trust_planner.execution.progress import Progress
from trust_planner.ros.asking import QuestionClient
from trust_planner.ros.client import FIRST_START_SECONDS, Client
from trust_planner.ros.console import relay_progress
from trust_planner.ros.runtime import NodeRuntime

STORE_SECONDS = 10.0


class WatcherConnection:
    def __init__(self, runtime: NodeRuntime) -> None:
        self._runtime = runtime
        node = runtime.node
        self.progress: deque[Progress] = deque()
        self._client = Client(node, until=runtime.until)
        self._resume = node.create_client(Trigger, "executor/resume")
        self._questions = QuestionClient(node, until=runtime.until)
        relay_progress(node, self.progress.append)
        runtime.expect("the node trust_planner", self._client.takes_feedback, FIRST_START_SECONDS)

    def send(self, fields: dict[str, Any]) -> bool:
        """Whether the feedback was stored."""
        event_id = secrets.token_hex(8)
        self._client.feedback(id=event_id, **fields)
        return self._runtime.until(lambda: self._client.announcement(event_id), STORE_SECONDS)

    def ask(self, question: str, person: str) -> str:
        self._runtime.expect("an executor to ask", self._questions.is_ready, STORE_SECONDS)
        return f'The robot: "{self._questions.ask(question, person).answer}"'

    def why_not(self, fields: dict[str, str]) -> str:
        """The robot's answer to “why not?”, or why there is none."""
        response = self._client.why_not(**fields)
        return f'The robot: "{response.answer}"' if response.success else str(response.message)

    def resume(self) -> None:
        if self._runtime.until(self._resume.service_is_ready, STORE_SECONDS):
            self._runtime.until(self._resume.call_async(Trigger.Request()).done, STORE_SECONDS)
