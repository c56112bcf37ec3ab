"""What scores and search ask of the models: h, L, and their plans."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from trust_planner.belief.by_model import ByModel, Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.kernels.product import Candidates
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import ModelClass


class Questions(NamedTuple):
    """Packed states, each with some actions: state i has actions[first[i]:first[i + 1]]."""

    states: Ints
    first: Ints
    actions: Ints


class Likelihoods(NamedTuple):
    by_action: ByModel
    """L(m, s, a), with a column for each action that was asked about."""
    classes: tuple[ModelClass, ...]
    log_totals: Floats
    """log Z, the weight of all candidates, by class and state. An estimate has no classes."""


class Backend(Protocol):
    """Costs are in the encoding's units."""

    name: str
    is_exact: bool
    is_stepwise: bool
    """Whether it is to be asked about one state at a time, each with features of its own."""

    @property
    def features(self) -> tuple[str, ...]:
        """Those that have been found to matter so far, in the scenario's order."""

    @property
    def eager_below(self) -> float:
        """Up to this many states cost less all at once than as the search comes to them."""

    def least_costs(self, states: Ints, deadline: Deadline) -> Ints:
        """The robot's h(s) for each state; INFINITE where the goal is out of reach."""

    def cheapest(self, model: int, state: Ints, deadline: Deadline) -> list[int] | None:
        """The actions of one of a model's cheapest plans; None if it has none."""

    def robot_graph(self, start: Ints) -> StateGraph:
        """What the robot can do, from the start as node 0."""

    def candidates(
        self, start: Ints, done: set[ModelClass], deadline: Deadline
    ) -> Iterator[tuple[ModelClass, Candidates | None]]:
        """The candidate plans of each class that is not within one of those done."""

    def likelihoods(self, questions: Questions, deadline: Deadline) -> Likelihoods: ...
