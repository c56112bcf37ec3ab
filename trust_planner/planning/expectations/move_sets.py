"""Which models have each move of a leg, as one decision diagram in arrays."""

from collections import defaultdict
from functools import reduce

import numpy as np

from trust_planner.planning.kernels.class_splitting import MOVE_SETS, SET_NODE
from trust_planner.planning.kernels.compiled import Records
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.model_classes import bits_of
from trust_planner.scenario.grounding.model_sets import ALL, NONE, ModelSet


class MoveSets:
    """For an encoding whose moves each lead from one place to another."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        own = _sets_by_move(encoding)
        assumed = _sets_by_move(encoding.with_robots_moves())
        having = {
            action: reduce(ModelSet.__or__, (operator.models for operator in operators))
            for action, operators in encoding.task.by_action.items()
        }
        with_action = [having[encoding.actions[move.action]] for move in encoding.moves]
        involved = reduce(int.__or__, {models.features for models in (*own, *with_action)}, 0)
        self.features = [bit.bit_length() - 1 for bit in bits_of(involved)]
        """By bit of the kernels' words: the feature's number in the scenario."""
        self._columns = (own, assumed, with_action)

    def as_arrays(self) -> tuple[Records, Records, Records]:
        """The diagram's nodes, each move's sets, and the same for ample resources."""
        own, assumed, with_action = self._columns
        numbers = {NONE: 0, ALL: 1}
        nodes = [(0, 0, 0, False, False, 0), (0, 1, 1, True, True, 0)]

        def number_of(models: ModelSet) -> int:
            if models not in numbers:
                feature = 1 << self.features.index(models.bit)
                children = (number_of(models.unaware), number_of(models.aware))
                numbers[models] = len(nodes)
                nodes.append((feature, *children, False, False, 0))
            return numbers[models]

        def by_move(*columns: list[ModelSet]) -> Records:
            rows = zip(*(map(number_of, column) for column in columns), strict=True)
            return np.array(list(rows), MOVE_SETS)

        plain = by_move(own, assumed, with_action)
        ample = by_move(self._merged(own), self._merged(assumed), with_action)
        return np.array(nodes, SET_NODE), plain, ample

    def _merged(self, sets: list[ModelSet]) -> list[ModelSet]:
        """Moves that differ in their use of resources alone are one, where those are ample."""
        encoding = self._encoding
        alike = defaultdict[object, list[int]](list)
        for number, move in enumerate(encoding.moves):
            tests = tuple(test for test in move.tests if test[0] not in encoding.layout.comparisons)
            alike[move.action, move.cost, move.changes, tests].append(number)
        merged = [NONE] * len(sets)
        for numbers in alike.values():
            merged[numbers[0]] = reduce(ModelSet.__or__, (sets[number] for number in numbers))
        return merged


def _sets_by_move(encoding: Encoding) -> list[ModelSet]:
    return [encoding.model_sets[number] for number in encoding.move_model_sets[:-1].tolist()]
