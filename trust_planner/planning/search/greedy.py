"""Any valid plan for the robot, for when the time does not allow a good one."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import OutOfMemoryError, WorkLimitError
from trust_planner.planning.choices import TABLES_SHARE
from trust_planner.planning.kernels.compiled import (
    INFINITE,
    PAUSED,
    WORK_BETWEEN_PAUSES,
    Ints,
    Records,
    enlarged,
)
from trust_planner.planning.kernels.graph import GraphArrays
from trust_planner.planning.kernels.greedy import (
    FACT,
    GREEDY_PROGRESS,
    ORIGIN,
    UNARY,
    DeleteRelaxation,
    greedy_best_first,
    reach_next_goal,
)
from trust_planner.planning.kernels.heap import Heap, enlarged_heap, new_heap
from trust_planner.planning.states.graph import StateGraph, run_kernel
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.planning.states.packing import Test

_MEMORY_FOR_ONE_GOAL = 2**25
_GOAL_BY_GOAL_SHARE = 0.3
_STEP_PRICE = 100  # a move of average cost counts twice this, and a free one once


def quick_plan(
    robot: ModelClass, new_graph: Callable[[], StateGraph], start: Ints, deadline: Deadline
) -> list[int] | None:
    """Return the numbers of the actions, or None once it is proven that there is no plan."""
    if not robot.allowed[-1]:
        return None
    actions = list[int]()
    state = start
    with suppress(WorkLimitError, OutOfMemoryError):
        small = deadline.limited_to(
            _GOAL_BY_GOAL_SHARE * min(deadline.steps_left, deadline.nominal_steps)
        )
        small.memory = min(deadline.memory, _MEMORY_FOR_ONE_GOAL)
        while found := _search(
            graph := new_graph(), state, partial(reach_next_goal, graph.packed_task), small
        ):
            if not found[0]:
                return actions
            actions = actions + found[0]
            state = found[1]
    return greedy_plan(robot, new_graph(), start, deadline)


def greedy_plan(
    robot: ModelClass, graph: StateGraph, start: Ints, deadline: Deadline
) -> list[int] | None:
    relaxed = _delete_relaxation(robot)

    def greedily(arrays: GraphArrays, origins: Records, heap: Heap, progress: Records) -> int:
        return greedy_best_first(
            graph.packed_task, arrays, relaxed, origins, heap, progress, 20 * _STEP_PRICE
        )

    found = _search(graph, start, greedily, deadline)
    return found[0] if found else None


def _search(
    graph: StateGraph,
    start: Ints,
    kernel: Callable[[GraphArrays, Records, Heap, Records], int],
    deadline: Deadline,
) -> tuple[list[int], Ints] | None:
    """The actions that a kernel finds, and the state that they lead to."""
    graph.add(start[None])
    origins = np.empty(graph.capacity, ORIGIN)
    heap = new_heap(graph.capacity)
    progress = np.zeros(1, GREEDY_PROGRESS)

    def make_room() -> None:
        nonlocal origins, heap
        deadline.check_memory(3 * graph.nbytes, TABLES_SHARE)
        graph.make_room()
        origins = enlarged(origins, graph.capacity)
        heap = enlarged_heap(heap, graph.capacity)

    def search_on() -> int:
        edges_before = int(graph.arrays.edge_count[0])
        status = kernel(graph.arrays, origins, heap, progress)
        deadline.spend(int(graph.arrays.edge_count[0]) - edges_before)
        if status == PAUSED:
            deadline.spend(WORK_BETWEEN_PAUSES)
        return status

    run_kernel(search_on, make_room, deadline)
    goal = int(progress["goal"][0])
    node = goal
    actions = []
    while node > 0:
        node, move, _ = origins[node].item()
        actions.append(int(graph.packed_task.moves["action"][move]))
    return (actions[::-1], graph.arrays.states.keys[goal]) if goal >= 0 else None


def _delete_relaxation(robot: ModelClass) -> DeleteRelaxation:
    encoding = robot.encoding
    allowed = robot.allowed
    first_fact = encoding.layout.first_fact
    no_move = len(encoding.moves)
    unaries: list[tuple[int, ...]] = []
    needs: list[int] = []
    users = defaultdict(list)

    def add(tests: tuple[Test, ...], fact: int, move: int, price: int) -> None:
        preconditions = {
            first_fact[variable] + value
            for variable, value, negated in tests
            if not negated and variable not in encoding.layout.comparisons
        }
        for need in preconditions:
            users[need].append(len(unaries))
        unaries.append((len(needs), len(needs) + len(preconditions), fact, move, price, 0, 0))
        needs.extend(preconditions)

    own_moves = [(number, move) for number, move in enumerate(encoding.moves) if allowed[number]]
    mean_cost = sum(move.cost for _, move in own_moves) / max(1, len(own_moves)) or 1
    for number, move in own_moves:
        price = round(_STEP_PRICE * (1 + move.cost / mean_cost))
        for tests, variable, value in move.changes:
            add(move.tests + tests, first_fact[variable] + value, number, price)
    for rule in encoding.inferences:
        if robot.in_sets[rule.model_set]:
            add(rule.tests, first_fact[rule.variable] + 1, no_move, 0)
    add(encoding.goal, first_fact[-1], no_move, 0)
    facts: list[tuple[int, ...]] = []
    flat: list[int] = []
    for fact in range(first_fact[-1] + 1):
        facts.append((len(flat), len(flat) + len(users[fact]), 0, 0, INFINITE))
        flat += users[fact]
    return DeleteRelaxation(
        np.array(unaries, UNARY),
        np.array(needs, np.int64),
        np.array(facts, FACT),
        np.array(flat, np.int64),
        np.zeros(no_move + 1, np.bool_),
        new_heap(len(facts) + 1),
    )
