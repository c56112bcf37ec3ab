import math

import numpy as np
import pytest

from trust_planner import explain_policy, policy_from_function

pytest.importorskip("gymnasium")
from simulated_robots import Corridor, Tightrope, in_corridor, straight_on


def failures(policy):
    result = explain_policy(policy, time_limit=math.inf)
    return [example for example in result if example.kind == "failure"]


def test_no_decision_is_blamed_where_any_nudge_saves_the_run_as_often():
    policy = policy_from_function(
        lambda rows: np.zeros((len(rows), 1)), environment=Tightrope, episodes=12
    )
    examples = failures(policy)
    assert examples
    for example in examples:
        assert not example.is_blamed
        assert "No single decision is to blame" in example.sentence
        assert len(example.runs) == 1


def test_a_decision_is_blamed_where_only_it_saves_the_run():
    crash, stall = failures(in_corridor(episodes=10))
    assert (crash.failure_kind, crash.is_blamed, crash.episode) == ("crash", True, 7)
    assert 6 <= crash.step <= 8  # a swerve works at these steps alone
    assert not crash.runs[1].has_failed
    assert (stall.failure_kind, stall.is_blamed, stall.episode) == ("time-out", False, 3)


class LateSwerve(Corridor):
    """From odd seeds there is a wall after 45 steps. A swerve at any of the last 7 avoids it."""

    def reset(self, seed=None, options=None):
        super().reset(seed=10 * seed + (7 if seed % 2 else 0))
        self.position -= 30
        return self.observation(), {}

    def step(self, action):
        if action == 1 and self.position > 8:
            self.has_wall = False
        return super().step(0)


def test_the_approach_is_blamed_and_not_the_last_step_before_contact():
    (first, *_) = failures(policy_from_function(straight_on, environment=LateSwerve, episodes=6))
    assert first.is_blamed
    assert len(first.runs[0].actions) - first.step > 4
