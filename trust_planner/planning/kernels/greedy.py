"""Some valid plan, quickly: by the nearest goal each time, or by greedy search on relaxed plans."""

from typing import NamedTuple

import numpy as np

from trust_planner.planning.kernels.compiled import (
    DONE,
    FULL,
    INFINITE,
    PAUSED,
    WORK_BETWEEN_PAUSES,
    Flags,
    Ints,
    Records,
    as_int64,
    helper,
    kernel,
    records,
)
from trust_planner.planning.kernels.graph import (
    GOAL,
    GraphArrays,
    PackedTask,
    cost_of,
    expand,
    value_of,
)
from trust_planner.planning.kernels.heap import ABSENT, Heap, pop, push

_i64 = np.int64
# One effect of a move, or a rule. `unmet` and `paid` are scratch.
UNARY = records(
    first_need=_i64, end_need=_i64, fact=_i64, move=_i64, price=_i64, unmet=_i64, paid=_i64
)
# record: the lowest estimate so far of a state that has the fact.
FACT = records(first_user=_i64, end_user=_i64, price=_i64, supporter=_i64, record=_i64)
ORIGIN = records(parent=_i64, move=_i64, spent=_i64)
GREEDY_PROGRESS = records(known_nodes=_i64, goal=_i64)


class DeleteRelaxation(NamedTuple):
    """The robot's task without deletions. The last fact stands for the goal."""

    unaries: Records
    needs: Ints  # the facts that each unary needs
    facts: Records
    users: Ints  # the unaries that need each fact
    helpful: Flags  # scratch, by move: whether the relaxed plan has it
    heap: Heap


@helper
def _offer(relaxed: DeleteRelaxation, fact: int, price: int, supporter: int) -> None:
    if price < relaxed.facts[fact].price:
        relaxed.facts[fact].price = price
        relaxed.facts[fact].supporter = supporter
        push(relaxed.heap, price, fact)


@kernel
def _h_ff(task: PackedTask, relaxed: DeleteRelaxation, state: Ints) -> int:
    facts = relaxed.facts
    heap = relaxed.heap
    goal = len(relaxed.facts) - 1
    heap.size[0] = 0
    for fact in range(len(facts)):
        facts[fact].price = INFINITE
        heap.places[fact] = ABSENT
    for index in range(len(task.variables) - 1):
        variable = task.variables[index]
        _offer(relaxed, variable.first_fact + value_of(variable, state), 0, -1)
    for index in range(len(relaxed.unaries)):
        unary = relaxed.unaries[index]
        unary.unmet = unary.end_need - unary.first_need
        unary.paid = unary.price
        relaxed.helpful[unary.move] = False
        if unary.unmet == 0:
            _offer(relaxed, unary.fact, unary.paid, index)
    while heap.size[0] and heap.items[0] != goal:
        reached = facts[pop(heap)]
        for user in range(reached.first_user, reached.end_user):
            unary = relaxed.unaries[relaxed.users[user]]
            unary.unmet -= 1
            unary.paid = min(unary.paid + reached.price, 2**50)
            if unary.unmet == 0:
                _offer(relaxed, unary.fact, unary.paid, relaxed.users[user])
    if facts[goal].price == INFINITE:
        return INFINITE
    total = 0
    size = 1
    stack = heap.keys
    stack[0] = facts[goal].supporter
    while size:
        size -= 1
        unary = relaxed.unaries[stack[size]]
        total += 0 if relaxed.helpful[unary.move] else unary.price
        relaxed.helpful[unary.move] = True
        for need in range(unary.first_need, unary.end_need):
            needed = facts[relaxed.needs[need]]
            if needed.supporter >= 0:
                stack[size] = needed.supporter
                needed.supporter = -1
                size += 1
    return total


@helper
def _is_novel(task: PackedTask, relaxed: DeleteRelaxation, state: Ints, price: int) -> bool:
    """Whether the state sets a record for one of its facts. Such states lead off plateaus."""
    novel = False
    for index in range(len(task.variables) - 1):
        variable = task.variables[index]
        fact = relaxed.facts[variable.first_fact + value_of(variable, state)]
        if price < fact.record:
            fact.record = price
            novel = True
    return novel


@kernel
def greedy_best_first(
    task: PackedTask,
    graph: GraphArrays,
    relaxed: DeleteRelaxation,
    origins: Records,
    heap: Heap,
    progress: Records,
    penalty: int,
) -> int:
    """Search from node 0. At DONE, `goal` is a goal node, or -1 if there is none.

    A state waits with its parent's estimate, plus `penalty` if its move was not helpful, and again
    if the parent was not novel.
    """
    search = progress[0]
    work = 0
    if search.known_nodes == 0:
        search.known_nodes = 1
        search.goal = -1
        heap.places[0] = ABSENT
        push(heap, as_int64(0), as_int64(0))
    while heap.size[0]:
        node = as_int64(heap.items[0])
        if expand(task, graph, node) == FULL:
            return FULL
        if graph.spans[node].first == GOAL:
            search.goal = node
            return DONE
        if work > 10 * WORK_BETWEEN_PAUSES:
            return PAUSED
        work += len(relaxed.needs) + len(relaxed.facts)
        pop(heap)
        price = _h_ff(task, relaxed, graph.states.keys[node])
        stale = 0 if _is_novel(task, relaxed, graph.states.keys[node], price) else penalty
        for index in range(graph.spans[node].first, graph.spans[node].end):
            edge = graph.edges[index]
            if edge.target == search.known_nodes:
                search.known_nodes += 1
                origins[edge.target].parent = node
                origins[edge.target].move = edge.move
                heap.places[edge.target] = ABSENT
                if price < INFINITE:
                    aside = 0 if relaxed.helpful[edge.move] else penalty
                    push(heap, price + stale + aside, edge.target)
    return DONE


@helper
def _unmet(task: PackedTask, state: Ints) -> int:
    """How many of the goal's tests on a state's own facts fail."""
    goal = task.moves[-1]
    count = 0
    for index in range(goal.first_test, goal.end_test):
        test = task.tests[index]
        if 0 <= test.word < len(state):
            count += ((state[test.word] & test.mask) == test.value) == test.negated
    return count


@kernel
def reach_next_goal(
    task: PackedTask, graph: GraphArrays, origins: Records, heap: Heap, progress: Records
) -> int:
    """Dijkstra from node 0 to the nearest state with more of the goal, or -1 if there is none."""
    search = progress[0]
    unmet = _unmet(task, graph.states.keys[0])
    if search.known_nodes == 0:
        search.known_nodes = 1
        search.goal = -1
        heap.places[0] = ABSENT
        origins[0].spent = 0
        push(heap, as_int64(0), as_int64(0))
    while heap.size[0]:
        node = as_int64(heap.items[0])
        if expand(task, graph, node) == FULL:
            return FULL
        if graph.spans[node].first == GOAL or _unmet(task, graph.states.keys[node]) < unmet:
            search.goal = node
            return DONE
        pop(heap)
        for index in range(graph.spans[node].first, graph.spans[node].end):
            edge = graph.edges[index]
            origin = origins[edge.target]
            spent = origins[node].spent + cost_of(task, graph, node, edge.move)
            if edge.target == search.known_nodes:
                search.known_nodes += 1
                origin.spent = INFINITE
                heap.places[edge.target] = ABSENT
            if spent < origin.spent:
                origin.parent = node
                origin.move = edge.move
                origin.spent = spent
                push(heap, spent, edge.target)
    return DONE
