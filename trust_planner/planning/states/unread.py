"""Facts that nothing reads, such as which needless stretch of a floor has been mopped.

States that differ only in those have the same candidate plans, so the tables need not tell them
apart.
"""

from typing import NamedTuple

import numpy as np

from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.kernels.graph import SETS_BITS, PackedTask
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.planning.states.packing import Move


class ReducedTask(NamedTuple):
    packed_task: PackedTask
    """Without the effects on unread facts."""
    mask: Ints
    """By word of a state: the bits that are kept."""


def without_unread(everyone: ModelClass) -> ReducedTask:
    encoding = everyone.encoding
    task = encoding.packed_task
    layout = encoding.layout
    read = np.zeros(layout.all_words, np.int64)
    tests = task.tests[task.tests["word"] >= 0]
    np.bitwise_or.at(read, tests["word"], tests["mask"])
    unread = set()
    for variable, (word, shift, bits) in enumerate(layout.places[: layout.stored]):
        if not read[word] & (bits << shift):
            unread.add(variable)
    mask = np.full(layout.words, -1, np.int64)
    if not unread:
        return ReducedTask(task, mask)
    # Whether a step is idle depends on every fact that it may change, unless it surely changes one.
    for number in np.flatnonzero(everyone.allowed[:-1]):
        move = encoding.moves[number]
        if not _surely_changes_a_fact(move):
            unread.difference_update(variable for _, variable, _ in move.changes)
    for variable in unread:
        word, shift, bits = layout.places[variable]
        mask[word] &= ~(bits << shift)
    effects = task.effects.copy()
    kept_bits = np.where(effects["kind"] == SETS_BITS, mask[effects["word"]], -1)
    effects["mask"] &= kept_bits
    effects["value"] &= kept_bits
    return ReducedTask(task._replace(effects=effects), mask)


def _surely_changes_a_fact(move: Move) -> bool:
    before = {variable: value for variable, value, negated in move.tests if not negated}
    changed = [variable for _, variable, _ in move.changes]
    return any(
        not condition and before.get(variable, value) != value and changed.count(variable) == 1
        for condition, variable, value in move.changes
    )
