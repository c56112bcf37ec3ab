"""What the exact back ends share: classes of models, which split as features turn out to matter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np

from trust_planner.belief.belief import known_in
from trust_planner.belief.by_model import MAX_LISTED, MAX_TOGETHER, ByModel, Floats
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError
from trust_planner.planning.expectations.backend import Likelihoods, Questions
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
_MOST_SPLIT_ON = 62
_ENOUGH_TO_JUDGE = 32

Result = TypeVar("Result")
Job = Callable[[ModelClass, Deadline], Result]


class TooManyFeaturesError(BudgetError):
    """Neither time nor memory would make it exact."""

    def __init__(self, cause: str = "too many features matter to this errand") -> None:
        super().__init__(cause)


class DisagreementError(Exception):
    """The models of a class may expect different things, because of these features."""

    def __init__(self, features: list[int]) -> None:
        self.features = features


class ExactBackend(ABC):
    name: str
    is_exact = True
    is_stepwise = False

    def __init__(
        self, everyone: ModelClass, names: Sequence[str], tolerance: float, rationality: float
    ) -> None:
        self.encoding = everyone.encoding
        self._names = names
        self._tolerance = tolerance
        self.rationality = rationality / self.encoding.scale
        self._everyone = everyone
        self._robot = everyone.only(ROBOT)
        self.classes = {everyone: None}
        """They share no model, and leave none out."""
        self._suspected = self._split_on = self._relevant = 0
        """The features behind some doubt, those that tell classes apart, and those that matter."""
        self.is_hurried = False
        """Whether to stop at a doubt, once more features are suspected than may matter."""

    @property
    def features(self) -> tuple[str, ...]:
        return known_in(self._relevant, self._names)

    @property
    @abstractmethod
    def eager_below(self) -> float: ...

    @abstractmethod
    def least_costs(self, states: Ints, deadline: Deadline) -> Ints: ...

    @abstractmethod
    def _candidates(self, models: ModelClass, start: Ints, deadline: Deadline) -> Candidates | None:
        """This and `_sums` may raise DisagreementError."""

    @abstractmethod
    def _sums(self, models: ModelClass, questions: Questions, deadline: Deadline) -> Floats:
        """The log weight of the candidates that begin with each action, then each state's log Z."""

    def cheapest(self, model: int, state: Ints, deadline: Deadline) -> list[int] | None:
        """The robot's is the first in the alphabet."""
        models = self._robot if model == ROBOT else self._everyone.only(model)
        return self._cheapest_in(models, state, deadline)

    def _cheapest_in(self, models: ModelClass, state: Ints, deadline: Deadline) -> list[int] | None:
        found = self._cheapest_candidates(models, state, deadline)
        node = 0
        actions = []
        while found and len(steps := found.steps[slice(*found.spans[node].item())]):
            action, node, _ = min(steps[steps["waste"] == 0].tolist())
            actions.append(action)
        return actions if found else None

    def robot_graph(self, start: Ints) -> StateGraph:
        graph = StateGraph.of(self._robot, useful=False)
        graph.add(start[None])
        return graph

    def candidates(
        self, start: Ints, done: set[ModelClass], deadline: Deadline
    ) -> Iterator[tuple[ModelClass, Candidates | None]]:
        waiting = [models for models in self.classes if models.among(done) is None]
        return self._for_each(waiting, lambda it, own: self._candidates(it, start, own), deadline)

    def likelihoods(self, questions: Questions, deadline: Deadline) -> Likelihoods:
        each = self._for_each(
            [*self.classes], lambda it, own: self._sums(it, questions, own), deadline
        )
        classes, sums = zip(*each, strict=True)
        terms, totals = np.split(np.array(sums), [len(questions.actions)], axis=1)
        whole = np.where(np.isfinite(totals), totals, 0).repeat(np.diff(questions.first), axis=1)
        values = np.exp(terms - whole)
        if self._relevant != self._split_on:
            self._admit(influential(classes, values, self._split_on, self._relevant))
        return Likelihoods(self._by_model(classes, values, self._relevant), classes, totals)

    def plan_chances(
        self, wastes: Mapping[ModelClass, float], log_totals: Mapping[ModelClass, float]
    ) -> ByModel:
        """P(a plan | m), from what it wastes in the classes whose candidate it may be."""
        classes = [*self.classes]
        features = self._split_on
        waste = np.array([it.look_up(wastes, INFINITE) for it in classes])
        logs = -self.rationality * waste - [it.look_up(log_totals, 0.0) for it in classes]
        chances = np.exp(np.where(waste < INFINITE, logs, -np.inf))
        if features.bit_count() > MAX_TOGETHER:
            features = influential(classes, chances[:, None], features, 0)
            _check_count(features, MAX_LISTED)
        return self._by_model(classes, chances, features)

    def _by_model(self, classes: Sequence[ModelClass], values: Floats, features: int) -> ByModel:
        numbers = class_numbers(classes, bits_of(features))
        return ByModel(known_in(features, self._names), values[numbers])

    def _admit(self, relevant: int) -> None:
        _check_count(relevant, MAX_TOGETHER)
        self._relevant = relevant

    def _cheapest_candidates(
        self, models: ModelClass, state: Ints, deadline: Deadline
    ) -> Candidates | None:
        return self._candidates(models, state, deadline)

    def _map(
        self, job: Job[Result], classes: list[ModelClass], deadline: Deadline
    ) -> Iterator[Result]:
        return (job(models, deadline) for models in classes)

    def _for_each(
        self, classes: list[ModelClass], job: Job[Result], deadline: Deadline
    ) -> Iterator[tuple[ModelClass, Result]]:
        """Do the job for each class, or for its parts where its models disagree."""

        def attempt(models: ModelClass, own: Deadline) -> Result | DisagreementError:
            try:
                return job(models, own)
            except DisagreementError as error:
                return error.with_traceback(None)

        began = deadline.seconds
        done = 0
        waiting = len(classes)
        while classes:
            wave = classes
            classes = []
            for models, result in zip(wave, self._map(attempt, wave, deadline), strict=True):
                if isinstance(result, DisagreementError):
                    classes += (parts := self._split(models, result.features))
                    waiting += len(parts)
                else:
                    yield models, result
                done = done + 1
                waiting = waiting - 1
                # With many features, waiting for the limit would only hold the estimate back.
                is_late = waiting * (deadline.seconds - began) > done * deadline.left
                if (
                    is_late
                    and done >= _ENOUGH_TO_JUDGE
                    and self._split_on.bit_count() > MAX_TOGETHER
                ):
                    raise BudgetError("the time limit is too short for an exact answer")

    def _split(self, models: ModelClass, features: list[int]) -> list[ModelClass]:
        self._suspected = self._suspected | sum(features)
        features = features[:_SPLIT_AT_ONCE]
        if self.is_hurried and self._suspected.bit_count() > MAX_TOGETHER:
            raise BudgetError("many features may matter")
        _check_count(self._split_on | sum(features), _MOST_SPLIT_ON)
        if len(self.classes) >= 2**MAX_TOGETHER:
            raise TooManyFeaturesError
        self._split_on = self._split_on | sum(features)
        parts = models.split(features)
        if self._split_on.bit_count() <= _FEW_FEATURES:
            self._relevant = self._split_on
        del self.classes[models]
        self.classes.update(dict.fromkeys(parts))
        return parts


def _check_count(features: int, most: int) -> None:
    if features.bit_count() > most:
        raise TooManyFeaturesError
