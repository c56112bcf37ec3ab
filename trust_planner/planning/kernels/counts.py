"""Z(s, slack): the candidate plans from a state, summed without being listed.

As the slack grows, Z is a step function. Each sum is kept with the whole range of slacks that give
it, so the work follows the number of different wastes, never the number of their digits.
"""

import math
from typing import NamedTuple

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.planning.kernels.candidates import slack_of, step_waste
from trust_planner.planning.kernels.compiled import (
    DONE,
    FULL,
    INFINITE,
    PAUSED,
    WORK_BETWEEN_PAUSES,
    Ints,
    Record,
    Records,
    as_int64,
    helper,
    kernel,
    records,
)
from trust_planner.planning.kernels.graph import GOAL, GraphArrays, PackedTask, cost_of

_i64 = np.int64
_f64 = np.float64
SUM = records(low=_i64, high=_i64, log=_f64)  # log Z for low <= slack < high
# A sum under way: it stands at total·exp(peak), and has dealt with the edges before `edge`.
FRAME = records(node=_i64, slack=_i64, edge=_i64, low=_i64, high=_i64, peak=_f64, total=_f64)
TALLY = records(root=_i64, sums=_i64, work=_i64, depth=_i64)  # depth: at which the stack was full


class SumMemo(NamedTuple):
    sums: Records  # each node's are side by side, in the order of `low`
    stack: Records
    tally: Records  # one record
    tolerance: float
    rationality: float  # β per whole unit of cost


class Terms(NamedTuple):
    roots: Ints
    first_action: Ints  # by root
    actions: Ints
    logs: Floats  # the answers: by action, then by root


@helper
def waste_of(
    task: PackedTask, graph: GraphArrays, nodes: Records, source: int, edge: Record
) -> int:
    """That of `step_waste`, or a lower bound on it if the target's h is not exact."""
    keys = graph.states.keys
    changes_facts = True
    if task.fact_words < keys.shape[1]:  # without numbers, a step that changes no fact is idle
        changes_facts = False
        for word in range(task.fact_words):
            changes_facts |= keys[source, word] != keys[edge.target, word]
    cost = cost_of(task, graph, source, edge.move)
    return step_waste(cost, changes_facts, nodes[source], nodes[edge.target])


@helper
def _place(memo: SumMemo, node: Record, slack: int) -> int:
    """How many of the node's sums start at or below this slack."""
    low = 0
    high = as_int64(node.sums)
    while low < high:
        middle = (low + high) >> 1
        if memo.sums[node.first_sum + middle].low <= slack:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def _find(memo: SumMemo, node: Record, slack: int) -> int:
    place = _place(memo, node, slack)
    index: int = node.first_sum + place - 1
    return index if place > 0 and slack < memo.sums[index].high else -1


@helper
def _keep(memo: SumMemo, node: Record, frame: Record) -> bool:
    """Put a finished sum among the node's. They move to twice the room at each power of two."""
    tally = memo.tally[0]
    sums = memo.sums
    place = _place(memo, node, frame.low)
    if place > 0 and sums[node.first_sum + place - 1].low == frame.low:
        sums[node.first_sum + place - 1].high = frame.high
        return True
    if node.sums & (node.sums - 1) == 0:
        room = max(1, 2 * node.sums)
        if tally.sums + room > len(sums):
            return False
        for index in range(node.sums):
            sums[tally.sums + index] = sums[node.first_sum + index]
        node.first_sum = tally.sums
        tally.sums += room
    for index in range(node.first_sum + node.sums, node.first_sum + place, -1):
        sums[index] = sums[index - 1]
    kept = sums[node.first_sum + place]
    kept.low = frame.low
    kept.high = frame.high
    kept.log = frame.peak + math.log(frame.total)
    tally.work += 1 + (node.sums - place) // 32
    node.sums += 1
    return True


@helper
def _open(graph: GraphArrays, frame: Record, node: int, slack: int) -> None:
    frame.node = node
    frame.slack = slack
    frame.edge = graph.spans[node].first
    frame.low = 0
    frame.high = INFINITE
    frame.peak = -math.inf
    frame.total = 0.0
    if frame.edge == GOAL:
        frame.peak = 0.0
        frame.total = 1.0


@helper
def _add(frame: Record, log_term: float) -> None:
    if log_term > frame.peak:
        frame.total = 1.0 + frame.total * math.exp(frame.peak - log_term)
        frame.peak = log_term
    else:
        frame.total += math.exp(log_term - frame.peak)


@kernel
def _count(
    task: PackedTask, graph: GraphArrays, nodes: Records, memo: SumMemo, root: int, slack: int
) -> int:
    """Z(s, slack) = Σ exp(−β·waste)·Z(s', slack − waste), over the actions with waste ≤ slack."""
    depth = 0
    _open(graph, memo.stack[0], root, slack)
    while depth >= 0:
        frame = memo.stack[depth]
        if frame.edge == graph.spans[frame.node].end:
            if not _keep(memo, nodes[frame.node], frame):
                return FULL
            if memo.tally[0].work > WORK_BETWEEN_PAUSES:
                return PAUSED  # the sums that are kept bring the next call straight back here
            depth -= 1
            continue
        edge = graph.edges[frame.edge]
        waste = waste_of(task, graph, nodes, frame.node, edge)
        if waste > frame.slack:
            frame.high = min(frame.high, waste)
        else:
            index = _find(memo, nodes[edge.target], frame.slack - waste)
            if index < 0:
                depth += 1
                if depth == len(memo.stack):
                    memo.tally[0].depth = depth
                    return FULL
                _open(graph, memo.stack[depth], edge.target, frame.slack - waste)
                continue
            below = memo.sums[index]
            _add(frame, below.log - memo.rationality * waste)
            frame.low = max(frame.low, waste + below.low)
            frame.high = min(frame.high, waste + below.high)
        frame.edge += 1
    return DONE


@kernel
def sum_candidates(
    task: PackedTask, graph: GraphArrays, nodes: Records, memo: SumMemo, terms: Terms
) -> int:
    """For each covered root, log Z and the log term of each of its actions. The rest stay -inf."""
    tally = memo.tally[0]
    roots, first_action, actions, logs = terms
    tally.work = 0
    while tally.root < len(roots):
        root = roots[tally.root]
        if nodes[root].h < INFINITE:
            slack = slack_of(nodes[root].h, memo.tolerance)
            if _find(memo, nodes[root], slack) < 0:
                status = _count(task, graph, nodes, memo, root, slack)
                if status != DONE:
                    return status
            logs[len(actions) + tally.root] = memo.sums[_find(memo, nodes[root], slack)].log
            for index in range(graph.spans[root].first, graph.spans[root].end):
                edge = graph.edges[index]
                waste = waste_of(task, graph, nodes, root, edge)
                left = slack - waste
                for column in range(first_action[tally.root], first_action[tally.root + 1]):
                    if left >= 0 and actions[column] == task.moves[edge.move].action:
                        below = memo.sums[_find(memo, nodes[edge.target], left)]
                        logs[column] = below.log - memo.rationality * waste
        tally.root += 1
    return DONE
