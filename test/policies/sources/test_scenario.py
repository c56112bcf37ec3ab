import pytest
from shared_files import EXAMPLES

import trust_planner as tp

RESCUE, OFFICE = (EXAMPLES / name / "scenario.yaml" for name in ("rescue", "office"))


def test_each_example_is_what_the_robot_does_and_teaches_another_feature():
    source = tp.load_policy(RESCUE)
    scenario = source.scenario
    prior = source.scenario.prior.weights.copy()
    result = tp.explain_policy(source)
    assert result[0].action == tp.Planner(scenario).plan().actions[0]
    told = [
        [f.name for f in scenario.features if f.description in example.reason] for example in result
    ]
    assert sorted(told) == sorted([feature.name] for feature in scenario.features)
    assert (scenario.prior.weights == prior).all()
    assert set(source.files) == set(RESCUE.parent.glob("*.pddl")) | {RESCUE}


def test_the_score_is_the_expected_loss():
    source = tp.load_policy(RESCUE, strategy="optimal")
    planner = tp.Planner(source.scenario)
    example = tp.explain_policy(source)[1]
    values = planner.action_values(planner.states_near_plans(300)[example.index])
    chances = zip(example.action_names, example.action_probabilities, strict=True)
    expected = sum(chance * values[action] for action, chance in chances if chance)
    assert example.score == pytest.approx(values[example.action] - expected)


def test_nobody_is_taught_what_they_know():
    source = tp.load_policy(OFFICE)
    wet = "I do not drive on wet floors."
    assert wet in tp.explain_policy(source)[0].reason
    belief = source.scenario.prior.told(["avoids_wet_floors"], slip=0)
    assert all(wet not in example.reason for example in tp.explain_policy(source, belief=belief))


def test_the_strategy_decides_the_action_shown():
    actions = {}
    for strategy in ("optimal", "active"):
        source = tp.load_policy(OFFICE, strategy=strategy)
        actions[strategy] = tp.explain_policy(source, budget=1)[0].action
        assert actions[strategy] == tp.Planner(source.scenario).plan(strategy=strategy).actions[0]
    assert actions["optimal"] != actions["active"]


def test_settings_and_mistakes():
    assert tp.load_policy(RESCUE, adoption=0.9).scenario.settings.adoption == 0.9
    with pytest.raises(tp.InputError, match="Did you mean 'optimal'"):
        tp.load_policy(RESCUE, strategy="optimla")
    with pytest.raises(tp.InputError, match="Leave out"):
        tp.explain_policy(tp.load_policy(RESCUE), select="value")
