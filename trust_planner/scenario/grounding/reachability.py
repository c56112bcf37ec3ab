"""What could ever be true from a state, if nothing were deleted."""

from collections import defaultdict

from trust_planner.deadline import check_time
from trust_planner.scenario.grounding.grounder import Signed
from trust_planner.scenario.grounding.models import ModelSet
from trust_planner.scenario.grounding.task import GroundTask


def reachable(task: GroundTask, true: set[int], models: ModelSet) -> tuple[set[int], list[int]]:
    """Return the facts that some of the models can make true, and the operators they can use."""
    possible: set[Signed] = {2 * fact + (fact not in true) for fact in range(len(task.facts))}
    # Each job waits for literals, then makes others possible. An operator's job has its index.
    jobs: list[tuple[tuple[Signed, ...], list[Signed], int]] = []
    for index, operator in enumerate(task.operators):
        check_time()
        if operator.models & models:
            certain = [made for condition, made in operator.effects if not condition]
            jobs.append((operator.preconditions, certain, index))
            if len(certain) < len(operator.effects):
                jobs += [(operator.preconditions + c, [m], -1) for c, m in operator.effects if c]
    jobs += [(rule.body, [2 * rule.head], -1) for rule in task.rules if rule.models & models]
    usable = []
    waiting_for = defaultdict(list)
    while jobs:
        check_time()
        job = needs, results, index = jobs.pop()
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
