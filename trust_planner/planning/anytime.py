"""One request against its time limit: a good plan at once, and the exact one if it can be had.

The exact search has a first try. If that gives no plan, estimates provide one, and the exact search
then goes on from its tables with the time that is left.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from trust_planner.belief.by_model import MAX_TOGETHER
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError, InputError, NoPlanError, OutOfMemoryError
from trust_planner.planning.estimates.backend import Estimating
from trust_planner.planning.expectations.exact import TooManyFeaturesError
from trust_planner.planning.kernels.compiled import INFINITE
from trust_planner.planning.plan import Plan
from trust_planner.planning.request import Request
from trust_planner.planning.scoring.scorer import InvalidPlanError
from trust_planner.planning.scoring.scores import cost_weight
from trust_planner.planning.solver import Solver
from trust_planner.planning.solvers import Solvers
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.greedy import quick_plan
from trust_planner.scenario.grounding.model_sets import ROBOT


class AnytimePlanner:
    def __init__(
        self, solvers: Solvers, request: Request, on_progress: Callable[[Plan], None] | None
    ) -> None:
        self._solvers = solvers
        self._request = request
        self._on_progress = on_progress
        self._best: Plan | None = None
        self._least_cost: int | None = None
        self._has_too_many_features = False

    def run(self, deadline: Deadline) -> Plan | None:
        """Return None if there is no plan. Raises BudgetError if none was found in time."""
        solvers = self._solvers
        with solvers.first_try(deadline, bool(self._on_progress)) as until_first:
            stop = self._search(solvers.exact, deadline, until_first)
        if stop is None:
            return self._best
        if self._best is None:
            with suppress(BudgetError):  # the exact search may still get there
                self._estimate(deadline)
            with suppress(BudgetError):
                if self._best is None and self._least_cost != INFINITE:
                    self._find_any_plan(deadline.part(0.8))
            if self._least_cost == INFINITE:
                return None
            if self._has_too_many_features:
                stop = TooManyFeaturesError()
        if not isinstance(stop, OutOfMemoryError | TooManyFeaturesError):
            # Letting go of large tables takes a while too.
            rest = deadline.part(0.9 if self._best else 1.0)
            stop = self._search(solvers.exact, rest, rest)
        if isinstance(stop, OutOfMemoryError) and not (
            self._best and self._best.quality == "bounded"
        ):
            with suppress(InputError, NoPlanError):
                if symk := solvers.symk():
                    self._search(symk, deadline, deadline)
        if stop is None or (self._best is not None and self._best.exact):
            return self._best
        if self._best is None:
            raise stop
        return replace(self._best, cause=f"{str(stop).capitalize()}.")

    def _search(
        self, solver: Solver, deadline: Deadline, until_first: Deadline
    ) -> BudgetError | None:
        """The exact search. Once it has a plan, it may use all the time."""
        patience = replace(until_first)
        try:
            self._least_cost = solver.least_cost(self._request.start, patience)
            for plan in solver.plans(self._request, patience):
                patience.time_limit = deadline.time_limit
                self._solvers.estimated = None
                self._offer(plan)
        except BudgetError as error:
            return error.with_traceback(None)
        return None

    def _estimate(self, deadline: Deadline) -> None:
        request = self._request
        estimator = self._solvers.estimator
        exact = self._solvers.exact
        if request.actions is None and self._least_cost not in (None, INFINITE):
            with suppress(BudgetError):  # then the estimates keep near a plan that is the cheapest
                start = exact.encoding.pack(request.start)
                self._offer_unscored(exact.backend.cheapest(ROBOT, start, deadline.part(0.1)) or [])
        known = request.actions or (self._best.actions if self._best else ())
        states = np.array(exact.scorer.states_along(request.start, known))
        backend = estimator.backend(states, deadline.part(0.8), with_tour=request.actions is None)
        if estimator.knows_least_costs:
            self._least_cost = (
                int(backend.least_costs(states[:1], deadline)[0]) if backend else INFINITE
            )
        if backend is None:
            return
        if backend.tour and self._best is None:
            moves = backend.tour.moves[backend.tour.cheapest()]
            self._offer_unscored([exact.encoding.moves[move].action for move in moves])
        for solver in estimator.solvers(backend, request.beliefs, deadline):
            own = solver.backend
            so_far = self._best
            assert isinstance(own, Estimating)
            self._has_too_many_features = own.sure_features > MAX_TOGETHER
            may_detour = not (own.is_rough and so_far)
            if not (may_detour and self._estimate_with(solver, request, deadline)) and so_far:
                same_route = replace(request, actions=tuple(so_far.actions))
                self._estimate_with(solver, same_route, deadline)

    def _estimate_with(self, solver: Solver, request: Request, deadline: Deadline) -> bool:
        """False at a plan that runs out of a resource, which merging states had hidden."""
        try:
            for plan in solver.plans(request, deadline):
                self._offer(replace(plan, gap=self._widest_gap(plan)))
                self._solvers.estimated = solver
        except InvalidPlanError:
            return False
        return True

    def _find_any_plan(self, deadline: Deadline) -> None:
        if self._request.actions is not None:
            return
        robot = self._solvers.exact.everyone.only(ROBOT)
        start = robot.encoding.pack(self._request.start)
        actions = quick_plan(robot, lambda: StateGraph.of(robot, useful=True), start, deadline)
        if actions is None:
            self._least_cost = INFINITE
        else:
            self._offer_unscored(actions)

    def _offer_unscored(self, actions: list[int]) -> None:
        solver = self._solvers.exact
        with suppress(InvalidPlanError):
            plan = solver.scorer.unscored(
                self._request, [solver.encoding.actions[it] for it in actions]
            )
            self._offer(replace(plan, gap=self._widest_gap(plan)))

    def _widest_gap(self, plan: Plan) -> float | None:
        """With nothing proven of the scores, a cheapest plan might score 1 and this one 0."""
        if self._least_cost is None:
            return None
        scenario = self._solvers.exact.scenario
        least = self._least_cost / self._solvers.exact.encoding.scale
        extra = 0.0 if math.isclose(plan.cost, least) else plan.cost - least
        settings = scenario.settings
        if plan.strategy != "spoken":
            return (
                1
                + cost_weight(scenario, least) * extra
                + settings.telling_cost * len(plan.statements)
            )
        sentences = sum(len(step.reason_features) for step in plan.steps) + len(scenario.features)
        detour = settings.detour_price * extra / least if least else 0.0
        return len(plan.steps) + settings.sentence_price * sentences + detour

    def _offer(self, plan: Plan) -> None:
        known = self._best
        self._best = plan
        news = known is None or (known.steps, known.gap) != (plan.steps, plan.gap)
        if self._on_progress is not None and news and not plan.exact:
            self._on_progress(plan)
