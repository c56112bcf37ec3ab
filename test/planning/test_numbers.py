"""Batteries, counters and metrics."""

import pytest
from scenario_kit import cheapest, input_scenario, scenario_of
from sites import hospital

import trust_planner as tp
from trust_planner.deadline import Deadline

LEAST_COSTS = {1: 165.32, 2: 353.96, 3: 547.08}
ROBOT = """(:predicates (at ?x) (way ?x ?y) (dock ?x)) (:functions (charge) (noise) (total-cost))
(:action go :parameters (?x ?y) :precondition (and (at ?x) (way ?x ?y) (>= (charge) 30))
  :effect (and (not (at ?x)) (at ?y) (decrease (charge) 30) (increase (noise) 1)
               (increase (total-cost) 1)))
(:action fly :parameters (?x ?y) :precondition (at ?x)
  :effect (and (not (at ?x)) (at ?y) (increase (noise) 5) (increase (total-cost) 20)))
(:action plug-in :parameters (?x) :precondition (and (at ?x) (dock ?x))
  :effect (and (assign (charge) 100) (increase (total-cost) (* 0.1 (- 100 (charge))))))"""
TRIP = """(:objects a b c d)
(:init (at a) (way a b) (way b c) (way c d) (dock b) (= (charge) 40) (= (noise) 0))
(:goal (at d)) (:metric minimize (total-cost))"""


@pytest.mark.parametrize(
    ("name", "cost"),
    [
        ("battery-level", 8),
        ("unread-counter", 8),
        ("duration-in-effect", 16),
        ("cost-arity", 3),
        ("small-sweep", 125),
    ],
)
def test_integrators_files_are_planned_exactly(name, cost):
    plan = tp.Planner(input_scenario(name)).plan(strategy="optimal")
    assert (plan.cost, plan.exact) == (cost, True)


def test_a_refill_costs_by_what_is_missing(tmp_path):
    scenario = scenario_of(tmp_path, ROBOT, TRIP)
    plan = tp.Planner(scenario).plan(strategy="optimal")
    assert plan.actions == ["(go a b)", "(plug-in b)", "(go b c)", "(go c d)"]
    assert [step.cost for step in plan.steps] == pytest.approx([1, 9, 1, 1])
    assert "(= (charge) 40)" in scenario.walk(plan.actions)[-1]


def test_a_number_can_be_set_in_a_request(tmp_path):
    scenario = scenario_of(tmp_path, ROBOT, TRIP)
    assert len(cheapest(scenario.changed(add_facts=["(= (charge) 90)"]))) == 3
    assert cheapest(scenario.changed(add_facts=["(= (charge) 29.9)"])) == ["(fly a d)"]
    with pytest.raises(tp.InputError, match="charge"):
        scenario.walk(["(go a b)", "(go b c)"])


def test_the_metric_may_be_the_users_own_function(tmp_path):
    trip = TRIP.replace("(total-cost)", "(noise)").replace("(charge) 40", "(charge) 0")
    assert tp.Planner(scenario_of(tmp_path, ROBOT, trip)).plan().cost == 5


def test_a_goal_may_ask_for_a_level(tmp_path):
    trip = TRIP.replace("(:goal (at d))", "(:goal (and (at c) (> (charge) 70)))")
    assert cheapest(scenario_of(tmp_path, ROBOT, trip))[-2:] == ["(plug-in b)", "(fly b c)"]


def test_someone_who_forgets_the_battery_is_told_before_the_robot_charges(tmp_path):
    feature = """features:
  drains:
    description: My battery runs down.
    prior: 0.1
    unaware: [{action: go, drop_precondition: (>= (charge) 30)}]
"""
    trip = TRIP.replace("(way c d)", "(way b d) (way c d)").replace("(charge) 40", "(charge) 31")
    plan = tp.Planner(scenario_of(tmp_path, ROBOT, trip, feature)).score(
        ["(go a b)", "(plug-in b)", "(go b d)"], strategy="spoken"
    )
    assert plan.exact
    assert [step.reason for step in plan.steps] == [
        "",
        "You may expect me to go b d. My battery runs down.",
        "",
    ]


def test_more_battery_makes_no_more_states():
    def table_bytes(level):
        scenario = hospital(2).changed(add_facts=[f"(= (battery) {level})"])
        solver = tp.Planner(scenario).schedule(scenario.start).exact
        solver.least_cost(scenario.start, Deadline())
        return solver.backend._tables.nbytes

    assert table_bytes(100_000) <= table_bytes(100) <= table_bytes(40)


@pytest.mark.parametrize("deliveries", LEAST_COSTS)
def test_the_hospital_gets_a_cheapest_plan_and_a_spoken_one(deliveries):
    scenario = hospital(deliveries)
    least = LEAST_COSTS[deliveries]
    planner = tp.Planner(scenario)
    assert planner.plan(strategy="optimal", time_limit=4).cost == pytest.approx(least)
    plan = planner.plan(strategy="spoken", time_limit=4)
    scenario.walk(plan.actions)
    assert plan.cost <= 1.05 * least
    assert all(step.expectedness is not None for step in plan.steps)
    assert any(step.reason for step in plan.steps)


def test_the_first_answers_are_near_the_exact_one():
    planner = tp.Planner(hospital(1))
    early = []
    exact = planner.plan(strategy="spoken", time_limit=120, on_progress=early.append)
    assert exact.exact
    estimate = [plan for plan in early if plan.quality == "estimated"][-1]
    assert estimate.actions == exact.actions
    assert [step.expectedness for step in estimate.steps] == pytest.approx(
        [step.expectedness for step in exact.steps], abs=0.02
    )
    assert all(plan.loss - plan.gap <= exact.loss + 1e-9 for plan in early if plan.loss)


def test_nobody_expects_a_load_that_only_makes_room_by_being_handed_over():
    scenario = hospital(1).changed(add_facts=["(at sterile)"], drop_facts=["(at dock)"])
    expected = tp.Planner(scenario).expectations(scenario.start)
    assert "(load kit sterile)" in expected.applicable
    assert not expected.of("(load kit sterile)").values.any()
    full = hospital(1).changed(add_facts=["(on-tray kit)", "(= (on-board) 3)"])
    assert "(hand-over kit theatre)" in cheapest(full)
