"""A mapping: where a scenario's objects are, and what motion each of its actions is."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from trust_planner.errors import InputError
from trust_planner.execution.geometry import Point, Pose2D, Segment
from trust_planner.language.placeholders import filled_in
from trust_planner.policies.sources.occupancy import OCCUPIED, OccupancyMap
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.scenario.scenario import Scenario

DEFAULT_TIME_LIMIT = 120.0

Way = tuple[str, str]
"""From one place to another."""


@dataclass(frozen=True)
class Drive:
    to: str
    origin: str = ""


@dataclass(frozen=True)
class Wait:
    seconds: float


@dataclass(frozen=True)
class Call:
    """A ROS service or action of the user's own."""

    kind: str
    name: str
    type: str
    fields: dict[str, Any]
    where: str
    """Its file and line, for errors that only ROS can find."""


@dataclass(frozen=True)
class Motion:
    """What one action is. Its texts may hold {parameters}, until `Mapping.motion` fills them."""

    does: Drive | Wait | Call
    parameters: tuple[str, ...] = ()
    time_limit: float = DEFAULT_TIME_LIMIT
    add_facts: tuple[str, ...] = ()
    drop_facts: tuple[str, ...] = ()
    news: str = ""
    """What to say of a failure. Here and in the next two, {parameters} stand for phrases."""
    help: str = ""
    """What to ask of people, if the robot cannot go on without this action."""
    waiting: str | None = ""
    """What to say if it takes long. Empty for the usual words, and None for none."""
    lapses_after: float = 0.0
    arrives: str = ""
    """The place where it leaves the robot, if it moves it."""
    repeatable: bool = False


@dataclass(frozen=True)
class Hazard:
    kind: str
    at: Point
    radius: float = 0.5


@dataclass(frozen=True)
class Building:
    """The `world` of a mapping file."""

    start: str
    room_size: float = 2.4
    corridor_width: float = 1.3
    hazards: tuple[Hazard, ...] = ()
    is_open_plan: bool = False
    """The robot may drive straight to any place, so there can be no walls."""


@dataclass(frozen=True)
class FloorPlan:
    """A real building, as pictures show it."""

    walls: dict[str, list[Segment]] = field(default_factory=dict)
    doors: dict[str, list[Segment]] = field(default_factory=dict)
    """Both are by floor."""
    labelled: tuple[str, ...] = ()
    """The places that are worth a label. With none, all are."""


@dataclass(frozen=True)
class Mapping:
    motions: dict[str, Motion]
    places: dict[str, Point] = field(default_factory=dict)
    routes: dict[Way, tuple[Point, ...]] = field(default_factory=dict)
    """The points on the way between two places, for one of the two directions."""
    frame: str = "map"
    building: Building | None = None
    speech: Motion | None = None
    """A call that says its {text}, and ends when that is said."""
    floors: dict[str, str] = field(default_factory=dict)
    """Of each place that names one."""
    surveyed: frozenset[frozenset[str]] = frozenset()
    """The pairs of places whose route is given. Any other way is only taken to be straight."""
    keepout: dict[str, OccupancyMap] = field(default_factory=dict)
    """The mask of each floor that has one."""
    floor_plan: FloorPlan = field(default_factory=FloorPlan)

    def motion(self, action: str) -> Motion:
        """The motion of a ground action, such as (move a b)."""
        name, *arguments = atom_of(action)
        if name not in self.motions:
            raise InputError(f"the mapping has no action '{name}'.")
        motion = self.motions[name]
        does = motion.does
        given = dict(zip(motion.parameters, arguments, strict=True))
        if isinstance(does, Drive):
            does = Drive(given[does.to], given.get(does.origin, ""))
            for place in filter(None, (does.to, does.origin)):
                if place not in self.places:
                    raise InputError(f"{action} needs '{place}' among the mapping's places.")
            if does.origin and self.floors.get(does.origin) != self.floors.get(does.to):
                raise InputError(f"{action} would drive to another floor. Use a lift's action.")
        elif isinstance(does, Call):
            does = Call(does.kind, does.name, does.type, filled(does.fields, given), does.where)
        added = filled(motion.add_facts, given)
        dropped = filled(motion.drop_facts, given)
        arrives = does.to if isinstance(does, Drive) else given.get(motion.arrives, "")
        return replace(motion, does=does, add_facts=added, drop_facts=dropped, arrives=arrives)

    def news(self, action: str, scenario: Scenario) -> str:
        """What the robot says when a ground action has failed."""
        motion = self.motion(action)
        language = scenario.language
        if motion.news:
            return worded(motion.news, action, scenario)
        if not (motion.add_facts or motion.drop_facts):
            return language.sentence("could_not", action=scenario.say(action))
        does = motion.does
        if isinstance(does, Drive) and does.origin:
            origin = scenario.phrase_of(does.origin)
            destination = scenario.phrase_of(does.to)
            return language.sentence("way_blocked", origin=origin, destination=destination)
        return language.sentence("could_not_that_way", action=scenario.say(action))

    def drives_at_start(self, actions: Iterable[str]) -> list[Drive]:
        """Up to the first action that is no drive."""
        drives = []
        for action in actions:
            does = self.motion(action).does
            if not isinstance(does, Drive):
                break
            drives.append(does)
        return drives

    def is_kept_out(self, point: Point, floor: str) -> bool:
        mask = self.keepout.get(floor)
        if mask is None:
            return False
        row, column = mask.pixel(np.array(point.x), np.array(point.y))
        rows, columns = mask.cells.shape
        return bool(
            0 <= row < rows and 0 <= column < columns and mask.cells[row, column] >= OCCUPIED
        )

    def nearest_place(self, pose: Point | Pose2D, on_floor_of: str) -> str:
        floor = self.floors.get(on_floor_of)
        names = [name for name in self.places if self.floors.get(name) == floor]
        return min(names, key=lambda name: self.places[name].distance(pose))

    def laid_out(self) -> "Mapping":
        """With the floors side by side, for pictures and for the built-in robot's obstacles."""
        shifts = self.floor_shifts()

        def moved(point: Point, floor: str) -> Point:
            right, up = shifts[floor]
            return Point(point.x + right, point.y + up, point.yaw)

        def moved_lines(by_floor: dict[str, list[Segment]]) -> dict[str, list[Segment]]:
            return {
                floor: [Segment(moved(start, floor), moved(end, floor)) for start, end in lines]
                for floor, lines in by_floor.items()
            }

        floors = self.floors
        places = {name: moved(at, floors.get(name, "")) for name, at in self.places.items()}
        routes = {
            ends: tuple(moved(point, floors.get(ends[0], "")) for point in via)
            for ends, via in self.routes.items()
        }
        plan = self.floor_plan
        plan = replace(plan, walls=moved_lines(plan.walls), doors=moved_lines(plan.doors))
        return replace(self, places=places, routes=routes, floor_plan=plan)

    def floor_shifts(self) -> dict[str, tuple[float, float]]:
        """How far right and up each floor moves, to lie in a square grid with gaps."""
        floors = list(dict.fromkeys(self.floors.values()))
        if not floors:
            return {"": (0.0, 0.0)}
        corners = chain(*chain(*self.floor_plan.walls.values()))
        xs, ys, _ = zip(*self.places.values(), *chain(*self.routes.values()), *corners, strict=True)
        width = _with_gap(max(xs) - min(xs))
        height = _with_gap(max(ys) - min(ys))
        columns = math.ceil(math.sqrt(len(floors)))
        shifts = {}
        for number, floor in enumerate(floors):
            row, column = divmod(number, columns)
            shifts[floor] = (column * width, -row * height)
        return shifts

    def path(self, origin: str, to: str) -> list[Point]:
        """The points to pass after leaving a place, with the other place last."""
        way_back = self.routes.get((to, origin), ())
        via = self.routes.get((origin, to), way_back[::-1])
        return [*via, self.places[to]]

    def route(self, actions: Iterable[str]) -> list[Point]:
        """The points that a plan passes."""
        motions = (self.motion(action).does for action in actions)
        drives = [does for does in motions if isinstance(does, Drive)]
        points: list[Point] = []
        for drive in drives:
            if drive.origin and points[-1:] != [self.places[drive.origin]]:  # as after a lift
                points.append(self.places[drive.origin])
            points += self.path(drive.origin, drive.to)
        return points


def worded(template: str, action: str, scenario: Scenario) -> str:
    """A sentence of the mapping about a ground action."""
    name, *arguments = atom_of(action)
    text = scenario.filled(template, scenario.domain.actions[name].parameters, arguments)
    return " ".join((text[:1].upper() + text[1:]).split())


def _with_gap(metres: float) -> float:
    return 1.15 * metres + 5


def filled(template: Any, given: dict[str, str]) -> Any:
    """The same data, with each {parameter} in its texts replaced. Other braces stay."""
    if isinstance(template, str):
        return filled_in(template, given)
    if isinstance(template, dict):
        return {key: filled(value, given) for key, value in template.items()}
    if isinstance(template, list | tuple):
        return type(template)(filled(item, given) for item in template)
    return template
