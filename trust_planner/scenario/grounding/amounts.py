"""The value of a quantity for given objects, in each model."""

import math
from collections.abc import Iterator
from functools import partial, reduce
from itertools import product

from trust_planner.deadline import check_time
from trust_planner.scenario.grounding.bindings import Binding, fill
from trust_planner.scenario.grounding.model_sets import ALL, ModelSet
from trust_planner.scenario.grounding.models import Models
from trust_planner.scenario.grounding.numbers import Amount, Sum, as_sum, combined
from trust_planner.scenario.pddl.expressions import AT_START
from trust_planner.scenario.pddl.metric import WEIGHT
from trust_planner.scenario.pddl.syntax import Arithmetic, Atom, Quantity, Update

Earlier = list[tuple[Update, ModelSet]]
"""What a durative action has done to numbers at its start."""


def amounts(
    models: Models, quantity: Quantity, binding: Binding, earlier: Earlier
) -> Iterator[tuple[Amount, ModelSet]]:
    """As in PDDL, a model in which a term has no value is left out, and cannot use the action."""
    if isinstance(quantity, tuple):
        if quantity[0] in models.numbers:
            yield from _changing(models, fill(quantity, binding), binding, earlier)
        else:
            yield from models.values.get(fill(quantity, binding), {}).items()
    elif not isinstance(quantity, Arithmetic):
        yield quantity, ALL
    elif quantity.operator == AT_START:
        yield from amounts(models, quantity.operands[0], binding, [])
    elif quantity.operator == WEIGHT and isinstance(term := quantity.operands[0], tuple):
        yield models.problem.metric.get(fill(term, binding), 0.0), ALL
    else:
        for choice in product(
            *(amounts(models, operand, binding, earlier) for operand in quantity.operands)
        ):
            check_time()
            having = reduce(ModelSet.__and__, (having for _, having in choice), ALL)
            operands = [amount for amount, _ in choice]
            if len(operands) < 2 and quantity.operator in "+-":
                operands.insert(0, 0.0)
            amount = reduce(partial(combined, quantity.operator), operands)
            if having and not math.isnan(as_sum(amount).constant):
                yield amount, having


def _changing(
    models: Models, term: Atom, binding: Binding, earlier: Earlier
) -> Iterator[tuple[Amount, ModelSet]]:
    if not earlier:
        yield Sum(0.0, ((term, 1.0),)), ALL
        return
    update, updating = earlier[-1]
    for before, having in _changing(models, term, binding, earlier[:-1]):
        if fill(update.term, binding) != term:
            yield before, having
            continue
        if having & ~updating:
            yield before, having & ~updating
        for amount, knowing in amounts(models, update.amount, binding, []):
            after = amount if update.assigns else combined("+", before, amount)
            yield after, having & updating & knowing
