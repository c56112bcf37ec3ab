"""What a site takes from an Open-RMF building: names, lines of sight, and features to propose."""

import math
from collections.abc import Iterator
from itertools import permutations

from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from trust_planner.execution.closed_ways import short_cuts
from trust_planner.execution.geometry import Point, Segment
from trust_planner.execution.mapping import FloorPlan, Way
from trust_planner.execution.site_files import ProposedFeature, SiteSpec, phrase_for
from trust_planner.interop.rmf_building import Level, Line
from trust_planner.interop.rmf_graph import FleetGraph, crosses
from trust_planner.interop.route_graph import LEAST_COST
from trust_planner.scenario.site import MAX_POSTS

SIGHT = 15.0
"""Metres within which someone notices a robot, if no wall or door is between."""
STEP_ACROSS = 5.0
"""Metres of open floor between a place and another fleet's lane, which seem to join the two."""
MAX_SHORT_CUTS = 100
"""For each other graph."""


def building_site(fleet: FleetGraph, graph_file: str, start: str, goal: str) -> SiteSpec:
    graph = fleet.graph
    floors = {name: node.floor for name, node in graph.nodes.items()}
    wrong_ways = {
        (other, one): cost
        for (one, other), cost in graph.edges.items()
        if (other, one) not in graph.edges
    }
    features = [*_abilities(fleet, bool(wrong_ways)), *_other_fleets_lanes(fleet)]
    return SiteSpec(
        graph=graph,
        graph_file=graph_file,
        start=start,
        goal=goal,
        phrases=_phrases(fleet, has_floors=len(set(floors.values())) > 1),
        posts=dict(list(_sights(fleet))[:MAX_POSTS]),
        features=features,
        doors=fleet.doors,
        wrong_ways=wrong_ways,
        chargers=fleet.chargers,
        is_building=True,
    )


def floor_plan_of(fleet: FleetGraph) -> FloorPlan:
    def segments(lines: list[Line]) -> list[Segment]:
        return [
            Segment(*(Point(round(end.real, 2), round(end.imag, 2)) for end in line))
            for line in lines
        ]

    levels = fleet.building.levels
    return FloorPlan(
        walls={level.name: segments(level.walls) for level in levels},
        doors={level.name: segments(level.doors) for level in levels},
        labelled=tuple(fleet.named | fleet.cabins),
    )


def _places_on(fleet: FleetGraph, level: Level) -> dict[str, complex]:
    return {
        place: level.vertices[vertex].at
        for (floor, vertex), place in fleet.places.items()
        if floor == level.name
    }


def _phrases(fleet: FleetGraph, has_floors: bool) -> dict[str, str]:
    """A place without a name is called after the nearest that has one."""
    phrases = {}
    for level in fleet.building.levels:
        places = _places_on(fleet, level)
        on_level = f" on {level.name}" if has_floors else ""
        landmarks = {}
        for place in places:
            if place in fleet.named:
                is_repeated = list(fleet.named.values()).count(fleet.named[place]) > 1
                landmarks[place] = phrase_for(fleet.named[place]) + on_level * is_repeated
            elif place in fleet.cabins:
                landmarks[place] = f"the lift{on_level}"
        for place, at in places.items():
            distances = {name: abs(places[name] - at) for name in landmarks}
            nearest = min(distances, key=distances.__getitem__, default="")
            passage = (
                f"the passage near {landmarks[nearest]}" if nearest else f"a passage{on_level}"
            )
            phrases[place] = landmarks.get(place, passage)
    return phrases


def _sights(fleet: FleetGraph) -> Iterator[tuple[str, list[str]]]:
    """Each named place, and those that can be seen from it, the nearest first."""
    for level in fleet.building.levels:
        places = _places_on(fleet, level)
        for place in filter(fleet.named.__contains__, places):
            yield place, _in_sight(places[place], places, SIGHT, level.walls + level.doors)


def _in_sight(
    at: complex, places: dict[str, complex], metres: float, walls: list[Line]
) -> list[str]:
    near = sorted((abs(other - at), name) for name, other in places.items())
    names = [name for distance, name in near if distance <= metres]
    is_hidden = crosses(at, [places[name] for name in names], walls)
    return [name for name, hidden in zip(names, is_hidden, strict=True) if not hidden]


def _abilities(fleet: FleetGraph, has_one_way_lanes: bool) -> Iterator[ProposedFeature]:
    nodes = fleet.graph.nodes
    if any(nodes[one].floor != nodes[other].floor for one, other in fleet.graph.edges):
        edits = ["{action: ride, remove: true}"]
        yield ProposedFeature("rides_lifts", "I can take the lift by myself.", 0.4, edits)
    if fleet.doors:
        edits = ["{action: pass-door, remove: true}"]
        yield ProposedFeature("opens_doors", "I can get doors to open for me.", 0.4, edits)
    if has_one_way_lanes:
        moves = ["drive", "pass-door"] if fleet.doors else ["drive"]
        need = "(not (wrong-way ?from ?to))"
        edits = [f'{{action: {move}, drop_precondition: "{need}"}}' for move in moves]
        yield ProposedFeature("one_way_lanes", "Some of my lanes are one-way.", 0.2, edits)


def _other_fleets_lanes(fleet: FleetGraph) -> Iterator[ProposedFeature]:
    levels = fleet.building.levels
    for index in sorted({lane.graph for level in levels for lane in level.lanes} - {fleet.index}):
        costs: dict[Way, float] = {}
        for level in levels:
            costs |= _ways_along(fleet, level, index)
        ways = short_cuts(fleet.graph, set(), costs)[:MAX_SHORT_CUTS]
        if ways:
            description = f"I keep off the lanes of fleet {index}, which are for other robots."
            yield ProposedFeature.of_ways(
                f"keeps_off_graph_{index}", description, {way: costs[way] for way in ways}
            )


def _ways_along(fleet: FleetGraph, level: Level, index: int) -> dict[Way, float]:
    """From place to place by another graph's lanes alone, with the length of each.

    People do not know which way those lanes run.
    """
    places = _places_on(fleet, level)
    own = {frozenset(lane[:2]) for lane in level.lanes if lane.graph == fleet.index}
    lanes = {
        (lane.start, lane.end)
        for lane in level.lanes
        if lane.graph == index and frozenset(lane[:2]) not in own
    }
    if not (lanes and places):
        return {}
    at = [vertex.at for vertex in level.vertices]
    lengths = [max(LEAST_COST, abs(at[end] - at[start])) for start, end in lanes]
    matrix = csr_matrix((lengths, tuple(zip(*lanes, strict=True))), shape=(len(at), len(at)))
    ends = sorted({end for lane in lanes for end in lane})
    along = dijkstra(matrix, directed=False, indices=ends)[:, ends]
    entrances = [
        (place, column, abs(places[place] - at[end]))
        for column, end in enumerate(ends)
        for place in _in_sight(at[end], places, STEP_ACROSS, level.walls)
    ]
    costs: dict[Way, float] = {}
    for (origin, first, to_the_lane), (place, last, from_the_lane) in permutations(entrances, 2):
        across = to_the_lane + from_the_lane
        is_mostly_lane = across < along[first, last] < math.inf
        if is_mostly_lane and origin != place and (origin, place) not in fleet.graph.edges:
            cost = round(float(across + along[first, last]), 2)
            costs[origin, place] = min(cost, costs.get((origin, place), math.inf))
    return costs
