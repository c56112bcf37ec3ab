"""What every model expects in the states that a plan passes, for scores and reasons."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.planning.expectations.backend import Backend, Questions
from trust_planner.planning.kernels.compiled import Array
from trust_planner.planning.plan import Expectations
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph

_MOST_KEPT_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Outlook:
    expectations: Expectations
    low: Array
    high: Array
    """Bounds on the likelihoods, which differ from them only after rounding."""
    log_totals: Array
    """log Z, by model."""


class Outlooks:
    def __init__(self, encoding: Encoding, backend: Backend) -> None:
        self._encoding, self._backend = encoding, backend
        self._kept: dict[bytes, Outlook] = {}
        self._nbytes = 0
        # Kinds that derive the same facts can be asked as one for the actions that any allows.
        alike = defaultdict(list)
        for kind, guards in enumerate(encoding.guards):
            alike[guards[encoding.machine.rules["guard"]].tobytes()].append(kind)
        self._unions = [np.any([encoding.guards[k] for k in kinds], 0) for kinds in alike.values()]

    def of(self, states: list[Array], deadline: Deadline) -> list[Outlook]:
        if self._nbytes > _MOST_KEPT_BYTES:
            self._kept, self._nbytes = {}, 0
        if new := {key: state for state in states if (key := state.tobytes()) not in self._kept}:
            self._kept.update(zip(new, self._compute(list(new.values()), deadline), strict=True))
        return [self._kept[state.tobytes()] for state in states]

    def _compute(self, states: list[Array], deadline: Deadline) -> list[Outlook]:
        encoding = self._encoding
        anyone = [StateGraph.past_goals(encoding, guards) for guards in self._unions]
        robot = StateGraph.past_goals(encoding, encoding.guards[0])
        allowed = [sorted({a for graph in anyone for a in graph.steps_from(s)}) for s in states]
        first = np.cumsum([0, *map(len, allowed)])
        flat = np.array([action for own in allowed for action in own], np.int64)
        found = self._backend.likelihoods(Questions(np.array(states), first, flat), deadline)
        outlooks = []
        for index, state in enumerate(states):
            rows = slice(first[index], first[index + 1])
            value = low = high = found.value[rows].T[encoding.kind_of]
            if found.low is not found.value:
                low, high = (bound[rows].T[encoding.kind_of] for bound in (found.low, found.high))
            value.flags.writeable = False  # it is kept, and users get it
            expectations = Expectations(
                tuple(encoding.actions[action] for action in allowed[index]),
                value,
                tuple(encoding.actions[action] for action in sorted(robot.steps_from(state))),
            )
            outlooks.append(
                Outlook(expectations, low, high, found.log_totals[index, encoding.kind_of])
            )
            self._nbytes += value.nbytes + 2000
        return outlooks
