"""A domain, problem, scenario and mapping, made from a route graph."""

import json
import math
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from trust_planner.errors import NoPlanError
from trust_planner.execution.closed_ways import ClosedWays, least_costs
from trust_planner.interop.route_graph import GraphNode, RouteGraph

FILES = ("domain.pddl", "problem.pddl", "scenario.yaml", "mapping.yaml")


def site_files(
    graph: RouteGraph, graph_file: str, start: str, goal: str, closed: ClosedWays, keepout: str = ""
) -> dict[str, str]:
    """Each file's text. The mapping takes its places from `graph_file`, as the path is from it."""
    [costs] = least_costs(graph, closed.edges, [start])
    if math.isinf(costs[list(graph.nodes).index(goal)]):
        cause = "Edges run one way only"
        if closed.edges:
            cause += ", and none through a keep-out zone"
        raise NoPlanError(f"the graph has no way from {start} to {goal}. {cause}.")
    nodes = graph.nodes
    edges = [
        ("way" if nodes[one].floor == nodes[other].floor else "lift", one, other, cost)
        for (one, other), cost in graph.edges.items()
        if (one, other) not in closed.edges
    ]
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("site")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
    environment.filters["number"] = lambda number: f"{number:.6f}".rstrip("0").rstrip(".")
    given = {
        "graph_file": graph_file,
        "phrases": {name: _phrase(node) for name, node in nodes.items()},
        "edges": edges,
        "has_floors": any(node.floor != nodes[start].floor for node in nodes.values()),
        "start": start,
        "keepout": keepout,
        "goal": goal,
        "zones": closed.zones,
        "posts": {place: _in_sight_of(place, graph) for place in (start, goal)},
    }
    return {name: environment.get_template(f"{name}.jinja").render(given) for name in FILES}


def _in_sight_of(place: str, graph: RouteGraph) -> list[str]:
    """A guess: the place itself, and its neighbours on the same floor."""
    floor = graph.nodes[place].floor
    neighbours = (other for one, other in graph.edges if one == place)
    return [place, *(other for other in neighbours if graph.nodes[other].floor == floor)]


def _phrase(node: GraphNode) -> str:
    words = node.label.replace("_", " ")
    if not words:
        return f"point {node.id}"
    return f"the {words}" if words.islower() and not words.startswith("the ") else words
