"""The robot's pose on the map, from tf.

tf2_ros is not among the ROS wheels, and the newest pose on the floor needs none of its history.
"""

import math
import time
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from trust_planner.errors import InputError
from trust_planner.execution.geometry import Pose2D
from trust_planner.ros import qos
from trust_planner.ros.interfaces import interface, yaw_of

STALE_SECONDS = 3.0
"""Localisers publish at least once a second."""
MAX_DEPTH = 16
"""Of the tree between the map and the robot. It also ends a walk round a faulty, circular one."""
_TF = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)


class _Link(NamedTuple):
    parent: str
    transform: Any
    expires: float


class Localisation:
    def __init__(self, node: Node, map_frame: str, base_frame: str) -> None:
        self._node = node
        self._map_frame = map_frame
        self._base_frame = base_frame
        self._links: dict[str, _Link] = {}
        with suppress(InputError):  # without tf2_msgs, nobody publishes tf either
            message_type = interface("tf2_msgs/TFMessage", "msg")
            # The names are relative, as Nav2's launch files make them in a namespace.
            on_moving = partial(self._on_transforms, STALE_SECONDS)
            on_static = partial(self._on_transforms, math.inf)
            node.create_subscription(message_type, "tf", on_moving, _TF)
            node.create_subscription(message_type, "tf_static", on_static, qos.HISTORY)

    def is_published(self) -> bool:
        return bool(self._links or self._node.count_publishers(self._node.resolve_topic_name("tf")))

    def pose(self) -> Pose2D | None:
        """None while the robot is not localised."""
        pose = Pose2D(0.0, 0.0)
        frame = self._base_frame
        for _ in range(MAX_DEPTH):
            link = self._links.get(frame)
            if link is None or link.expires < time.monotonic():
                return None
            offset = link.transform.translation
            pose = Pose2D(offset.x, offset.y, yaw_of(link.transform.rotation)).compose(pose)
            frame = link.parent
            if frame == self._map_frame:
                return pose if all(map(math.isfinite, pose)) else None
        return None

    def _on_transforms(self, lifetime: float, message: Any) -> None:
        expires = time.monotonic() + lifetime
        for stamped in message.transforms:
            parent = stamped.header.frame_id.lstrip("/")
            child = stamped.child_frame_id.lstrip("/")
            self._links[child] = _Link(parent, stamped.transform, expires)
