"""Why there is no plan."""

import pytest
from scenario_kit import scenario_of
from shared_files import EXAMPLES

import trust_planner as tp


def why(scenario):
    with pytest.raises(tp.NoPlanError) as caught:
        tp.Planner(scenario).plan()
    return str(caught.value)


@pytest.mark.parametrize(
    ("changes", "goal", "cause"),
    [
        ({"add_facts": ["(wet lab)"]}, "(parcel-at samples mail)", "lab) needs (not (wet lab))"),
        (
            {"goal": "(robot-at store)", "drop_facts": ["(badge)", "(hall lab store)"]},
            "(robot-at store)",
            "(pass-door mail store) needs (badge)",
        ),
        (
            {
                "goal": "(robot-at ramp)",
                "drop_facts": ["(= (metres atrium ramp) 3)", "(hall studio ramp)"],
            },
            "(robot-at ramp)",
            "gives the cost of (drive atrium ramp) no value",
        ),
        ({"goal": "(wet lab)"}, "(wet lab)", "no action changes it"),
        ({"drop_facts": ["(tray-free)"]}, "(parcel-at letters studio)", "needs (tray-free)"),
        ({"drop_facts": ["(robot-at lobby)"]}, "(parcel-at letters studio)", "(robot-at "),
    ],
)
def test_the_goal_and_what_blocks_it_are_named(changes, goal, cause):
    message = why(tp.load_scenario(EXAMPLES / "office").changed(**changes))
    assert f"the goal {goal}" in message
    assert cause in message


def test_goals_that_exclude_each_other(tmp_path):
    domain = """(:predicates (coin) (has ?x))
        (:action buy :parameters (?x) :precondition (coin) :effect (and (has ?x) (not (coin))))"""
    problem = "(:objects tea bun) (:init (coin)) (:goal (and (has tea) (has bun)))"
    assert "uses up" in why(scenario_of(tmp_path, domain, problem))
