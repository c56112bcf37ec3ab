"""Talking to the node, from a script or another node. Every wait has a deadline."""

import itertools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from rclpy.node import Node

from trust_planner import msg, srv
from trust_planner.errors import TrustPlannerError
from trust_planner.ros import qos
from trust_planner.ros.restarts import RestartDetector
from trust_planner.ros.running import ros_context, spinning
from trust_planner.ros.waiting import wait_for

FIRST_START_SECONDS = 300.0
"""The node compiles its kernels the first time that it runs."""
DISCOVERY_SECONDS = 30.0
KEPT_BELIEFS = 100_000

Wait = Callable[[Callable[[], object], float], bool]
_numbers = itertools.count()


class NoAnswerError(TrustPlannerError):
    """The node is away, or a request went to one that has ended since."""


class Client:
    """Keywords are the fields of the request or message. Another thread must spin `node`."""

    def __init__(
        self,
        node: Node,
        name: str = "trust_planner",
        until: Wait = wait_for,
        keeps_beliefs: bool = True,
    ) -> None:
        self.node = node
        self.name = name
        self._until = until
        self.on_belief: Callable[[Any], None] = lambda _: None
        self.beliefs: deque[Any] = deque(maxlen=KEPT_BELIEFS if keeps_beliefs else 0)
        """What has come on ~/belief, oldest first."""
        self._services: dict[str, Any] = {}
        self._steps = node.create_publisher(
            msg.ObservedAction, f"{name}/observed_action", qos.EVENTS
        )
        self._feedback = node.create_publisher(msg.HumanFeedback, f"{name}/feedback", qos.EVENTS)
        self._changes = node.create_subscription(
            msg.Belief, f"{name}/belief", self._on_belief, qos.HISTORY
        )

    def takes_feedback(self) -> bool:
        return bool(self._feedback.get_subscription_count())

    def is_ready(self) -> bool:
        service = self.service(srv.PlanActiveExplicable, "plan_active_explicable")
        heard = self._steps.get_subscription_count() and self.takes_feedback()
        return bool(heard and service.service_is_ready())

    def is_active(self) -> bool:
        """Asks the node, since one that was killed looks ready for some 20 s more."""
        states = self.service(GetState, "get_state")
        if not self.is_ready():
            return False
        if not states.service_is_ready():
            return True  # the other names may be remapped without this one
        try:
            state = self.call(GetState, "get_state", 1.0).current_state
        except NoAnswerError:
            return False
        return bool(state.id == State.PRIMARY_STATE_ACTIVE)

    def wait_until_ready(
        self, seconds: float = FIRST_START_SECONDS, has_ended: Callable[[], bool] = lambda: False
    ) -> None:
        if not self._until(lambda: has_ended() or self.is_ready(), seconds) or has_ended():
            hint = "On another computer, it needs open_to_network:=true."
            raise TrustPlannerError(f"the node {self.name} did not come up. {hint}")

    def plan(self, **fields: Any) -> Any:
        return self.call(srv.PlanActiveExplicable, "plan_active_explicable", **fields)

    def explain(self, **fields: Any) -> Any:
        return self.call(srv.ExplainPolicy, "explain_policy", **fields)

    def why_not(self, **fields: Any) -> Any:
        return self.call(srv.WhyNot, "why_not", **fields)

    def get_belief(self, **fields: Any) -> Any:
        return self.call(srv.GetBelief, "get_belief", **fields)

    def forget(self, **fields: Any) -> Any:
        return self.call(srv.ForgetPerson, "forget_person", **fields)

    def record(self, **fields: Any) -> Any:
        return self.call(srv.RecordEvents, "record_events", **fields)

    def observe(self, **fields: Any) -> None:
        self._steps.publish(msg.ObservedAction(**fields))

    def feedback(self, **fields: Any) -> None:
        self._feedback.publish(msg.HumanFeedback(**fields))

    def announcement(self, event_id: str, person: str = "") -> Any:
        """The belief that announced an event, or None. A step's id is PLAN_ID/STEP."""
        for belief in reversed(list(self.beliefs)):
            if event_id in belief.event_ids and person in ("", belief.person):
                return belief
        return None

    def belief_after(self, event_id: str, person: str = "", seconds: float = 30.0) -> Any:
        if not self._until(lambda: self.announcement(event_id, person), seconds):
            raise TrustPlannerError(f"{self.name} announced no belief after the event {event_id}.")
        return self.announcement(event_id, person)

    def call(self, kind: Any, name: str, seconds: float = 60.0, /, **fields: Any) -> Any:
        """Call one of the node's services, and return its response."""
        service = self.service(kind, name)
        seconds = seconds + max(0, fields.get("time_limit", 0))
        if not self._until(service.service_is_ready, DISCOVERY_SECONDS):
            raise NoAnswerError(f"{self.name}/{name} is not there.")
        answered = threading.Event()
        future = service.call_async(kind.Request(**fields))
        future.add_done_callback(lambda _: answered.set())
        if not answered.wait(0.1):
            server = RestartDetector(self.node, self._changes.topic_name)

            def is_over() -> bool:
                is_gone = not service.service_is_ready() or server.has_restarted_or_gone()
                return is_gone or answered.wait(0.1)

            self._until(is_over, seconds)
        if not future.done():
            service.remove_pending_request(future)
            raise NoAnswerError(f"{self.name}/{name} gave no answer.")
        return future.result()

    def _on_belief(self, belief: Any) -> None:
        self.on_belief(belief)
        self.beliefs.append(belief)

    def service(self, kind: Any, name: str) -> Any:
        if name not in self._services:
            self._services[name] = self.node.create_client(
                kind, f"{self.name}/{name}", qos_profile=qos.REQUESTS
            )
        return self._services[name]


@contextmanager
def connect(name: str = "trust_planner") -> Iterator[Client]:
    """A client with a ROS context, node and spinning thread of its own."""
    with ros_context() as context:
        node_name = f"trust_planner_client_{os.getpid()}_{next(_numbers)}"
        node = Node(node_name, context=context, start_parameter_services=False, enable_rosout=False)
        client = Client(node, name)
        with spinning(node):
            yield client
