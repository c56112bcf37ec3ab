"""The three things that scores and search ask of a model: h, L, and its candidate plans."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from trust_planner.belief.belief import Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.kernels.product import Candidates


class Questions(NamedTuple):
    """Packed states, each with some actions: state i has actions[first[i]:first[i + 1]]."""

    states: Ints
    first: Ints
    actions: Ints


class Sums(NamedTuple):
    """Logarithms, with a column for each class of models. -inf stands for no candidate."""

    terms: Floats  # by action: the weight of the candidates that begin with it
    totals: Floats  # by state: Z, the weight of all its candidates


class Likelihoods(NamedTuple):
    """L(m, s, a), by action and class of models. The bounds differ from it only after rounding."""

    value: Floats
    low: Floats
    high: Floats
    log_totals: Floats


class Backend(Protocol):
    """Models are named by class, of which 0 is the robot's. Costs are in the encoding's units."""

    name: str

    @property
    def eager_below(self) -> float:
        """Up to this many likelihoods cost less all at once than as the search comes to them."""

    def least_costs(self, states: Ints, deadline: Deadline) -> Ints:
        """The robot's h(s) for each state; INFINITE where the goal is out of reach."""

    def candidates(
        self, classes: Iterable[int], start: Ints, deadline: Deadline
    ) -> Iterator[Candidates | None]:
        """Each class's candidate plans from the start, in turn; None where it has none."""

    def likelihoods(self, questions: Questions, deadline: Deadline) -> Likelihoods:
        """L for every class of models."""


def no_sums(questions: Questions, classes: int) -> Sums:
    """Each column is contiguous, so that a kernel can fill it."""
    shapes = (len(questions.actions), classes), (len(questions.states), classes)
    return Sums(*(np.full(shape, -np.inf, order="F") for shape in shapes))


def likelihoods_of(questions: Questions, fewer: Sums, more: Sums | None = None) -> Likelihoods:
    """L = a's term over the whole sum. Given sums that miss and that add plans, also its bounds."""
    state_of = np.repeat(np.arange(len(questions.states)), np.diff(questions.first))
    sure = np.where(np.isfinite(fewer.totals), fewer.totals, 0)[state_of]
    least = np.exp(fewer.terms - sure)
    if more is None:
        return Likelihoods(least, least, least, fewer.totals)
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        most, all_most = np.exp(more.terms - sure), np.exp(more.totals[state_of] - sure)
        value = np.nan_to_num((least + most) / (1 + all_most))
        low = np.nan_to_num(least / (least + np.maximum(all_most - most, 0)))
        high = np.where(most > 0, np.nan_to_num(most / (most + 1 - least), nan=1.0), 0)
    return Likelihoods(value, low, high, (fewer.totals + more.totals) / 2)
