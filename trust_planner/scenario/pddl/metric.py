"""What the problem's metric makes each action cost."""

import math
from collections.abc import Mapping
from dataclasses import replace

from trust_planner.errors import InputError
from trust_planner.scenario.pddl.expressions import TOTAL_COST, Scope, unsupported
from trust_planner.scenario.pddl.sexpr import Group
from trust_planner.scenario.pddl.syntax import (
    TRUE,
    Action,
    Arithmetic,
    Atom,
    Domain,
    Problem,
    Quantity,
    Update,
)

TOTAL_TIME = "total-time"
WEIGHT = "weight in the metric"

_Weights = dict[Atom, float]
_CONSTANT: Atom = ()


def read_metric(group: Group, scope: Scope, values: Mapping[Atom, float]) -> dict[Atom, float]:
    """The weight of each term that actions change, in a sum that is to be minimised."""
    domain = scope.domain
    if len(group) != 3 or group[1] not in ("minimize", "maximize"):
        raise group.error(
            f"expected (:metric minimize (total-cost)) or the like, not {group.brief}."
        )
    changed = {update.term[0] for action in domain.actions.values() for update in action.updates}
    changed |= {TOTAL_COST, TOTAL_TIME}

    def weights_in(quantity: Quantity) -> _Weights:
        if isinstance(quantity, tuple):
            is_variable = quantity[0] in changed
            return {quantity: 1.0} if is_variable else {_CONSTANT: values.get(quantity, 0.0)}
        if not isinstance(quantity, Arithmetic):
            return {_CONSTANT: quantity}
        operands = [weights_in(operand) for operand in quantity.operands]
        if quantity.operator in "+-":
            return _added(quantity.operator, operands)
        return _multiplied(quantity.operator, operands, group)

    with_time = replace(domain, functions=domain.functions | {TOTAL_TIME: ()})
    weights = weights_in(replace(scope, domain=with_time).quantity(group, 2))
    sign = 1 if group[1] == "minimize" else -1
    return {term: sign * weight for term, weight in weights.items() if term and weight}


def _added(operator: str, operands: list[_Weights]) -> _Weights:
    total: _Weights = {}
    for index, weights in enumerate(operands):
        is_subtracted = operator == "-" and (index > 0 or len(operands) == 1)
        for term, weight in weights.items():
            total[term] = total.get(term, 0) + (-weight if is_subtracted else weight)
    return total


def _multiplied(operator: str, operands: list[_Weights], metric: Group) -> _Weights:
    def is_constant(weights: _Weights) -> bool:
        return list(weights) == [_CONSTANT]

    first, *others = sorted(operands, key=is_constant) if operator == "*" else operands
    factor = math.prod(weights.get(_CONSTANT, 0) for weights in others)
    if not all(map(is_constant, others)) or (operator == "/" and not factor):
        raise unsupported(metric, "metrics that are no weighted sum", "Add up the parts.")
    if operator == "*":
        return {term: weight * factor for term, weight in first.items()}
    return {term: weight / factor for term, weight in first.items()}


def cost_functions(problem: Problem) -> set[str]:
    return {TOTAL_COST, *(term[0] for term in problem.metric)}


def priced_actions(domain: Domain, problem: Problem) -> dict[str, Action]:
    """The actions with their costs. A metric that no action moves counts as none."""
    actions = domain.actions
    metric = problem.metric
    timed = any(action.duration is not None for action in actions.values())
    costs = {name: _parts_of_cost(action, metric, timed) for name, action in actions.items()}
    if not any(costs.values()):
        costs = _costs_without_metric(actions, timed)
    priced = {}
    for name, action in actions.items():
        parts = costs[name]
        cost = parts[0] if len(parts) == 1 else Arithmetic("+", tuple(parts))
        priced[name] = replace(action, cost=cost)
    return priced


def _costs_without_metric(actions: Mapping[str, Action], timed: bool) -> dict[str, list[Quantity]]:
    """A duration; or else what it adds to (total-cost), or 1 if no action adds anything."""
    costs = {
        name: _parts_of_cost(action, {(TOTAL_COST,): 1.0}, timed)
        for name, action in actions.items()
        if action.duration is None
    }
    if not any(costs.values()):
        costs = {name: [1.0] for name in costs}
    for name, action in actions.items():
        if action.duration is not None:
            costs[name] = [action.duration]
    return costs


def _parts_of_cost(action: Action, metric: Mapping[Atom, float], timed: bool) -> list[Quantity]:
    functions = {term[0] for term in metric}
    counted = [update for update in action.updates if update.term[0] in functions]
    parts = [_weighted(action, update, metric) for update in counted]
    if TOTAL_TIME in functions and (action.duration is not None or not timed):
        duration = 1.0 if action.duration is None else action.duration
        parts.append(_weighted(action, Update((TOTAL_TIME,), duration), metric))
    return parts


def _weighted(action: Action, update: Update, metric: Mapping[Atom, float]) -> Quantity:
    if update.assigns or update.condition != TRUE or update.variables:
        raise InputError(
            f"'{action.name}' has {update}, but the metric counts '{update.term[0]}'. Costs that "
            "are assigned, or under 'when' or 'forall', are not supported. Split the action."
        )
    if metric.get(update.term) == 1:
        return update.amount
    return Arithmetic("*", (Arithmetic(WEIGHT, (update.term,)), update.amount))
