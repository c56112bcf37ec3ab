"""Any valid plan for the robot, for when the time does not allow a good one."""

from collections import defaultdict

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.planning.choices import TABLES_SHARE
from trust_planner.planning.kernels.compiled import INFINITE, Flags, Ints, enlarged
from trust_planner.planning.kernels.greedy import FACT, ORIGIN, PROGRESS, UNARY, Relaxation, descend
from trust_planner.planning.kernels.heap import enlarged_heap, new_heap
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph, run_kernel
from trust_planner.planning.states.packing import Test

_STEP_PRICE = 100  # a move of average cost counts twice this, and a free one once


def greedy_plan(encoding: Encoding, start: Ints, deadline: Deadline) -> list[int] | None:
    """Return the numbers of the actions, or None once it is proven that there is no plan."""
    graph = StateGraph.of(encoding, 0, useful=True)
    allowed = graph.arrays.allowed
    if not allowed[-1]:
        return None
    graph.add(start[None])
    relaxed, progress = _relaxation(encoding, allowed), np.zeros(1, PROGRESS)
    origins, heap = np.empty(graph.capacity, ORIGIN), new_heap(graph.capacity)

    def make_room() -> None:
        nonlocal origins, heap
        deadline.check_memory(3 * graph.nbytes, TABLES_SHARE)
        graph.make_room()
        origins, heap = enlarged(origins, graph.capacity), enlarged_heap(heap, graph.capacity)

    def search() -> int:
        detour = 20 * _STEP_PRICE
        return descend(graph.machine, graph.arrays, relaxed, origins, heap, progress, detour)

    run_kernel(search, make_room, deadline)
    node, actions = int(progress["goal"][0]), []
    while node > 0:
        node, move = origins[node].item()
        actions.append(encoding.moves[move].action)
    return actions[::-1] if node == 0 else None


def _relaxation(encoding: Encoding, allowed: Flags) -> Relaxation:
    first_fact, no_move = encoding.layout.first_fact, len(encoding.moves)
    unaries: list[tuple[int, ...]] = []
    needs: list[int] = []
    users = defaultdict(list)

    def add(tests: tuple[Test, ...], fact: int, move: int, price: int) -> None:
        own = {first_fact[variable] + value for variable, value, negated in tests if not negated}
        for need in own:
            users[need].append(len(unaries))
        unaries.append((len(needs), len(needs) + len(own), fact, move, price, 0, 0))
        needs.extend(own)

    own_moves = [(number, move) for number, move in enumerate(encoding.moves) if allowed[number]]
    mean_cost = sum(move.cost for _, move in own_moves) / max(1, len(own_moves)) or 1
    for number, move in own_moves:
        price = round(_STEP_PRICE * (1 + move.cost / mean_cost))
        for tests, variable, value in move.changes:
            add(move.tests + tests, first_fact[variable] + value, number, price)
    for rule in encoding.inferences:
        if encoding.guards[0][rule.guard]:
            add(rule.tests, first_fact[rule.variable] + 1, no_move, 0)
    add(encoding.goal, first_fact[-1], no_move, 0)
    facts: list[tuple[int, ...]] = []
    flat: list[int] = []
    for fact in range(first_fact[-1] + 1):
        facts.append((len(flat), len(flat) + len(users[fact]), 0, 0, INFINITE))
        flat += users[fact]
    return Relaxation(
        np.array(unaries, UNARY),
        np.array(needs, np.int64),
        np.array(facts, FACT),
        np.array(flat, np.int64),
        np.zeros(no_move + 1, np.bool_),
        new_heap(len(facts) + 1),
    )
