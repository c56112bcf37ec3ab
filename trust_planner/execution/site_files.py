"""A domain, problem, scenario and mapping, made from a route graph."""

import json
import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from trust_planner.errors import NoPlanError
from trust_planner.execution.closed_ways import ClosedWays, least_costs
from trust_planner.execution.mapping import Way
from trust_planner.interop.route_graph import RouteGraph

FILES = ("domain.pddl", "problem.pddl", "scenario.yaml", "mapping.yaml")
FLOOR_PLAN_FILE = "floor-plan.json"


class ProposedFeature(NamedTuple):
    name: str
    description: str
    prior: float
    edits: Sequence[str]
    """Each as YAML."""

    @classmethod
    def of_ways(cls, name: str, description: str, ways: Mapping[Way, float]) -> "ProposedFeature":
        """Whoever does not know it takes these ways to be open, at these costs."""
        edits = []
        for (one, other), cost in ways.items():
            edits.append(f"add_fact: (way {one} {other})")
            edits.append(f"set_value: (= (effort {one} {other}) {_number(cost)})")
        return cls(name, description, 0.2, edits)


@dataclass(frozen=True, kw_only=True)
class SiteSpec:
    """Its paths are from the folder that is written."""

    graph: RouteGraph
    graph_file: str
    start: str
    goal: str
    phrases: Mapping[str, str]
    """Of every place."""
    posts: Mapping[str, Sequence[str]]
    """What can be seen from each place that may have one."""
    features: Sequence[ProposedFeature] = ()
    closed: Collection[Way] = ()
    """The graph's edges that cross a keep-out zone."""
    keepout: Mapping[str, str] = field(default_factory=dict)
    """The mask's file, by its floor."""
    doors: Collection[Way] = ()
    wrong_ways: Mapping[Way, float] = field(default_factory=dict)
    """Against a one-way lane, with their costs."""
    chargers: Sequence[str] = ()
    is_building: bool = False
    """Its costs are metres, and it has a floor plan."""


def graph_site(
    graph: RouteGraph, graph_file: str, start: str, goal: str, closed: ClosedWays
) -> SiteSpec:
    phrases = {
        name: phrase_for(node.label) or f"point {node.id}" for name, node in graph.nodes.items()
    }
    features = []
    for number, ways in enumerate(closed.zones, 1):
        one, other = next(iter(ways))
        description = f"I must keep out of the area between {phrases[one]} and {phrases[other]}."
        features.append(ProposedFeature.of_ways(f"keeps_out_{number}", description, ways))
    return SiteSpec(
        graph=graph,
        graph_file=graph_file,
        start=start,
        goal=goal,
        phrases=phrases,
        posts={place: _in_sight_of(place, graph) for place in (start, goal)},
        features=features,
        closed=closed.edges,
    )


def site_files(site: SiteSpec) -> dict[str, str]:
    """Each file's text."""
    graph = site.graph
    [costs] = least_costs(graph, set(site.closed), [site.start])
    if math.isinf(costs[list(graph.nodes).index(site.goal)]):
        cause = "Edges run one way only"
        if site.is_building:
            cause = "Look for a one-way lane, a gap between lanes, or a lift that no lane enters"
        elif site.closed:
            cause += ", and none through a keep-out zone"
        raise NoPlanError(f"the graph has no way from {site.start} to {site.goal}. {cause}.")
    edges = [
        (_predicate(site, way), *way, cost)
        for way, cost in {**graph.edges, **site.wrong_ways}.items()
        if way not in site.closed
    ]
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("site")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(quoted=_quoted, name=_name, number=_number)
    given = vars(site) | {
        "edges": edges,
        "is_in_metres": site.is_building or graph.costs_are_lengths,
        "has_floors": len({node.floor for node in graph.nodes.values()}) > 1,
        "floor_plan_file": FLOOR_PLAN_FILE,
    }
    return {name: environment.get_template(f"{name}.jinja").render(given) for name in FILES}


def phrase_for(label: str) -> str:
    words = label.replace("_", " ")
    is_numbered = bool(re.search(r" \d+$", words))  # as in "room 12"
    needs_article = words.islower() and not (is_numbered or words.startswith("the "))
    return f"the {words}" if needs_article else words


def _predicate(site: SiteSpec, way: Way) -> str:
    one, other = way
    if site.graph.nodes[one].floor != site.graph.nodes[other].floor:
        return "lift"
    return "door" if way in site.doors or (other, one) in site.doors else "way"


def _in_sight_of(place: str, graph: RouteGraph) -> list[str]:
    """A guess: the place itself, and its neighbours on the same floor."""
    floor = graph.nodes[place].floor
    neighbours = (other for one, other in graph.edges if one == place)
    return [place, *(other for other in neighbours if graph.nodes[other].floor == floor)]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _name(name: str) -> str:
    """In quotes where YAML would read it as something else, as it does `no`."""
    return name if yaml.load(name, yaml.CSafeLoader) == name else _quoted(name)


def _number(number: float) -> str:
    return f"{number:.6f}".rstrip("0").rstrip(".")
