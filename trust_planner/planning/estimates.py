"""Easier tasks that stand in for one whose exact tables take too long."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.states.encoding import Encoding
from trust_planner.scenario.grounding.task import GroundTask

_GRAINS_IN_SLACK = 256


def narrowed(encoding: Encoding, route: Sequence[Ints]) -> GroundTask | None:
    """The task in which things are only put where a known plan puts them; None if that is all.

    A thing is a variable whose moves depend on another large one, as a parcel's do on the robot's
    place. The robot keeps every way to drive, but no longer sets the parcel down in every room.
    """
    sizes, states = encoding.layout.sizes, np.array(route)
    drivers: dict[int, set[int]] = defaultdict(set)
    for move in encoding.moves:
        for _, variable, _ in move.changes:
            drivers[variable].update(v for v, _, _ in move.tests if v != variable and sizes[v] > 2)
    barred = {
        2 * fact
        for variable, others in drivers.items()
        if others and sizes[variable] > 2
        for fact in encoding.facts_besides(variable, encoding.layout.values(states, variable))
    }
    task = encoding.task
    kept = [
        index
        for index, operator in enumerate(task.operators)
        if all(condition or made not in barred for condition, made in operator.effects)
    ]
    if len(kept) == len(task.operators):
        return None
    operators, useful = [task.operators[i] for i in kept], [task.useful[i] for i in kept]
    return replace(task, operators=operators, useful=useful)


def grain_for(encoding: Encoding, cost: float, tolerance: float) -> int:
    """What to round wastes to in plans of about this cost; 1 if they are coarse enough already.

    It is well under the least cost, so that no loop is rounded down to nothing.
    """
    costs = encoding.machine.moves["cost"]
    costs = costs[costs > 0]
    if not len(costs):
        return 1
    grain = int(min(costs.min() / 4, (tolerance - 1) * cost * encoding.scale / _GRAINS_IN_SLACK))
    return grain if grain > np.gcd.reduce(costs) else 1
