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
    helper,
    kernel,
    records,
    whole,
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
RULE = records(first_test=_i32, end_test=_i32, stratum=_i32, guard=_i32, word=_i64, mask=_i64)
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


class Machine(NamedTuple):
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


class Graph(NamedTuple):
    states: KeySet
    spans: Records  # by state: its edges
    edges: Records
    edge_count: Ints  # one number
    allowed: Flags  # by move: whether this model has it. Without the last, nothing is a goal
    guards: Flags  # by guard: whether this model has the rules that carry it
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
def _sum(machine: Machine, first: int, state: Ints) -> float:
    """The same as `numbers.value_of`, for a packed state."""
    total = 0.0
    magnitude = 0.0
    for index in range(first + 1, first + 1 + machine.terms[first].word):
        part = machine.terms[index].weight * number_in(state, machine.terms[index].word)
        total += part
        magnitude = max(magnitude, abs(part))
    if magnitude >= LARGE:
        total = rounded(total, magnitude)
    constant: float = machine.terms[first].weight
    return total + constant


@helper
def cost_of(machine: Machine, graph: Graph, node: int, move: int) -> int:
    own = machine.moves[move]
    if own.cost_sum < 0:
        return whole(own.cost)
    return whole(max(0.5, _sum(machine, own.cost_sum, graph.states.keys[node]) + 0.5))


@helper
def _holds(machine: Machine, tested: Record, state: Ints) -> bool:
    for index in range(tested.first_test, tested.end_test):
        test = machine.tests[index]
        if test.word < 0:
            if (_sum(machine, test.value, state) >= 0) == test.negated:
                return False
        elif ((state[test.word] & test.mask) == test.value) == test.negated:
            return False
    return True


@helper
def _load(machine: Machine, graph: Graph, node: int) -> None:
    """Put the state into the scratch row, and derive its further facts stratum by stratum."""
    state = graph.scratch[0]
    words = graph.states.keys.shape[1]
    for word in range(len(state)):
        state[word] = graph.states.keys[node, word] if word < words else 0
    first = 0
    while first < len(machine.rules):
        index = first
        changed = False
        while index < len(machine.rules):
            rule = machine.rules[index]
            if rule.stratum != machine.rules[first].stratum:
                break
            missing = graph.guards[rule.guard] and not state[rule.word] & rule.mask
            if missing and _holds(machine, rule, state):
                state[rule.word] |= rule.mask
                changed = True
            index += 1
        if not changed:
            first = index


@helper
def _apply(machine: Machine, graph: Graph, move: Record) -> bool:
    """Put the loaded state's successor into the second scratch row. False if the move is idle."""
    state = graph.scratch[0]
    after = graph.scratch[1]
    words = graph.states.keys.shape[1]
    for word in range(words):
        after[word] = state[word]
    for index in range(move.first_effect, move.end_effect):
        effect = machine.effects[index]
        if not _holds(machine, effect, state):
            continue
        if effect.kind == SETS_BITS:
            after[effect.word] = (after[effect.word] & ~effect.mask) | effect.value
        else:
            before = number_in(after, effect.word) if effect.kind == ADDS else 0.0
            amount = _sum(machine, effect.value, state)
            value = updated(before, amount, machine.terms[effect.value].weight)
            after[effect.word] = np.float64(value).view(np.int64)
    difference = 0
    for word in range(words):
        difference |= after[word] ^ state[word]
    return difference != 0 or graph.keeps_idle


@helper
def add_state(graph: Graph, state: Ints) -> int:
    """The state's node, or -1 where there is no room."""
    size = graph.states.size[0]
    if size == len(graph.spans):
        return -1
    node = number_of(graph.states, state)
    if node == size:
        graph.spans[node].first = graph.spans[node].end = UNEXPANDED
    return node


@kernel
def expand(machine: Machine, graph: Graph, node: int) -> int:
    """Find the node's edges, unless they are known. Returns DONE or FULL."""
    span = graph.spans[node]
    if span.first != UNEXPANDED:
        return DONE
    _load(machine, graph, node)
    state = graph.scratch[0]
    if graph.allowed[-1] and _holds(machine, machine.moves[-1], state):
        span.first = span.end = GOAL
        return DONE
    end = graph.edge_count[0]
    for index in range(len(machine.variables)):
        fact = machine.variables[index].first_fact + value_of(machine.variables[index], state)
        for number in range(machine.first_move[fact], machine.first_move[fact + 1]):
            move = machine.moves[number]
            if graph.allowed[number] and _holds(machine, move, state):
                if not _apply(machine, graph, move):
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
def add_states(graph: Graph, states: Ints, nodes: Ints) -> int:
    for index in range(len(states)):
        nodes[index] = add_state(graph, states[index])
        if nodes[index] < 0:
            return FULL
    return DONE


@kernel
def expand_all(machine: Machine, graph: Graph, nodes: Ints, cursor: Ints) -> int:
    """Expand these nodes, or if there are none, every node that can be reached."""
    pause_at = graph.edge_count[0] + WORK_BETWEEN_PAUSES
    while cursor[0] < (len(nodes) or graph.states.size[0]):
        if graph.edge_count[0] > pause_at:
            return PAUSED
        if expand(machine, graph, nodes[cursor[0]] if len(nodes) else cursor[0]) == FULL:
            return FULL
        cursor[0] += 1
    return DONE


@kernel
def find_costs(machine: Machine, graph: Graph, nodes: Ints, moves: Ints, costs: Ints) -> None:
    for index in range(len(costs)):
        costs[index] = cost_of(machine, graph, nodes[index], moves[index])
