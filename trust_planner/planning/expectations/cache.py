"""What every model expects in the states that a plan passes, for scores and reasons."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from trust_planner.belief.by_model import ByModel, Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.expectations.backend import Backend, applicable_actions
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
        batches = [[key] for key in missing] if self.backend.is_stepwise else [missing]
        for batch in filter(None, batches):
            entries = self._compute(np.array([wanted[key] for key in batch]), deadline)
            for key, entry in zip(batch, entries, strict=True):
                found[key] = entry
                self._kept[key] = entry
        return [found[state.tobytes()] for state in states]

    def _compute(self, states: Ints, deadline: Deadline) -> list[StateExpectations]:
        of_anyone = applicable_actions(self._everyone.by_rules, states)
        of_robot = applicable_actions([self._everyone.robot], states)
        found = self.backend.likelihoods(of_anyone, deadline)
        entries = []
        for index in range(len(states)):
            first, end = of_anyone.first[index : index + 2]
            values = found.by_action.values[:, first:end].copy()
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
            log_totals = found.log_totals[:, index].copy()
            entries.append(StateExpectations(expectations, found.classes, log_totals))
        return entries

    def _named(self, actions: Ints) -> tuple[str, ...]:
        names = self._everyone.encoding.actions
        return tuple([names[action] for action in actions.tolist()])


def _size(entry: StateExpectations) -> int:
    arrays = entry.expectations.table.values.nbytes + entry.log_totals.nbytes
    return min(_MOST_KEPT_BYTES, arrays + _BYTES_PER_ENTRY)
