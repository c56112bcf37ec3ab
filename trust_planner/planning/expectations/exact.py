"""What the exact back ends share: classes of models, which split as features turn out to matter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

import numpy as np

from trust_planner.belief.belief import known_in
from trust_planner.belief.by_model import MAX_LISTED, MAX_TOGETHER, ByModel, Floats
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError, WorkLimitError
from trust_planner.planning.expectations.backend import ActionsByState, Likelihoods
from trust_planner.planning.kernels.compiled import INFINITE, Ints
from trust_planner.planning.kernels.product import Candidates
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import (
    ModelClass,
    bits_of,
    class_numbers,
    influential,
)
from trust_planner.scenario.grounding.model_sets import ROBOT

_SPLIT_AT_ONCE = 3  # more would tell apart models that agree; fewer, solve more classes in vain
_FEW_FEATURES = 6  # so few cost less to carry along than to find one by one
_MOST_SPLIT_ON = 62  # the bits of a kernel's word
_ENOUGH_CLASSES_TO_FORECAST = 32

Result = TypeVar("Result")
ClassJob = Callable[[ModelClass, Deadline], Result]


class TooManyFeaturesError(BudgetError):
    """Neither time nor memory would make it exact."""

    def __init__(self, cause: str = "too many features matter to this errand") -> None:
        super().__init__(cause)


class DisagreementError(Exception):
    """The models of a class may expect different things, because of these features."""

    def __init__(self, features: list[int]) -> None:
        self.features = features


class ExactBackend(ABC):
    """Sets of features are held as bits."""

    name: str
    is_exact = True
    is_stepwise = False
    most_together = MAX_TOGETHER

    def __init__(
        self, everyone: ModelClass, names: Sequence[str], tolerance: float, rationality: float
    ) -> None:
        self.encoding = everyone.encoding
        self.rationality = rationality / self.encoding.scale
        self.classes = {everyone: None}
        """They share no model, and leave none out."""
        self._names = names
        self._tolerance = tolerance
        self._everyone = everyone
        self._robot = everyone.robot
        self._suspected = 0
        """The features behind some move that was only partly allowed."""
        self._split_on = 0
        """Those that tell classes apart."""
        self._relevant = 0
        """Those that have changed an L."""
        self._most_suspected = len(names)

    @property
    def features(self) -> tuple[str, ...]:
        return known_in(self._relevant, self._names)

    @contextmanager
    def suspecting_at_most(self, features: int) -> Iterator[None]:
        """Meanwhile, raise WorkLimitError rather than split once more features may matter."""
        self._most_suspected = features
        try:
            yield
        finally:
            self._most_suspected = len(self._names)

    @property
    @abstractmethod
    def eager_below(self) -> float: ...

    @abstractmethod
    def least_costs(self, states: Ints, deadline: Deadline) -> Ints: ...

    @abstractmethod
    def _candidates(self, models: ModelClass, start: Ints, deadline: Deadline) -> Candidates | None:
        """This and `_sums` may raise DisagreementError."""

    @abstractmethod
    def _sums(self, models: ModelClass, asked: ActionsByState, deadline: Deadline) -> Floats:
        """The log weight of the candidates that begin with each action, then each state's log Z."""

    def cheapest(self, model: int, state: Ints, deadline: Deadline) -> list[int] | None:
        """The robot's is the first in the alphabet."""
        models = self._robot if model == ROBOT else self._everyone.only(model)
        return self._cheapest_in(models, state, deadline)

    def robot_graph(self, start: Ints) -> StateGraph:
        graph = StateGraph.of(self._robot, useful=False)
        graph.add(start[None])
        return graph

    def candidates(
        self, start: Ints, done: set[ModelClass], deadline: Deadline
    ) -> Iterator[tuple[ModelClass, Candidates | None]]:
        def candidates_of(models: ModelClass, deadline: Deadline) -> Candidates | None:
            return self._candidates(models, start, deadline)

        waiting = [models for models in self.classes if models.among(done) is None]
        return self._for_each(waiting, candidates_of, deadline)

    def likelihoods(self, asked: ActionsByState, deadline: Deadline) -> Likelihoods:
        def sums_of(models: ModelClass, deadline: Deadline) -> Floats:
            return self._sums(models, asked, deadline)

        classes, sums = zip(*self._for_each([*self.classes], sums_of, deadline), strict=True)
        logs = np.array(sums)
        terms = logs[:, : len(asked.actions)]
        totals = logs[:, len(asked.actions) :]
        divisors = np.where(np.isfinite(totals), totals, 0).repeat(np.diff(asked.first), axis=1)
        values = np.exp(terms - divisors)
        if self._relevant != self._split_on:
            relevant = influential(classes, values, self._split_on, self._relevant)
            _check_count(relevant, MAX_TOGETHER)
            self._relevant = relevant
        return Likelihoods(self._by_model(classes, values, self._relevant), classes, totals)

    def plan_chances(
        self, wastes: Mapping[ModelClass, float], log_totals: Mapping[ModelClass, float]
    ) -> ByModel:
        """P(a plan | m), from what it wastes in the classes whose candidate it may be."""
        classes = [*self.classes]
        features = self._split_on
        waste = np.array([models.look_up(wastes, INFINITE) for models in classes])
        totals = np.array([models.look_up(log_totals, 0.0) for models in classes])
        chances = np.exp(np.where(waste < INFINITE, -self.rationality * waste - totals, -np.inf))
        if features.bit_count() > MAX_TOGETHER:
            features = influential(classes, chances[:, None], features, 0)
            _check_count(features, MAX_LISTED)
        return self._by_model(classes, chances, features)

    def _cheapest_in(self, models: ModelClass, state: Ints, deadline: Deadline) -> list[int] | None:
        candidates = self._cheapest_candidates(models, state, deadline)
        if candidates is None:
            return None
        actions: list[int] = []
        node = 0
        while True:
            first, end = candidates.spans[node].item()
            steps = candidates.steps[first:end].tolist()
            if not steps:
                return actions
            action, node = min((action, target) for action, target, waste in steps if not waste)
            actions.append(action)

    def _cheapest_candidates(
        self, models: ModelClass, state: Ints, deadline: Deadline
    ) -> Candidates | None:
        return self._candidates(models, state, deadline)

    def _by_model(self, classes: Sequence[ModelClass], values: Floats, features: int) -> ByModel:
        numbers = class_numbers(classes, bits_of(features))
        return ByModel(known_in(features, self._names), values[numbers])

    def _map(
        self, job: ClassJob[Result], classes: list[ModelClass], deadline: Deadline
    ) -> Iterator[Result]:
        return (job(models, deadline) for models in classes)

    def _for_each(
        self, classes: list[ModelClass], job: ClassJob[Result], deadline: Deadline
    ) -> Iterator[tuple[ModelClass, Result]]:
        """Do the job for each class, or for its parts where its models disagree."""

        def attempt(models: ModelClass, deadline: Deadline) -> Result | DisagreementError:
            try:
                return job(models, deadline)
            except DisagreementError as error:
                return error.with_traceback(None)

        steps_before = deadline.steps
        done = 0
        waiting = len(classes)
        while classes:
            parts: list[ModelClass] = []
            for models, result in zip(classes, self._map(attempt, classes, deadline), strict=True):
                if isinstance(result, DisagreementError):
                    new = self._split(models, result.features)
                    parts += new
                    waiting += len(new)
                else:
                    yield models, result
                done += 1
                waiting -= 1
                # With many features, waiting for the limit would only hold the estimate back.
                if (
                    done >= _ENOUGH_CLASSES_TO_FORECAST
                    and self._split_on.bit_count() > MAX_TOGETHER
                ):
                    deadline.check_forecast(waiting * (deadline.steps - steps_before) / done)
            classes = parts

    def _split(self, models: ModelClass, features: list[int]) -> list[ModelClass]:
        self._suspected |= sum(features)
        if self._suspected.bit_count() > self._most_suspected:
            raise WorkLimitError("many features may matter")
        if len(self._names) > _FEW_FEATURES:
            features = features[:_SPLIT_AT_ONCE]
        _check_count(self._split_on | sum(features), _MOST_SPLIT_ON)
        if len(self.classes) >= 2**MAX_TOGETHER:
            raise TooManyFeaturesError
        self._split_on |= sum(features)
        if self._split_on.bit_count() <= _FEW_FEATURES:
            self._relevant = self._split_on
        parts = models.split(features)
        del self.classes[models]
        self.classes.update(dict.fromkeys(parts))
        return parts


def _check_count(features: int, most: int) -> None:
    if features.bit_count() > most:
        raise TooManyFeaturesError
