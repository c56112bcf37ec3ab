"""Reading a mapping file, and checking it against its scenario before anything moves."""

import json
import math
from collections.abc import Collection
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from trust_planner.errors import InputError, suggest
from trust_planner.execution.floor_plan_file import read_floor_plan
from trust_planner.execution.geometry import Point
from trust_planner.execution.mapping import (
    DEFAULT_TIME_LIMIT,
    Building,
    Call,
    Drive,
    FloorPlan,
    Hazard,
    Mapping,
    Motion,
    Wait,
    Way,
    filled,
)
from trust_planner.files import KeyPath, YamlFile, read_yaml
from trust_planner.interop.route_graph import RouteGraph, read_route_graph
from trust_planner.language.placeholders import PLACEHOLDER
from trust_planner.policies.sources.occupancy import OccupancyMap, read_map
from trust_planner.scenario.pddl.syntax import literals
from trust_planner.scenario.scenario import Scenario

SCHEMA = json.loads(Path(__file__).with_name("mapping.schema.json").read_bytes())
SPEECH_TIME_LIMIT = 30.0
KINDS = ("drive", "wait", "service", "action")


def mapping_beside(scenario_file: str | PathLike[str]) -> Path:
    path = Path(scenario_file)
    return (path if path.is_dir() else path.parent) / "mapping.yaml"


def drawable_mapping(scenario: Scenario) -> Mapping | None:
    """The one beside the scenario, if it has places and is for this problem."""
    with suppress(InputError):
        mapping = load_mapping(mapping_beside(scenario.files[0]), scenario)
        return mapping if mapping.places else None
    return None


def load_mapping(path: str | PathLike[str], scenario: Scenario) -> Mapping:
    file = read_yaml(Path(path))
    file.validate(SCHEMA)
    reader = _MappingReader(file, scenario)
    motions = reader.motions()
    drives = _possible_drives(scenario, motions)
    routes = reader.routes()
    return Mapping(
        motions,
        reader.places,
        reader.with_straight_ways(routes, drives or []),
        file.data.get("frame", reader.graph.frame),
        reader.building(is_open_plan=drives is None),
        reader.speech(),
        reader.floors,
        frozenset(map(frozenset, routes)),
        reader.keepout(),
        reader.floor_plan(),
    )


def standing_still(scenario: Scenario) -> Mapping:
    """A mapping in which each action is a short wait."""
    names = scenario.domain.actions
    return Mapping({name: Motion(Wait(0.2), tuple(_parameters(scenario, name))) for name in names})


def _parameters(scenario: Scenario, action: str) -> dict[str, tuple[str, ...]]:
    return {name[1:]: types for name, types in scenario.domain.actions[action].parameters}


def _possible_drives(scenario: Scenario, motions: dict[str, Motion]) -> list[Way] | None:
    """The pairs of places that the problem connects. None if a drive needs no connection."""
    ways: set[Way] = set()
    for name, motion in motions.items():
        if not isinstance(motion.does, Drive):
            continue
        origin = f"?{motion.does.origin}"
        destination = f"?{motion.does.to}"
        connections = [
            literal.atom
            for precondition in scenario.domain.actions[name].preconditions
            for literal in literals(precondition)
            if literal.positive and origin in literal.atom and destination in literal.atom
        ]
        if not connections:
            return None
        for atom in connections:
            ways |= {
                (fact[atom.index(origin)], fact[atom.index(destination)])
                for fact in scenario.problem.facts
                if fact[0] == atom[0]
            }
    return sorted(ways)


class _MappingReader:
    def __init__(self, file: YamlFile, scenario: Scenario) -> None:
        self.file = file
        self.scenario = scenario
        self.graph = RouteGraph({}, {})
        if "graph" in file.data:
            self.graph = read_route_graph(file.path.parent / file.data["graph"])
        self.places = {name: Point(node.x, node.y) for name, node in self.graph.nodes.items()}
        self.floors = {name: node.floor for name, node in self.graph.nodes.items() if node.floor}
        for name, (key, value) in self.named("places", "object", scenario.problem.objects).items():
            if isinstance(value, dict):
                self.floors[name] = str(value["floor"])
                value = value["at"]
            self.places[name] = self.point(["places", key], value)
        for name in self.places:
            if self.floors and name not in self.floors:
                raise file.error(["places", name], f"'{name}' needs a floor, as others have one.")

    def named(self, section: str, what: str, known: Collection[str]) -> dict[str, tuple[str, Any]]:
        """A section's entries by their PDDL names, which have no letter case."""
        entries: dict[str, tuple[str, Any]] = {}
        for key, value in self.file.data.get(section, {}).items():
            name = self.name([section, key], key, what, known)
            if name in entries:
                raise self.file.error([section, key], f"'{name}' appears twice. Keep one.")
            entries[name] = key, value
        return entries

    def name(self, keys: KeyPath, text: str, what: str, known: Collection[str]) -> str:
        name = text.strip().lower().lstrip("?")
        if name not in known:
            raise self.file.error(keys, f"unknown {what} '{text}'. {suggest(name, known)}")
        return name

    def point(self, keys: KeyPath, numbers: list[float]) -> Point:
        if not all(abs(number) < math.inf for number in numbers):
            raise self.file.error(keys, "a position needs finite numbers.")
        return Point(*map(float, numbers))

    def routes(self) -> dict[Way, tuple[Point, ...]]:
        """Those of the file, and of the graph's other edges."""
        routes: dict[Way, tuple[Point, ...]] = {}
        for number, route in enumerate(self.file.data.get("routes", [])):
            keys: KeyPath = ["routes", number]
            one, other = (self.name(keys, end, "place", self.places) for end in route["between"])
            if self.floors.get(one) != self.floors.get(other):
                raise self.file.error(keys, f"{one} and {other} are on different floors.")
            if (one, other) in routes:
                raise self.file.error(keys, f"this route from {one} to {other} is the second.")
            routes[one, other] = tuple(self.point(keys, via) for via in route.get("via", []))
        given = set(routes)
        for (one, other), bends in self.graph.bends.items():
            is_level = self.floors.get(one) == self.floors.get(other)
            if not is_level or {(one, other), (other, one)} & given:
                continue
            via = tuple(Point(x, y) for x, y in bends)
            if routes.get((other, one)) != via[::-1]:  # else that route serves both directions
                routes[one, other] = via
        return routes

    def with_straight_ways(
        self, given: dict[Way, tuple[Point, ...]], drives: list[Way]
    ) -> dict[Way, tuple[Point, ...]]:
        routes = dict(given)
        for one, other in drives:
            has_places = one in self.places and other in self.places
            is_level = self.floors.get(one) == self.floors.get(other)
            if has_places and is_level and (other, one) not in routes:
                routes.setdefault((one, other), ())
        return routes

    def keepout(self) -> dict[str, OccupancyMap]:
        given = self.file.data.get("keepout", {})
        floors = set(self.floors.values()) or {""}
        if isinstance(given, str) and len(floors) > 1:
            raise self.file.error(["keepout"], "name each mask's floor, as in {1: mask.yaml}.")
        files = {min(floors): given} if isinstance(given, str) else given
        for floor in sorted(files.keys() - floors):
            hint = suggest(floor, filter(None, floors))
            raise self.file.error(["keepout", floor], f"no place is on the floor '{floor}'. {hint}")
        folder = self.file.path.parent
        return {floor: read_map(read_yaml(folder / name)) for floor, name in files.items()}

    def floor_plan(self) -> FloorPlan:
        name = self.file.data.get("world", {}).get("floor_plan")
        floors = set(self.floors.values()) or {""}
        return read_floor_plan(self.file.path.parent / name, floors) if name else FloorPlan()

    def motions(self) -> dict[str, Motion]:
        actions = self.scenario.domain.actions
        entries = self.named("actions", "action", actions)
        if missing := [name for name in actions if name not in entries]:
            remedy = "Give each one of drive, wait, service and action."
            raise self.file.error(["actions"], f"no motion for {', '.join(missing)}. {remedy}")
        return {
            name: self.motion(name, ["actions", key], entry)
            for name, (key, entry) in entries.items()
        }

    def motion(self, name: str, keys: KeyPath, entry: dict[str, Any]) -> Motion:
        parameters = _parameters(self.scenario, name)
        kinds = [kind for kind in KINDS if kind in entry]
        if len(kinds) != 1:
            raise self.file.error(keys, f"'{name}' needs exactly one of {', '.join(KINDS)}.")
        does = self.does(kinds[0], [*keys, kinds[0]], entry[kinds[0]], parameters)
        changes = entry.get("on_failure", {})
        news = self.sentence([*keys, "on_failure", "news"], changes.get("news"), parameters)
        request = self.sentence([*keys, "on_failure", "help"], changes.get("help"), parameters)
        waiting = self.sentence([*keys, "waiting"], entry.get("waiting"), parameters)
        for key in ("add_facts", "drop_facts"):
            for number, fact in enumerate(changes.get(key, ())):
                self.check_fact([*keys, "on_failure", key, number], fact, parameters)
        arrives = ""
        if entry.get("arrives"):
            arrives = self.name(keys, entry["arrives"], "parameter", parameters)
        return Motion(
            does=does,
            parameters=tuple(parameters),
            time_limit=float(entry.get("time_limit", DEFAULT_TIME_LIMIT)),
            add_facts=tuple(changes.get("add_facts", ())),
            drop_facts=tuple(changes.get("drop_facts", ())),
            news=news,
            help=request,
            waiting=None if entry.get("waiting") is False else waiting,
            lapses_after=float(changes.get("lapses_after", 0)),
            arrives=arrives,
            repeatable=entry.get("repeatable", False),
        )

    def speech(self) -> Motion | None:
        entry = self.file.data.get("speech")
        if entry is None:
            return None
        kinds = [kind for kind in KINDS if kind in entry]
        if len(kinds) != 1:
            raise self.file.error(["speech"], "speech needs exactly one of service and action.")
        [kind] = kinds
        does = self.does(kind, ["speech", kind], entry[kind], ["text"])
        fields = entry[kind].get("fields", {})
        if filled(fields, {"text": ""}) == fields:
            raise self.file.error(["speech"], 'one of its fields must be "{text}".')
        return Motion(does, ("text",), float(entry.get("time_limit", SPEECH_TIME_LIMIT)))

    def does(
        self, kind: str, keys: KeyPath, value: Any, parameters: Collection[str]
    ) -> Drive | Wait | Call:
        if kind == "wait":
            return Wait(float(value))
        if kind == "drive":
            ends = {
                end: self.name(keys, text, "parameter", parameters) for end, text in value.items()
            }
            return Drive(ends["to"], ends.get("from", ""))
        fields = value.get("fields", {})
        self.check_placeholders(keys, fields, parameters)
        return Call(kind, value["name"], value["type"], fields, self.file.place(keys))

    def sentence(self, keys: KeyPath, given: Any, parameters: Collection[str]) -> str:
        """A text, or one for each language. Empty where the catalogue's is to be used."""
        self.check_placeholders(keys, given, parameters)
        if isinstance(given, dict):
            given = given.get(self.scenario.language.code)
        return str(given or "").strip()

    def check_placeholders(self, keys: KeyPath, data: Any, parameters: Collection[str]) -> None:
        if isinstance(data, str):
            for name in PLACEHOLDER.findall(data):
                self.name(keys, name, "parameter", parameters)
        elif isinstance(data, dict | list):
            for item in data.values() if isinstance(data, dict) else data:
                self.check_placeholders(keys, item, parameters)

    def check_fact(self, keys: KeyPath, fact: str, parameters: dict[str, tuple[str, ...]]) -> None:
        """Try it with an object of the right type for each parameter."""
        self.check_placeholders(keys, fact, parameters)
        domain = self.scenario.domain
        objects = self.scenario.problem.objects
        samples = {
            name: next(
                (item for item in objects if domain.kinds_of(objects[item]) & set(types)), ""
            )
            for name, types in parameters.items()
        }
        try:
            if all(samples.values()):  # else the action never happens
                self.scenario.changed(add_facts=[filled(fact, samples)])
        except InputError as error:
            cause = str(error).partition(": ")[2] or str(error)
            raise self.file.error(keys, f"in {fact}: {cause}") from None

    def building(self, is_open_plan: bool) -> Building | None:
        world = self.file.data.get("world")
        if not world:
            return None
        hazards = (
            Hazard(**hazard | {"at": self.point(["world", "hazards", number], hazard["at"])})
            for number, hazard in enumerate(world.get("hazards", []))
        )
        start = self.name(["world", "start"], world["start"], "place", self.places)
        checked: dict[str, Any] = {"start": start, "hazards": tuple(hazards)}
        given = {key: value for key, value in world.items() if key != "floor_plan"}
        return Building(**given | checked, is_open_plan=is_open_plan)
