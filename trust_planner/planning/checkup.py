"""Whether a scenario's features and settings do anything on its problem."""

from contextlib import suppress
from dataclasses import dataclass, field
from statistics import median

import numpy as np

from trust_planner.belief.belief import known_in
from trust_planner.belief.by_model import MAX_TOGETHER
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError
from trust_planner.planning.planner import Planner
from trust_planner.planning.scoring.scores import cost_weight
from trust_planner.planning.solver import Solver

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
    scenario = planner.scenario
    deadline = planner.deadline(time_limit)
    with deadline.enforced("the scenario was not checked"):
        task = planner.schedule(scenario.start).encoding.task
    rationality = task.rationality(scenario.settings.rationality)
    effects = {
        feature.name: FeatureEffect(feature.description, feature.prior)
        for feature in scenario.features
    }
    checkup = Checkup(scenario.name, len(task.robot_costs), 2 ** len(effects), rationality, effects)
    usual = median(task.positive_costs)
    if not _SANE_PRODUCT[0] <= rationality * usual <= _SANE_PRODUCT[1]:
        effect = "only the cheapest plans" if rationality * usual > 1 else "all plans alike"
        checkup.warnings.append(
            f"rationality is {rationality:.3g}, but a usual action costs {usual:.3g}, so "
            f"people expect {effect}. Try rationality: {1 / usual:.3g}."
        )
    with suppress(BudgetError), deadline.enforced(""):
        _look_at_plans(checkup, planner.solver_with_space(deadline), deadline)
        return checkup
    checkup.warnings.append("The time or memory ran out before every state was looked at.")
    return checkup


def _look_at_plans(checkup: Checkup, solver: Solver, deadline: Deadline) -> None:
    scenario = solver.scenario
    checkup.least_cost = solver.least_cost(scenario.start, deadline) / solver.encoding.scale
    checkup.cost_weight = cost_weight(scenario, checkup.least_cost)
    if not solver.backend.is_exact:
        checkup.warnings.append("The scenario is too large to check exactly: these are estimates.")
    if not scenario.is_goal(scenario.start):
        _find_stuck_models(checkup, solver, deadline)
    _find_effects(checkup, solver, deadline)


def _find_stuck_models(checkup: Checkup, solver: Solver, deadline: Deadline) -> None:
    """A model that has a plan expects some action, so its chances add up to 1."""
    scenario = solver.scenario
    (at_start,) = solver.scorer.cache.of([solver.encoding.pack(scenario.start)], deadline)
    table = at_start.expectations.table
    is_stuck = table._replace(values=(table.values.sum(axis=1) < 0.5).astype(float))
    checkup.stuck_weight = float(scenario.prior.mean(is_stuck))
    names = scenario.prior.features
    if len(names) > MAX_TOGETHER:
        # Of many features, those that make no difference to it are left out of the list.
        is_stuck = is_stuck.trimmed()
        names = is_stuck.features
    models = np.flatnonzero(is_stuck.over(names)).tolist()
    checkup.stuck_models = [known_in(model, names) for model in models]


def _find_effects(checkup: Checkup, solver: Solver, deadline: Deadline) -> None:
    """Look at ever more states of the plan space, until every feature has shown an effect."""
    space = solver.space(solver.scenario.start, deadline)
    effects = checkup.features
    waiting = space.nearest(len(space.keys))
    while waiting and not all(effect.changes_expectations for effect in effects.values()):
        size = min(max(16, checkup.states_checked), 256)
        batch = waiting[:size]
        waiting = waiting[size:]
        for entry in solver.scorer.cache.of(list(space.keys[batch]), deadline):
            actions = entry.expectations.actions
            table = entry.expectations.table
            for name in table.features:
                halves = table.halves(name)
                effect = effects[name]
                changes = np.abs(halves[:, 1] - halves[:, 0]).max(axis=(0, 1))
                if changes.max() > effect.change + _NOTICEABLE:
                    effect.changes_expectations = True
                    effect.action = actions[changes.argmax()]
                    effect.change = float(changes.max())
        checkup.states_checked += len(batch)
    for effect in effects.values():
        effect.changes_expectations = bool(effect.changes_expectations)
