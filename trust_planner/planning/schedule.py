"""When the exact search runs, and when estimates stand in for it. Nothing else decides that.

Each stage gets a number of counted steps of work. So a request goes through the same stages with
the same results however busy the computer is, and the clock only says where that ends.
"""

import logging
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from trust_planner.belief.by_model import MAX_TOGETHER
from trust_planner.deadline import STEPS_PER_SECOND, Deadline
from trust_planner.errors import (
    BudgetError,
    InputError,
    NoPlanError,
    OutOfMemoryError,
    TimeLimitError,
    TrustPlannerError,
    WorkLimitError,
)
from trust_planner.planning.estimates.estimate import Estimate, Round
from trust_planner.planning.estimates.relaxed_planner import RelaxedPlanner
from trust_planner.planning.estimates.relaxed_planners import RelaxedPlanners
from trust_planner.planning.estimates.sampling import MOST_SAMPLES
from trust_planner.planning.estimates.trees import SAMPLES_FOR_ERROR
from trust_planner.planning.expectations import symk
from trust_planner.planning.expectations.assumed_way import AssumingAWay
from trust_planner.planning.expectations.backend import ShortestPaths
from trust_planner.planning.expectations.counting import Counting
from trust_planner.planning.expectations.exact import TooManyFeaturesError
from trust_planner.planning.expectations.place_graph import PlaceGraph, is_place_graph
from trust_planner.planning.expectations.symk_backend import SymkBackend
from trust_planner.planning.incumbent import Incumbent
from trust_planner.planning.kernels.compiled import INFINITE, Ints
from trust_planner.planning.plan import Expectations, Plan
from trust_planner.planning.request import Request
from trust_planner.planning.scoring.scorer import InvalidPlanError
from trust_planner.planning.search.greedy import quick_plan
from trust_planner.planning.solver import Solver
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.scenario.grounding.model_sets import ROBOT
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.scenario import Scenario

Result = TypeVar("Result")

# Shares of the steps that the time limit stands for.
_FIRST_TRY_SHARE = 0.25
_QUICK_PLAN_SHARE = 0.05
_GRAPH_SHARE = 0.6
_BETTER_GRAPH_SHARE = 0.15
_ROUND_SHARE = 0.5
# Steps, written as the seconds that they take on an idle computer.
_EARLY_TRY = 0.1 * STEPS_PER_SECOND
_SHORTEST_TRY = 0.25 * STEPS_PER_SECOND
_LONGEST_TRY = 6 * STEPS_PER_SECOND
_ONE_ESTIMATE = 1 * STEPS_PER_SECOND
# Each round's samples, and the features that its search tells apart.
_ROUGH_ROUND = (48, 7)
_USUAL_ROUND = (SAMPLES_FOR_ERROR, 10)
_LAST_ROUND = (MOST_SAMPLES, 12)
_AMPLE_TIME = 16  # the last round is drawn only if so many times the work so far is left
_WORTH_A_ROUND = 1.25  # times the samples of the round before
_PLAN_STATES = 400  # an estimate chooses among the best plans through about so many states
_RESCUE_SECONDS = 0.2  # past the time limit, to read a cheapest plan out of a finished table

_GIVING_WAY = (WorkLimitError, OutOfMemoryError, TooManyFeaturesError)
"""These end a stage, and leave time for another."""

_log = logging.getLogger(__name__)


class Schedule:
    """For one encoding. It keeps the tables of the exact search, and the graph of the estimates."""

    def __init__(
        self, scenario: Scenario, encoding: Encoding, backend: str, assumes_a_way: bool = False
    ) -> None:
        """With `assumes_a_way`, for a leg, a model that has no plan is given the robot's moves."""
        self.scenario = scenario
        self.encoding = encoding
        self.everyone = ModelClass(encoding)
        self._backend_name = backend
        self._assumes_a_way = assumes_a_way
        kind = SymkBackend if backend == "symk" else Counting
        self._backend = _new_backend(kind, scenario, self.everyone)
        self._place_graph = None
        if assumes_a_way and kind is Counting and is_place_graph(encoding):
            names = scenario.prior.features
            tolerance = scenario.settings.tolerance
            rationality = self._backend.rationality
            self._place_graph = PlaceGraph(self.everyone, names, tolerance, rationality)
        self.exact = self._solver_with(self._backend)
        self.last_solver = self.exact
        """The one that scored the last plan."""
        self._last_states = np.empty((0, encoding.layout.words), np.int64)
        self._last_estimate: Solver | None = None

    @property
    def nbytes(self) -> int:
        """Of the exact search's tables."""
        return self._backend.nbytes + (self._place_graph.nbytes if self._place_graph else 0)

    def plan(
        self, request: Request, deadline: Deadline, on_progress: Callable[[Plan], None] | None
    ) -> Plan | None:
        """The best plan that time allows, or None if there is none.

        Raises BudgetError if none was found.
        """
        best = Incumbent(request, self.exact.scorer, _unshielded(on_progress))
        self.last_solver = self.exact
        try:
            self._improve(best, deadline)
        except _CallbackError as error:
            raise error.cause from None
        except BudgetError as error:
            return self._rescued(best, error, f"{str(error).capitalize()}.", deadline)
        except TrustPlannerError:
            raise
        except Exception as error:
            _log.exception("an internal error stopped the search; please report it")
            return self._rescued(best, error, f"An internal error occurred: {error!r}.", deadline)
        return best.plan

    def expectations(self, state: Ints, max_error: float, deadline: Deadline) -> Expectations:
        """Exact if that is soon done. Raises NoPlanError rather than be off by over `max_error`."""
        for solver in filter(None, (self.exact, self._last_estimate, self.last_solver)):
            entry = solver.scorer.cache.get(state)
            if entry and entry.expectations.error <= max_error:
                return entry.expectations

        def ask(solver: Solver, deadline: Deadline) -> Expectations:
            return solver.scorer.cache.of([state], deadline)[0].expectations

        if not self._is_on_estimated_plan(state):
            steps = _ONE_ESTIMATE if self.last_solver is self.exact else _EARLY_TRY
            with suppress(*_GIVING_WAY):
                return self._first_try(ask, deadline, steps)
        estimated = None
        with suppress(*_GIVING_WAY):
            estimated = self._estimated_expectations(state, max_error, deadline)
        if estimated is not None and estimated.error < math.inf:
            return estimated
        with suppress(*_GIVING_WAY):
            return self._first_try(ask, deadline)
        if max_error == math.inf:
            return estimated or ask(self.exact, deadline)
        raise NoPlanError(
            f"what people expect there cannot be worked out to within {max_error:g}, "
            "as the task is too large. Make the errand smaller."
        )

    def shortest_paths(self, states: Ints, deadline: Deadline) -> tuple[ShortestPaths, bool]:
        """What gives least costs from these states soonest, and whether they are the true ones."""
        planner = None
        with suppress(*_GIVING_WAY):
            # With resources, one pass over the relaxed states is quicker than a search with levels.
            if any(resource.is_wide for resource in self.encoding.resources):
                planner = self._relaxed_planner(states, deadline)
        if planner is not None and planner.is_exact:
            return planner, True
        with suppress(*_GIVING_WAY):
            self._first_try(lambda _, trial: self._backend.least_costs(states, trial), deadline)
            return self._backend, True
        with suppress(*_GIVING_WAY):
            planner = planner or self._relaxed_planner(states, deadline)
        return (self._backend, True) if planner is None else (planner, planner.is_exact)

    def cheapest_plan(self, start: State, deadline: Deadline) -> Plan | None:
        """For nobody, and as soon as can be. Of several, the first in the alphabet."""
        request = Request(start, (), "optimal")
        packed = self.encoding.pack(start)
        paths, are_exact = self.shortest_paths(packed[None], deadline)
        actions = paths.cheapest(ROBOT, packed, deadline)
        if actions is None:
            return None if are_exact else self.plan(request, deadline, None)
        try:
            plan = self.exact.scorer.scored(request, self.exact.named(actions), (), (), deadline)
        except InvalidPlanError:
            return self.plan(request, deadline, None)
        is_exact = are_exact and self.encoding.keeps_costs
        return replace(plan, quality="exact" if is_exact else "estimated")

    def solver_with_space(self, deadline: Deadline) -> Solver | None:
        """One that has the plan space from the scenario's start; None if there is no plan."""
        start = self.scenario.start

        def with_space(solver: Solver, deadline: Deadline) -> Solver | None:
            if solver.least_cost(start, deadline) == INFINITE:
                return None
            solver.space(start, deadline)
            return solver

        with suppress(*_GIVING_WAY):
            return self._first_try(with_space, deadline)
        solver = self.exact
        states = self.encoding.pack(start)[None]
        with suppress(*_GIVING_WAY):
            planner = self._relaxed_planner(states, deadline)
            plans = planner and planner.best_plans(states[0], self._plan_tolerance, _PLAN_STATES)
            if planner and plans:
                estimate = Estimate(self.scenario, planner, states, plans, (), deadline)
                solver = _next_round(estimate, _USUAL_ROUND, _ONE_ESTIMATE, deadline).solver
        return with_space(solver, deadline)

    def _improve(self, best: Incumbent, deadline: Deadline) -> None:
        """The stages of a plan request, in order. Returns once the plan is the best there is."""
        try:
            self._first_try_for(best, deadline)
            return
        except _GIVING_WAY as error:
            obstacle: BudgetError = error.with_traceback(None)
        if not best.is_scored:
            with suppress(*_GIVING_WAY):
                obstacle = self._estimate(best, obstacle, deadline)
                if best.is_unsolvable or (best.plan and best.plan.exact):
                    return
            if best.plan is None:
                with suppress(OutOfMemoryError):
                    self._find_any_plan(best, deadline)
            if best.is_unsolvable:
                return
        if isinstance(obstacle, WorkLimitError):
            try:
                # Letting go of large tables takes a while too.
                self._search(self.exact, best, deadline.part(0.9) if best.plan else deadline)
                return
            except OutOfMemoryError as error:
                obstacle = error.with_traceback(None)
        if isinstance(obstacle, OutOfMemoryError) and self._may_turn_to_symk(best):
            with suppress(InputError, NoPlanError):
                solver = self._solver_with(_new_backend(SymkBackend, self.scenario, self.everyone))
                self._search(solver, best, deadline)
                return
        raise obstacle

    def _first_try(
        self, job: Callable[[Solver, Deadline], Result], deadline: Deadline, most: float = math.inf
    ) -> Result:
        """The exact solver's turn before any estimate. Raises WorkLimitError when that is over."""
        if self._backend_name == "symk":
            return job(self.exact, deadline)  # it was asked for, and its work cannot be counted
        trial = deadline.limited_to(min(_first_try_steps(deadline), most))
        trial.check()
        with self._backend.suspecting_at_most(MAX_TOGETHER):
            return job(self.exact, trial)

    def _first_try_for(self, best: Incumbent, deadline: Deadline) -> None:
        """A caller who follows the progress gets a short one, and so an estimate soon."""

        def search(solver: Solver, trial: Deadline) -> None:
            has_a_route = best.request.actions is not None or best.request.leg
            if trial.steps_left > _SHORTEST_TRY and not has_a_route:
                self._secure_a_plan(best, trial)
            self._search(solver, best, trial, deadline)

        is_large = len(self.scenario.features) > MAX_TOGETHER or self.encoding.layout.numbers
        short = _EARLY_TRY if is_large else _SHORTEST_TRY
        self._first_try(search, deadline, short if best.is_followed else math.inf)

    def _secure_a_plan(self, best: Incumbent, trial: Deadline) -> None:
        """On a busy computer a long try may last to the time limit, so it must not end empty."""
        steps = _QUICK_PLAN_SHARE * trial.nominal_steps
        if self._backend_name != "symk":
            with suppress(WorkLimitError):
                self.exact.least_cost(best.request.start, trial.limited_to(steps))
                return
        with suppress(*_GIVING_WAY):
            self._find_any_plan(best, trial.limited_to(steps))

    def _search(
        self, solver: Solver, best: Incumbent, trial: Deadline, deadline: Deadline | None = None
    ) -> None:
        """The exact search. Once it has a plan, it may go on past the trial to the deadline."""
        limit = replace(trial)
        best.least_cost = solver.least_cost(best.request.start, limit)
        for plan in solver.plans(best.request, limit):
            limit.work_limit = (deadline or trial).work_limit
            self.last_solver = solver
            best.offer(plan)

    def _estimate(self, best: Incumbent, obstacle: BudgetError, deadline: Deadline) -> BudgetError:
        """Rounds of ever more samples. Returns what now stands in the way of an exact plan."""
        estimate = self._new_estimate(best, deadline)
        if estimate is None:
            return obstacle
        steps = _ROUND_SHARE * deadline.nominal_steps
        began = deadline.steps
        if not best.request.beliefs:
            self._use_round(estimate.refined(1, 0, deadline), best, deadline)
            return obstacle
        latest = _next_round(estimate, _ROUGH_ROUND, steps, deadline)
        self._use_round(latest, best, deadline)
        # An exact search that is nearly done must not wait for the long rounds.
        if isinstance(obstacle, WorkLimitError):
            trial = deadline.limited_to(min(_SHORTEST_TRY, _first_try_steps(deadline)))
            try:
                trial.check()
                self._search(self.exact, best, trial, deadline)
                return obstacle
            except _GIVING_WAY as error:
                obstacle = error.with_traceback(None)
                if self.last_solver is self.exact:
                    return obstacle
        if _affordable(estimate, _USUAL_ROUND, steps) >= _WORTH_A_ROUND * estimate.samples.count:
            latest = _next_round(estimate, _USUAL_ROUND, steps, deadline)
            self._use_round(latest, best, deadline)
        if latest.plain_features <= MAX_TOGETHER:
            return obstacle
        if deadline.nominal_steps > _AMPLE_TIME * (deadline.steps - began):
            self._use_round(_next_round(estimate, _LAST_ROUND, steps, deadline), best, deadline)
        return TooManyFeaturesError()

    def _new_estimate(self, best: Incumbent, deadline: Deadline) -> Estimate | None:
        """On the way, `best` gets a near-cheapest plan. None if no plan is found."""
        request = best.request
        self._offer_cheapest(best, deadline)  # then the estimates keep near a cheapest plan
        states = self._states_along(best)
        planner = self._relaxed_planner(states, deadline)
        if planner is None:
            return None
        if planner.is_exact:
            best.least_cost = int(planner.least_costs(states[:1], deadline)[0])
        plans = None
        if request.actions is None:
            plans = planner.best_plans(states[0], self._plan_tolerance, _PLAN_STATES)
            if plans is None:
                return None
            cheapest = planner.actions_of(plans.moves[plans.cheapest()])
            best.offer_unscored(self.exact.named(cheapest.tolist()))
            states = self._states_along(best)
        return Estimate(self.scenario, planner, states, plans, request.beliefs, deadline)

    def _use_round(self, latest: Round, best: Incumbent, deadline: Deadline) -> None:
        """A rough round keeps the route. So does one whose own would run out of a resource."""
        requests = []
        if not (latest.is_rough and best.plan):
            requests.append(best.request)
        if best.plan:
            requests.append(replace(best.request, actions=tuple(best.plan.actions)))
        for request in requests:
            with suppress(InvalidPlanError):
                for plan in latest.solver.plans(request, deadline):
                    best.offer_estimated(plan)
                    self.last_solver = latest.solver
                    self._last_states = self._states_along(best)
                return

    def _estimated_expectations(
        self, state: Ints, max_error: float, deadline: Deadline
    ) -> Expectations | None:
        """The later states of the last plan are likely to be wanted next, so they come too."""
        on_last_plan = np.flatnonzero((self._last_states == state).all(axis=1))
        states = self._last_states[on_last_plan[0] :] if len(on_last_plan) else state[None]
        planner = self._relaxed_planner(states, deadline)
        if planner is None or (max_error < math.inf and not planner.is_exact):
            return None
        estimate = Estimate(self.scenario, planner, states, None, (), deadline)
        samples = _USUAL_ROUND[0]
        if max_error == math.inf:
            samples = _affordable(estimate, _USUAL_ROUND, _ONE_ESTIMATE)
        while True:
            solver = estimate.refined(samples, 0, deadline).solver
            entries = solver.scorer.cache.of(list(states), deadline)
            self._last_estimate = solver
            if entries[0].expectations.error <= max_error:
                return entries[0].expectations
            if estimate.samples.are_all_drawn:
                return None
            samples *= 2

    def _is_on_estimated_plan(self, state: Ints) -> bool:
        """Whether the exact search has already failed on a plan that passes this state."""
        return self.last_solver is not self.exact and (self._last_states == state).all(axis=1).any()

    def _find_any_plan(self, best: Incumbent, deadline: Deadline) -> None:
        if best.request.actions is not None:
            return
        robot = self.everyone.robot
        start = self.encoding.pack(best.request.start)
        actions = quick_plan(robot, lambda: StateGraph.of(robot, useful=True), start, deadline)
        if actions is None:
            best.least_cost = INFINITE
        else:
            best.offer_unscored(self.exact.named(actions))

    def _offer_cheapest(self, best: Incumbent, deadline: Deadline) -> None:
        """Where the exact search has found the least cost, its table holds such a plan."""
        if best.request.actions is None and best.least_cost not in (None, INFINITE):
            start = self.encoding.pack(best.request.start)
            with suppress(*_GIVING_WAY):
                actions = self._backend.cheapest(ROBOT, start, deadline.limited_to(_SHORTEST_TRY))
                best.offer_unscored(self.exact.named(actions))

    def _rescued(self, best: Incumbent, error: Exception, cause: str, deadline: Deadline) -> Plan:
        """Whatever went wrong with scores or words, a valid plan is not given up."""
        if not best.is_scored:
            with suppress(TimeLimitError):
                self._offer_cheapest(best, Deadline(_RESCUE_SECONDS, memory=deadline.memory))
            if best.request.actions is not None and not isinstance(error, BudgetError):
                best.offer_unscored(best.request.actions)
        if best.plan is None:
            raise error
        return best.plan if best.plan.exact else replace(best.plan, cause=cause)

    def _may_turn_to_symk(self, best: Incumbent) -> bool:
        """SymK holds states symbolically, so it may fit where the tables did not."""
        has_exact_figures = best.plan is not None and best.plan.quality == "bounded"
        return self._backend_name == "auto" and not has_exact_figures and symk.is_installed()

    def _relaxed_planner(self, states: Ints, deadline: Deadline) -> RelaxedPlanner | None:
        steps = deadline.nominal_steps
        limit = deadline.limited_to(_GRAPH_SHARE * steps)
        return self._relaxed_planners.around(states, limit, _BETTER_GRAPH_SHARE * steps)

    @cached_property
    def _relaxed_planners(self) -> RelaxedPlanners:
        return RelaxedPlanners(self.everyone, self._assumes_a_way)

    @property
    def _plan_tolerance(self) -> float:
        settings = self.scenario.settings
        return min(settings.tolerance, settings.max_cost_ratio or math.inf)

    def _states_along(self, best: Incumbent) -> Ints:
        return np.array(self.exact.scorer.states_along(best.request.start, best.actions))

    def _solver_with(self, backend: Counting | SymkBackend) -> Solver:
        if not self._assumes_a_way:
            return Solver(self.scenario, self.everyone, backend)
        new_backend = partial(_new_backend, type(backend), self.scenario)
        names = self.scenario.prior.features
        robot_plans = None
        if isinstance(backend, Counting):
            robot_plans = partial(backend.plans_within, self.everyone.robot)
        assuming = AssumingAWay(self.everyone, names, backend, new_backend, self._place_graph)
        return Solver(self.scenario, self.everyone, assuming, robot_plans=robot_plans)


def _new_backend(
    kind: type[Counting | SymkBackend], scenario: Scenario, everyone: ModelClass
) -> Counting | SymkBackend:
    settings = scenario.settings
    rationality = everyone.encoding.task.rationality(settings.rationality)
    return kind(everyone, scenario.prior.features, settings.tolerance, rationality)


class _CallbackError(Exception):
    """Carries the caller's own exception past the handling of ours."""

    def __init__(self, cause: Exception) -> None:
        self.cause = cause


def _unshielded(on_progress: Callable[[Plan], None] | None) -> Callable[[Plan], None] | None:
    if on_progress is None:
        return None

    def report(plan: Plan) -> None:
        try:
            on_progress(plan)
        except Exception as error:
            raise _CallbackError(error) from error

    return report


def _first_try_steps(deadline: Deadline) -> float:
    share = _FIRST_TRY_SHARE * deadline.nominal_steps
    return min(max(share, min(_SHORTEST_TRY, 2 * share)), _LONGEST_TRY)


def _affordable(estimate: Estimate, size: Sequence[int], steps: float) -> int:
    """How many samples a round of this size gets to, with so many more steps."""
    samples = estimate.samples
    if samples.are_all_drawn:
        return samples.count
    return int(min(size[0], samples.count + steps / samples.steps_per_sample))


def _next_round(estimate: Estimate, size: Sequence[int], steps: float, deadline: Deadline) -> Round:
    return estimate.refined(_affordable(estimate, size, steps), size[1], deadline)
