"""L on a leg, where someone who knows no way to the stop assumes that there is one.

Such a model is given the robot's moves beside its own. It then expects what that union does, but
for the moves that it lacks itself.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from trust_planner.belief.by_model import MAX_ON_A_LEG, ByModel
from trust_planner.deadline import Deadline
from trust_planner.planning.expectations.backend import ActionsByState, Likelihoods
from trust_planner.planning.expectations.cache import ExpectationCache
from trust_planner.planning.expectations.exact import ExactBackend, TooManyFeaturesError
from trust_planner.planning.expectations.place_graph import PlaceGraph
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.kernels.product import Candidates
from trust_planner.planning.plan import Expectations
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import ModelClass, bits_of
from trust_planner.scenario.grounding.model_sets import NONE


class AssumingAWay:
    """An exact back end. Its candidates are the models' own, without the union."""

    is_exact = True
    is_stepwise = True
    most_together = MAX_ON_A_LEG
    features: tuple[str, ...] = ()
    eager_below = 0.0

    def __init__(
        self,
        everyone: ModelClass,
        names: tuple[str, ...],
        backend: ExactBackend,
        new_backend: Callable[[ModelClass], ExactBackend],
        place_graph: PlaceGraph | None,
    ) -> None:
        """A place graph finds the same L far sooner, for the tasks that have one."""
        self.name = backend.name
        self._place_graph = place_graph
        self._encoding = everyone.encoding
        self._names = names
        self._backend = backend
        self._new_backend = new_backend
        self._by_own_moves = ExpectationCache(everyone, names, backend)

    def least_costs(self, states: Ints, deadline: Deadline) -> Ints:
        return self._backend.least_costs(states, deadline)

    def cheapest(self, model: int, state: Ints, deadline: Deadline) -> list[int] | None:
        return self._backend.cheapest(model, state, deadline)

    def robot_graph(self, start: Ints) -> StateGraph:
        return self._backend.robot_graph(start)

    def candidates(
        self, start: Ints, done: set[ModelClass], deadline: Deadline
    ) -> Iterator[tuple[ModelClass, Candidates | None]]:
        return self._backend.candidates(start, done, deadline)

    def likelihoods(self, asked: ActionsByState, deadline: Deadline) -> Likelihoods:
        (state,) = asked.states
        if self._place_graph:
            table = self._place_graph.table(state, asked.actions, deadline)
        else:
            table = self._table(state, asked.actions, deadline)
        return Likelihoods(table, (), np.empty((0, 1)))

    def _table(self, state: Ints, actions: Ints, deadline: Deadline) -> ByModel:
        (entry,) = self._by_own_moves.of([state], deadline)
        own_moves = entry.expectations
        table = own_moves.table
        if _is_stuck(table).values.any():
            (union,) = self._by_union.of([state], deadline)
            table = self._combined(own_moves, union.expectations)
        columns = [own_moves.actions.index(self._encoding.actions[action]) for action in actions]
        return ByModel(table.features, table.values[:, columns]).trimmed()

    @cached_property
    def _by_union(self) -> ExpectationCache:
        everyone = ModelClass(self._encoding.with_robots_moves())
        return ExpectationCache(everyone, self._names, self._new_backend(everyone))

    def _combined(self, own_moves: Expectations, union: Expectations) -> ByModel:
        """L for the actions of `own_moves`, which every model's union has too."""
        table = own_moves.table.trimmed()
        is_stuck = _is_stuck(table)
        assumed = [union.of(action).trimmed() for action in own_moves.actions]
        having = [self._having(action) for action in own_moves.actions]
        features = self._in_order(*(part.features for part in (table, *assumed, *having)))
        values = table.over(features).copy()
        stuck = is_stuck.over(features)
        for column, (likelihood, has_it) in enumerate(zip(assumed, having, strict=True)):
            values[:, column] += stuck * has_it.over(features) * likelihood.over(features)
        return ByModel(features, values)

    def _having(self, action: str) -> ByModel:
        """1 for the models that have the action."""
        models = NONE
        for operator in self._encoding.task.by_action[action]:
            models |= operator.models
        bits = bits_of(models.features)
        features = self._in_order(tuple(self._names[bit.bit_length() - 1] for bit in bits))
        values = np.zeros(2 ** len(bits))
        for number in range(len(values)):
            known = sum(bit for place, bit in enumerate(bits) if number >> place & 1)
            values[number] = bool(models.given(known, ~known))
        return ByModel(features, values)

    def _in_order(self, *groups: tuple[str, ...]) -> tuple[str, ...]:
        wanted = {name for group in groups for name in group}
        if len(wanted) > MAX_ON_A_LEG:
            raise TooManyFeaturesError
        return tuple(name for name in self._names if name in wanted)


def _is_stuck(table: ByModel) -> ByModel:
    """1 for a model that expects nothing. The chances of any other add up to 1."""
    return ByModel(table.features, (table.values.sum(axis=1) < 0.5).astype(float))
