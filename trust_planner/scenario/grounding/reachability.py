"""What could ever be true from a state, if nothing were deleted."""

from collections import defaultdict

from trust_planner.deadline import check_time
from trust_planner.scenario.grounding.grounder import Signed
from trust_planner.scenario.grounding.task import GroundTask


def reachable(task: GroundTask, true: set[int], *, by_robot: bool) -> tuple[set[int], list[int]]:
    """Return the facts that the robot, or else any model, can make true, and the operators used."""
    possible: set[Signed] = {2 * fact + (fact not in true) for fact in range(len(task.facts))}
    possible.update(2 * fact for fact in task.comparisons)
    # Each job waits for literals, then makes others possible. An operator's job has its index.
    jobs: list[tuple[tuple[Signed, ...], list[Signed], int]] = []
    for index, operator in enumerate(task.operators):
        check_time()
        if operator.models.has_robot or not by_robot:
            certain = [made for condition, made in operator.effects if not condition]
            jobs.append((operator.preconditions, certain, index))
            if len(certain) < len(operator.effects):
                jobs += [
                    (operator.preconditions + condition, [effect], -1)
                    for condition, effect in operator.effects
                    if condition
                ]
    jobs += [
        (rule.body, [2 * rule.head], -1)
        for rule in task.rules
        if rule.models.has_robot or not by_robot
    ]
    usable = []
    waiting_for = defaultdict(list)
    while jobs:
        check_time()
        job = jobs.pop()
        needs, results, index = job
        for need in needs:
            if need not in possible:
                waiting_for[need].append(job)
                break
        else:
            if index >= 0:
                usable.append(index)
            for made in results:
                if made not in possible:
                    possible.add(made)
                    jobs += waiting_for.pop(made, ())
    return {literal >> 1 for literal in possible if not literal & 1}, sorted(usable)
