"""The solvers of one encoding: the exact one, and those that stand in when it takes too long."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TypeVar

from trust_planner.belief.by_model import MAX_TOGETHER
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError
from trust_planner.planning.estimates.estimator import Estimator
from trust_planner.planning.expectations import symk
from trust_planner.planning.expectations.counting import Counting
from trust_planner.planning.expectations.exact import ExactBackend
from trust_planner.planning.expectations.symk_backend import SymkBackend
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.solver import Solver
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.scenario.scenario import Scenario

Result = TypeVar("Result")

_FIRST_TRY_SHARE = 0.25
_FIRST_TRY_SECONDS = 7.5
_HURRIED_SECONDS = 0.15
_SECONDS_FOR_ONE_ESTIMATE = 1.0


class Solvers:
    def __init__(self, scenario: Scenario, encoding: Encoding, backend: str) -> None:
        self._scenario = scenario
        self._everyone = ModelClass(encoding)
        self._backend = backend
        given = scenario.settings.rationality
        self.rationality = 1 / min(encoding.task.positive_costs) if given is None else given
        self.exact = self._exact_solver(SymkBackend if backend == "symk" else Counting)
        self.estimated: Solver | None = None
        """The one that made the last plan, if that was an estimate."""

    @cached_property
    def estimator(self) -> Estimator:
        return Estimator(self._scenario, self._everyone, self.rationality)

    def symk(self) -> Solver | None:
        """SymK holds states symbolically, so it may fit where the tables did not."""
        return (
            self._exact_solver(SymkBackend)
            if self._backend == "auto" and symk.is_installed()
            else None
        )

    @contextmanager
    def first_try(self, deadline: Deadline, is_hurried: bool) -> Iterator[Deadline]:
        """How long to try for an exact answer before making an estimate."""
        backend = self.exact.backend
        assert isinstance(backend, ExactBackend)
        is_large = len(self._scenario.features) > MAX_TOGETHER or self.exact.encoding.layout.numbers
        backend.is_hurried = self._backend != "symk"
        try:
            if self._backend == "symk":
                yield deadline.part(0.8)
            elif is_hurried or (is_large and deadline.left < _FIRST_TRY_SECONDS):
                yield deadline.part(_FIRST_TRY_SHARE / 2, _HURRIED_SECONDS)
            else:
                yield deadline.part(_FIRST_TRY_SHARE, _FIRST_TRY_SECONDS)
        finally:
            backend.is_hurried = False

    def soonest(
        self,
        job: Callable[[Solver, Deadline], Result],
        states: Ints,
        deadline: Deadline,
        *,
        with_tour: bool = False,
    ) -> Result:
        """A job about these states, or the plans from the first: exact if that is soon done."""
        with suppress(BudgetError), self.first_try(deadline, self.estimated is not None) as own:
            return job(self.exact, own)
        best = None
        with suppress(BudgetError):
            if backend := self.estimator.backend(states, deadline.part(0.5), with_tour=with_tour):
                own = deadline.part(0.8, _SECONDS_FOR_ONE_ESTIMATE)
                for best in self.estimator.solvers(backend, [self._scenario.prior], own):  # noqa: B007
                    pass
        return job(best or self.exact, deadline)

    def _exact_solver(self, kind: type[Counting | SymkBackend]) -> Solver:
        scenario = self._scenario
        people = scenario.settings.tolerance, self.rationality
        return Solver(
            scenario, self._everyone, kind(self._everyone, scenario.prior.features, *people)
        )
