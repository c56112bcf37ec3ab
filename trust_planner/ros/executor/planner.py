"""The executor's side of the trust_planner node, and of the people around the robot."""

import secrets
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from itertools import product
from typing import Any

from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String
from std_srvs.srv import Trigger

from trust_planner import msg, srv
from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.progress import Progress
from trust_planner.people.messages import person_id
from trust_planner.ros import qos
from trust_planner.ros.client import Client
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.interfaces import interface
from trust_planner.ros.runtime import NodeRuntime
from trust_planner.service.options import MAX_TIME_LIMIT

STORE_SECONDS = 30.0


class RosErrandIO:
    def __init__(self, runtime: NodeRuntime, options: ExecutorOptions, scenario: str) -> None:
        self._runtime, self._options, self._scenario = runtime, options, scenario
        self._person = person_id(options.person)
        self.has_feedback = False
        self._knows: dict[str, float] = {}
        self._domain = ""
        self._own_events: set[str] = set()
        self._paused = threading.Event()
        node, self.client = runtime.node, Client(runtime.node, options.planner, runtime.until)
        self.client.on_belief = self._belief_changed
        self._speech = node.create_publisher(String, "speech", 100)
        self._progress = node.create_publisher(msg.Progress, "~/progress", qos.HISTORY)
        self._plan = node.create_publisher(msg.Plan, "~/plan", qos.LATCHED)
        node.create_service(Trigger, "~/resume", self._resume)
        self._people: Sequence[str] = () if options.people_topic else options.people
        if options.people_topic:
            kind = interface(options.people_type, "msg")
            if kind is not String and not hasattr(kind(), "ids"):
                raise InputError("people_type must be std_msgs/msg/String, or have a field `ids`.")
            node.create_subscription(
                kind, options.people_topic, self._see_people, qos_profile_sensor_data
            )
        elif not options.people:
            self._people = [self._person]

    def plan(self, **request: Any) -> Any:
        self.has_feedback = False
        options = self._options
        usual = {"scenario": self._scenario, "person": self._person, "strategy": options.strategy}
        statements = {"max_statements": options.max_statements * options.speak}
        service = srv.PlanActiveExplicable, "plan_active_explicable"
        response = self.client.call(*service, MAX_TIME_LIMIT, **usual | statements | request)
        if not response.success:
            raise NoPlanError(response.message)
        if not response.plan.id:
            raise TrustPlannerError(f"the node cannot follow the plan. {response.message}")
        if not options.study_plan:
            self._plan.publish(response.plan)
        return response.plan

    def knows(self) -> dict[str, float]:
        response = self.client.get_belief(person=self._person, scenario=self._scenario)
        if not response.success:
            raise InputError(response.message)
        belief = response.belief
        self._domain = belief.domain
        self._knows = dict(zip(belief.features, belief.knows, strict=True))
        return self._knows

    def watchers(self) -> Sequence[str]:
        return list(self._people)

    def observe(self, plan_id: str, step: int, action: str, people: Sequence[str]) -> None:
        seen = {"plan_id": plan_id, "step": step, "action": action, "people": people}
        self._own_events.add(event_id := f"{plan_id}/{step}")
        self.client.observe(unseen=not people, **seen)
        self._await_stored(event_id, people)

    def tell(self, plan_id: str, features: Sequence[str], people: Sequence[str]) -> None:
        for who, what in product(people, features):
            self._own_events.add(key := secrets.token_hex(8))
            self.client.feedback(id=key, kind="told", person=who, feature=what, plan_id=plan_id)
            self._await_stored(key, [who])

    def report(self, progress: Progress) -> None:
        knows, node = self._knows, self._runtime.node
        fields = asdict(progress) | {"features": list(knows), "knows": list(knows.values())}
        self._progress.publish(msg.Progress(stamp=node.get_clock().now().to_msg(), **fields))
        if progress.kind == "said":
            self._speech.publish(String(data=progress.text))
        prefix = {"said": "Says: ", "started": f"Step {progress.step}: "}.get(progress.kind, "")
        if progress.kind != "done":
            node.get_logger().info(prefix + progress.text)

    def pause(self, announce: Callable[[], None]) -> None:
        self._paused.set()
        announce()
        self._runtime.until(lambda: not self._paused.is_set(), self._options.pause or float("inf"))
        self._paused.clear()

    def flush(self) -> None:
        """Give the last report time to arrive before the node goes."""
        self._progress.wait_for_all_acked(Duration(seconds=2))

    def _await_stored(self, event_id: str, people: Sequence[str]) -> None:
        """Topics are not ordered against each other, so wait until the event is stored."""
        stored = partial(self.client.announcement, event_id, self._person)
        if self._person in people and not self._runtime.until(stored, STORE_SECONDS):
            self._runtime.log.warning("The planner has not confirmed a report.")

    def _belief_changed(self, belief: Any) -> None:
        if belief.person != self._person or belief.domain != self._domain:
            return
        self._knows = dict(zip(belief.features, belief.knows, strict=True))
        # The node announces only what it has stored, so a new plan will rest on it.
        self.has_feedback |= not self._own_events.issuperset(belief.event_ids)

    def _see_people(self, message: Any) -> None:
        ids = message.data.split(",") if isinstance(message, String) else message.ids
        self._people = [name.strip() for name in ids if name.strip()]

    def _resume(self, _: Any, response: Any) -> Any:
        response.success = self._paused.is_set()
        response.message = "" if response.success else "the robot is not paused."
        self._paused.clear()
        return response
