"""One request against its time limit: the exact plan if it can be had, and else the best there is.

The exact search goes first. If it has no plan after a share of the time, a greedy search and then
an easier task provide one, and the exact search goes on from its tables with the time that is left.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError, InputError, NoPlanError, OutOfMemoryError
from trust_planner.planning.estimates import grain_for, narrowed
from trust_planner.planning.expectations import symk
from trust_planner.planning.expectations.counting import Counting
from trust_planner.planning.expectations.symk_backend import SymkBackend
from trust_planner.planning.kernels.compiled import INFINITE
from trust_planner.planning.plan import Plan
from trust_planner.planning.request import Request
from trust_planner.planning.solver import Solver
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.greedy import greedy_plan

_FIRST_TRY_SHARE, _FIRST_TRY_SECONDS, _ESTIMATE_SHARE = 0.25, 7.5, 0.5
_ESTIMATE_WIDTH, _ESTIMATE_MEMORY_SHARE = 32, 0.25


class AnytimePlanner:
    def __init__(
        self,
        solver: Solver,
        request: Request,
        on_progress: Callable[[Plan], None] | None,
        *,
        may_use_symk: bool,
    ) -> None:
        self._solver, self._request, self._on_progress = solver, request, on_progress
        self._may_use_symk = may_use_symk
        self._best: Plan | None = None
        self._least_cost: int | None = None

    def run(self, deadline: Deadline) -> Plan | None:
        """Return None if there is no plan. Raises BudgetError if none was found in time."""
        solver, counting = self._solver, isinstance(self._solver.backend, Counting)
        stop = None
        if counting:
            stop = self._search(
                solver, deadline, deadline.part(_FIRST_TRY_SHARE, _FIRST_TRY_SECONDS)
            )
            if stop is None:
                return self._best
        if self._best is None:
            try:
                if not self._find_any_plan(deadline.part(0.8)):
                    return None
                if counting:
                    self._estimate(deadline.part(_ESTIMATE_SHARE))
            except BudgetError:
                pass  # the exact search may still get there
        if not isinstance(stop, OutOfMemoryError):
            stop = self._search(solver, deadline, deadline)
        if isinstance(stop, OutOfMemoryError) and self._may_use_symk and symk.is_installed():
            self._use_symk(deadline)
        if stop is None or (self._best is not None and self._best.exact):
            return self._best
        if self._best is None:
            raise stop
        return replace(self._best, cause=f"{str(stop).capitalize()}.")

    def _search(
        self, solver: Solver, deadline: Deadline, until_first: Deadline
    ) -> BudgetError | None:
        """The exact search. Once it has a plan, it may use the whole budget."""
        patience = replace(until_first)
        try:
            self._least_cost = solver.least_cost(self._request.start, patience)
            for plan in (
                solver.plans(self._request, patience) if self._least_cost < INFINITE else ()
            ):
                patience.time_limit = deadline.time_limit
                self._offer(plan)
        except BudgetError as error:
            return error.with_traceback(None)
        return None

    def _find_any_plan(self, deadline: Deadline) -> bool:
        solver, start = self._solver, self._request.start
        encoding = solver.encoding
        actions = None
        if self._least_cost is not None:
            with suppress(BudgetError):
                actions = solver.cheapest(start, deadline.part(0.5))
        if actions is None:
            actions = greedy_plan(encoding, encoding.pack(start), deadline)
        if actions is not None:
            plan = solver.unscored(self._request, [encoding.actions[action] for action in actions])
            self._offer(replace(plan, gap=self._widest_gap(plan)))
        return actions is not None

    def _estimate(self, deadline: Deadline) -> None:
        """Try easier tasks, the roughest first."""
        solver, request, greedy = self._solver, self._request, self._best
        assert greedy is not None and isinstance(solver.backend, Counting)
        tolerance = solver.scenario.settings.tolerance
        grain = grain_for(solver.encoding, greedy.cost, tolerance)
        route = solver.states_along(request.start, greedy.actions)
        if task := narrowed(solver.encoding, route):
            with suppress(BudgetError):
                small = replace(deadline.part(0.6), memory=deadline.memory * _ESTIMATE_MEMORY_SHARE)
                encoding = Encoding(task, request.start, small)
                backend = Counting(encoding, tolerance, solver.rationality).rounded(grain)
                self._stand_in(encoding, backend, small)
        if self._best is greedy and tolerance > 1:
            with suppress(BudgetError):
                backend = solver.backend.cheapest_only()
                self._stand_in(solver.encoding, backend, deadline.part(0.6))
        if grain > 1:
            self._stand_in(
                solver.encoding, solver.backend.rounded(grain), deadline, proves_gap=True
            )

    def _stand_in(
        self, encoding: Encoding, backend: Counting, deadline: Deadline, proves_gap: bool = False
    ) -> None:
        easier = Solver(self._solver.scenario, encoding, backend, self._solver.rationality)
        for plan in easier.plans(self._request, deadline, _ESTIMATE_WIDTH):
            gap = self._widest_gap(plan)
            if proves_gap:
                gap = easier.proven_gap(self._request, plan, deadline)
            self._offer(replace(plan, quality="estimated", gap=gap))

    def _use_symk(self, deadline: Deadline) -> None:
        """SymK holds states symbolically, so it may fit where the tables did not."""
        if self._best is None or self._best.quality != "bounded":
            own = self._solver
            backend = SymkBackend(own.encoding, own.scenario.settings.tolerance, own.rationality)
            with suppress(InputError, NoPlanError):
                solver = Solver(own.scenario, own.encoding, backend, own.rationality)
                self._search(solver, deadline, deadline)

    def _widest_gap(self, plan: Plan) -> float | None:
        """With nothing proven of the scores, a cheapest plan might score 1 and this one 0."""
        if self._least_cost is None:
            return None
        extra = max(0.0, plan.cost - self._least_cost / self._solver.encoding.scale)
        telling = self._solver.scenario.settings.telling_cost * len(plan.statements)
        return 1 + self._solver.cost_weight(self._least_cost) * extra + telling

    def _offer(self, plan: Plan) -> None:
        known, self._best = self._best, plan
        news = known is None or (known.steps, known.gap) != (plan.steps, plan.gap)
        if self._on_progress is not None and news and not plan.exact:
            self._on_progress(plan)
