"""States as packed bits, the moves between them, and one model's graph as far as it is known."""

from typing import NamedTuple

import numpy as np

from trust_planner.planning.kernels.compiled import (
    DONE,
    FULL,
    PAUSED,
    WORK_BETWEEN_PAUSES,
    Flags,
    Ints,
    Record,
    Records,
    as_int64,
    helper,
    kernel,
    records,
)
from trust_planner.planning.kernels.keyset import KeySet, number_of
from trust_planner.scenario.grounding.numbers import LARGE, rounded, updated

_i32 = np.int32
_i64 = np.int64
VARIABLE = records(word=_i32, shift=_i32, mask=_i64, first_fact=_i64)
# A test whose word is -1 compares numbers: its value is a sum, which must be at least 0.
TEST = records(word=_i32, negated=_i32, mask=_i64, value=_i64)
# An effect on a number has a sum as its value, which it adds or assigns.
EFFECT = records(first_test=_i32, end_test=_i32, word=_i32, kind=_i32, mask=_i64, value=_i64)
SETS_BITS = 0
ADDS = 1
ASSIGNS = 2
RULE = records(first_test=_i32, end_test=_i32, stratum=_i32, model_set=_i32, word=_i64, mask=_i64)
# cost_sum: -1, or the sum that it costs in place of `cost`.
MOVE = records(
    first_test=_i32, end_test=_i32, first_effect=_i32, end_effect=_i32, action=_i32,
    cost_sum=_i32, cost=_i64,
)  # fmt: skip
# A sum is named by its first term, which holds the constant and how many terms follow.
TERM = records(word=_i64, weight=np.float64)
SPAN = records(first=_i32, end=_i32)
EDGE = records(move=_i32, target=_i32)

# In place of a first edge. No edge leaves a goal: a plan ends at its first goal state.
UNEXPANDED = -1
GOAL = -2


class PackedTask(NamedTuple):
    """The moves of every model. A state has words of facts, then a float for each number.

    Derived facts take further words.
    """

    variables: Records  # those of a state, then one without bits for the moves that test none
    tests: Records
    effects: Records
    terms: Records
    rules: Records
    moves: Records  # the last is the goal, which has tests alone
    first_move: Ints  # by fact: the moves that are tried where it holds start here
    fact_words: int


class GraphArrays(NamedTuple):
    states: KeySet
    spans: Records  # by state: its edges
    edges: Records
    edge_count: Ints  # one number
    allowed: Flags  # by move: whether this model has it. Without the last, nothing is a goal
    in_sets: Flags  # by model_set: whether this model has the rules that carry it
    scratch: Ints  # two rows: a state with its derived facts, and its successor
    keeps_idle: bool  # for moves whose effects on numbers have been left out


@helper
def value_of(variable: Record, state: Ints) -> int:
    value: int = (state[variable.word] >> variable.shift) & variable.mask
    return value


@helper
def number_in(state: Ints, word: int) -> float:
    return np.int64(state[word]).view(np.float64)


@helper
def _sum(task: PackedTask, first: int, state: Ints) -> float:
    """The same as `numbers.value_of`, for a packed state."""
    total = 0.0
    magnitude = 0.0
    for index in range(first + 1, first + 1 + task.terms[first].word):
        part = task.terms[index].weight * number_in(state, task.terms[index].word)
        total += part
        magnitude = max(magnitude, abs(part))
    if magnitude >= LARGE:
        total = rounded(total, magnitude)
    constant: float = task.terms[first].weight
    return total + constant


@helper
def cost_of(task: PackedTask, graph: GraphArrays, node: int, move: int) -> int:
    record = task.moves[move]
    if record.cost_sum < 0:
        return as_int64(record.cost)
    return as_int64(max(0.5, _sum(task, record.cost_sum, graph.states.keys[node]) + 0.5))


@helper
def _holds(task: PackedTask, tested: Record, state: Ints) -> bool:
    for index in range(tested.first_test, tested.end_test):
        test = task.tests[index]
        if test.word < 0:
            if (_sum(task, test.value, state) >= 0) == test.negated:
                return False
        elif ((state[test.word] & test.mask) == test.value) == test.negated:
            return False
    return True


@helper
def _load(task: PackedTask, graph: GraphArrays, node: int) -> None:
    """Put the state into the scratch row, and derive its further facts stratum by stratum."""
    state = graph.scratch[0]
    words = graph.states.keys.shape[1]
    for word in range(len(state)):
        state[word] = graph.states.keys[node, word] if word < words else 0
    first = 0
    while first < len(task.rules):
        index = first
        changed = False
        while index < len(task.rules):
            rule = task.rules[index]
            if rule.stratum != task.rules[first].stratum:
                break
            missing = graph.in_sets[rule.model_set] and not state[rule.word] & rule.mask
            if missing and _holds(task, rule, state):
                state[rule.word] |= rule.mask
                changed = True
            index += 1
        if not changed:
            first = index


@helper
def _apply(task: PackedTask, graph: GraphArrays, move: Record) -> bool:
    """Put the loaded state's successor into the second scratch row. False if the move is idle."""
    state = graph.scratch[0]
    after = graph.scratch[1]
    words = graph.states.keys.shape[1]
    for word in range(words):
        after[word] = state[word]
    for index in range(move.first_effect, move.end_effect):
        effect = task.effects[index]
        if not _holds(task, effect, state):
            continue
        if effect.kind == SETS_BITS:
            after[effect.word] = (after[effect.word] & ~effect.mask) | effect.value
        else:
            before = number_in(after, effect.word) if effect.kind == ADDS else 0.0
            amount = _sum(task, effect.value, state)
            value = updated(before, amount, task.terms[effect.value].weight)
            after[effect.word] = np.float64(value).view(np.int64)
    difference = 0
    for word in range(words):
        difference |= after[word] ^ state[word]
    return difference != 0 or graph.keeps_idle


@helper
def add_state(graph: GraphArrays, state: Ints) -> int:
    """The state's node, or -1 where there is no room."""
    size = graph.states.size[0]
    if size == len(graph.spans):
        return -1
    node = number_of(graph.states, state)
    if node == size:
        graph.spans[node].first = UNEXPANDED
        graph.spans[node].end = UNEXPANDED
    return node


@kernel
def expand(task: PackedTask, graph: GraphArrays, node: int) -> int:
    """Find the node's edges, unless they are known. Returns DONE or FULL."""
    span = graph.spans[node]
    if span.first != UNEXPANDED:
        return DONE
    _load(task, graph, node)
    state = graph.scratch[0]
    if graph.allowed[-1] and _holds(task, task.moves[-1], state):
        span.first = GOAL
        span.end = GOAL
        return DONE
    end = graph.edge_count[0]
    for index in range(len(task.variables)):
        fact = task.variables[index].first_fact + value_of(task.variables[index], state)
        for number in range(task.first_move[fact], task.first_move[fact + 1]):
            move = task.moves[number]
            if graph.allowed[number] and _holds(task, move, state):
                if not _apply(task, graph, move):
                    continue
                target = add_state(graph, graph.scratch[1])
                if target < 0 or end == len(graph.edges):
                    return FULL
                graph.edges[end].move = number
                graph.edges[end].target = target
                end += 1
    span.first = graph.edge_count[0]
    span.end = end
    graph.edge_count[0] = end
    return DONE


@kernel
def add_states(graph: GraphArrays, states: Ints, nodes: Ints) -> int:
    for index in range(len(states)):
        nodes[index] = add_state(graph, states[index])
        if nodes[index] < 0:
            return FULL
    return DONE


@kernel
def expand_all(task: PackedTask, graph: GraphArrays, nodes: Ints, cursor: Ints) -> int:
    """Expand these nodes, or if there are none, every node that can be reached."""
    pause_at = graph.edge_count[0] + WORK_BETWEEN_PAUSES
    while cursor[0] < (len(nodes) or graph.states.size[0]):
        if graph.edge_count[0] > pause_at:
            return PAUSED
        if expand(task, graph, nodes[cursor[0]] if len(nodes) else cursor[0]) == FULL:
            return FULL
        cursor[0] += 1
    return DONE


@kernel
def find_costs(task: PackedTask, graph: GraphArrays, nodes: Ints, moves: Ints, costs: Ints) -> None:
    for index in range(len(costs)):
        costs[index] = cost_of(task, graph, nodes[index], moves[index])
