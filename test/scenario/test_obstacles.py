"""Why there is no plan."""

import pytest
from scenario_kit import input_scenario, scenario_of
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


def test_a_broken_lift_is_named_before_stairs_that_the_robot_never_could_take():
    message = why(input_scenario("lifts-out-of-order"))
    assert message.index("needs (not (broken lift") < message.index("needs (legs)")
    assert "(hall " not in message


def test_a_lift_that_is_broken_at_both_ends_is_named(tmp_path):
    domain = """(:predicates (at ?x) (shaft ?x ?y) (flight ?x ?y) (broken ?x) (legs))
        (:action climb :parameters (?x ?y) :precondition (and (at ?x) (flight ?x ?y) (legs))
          :effect (and (not (at ?x)) (at ?y)))
        (:action ride :parameters (?x ?y)
          :precondition (and (at ?x) (shaft ?x ?y) (not (broken ?x)) (not (broken ?y)))
          :effect (and (not (at ?x)) (at ?y)))"""
    problem = """(:objects up down) (:goal (at up))
        (:init (at down) (shaft down up) (flight down up) (broken down) (broken up))"""
    assert "(ride down up) needs (not (broken down))" in why(scenario_of(tmp_path, domain, problem))


def test_a_fact_that_several_steps_in_a_row_need_is_named(tmp_path):
    domain = """(:predicates (below) (inside) (above) (lift-works) (legs))
        (:action board :precondition (and (below) (lift-works)) :effect (inside))
        (:action ride :precondition (and (inside) (lift-works)) :effect (above))
        (:action climb :precondition (and (below) (legs)) :effect (above))"""
    problem = "(:init (below)) (:goal (above))"
    assert "needs (lift-works)" in why(scenario_of(tmp_path, domain, problem))
