"""What the node says unasked: beliefs, and what it refused."""

from rclpy.node import Node

from trust_planner import msg
from trust_planner.people.event_log import Change
from trust_planner.ros import qos
from trust_planner.ros.planner_node.conversions import belief_message
from trust_planner.ros.planner_node.diagnostics import Diagnostics

MAX_REASON_LENGTH = 500


class Announcer:
    """The recorder's listener."""

    def __init__(self, node: Node, diagnostics: Diagnostics) -> None:
        self._node = node
        self._diagnostics = diagnostics
        self._beliefs = node.create_publisher(msg.Belief, "~/belief", qos.LATCHED)
        self._latched_person = ""

    def changed(self, change: Change) -> None:
        self._beliefs.publish(belief_message(change, self._node.get_clock().now().to_msg()))
        self._latched_person = change.person

    def forgot(self, person: str) -> None:
        self._diagnostics.drop_reasons()
        if person == self._latched_person:
            self._beliefs.publish(msg.Belief(stamp=self._node.get_clock().now().to_msg()))
            self._latched_person = ""

    def refused(self, reason: str) -> None:
        reason = reason[:MAX_REASON_LENGTH]
        self._diagnostics.rejected(reason)
        self._node.get_logger().warning(f"Rejected a message: {reason}", throttle_duration_sec=0.1)

    def failed(self, reason: str) -> None:
        self._node.get_logger().error(reason)
