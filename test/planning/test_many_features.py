"""Far more features than could be listed together."""

import pytest
from scenario_kit import changed_example, scenario_of
from shared_files import EXAMPLES

import trust_planner as tp

DOMAIN = """(:predicates (at ?x) (slow ?x ?y)) (:functions (time ?x ?y) (total-cost))
(:action go :parameters (?x ?y) :precondition (at ?x)
  :effect (and (not (at ?x)) (at ?y) (increase (total-cost) (time ?x ?y))))"""
EACH_SLOW_HALL = """features:
  slow:
    for_each: (slow ?a ?b)
    description: The hall from {a} to {b} is slow.
    prior: 0.2
    unaware: [{set_value: (= (time ?a ?b) 1)}]
phrases: {p0: the porch}
settings: {tolerance: 1.01}
"""


def ladder(folder, rungs):
    """From each p there is a slow hall to the next, and a quicker way round by a q."""
    ways = "".join(
        f"(slow p{n} p{n + 1}) (= (time p{n} p{n + 1}) 9) "
        f"(= (time p{n} q{n}) 2) (= (time q{n} p{n + 1}) 2) "
        for n in range(rungs)
    )
    places = " ".join(f"p{n} q{n}" for n in range(rungs + 1))
    problem = f"(:objects {places}) (:init (at p0) {ways}) (:goal (at p{rungs}))"
    return scenario_of(folder, DOMAIN, f"{problem} (:metric minimize (total-cost))", EACH_SLOW_HALL)


def test_one_entry_gives_a_feature_for_each_matching_fact(tmp_path):
    scenario = ladder(tmp_path, 2)
    assert scenario.prior.features == ("slow.p0.p1", "slow.p1.p2")
    plan = tp.Planner(scenario).plan(strategy="spoken")
    assert [step.reason_features for step in plan.steps] == [
        ("slow.p0.p1",),
        (),
        ("slow.p1.p2",),
        (),
    ]
    assert plan.steps[0].reason.endswith("The hall from the porch to p1 is slow.")


def test_an_errand_that_passes_few_of_64_features_is_exact(tmp_path):
    small = tp.Planner(ladder(tmp_path, 3)).plan(strategy="spoken")
    large = tp.Planner(ladder(tmp_path, 64).changed(goal="(at p3)")).plan(strategy="spoken")
    assert (large.exact, large.actions) == (True, small.actions)
    assert large.loss == pytest.approx(small.loss)
    assert large.knows == pytest.approx(dict.fromkeys(large.knows, 0.2) | small.knows)


def test_an_errand_that_passes_all_of_them_is_an_estimate_with_words(tmp_path):
    plan = tp.Planner(ladder(tmp_path, 64)).plan(strategy="spoken", time_limit=6)
    assert (plan.quality, plan.cost) == ("estimated", 256)
    assert sum(len(step.reason_features) for step in plan.steps) >= 60


@pytest.mark.parametrize("strategy", ["active", "spoken"])
def test_idle_features_change_no_figure(strategy, tmp_path):
    entry = "  idle{}: {{description: x, unaware: [{{add_fact: (hall kitchen kitchen)}}]}}\n"
    many = "features:\n" + "".join(map(entry.format, range(100)))
    path = changed_example(tmp_path, "office", "scenario.yaml", ("features:\n", many))
    plain, padded = (
        tp.Planner(tp.load_scenario(it)).plan(strategy=strategy).to_json()
        for it in (EXAMPLES / "office", path)
    )
    for name in ("actions", "exact", "reasons", "corrections"):
        assert padded[name] == plain[name]
    for name in ("loss", "objective", "static_explicability", "step_expectedness"):
        assert padded[name] == pytest.approx(plain[name])
