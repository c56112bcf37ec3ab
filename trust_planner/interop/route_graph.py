"""The route graphs of Nav2's route server: GeoJSON points, and directed edges between them."""

import json
import math
import re
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from trust_planner.errors import InputError, suggest
from trust_planner.files import check_printable, read_text

LEAST_COST = 0.01


class GraphNode(NamedTuple):
    id: str
    x: float
    y: float
    floor: str
    label: str
    """Its name in the graph, if it has one."""


class RouteGraph(NamedTuple):
    nodes: dict[str, GraphNode]
    """By their PDDL names."""
    edges: dict[tuple[str, str], float]
    """The cost of each."""
    frame: str = "map"

    def find(self, text: str) -> str:
        """The PDDL name of the node with this id or name."""
        known = {name: name for name in self.nodes} | {it.id: k for k, it in self.nodes.items()}
        if not (name := known.get(text.strip()) or known.get(_pddl_name(text))):
            raise InputError(f"the graph has no node '{text}'. {suggest(text, known)}")
        return name

    def length(self, one: str, other: str) -> float:
        a = self.nodes[one]
        b = self.nodes[other]
        return max(LEAST_COST, round(math.hypot(a.x - b.x, a.y - b.y), 2))


def read_route_graph(path: Path) -> RouteGraph:
    points: dict[str, GraphNode] = {}
    links = []
    frames = set()
    for number, feature in enumerate(_features(path), 1):
        where = f"{path}: feature {number}"
        try:
            given = feature["properties"]
            geometry = feature.get("geometry") or {}
            if geometry.get("type") != "Point":
                ends = _id(given["startid"]), _id(given["endid"])
                links.append((where, *ends, _number(given.get("cost") or 0)))
                continue
            if (key := _id(given["id"])) in points:
                raise InputError(f"{where}: the id {key} is taken. Give each node its own.")
            about = (given.get("metadata") or {}) | given
            floor, label = ("" if about.get(it) is None else _id(about[it]) for it in _ABOUT)
            check_printable(key + floor + label, where)
            x, y = map(_number, geometry["coordinates"][:2])
            points[key] = GraphNode(key, x, y, floor, " ".join(label.split()))
            frames.add(str(given.get("frame") or "map"))
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            cause = f"has no {error}" if isinstance(error, KeyError) else f"is ill-formed: {error}"
            remedy = "A node is a Point with an id; an edge has a startid and an endid."
            raise InputError(f"{where}: {cause}. {remedy}") from None
    if len(frames) != 1:
        found = ", ".join(sorted(frames)) or "no nodes"
        raise InputError(f"{path}: its nodes must be in one frame, but it has {found}.")
    names = _names(points)
    graph = RouteGraph({names[key]: it for key, it in points.items()}, {}, frames.pop())
    for where, start, end, cost in links:
        if missing := {start, end} - points.keys():
            raise InputError(f"{where}: no node has the id {min(missing)}.")
        if cost < 0:
            raise InputError(f"{where}: a cost cannot be below 0.")
        if start != end:
            ends = names[start], names[end]
            cost = cost or graph.length(*ends)  # Nav2's own graphs have 0 for none
            graph.edges[ends] = min(cost, graph.edges.get(ends, math.inf))
    return graph


_ABOUT = ("floor", "name")


def _features(path: Path) -> list[Any]:
    try:
        data = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is not JSON: {error}.") from None
    if not (isinstance(data, dict) and isinstance(data.get("features"), list)):
        raise InputError(f"{path}: is no route graph, as it has no list of `features`.")
    return list(data["features"])


def _id(value: Any) -> str:
    """GIS programs may write 3 as 3.0 or "3"."""
    if not isinstance(value, str | int | float):
        raise ValueError(f"{str(value)[:40]} is no number or text")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _number(value: Any) -> float:
    if not abs(number := float(value)) < 1e9:
        raise ValueError(f"{number} is out of range")
    return number


def _pddl_name(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text.lower()).strip("-")


def _names(points: dict[str, GraphNode]) -> dict[str, str]:
    """A node's own name where it is the only one so called, and else `n` and its id."""
    own = {key: _pddl_name(it.label) for key, it in points.items()}
    plain = {key: "n" + re.sub(r"[^\da-z]", lambda c: f"_{ord(c[0]):x}_", key) for key in points}
    counts = Counter([*own.values(), *plain.values(), "place", "object", "drive", "ride"])
    return {
        key: it if it[:1].isalpha() and counts[it] == 1 else plain[key] for key, it in own.items()
    }
