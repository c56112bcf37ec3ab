"""Fitting a floor into turtlesim's window, and the pen strokes that draw it there."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from trust_planner.execution.geometry import Point, Pose2D
from trust_planner.simulation.floor import HAZARD_COLOURS, Floor

WINDOW = 11.089
_MARGIN = 0.3
_LANES = -0.42, -0.21, 0.21, 0.42  # the middle is left for the turtle's own trail


class WindowTransform(NamedTuple):
    """window = scale × metres + (x, y)"""

    scale: float = 1.0
    x: float = 0.0
    y: float = 0.0

    @classmethod
    def of(cls, floor: Floor) -> "WindowTransform":
        floor.need_one_level("turtlesim")
        scale = (WINDOW - 2 * _MARGIN) / max(floor.bounds.size)
        centre = floor.bounds.centre
        return cls(scale, WINDOW / 2 - scale * centre.x, WINDOW / 2 - scale * centre.y)

    def to_window(self, at: Point | Pose2D) -> tuple[float, float]:
        return self.scale * at.x + self.x, self.scale * at.y + self.y

    def to_metres(self, pose: Any) -> Pose2D:
        return Pose2D((pose.x - self.x) / self.scale, (pose.y - self.y) / self.scale, pose.theta)


class Stroke(NamedTuple):
    colour: str
    width: int
    points: Sequence[Point]


def strokes(floor: Floor, routes: Mapping[str, Sequence[Point]]) -> Iterator[Stroke]:
    """Hazards, walls, and side by side the routes, which are given by their colours."""
    for hazard in floor.hazards:
        x, y, _ = hazard.at
        radius = 0.8 * hazard.radius
        angles = (math.tau * 2 * corner / 5 for corner in range(6))
        star = [
            Point(x + radius * math.sin(angle), y + radius * math.cos(angle)) for angle in angles
        ]
        yield Stroke(HAZARD_COLOURS[hazard.kind], 6, star)
    for wall in floor.walls:
        inset = min(wall.size) / 2
        ends = [
            Point(wall.left + inset, wall.bottom + inset),
            Point(wall.right - inset, wall.top - inset),
        ]
        yield Stroke("#343a40", 4, ends)
    for shift, (colour, points) in zip(cycle(_LANES), routes.items()):
        yield Stroke(colour, 4, [Point(point.x + shift, point.y + shift) for point in points])
