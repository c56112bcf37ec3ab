"""Copying the candidate plans from one state out of a model's table, as a small graph."""

from trust_planner.planning.kernels.compiled import Records, as_int64, helper, kernel
from trust_planner.planning.kernels.counts import waste_of
from trust_planner.planning.kernels.distances import Query, is_exact
from trust_planner.planning.kernels.graph import GOAL, GraphArrays, PackedTask
from trust_planner.planning.kernels.heap import ABSENT, pop, push


@helper
def _reach(nodes: Records, query: Query, size: int, node: int, wasted: int) -> int:
    """Return the node's new number, which is `size` if it is the first time."""
    number: int = nodes[node].visit
    if number >= size or query.visits[number].node != node:
        number = size
        nodes[node].visit = number
        query.visits[number].node = node
        query.heap.places[number] = ABSENT
    elif wasted >= query.visits[number].spent:
        return number
    query.visits[number].spent = wasted
    push(query.heap, wasted, number)
    return number


@kernel
def list_steps(
    task: PackedTask,
    graph: GraphArrays,
    nodes: Records,
    query: Query,
    root: int,
    slack: int,
    spans: Records,
    steps: Records,
) -> tuple[int, int]:
    """Dijkstra on waste from a covered root, which becomes node 0. Returns the graph's size."""
    size = 1
    count = 0
    _reach(nodes, query, as_int64(0), root, as_int64(0))
    while query.heap.size[0]:
        number = pop(query.heap)
        visit = query.visits[number]
        first = count
        span = graph.spans[visit.node]
        for index in range(span.first, span.end):
            edge = graph.edges[index]
            waste = waste_of(task, graph, nodes, visit.node, edge)
            if visit.spent + waste <= slack and is_exact(nodes[edge.target]):
                step = steps[count]
                step.action = task.moves[edge.move].action
                step.waste = waste
                step.target = _reach(nodes, query, size, edge.target, visit.spent + waste)
                size = max(size, step.target + 1)
                count += 1
        is_goal = span.first == GOAL
        spans[number].first = GOAL if is_goal else first
        spans[number].end = GOAL if is_goal else count
    return size, count
