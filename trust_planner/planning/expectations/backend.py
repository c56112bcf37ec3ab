"""What scores and search ask of the models: h, L, and their plans."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from trust_planner.belief.by_model import ByModel, Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.kernels.product import Candidates
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import ModelClass


class ActionsByState(NamedTuple):
    """Packed states, each with some actions: state i has actions[first[i]:first[i + 1]]."""

    states: Ints
    first: Ints
    actions: Ints

    def actions_of(self, index: int) -> Ints:
        return self.actions[self.first[index] : self.first[index + 1]]

    def of_state(self, index: int) -> "ActionsByState":
        actions = self.actions_of(index)
        return ActionsByState(self.states[index, None], np.array([0, len(actions)]), actions)


def applicable_actions(classes: Sequence[ModelClass], states: Ints) -> ActionsByState:
    """The actions that some model of these classes allows in each state, in rising order."""
    encoding = classes[0].encoding
    action_count = max(1, len(encoding.actions))
    pairs = []
    for models in classes:
        graph = StateGraph.past_goals(models)
        nodes = graph.add(states)
        graph.expand(nodes, graph.make_room, Deadline())
        edges, degrees = graph.edges_of(nodes)
        indices = np.repeat(np.arange(len(states)), degrees)
        pairs.append(indices * action_count + encoding.move_actions[edges["move"]])
    indices, actions = np.divmod(np.unique(np.concatenate(pairs)), action_count)
    return ActionsByState(states, indices.searchsorted(np.arange(len(states) + 1)), actions)


class Likelihoods(NamedTuple):
    by_action: ByModel
    """L(m, s, a), with a column for each action that was asked about."""
    classes: tuple[ModelClass, ...]
    log_totals: Floats
    """log Z, the weight of all candidates, by class and state. An estimate has no classes."""
    error: float = 0.0
    """As that of `Expectations`, for the worst of the states."""


class ShortestPaths(Protocol):
    """Costs are in the encoding's units."""

    def least_costs(self, states: Ints, deadline: Deadline) -> Ints:
        """The robot's h(s) for each state; INFINITE where the goal is out of reach."""

    def cheapest(self, model: int, state: Ints, deadline: Deadline) -> list[int] | None:
        """The actions of one of a model's cheapest plans; None if it has none."""


class Backend(ShortestPaths, Protocol):
    name: str
    is_exact: bool
    most_together: int
    """How many features a search may tell apart."""
    is_stepwise: bool
    """Whether it is to be asked about one state at a time, each with features of its own."""

    @property
    def features(self) -> tuple[str, ...]:
        """Those that have been found to matter so far, in the scenario's order."""

    @property
    def eager_below(self) -> float:
        """Up to this many states cost less all at once than as the search comes to them."""

    def robot_graph(self, start: Ints) -> StateGraph:
        """What the robot can do, from the start as node 0."""

    def candidates(
        self, start: Ints, done: set[ModelClass], deadline: Deadline
    ) -> Iterator[tuple[ModelClass, Candidates | None]]:
        """The candidate plans of each class that is not within one of those done."""

    def likelihoods(self, asked: ActionsByState, deadline: Deadline) -> Likelihoods: ...
