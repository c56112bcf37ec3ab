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


def read_metric(group: Group, scope: Scope, values: Mapping[Atom, float]) -> dict[Atom, float]:
    """The weight of each term that actions change, in a sum that is to be minimised."""
    domain = scope.domain
    if len(group) != 3 or group[1] not in ("minimize", "maximize"):
        raise group.error(
            f"expected (:metric minimize (total-cost)) or the like, not {group.brief}."
        )
    changed = {it.term[0] for action in domain.actions.values() for it in action.updates}

    def weights(quantity: Quantity) -> dict[Atom, float]:
        """The empty term stands for the constant."""
        if isinstance(quantity, tuple) and quantity[0] in (*changed, TOTAL_COST, TOTAL_TIME):
            return {quantity: 1.0}
        if not isinstance(quantity, Arithmetic):
            return {(): values.get(quantity, 0.0) if isinstance(quantity, tuple) else quantity}
        parts = [weights(it) for it in quantity.operands]
        sign = quantity.operator
        if sign in "+-":
            first = int(len(parts) > 1)
            signed = [(-1 if sign == "-" and n >= first else 1, it) for n, it in enumerate(parts)]
            return {t: sum(s * it.get(t, 0) for s, it in signed) for own in parts for t in own}
        if sign == "*":
            parts.sort(key=lambda part: list(part) == [()])
        factor = math.prod(part.get((), 0) for part in parts[1:])
        if any(list(part) != [()] for part in parts[1:]) or (sign == "/" and not factor):
            raise unsupported(group, "metrics that are no weighted sum", "Add up the parts.")
        return {term: x * factor if sign == "*" else x / factor for term, x in parts[0].items()}

    timed = replace(domain, functions=domain.functions | {TOTAL_TIME: ()})
    found = weights(replace(scope, domain=timed).quantity(group, 2))
    return {term: x if group[1] == "minimize" else -x for term, x in found.items() if term and x}


def cost_functions(problem: Problem) -> set[str]:
    return {TOTAL_COST, *(term[0] for term in problem.metric)}


def priced_actions(domain: Domain, problem: Problem) -> dict[str, Action]:
    """The actions with their costs. A metric that no action moves counts as none."""
    actions = domain.actions
    metric = problem.metric
    timed = any(action.duration is not None for action in actions.values())
    costs = {name: _parts_of_cost(action, metric, timed) for name, action in actions.items()}
    if not any(costs.values()):
        instant = [action for action in actions.values() if action.duration is None]
        costs = {it.name: _parts_of_cost(it, {(TOTAL_COST,): 1.0}, timed) for it in instant}
        costs = costs if any(costs.values()) else {name: [1.0] for name in costs}
        costs |= {name: [it.duration] for name, it in actions.items() if it.duration is not None}
    sums = {
        name: it[0] if len(it) == 1 else Arithmetic("+", tuple(it)) for name, it in costs.items()
    }
    return {name: replace(action, cost=sums[name]) for name, action in actions.items()}


def _parts_of_cost(action: Action, metric: Mapping[Atom, float], timed: bool) -> list[Quantity]:
    functions = {term[0] for term in metric}
    parts = [_weighted(action, it, metric) for it in action.updates if it.term[0] in functions]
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
