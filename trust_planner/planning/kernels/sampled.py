"""L for sampled models, with the slack in coarse steps; and for all, from a tree of those."""

import math
from typing import NamedTuple

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.planning.kernels.compiled import (
    DONE,
    FULL,
    Flags,
    Ints,
    Records,
    helper,
    kernel,
    records,
)
from trust_planner.planning.kernels.distances import slack_of
from trust_planner.planning.kernels.graph import GOAL
from trust_planner.planning.kernels.labels import Labels, Network, label_for, step

_i64 = np.int64
_f64 = np.float64
FRAME = records(label=_i64, slack=_i64, link=_i64, total=_f64)
# The samples from `first` to `end` of the order, and the models that they stand for.
BRANCH = records(first=_i64, end=_i64, known=_i64, free=_i64, weight=_f64)
_UNKNOWN = -1.0
_NOISE = 1e-4


class Roots(NamedTuple):
    nodes: Ints
    levels: Floats
    first_column: Ints  # by root: the column of its first link
    tolerance: float
    rationality: float
    grain: int  # slacks within one multiple of this share their sums


class Sums(NamedTuple):
    sums: Floats  # by a label's slot and by grains of slack: Z
    stack: Records
    levels: Floats  # by depth in the stack


class Tree(NamedTuple):
    knows: Flags  # by sample and feature
    bits: Ints  # by feature: its bit in the table's models, or 0 if it is averaged out
    chances: Floats  # by feature
    influence: Floats  # by feature: the variance that its splits explain, which this adds to
    order: Ints  # scratch, by sample
    stack: Records  # scratch
    totals: Floats  # scratch, by feature and then for all; by column and then a count


@kernel
def sum_up(
    network: Network, guards: Flags, found: Labels, roots: Roots, own: Sums, out: Floats
) -> int:
    """L of each link of each root: Z(s, slack) = Σ exp(−β·waste)·Z(s', slack − waste)."""
    slots = 0
    widest = own.sums.shape[1] * roots.grain - 1
    for root in range(len(roots.nodes)):
        first = roots.first_column[root]
        end = roots.first_column[root + 1]
        out[first:end] = 0
        depth = 0
        frame = own.stack[0]
        frame.label = label_for(found, roots.nodes[root], roots.levels[root])
        frame.total = 0.0
        if frame.label < 0:
            continue
        frame.slack = min(widest, slack_of(found.labels[frame.label].cost, roots.tolerance))
        frame.link = network.spans[roots.nodes[root]].first
        for resource in range(own.levels.shape[1]):
            own.levels[0, resource] = roots.levels[root, resource]
        while True:
            frame = own.stack[depth]
            label = found.labels[frame.label]
            span = network.spans[label.node]
            if frame.link == span.end:
                if depth == 0:
                    break
                total = 1.0 if span.first == GOAL else min(frame.total, 1e250)
                own.sums[label.slot, frame.slack // roots.grain] = total
                depth = depth - 1
                continue
            link = network.links[frame.link]
            reached = -1
            if guards[link.guard]:
                reached = step(
                    network, found, label, frame.link, own.levels[depth], own.levels[depth + 1]
                )
            target = found.labels[reached]
            waste = max(0, link.cost + target.cost - label.cost)
            if reached >= 0 and waste <= frame.slack:
                if target.slot < 0:
                    if slots == len(own.sums):
                        return FULL
                    target.slot = slots
                    own.sums[slots] = _UNKNOWN
                    slots = slots + 1
                grains = (frame.slack - waste) // roots.grain
                below = own.sums[target.slot, grains]
                if below == _UNKNOWN and depth + 2 < len(own.stack):
                    own.sums[target.slot, grains] = 0.0  # a loop back to it would never end
                    depth += 1
                    inner = own.stack[depth]
                    inner.label = reached
                    inner.slack = frame.slack - waste
                    inner.total = 0.0
                    inner.link = network.spans[target.node].first
                    continue
                term = abs(below) * (math.exp(-roots.rationality * waste) if waste else 1.0)
                frame.total += term
                if depth == 0:
                    out[first + frame.link - span.first] = term
            frame.link += 1
        for column in range(first, end if frame.total > 0 else first):
            out[column] /= frame.total
    return DONE


@helper
def _best_split(tree: Tree, values: Floats, first: int, end: int) -> int:
    """The feature that explains most of these samples' variance, or -1 if they are alike."""
    totals = tree.totals
    width = values.shape[1]
    squares = 0.0
    totals[:, : width + 1] = 0
    whole_row = totals[-1]
    for place in range(first, end):
        for column in range(width):
            value = values[tree.order[place], column]
            whole_row[column] = whole_row[column] + value
            squares = squares + value * value
    for column in range(width):
        squares -= whole_row[column] ** 2 / (end - first)
    if squares <= _NOISE * (end - first):
        return -1
    for place in range(first, end):
        sample = tree.order[place]
        for feature in range(len(tree.bits)):
            if not tree.knows[sample, feature]:
                totals[feature, width] += 1
                for column in range(width):
                    totals[feature, column] += values[sample, column]
    best = -1
    most = 0.0
    for feature in range(len(tree.bits)):
        unaware = totals[feature, width]
        aware = end - first - unaware
        gain = 0.0
        for column in range(width if unaware and aware else 0):
            own = totals[feature, column]
            gain += (own / unaware - (whole_row[column] - own) / aware) ** 2
        if gain * unaware * aware > most:
            best = feature
            most = gain * unaware * aware
    if best >= 0:
        tree.influence[best] += most / (end - first) / len(tree.order)
    return best


@kernel
def tabulate(tree: Tree, values: Floats, table: Floats) -> None:
    """Grow a regression tree on one state's samples, and add its leaves to each model's row."""
    for sample in range(len(tree.order)):
        tree.order[sample] = sample
    size = 1
    root = tree.stack[0]
    root.first = 0
    root.end = len(tree.order)
    root.known = 0
    root.free = len(table) - 1
    root.weight = 1.0
    while size:
        size -= 1
        own = tree.stack[size]
        first = own.first
        end = own.end
        known = own.known
        free = own.free
        weight = own.weight
        feature = _best_split(tree, values, first, end)
        if feature < 0:
            rest = free
            while rest >= 0:
                for column in range(values.shape[1]):
                    table[known | rest, column] += weight * tree.totals[-1, column] / (end - first)
                rest = (rest - 1) & free if rest else -1
            continue
        middle = first
        bit = tree.bits[feature]
        for place in range(first, end):
            if not tree.knows[tree.order[place], feature]:
                tree.order[place], tree.order[middle] = tree.order[middle], tree.order[place]
                middle += 1
        aware = tree.stack[size + 1]
        own.end = middle
        aware.first = middle
        aware.end = end
        aware.known = known | bit
        own.free = aware.free = free & ~bit
        own.weight = weight * (1 if bit else 1 - tree.chances[feature])
        aware.weight = weight * (1 if bit else tree.chances[feature])
        size += 2
