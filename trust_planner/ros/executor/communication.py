"""The executor's side of the trust_planner node, and of the people around the robot."""

import secrets
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict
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
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.interfaces import interface
from trust_planner.ros.runtime import STORY, Life
from trust_planner.service.options import MAX_TIME_LIMIT

STORE_SECONDS = 30.0


class RosLink:
    def __init__(self, life: Life, options: ExecutorOptions, scenario: str) -> None:
        self._life, self._options, self._scenario = life, options, scenario
        self._person = person_id(options.person)
        self.has_feedback = False
        self._knows: dict[str, float] = {}
        self._domain = ""
        self._own_events: set[str] = set()
        self._awaited: set[tuple[str, str]] = set()
        self._paused = threading.Event()
        node, name = life.node, options.planner
        self._plans = node.create_client(srv.PlanActiveExplicable, f"{name}/plan_active_explicable")
        self._beliefs = node.create_client(srv.GetBelief, f"{name}/get_belief")
        self._steps = node.create_publisher(
            msg.ObservedAction, f"{name}/observed_action", qos.EVENTS
        )
        self._told = node.create_publisher(msg.HumanFeedback, f"{name}/feedback", qos.EVENTS)
        self._changes = node.create_subscription(
            msg.Belief, f"{name}/belief", self._belief_changed, qos.EVERY_BELIEF
        )
        self._speech = node.create_publisher(String, "speech", 100)
        self._progress = node.create_publisher(msg.Progress, "~/progress", STORY)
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

    def is_ready(self) -> bool:
        heard = self._steps.get_subscription_count() and self._told.get_subscription_count()
        served = self._plans.service_is_ready() and self._beliefs.service_is_ready()
        return bool(heard and served and self._life.node.count_publishers(self._changes.topic_name))

    def plan(self, **request: Any) -> Any:
        self.has_feedback = False
        options = self._options
        usual = {"scenario": self._scenario, "person": self._person, "strategy": options.strategy}
        statements = {"max_statements": options.max_statements * options.speak}
        response = self._call(self._plans, MAX_TIME_LIMIT, **usual | statements | request)
        if not response.success:
            raise NoPlanError(response.message)
        if not response.plan.id:
            raise TrustPlannerError(f"the node cannot follow the plan. {response.message}")
        if not options.study_plan:
            self._plan.publish(response.plan)
        return response.plan

    def knows(self) -> dict[str, float]:
        who = {"person": self._person, "scenario": self._scenario}
        response = self._call(self._beliefs, self._options.patience, **who)
        if not response.success:
            raise InputError(response.message)
        belief = response.belief
        self._domain = belief.domain
        self._knows = dict(zip(belief.features, belief.knows, strict=True))
        return self._knows

    def watchers(self) -> Sequence[str]:
        return list(self._people)

    def observe(self, plan_id: str, step: int, action: str, people: Sequence[str]) -> None:
        seen = msg.ObservedAction(
            plan_id=plan_id, step=step, action=action, people=people, unseen=not people
        )
        self._send(self._steps, [seen], {(person, f"{plan_id}/{step}") for person in people})

    def tell(self, plan_id: str, features: Sequence[str], people: Sequence[str]) -> None:
        told = [
            msg.HumanFeedback(
                id=secrets.token_hex(8), kind="told", person=who, feature=what, plan_id=plan_id
            )
            for who in people
            for what in features
        ]
        self._send(self._told, told, {(it.person, it.id) for it in told})

    def report(self, progress: Progress) -> None:
        knows, node = self._knows, self._life.node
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
        self._life.until(lambda: not self._paused.is_set(), self._options.pause or float("inf"))
        self._paused.clear()

    def flush(self) -> None:
        """Give the last report time to arrive before the node goes."""
        self._progress.wait_for_all_acked(Duration(seconds=2))

    def _send(self, publisher: Any, messages: list[Any], events: set[tuple[str, str]]) -> None:
        """Topics are not ordered against each other, so wait until the events are stored."""
        self._own_events.update(event_id for _, event_id in events)
        self._awaited = {event for event in events if event[0] == self._person}
        for message in messages:
            publisher.publish(message)
        if not self._life.until(lambda: not self._awaited, STORE_SECONDS):
            self._life.node.get_logger().warning("The planner has not confirmed a report.")

    def _call(self, client: Any, seconds: float, **fields: Any) -> Any:
        future = client.call_async(client.srv_type.Request(**fields))
        self._life.until(lambda: future.done() or not client.service_is_ready(), seconds)
        if not future.done():
            raise TrustPlannerError(f"{client.srv_name} gave no answer.")
        return future.result()

    def _belief_changed(self, belief: Any) -> None:
        if belief.person != self._person or belief.domain != self._domain:
            return
        self._knows = dict(zip(belief.features, belief.knows, strict=True))
        # The node announces only what it has stored, so a new plan will rest on it.
        self.has_feedback |= not self._own_events.issuperset(belief.event_ids)
        self._awaited -= {(belief.person, event_id) for event_id in belief.event_ids}

    def _see_people(self, message: Any) -> None:
        ids = message.data.split(",") if isinstance(message, String) else message.ids
        self._people = [name.strip() for name in ids if name.strip()]

    def _resume(self, _: Any, response: Any) -> Any:
        response.success = self._paused.is_set()
        response.message = "" if response.success else "the robot is not paused."
        self._paused.clear()
        return response
