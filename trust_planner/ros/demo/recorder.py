"""Watching an errand from outside, for the demo and the tests."""

from collections import deque
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.time import Time
from std_msgs.msg import String

from trust_planner import msg
from trust_planner.execution.geometry import Pose2D
from trust_planner.ros import qos
from trust_planner.ros.interfaces import pose_of
from trust_planner.simulation.floor import Floor
from trust_planner.simulation.recording import Recording


def record(
    node: Node, namespace: str = "", odometry: str = "odom", floor: Floor | None = None
) -> Recording:
    """A recording that grows while the node spins. Its trail is laid out as the `floor` is."""
    seen = Recording()
    thoughts = deque[Any]()
    now = -1

    def take(moment: Any) -> None:
        """Two topics keep no order, so a thought waits for the moment that caused it."""
        nonlocal now
        if moment.kind == "thought":
            thoughts.append(moment)
        else:
            seen.add(moment)
            now = max(now, Time.from_msg(moment.stamp).nanoseconds)
        while thoughts and Time.from_msg(thoughts[0].stamp).nanoseconds <= now:
            seen.add(thoughts.popleft())

    def move(message: Any) -> None:
        x, y, yaw = pose_of(message.pose.pose)
        right, up = floor.shift_at(message.pose.pose.position.z) if floor else (0.0, 0.0)
        seen.move(Pose2D(x + right, y + up, yaw))

    for topic in ("executor/progress", "person/thoughts", "shift/progress"):
        node.create_subscription(msg.Progress, f"{namespace}/{topic}", take, qos.HISTORY)
    node.create_subscription(
        String, f"{namespace}/speech", lambda it: seen.speech.append(it.data), 100
    )
    node.create_subscription(Odometry, f"{namespace}/{odometry}", move, 1000)
    return seen
