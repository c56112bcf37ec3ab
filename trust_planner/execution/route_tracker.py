"""Following a robot's pose along a run of drives: what it has passed, and whether it has left."""

from collections.abc import Iterable, Sequence
from copy import copy
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from trust_planner.execution.geometry import Point, Pose2D, Segment
from trust_planner.execution.mapping import Drive, Mapping

ARRIVAL_RADIUS = 0.5
"""Metres. A point counts as passed from here, so the next step's words come before that step."""
NEAR = 0.75
"""Metres. Nav2 drops a pose of its goal that it is within 0.7 m of, and may then come no nearer."""
ON_THE_LINE = 0.3
"""Metres. A keep-out zone does not count where the route itself runs through it."""
JUMP = 1.0
"""Metres between two poses, which no drive explains."""
_ROUNDING = 1e-9


class Departure(Enum):
    STRAYED = auto()
    """The robot drove off the route."""
    DISPLACED = auto()
    """It turned up elsewhere: it was moved, localised anew, or driven while nobody followed it."""


class Stretch(NamedTuple):
    """A straight part of one drive."""

    line: Segment
    step: int
    """The index of its drive."""
    passed: int
    """How many points of that drive come before it."""


class RouteTracker:
    def __init__(
        self,
        mapping: Mapping,
        drives: Sequence[Drive],
        tolerance: float,
        passed: int = 0,
        start: Pose2D | None = None,
    ) -> None:
        """Each drive has an origin. `start` is where the robot stands, if that is off its place."""
        self.drives = list(drives)
        self.stretches = [
            Stretch(Segment(*ends), step, number)
            for step, drive in enumerate(drives)
            for number, ends in enumerate(
                pairwise([mapping.places[drive.origin], *mapping.path(drive.origin, drive.to)])
            )
        ]
        self.index = min(passed, sum(stretch.step == 0 for stretch in self.stretches) - 1)
        self.departure: Departure | None = None
        self._mapping = mapping
        self.tolerance = tolerance
        self._floor = mapping.floors.get(drives[0].origin, "")
        self._approach = start and Segment(Point(start.x, start.y), self.stretches[0].line.end)
        self._last: Point | None = None

    @property
    def stretch(self) -> Stretch:
        """The one that the robot is on. It never leaves the last."""
        return self.stretches[self.index]

    def update(self, pose: Point | Pose2D) -> None:
        if self.departure:
            return
        point = Point(pose.x, pose.y)
        has_jumped = self._last is None or self._last.distance(point) > JUMP
        self._last = point
        if has_jumped:
            self._find_in_step(point)
        while self._has_passed(point):
            self.index += 1
        if not self._allows(self.index, point):
            self.departure = Departure.DISPLACED if has_jumped else Departure.STRAYED

    def first_step_off(self, path: Iterable[Point]) -> int | None:
        """The index of the drive in which a robot that followed this path would leave the route."""
        imagined = copy(self)
        for point in path:
            imagined.update(point)
            if imagined.departure:
                return imagined.stretch.step
        return None

    def leads_to(self, point: Point, within: float) -> bool:
        ahead = self.stretches[self.index :]
        return any(stretch.line.end.distance(point) <= within for stretch in ahead)

    def _find_in_step(self, point: Point) -> None:
        """After a gap in the poses, the robot may be farther on in its step, but not in another."""
        for index in range(self.index, len(self.stretches)):
            if self.stretches[index].step == self.stretch.step and self._allows(index, point):
                self.index = index
                return

    def _has_passed(self, point: Point) -> bool:
        """By coming near it; or, round a cart or a corner, by being nearer to the next stretch."""
        if self.index + 1 == len(self.stretches):
            return False
        line = self.stretch.line
        distance = line.end.distance(point)
        if not self._is_surveyed(self.index):  # the robot may be near, but behind a wall
            return distance <= NEAR
        if distance <= min(ARRIVAL_RADIUS, line.length / 2):
            return True
        following = self.stretches[self.index + 1].line
        is_nearer = following.distance(point) <= line.distance(point) + _ROUNDING
        is_near = distance <= self.tolerance or (
            distance <= 2 * self.tolerance and not self._allows(self.index, point)
        )
        return is_nearer and is_near and self._allows(self.index + 1, point)

    def _allows(self, index: int, point: Point) -> bool:
        line = self.stretches[index].line
        distance = line.distance(point)
        if self._approach and index == 0:
            distance = min(distance, self._approach.distance(point))
        if distance > ON_THE_LINE and self._mapping.is_kept_out(point, self._floor):
            return False
        if distance <= self.tolerance:
            return True
        if self._is_surveyed(index):
            return False
        # Nothing says how this way runs, but it does not run through a place that is far aside.
        nearest = self._mapping.places[self._mapping.nearest_place(point, self.drives[0].origin)]
        return nearest.distance(point) > NEAR or line.distance(nearest) <= self.tolerance

    def _is_surveyed(self, index: int) -> bool:
        drive = self.drives[self.stretches[index].step]
        return frozenset((drive.origin, drive.to)) in self._mapping.surveyed
