"""Pattern databases: least costs in projections of the task, which add up to a lower bound."""

from typing import NamedTuple

import numpy as np

from trust_planner.planning.kernels.compiled import INFINITE, Array, helper, kernel, records
from trust_planner.planning.kernels.graph import EDGE, Graph, value_of
from trust_planner.planning.kernels.heap import ABSENT, Heap, pop, push

DIGIT = records(word=np.int32, shift=np.int32, mask=np.int64, stride=np.int64)
PATTERN = records(
    end_digit=np.int64, first_rank=np.int64, first_distance=np.int64, ends_sum=np.int64
)
REVERSED_EDGE = EDGE  # `move` is a label of the projection; `target` is the edge's source


class Heuristic(NamedTuple):
    """The greatest of several sums of patterns. Only `distances` differs between models."""

    patterns: Array
    digits: Array  # a pattern's variables, as the digits of a rank
    nodes: Array  # by rank: the node in the pattern's projection, or -1
    distances: Array  # by such a node


@helper
def estimate(heuristic: Heuristic, state: Array) -> int:
    best = total = digit = 0
    for index in range(len(heuristic.patterns)):
        pattern = heuristic.patterns[index]
        rank = pattern.first_rank
        while digit < pattern.end_digit:
            rank += value_of(heuristic.digits[digit], state) * heuristic.digits[digit].stride
            digit += 1
        if heuristic.nodes[rank] >= 0:
            total += heuristic.distances[pattern.first_distance + heuristic.nodes[rank]]
        if total >= INFINITE:
            return INFINITE
        if pattern.ends_sum:
            best, total = max(best, total), 0
    return best


@kernel
def reverse(graph: Graph, first: Array, incoming: Array) -> None:
    """Group the edges by target. `first` comes in as zeros, two more than the nodes."""
    for edge in range(graph.edge_count[0]):
        first[graph.edges[edge].target + 2] += 1
    for node in range(2, len(first)):
        first[node] += first[node - 1]
    for node in range(graph.states.size[0]):
        for index in range(graph.spans[node].first, graph.spans[node].end):
            edge = graph.edges[index]
            place = first[edge.target + 1]
            incoming[place].move, incoming[place].target = edge.move, node
            first[edge.target + 1] += 1


@kernel
def saturate(
    first: Array, incoming: Array, costs: Array, distances: Array, needed: Array, heap: Heap
) -> None:
    """Dijkstra from the nodes at distance 0, and the cost of each label that the result needs."""
    for node in range(len(distances)):
        heap.places[node] = ABSENT
        if distances[node] == 0:
            push(heap, distances[node], node)
    while heap.size[0]:
        node = pop(heap)
        for index in range(first[node], first[node + 1]):
            edge = incoming[index]
            if distances[node] + costs[edge.move] < distances[edge.target]:
                distances[edge.target] = distances[node] + costs[edge.move]
                push(heap, distances[edge.target], edge.target)
    for node in range(len(distances) if len(needed) else 0):
        if distances[node] < INFINITE:
            for index in range(first[node], first[node + 1]):
                edge = incoming[index]
                if costs[edge.move] < INFINITE:
                    gain = distances[edge.target] - distances[node]
                    needed[edge.move] = max(needed[edge.move], gain)
