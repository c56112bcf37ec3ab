"""Points, poses and boxes on the floor, in metres and radians."""

import math
from typing import NamedTuple


class Point(NamedTuple):
    x: float
    y: float
    yaw: float | None = None
    """Where to face on arrival, if that matters."""

    def distance(self, other: "Point | Pose2D") -> float:
        return math.hypot(other.x - self.x, other.y - self.y)


class Pose2D(NamedTuple):
    x: float
    y: float
    yaw: float = 0.0

    def compose(self, local: "Pose2D") -> "Pose2D":
        """Given a pose relative to this one, return it in this one's own frame."""
        cosine = math.cos(self.yaw)
        sine = math.sin(self.yaw)
        return Pose2D(
            self.x + cosine * local.x - sine * local.y,
            self.y + sine * local.x + cosine * local.y,
            self.yaw + local.yaw,
        )


class Segment(NamedTuple):
    start: Point
    end: Point

    @property
    def length(self) -> float:
        return self.start.distance(self.end)

    def along(self, point: Point | Pose2D) -> float:
        """Metres from the start to the nearest point of the segment."""
        heading = bearing(self.start, self.end)
        east = point.x - self.start.x
        north = point.y - self.start.y
        return min(max(east * math.cos(heading) + north * math.sin(heading), 0.0), self.length)

    def at(self, metres: float) -> Point:
        heading = bearing(self.start, self.end)
        x = self.start.x + metres * math.cos(heading)
        return Point(x, self.start.y + metres * math.sin(heading))

    def distance(self, point: Point | Pose2D) -> float:
        return self.at(self.along(point)).distance(point)


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @classmethod
    def around(cls, one: Point, other: Point, margin: float) -> "Box":
        left, right = sorted((one.x, other.x))
        bottom, top = sorted((one.y, other.y))
        return cls(left - margin, bottom - margin, right + margin, top + margin)

    @property
    def centre(self) -> Point:
        return Point((self.left + self.right) / 2, (self.bottom + self.top) / 2)

    @property
    def size(self) -> tuple[float, float]:
        return self.right - self.left, self.top - self.bottom

    def distance(self, x: float, y: float) -> float:
        """0 for a point inside."""
        across = max(self.left - x, 0, x - self.right)
        along = max(self.bottom - y, 0, y - self.top)
        return math.hypot(across, along)


def bearing(origin: Point | Pose2D, target: Point) -> float:
    return math.atan2(target.y - origin.y, target.x - origin.x)


def turn(yaw: float, wanted: float) -> float:
    """The shorter turn from one heading to another."""
    return math.remainder(wanted - yaw, math.tau)
