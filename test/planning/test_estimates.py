"""The estimating back end, on seeded random tasks, against the enumerator."""

import math
import os
from contextlib import suppress

import numpy as np
import pytest
from naive import TooManyPlansError
from random_tasks import RandomTask
from scenario_kit import scenario_of
from shared_files import INPUTS

import trust_planner as tp
from trust_planner.planning import schedule

BATCHES = int(os.environ.get("TRUST_PLANNER_RANDOM_BATCHES", 4))
LEAST_GAIN = 0.05
"""An error below this could not make a sentence worth saying."""


class EstimatedError(Exception):
    """Carries the first estimated plan out of the request."""


@pytest.fixture(autouse=True)
def no_exact_try(monkeypatch):
    monkeypatch.setattr(schedule, "_FIRST_TRY_SHARE", 0)


def estimated_plan(scenario, strategy):
    def stop_at_estimate(plan):
        if plan.quality == "estimated":
            raise EstimatedError(plan)

    with pytest.raises(EstimatedError) as caught:
        tp.Planner(scenario).plan(strategy=strategy, time_limit=600, on_progress=stop_at_estimate)
    return caught.value.args[0]


def true_expectedness(naive, plan, prior):
    belief = list(prior.weights)
    values = []
    for state, step in zip(naive.states(tuple(plan.actions)), plan.steps, strict=False):
        if plan.strategy == "spoken":
            belief = naive.told(belief, map(prior.features.index, step.reason_features))
        values.append(naive.expectedness(belief, state, step.action))
        belief = naive.watched(belief, state, step.action)
    return values


@pytest.mark.parametrize("numbers", [False, True])
@pytest.mark.parametrize("batch", range(BATCHES))
def test_estimates_agree_with_the_enumerator(batch, numbers, tmp_path):
    checked = 0
    for seed in range(50 * batch, 50 * (batch + 1)):
        task = RandomTask(seed, numbers)
        scenario = tp.load_scenario(task.write(tmp_path))
        with suppress(TooManyPlansError):
            naive = task.naive()
            if naive.least == math.inf:
                with pytest.raises(tp.NoPlanError, match="no plan exists"):
                    tp.Planner(scenario).plan(time_limit=600)
                continue
            for strategy in ("active", "spoken"):
                plan = estimated_plan(scenario, strategy)
                assert tuple(plan.actions) in naive.space(), seed
                true = true_expectedness(naive, plan, scenario.prior)
                estimated = [step.expectedness for step in plan.steps]
                assert estimated == pytest.approx(true, abs=LEAST_GAIN), seed
                checked += 1
            found = tp.Planner(scenario).expectations(scenario.start, 600)
            true = [[m.likelihood(naive.start, a) for a in found.actions] for m in naive.models]
            assert found.likelihood == pytest.approx(np.array(true), abs=LEAST_GAIN), seed
    assert checked


def test_a_low_battery_gets_an_estimate_of_the_cheapest_plan():
    scenario = tp.load_scenario(INPUTS / "low-battery-crash")
    for level in (13, 15, 17):
        low = scenario.changed(add_facts=[f"(= (battery) {level})"])
        assert estimated_plan(low, "spoken").cost == 1727


def test_the_robot_may_go_on_where_it_lacks_the_level_that_the_goal_asks(tmp_path):
    domain = """(:predicates (at ?x) (way ?x ?y) (dock ?x)) (:functions (charge))
        (:action go :parameters (?x ?y) :precondition (and (at ?x) (way ?x ?y) (>= (charge) 30))
          :effect (and (not (at ?x)) (at ?y) (decrease (charge) 30)))
        (:action plug-in :parameters (?x) :precondition (and (at ?x) (dock ?x) (< (charge) 100))
          :effect (assign (charge) 100))"""
    problem = """(:objects a b) (:init (at a) (way a b) (dock b) (= (charge) 40))
        (:goal (and (at b) (>= (charge) 90)))"""
    plan = estimated_plan(scenario_of(tmp_path, domain, problem), "active")
    assert plan.actions == ["(go a b)", "(plug-in b)"]


def test_a_feature_that_changes_a_derived_condition_counts(tmp_path):
    domain = """(:predicates (at ?x) (way ?x ?y) (locked ?x) (key))
        (:action go :parameters (?x ?y)
          :precondition (and (at ?x) (way ?x ?y) (imply (locked ?y) (key)))
          :effect (and (not (at ?x)) (at ?y)))
        (:action take-key :effect (key))"""
    problem = "(:objects a b) (:init (at a) (way a b) (locked b)) (:goal (at b))"
    feature = "features: {locked: {description: It is locked., unaware: [drop_fact: (locked b)]}}"
    scenario = scenario_of(tmp_path, domain, problem, feature)
    found = tp.Planner(scenario).expectations(scenario.start, 600)
    assert found.of("(go a b)").over(("locked",)).tolist() == [1, 0]
    assert found.of("(take-key)").over(("locked",)).tolist() == [0, 1]
