"""A mapping: where a scenario's objects are, and what motion each of its actions is."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from trust_planner.errors import InputError
from trust_planner.execution.geometry import Point
from trust_planner.scenario.features import filled_in
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.scenario.scenario import Scenario

DEFAULT_TIME_LIMIT = 120.0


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
    """What to say of a failure. Its {parameters} stand for the objects' phrases."""


@dataclass(frozen=True)
class Hazard:
    kind: str
    at: Point
    radius: float = 0.5


@dataclass(frozen=True)
class Building:
    """The `world` of a mapping file."""

    start: str
    where: str
    room_size: float = 2.4
    corridor_width: float = 1.3
    hazards: tuple[Hazard, ...] = ()


@dataclass(frozen=True)
class Mapping:
    motions: dict[str, Motion]
    places: dict[str, Point] = field(default_factory=dict)
    routes: dict[tuple[str, str], tuple[Point, ...]] = field(default_factory=dict)
    """The points on the way between two places, for one of the two directions."""
    frame: str = "map"
    building: Building | None = None
    speech: Motion | None = None
    """A call that says its {text}, and ends when that is said."""

    def motion(self, action: str) -> Motion:
        """The motion of a ground action, such as (move a b)."""
        name, *arguments = atom_of(action)
        motion = self.motions[name]
        does, given = motion.does, dict(zip(motion.parameters, arguments, strict=True))
        if isinstance(does, Drive):
            does = Drive(given[does.to], given.get(does.origin, ""))
            for place in filter(None, (does.to, does.origin)):
                if place not in self.places:
                    raise InputError(f"{action} needs '{place}' among the mapping's places.")
        elif isinstance(does, Call):
            does = Call(does.kind, does.name, does.type, filled(does.fields, given), does.where)
        added, dropped = filled(motion.add_facts, given), filled(motion.drop_facts, given)
        return Motion(does, (), motion.time_limit, added, dropped)

    def news(self, action: str, scenario: Scenario) -> str:
        """What the robot says when a ground action has failed."""
        name, *arguments = atom_of(action)
        motion = self.motions[name]
        phrases = (scenario.phrases.get(it, it) for it in arguments)
        words = dict(zip(motion.parameters, phrases, strict=True))
        if motion.news:
            return " ".join(filled(motion.news, words).split())
        if not (motion.add_facts or motion.drop_facts):
            return f"I could not {scenario.say(action)}."
        if isinstance(does := motion.does, Drive) and does.origin:
            return f"The way from {words[does.origin]} to {words[does.to]} is blocked."
        return f"I tried to {scenario.say(action)} that way, and could not."

    def path(self, origin: str, to: str) -> list[Point]:
        """The points to pass after leaving a place, with the other place last."""
        via = self.routes.get((origin, to)) or self.routes.get((to, origin), ())[::-1]
        return [*via, self.places[to]]

    def route(self, actions: Iterable[str]) -> list[Point]:
        """The points that a plan passes."""
        motions = (self.motion(action).does for action in actions)
        drives = [it for it in motions if isinstance(it, Drive)]
        start = [self.places[it.origin] for it in drives[:1] if it.origin]
        return start + [point for it in drives for point in self.path(it.origin, it.to)]


def filled(template: Any, given: dict[str, str]) -> Any:
    """The same data, with each {parameter} in its texts replaced. Other braces stay."""
    if isinstance(template, str):
        return filled_in(template, given)
    if isinstance(template, dict):
        return {key: filled(value, given) for key, value in template.items()}
    if isinstance(template, list | tuple):
        return type(template)(filled(item, given) for item in template)
    return template
