"""What the exact back ends share: classes of models, which split as features turn out to matter."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from trust_planner.belief.by_model import MAX_TOGETHER, ByModel, Floats
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError
from trust_planner.planning.expectations.backend import Likelihoods, Questions
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.kernels.product import Candidates
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import ModelClass, bits_of, class_numbers
from trust_planner.scenario.grounding.model_sets import ROBOT

_SPLIT_AT_ONCE = 3  # more would tell apart models that agree; fewer, solve more classes in vain

Result = TypeVar("Result")
Job = Callable[[ModelClass, Deadline], Result]


class TooManyFeaturesError(BudgetError):
    """Neither time nor memory would make it exact."""


class DisagreementError(Exception):
    """The models of a class may expect different things, because of these features."""

    def __init__(self, features: list[int]) -> None:
        self.features = features


class ExactBackend(ABC):
    name: str
    is_exact = True

    def __init__(
        self, everyone: ModelClass, names: Sequence[str], tolerance: float, rationality: float
    ) -> None:
        self.encoding, self._names = everyone.encoding, names
        self._tolerance, self.rationality = tolerance, rationality / self.encoding.scale
        self._everyone, self._robot = everyone, everyone.only(ROBOT)
        self.classes = {everyone: None}
        """They share no model, and leave none out."""
        self._relevant = 0

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(self._names[bit.bit_length() - 1] for bit in bits_of(self._relevant))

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
        """The first in the alphabet."""
        models = self._robot if model == ROBOT else self._everyone.only(model)
        found = self._cheapest_candidates(models, state, deadline)
        node, actions = 0, []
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
        def is_done(models: ModelClass | None) -> bool:
            return models is not None and (models in done or is_done(models.parent))

        waiting = [models for models in self.classes if not is_done(models)]
        return self._for_each(waiting, lambda it, own: self._candidates(it, start, own), deadline)

    def likelihoods(self, questions: Questions, deadline: Deadline) -> Likelihoods:
        each = self._for_each(
            [*self.classes], lambda it, own: self._sums(it, questions, own), deadline
        )
        classes, sums = zip(*each, strict=True)
        terms, totals = np.split(np.array(sums), [len(questions.actions)], axis=1)
        whole = np.where(np.isfinite(totals), totals, 0).repeat(np.diff(questions.first), axis=1)
        return Likelihoods(
            self.by_model(classes, np.exp(terms - whole)), self.by_model(classes, totals)
        )

    def by_model(self, classes: Sequence[ModelClass], values: Floats) -> ByModel:
        """From values by class. A model that is in none of them takes the last value."""
        return ByModel(self.features, values[class_numbers(classes, bits_of(self._relevant))])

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

        while classes:
            wave, classes = classes, []
            for models, result in zip(wave, self._map(attempt, wave, deadline), strict=True):
                if isinstance(result, DisagreementError):
                    classes += self._split(models, result.features)
                else:
                    yield models, result

    def _split(self, models: ModelClass, features: list[int]) -> list[ModelClass]:
        relevant = self._relevant | sum(features)
        if relevant.bit_count() > MAX_TOGETHER:
            raise TooManyFeaturesError(f"more than {MAX_TOGETHER} features matter to this errand")
        self._relevant, parts = relevant, models.split(features[:_SPLIT_AT_ONCE])
        del self.classes[models]
        self.classes.update(dict.fromkeys(parts))
        return parts
