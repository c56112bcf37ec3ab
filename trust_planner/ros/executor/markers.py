"""The places, the robot and its trail as markers, for RViz."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from geometry_msgs.msg import Point
from rclpy.node import Node
from visualization_msgs.msg import Marker, MarkerArray

from trust_planner.execution.geometry import Pose2D
from trust_planner.execution.mapping import Mapping
from trust_planner.ros import qos
from trust_planner.ros.markers import clearing, marker
from trust_planner.scenario.scenario import Scenario


def labels(scenario: Scenario, mapping: Mapping) -> Iterator[Marker]:
    for name, at in mapping.places.items():
        label = marker(Marker.TEXT_VIEW_FACING, Pose2D(at.x, at.y + 0.7), "#ffffff", 0.35)
        label.text = scenario.phrases.get(name, name).replace(" ", "_")  # RViz widens spaces
        yield label


class ErrandMarkers:
    def __init__(
        self, node: Node, frame: str, still: list[Marker], pose: Callable[[], Pose2D | None]
    ) -> None:
        self._frame = frame
        self._still = still
        self._pose = pose
        self._trail: deque[Point] = deque(maxlen=5000)
        self._markers = node.create_publisher(MarkerArray, "executor/markers", qos.LATCHED)
        self._publish(self._still)
        node.create_timer(0.2, self._update)

    def _update(self) -> None:
        pose = self._pose()
        if not pose:
            return
        point = Point(x=pose.x, y=pose.y)
        if not self._trail or point != self._trail[-1]:
            self._trail.append(point)
        if len(self._trail) > 1 and self._markers.get_subscription_count():
            trail = marker(Marker.LINE_STRIP, Pose2D(0, 0), "#009e73", 0.06)
            trail.points = list(self._trail)
            robot = marker(Marker.ARROW, pose, "#ffd43b", 0.5, 0.2, 0.2)
            self._publish([*self._still, trail, robot])

    def _publish(self, markers: list[Any]) -> None:
        for number, shape in enumerate(markers):
            shape.header.frame_id = self._frame
            shape.ns = "errand"
            shape.id = number
        clear = clearing()  # the markers of an earlier errand
        clear.header.frame_id = self._frame
        self._markers.publish(MarkerArray(markers=[clear, *markers]))
