"""Whether the models of a class agree: on which moves are useful, and on the moves that count."""

from typing import NamedTuple

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.planning.kernels.candidates import slack_of
from trust_planner.planning.kernels.compiled import (
    INFINITE,
    Flags,
    Ints,
    Records,
    helper,
    kernel,
    records,
)
from trust_planner.planning.kernels.distances import is_exact
from trust_planner.planning.kernels.graph import GraphArrays, PackedTask, cost_of
from trust_planner.planning.kernels.heap import Heap, pop, push

# A Horn clause: once `given` and `also` hold, so does `then`, in the models of the set.
CLAUSE = records(given=np.int32, also=np.int32, then=np.int32, model_set=np.int32)
UNPROVEN = -1
_ROUNDING_ERROR = 1e-13


class PartialMoves(NamedTuple):
    """The search for moves that some models of a class have, and some do not."""

    partly_allowed: Flags  # by move
    on_plans: Flags  # by move: whether it is partly allowed, and on a plan within the tolerance
    checked_slacks: Ints  # by node: the slack up to which its plans have been looked at, or -1
    heap: Heap


@kernel
def prove(first: Ints, clauses: Records, in_sets: Flags, proofs: Ints, stack: Ints) -> None:
    """Forward chaining: set each node's proof to the clause that gives it.

    The clauses are in the order of `given`, and `first` has each node's first.
    """
    size = 0
    for node in range(len(proofs)):
        if proofs[node] != UNPROVEN:
            stack[size] = node
            size += 1
    while size:
        size -= 1
        for index in range(first[stack[size]], first[stack[size] + 1]):
            clause = clauses[index]
            is_new = proofs[clause.then] == UNPROVEN
            if is_new and in_sets[clause.model_set] and proofs[clause.also] != UNPROVEN:
                proofs[clause.then] = index
                stack[size] = clause.then
                size += 1


@helper
def _open(search: PartialMoves, node: int, slack: int) -> None:
    if slack > search.checked_slacks[node]:
        search.checked_slacks[node] = slack
        push(search.heap, -slack, node)


@kernel
def find_partial_moves(
    task: PackedTask,
    graph: GraphArrays,
    nodes: Records,
    search: PartialMoves,
    roots: Ints,
    tolerance: float,
) -> None:
    """Follow every plan within the tolerance from covered roots, candidate or not.

    A step that gets no nearer in the class may get nearer in one of its models.
    """
    for root in roots:
        if nodes[root].h < INFINITE:
            _open(search, root, slack_of(nodes[root].h, tolerance))
    while search.heap.size[0]:
        node = pop(search.heap)
        for index in range(graph.spans[node].first, graph.spans[node].end):
            edge = graph.edges[index]
            waste = cost_of(task, graph, node, edge.move) + nodes[edge.target].h - nodes[node].h
            slack = search.checked_slacks[node] - waste
            if slack >= 0 and is_exact(nodes[edge.target]):
                search.on_plans[edge.move] = search.partly_allowed[edge.move]
                _open(search, edge.target, slack)


@kernel
def find_influence(known: Ints, unknown: Ints, values: Floats, found: int) -> int:
    """Add the features that tell two classes apart on their own, where their values differ."""
    for one in range(len(known)):
        for other in range(one):
            apart = (known[one] & unknown[other]) | (unknown[one] & known[other])
            is_one_feature = apart & (apart - 1) == 0
            if is_one_feature and apart & ~found:
                for column in range(values.shape[1]):
                    if abs(values[one, column] - values[other, column]) > _ROUNDING_ERROR:
                        found |= apart
                        break
    return found
