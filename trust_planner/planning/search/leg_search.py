"""The search for a leg's route and words, among those who will see its steps."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.planning.kernels.compiled import Flags
from trust_planner.planning.kernels.prefixes import Objective
from trust_planner.planning.request import Request
from trust_planner.planning.search.beam import BeamSearch, MoreFeaturesError, spoken_rules
from trust_planner.planning.search.sights import sights_in
from trust_planner.planning.search.space import PlanSpace
from trust_planner.planning.search.statements import SearchResult
from trust_planner.planning.states.encoding import Encoding
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.settings import Settings

_EAGER_STATES = 32


class LegSearch:
    def __init__(
        self, request: Request, space: PlanSpace, settings: Settings, encoding: Encoding
    ) -> None:
        leg = request.leg
        assert leg
        self._space = space
        self._sights = sights_in(space, request, encoding)
        watching = [request.beliefs[watcher] for watcher in self._sights.watchers]
        self._beliefs = watching or request.beliefs[:1]
        rules = spoken_rules(settings, leg.sentences_left)
        self._rules = replace(rules, sights=self._sights, private=leg.private)
        self._barred = None
        if leg.leaves_a_way and request.actions is None:
            self._barred = _dead_ends(leg.leaves_a_way, space, encoding)

    def results(
        self,
        objective: Objective,
        deadline: Deadline,
        widest: float = math.inf,
        floor: float = -math.inf,
    ) -> Iterator[SearchResult]:
        """Ever better plans and bounds, among those that are worth at least `floor`."""
        in_sight = np.flatnonzero(self._sights.from_states)
        if len(in_sight) < _EAGER_STATES:
            self._space.evaluate(in_sight, deadline)  # a new feature starts the search again
        search = self._new_search(objective)
        while not search.finished and search.width <= widest:
            try:
                search.run_pass(floor, deadline)
            except MoreFeaturesError:
                search = self._new_search(objective)
                continue
            if search.best:
                gap = min(objective.offset, search.upper_bound) - search.best.value
                gap = 0.0 if search.finished else max(0.0, gap)
                yield SearchResult(search.best, (), gap, search.finished)

    def _new_search(self, objective: Objective) -> BeamSearch:
        return BeamSearch(self._space, objective, self._beliefs, self._rules, self._barred)


def _dead_ends(
    leaves_a_way: Callable[[State, State], bool], space: PlanSpace, encoding: Encoding
) -> Flags:
    """By state: whether it is at the stop, but with too little left for the rest of the errand."""
    barred = np.zeros(len(space.keys), np.bool_)
    before = encoding.facts_in(space.keys[0])
    for state in np.flatnonzero(space.arrays.states["fewest"] == 0):
        barred[state] = not leaves_a_way(before, encoding.facts_in(space.keys[state]))
    return barred
