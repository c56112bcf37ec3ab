"""What a mapping's `world` adds to the executor: turtlesim's turtle, and walls for RViz."""

from collections.abc import Iterator

from visualization_msgs.msg import Marker

from trust_planner.errors import InputError
from trust_planner.execution.geometry import Pose2D
from trust_planner.execution.mapping import Mapping
from trust_planner.ros.executor.cmd_vel import Base
from trust_planner.ros.interfaces import turtlesim_interface
from trust_planner.ros.markers import marker
from trust_planner.simulation.floor import HAZARD_COLOURS, Floor
from trust_planner.simulation.turtle import WindowTransform


def turtle(mapping: Mapping) -> Base:
    window = WindowTransform.of(Floor.of(mapping))
    kind = turtlesim_interface("Pose", "msg")
    return Base("turtle1/cmd_vel", "turtle1/pose", kind, window.to_metres, window.scale)


def walls(mapping: Mapping) -> Iterator[Marker]:
    try:
        floor = Floor.of(mapping)
    except InputError:  # a real robot's mapping has no world, or routes that no simulator can build
        return
    for wall in floor.walls:
        yield marker(Marker.CUBE, Pose2D(*wall.centre[:2]), "#adb5bd", *wall.size, 0.5)
    for hazard in floor.hazards:
        colour = HAZARD_COLOURS[hazard.kind]
        width = 2 * hazard.radius
        yield marker(Marker.CYLINDER, Pose2D(*hazard.at[:2]), colour, width, width, 0.02)
