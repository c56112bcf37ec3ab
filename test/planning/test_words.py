"""What the robot says: along with its steps, about news, and when it is asked why not."""

import json

import pytest
from scenario_kit import scenario_of
from shared_files import EXAMPLES, INPUTS, SHARED, needs_shared

import trust_planner as tp

SHUT = {"drop_facts": ["(lift lobby landing)"]}


@pytest.fixture(scope="module")
def office():
    return tp.load_scenario(EXAMPLES / "office")


@needs_shared
@pytest.mark.parametrize("case", ["carpet", "rescue", "office", "porter", "gripper", "blocks"])
def test_spoken_matches_the_known_answers(case):
    folder = SHARED / "cases" / case
    known = json.loads((folder / "spoken.json").read_text())
    planner = tp.Planner(tp.load_scenario(folder))
    watchers = [tp.Belief.from_chances(chances) for chances in known["watchers"]]
    for beliefs, expected in ((None, known["alone"]), (watchers, known["together"])):
        plan = planner.plan(beliefs, "spoken")
        assert plan.exact
        assert (plan.loss, plan.cost) == pytest.approx(
            (expected["loss"], expected["cost"]), abs=1e-6
        )
        if expected["ties"] == 1:
            assert plan.actions == expected["actions"]
            assert [list(step.reason_features) for step in plan.steps] == expected["step_words"]


def test_nobody_hears_a_cheapest_plan_without_words(office):
    planner = tp.Planner(office)
    plan = planner.plan([], "spoken")
    assert (plan.cost, plan.loss) == (planner.plan(strategy="optimal").cost, 0)
    assert not any(step.reason for step in plan.steps)


def test_an_expert_is_not_lectured_unless_a_novice_is_there(office):
    expert, novice = (dict.fromkeys(office.prior.features, it) for it in (1.0, 0.0))
    planner = tp.Planner(office)
    beliefs = [*map(tp.Belief.from_chances, (expert, novice))]
    assert not any(step.reason for step in planner.plan(beliefs[0], "spoken").steps)
    assert any(step.reason for step in planner.plan(beliefs, "spoken").steps)


@pytest.mark.parametrize("strategy", ["optimal", "spoken"])
@pytest.mark.parametrize("problem", ["theatre-insulin", "theatre-kit", "dock-kit"])
def test_a_sentence_names_the_step_at_which_its_feature_bites(problem, strategy):
    folder = INPUTS / "wrong-reason"
    scenario = tp.load_scenario(folder, folder / f"{problem}.pddl")
    marks = {"avoids_crowds": "crowded", "avoids_wet": "wet", "no_bed_lift": "bed-lift"}
    steps = tp.Planner(scenario).plan(strategy=strategy).steps
    for step in steps:
        assert not ("bed lift" in step.reason and "nothing that I could" in step.reason)
        for feature, action in zip(step.reason_features, step.named_actions, strict=True):
            assert action
            if feature in marks:
                place = action[1:-1].split()[1 if feature == "no_bed_lift" else 2]
                assert f"({marks[feature]} {place})" in scenario.fixed_facts
    assert any(step.reason_features for step in steps)


def test_news_is_told_to_those_who_missed_it(office):
    changed = office.with_news("The lift is out of order.", **SHUT)
    knowing = dict.fromkeys(office.prior.features, 1.0)
    absent, witness = (tp.Belief.from_chances(knowing | {"news": it}) for it in (0.05, 0.95))
    planner = tp.Planner(changed)
    assert changed.prior.knows["news"] == office.settings.slip
    (told,) = (step for step in planner.plan(absent, "spoken").steps if step.reason)
    assert (
        told.reason
        == "You may expect me to ride the lift to the landing. The lift is out of order."
    )
    assert not any(step.reason for step in planner.plan(witness, "spoken").steps)


def test_news_is_gone_once_the_change_is_undone(office):
    changed = office.with_news("The lift is out of order.", **SHUT)
    assert changed.changed(add_facts=SHUT["drop_facts"]).key == office.key
    assert changed.with_news("It works.", add_facts=SHUT["drop_facts"]).key == office.key
    assert office.changed(**SHUT).prior == office.prior


def test_proof_does_not_count_a_step_that_everyone_expected(tmp_path):
    domain = """(:predicates (signed)) (:functions (total-cost))
        (:action hand-over :effect (and (signed) (increase (total-cost) 10)))"""
    more = """settings: {proof: 0.9}
features: {slow: {description: It takes a while., unaware: [{action: hand-over, cost: 1}]}}"""
    plan = tp.Planner(scenario_of(tmp_path, domain, "(:init) (:goal (signed))", more)).plan()
    assert plan.knows == {"slow": pytest.approx(0.5)}
    assert not plan.corrections
