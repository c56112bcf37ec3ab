"""How much each model speaks against an action, whatever the goal."""

import numpy as np

from trust_planner.belief.belief import known_in
from trust_planner.belief.by_model import ByModel
from trust_planner.planning.states.model_classes import bits_of
from trust_planner.scenario.grounding.model_sets import ALL
from trust_planner.scenario.grounding.numbers import Sum, as_sum
from trust_planner.scenario.grounding.task import GroundTask

_MOST_FEATURES = 6  # of one action; any others count as known


def reluctance(task: GroundTask, names: tuple[str, ...], action: str) -> ByModel | None:
    """1 where a model lacks the action, else 1 − (its least cost in any model) / (its cost there).

    None if the models agree. Costs that depend on a changing number are not compared.
    """
    own = task.by_action.get(action, ())
    varies = any(isinstance(it.cost, Sum) for it in own)
    ways = [(it.models, 0.0 if varies else as_sum(it.cost).constant) for it in own]
    if all(models is ALL for models, _ in ways):
        return None
    bits = sorted({bit for models, _ in ways for bit in bits_of(models.features)})[:_MOST_FEATURES]
    least = min(cost for _, cost in ways)
    values = np.ones(2 ** len(bits))
    for number in range(len(values)):
        lacked = sum(bit for place, bit in enumerate(bits) if not number >> place & 1)
        for models, cost in ways:
            if models.given(~lacked, lacked):
                values[number] = 1 - least / cost if cost else 0.0
    found = ByModel(known_in(sum(bits), names), values).trimmed()
    return found if found.features else None
