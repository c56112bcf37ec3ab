"""The part of a relaxed graph that one model's best plans pass, with a vertex for each label."""

from typing import NamedTuple

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.planning.kernels.compiled import (
    INFINITE,
    Flags,
    Ints,
    Records,
    as_int64,
    helper,
    kernel,
    records,
)
from trust_planner.planning.kernels.heap import ABSENT, Heap, pop, push
from trust_planner.planning.kernels.labels import (
    NO_VERTEX,
    ArcArrays,
    Labels,
    follow_arc,
    label_for,
)

# wasted: the least waste on the way here. parent: the last edge of that way.
VERTEX = records(label=np.int32, parent=np.int32, wasted=np.int64)
VERTEX_EDGE = records(source=np.int32, target=np.int32, arc=np.int32, waste=np.int64)


class Subgraph(NamedTuple):
    vertices: Records
    levels: Floats  # by vertex: those of the least wasteful way there. The last row is scratch
    edges: Records
    open_list: Heap
    sizes: Ints  # how many vertices there are, and how many edges


@helper
def _key(wasted: int, goes_straight_on: bool) -> int:
    """Less waste comes first. The tie-break follows each vertex to the goal before the next."""
    return 2 * wasted + (0 if goes_straight_on else 1)


@helper
def _goes_straight_on(key: int) -> bool:
    return key % 2 == 0


@helper
def _add_vertex(found: Labels, subgraph: Subgraph, label: int) -> None:
    number = subgraph.sizes[0]
    subgraph.sizes[0] += 1
    subgraph.vertices[number].label = label
    subgraph.vertices[number].wasted = INFINITE
    subgraph.open_list.places[number] = ABSENT
    found.labels[label].vertex = number


@helper
def _expand(
    graph: ArcArrays, allowed: Flags, found: Labels, subgraph: Subgraph, number: int, slack: int
) -> None:
    vertex = subgraph.vertices[number]
    label = found.labels[vertex.label]
    after = subgraph.levels[-1]
    has_way_on = False
    for arc in range(graph.spans[label.node].first, graph.spans[label.node].end):
        if subgraph.sizes[0] == len(subgraph.vertices) or subgraph.sizes[1] == len(subgraph.edges):
            return
        if not allowed[graph.arcs[arc].move]:
            continue
        reached, waste = follow_arc(graph, found, label, arc, subgraph.levels[number], after)
        wasted = vertex.wasted + waste
        if wasted > slack:
            continue
        if found.labels[reached].vertex == NO_VERTEX:
            _add_vertex(found, subgraph, reached)
        target = as_int64(found.labels[reached].vertex)
        successor = subgraph.vertices[target]
        goes_straight_on = waste == 0 and not has_way_on
        has_way_on |= goes_straight_on
        is_open = subgraph.open_list.places[target] != ABSENT
        wins_tie = wasted == successor.wasted and is_open and goes_straight_on
        if wasted < successor.wasted or wins_tie:
            successor.wasted = wasted
            successor.parent = subgraph.sizes[1]
            for resource in range(len(after)):
                subgraph.levels[target, resource] = after[resource]
            push(subgraph.open_list, _key(wasted, goes_straight_on), target)
        edge = subgraph.edges[subgraph.sizes[1]]
        subgraph.sizes[1] += 1
        edge.source = number
        edge.target = target
        edge.arc = arc
        edge.waste = waste


@kernel
def find_near_optimal(
    graph: ArcArrays,
    allowed: Flags,
    found: Labels,
    subgraph: Subgraph,
    start: int,
    slack: int,
    most: int,
) -> int:
    """Dijkstra on waste, until about `most` vertices are expanded. Vertex 0 has its levels set.

    Returns the vertex at which the first of the least wasteful plans ends, or NO_VERTEX.
    """
    open_list = subgraph.open_list
    _add_vertex(found, subgraph, label_for(found, start, subgraph.levels[0]))
    subgraph.vertices[0].parent = -1
    subgraph.vertices[0].wasted = 0
    push(open_list, as_int64(0), as_int64(0))
    expanded = 0
    first_goal = NO_VERTEX
    while open_list.size[0]:
        has_plan = first_goal != NO_VERTEX
        if has_plan and expanded >= most and not _goes_straight_on(open_list.keys[0]):
            break
        number = pop(open_list)
        expanded += 1
        if found.labels[subgraph.vertices[number].label].steps == 0:
            first_goal = first_goal if has_plan else as_int64(number)
        else:
            _expand(graph, allowed, found, subgraph, number, slack)
    for number in range(subgraph.sizes[0]):
        found.labels[subgraph.vertices[number].label].vertex = NO_VERTEX
    return first_goal
