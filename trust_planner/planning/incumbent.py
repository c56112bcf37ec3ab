"""The best plan so far for one request, and what is proven of it."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from trust_planner.planning.kernels.compiled import INFINITE
from trust_planner.planning.plan import Plan
from trust_planner.planning.request import Request
from trust_planner.planning.scoring.scorer import InvalidPlanError, Scorer
from trust_planner.planning.scoring.scores import cost_weight


class Incumbent:
    """`on_progress` gets each new plan that is not yet exact."""

    def __init__(
        self, request: Request, scorer: Scorer, on_progress: Callable[[Plan], None] | None
    ) -> None:
        self.request = request
        self.plan: Plan | None = None
        self.least_cost: int | None = None
        """The robot's, in the encoding's units, once it is proven; INFINITE if there is no plan."""
        self.is_followed = on_progress is not None
        self._scorer = scorer
        self._on_progress = on_progress

    @property
    def is_unsolvable(self) -> bool:
        return self.least_cost == INFINITE

    @property
    def is_scored(self) -> bool:
        return self.plan is not None and self.plan.quality != "unscored"

    @property
    def actions(self) -> Sequence[str]:
        """Those of the given plan, or else of the best so far."""
        if self.request.actions is not None:
            return self.request.actions
        return self.plan.actions if self.plan else ()

    def offer(self, plan: Plan) -> None:
        """Take a plan that is known to be at least as good, with a gap of its own."""
        before = self.plan
        self.plan = plan
        is_new = before is None or _progress_of(before) != _progress_of(plan)
        if self._on_progress is not None and is_new and not plan.exact:
            self._on_progress(plan)

    def offer_estimated(self, plan: Plan) -> None:
        self.offer(replace(plan, gap=self._widest_gap(plan)))

    def offer_unscored(self, actions: Sequence[str]) -> None:
        """Take these actions if they are a plan, and cheaper than an unscored one so far."""
        if self.is_scored:
            return
        with suppress(InvalidPlanError):
            plan = self._scorer.unscored(self.request, actions)
            if self.plan is None or plan.cost < self.plan.cost:
                self.offer_estimated(plan)

    def _widest_gap(self, plan: Plan) -> float | None:
        """With nothing proven of the scores, a cheapest plan might score 1 and this one 0."""
        if self.least_cost is None:
            return None
        scenario = self._scorer.scenario
        settings = scenario.settings
        least = self.least_cost / self._scorer.encoding.scale
        extra = 0.0 if math.isclose(plan.cost, least) else plan.cost - least
        if plan.strategy != "spoken":
            statements = settings.telling_cost * len(plan.statements)
            return 1 + cost_weight(scenario, least) * extra + statements
        sentences = sum(len(step.reason_features) for step in plan.steps) + len(scenario.features)
        detour = settings.detour_price * extra / least if least else 0.0
        return len(plan.steps) + settings.sentence_price * sentences + detour


def _progress_of(plan: Plan) -> tuple[object, ...]:
    return plan.quality, plan.gap, plan.steps
