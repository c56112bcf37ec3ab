"""How much each model speaks against an action, whatever the goal."""

from functools import lru_cache

import numpy as np

from trust_planner.belief.belief import known_in
from trust_planner.belief.by_model import ByModel
from trust_planner.planning.states.model_classes import bits_of
from trust_planner.scenario.grounding.model_sets import ALL, ModelSet
from trust_planner.scenario.grounding.numbers import Sum, as_sum
from trust_planner.scenario.grounding.task import GroundTask

_MOST_FEATURES = 6  # of one action; any others count as known


def reluctance(task: GroundTask, names: tuple[str, ...], action: str) -> ByModel | None:
    """1 where a model lacks the action, else 1 − (its least cost in any model) / (its cost there).

    None if the models agree. Costs that depend on a changing number are not compared.
    """
    operators = task.by_action.get(action, ())
    if all(operator.models is ALL for operator in operators):
        return None
    varies = any(isinstance(operator.cost, Sum) for operator in operators)
    costs = [0.0 if varies else as_sum(operator.cost).constant for operator in operators]
    least = min(costs)
    variants = tuple(
        (operator.models, 1 - least / cost if cost else 0.0)
        for operator, cost in zip(operators, costs, strict=True)
    )
    return _tabulated(variants, names)


@lru_cache(1024)
def _tabulated(
    variants: tuple[tuple[ModelSet, float], ...], names: tuple[str, ...]
) -> ByModel | None:
    """Most ground actions of one schema have the same variants."""
    features = {bit for models, _ in variants for bit in bits_of(models.features)}
    bits = sorted(features)[:_MOST_FEATURES]
    values = np.ones(2 ** len(bits))
    for number in range(len(values)):
        lacked = sum(bit for place, bit in enumerate(bits) if not number >> place & 1)
        for models, value in variants:
            if models.given(~lacked, lacked):
                values[number] = value
    values.flags.writeable = False
    table = ByModel(known_in(sum(bits), names), values).trimmed()
    return table if table.features else None
