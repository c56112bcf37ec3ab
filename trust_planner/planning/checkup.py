"""Whether a scenario's features and settings do anything on its problem."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from statistics import median

import numpy as np

from trust_planner.belief.belief import known_in
from trust_planner.belief.by_model import MAX_TOGETHER
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError
from trust_planner.planning.legs.survey import states_at_places, stops_of_site
from trust_planner.planning.plan import Expectations
from trust_planner.planning.planner import Planner
from trust_planner.planning.scoring.scores import cost_weight
from trust_planner.planning.solver import Solver
from trust_planner.questions.roles import roles_of
from trust_planner.scenario.places import likely_moves
from trust_planner.scenario.privacy import public_view
from trust_planner.scenario.scenario import Scenario

_NOTICEABLE = 1e-9
_LEAST_SECONDS = 0.01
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
    bears_on_moves: bool = True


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
    stops: int | None = None
    """With `moves`: how many the site has. Features are then judged on the ways to those."""
    suggested_moves: list[str] = field(default_factory=list)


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
    if not scenario.site.moves:
        checkup.suggested_moves = likely_moves(scenario.domain)
    elif unworded := _hidden_types_without_phrase(scenario):
        checkup.warnings.append(
            f"Visitors hear of a hidden object by its type. Add phrases for {', '.join(unworded)}, "
            'such as "a delivery" or "another room".'
        )
    with suppress(BudgetError), deadline.enforced(""):
        if scenario.site.moves:
            _look_at_legs(checkup, planner, deadline)
        else:
            _look_at_plans(checkup, planner.solver_with_space(deadline), deadline)
        return checkup
    checkup.warnings.append("The time or memory ran out before every state was looked at.")
    return checkup


def _hidden_types_without_phrase(scenario: Scenario) -> list[str]:
    hidden = public_view(scenario).hidden_objects - {roles_of(scenario).robot}
    kinds = {scenario.problem.objects[name][0] for name in hidden}
    return sorted(kinds - scenario.phrases.keys() - {"object"})


def _look_at_legs(checkup: Checkup, planner: Planner, deadline: Deadline) -> None:
    """Look at ever more ways to a stop, until every feature of a move has shown an effect."""
    scenario = planner.scenario
    checkup.least_cost = planner.plan([], "optimal", max(deadline.left, _LEAST_SECONDS)).cost
    checkup.cost_weight = cost_weight(scenario, checkup.least_cost)
    schedule = planner.schedule(scenario.start)
    stops = stops_of_site(schedule)
    checkup.stops = len(stops)
    of_moves = 0
    for operator in schedule.encoding.task.operators:
        if scenario.site.is_move(operator.action):
            of_moves |= operator.models.features
    for bit, feature in enumerate(scenario.features):
        effect = checkup.features[feature.name]
        edits_a_move = any(edit.action in scenario.site.moves for edit in feature.unaware)
        has_rules = bool(schedule.encoding.task.rules)
        effect.bears_on_moves = edits_a_move or has_rules or bool(of_moves >> bit & 1)
        if not effect.bears_on_moves:
            effect.changes_expectations = False
    undecided = [effect for effect in checkup.features.values() if effect.bears_on_moves]
    states = states_at_places(schedule, scenario.start)
    for stop, state in product(stops, states):
        if all(effect.changes_expectations for effect in undecided):
            break
        deadline.check()
        seconds = max(deadline.left, _LEAST_SECONDS)
        _note_effects(checkup, planner.expectations(state, seconds, stop=stop))
    for effect in undecided:
        effect.changes_expectations = bool(effect.changes_expectations)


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
            _note_effects(checkup, entry.expectations)
    for effect in effects.values():
        effect.changes_expectations = bool(effect.changes_expectations)


def _note_effects(checkup: Checkup, expectations: Expectations) -> None:
    table = expectations.table
    for name in table.features:
        halves = table.halves(name)
        effect = checkup.features[name]
        changes = np.abs(halves[:, 1] - halves[:, 0]).max(axis=(0, 1))
        if changes.max() > effect.change + _NOTICEABLE:
            effect.changes_expectations = True
            effect.action = expectations.actions[changes.argmax()]
            effect.change = float(changes.max())
    checkup.states_checked += 1
