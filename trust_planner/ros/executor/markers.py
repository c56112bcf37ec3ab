"""The building, the robot and its trail as markers, for RViz."""

from collections import deque
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Point
from rclpy.node import Node
from visualization_msgs.msg import Marker, MarkerArray

from trust_planner.execution.geometry import Pose
from trust_planner.execution.mapping import Mapping
from trust_planner.ros import qos
from trust_planner.ros.interfaces import set_pose
from trust_planner.scenario.scenario import Scenario
from trust_planner.simulation.floor import HAZARD_COLOURS, Floor
from trust_planner.simulation.gazebo import rgb


class Scenery:
    def __init__(
        self, node: Node, scenario: Scenario, mapping: Mapping, pose: Callable[[], Pose | None]
    ) -> None:
        self._frame, self._pose = mapping.frame, pose
        self._trail: deque[Any] = deque(maxlen=5000)
        self._still = []
        for name, at in mapping.places.items():
            label = self._marker(Marker.TEXT_VIEW_FACING, Pose(at.x, at.y + 0.7), "#ffffff", 0.35)
            label.text = scenario.phrases.get(name, name).replace(" ", "_")  # RViz widens spaces
            self._still.append(label)
        if mapping.building:
            floor = Floor.of(mapping)
            for wall in floor.walls:
                middle = Pose(wall.centre.x, wall.centre.y)
                self._still.append(self._marker(Marker.CUBE, middle, "#adb5bd", *wall.size, 0.5))
            for hazard in floor.hazards:
                disc, width = Pose(hazard.at.x, hazard.at.y), 2 * hazard.radius
                colour = HAZARD_COLOURS[hazard.kind]
                self._still.append(self._marker(Marker.CYLINDER, disc, colour, width, width, 0.02))
        self._markers = node.create_publisher(MarkerArray, "~/markers", qos.LATCHED)
        self._publish(self._still)
        node.create_timer(0.2, self._update)

    def _update(self) -> None:
        if not (pose := self._pose()):
            return
        if (point := Point(x=pose.x, y=pose.y)) != (self._trail[-1] if self._trail else None):
            self._trail.append(point)
        if len(self._trail) > 1 and self._markers.get_subscription_count():
            trail = self._marker(Marker.LINE_STRIP, Pose(0, 0), "#009e73", 0.06)
            trail.points = list(self._trail)
            robot = self._marker(Marker.ARROW, pose, "#ffd43b", 0.5, 0.2, 0.2)
            self._publish([*self._still, trail, robot])

    def _publish(self, markers: list[Any]) -> None:
        for number, marker in enumerate(markers):
            marker.id = number
        self._markers.publish(MarkerArray(markers=markers))

    def _marker(self, kind: int, pose: Pose, colour: str, *size: float) -> Any:
        marker = Marker(type=kind, ns="errand")
        marker.header.frame_id = self._frame
        set_pose(marker.pose, pose)
        marker.scale.x, marker.scale.y, marker.scale.z = (size * 3)[:3]
        marker.color.r, marker.color.g, marker.color.b, marker.color.a = *rgb(colour), 1.0
        return marker
