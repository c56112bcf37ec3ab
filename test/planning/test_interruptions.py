"""A request that is stopped at any point leaves nothing half made for the next one."""

from contextlib import suppress
from itertools import count

import pytest
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError, TimeLimitError


def plan_stopped_at(planner, strategy, last_check):
    """Return how often the time was checked. From `last_check` on, it has run out."""
    checks = count()
    real_check = Deadline.check

    def check(deadline, *arguments, **options):
        if next(checks) >= last_check:
            raise TimeLimitError("the time limit was reached")
        real_check(deadline, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch, suppress(BudgetError):
        patch.setattr(Deadline, "check", check)
        planner.plan(strategy=strategy, time_limit=600)
    return next(checks)


@pytest.mark.parametrize(
    ("site", "strategy"), [("care-home", "spoken"), ("office", "spoken"), ("office", "active")]
)
def test_the_next_request_is_answered_as_by_a_new_planner(site, strategy):
    def new_planner():
        return tp.Planner(tp.load_scenario(EXAMPLES / site))

    def outcome(planner):
        plan = planner.plan(strategy=strategy, time_limit=600)
        return plan.quality, plan.cause, [(step.action, step.reason) for step in plan.steps]

    expected = outcome(new_planner())
    checks = plan_stopped_at(new_planner(), strategy, float("inf"))
    assert checks > 5
    for last_check in range(checks):
        planner = new_planner()
        plan_stopped_at(planner, strategy, last_check)
        assert outcome(planner) == expected, last_check
