"""An executor's `ask` service: its response, and a client for any thread."""

import math
import os
from collections.abc import Sequence
from typing import Any

from rclpy.node import Node

from trust_planner import srv
from trust_planner.errors import TrustPlannerError
from trust_planner.questions.answer import Answer
from trust_planner.questions.ask import ANSWER_SECONDS
from trust_planner.ros import qos
from trust_planner.ros.client import Wait
from trust_planner.ros.error_codes import error_from
from trust_planner.ros.runtime import node_runtime
from trust_planner.ros.waiting import wait_for

_DISCOVERY_SECONDS = 15.0
_SLACK_SECONDS = 8.0
"""Beyond the time limit, in which the executor finds out that the planner's node has gone."""
_YES = {
    True: srv.Ask.Response.YES,
    False: srv.Ask.Response.NO,
    None: srv.Ask.Response.NEITHER,
}


class QuestionClient:
    """Another thread must spin the node."""

    def __init__(self, node: Node, name: str = "executor/ask", until: Wait = wait_for) -> None:
        self._until = until
        self._service = node.create_client(srv.Ask, name, qos_profile=qos.REQUESTS)

    def is_ready(self) -> bool:
        return bool(self._service.service_is_ready())

    def ask(self, question: str, person: str = "", visitor: bool = False) -> Answer:
        request = srv.Ask.Request(question=question, person=person, visitor=visitor)
        future = self._service.call_async(request)
        if not self._until(future.done, ANSWER_SECONDS + _SLACK_SECONDS):
            self._service.remove_pending_request(future)
            raise TrustPlannerError("the executor gave no answer. Ask again.")
        response = future.result()
        if not response.success:
            raise error_from(response.error_code, response.message)
        return Answer(
            kind=response.kind,
            answer=response.answer,
            about=tuple(response.about),
            answered=response.answered,
            yes=next(yes for yes, code in _YES.items() if code == response.yes),
            features=tuple(response.features),
            extra_cost=None if math.isnan(response.extra_cost) else response.extra_cost,
            exact=response.exact,
        )


def ask_once(question: str, person: str, visitor: bool, ros_arguments: Sequence[str]) -> Answer:
    """With a node of its own. Raises KeyboardInterrupt on a signal."""
    words = ["--ros-args", "--log-level", "warn", *ros_arguments]
    with node_runtime(f"asker_{os.getpid()}", words) as runtime:
        client = QuestionClient(runtime.node, until=runtime.until)
        runtime.expect("an executor", client.is_ready, _DISCOVERY_SECONDS)
        return client.ask(question, person, visitor)
    raise KeyboardInterrupt


def fill_answer(response: Any, answer: Answer) -> None:
    response.success = True
    response.kind = answer.kind
    response.about = list(answer.about)
    response.answered = answer.answered
    response.yes = _YES[answer.yes]
    response.features = list(answer.features)
    response.extra_cost = math.nan if answer.extra_cost is None else float(answer.extra_cost)
    response.answer = answer.answer
    response.exact = bool(answer.exact)
