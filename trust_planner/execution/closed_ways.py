"""The ways that look open on a map, and that a keep-out mask closes to the robot."""

from collections import defaultdict
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from trust_planner.execution.mapping import Way
from trust_planner.interop.route_graph import LEAST_COST, GraphNode, Position, RouteGraph
from trust_planner.policies.model import Array
from trust_planner.policies.sources.occupancy import FREE, OCCUPIED, OccupancyMap

NEIGHBOURS = 10
HALF_WIDTH = 0.2
"""Metres of free floor on each side of a way that looks open."""
SHORT_CUT = 0.9
"""A way matters if it costs under this share of the robot's own."""
ON_THE_LINE = 1.02
"""A node lies between two others if the way through it is at most so many times as long."""
MAX_ZONES = 32
MAX_WAYS = 16


class ClosedWays(NamedTuple):
    edges: set[Way]
    """Those of the graph that cross a zone."""
    zones: list[dict[Way, float]]
    """For each zone its short cuts and their costs, the greatest savings first."""


def closed_ways(
    graph: RouteGraph, floor: str, plan: OccupancyMap, mask: OccupancyMap
) -> ClosedWays:
    nodes = {name: node for name, node in graph.nodes.items() if node.floor == floor}
    zones = ndimage.label(mask.cells >= OCCUPIED, np.ones((3, 3)))[0]
    is_free = (plan.cells >= FREE) & (plan.cells < OCCUPIED) & ~plan.unseen

    def crossed(way: Way) -> list[int]:
        along = _along(mask, zones, graph.line(*way), 0.0)
        return list(np.unique(along[along > 0]))

    edges = {way: cost for way, cost in graph.edges.items() if nodes.keys() >= set(way)}
    closed = {way for way in edges if crossed(way)}
    per_metre = median([cost / graph.length(*way) for way, cost in edges.items()] or [1.0])
    costs = {
        way: edges.get(way) or max(LEAST_COST, round(per_metre * graph.length(*way), 2))
        for way in sorted(closed | (_neighbours(nodes) - edges.keys()))
        if len(crossed(way)) == 1 and _along(plan, is_free, graph.line(*way), HALF_WIDTH).all()
    }
    by_zone: dict[int, dict[Way, float]] = defaultdict(dict)
    for way in short_cuts(graph, closed, costs):
        [zone] = crossed(way)
        if len(by_zone[zone]) < MAX_WAYS:
            by_zone[zone][way] = costs[way]
    return ClosedWays(closed, list(by_zone.values())[:MAX_ZONES])


def least_costs(graph: RouteGraph, closed: set[Way], origins: list[str]) -> Array:
    """A row for each origin, and a column for each node."""
    index = {name: number for number, name in enumerate(graph.nodes)}
    edges = {way: cost for way, cost in graph.edges.items() if way not in closed}
    rows = [index[origin] for origin, _ in edges]
    columns = [index[destination] for _, destination in edges]
    matrix = csr_matrix((list(edges.values()), (rows, columns)), shape=(len(index), len(index)))
    return np.asarray(dijkstra(matrix, indices=[index[origin] for origin in origins]))


def short_cuts(graph: RouteGraph, closed: set[Way], costs: dict[Way, float]) -> list[Way]:
    """Those of these ways that are much cheaper than the graph's own, the best first."""
    origins = list(dict.fromkeys(one for one, _ in costs))
    rows = dict(zip(origins, least_costs(graph, closed, origins) if origins else (), strict=True))
    index = {name: number for number, name in enumerate(graph.nodes)}
    shares = {way: cost / rows[way[0]][index[way[1]]] for way, cost in costs.items()}
    return sorted((way for way in costs if shares[way] < SHORT_CUT), key=shares.__getitem__)


def _neighbours(nodes: dict[str, GraphNode]) -> set[Way]:
    """Pairs that lie near each other, with no third node on the line between them."""
    names = list(nodes)
    points = np.array([(node.x, node.y) for node in nodes.values()])
    _, nearest = KDTree(points).query(points, k=range(1, min(NEIGHBOURS + 1, len(names)) + 1))
    pairs = set()
    for number, neighbours in enumerate(nearest):
        around = points[neighbours]
        distances = np.linalg.norm(around[:, None] - around, axis=2)
        from_here = distances[0]  # a node is its own nearest neighbour
        is_on_the_line = from_here + distances <= ON_THE_LINE * from_here[:, None]
        has_only_its_ends = is_on_the_line.sum(axis=1) <= 2
        others = [other for other in neighbours[has_only_its_ends] if other != number]
        pairs |= {(names[number], names[other]) for other in others}
    return pairs | {(other, one) for one, other in pairs}


def _along(grid: OccupancyMap, values: Array, line: list[Position], margin: float) -> Array:
    """The values under a line and beside it; 0 outside the grid."""
    legs = pairwise(complex(*position) for position in line)
    return np.concatenate([_along_leg(grid, values, start, end, margin) for start, end in legs])


def _along_leg(
    grid: OccupancyMap, values: Array, start: complex, end: complex, margin: float
) -> Array:
    """Points are complex numbers here, so that multiplying by 1j turns them to the left."""
    count = min(2 + int(2 * abs(end - start) / grid.resolution), 100_000)
    side = 1j * margin * (end - start) / max(abs(end - start), 1e-9)
    points = (np.linspace(start, end, count) + side * np.array([[-1], [0], [1]])).ravel()
    rows, columns = grid.pixel(points.real, points.imag)
    inside = (rows >= 0) & (rows < len(values)) & (columns >= 0) & (columns < values.shape[1])
    return np.where(inside, values[rows * inside, columns * inside], 0)
