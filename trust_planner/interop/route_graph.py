"""The route graphs of Nav2's route server: GeoJSON points, and directed edges between them."""

import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from trust_planner.errors import InputError, suggest
from trust_planner.files import check_printable, read_text

LEAST_COST = 0.01

Position = tuple[float, float]

_STRAIGHT = 0.005
"""Metres. A vertex of a line is no bend unless it makes the line longer by more than this."""
_LONGEST_EDGE_IN_DEGREES = 0.05
"""As metres no graph has only such short edges. As degrees this is several kilometres."""
_GEOGRAPHIC_CRS = re.compile(r"CRS:?(84|83|27)|EPSG\D+(0/)?4\d{3}$", re.IGNORECASE)
_USED_PROPERTIES = {
    "id",
    "fid",
    "frame",
    "name",
    "floor",
    "metadata",
    "startid",
    "endid",
    "cost",
    "overridable",
    "speed_limit",
}
_RESERVED_NAMES = ("place", "object", "drive", "ride")


class GraphNode(NamedTuple):
    id: str
    x: float
    y: float
    floor: str
    label: str
    """Its name in the graph, if it has one."""


@dataclass(frozen=True)
class RouteGraph:
    nodes: dict[str, GraphNode]
    """By their PDDL names."""
    edges: dict[tuple[str, str], float]
    """The cost of each."""
    frame: str = "map"
    bends: dict[tuple[str, str], tuple[Position, ...]] = field(default_factory=dict)
    """For each edge, the points that its line passes between its ends."""
    notes: list[str] = field(default_factory=list)
    """What the file says that is not used, or that Nav2 reads differently."""

    def find(self, text: str) -> str:
        """The PDDL name of the node with this id or name."""
        known = {name: name for name in self.nodes}
        known |= {node.id: name for name, node in self.nodes.items()}
        name = known.get(_text(text)) or known.get(_pddl_name(_text(text)))
        if not name:
            raise InputError(f"the graph has no node '{text}'. {suggest(text, known)}")
        return name

    def line(self, start: str, end: str) -> list[Position]:
        """From one node to another: along their edge, or straight if they have none."""
        bends = self.bends.get((start, end), ())
        return [_position(self.nodes[start]), *bends, _position(self.nodes[end])]

    def length(self, start: str, end: str) -> float:
        return _length(self.line(start, end))

    @property
    def costs_are_lengths(self) -> bool:
        return all(cost == round(self.length(*ends), 2) for ends, cost in self.edges.items())


class _Edge(NamedTuple):
    """An edge as the file has it."""

    where: str
    start_id: str
    end_id: str
    cost: float
    """0 for none, as in Nav2's own graphs."""
    overridable: bool | None
    speed_share: float
    lines: list[list[Position]]


def read_route_graph(path: Path) -> RouteGraph:
    return route_graph_of(_feature_collection(path), path)


def route_graph_of(collection: Mapping[str, Any], path: Path) -> RouteGraph:
    """From GeoJSON that has been parsed. Errors name `path`."""
    nodes: dict[str, GraphNode] = {}
    edges: list[_Edge] = []
    frames = set()
    unused = set()
    for number, feature in enumerate(collection["features"], 1):
        where = f"{path}: feature {number}"
        try:
            properties = _properties(feature)
            geometry = feature.get("geometry") or {}
            unused |= properties.keys() - _USED_PROPERTIES
            if geometry.get("type") not in ("Point", "MultiPoint"):
                edges.append(_edge(properties, geometry, where))
                continue
            node = _node(properties, geometry, where)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            cause = f"has no {error}" if isinstance(error, KeyError) else f"is ill-formed: {error}"
            remedy = "A node is a Point with an id; an edge has a startid and an endid."
            raise InputError(f"{where}: {cause}. {remedy}") from None
        if node.id in nodes:
            raise InputError(f"{where}: the id {node.id} is taken. Give each node its own.")
        nodes[node.id] = node
        frames.add(str(properties.get("frame") or "map"))
    if len(frames) != 1:
        found = ", ".join(sorted(frames)) or "no nodes"
        raise InputError(f"{path}: its nodes must be in one frame, but it has {found}.")
    graph = _connected(nodes, edges, frames.pop())
    _refuse_degrees(collection, graph, path)
    graph.notes.extend(_notes(edges, unused))
    return graph


def _feature_collection(path: Path) -> dict[str, Any]:
    try:
        data = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is not JSON: {error}.") from None
    if not (isinstance(data, dict) and isinstance(data.get("features"), list)):
        raise InputError(f"{path}: is no route graph, as it has no list of `features`.")
    return data


def _properties(feature: Mapping[str, Any]) -> dict[str, Any]:
    """With those of its `metadata`. GIS programs write null where a feature has no value."""
    properties = feature["properties"]
    entries = [*(properties.get("metadata") or {}).items(), *properties.items()]
    return {key: value for key, value in entries if value not in (None, "", {}, [])}


def _node(properties: Mapping[str, Any], geometry: Mapping[str, Any], where: str) -> GraphNode:
    coordinates = geometry["coordinates"]
    if geometry["type"] == "MultiPoint":
        (coordinates,) = coordinates
    node_id = _text(properties["id"])
    floor = _text(properties.get("floor", ""))
    label = _text(properties.get("name", ""))
    check_printable(node_id + floor + label, where)
    x, y = _coordinates(coordinates)
    return GraphNode(node_id, x, y, floor, " ".join(label.split()))


def _edge(properties: Mapping[str, Any], geometry: Mapping[str, Any], where: str) -> _Edge:
    lines = geometry.get("coordinates") or []
    if geometry.get("type") == "LineString":
        lines = [lines]
    cost = _number(properties.get("cost", 0))
    if cost < 0:
        raise InputError(f"{where}: a cost cannot be below 0.")
    # Nav2's scorer takes a share of the top speed, and its speed operation a percentage.
    speed_limit = _number(properties.get("speed_limit", 1))
    if not 0 < speed_limit <= 100:
        raise InputError(f"{where}: a speed_limit is a share up to 1, or a percentage up to 100.")
    return _Edge(
        where=where,
        start_id=_text(properties["startid"]),
        end_id=_text(properties["endid"]),
        cost=cost,
        overridable=_truth(properties["overridable"]) if "overridable" in properties else None,
        speed_share=speed_limit if speed_limit <= 1 else speed_limit / 100,
        lines=[[_coordinates(vertex) for vertex in line] for line in lines if line],
    )


def _connected(nodes: dict[str, GraphNode], edges: Sequence[_Edge], frame: str) -> RouteGraph:
    """Of several edges from one node to another, the cheapest is kept."""
    names = _pddl_names(nodes)
    graph = RouteGraph({names[node_id]: node for node_id, node in nodes.items()}, {}, frame)
    for edge in edges:
        if missing := {edge.start_id, edge.end_id} - nodes.keys():
            raise InputError(f"{edge.where}: no node has the id {min(missing)}.")
        if edge.start_id == edge.end_id:
            continue
        start = _position(nodes[edge.start_id])
        end = _position(nodes[edge.end_id])
        bends = _bends(edge.lines, start, end)
        cost = edge.cost
        if edge.overridable or not cost:
            cost = round(_length([start, *bends, end]) / edge.speed_share, 2)
        ends = names[edge.start_id], names[edge.end_id]
        if cost < graph.edges.get(ends, math.inf):
            graph.edges[ends] = cost
            graph.bends[ends] = bends
    return graph


def _bends(lines: Sequence[list[Position]], start: Position, end: Position) -> tuple[Position, ...]:
    """The parts of a line may come in any order, and each may be drawn in either direction."""
    remaining = list(lines)
    vertices: list[Position] = []
    while remaining:
        tip = vertices[-1] if vertices else start
        directed = [(line, step) for line in remaining for step in (1, -1)]
        line, step = min(directed, key=lambda pair: math.dist(tip, pair[0][:: pair[1]][0]))
        remaining.remove(line)
        vertices += line[::step]
    # The nodes take the place of the line's own ends, which are often drawn a little off.
    kept = [start]
    for vertex, following in pairwise([*vertices[1:-1], end]):
        detour = math.dist(kept[-1], vertex) + math.dist(vertex, following)
        if detour - math.dist(kept[-1], following) > _STRAIGHT:
            kept.append(vertex)
    return tuple(kept[1:])


def _refuse_degrees(collection: Mapping[str, Any], graph: RouteGraph, path: Path) -> None:
    """Nav2 takes coordinates as metres. GeoJSON with no `crs` is in degrees by RFC 7946."""
    remedy = "Export the graph in the metres of the robot's map"
    crs = re.findall(r'"name": "([^"]*)"', json.dumps(collection.get("crs")))
    if geographic := [name for name in crs if _GEOGRAPHIC_CRS.search(name)]:
        raise InputError(
            f"{path}: its coordinates are degrees of longitude and latitude ({geographic[0]}). "
            f"{remedy}; or, if they are metres already, remove its `crs`."
        )
    spans = [
        math.dist(_position(graph.nodes[start]), _position(graph.nodes[end]))
        for start, end in graph.edges
    ]
    if 0 < max(spans, default=0) < _LONGEST_EDGE_IN_DEGREES:
        raise InputError(
            f"{path}: its coordinates seem to be degrees of longitude and latitude, since its "
            f"longest edge measures {max(spans):.2g}. {remedy}."
        )


def _notes(edges: Sequence[_Edge], unused: set[str]) -> list[str]:
    notes = []
    if overridden := sum(bool(edge.cost and edge.overridable) for edge in edges):
        notes.append(f"Overridable edges whose cost gives way to their length: {overridden}.")
    if unmarked := sum(bool(edge.cost) and edge.overridable is None for edge in edges):
        notes.append(
            f"Edges with a cost and no `overridable`: {unmarked}. Their cost is used here; "
            "Nav2 uses it only with `overridable: false`."
        )
    if unused:
        notes.append(f"Properties that are not used: {', '.join(map(repr, sorted(unused)))}.")
    return notes


def _position(node: GraphNode) -> Position:
    return node.x, node.y


def _length(line: Sequence[Position]) -> float:
    metres = sum(math.dist(start, end) for start, end in pairwise(line))
    return max(LEAST_COST, round(metres, 2))


def _coordinates(values: Sequence[Any]) -> Position:
    x, y = values[:2]
    return _number(x), _number(y)


def _text(value: Any) -> str:
    """GIS programs may write 3 as 3.0 or "3", and macOS writes an accent apart from its letter."""
    if not isinstance(value, str | int | float):
        raise ValueError(f"{str(value)[:40]} is no number or text")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return unicodedata.normalize("NFC", str(value)).strip()


def _number(value: Any) -> float:
    number = float(value)
    if not abs(number) < 1e9:
        raise ValueError(f"{number} is out of range")
    return number


def _truth(value: Any) -> bool:
    """A GIS table without a column type for truth values holds 0 and 1, or words."""
    word = _text(value).lower()
    if word not in ("true", "false", "1", "0"):
        raise ValueError(f"{word[:40]} is neither true nor false")
    return word in ("true", "1")


def _pddl_name(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")


def _pddl_names(nodes: Mapping[str, GraphNode]) -> dict[str, str]:
    """By id: a node's own name where it is the only one so called, and else `n` and its id."""
    by_label = {node_id: _pddl_name(node.label) for node_id, node in nodes.items()}
    by_id = {node_id: "n" + re.sub(r"[^\da-z]", _escaped, node_id) for node_id in nodes}
    uses = Counter([*by_label.values(), *by_id.values(), *_RESERVED_NAMES])
    return {
        node_id: name if name[:1].isalpha() and uses[name] == 1 else by_id[node_id]
        for node_id, name in by_label.items()
    }


def _escaped(character: re.Match[str]) -> str:
    return f"_{ord(character[0]):x}_"
