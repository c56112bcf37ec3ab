"""One fleet's graph of an Open-RMF building, as a route graph with what the building adds to it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trust_planner.errors import InputError
from trust_planner.interop.rmf_building import Level, Line, RmfBuilding
from trust_planner.interop.route_graph import RouteGraph, route_graph_of

LIFT_COST = 15.0
"""Metres that a robot could drive while it calls a lift and its doors move. The height is added."""
IDS_ON_A_LEVEL = 100_000
"""A node's id is its vertex's index, plus this for each level below. No file has more vertices."""
_TAKEN_NAMES = ("", "charge", "charged", "charger", "door", "lift", "pass-door", "pass_door")
"""The domain has these, so a place that is called so gets its level added."""

Way = tuple[str, str]


@dataclass(frozen=True)
class FleetGraph:
    building: RmfBuilding
    index: int
    geojson: dict[str, Any]
    """In the form of Nav2's route server."""
    graph: RouteGraph
    places: dict[tuple[str, int], str]
    """By level and vertex."""
    named: dict[str, str]
    """The building's own name of each place that has one."""
    cabins: dict[str, str]
    """The lift in which each such place is."""
    chargers: list[str]
    doors: set[Way]

    def find(self, text: str) -> str:
        having = [place for place, name in self.named.items() if name == text.strip()]
        if len(having) > 1:
            raise InputError(f"several places are called '{text}'. Name {' or '.join(having)}.")
        for level in self.building.levels:
            for lane in level.lanes if not having else ():
                if text.strip() in (level.vertices[lane.start].name, level.vertices[lane.end].name):
                    raise InputError(f"'{text}' is on graph {lane.graph}, not on {self.index}.")
        return having[0] if having else self.graph.find(text)


def fleet_graph(building: RmfBuilding, index: int | None) -> FleetGraph:
    """Without an index, the building must have only one graph."""
    graphs = sorted({lane.graph for level in building.levels for lane in level.lanes})
    if index is None and len(graphs) == 1:
        [index] = graphs
    if index is None or index not in graphs:
        listed = ", ".join(map(str, graphs))
        raise InputError(f"{building.path}: has lanes of the graphs {listed}. Name one: --graph N.")
    ids = {
        (level.name, vertex): number * IDS_ON_A_LEVEL + vertex
        for number, level in enumerate(building.levels)
        for vertex in _vertices_on(level, index)
    }
    levels = {level.name: level for level in building.levels}
    vertices = {key: levels[key[0]].vertices[key[1]] for key in ids}
    cabins = _cabins(building, index)
    uses = Counter(vertex.name.lower() for vertex in vertices.values())
    features = []
    for key, vertex in vertices.items():
        level, number = key
        name = vertex.name or cabins.get(key, "")
        if uses[vertex.name.lower()] > 1 or vertex.name.lower() in _TAKEN_NAMES:
            name = f"{name} {level}" if name else f"{level} {number}"
        features.append(_node(ids[key], vertex.at, name, level))
    edges = [(ids[start], ids[end], 0.0) for start, end in _ways(building, index)]
    for start, end in permutations(cabins, 2):
        if cabins[start] == cabins[end]:
            height = abs(levels[start[0]].elevation - levels[end[0]].elevation)
            edges.append((ids[start], ids[end], round(LIFT_COST + height, 2)))
    first_id = len(levels) * IDS_ON_A_LEVEL
    features += [_edge(number, *edge) for number, edge in enumerate(edges, first_id)]
    geojson = {"type": "FeatureCollection", "name": "graph", "features": features}
    graph = route_graph_of(geojson, building.path)
    by_id = {node.id: name for name, node in graph.nodes.items()}
    places = {key: by_id[str(node_id)] for key, node_id in ids.items()}
    return FleetGraph(
        building=building,
        index=index,
        geojson=geojson,
        graph=graph,
        places=places,
        named={places[key]: vertex.name for key, vertex in vertices.items() if vertex.name},
        cabins={places[key]: lift for key, lift in cabins.items()},
        chargers=[places[key] for key, vertex in vertices.items() if vertex.is_charger],
        doors={
            (places[start], places[end])
            for start, end in _ways(building, index)
            if crosses(vertices[start].at, [vertices[end].at], levels[start[0]].doors)[0]
        },
    )


def crosses(start: complex, ends: Sequence[complex], lines: Sequence[Line]) -> NDArray[np.bool_]:
    """For each end, whether the straight way there meets any of the lines."""
    ways = np.array(ends, complex).reshape(-1, 1) - start
    first, second = np.array(lines, complex).reshape(-1, 2).T - start
    along = second - first

    def cross(one: Any, other: Any) -> Any:
        return (one.conjugate() * other).imag

    # Each must have the other's ends on its two sides. The start is now at 0.
    parts_the_line = cross(ways, first) * cross(ways, second) <= 0
    parts_the_way = cross(along, -first) * cross(along, ways - first) <= 0
    is_parallel = cross(ways, along) == 0
    return np.asarray((parts_the_line & parts_the_way & ~is_parallel).any(axis=1))


def _vertices_on(level: Level, index: int) -> list[int]:
    return sorted({end for lane in level.lanes if lane.graph == index for end in lane[:2]})


def _ways(building: RmfBuilding, index: int) -> Iterator[tuple[tuple[str, int], tuple[str, int]]]:
    for level in building.levels:
        for lane in level.lanes:
            if lane.graph == index and lane.start != lane.end:
                yield (level.name, lane.start), (level.name, lane.end)
                if lane.is_two_way:
                    yield (level.name, lane.end), (level.name, lane.start)


def _cabins(building: RmfBuilding, index: int) -> dict[tuple[str, int], str]:
    """On each level that a lift serves, the vertex of this graph that is nearest its middle."""
    cabins = {}
    for level in building.levels:
        for lift in building.lifts:
            inside = [
                (abs(level.vertices[vertex].at - lift.centre), vertex)
                for vertex in _vertices_on(level, index)
                if lift.holds(level.vertices[vertex].at)
            ]
            if inside and level.name in lift.levels:
                cabins[level.name, min(inside)[1]] = lift.name
    return cabins


def _node(node_id: int, at: complex, name: str, floor: str) -> dict[str, Any]:
    properties = {"id": node_id, "frame": "map", "metadata": {"name": name, "floor": floor}}
    geometry = {"type": "Point", "coordinates": [round(at.real, 3), round(at.imag, 3)]}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def _edge(edge_id: int, start_id: int, end_id: int, cost: float) -> dict[str, Any]:
    properties: dict[str, Any] = {"id": edge_id, "startid": start_id, "endid": end_id}
    if cost:
        properties |= {"cost": cost, "overridable": False}
    return {"type": "Feature", "properties": properties, "geometry": {"type": "MultiLineString"}}
