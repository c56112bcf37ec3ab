"""Whether a scenario's features and settings do anything on its problem."""

from contextlib import suppress
from dataclasses import dataclass, field
from statistics import median

import numpy as np

from trust_planner.belief.belief import known_in
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError, NoPlanError
from trust_planner.planning.kernels.compiled import INFINITE
from trust_planner.planning.planner import Planner
from trust_planner.planning.solver import Solver
from trust_planner.scenario.grounding.obstacles import why_no_plan

_NOTICEABLE = 1e-9
_SANE_PRODUCT = (0.05, 50)  # of β and a usual action's cost


@dataclass
class FeatureEffect:
    description: str
    prior: float
    changes_expectations: bool | None = None
    """None where the time ran out first."""
    action: str = ""
    change: float = 0.0
    """How far knowing the feature moves that action's chance, in one model and one state."""


@dataclass
class Checkup:
    scenario: str
    ground_actions: int
    models: int
    rationality: float
    features: dict[str, FeatureEffect]
    least_cost: float | None = None
    cost_weight: float | None = None
    states_checked: int = 0
    stuck_models: list[tuple[str, ...]] = field(default_factory=list)
    """What each model knows in which the goal is out of reach from the start."""
    stuck_weight: float = 0.0
    warnings: list[str] = field(default_factory=list)


def check_scenario(planner: Planner, time_limit: float = 30.0) -> Checkup:
    """Raises NoPlanError, with the cause, if the robot cannot reach the goal."""
    scenario, deadline = planner.scenario, planner.deadline(time_limit)
    with deadline.enforced("the scenario was not checked"):
        solver = planner.solver(scenario.start, deadline)
    costs = solver.encoding.task.robot_costs
    effects = {f.name: FeatureEffect(f.description, f.prior) for f in scenario.features}
    checkup = Checkup(scenario.name, len(costs), scenario.models.count, solver.rationality, effects)
    usual = median([cost for cost in costs.values() if cost > 0] or [1])
    if not _SANE_PRODUCT[0] <= solver.rationality * usual <= _SANE_PRODUCT[1]:
        effect = "only the cheapest plans" if solver.rationality * usual > 1 else "all plans alike"
        checkup.warnings.append(
            f"rationality is {solver.rationality:.3g}, but a usual action costs {usual:.3g}, so "
            f"people expect {effect}. Try rationality: {1 / usual:.3g}."
        )
    with suppress(BudgetError):
        _look_at_plans(checkup, solver, deadline)
        return checkup
    checkup.warnings.append("The time or memory ran out before every state was looked at.")
    return checkup


def _look_at_plans(checkup: Checkup, solver: Solver, deadline: Deadline) -> None:
    scenario, encoding = solver.scenario, solver.encoding
    least = solver.least_cost(scenario.start, deadline)
    if least == INFINITE:
        raise NoPlanError(why_no_plan(encoding.task, scenario.start, deadline.check))
    checkup.least_cost, checkup.cost_weight = least / encoding.scale, solver.cost_weight(least)
    (first,) = solver.cache.of([encoding.pack(scenario.start)], deadline)
    stuck = np.flatnonzero(np.isinf(first.log_totals))
    checkup.stuck_models = [known_in(int(model), scenario.prior.features) for model in stuck]
    checkup.stuck_weight = float(scenario.prior.mean(np.isinf(first.log_totals)))
    space, effects = solver.space(scenario.start, deadline), list(checkup.features.values())
    waiting = space.nearest(len(space.keys))
    while waiting and not all(effect.changes_expectations for effect in effects):
        size = min(max(16, checkup.states_checked), 256)
        batch, waiting = waiting[:size], waiting[size:]
        for entry in solver.cache.of(list(space.keys[batch]), deadline):
            actions, likelihood = entry.expectations.actions, entry.expectations.likelihood
            for bit, effect in enumerate(effects):
                halves = likelihood.reshape(-1, 2, 2**bit, len(actions))
                changes = np.abs(halves[:, 1] - halves[:, 0]).max(axis=(0, 1))
                if changes.max() > effect.change + _NOTICEABLE:
                    effect.changes_expectations = True
                    effect.action, effect.change = actions[changes.argmax()], float(changes.max())
        checkup.states_checked += len(batch)
    for effect in effects:
        effect.changes_expectations = bool(effect.changes_expectations)
