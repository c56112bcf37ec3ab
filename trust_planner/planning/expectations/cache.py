"""What every model expects in the states that a plan passes, for scores and reasons."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache

from trust_planner.belief.belief import Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.expectations.backend import Backend, Questions
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.plan import Expectations
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph

_MOST_KEPT_BYTES = 64 * 2**20


@dataclass(frozen=True)
class StateExpectations:
    expectations: Expectations
    low: Floats
    high: Floats
    """Bounds on the likelihoods, which differ from them only after rounding."""
    log_totals: Floats
    """log Z, by model."""


class ExpectationCache:
    def __init__(self, encoding: Encoding, backend: Backend) -> None:
        self._encoding, self._backend = encoding, backend
        self._kept = LRUCache[bytes, StateExpectations](_MOST_KEPT_BYTES, _size)
        # Classes that derive the same facts can be asked as one for the actions that any allows.
        alike = defaultdict(list)
        for model_class, guards in enumerate(encoding.guards):
            alike[guards[encoding.machine.rules["guard"]].tobytes()].append(model_class)
        self._unions = [
            np.any([encoding.guards[k] for k in classes], 0) for classes in alike.values()
        ]

    def of(self, states: list[Ints], deadline: Deadline) -> list[StateExpectations]:
        wanted = {state.tobytes(): state for state in states}
        found = {key: self._kept[key] for key in wanted if key in self._kept}
        if new := {key: state for key, state in wanted.items() if key not in found}:
            found.update(zip(new, self._compute(list(new.values()), deadline), strict=True))
            self._kept.update(found)
        return [found[state.tobytes()] for state in states]

    def _compute(self, states: list[Ints], deadline: Deadline) -> list[StateExpectations]:
        encoding = self._encoding
        anyone = [StateGraph.past_goals(encoding, guards) for guards in self._unions]
        robot = StateGraph.past_goals(encoding, encoding.guards[0])
        allowed = [sorted({a for graph in anyone for a in graph.steps_from(s)}) for s in states]
        first = np.cumsum([0, *map(len, allowed)])
        flat = np.array([action for own in allowed for action in own], np.int64)
        found = self._backend.likelihoods(Questions(np.array(states), first, flat), deadline)
        entries = []
        for index, state in enumerate(states):
            rows = slice(first[index], first[index + 1])
            value = low = high = found.value[rows].T[encoding.class_of]
            if found.low is not found.value:
                low, high = (bound[rows].T[encoding.class_of] for bound in (found.low, found.high))
            value.flags.writeable = False  # it is kept, and users get it
            expectations = Expectations(
                tuple(encoding.actions[action] for action in allowed[index]),
                value,
                tuple(encoding.actions[action] for action in sorted(robot.steps_from(state))),
            )
            entries.append(
                StateExpectations(
                    expectations, low, high, found.log_totals[index, encoding.class_of]
                )
            )
        return entries


def _size(entry: StateExpectations) -> int:
    return min(_MOST_KEPT_BYTES, entry.low.nbytes + 2000)
