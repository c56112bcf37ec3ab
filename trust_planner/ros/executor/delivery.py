"""Getting requests and reports through to a node that may restart, or be inactive for a while."""

import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from rclpy.time import Time

from trust_planner import srv
from trust_planner.ros.client import Client, NoAnswerError
from trust_planner.ros.runtime import AbsentError, NodeRuntime
from trust_planner.service.options import MAX_TIME_LIMIT

Event = tuple[str, str]
"""A person, and the id of an event of theirs."""

ANNOUNCEMENT_SECONDS = 0.5
PROMPT_SECONDS = 0.15
"""After so long without an announcement, ask whether the node is still at work on the event."""
MAX_TRIES = 10
RESEND_SECONDS = 3.0
"""And twice as long before each further try."""
MAX_REMEMBERED = 50_000


@dataclass
class Report:
    """A message that is not known to be stored: a node that has it in hand may yet be killed."""

    kind: str
    """The client's method: observe or feedback."""
    fields: dict[str, Any]
    events: list[Event]
    tries: int = 0
    due: float = field(default_factory=lambda: time.monotonic() + RESEND_SECONDS)


class Delivery:
    def __init__(self, runtime: NodeRuntime, name: str, scenario: str, patience: float) -> None:
        self._runtime = runtime
        self._scenario = scenario
        self._patience = patience
        self.on_belief: Callable[[Any, bool], None] = lambda belief, is_own: None
        self.absence: AbsentError | None = None
        """Once `patience` has run out, it is not waited for again."""
        self.stored: set[Event] = set()
        self.outbox: dict[Event, Report] = {}
        self._clock_offset = self._last_stamp = 0
        self._own_ids: set[str] = set()
        self.client = Client(runtime.node, name, runtime.until)
        self.client.on_belief = self._take_belief
        self.client.beliefs = deque(maxlen=0)

    def wait_for_node(self) -> None:
        if self.absence:
            raise self.absence
        try:
            what = f"the node {self.client.name} to be there and active"
            self._runtime.expect(what, self.client.is_active, self._patience)
        except AbsentError as error:
            self.absence = error
            raise
        for report in self.overdue():
            report.tries += 1
            self.publish(report)

    def hold(self, report: Report) -> Report:
        """Keep it until the node confirms it. Its events are no news when they are announced."""
        if report.events:
            self.expect(report.events)
            self.outbox[report.events[0]] = report
        return report

    def publish(self, report: Report) -> None:
        report.due = time.monotonic() + RESEND_SECONDS * 2**report.tries
        stamp = Time(nanoseconds=report.fields["stamp"]).to_msg()
        getattr(self.client, report.kind)(**report.fields | {"stamp": stamp})

    def unconfirmed(self) -> list[Report]:
        self.outbox = {
            key: it
            for key, it in self.outbox.items()
            if it.tries < MAX_TRIES and not self.stored.issuperset(it.events)
        }
        return list(self.outbox.values())

    def overdue(self) -> list[Report]:
        return [it for it in self.unconfirmed() if it.due < time.monotonic()]

    def forget_old_events(self) -> None:
        if len(self._own_ids) > MAX_REMEMBERED and not self.unconfirmed():
            self._own_ids = set()
            self.stored = set()

    def call(self, kind: Any, name: str, **fields: Any) -> Any:
        """The response of an active node. A refusal by one that is going down is not final."""
        for _ in range(MAX_TRIES):
            self.wait_for_node()
            with suppress(NoAnswerError):
                response = self.client.call(kind, name, MAX_TIME_LIMIT + 60, **fields)
                if response.success or self.client.is_active():
                    return response
        raise NoAnswerError(f"the node {self.client.name} ended {MAX_TRIES} times at one request.")

    def belief(self, person: str, plan_id: str = "") -> Any:
        fields = {"person": person, "scenario": self._scenario, "plan_id": plan_id}
        response = self.call(srv.GetBelief, "get_belief", no_wait=True, **fields)
        if response.success:
            offset = Time.from_msg(response.belief.stamp).nanoseconds - self._now()
            self._clock_offset = offset * (abs(offset) > 10**9)  # any less is the way here
        return response

    def stamp(self) -> int:
        """The present by the node's clock, so that what is sent again keeps its place."""
        self._last_stamp = max(self._last_stamp + 1, self._now() + self._clock_offset)
        return self._last_stamp

    def expect(self, events: Collection[Event]) -> None:
        """These are the executor's own, and no news when they are announced."""
        self._own_ids.update(event_id for _, event_id in events)

    def send(self, events: Collection[Event], plan_id: str, *tries: Callable[[], None]) -> bool:
        """Publish by each way in turn until the node has the events. Return whether it does."""
        self.expect(events)
        for publish in tries:
            self.wait_for_node()
            publish()
            if self._confirms(events, PROMPT_SECONDS):
                return True
            # On a hard task that may take long, and the robot does not wait for it.
            is_at_work = self.belief(next(iter(events))[0], plan_id).pending
            if is_at_work or self._confirms(events, ANNOUNCEMENT_SECONDS):
                return True
        return self._confirms(events, ANNOUNCEMENT_SECONDS)

    def _confirms(self, events: Collection[Event], seconds: float) -> bool:
        return self._runtime.until(lambda: self.stored.issuperset(events), seconds)

    def _now(self) -> int:
        return int(self._runtime.node.get_clock().now().nanoseconds)

    def _take_belief(self, belief: Any) -> None:
        own = self._own_ids.intersection(belief.event_ids)
        self.on_belief(belief, own.issuperset(belief.event_ids))
        self.stored.update((belief.person, event_id) for event_id in own)
