"""Noticing that a server has restarted or gone, in which case it will never answer."""

from rclpy.node import Node


class RestartDetector:
    """It goes by a topic that the server publishes, since each publisher has an id of its own.

    A killed process stays in the ROS graph for some 20 s, so a new id shows a restart sooner.
    """

    def __init__(self, node: Node, topic: str) -> None:
        self._node = node
        self._topic = topic
        self._known = self._publishers()

    def has_restarted_or_gone(self) -> bool:
        """Since this object was made."""
        publishers = self._publishers()
        if not self._known:  # a server's topics may be discovered after its services
            self._known = publishers
            return False
        return not publishers or not publishers <= self._known

    def _publishers(self) -> set[bytes]:
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        return {bytes(publisher.endpoint_gid) for publisher in publishers}


def action_topic(node: Node, action: str, part: str) -> str:
    """The full name of an action's `status` or `feedback`, whichever way it was remapped."""
    return str(node.resolve_topic_name(f"{node.resolve_topic_name(action)}/_action/{part}"))
