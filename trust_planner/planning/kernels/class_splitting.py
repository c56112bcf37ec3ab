"""L in one state of a leg, for all models: their classes split until each agrees on its candidates.

This is the splitting of `expectations/exact.py`, for a graph so small that each class takes
microseconds, and all of the time would else go into Python.
"""

from typing import NamedTuple

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.planning.kernels.compiled import (
    DONE,
    FULL,
    INFINITE,
    PAUSED,
    SPLIT,
    WORK_BETWEEN_PAUSES,
    Ints,
    Record,
    Records,
    helper,
    kernel,
    records,
)
from trust_planner.planning.kernels.labels import (
    NO_LABEL,
    ArcArrays,
    Labels,
    find_labels,
    label_for,
)
from trust_planner.planning.kernels.rounded_counts import (
    Memo,
    Resolution,
    Roots,
    SampledModel,
    sum_rounded,
)

_i64 = np.int64
# A node of the model sets' decision diagram, after its children. Node 0 is no model, and 1 is all.
# For the class in hand: whether `some` and `every` model is in it, and a feature that is `open`.
SET_NODE = records(
    feature=_i64, unaware=_i64, aware=_i64, some=np.bool_, every=np.bool_, open=_i64
)  # fmt: skip
# By move, three nodes: the models that have it; the same once they are given the robot's moves
# that they lack; and those that have its action in any form.
MOVE_SETS = records(own=_i64, assumed=_i64, with_action=_i64)
# assumes: its models know no way, and so go by `assumed`. h: their least cost, once it is settled.
MODEL_CLASS = records(known=_i64, unknown=_i64, assumes=np.bool_, h=_i64)
# too_small: after FULL, which of the following needs more room.
SPLITTING_PROGRESS = records(waiting=_i64, settled=_i64, work=_i64, too_small=_i64)
CLASSES = 0
LABELS = 1
MEMO = 2


class LegTask(NamedTuple):
    graph: ArcArrays
    set_nodes: Records
    move_sets: Records
    model: SampledModel  # its flags are scratch, for the class in hand
    resolution: Resolution
    margins: Floats


class Splitting(NamedTuple):
    waiting: Records  # a stack of classes
    settled: Records
    likelihoods: Floats  # by settled class, and by column of the root
    progress: Records  # one record


@helper
def _decide_sets(nodes: Records, models: Record) -> None:
    for number in range(2, len(nodes)):
        node = nodes[number]
        unaware = nodes[node.unaware]
        aware = nodes[node.aware]
        if node.feature & (models.known | models.unknown):
            child = aware if node.feature & models.known else unaware
            node.some = child.some
            node.every = child.every
            node.open = child.open
        else:
            node.some = aware.some or unaware.some
            node.every = aware.every and unaware.every
            node.open = node.feature


@helper
def _set_of(task: LegTask, models: Record, move: int) -> Record:
    sets = task.move_sets[move]
    return task.set_nodes[sets.assumed if models.assumes else sets.own]


@helper
def _allow_moves(task: LegTask, models: Record) -> None:
    _decide_sets(task.set_nodes, models)
    for move in range(len(task.move_sets)):
        node = _set_of(task, models, move)
        task.model.allowed[move] = node.some
        task.model.partly_allowed[move] = node.some and not node.every


@helper
def _drop_lacked_actions(task: LegTask, root: Roots, likelihoods: Floats) -> int:
    """Nobody expects an action that they lack. Returns a feature that leaves that open, or 0."""
    span = task.graph.spans[root.nodes[0]]
    for arc in range(span.first, span.end):
        move = task.graph.arcs[arc].move
        having = task.set_nodes[task.move_sets[move].with_action]
        for column in range(len(likelihoods)):
            is_expected = likelihoods[column] > 0
            if is_expected and root.actions[column] == task.model.move_actions[move]:
                if not having.some:
                    likelihoods[column] = 0
                elif not having.every:
                    feature: int = having.open
                    return feature
    return 0


@helper
def _split(splitting: Splitting, feature: int) -> None:
    progress = splitting.progress[0]
    unaware = splitting.waiting[progress.waiting - 1]
    aware = splitting.waiting[progress.waiting]
    aware.known = unaware.known | feature
    aware.unknown = unaware.unknown
    aware.assumes = unaware.assumes
    unaware.unknown |= feature
    progress.waiting += 1


@kernel
def split_classes(
    task: LegTask, root: Roots, found: Labels, memo: Memo, splitting: Splitting
) -> int:
    """Settle the waiting classes. The stack needs room for one more for each feature."""
    progress = splitting.progress[0]
    progress.work = 0
    while progress.waiting:
        if progress.work > WORK_BETWEEN_PAUSES:
            return PAUSED
        if progress.settled == len(splitting.settled):
            progress.too_small = CLASSES
            return FULL
        models = splitting.waiting[progress.waiting - 1]
        _allow_moves(task, models)
        if find_labels(task.graph, task.model.allowed, found, task.margins) == FULL:
            progress.too_small = LABELS
            return FULL
        progress.work += found.work[0]
        label = label_for(found, root.nodes[0], root.levels[0])
        if label == NO_LABEL and not models.assumes:
            models.assumes = True
            continue
        likelihoods = splitting.likelihoods[progress.settled]
        status = sum_rounded(
            task.graph, found, root, task.model, task.resolution, memo, likelihoods
        )
        progress.work += memo.keys.size[0]
        if status == FULL:
            progress.too_small = MEMO
            return FULL
        feature = 0
        if status == SPLIT:
            feature = _set_of(task, models, memo.partial_move[0]).open
        elif models.assumes:
            feature = _drop_lacked_actions(task, root, likelihoods)
        if feature:
            _split(splitting, feature)
            continue
        models.h = INFINITE if label == NO_LABEL else found.labels[label].h
        splitting.settled[progress.settled] = models
        progress.settled += 1
        progress.waiting -= 1
    return DONE


@kernel
def fill_table(classes: Records, likelihoods: Floats, features: Ints, table: Floats) -> None:
    """A row for each model of these features. The others change nothing, and count as known."""
    among = 0
    for feature in features:
        among |= feature
    for number in range(len(classes)):
        models = classes[number]
        if models.unknown & ~among:
            continue
        known = 0
        undecided = 0
        for place in range(len(features)):
            if features[place] & models.known:
                known |= 1 << place
            elif not features[place] & models.unknown:
                undecided |= 1 << place
        subset = undecided
        for _ in range(1 << len(features)):
            for column in range(table.shape[1]):
                table[known | subset, column] = likelihoods[number, column]
            if subset == 0:
                break
            subset = (subset - 1) & undecided
