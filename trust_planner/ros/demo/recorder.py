"""Watching an errand from outside, for the demo and the tests."""

from collections import deque
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_msgs.msg import String

from trust_planner.execution.geometry import Pose2D
from trust_planner.execution.progress import Progress
from trust_planner.ros.console import relay_progress
from trust_planner.ros.interfaces import pose_of
from trust_planner.simulation.floor import Floor
from trust_planner.simulation.recording import Recording


def record(
    node: Node, namespace: str = "", odometry: str = "odom", floor: Floor | None = None
) -> Recording:
    """A recording that grows while the node spins. Its trail is laid out as the `floor` is."""
    recording = Recording()
    thoughts: deque[Progress] = deque()
    newest_stamp = -1

    def on_progress(moment: Progress) -> None:
        """Two topics keep no order, so a thought waits for the moment that caused it."""
        nonlocal newest_stamp
        if moment.kind == "thought":
            thoughts.append(moment)
        else:
            recording.add(moment)
            newest_stamp = max(newest_stamp, moment.stamp)
        while thoughts and thoughts[0].stamp <= newest_stamp:
            recording.add(thoughts.popleft())

    def on_odometry(message: Any) -> None:
        x, y, yaw = pose_of(message.pose.pose)
        right, up = floor.shift_at(message.pose.pose.position.z) if floor else (0.0, 0.0)
        recording.move(Pose2D(x + right, y + up, yaw))

    def on_speech(message: Any) -> None:
        recording.speech.append(message.data)

    for topic in ("executor/progress", "person/thoughts", "shift/progress"):
        relay_progress(node, on_progress, f"{namespace}/{topic}")
    node.create_subscription(String, f"{namespace}/speech", on_speech, 100)
    node.create_subscription(Odometry, f"{namespace}/{odometry}", on_odometry, 1000)
    return recording
