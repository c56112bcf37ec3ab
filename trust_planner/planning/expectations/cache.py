"""What every model expects in the states that a plan passes, for scores and reasons."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from trust_planner.belief.by_model import ByModel, Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.expectations.backend import Backend, Questions
from trust_planner.planning.expectations.reluctance import reluctance
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.plan import Expectations
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.scenario.grounding.model_sets import ROBOT

_MOST_KEPT_BYTES = 64 * 2**20
_MOST_IN_RULES = 8


class StateExpectations(NamedTuple):
    expectations: Expectations
    classes: tuple[ModelClass, ...]
    log_totals: Floats


class ExpectationCache:
    def __init__(self, everyone: ModelClass, names: tuple[str, ...], backend: Backend) -> None:
        self._actions = everyone.encoding.actions
        self.backend = backend
        self._kept = LRUCache[bytes, StateExpectations](_MOST_KEPT_BYTES, _size)
        # Models that derive the same facts can be asked as one for the actions that any allows.
        self._anyone = everyone.split(everyone.features_in_rules[:_MOST_IN_RULES])
        self._robot = everyone.only(ROBOT)
        self.names = names
        self.reluctance = cache(partial(reluctance, everyone.encoding.task, names))

    def get(self, state: Ints) -> StateExpectations | None:
        return self._kept.get(state.tobytes())

    def of(self, states: list[Ints], deadline: Deadline) -> list[StateExpectations]:
        wanted = {state.tobytes(): state for state in states}
        found = {key: self._kept[key] for key in wanted if key in self._kept}
        if new := {key: state for key, state in wanted.items() if key not in found}:
            asked = list(new.values())
            batches = [[state] for state in asked] if self.backend.is_stepwise else [asked]
            entries = (entry for batch in batches for entry in self._compute(batch, deadline))
            found.update(zip(new, entries, strict=True))
            self._kept.update(found)
        return [found[state.tobytes()] for state in states]

    def _compute(self, states: list[Ints], deadline: Deadline) -> list[StateExpectations]:
        *anyone, robot = (StateGraph.past_goals(it) for it in (*self._anyone, self._robot))
        allowed = [sorted({a for graph in anyone for a in graph.steps_from(s)}) for s in states]
        first = np.cumsum([0, *map(len, allowed)])
        flat = np.array([action for own in allowed for action in own], np.int64)
        found, classes, totals = self.backend.likelihoods(
            Questions(np.array(states), first, flat), deadline
        )
        entries = []
        for index, state in enumerate(states):
            values = found.values[:, first[index] : first[index + 1]].copy()
            values.flags.writeable = False  # it is kept, and users get it
            own = tuple(self._actions[action] for action in sorted(robot.steps_from(state)))
            expectations = Expectations(
                tuple(self._actions[action] for action in allowed[index]),
                ByModel(found.features, values),
                own,
                self.names,
                tuple(map(self.reluctance, own)),
            )
            entries.append(StateExpectations(expectations, classes, totals[:, index].copy()))
        return entries


def _size(entry: StateExpectations) -> int:
    return min(
        _MOST_KEPT_BYTES, entry.expectations.table.values.nbytes + entry.log_totals.nbytes + 2000
    )
