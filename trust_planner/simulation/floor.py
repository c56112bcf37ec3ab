"""The building that every simulator shows: rooms, corridors, walls, hazards and a blockage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from trust_planner.errors import InputError
from trust_planner.execution.geometry import Box, Point, Pose2D
from trust_planner.execution.mapping import FloorPlan, Hazard, Mapping

WALL_THICKNESS = 0.1
STOREY = 4.0
"""Metres from one floor to the next."""
BARRIER_HALF_DEPTH = 0.15
MAX_LISTED = 30
HAZARD_COLOURS = {"fire": "#e8590c", "water": "#4dabf7"}


@dataclass(frozen=True)
class Floor:
    rooms: dict[str, Box]
    corridors: tuple[Box, ...]
    hazards: tuple[Hazard, ...]
    start: Pose2D
    obstacles: tuple[Box, ...] = ()
    """What the robot's map does not show."""
    ways: tuple[tuple[Point, Point], ...] = ()
    """In place of corridors and walls, on a site that has aslant routes or several floors."""
    floors: dict[str, str] = field(default_factory=dict)
    """Of each room. They lie side by side here, each moved by its shift."""
    shifts: dict[str, tuple[float, float]] = field(default_factory=dict)
    plan: FloorPlan = field(default_factory=FloorPlan)
    """A real building's walls, which are only drawn."""

    @classmethod
    def of(cls, mapping: Mapping, block: Sequence[str] = ()) -> "Floor":
        """`block` names the two ends of a corridor to shut."""
        building = mapping.building
        if not building:
            raise InputError("a simulator needs a `world` in the mapping, with its `start` place.")
        shifts = mapping.floor_shifts()
        mapping = mapping.laid_out()
        half_width = building.corridor_width / 2
        places = mapping.places
        legs = {
            (one, other): list(pairwise([places[one], *mapping.path(one, other)]))
            for one, other in mapping.routes
        }
        ways = [leg for route in legs.values() for leg in route]
        is_aslant = any(min(Box.around(*way, 0).size) > 1e-6 for way in ways)
        is_open = building.is_open_plan or len(shifts) > 1 or is_aslant
        is_open |= bool(mapping.floor_plan.walls)
        start = places[building.start]
        rooms = {name: Box.around(at, at, building.room_size / 2) for name, at in places.items()}
        return cls(
            rooms=rooms,
            corridors=() if is_open else tuple(Box.around(*way, half_width) for way in ways),
            hazards=building.hazards,
            start=Pose2D(start.x, start.y, start.yaw or 0.0),
            obstacles=(_barrier(legs, block, half_width),) if block else (),
            ways=tuple(ways) if is_open else (),
            floors=mapping.floors,
            shifts=shifts,
            plan=mapping.floor_plan,
        )

    @cached_property
    def bounds(self) -> Box:
        discs = [Box.around(hazard.at, hazard.at, hazard.radius) for hazard in self.hazards]
        ways = [Box.around(*way, 1.0) for way in self.ways]
        ways += [Box.around(*wall, 0.0) for walls in self.plan.walls.values() for wall in walls]
        sides = np.array([*self.walls, *self.rooms.values(), *ways, *discs])
        return Box(*sides[:, :2].min(axis=0).tolist(), *sides[:, 2:].max(axis=0).tolist())

    def shift_at(self, height: float) -> tuple[float, float]:
        """Of the floor at this height, by which the built-in robot's odometry tells its floor."""
        return list(self.shifts.values())[round(height / STOREY)]

    def height_of(self, place: str) -> float:
        return STOREY * list(self.shifts).index(self.floors.get(place, ""))

    def need_one_level(self, simulator: str) -> None:
        if len(self.shifts) > 1:
            raise InputError(f"{simulator} has one floor. Use `trust-planner demo` for this site.")

    @cached_property
    def walls(self) -> tuple[Box, ...]:
        """The outline of all the rooms and corridors together."""
        if not self.corridors:
            return ()
        areas = np.round([*self.rooms.values(), *self.corridors], 6)
        xs = np.unique(areas[:, ::2])
        ys = np.unique(areas[:, 1::2])
        free = np.zeros((len(xs) + 1, len(ys) + 1), bool)  # the cells between those lines
        for left, bottom, right, top in areas:
            columns = xs.searchsorted([left, right]) + 1
            rows = ys.searchsorted([bottom, top]) + 1
            free[slice(*columns), slice(*rows)] = True
        ends = [(Point(x, a), Point(x, b)) for x, a, b in _borders(free, xs, ys)]
        ends += [(Point(a, y), Point(b, y)) for y, a, b in _borders(free.T, ys, xs)]
        return tuple(Box.around(one, other, WALL_THICKNESS / 2) for one, other in ends)

    def clearance(self, x: float, y: float) -> float:
        """The distance to the nearest wall or obstacle."""
        return min((box.distance(x, y) for box in (*self.walls, *self.obstacles)), default=np.inf)


def _borders(
    free: NDArray[np.bool_], lines: NDArray[np.float64], along: NDArray[np.float64]
) -> Iterator[tuple[float, float, float]]:
    """On each line, the stretches that have floor on one side alone."""
    for line, border in zip(lines.tolist(), free[1:] ^ free[:-1], strict=True):
        for first, last in along[np.diff(border)].reshape(-1, 2).tolist():
            yield line, first, last


def _barrier(
    legs: dict[tuple[str, str], list[tuple[Point, Point]]], block: Sequence[str], half_width: float
) -> Box:
    ends = sorted(name.strip().lower() for name in block)
    route = next((route for pair, route in legs.items() if sorted(pair) == ends), None)
    if route is None:
        known = "; ".join(" ".join(pair) for pair in list(legs)[:MAX_LISTED])
        if len(legs) > MAX_LISTED:
            known += "; ..."
        raise InputError(f"no corridor to block between {' and '.join(block)}. There are: {known}.")
    one, other = max(route, key=lambda leg: leg[0].distance(leg[1]))
    x, y, _ = Box.around(one, other, 0).centre
    is_horizontal = abs(one.x - other.x) > abs(one.y - other.y)
    if is_horizontal:
        return Box(x - BARRIER_HALF_DEPTH, y - half_width, x + BARRIER_HALF_DEPTH, y + half_width)
    return Box(x - half_width, y - BARRIER_HALF_DEPTH, x + half_width, y + BARRIER_HALF_DEPTH)
