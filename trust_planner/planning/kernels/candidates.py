"""What a candidate plan is. The exact tables and the estimates both go by these two functions.

A candidate's steps are useful in its model (`states/usefulness.py`), and their wastes add up to no
more than the slack.
"""

from trust_planner.planning.kernels.compiled import INFINITE, Record, helper, kernel


@kernel
def slack_of(least_cost: int, tolerance: float) -> int:
    """(ζ − 1)·h in whole units of cost. Costs that differ by a billionth count as equal."""
    return int(min((tolerance - 1 + 1e-9 * tolerance) * least_cost, INFINITE / 4))


@helper
def step_waste(cost: int, changes_facts: bool, before: Record, after: Record) -> int:
    """c(a) + h(s') − h(s), or INFINITE for a step that is in no candidate.

    `before` and `after` have the least cost to the goal as `h`, and the fewest steps of a plan with
    that cost as `steps`.
    """
    if after.h >= INFINITE:
        return INFINITE
    if cost == 0:
        leaves_h = after.h - before.h <= slack_of(before.h, 1.0)
        if leaves_h and after.steps >= before.steps:
            return INFINITE
    elif not changes_facts and after.h >= before.h:
        return INFINITE
    waste: int = cost + after.h - before.h
    return waste
