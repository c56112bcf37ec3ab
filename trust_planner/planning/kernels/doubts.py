"""Whether the models of a class agree: on which moves are useful, and on the moves that count."""

from typing import NamedTuple

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.planning.kernels.compiled import (
    INFINITE,
    Flags,
    Ints,
    Records,
    helper,
    kernel,
    records,
)
from trust_planner.planning.kernels.distances import is_exact, slack_of
from trust_planner.planning.kernels.graph import Graph, Machine, cost_of
from trust_planner.planning.kernels.heap import Heap, pop, push

# Once `given` and `also` hold, so does `then`, in the models of the guard.
CLAUSE = records(given=np.int32, also=np.int32, then=np.int32, guard=np.int32)
UNPROVEN = -1
_SAME = 1e-13


class Doubts(NamedTuple):
    doubtful: Flags  # by move: whether some models of the class have it, and some do not
    met: Flags  # by move: whether it is doubtful, and on a plan within the tolerance
    checked: Ints  # by node: the slack up to which its plans have been looked at, or -1
    heap: Heap


@kernel
def prove(first: Ints, clauses: Records, guards: Flags, proofs: Ints, stack: Ints) -> None:
    """Set each node's proof to the clause that gives it. `first` has each node's first clause."""
    size = 0
    for node in range(len(proofs)):
        if proofs[node] != UNPROVEN:
            stack[size] = node
            size += 1
    while size:
        size -= 1
        for index in range(first[stack[size]], first[stack[size] + 1]):
            clause = clauses[index]
            news = proofs[clause.then] == UNPROVEN
            if news and guards[clause.guard] and proofs[clause.also] != UNPROVEN:
                proofs[clause.then] = index
                stack[size] = clause.then
                size += 1


@helper
def _offer(doubts: Doubts, node: int, slack: int) -> None:
    if slack > doubts.checked[node]:
        doubts.checked[node] = slack
        push(doubts.heap, -slack, node)


@kernel
def find_doubts(
    machine: Machine, graph: Graph, nodes: Records, doubts: Doubts, roots: Ints, tolerance: float
) -> None:
    """Follow every plan within the tolerance from covered roots, those that fidget too."""
    for root in roots:
        if nodes[root].lower < INFINITE:
            _offer(doubts, root, slack_of(nodes[root].lower, tolerance))
    while doubts.heap.size[0]:
        node = pop(doubts.heap)
        for index in range(graph.spans[node].first, graph.spans[node].end):
            edge = graph.edges[index]
            rest = cost_of(machine, graph, node, edge.move) + nodes[edge.target].lower
            slack = doubts.checked[node] + nodes[node].lower - rest
            if slack >= 0 and is_exact(nodes[edge.target]):
                doubts.met[edge.move] = doubts.doubtful[edge.move]
                _offer(doubts, edge.target, slack)


@kernel
def find_influence(known: Ints, unknown: Ints, values: Floats, found: int) -> int:
    """Add the features that tell two classes apart on their own, where their values differ."""
    for one in range(len(known)):
        for other in range(one):
            apart = known[one] & unknown[other] | unknown[one] & known[other]
            if apart & (apart - 1) == 0 and apart & ~found:
                for column in range(values.shape[1]):
                    if abs(values[one, column] - values[other, column]) > _SAME:
                        found |= apart
                        break
    return found
