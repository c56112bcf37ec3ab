"""Who is watching the robot."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import (
    Node,
    SubscriptionEventCallbacks,  # its own module has another name in Humble
)
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String

from trust_planner.errors import InputError
from trust_planner.execution.audience import is_visitor_id
from trust_planner.people.messages import DEFAULT_PERSON, MAX_WATCHERS, person_id
from trust_planner.ros import qos
from trust_planner.ros.executor.options import PlanningOptions
from trust_planner.ros.interfaces import interface
from trust_planner.ros.runtime import NodeRuntime

LATCHED_SECONDS = 3.0
MAX_FOLLOWED_VISITORS = 64


def subscribe_to_list(node: Node, kind: Any, topic: str, callback: Callable[[Any], None]) -> None:
    # REP 155's topic is latched and sent only on change, but a subscription that gets what is
    # latched matches no other publisher. So there are two, and one may well match nothing.
    for profile in (qos.LATCHED, qos_profile_sensor_data):
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        node.create_subscription(kind, topic, callback, profile, event_callbacks=quiet)


class Watchers:
    def __init__(self, runtime: NodeRuntime, options: PlanningOptions, has_posts: bool) -> None:
        self._runtime = runtime
        self._people: list[str] | None = None
        self.on_alias: Callable[[str, str], None] = lambda visitor, person: None
        """Is told the other id that the tracker has found for a visitor."""
        self._alias_subscriptions: dict[str, Any] = {}
        if not options.people_topic:
            self._people = [person_id(name) for name in options.people or [options.person]]
            if has_posts and self._people == [DEFAULT_PERSON]:
                self._people = []  # that id only stands for whoever may be there
            return
        self._namespace = runtime.node.resolve_topic_name(options.people_topic).rpartition("/")[0]
        kind = interface(options.people_type, "msg")
        if kind is not String and not hasattr(kind(), "ids"):
            raise InputError("people_type must be std_msgs/msg/String, or have a field `ids`.")
        subscribe_to_list(runtime.node, kind, options.people_topic, self._on_people)

    def wait_for_first(self) -> None:
        """So that those who were there already hear the first words."""
        self._runtime.until(lambda: self._people is not None, LATCHED_SECONDS)

    def present(self) -> list[str]:
        return list(dict.fromkeys(self._people or ()))[:MAX_WATCHERS]

    def _on_people(self, message: Any) -> None:
        names = message.data.split(",") if isinstance(message, String) else message.ids
        people = []
        for name in filter(None, map(str.strip, names)):
            # For one bad id, the node would refuse the step for everyone.
            with suppress(InputError):
                people.append(person_id(name))
        self._people = people
        self._follow_aliases([*filter(is_visitor_id, people)][:MAX_FOLLOWED_VISITORS])

    def _follow_aliases(self, visitors: list[str]) -> None:
        """An alias may come after its visitor has left the list, so the latest ones are kept."""
        node = self._runtime.node
        subscriptions = self._alias_subscriptions
        for visitor in visitors:
            topic = f"{self._namespace}/{visitor}/alias"
            callback = partial(self._on_alias, visitor)
            with suppress(InvalidTopicNameException):
                subscription = subscriptions.pop(visitor, None)
                subscriptions[visitor] = subscription or node.create_subscription(
                    String, topic, callback, qos.LATCHED
                )
        for visitor in list(subscriptions)[:-MAX_FOLLOWED_VISITORS]:
            node.destroy_subscription(subscriptions.pop(visitor))

    def _on_alias(self, visitor: str, message: Any) -> None:
        if message.data.strip():
            with suppress(InputError):
                self.on_alias(visitor, person_id(message.data))
