"""A regression tree that carries one state's L over from the sampled models to all models."""

from typing import NamedTuple

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.planning.kernels.compiled import Flags, Ints, Records, helper, kernel, records

_i64 = np.int64
# The samples from `first` to `end` of the order. They stand for the models that have the bits
# `known` and any of the bits `free`, and count for `weight` of each.
BRANCH = records(first=_i64, end=_i64, known=_i64, free=_i64, weight=np.float64)
NO_SPLIT = -1
_LEAST_SQUARED_ERROR = 1e-4  # of a branch, in all, that is worth another split


class Tree(NamedTuple):
    knows: Flags  # by sample and feature
    bits: Ints  # by feature: its bit in the table's models, or 0 if it is averaged out
    chances: Floats  # by feature: the weight of knowing it, where it is averaged out
    importances: Floats  # by feature: the variance that its splits explain, which this adds to
    order: Ints  # scratch, by sample
    stack: Records  # scratch
    totals: Floats  # scratch, by feature and then for all; by column and then a count


@helper
def _squared_error(tree: Tree, values: Floats, first: int, end: int) -> float:
    """Of the samples about their mean. Their sums go into the last row of `totals`."""
    sums = tree.totals[-1]
    sums[:] = 0
    squares = 0.0
    for place in range(first, end):
        for column in range(values.shape[1]):
            value = values[tree.order[place], column]
            sums[column] += value
            squares += value * value
    for column in range(values.shape[1]):
        squares -= sums[column] ** 2 / (end - first)
    return squares


@helper
def _best_split(tree: Tree, values: Floats, first: int, end: int) -> int:
    """The feature that explains most of these samples' variance, or NO_SPLIT if they are alike."""
    squared_error = _squared_error(tree, values, first, end)
    if squared_error <= _LEAST_SQUARED_ERROR:
        return NO_SPLIT
    totals = tree.totals
    columns = values.shape[1]
    totals[:-1, : columns + 1] = 0
    for place in range(first, end):
        sample = tree.order[place]
        for feature in range(len(tree.bits)):
            if not tree.knows[sample, feature]:
                totals[feature, columns] += 1
                for column in range(columns):
                    totals[feature, column] += values[sample, column]
    best = NO_SPLIT
    best_gain = -1.0  # two features may matter only together, so a gain of 0 will do
    for feature in range(len(tree.bits)):
        unaware = totals[feature, columns]
        aware = end - first - unaware
        if unaware == 0 or aware == 0:
            continue
        distance = 0.0
        for column in range(columns):
            unaware_mean = totals[feature, column] / unaware
            aware_mean = (totals[-1, column] - totals[feature, column]) / aware
            distance += (unaware_mean - aware_mean) ** 2
        gain = distance * unaware * aware / (end - first)
        if gain > best_gain:
            best = feature
            best_gain = gain
    if best != NO_SPLIT:
        tree.importances[best] += max(best_gain, 1e-3 * squared_error) / len(tree.order)
    return best


@helper
def _partition(tree: Tree, feature: int, first: int, end: int) -> int:
    """Put the samples that lack the feature first, and return where the others begin."""
    middle = first
    for place in range(first, end):
        sample = tree.order[place]
        if not tree.knows[sample, feature]:
            tree.order[place] = tree.order[middle]
            tree.order[middle] = sample
            middle += 1
    return middle


@kernel
def tabulate(tree: Tree, values: Floats, table: Floats) -> None:
    """Grow a tree on the samples in `order`, and add its leaves to each model's row."""
    root = tree.stack[0]
    root.first = 0
    root.end = len(tree.order)
    root.known = 0
    root.free = len(table) - 1
    root.weight = 1.0
    size = 1
    while size:
        size -= 1
        branch = tree.stack[size]
        feature = _best_split(tree, values, branch.first, branch.end)
        if feature == NO_SPLIT:
            share = branch.weight / (branch.end - branch.first)
            subset = branch.free
            while True:
                for column in range(values.shape[1]):
                    table[branch.known | subset, column] += share * tree.totals[-1, column]
                if subset == 0:
                    break
                subset = (subset - 1) & branch.free
            continue
        # The branch itself goes on with those who lack the feature.
        bit = tree.bits[feature]
        aware = tree.stack[size + 1]
        aware.first = _partition(tree, feature, branch.first, branch.end)
        aware.end = branch.end
        aware.known = branch.known | bit
        aware.free = branch.free & ~bit
        aware.weight = branch.weight
        branch.end = aware.first
        branch.free = aware.free
        if bit == 0:
            aware.weight *= tree.chances[feature]
            branch.weight *= 1 - tree.chances[feature]
        size += 2
