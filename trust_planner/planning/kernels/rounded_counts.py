"""L for one sampled model: its candidate plans summed on its labels.

This is the sum of `counts.py`, except that slacks and levels which lie close together share a sum.
At the finest resolution none do, and it is exact.
"""

import math
from typing import NamedTuple

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.planning.kernels.candidates import slack_of
from trust_planner.planning.kernels.compiled import (
    DONE,
    FULL,
    SPLIT,
    Flags,
    Ints,
    Records,
    as_int64,
    helper,
    kernel,
    records,
)
from trust_planner.planning.kernels.keyset import KeySet, mixed, new_keyset, number_of
from trust_planner.planning.kernels.labels import NO_LABEL, ArcArrays, Labels, follow_arc, label_for

_i64 = np.int64
# A sum under way. It has dealt with the arcs before `arc`, and goes into `entry` of the memo.
# weight: exp(−β·waste) of the arc that led here.
FRAME = records(label=_i64, slack=_i64, arc=_i64, entry=_i64, weight=np.float64, total=np.float64)
_LARGEST_SUM = 1e250
_AMPLE = -1  # in place of a level's cell


class Roots(NamedTuple):
    """The states whose L is wanted. Each has a column for each of its actions."""

    nodes: Ints
    levels: Floats
    first_column: Ints  # by root
    actions: Ints  # by column


class SampledModel(NamedTuple):
    allowed: Flags  # by move
    partly_allowed: Flags  # by move, where this is a class of models and only some have it
    move_actions: Ints  # by move
    tolerance: float
    rationality: float
    # By resource: a level of floor + rate·cost is enough for any plan of that cost.
    floors: Floats
    rates: Floats


class Resolution(NamedTuple):
    slack_cells: int  # into how many cells the largest slack is divided, at least
    loop_cost: int  # the cells are narrower where that lets the cheapest loop leave its cell
    level_widths: Floats  # by resource: the width of a cell


class Memo(NamedTuple):
    keys: KeySet  # one word: a hash of a label and of the cells
    sums: Floats  # by key: Z
    stack: Records
    levels: Floats  # by depth in the stack
    partial_move: Ints  # one number: after SPLIT, the partly allowed move that a candidate takes


def new_memo(capacity: int, resources: int) -> Memo:
    depth = max(64, capacity // 8)
    return Memo(
        new_keyset(capacity, 1),
        np.empty(capacity),
        np.empty(depth, FRAME),
        np.empty((depth, resources)),
        np.zeros(1, np.int64),
    )


@helper
def _slack_width(found: Labels, roots: Roots, model: SampledModel, resolution: Resolution) -> int:
    slack = 0
    for root in range(len(roots.nodes)):
        label = label_for(found, roots.nodes[root], roots.levels[root])
        if label != NO_LABEL:
            slack = max(slack, slack_of(found.labels[label].h, model.tolerance))
    widest = slack // resolution.slack_cells
    return max(1, widest // 4, min(widest, resolution.loop_cost))


@helper
def _digest(
    model: SampledModel, resolution: Resolution, digest: int, most_cost: int, levels: Floats
) -> int:
    """Fold in the cell of each level. All levels that are enough for every plan share one."""
    for resource in range(len(levels)):
        cell = _AMPLE
        if levels[resource] < model.floors[resource] + model.rates[resource] * most_cost:
            cell = 2 * as_int64(np.floor(levels[resource] / resolution.level_widths[resource]))
        digest = mixed(digest, cell)
    return digest


@kernel
def sum_rounded(
    graph: ArcArrays,
    found: Labels,
    roots: Roots,
    model: SampledModel,
    resolution: Resolution,
    memo: Memo,
    likelihoods: Floats,
) -> int:
    """L of each column, from Z(s, slack) = Σ exp(−β·waste)·Z(s', slack − waste)."""
    memo.keys.size[0] = 0
    memo.keys.slots[:] = 0
    likelihoods[:] = 0
    key = memo.keys.keys[-1]
    width = _slack_width(found, roots, model, resolution)
    for root in range(len(roots.nodes)):
        frame = memo.stack[0]
        frame.label = label_for(found, roots.nodes[root], roots.levels[root])
        if frame.label == NO_LABEL or found.labels[frame.label].steps == 0:
            continue
        frame.slack = slack_of(found.labels[frame.label].h, model.tolerance)
        frame.arc = graph.spans[roots.nodes[root]].first
        frame.total = 0.0
        for resource in range(memo.levels.shape[1]):
            memo.levels[0, resource] = roots.levels[root, resource]
        depth = 0
        while depth > 0 or frame.arc < graph.spans[roots.nodes[root]].end:
            label = found.labels[frame.label]
            term = 0.0
            if frame.arc == graph.spans[label.node].end:
                memo.sums[frame.entry] = min(frame.total, _LARGEST_SUM)
                term = frame.weight * memo.sums[frame.entry]
                depth -= 1
                frame = memo.stack[depth]
            elif model.allowed[graph.arcs[frame.arc].move]:
                levels = memo.levels[depth + 1]
                target, waste = follow_arc(
                    graph, found, label, frame.arc, memo.levels[depth], levels
                )
                slack = frame.slack - waste
                if slack >= 0 and model.partly_allowed[graph.arcs[frame.arc].move]:
                    memo.partial_move[0] = graph.arcs[frame.arc].move
                    return SPLIT
                if slack >= 0:
                    term = math.exp(-model.rationality * waste) if waste else 1.0
                if slack >= 0 and found.labels[target].steps > 0:
                    entries = memo.keys.size[0]
                    if entries + 2 == len(memo.sums) or depth + 3 == len(memo.stack):
                        return FULL
                    most_cost = found.labels[target].h + slack + 1
                    digest = mixed(mixed(as_int64(1), as_int64(target)), slack // width)
                    key[0] = _digest(model, resolution, digest, most_cost, levels)
                    entry = number_of(memo.keys, key)
                    if entry == entries:
                        memo.sums[entry] = 0.0  # a loop that stays in this cell would never end
                        depth += 1
                        frame = memo.stack[depth]
                        frame.label = target
                        frame.slack = slack
                        frame.arc = graph.spans[found.labels[target].node].first
                        frame.entry = entry
                        frame.weight = term
                        frame.total = 0.0
                        continue
                    term *= memo.sums[entry]
            frame.total += term
            if depth == 0 and term > 0:
                action = model.move_actions[graph.arcs[frame.arc].move]
                for column in range(roots.first_column[root], roots.first_column[root + 1]):
                    if roots.actions[column] == action:
                        likelihoods[column] = term
            frame.arc += 1
        if frame.total > 0:
            for column in range(roots.first_column[root], roots.first_column[root + 1]):
                likelihoods[column] /= frame.total
    return DONE
