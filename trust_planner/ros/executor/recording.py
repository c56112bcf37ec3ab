"""Sending the outbox to the node, until it has stored each report."""

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from cachetools import LRUCache
from rclpy.task import Future
from rclpy.time import Time

from trust_planner import msg, srv
from trust_planner.execution.journal.outbox import Outbox
from trust_planner.people.messages import Feedback, Observation
from trust_planner.ros.client import Client
from trust_planner.ros.conversions import world_message
from trust_planner.ros.error_codes import TRANSIENT_ERRORS, error_from
from trust_planner.ros.runtime import NodeRuntime
from trust_planner.service.requests import RecordRequest

TICK_SECONDS = 0.25
RESEND_SECONDS = 2.0
"""Until a report without an answer is sent again. It doubles, since the node may be at work."""
MAX_RESEND_SECONDS = 30.0
MAX_IN_FLIGHT = 200
MAX_FAILURES = 3
"""Of the node's own, after which a report is given up."""
REMEMBERED_IDS = 50_000


@dataclass
class _Delivery:
    response: Future | None = None
    resend_at: float = -math.inf
    resend_seconds: float = RESEND_SECONDS
    failures: int = 0


class OutboxSender:
    """It works in the spinning thread, so the robot never waits for the node."""

    def __init__(
        self,
        runtime: NodeRuntime,
        client: Client,
        outbox: Outbox,
        scenario: str,
        on_belief: Callable[[Any], None],
    ) -> None:
        self._log = runtime.log
        self._outbox = outbox
        self._scenario = scenario
        self._on_belief = on_belief
        self._service = client.service(srv.RecordEvents, "record_events")
        self._deliveries: dict[int, _Delivery] = {}
        self._sent_ids: LRUCache[str, None] = LRUCache(REMEMBERED_IDS)
        # A slow disk must not hold up the spinning thread, which also takes the robot's poses.
        self._disk_thread = runtime.resources.enter_context(ThreadPoolExecutor(1))
        self._tidying = self._disk_thread.submit(outbox.tidy)
        outbox.on_added = lambda: runtime.node.executor.create_task(self._send_due)
        runtime.every(TICK_SECONDS, self._tick)

    def has_sent(self, event_id: str) -> bool:
        return event_id in self._sent_ids

    def _tick(self) -> None:
        self._send_due()
        if self._tidying.done():
            self._tidying = self._disk_thread.submit(self._outbox.tidy)

    def _send_due(self) -> None:
        if not self._service.service_is_ready():
            return
        reports = list(self._outbox.waiting().items())[:MAX_IN_FLIGHT]
        self._deliveries = {
            number: self._deliveries.get(number, _Delivery()) for number, _ in reports
        }
        now = time.monotonic()
        for number, report in reports:
            delivery = self._deliveries[number]
            if now >= delivery.resend_at:
                delivery.resend_at = now + delivery.resend_seconds
                delivery.resend_seconds = min(2 * delivery.resend_seconds, MAX_RESEND_SECONDS)
                self._send(number, report, delivery)

    def _send(self, number: int, report: RecordRequest, delivery: _Delivery) -> None:
        if delivery.response:
            self._service.remove_pending_request(delivery.response)
        for step in report.steps:
            self._sent_ids[f"{step.plan_id}/{step.step}"] = None
        for feedback in report.feedback:
            self._sent_ids[feedback.id] = None
        request = srv.RecordEvents.Request(
            steps=[_step_message(step) for step in report.steps],
            feedback=[_feedback_message(feedback) for feedback in report.feedback],
            questions=[msg.OpenQuestion(**question._asdict()) for question in report.questions],
            age=report.age,
            scenario=self._scenario,
            world=world_message(report.world),
        )
        delivery.response = self._service.call_async(request)
        delivery.response.add_done_callback(partial(self._on_response, number, delivery))

    def _on_response(self, number: int, delivery: _Delivery, future: Future) -> None:
        response = future.result()
        if response.success:
            for belief in response.beliefs:
                self._on_belief(belief)
            self._outbox.remove(number)
            return
        has_failed = response.error_code == msg.ErrorCode.FAILED
        if has_failed:
            delivery.failures += 1
        is_transient = isinstance(error_from(response.error_code, ""), TRANSIENT_ERRORS)
        if is_transient or (has_failed and delivery.failures < MAX_FAILURES):
            delivery.resend_at = time.monotonic() + RESEND_SECONDS
            delivery.resend_seconds = RESEND_SECONDS
            return
        self._log.warning(f"What people saw or heard is not recorded: {response.message}")
        self._outbox.remove(number)


def _step_message(step: Observation) -> Any:
    return msg.ObservedAction(
        stamp=Time(nanoseconds=step.stamp).to_msg(),
        plan_id=step.plan_id,
        step=step.step,
        action=step.action,
        people=step.people,
        unseen=step.unseen,
    )


def _feedback_message(feedback: Feedback) -> Any:
    return msg.HumanFeedback(
        stamp=Time(nanoseconds=feedback.stamp).to_msg(),
        id=feedback.id,
        kind=feedback.kind,
        person=feedback.person,
        scenario=feedback.scenario,
        feature=feedback.feature,
        answer={True: "yes", False: "no", None: ""}[feedback.answer],
        plan_id=feedback.plan_id,
    )
