"""h(m, s), for the states that lie on candidate plans and no others.

A query is an A* search that goes on to the cost bound, then passes what it found backwards. Each
state keeps a lower bound on h, and the cost up to which all plans from it are *covered*: known,
with the exact h of every state on them. Later queries stop at covered states.
"""

from typing import NamedTuple

import numpy as np

from trust_planner.planning.kernels.abstraction import Heuristic, estimate
from trust_planner.planning.kernels.candidates import slack_of
from trust_planner.planning.kernels.compiled import (
    DONE,
    FULL,
    INFINITE,
    PAUSED,
    WORK_BETWEEN_PAUSES,
    Ints,
    Record,
    Records,
    as_int64,
    helper,
    kernel,
    records,
)
from trust_planner.planning.kernels.graph import (
    GOAL,
    UNEXPANDED,
    GraphArrays,
    PackedTask,
    cost_of,
    expand,
)
from trust_planner.planning.kernels.heap import ABSENT, Heap, pop, push

_i32 = np.int32
_i64 = np.int64
# h: a lower bound until it is exact. steps: the fewest of a cheapest plan.
# visit: only valid if that visit names this node.
NODE = records(h=_i64, covered=_i64, steps=_i32, visit=_i32, first_sum=_i32, sums=_i32)
# spent: the cost from the root. first_link: -1 ends the list; UNOPENED if it was not expanded.
VISIT = records(spent=_i64, to_go=_i64, node=_i32, first_link=_i32)
LINK = records(source=_i32, move=_i32, next=_i32)
PROGRESS = records(root=_i64, visits=_i64, bound=_i64, known_nodes=_i64, work=_i64)
UNOPENED = -2


class Query(NamedTuple):
    """The scratch space of `cover`, which lets it go on after a pause."""

    visits: Records
    links: Records  # the edges between visits, in a list for each target
    heap: Heap
    progress: Records  # one record


@helper
def is_exact(node: Record) -> bool:
    exact: bool = node.h <= node.covered
    return exact


@kernel
def estimate_nodes(
    graph: GraphArrays, nodes: Records, heuristic: Heuristic, first: int, fresh: int
) -> None:
    """Raise the bounds of the nodes from `first` on. Those from `fresh` on are new."""
    for index in range(first, graph.states.size[0]):
        node = nodes[index]
        if index >= fresh:
            node.h = 0
            node.covered = -1
            node.steps = 0
            node.visit = 0
            node.sums = 0
        node.h = max(node.h, estimate(heuristic, graph.states.keys[index]))


@helper
def _visit_of(nodes: Records, query: Query, node: int) -> int:
    visit = nodes[node].visit
    return visit if visit < query.progress[0].visits and query.visits[visit].node == node else -1


@helper
def _reach(nodes: Records, query: Query, node: int, spent: int) -> None:
    progress = query.progress[0]
    if nodes[node].h >= INFINITE or spent + nodes[node].h > progress.bound:
        return
    visit = _visit_of(nodes, query, node)
    if visit < 0:
        visit = progress.visits
        nodes[node].visit = visit
        progress.visits += 1
        query.visits[visit].node = node
        query.visits[visit].first_link = UNOPENED
        query.heap.places[visit] = ABSENT
    elif spent >= query.visits[visit].spent:
        return
    query.visits[visit].spent = spent
    push(query.heap, spent + nodes[node].h, visit)


@helper
def _offer(nodes: Records, query: Query, visit: int, cost: int, target: Record) -> None:
    """The visit can go on to the target at that cost."""
    visited = query.visits[visit]
    node = nodes[visited.node]
    to_go = cost + target.h
    if visited.spent + to_go <= query.progress[0].bound and (
        to_go < visited.to_go or (to_go == visited.to_go and target.steps + 1 < node.steps)
    ):
        visited.to_go = to_go
        node.steps = target.steps + 1
        push(query.heap, to_go, visit)


@kernel
def _pass_backwards(task: PackedTask, graph: GraphArrays, nodes: Records, query: Query) -> None:
    """Dijkstra from the exact states through the expanded ones, as far as the bound allows."""
    progress = query.progress[0]
    links = 0
    query.heap.size[0] = 0
    for visit in range(progress.visits):
        visited = query.visits[visit]
        query.heap.places[visit] = ABSENT
        visited.to_go = INFINITE
        if visited.first_link == UNOPENED or is_exact(nodes[visited.node]):
            continue
        for index in range(graph.spans[visited.node].first, graph.spans[visited.node].end):
            edge = graph.edges[index]
            inner = _visit_of(nodes, query, edge.target)
            target = nodes[edge.target]
            if is_exact(target):
                _offer(nodes, query, visit, cost_of(task, graph, visited.node, edge.move), target)
            elif inner >= 0 and query.visits[inner].first_link != UNOPENED:
                link = query.links[links]
                link.source = visit
                link.move = edge.move
                link.next = query.visits[inner].first_link
                query.visits[inner].first_link = links
                links += 1
    while query.heap.size[0]:
        visited = query.visits[pop(query.heap)]
        nodes[visited.node].h = visited.to_go
        index = visited.first_link
        while index >= 0:
            link = query.links[index]
            cost = cost_of(task, graph, query.visits[link.source].node, link.move)
            _offer(nodes, query, link.source, cost, nodes[visited.node])
            index = link.next
    for visit in range(progress.visits):
        visited = query.visits[visit]
        if visited.first_link != UNOPENED:
            node = nodes[visited.node]
            if progress.bound == INFINITE:
                node.h = INFINITE
                continue
            if visited.to_go == INFINITE and not is_exact(node):
                node.h = max(node.h, progress.bound - visited.spent + 1)
            node.covered = max(node.covered, progress.bound - visited.spent)


@kernel
def cover(
    task: PackedTask,
    graph: GraphArrays,
    nodes: Records,
    heuristic: Heuristic,
    query: Query,
    roots: Ints,
    tolerance: float,
) -> int:
    """Cover the candidate plans from each root."""
    progress = query.progress[0]
    heap = query.heap
    pause_at = progress.work + WORK_BETWEEN_PAUSES
    estimate_nodes(graph, nodes, heuristic, progress.known_nodes, progress.known_nodes)
    progress.known_nodes = graph.states.size[0]
    while progress.root < len(roots):
        if progress.visits == 0:
            root = nodes[roots[progress.root]]
            has_goal = graph.allowed[-1]
            if not has_goal:
                root.h = INFINITE
            if root.h == INFINITE or (root.h + slack_of(root.h, tolerance) <= root.covered):
                progress.root += 1
                continue
            progress.bound = INFINITE
            heap.size[0] = 0
            _reach(nodes, query, roots[progress.root], 0)
        while heap.size[0] and heap.keys[0] <= progress.bound:
            visit = query.visits[heap.items[0]]
            node = nodes[visit.node]
            span = graph.spans[visit.node]
            status = DONE
            if span.first == UNEXPANDED:
                status = expand(task, graph, as_int64(visit.node))
            if progress.known_nodes < graph.states.size[0]:
                estimate_nodes(graph, nodes, heuristic, progress.known_nodes, progress.known_nodes)
                progress.known_nodes = graph.states.size[0]
            if status == FULL or progress.work > pause_at:
                return FULL if status == FULL else PAUSED
            if span.first == GOAL:
                node.covered = INFINITE
            if progress.bound == INFINITE and is_exact(node):
                progress.bound = heap.keys[0] + slack_of(heap.keys[0], tolerance)
            pop(heap)
            if node.covered < progress.bound - visit.spent:
                visit.first_link = -1
                for index in range(span.first, span.end):
                    edge = graph.edges[index]
                    cost = cost_of(task, graph, visit.node, edge.move)
                    _reach(nodes, query, edge.target, visit.spent + cost)
                progress.work += 1 + span.end - span.first
        _pass_backwards(task, graph, nodes, query)
        progress.visits = 0
        progress.root += 1
    return DONE
