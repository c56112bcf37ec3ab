"""Pattern databases: least costs in projections of the task, which add up to a lower bound."""

from typing import NamedTuple

import numpy as np

from trust_planner.planning.kernels.compiled import (
    INFINITE,
    Ints,
    Records,
    helper,
    kernel,
    records,
)
from trust_planner.planning.kernels.graph import EDGE, GraphArrays, value_of

DIGIT = records(word=np.int32, shift=np.int32, mask=np.int64, first_value=np.int64)
PATTERN = records(
    end_digit=np.int64, first_rank=np.int64, first_distance=np.int64, ends_sum=np.int64
)
REVERSED_EDGE = EDGE  # `move` is a label of the projection; `target` is the edge's source
LIST_ENTRY = records(previous=np.int32, next=np.int32)
BUCKETS = 256


class Heuristic(NamedTuple):
    """The greatest of several sums of patterns. Only `distances` differs between models."""

    patterns: Records
    digits: Records  # a pattern's variables, as the digits of a rank
    digit_values: Ints  # by digit and value: what it adds to the rank
    nodes: Ints  # by rank: the node in the pattern's projection, or -1
    distances: Ints  # by such a node


@helper
def estimate(heuristic: Heuristic, state: Ints) -> int:
    best = 0
    total = 0
    digit = 0
    for index in range(len(heuristic.patterns)):
        pattern = heuristic.patterns[index]
        rank = pattern.first_rank
        while digit < pattern.end_digit:
            place = heuristic.digits[digit]
            rank += heuristic.digit_values[place.first_value + value_of(place, state)]
            digit += 1
        if heuristic.nodes[rank] >= 0:
            total += heuristic.distances[pattern.first_distance + heuristic.nodes[rank]]
        if total >= INFINITE:
            return INFINITE
        if pattern.ends_sum:
            best = max(best, total)
            total = 0
    return best


@kernel
def reverse(graph: GraphArrays, first: Ints, incoming: Records) -> None:
    """Group the edges by target. `first` comes in as zeros, two more than the nodes."""
    for edge in range(graph.edge_count[0]):
        first[graph.edges[edge].target + 2] += 1
    for node in range(2, len(first)):
        first[node] += first[node - 1]
    for node in range(graph.states.size[0]):
        for index in range(graph.spans[node].first, graph.spans[node].end):
            edge = graph.edges[index]
            place = first[edge.target + 1]
            incoming[place].move = edge.move
            incoming[place].target = node
            first[edge.target + 1] += 1


@kernel
def find_distances(
    first: Ints, incoming: Records, costs: Ints, distances: Ints, lists: Records
) -> None:
    """Least costs to the nodes at distance 0, on a ring of buckets: twice as fast as a heap.

    `lists` holds doubly linked lists: an entry for each node, then a head for each bucket.
    """
    nodes = len(distances)
    waiting = 0
    dearest = 0
    for cost in costs:
        dearest = max(dearest, cost if cost < INFINITE else 0)
    shift = 0
    while dearest >> shift > BUCKETS - 2:
        shift += 1
    for entry in range(len(lists)):
        lists[entry].next = entry
        lists[entry].previous = entry
    for node in range(nodes):
        if distances[node] == 0:
            _append(lists, nodes, node)
            waiting += 1
    bucket = 0
    while waiting:
        node = lists[nodes + bucket].next
        if node == nodes + bucket:
            bucket = (bucket + 1) % BUCKETS
            continue
        _unlink(lists, node)
        waiting -= 1
        for index in range(first[node], first[node + 1]):
            edge = incoming[index]
            distance = distances[node] + costs[edge.move]
            if distance < distances[edge.target]:
                distances[edge.target] = distance
                waiting += lists[edge.target].next == edge.target
                _unlink(lists, edge.target)
                _append(lists, nodes + (distance >> shift) % BUCKETS, edge.target)


@helper
def _unlink(lists: Records, entry: int) -> None:
    links = lists[entry]
    lists[links.previous].next = links.next
    lists[links.next].previous = links.previous
    links.next = entry
    links.previous = entry


@helper
def _append(lists: Records, head: int, entry: int) -> None:
    lists[entry].previous = lists[head].previous
    lists[entry].next = head
    lists[lists[head].previous].next = entry
    lists[head].previous = entry


@kernel
def find_needed_costs(first: Ints, incoming: Records, distances: Ints, needed: Ints) -> None:
    """The least cost of each label that leaves every distance as it is."""
    for node in range(len(distances)):
        if distances[node] < INFINITE:
            for index in range(first[node], first[node + 1]):
                edge = incoming[index]
                needed[edge.move] = max(needed[edge.move], distances[edge.target] - distances[node])
