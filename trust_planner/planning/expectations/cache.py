"""What every model expects in the states that a plan passes, for scores and reasons."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from trust_planner.belief.by_model import ByModel, Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.expectations.backend import (
    ActionsByState,
    Backend,
    Likelihoods,
    applicable_actions,
)
from trust_planner.planning.expectations.reluctance import reluctance
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.plan import Expectations
from trust_planner.planning.states.model_classes import ModelClass

_MOST_KEPT_BYTES = 64 * 2**20
_BYTES_PER_ENTRY = 2000  # beside its arrays


class StateExpectations(NamedTuple):
    expectations: Expectations
    classes: tuple[ModelClass, ...]
    log_totals: Floats


class ExpectationCache:
    def __init__(self, everyone: ModelClass, names: tuple[str, ...], backend: Backend) -> None:
        self.backend = backend
        self.names = names
        self.reluctance = cache(partial(reluctance, everyone.encoding.task, names))
        self._everyone = everyone
        self._kept = LRUCache[bytes, StateExpectations](_MOST_KEPT_BYTES, _size)

    def get(self, state: Ints) -> StateExpectations | None:
        return self._kept.get(state.tobytes())

    def of(self, states: list[Ints], deadline: Deadline) -> list[StateExpectations]:
        wanted = {state.tobytes(): state for state in states}
        found = {key: self._kept[key] for key in wanted if key in self._kept}
        missing = [key for key in wanted if key not in found]
        if missing:
            entries = self._compute(np.array([wanted[key] for key in missing]), deadline)
            for key, entry in zip(missing, entries, strict=True):
                found[key] = entry
                self._kept[key] = entry
        return [found[state.tobytes()] for state in states]

    def _compute(self, states: Ints, deadline: Deadline) -> Iterator[StateExpectations]:
        of_anyone = applicable_actions(self._everyone.by_rules, states)
        of_robot = applicable_actions([self._everyone.robot], states)
        for index, found in enumerate(self._by_state(of_anyone, deadline)):
            values = np.ascontiguousarray(found.by_action.values)
            values.flags.writeable = False  # it is kept, and users get it
            applicable = self._named(of_robot.actions_of(index))
            expectations = Expectations(
                self._named(of_anyone.actions_of(index)),
                ByModel(found.by_action.features, values),
                applicable,
                self.names,
                tuple(map(self.reluctance, applicable)),
                found.error,
            )
            yield StateExpectations(expectations, found.classes, found.log_totals[:, 0].copy())

    def _by_state(self, asked: ActionsByState, deadline: Deadline) -> Iterator[Likelihoods]:
        if self.backend.is_stepwise:
            for index in range(len(asked.states)):
                yield self.backend.likelihoods(asked.of_state(index), deadline)
            return
        found = self.backend.likelihoods(asked, deadline)
        for index, (first, end) in enumerate(pairwise(asked.first)):
            table = found.by_action._replace(values=found.by_action.values[:, first:end].copy())
            yield found._replace(by_action=table, log_totals=found.log_totals[:, index, None])

    def _named(self, actions: Ints) -> tuple[str, ...]:
        names = self._everyone.encoding.actions
        return tuple([names[action] for action in actions.tolist()])


def _size(entry: StateExpectations) -> int:
    arrays = entry.expectations.table.values.nbytes + entry.log_totals.nbytes
    return min(_MOST_KEPT_BYTES, arrays + _BYTES_PER_ENTRY)
