"""Numbers that are very large, very small, or without a value."""

from decimal import Decimal
from itertools import product

import pytest
from scenario_kit import cheapest, input_scenario, scenario_of

import trust_planner as tp

CLOCK = """(:predicates (done) (never)) (:functions (now) (due) (total-cost))
(:action early :precondition (< (now) (due)) :effect (and (done) (increase (total-cost) 1)))
(:action late :precondition (>= (now) (due)) :effect (and (done) (increase (total-cost) 50)))
(:action wait :precondition (< (now) (due))
  :effect (and (increase (now) {tick}) (increase (total-cost) 60)))
(:action postpone :precondition (never) :effect (and (not (never)) {postponing}))"""


def test_a_unix_time_equals_itself():
    assert cheapest(input_scenario("large-numbers")) == ["(late)"]


@pytest.mark.parametrize("postponing", ["", "(increase (due) 1)"])
@pytest.mark.parametrize(
    ("now", "tick"),
    [
        *product(["0", "1800000000", "-1800000000.3", "1800000000123"], ["0.1", "60"]),
        ("18e14", "1"),
    ],
)
def test_comparisons_are_right_at_any_magnitude(now, tick, postponing, tmp_path):
    due = Decimal(now) + 7 * Decimal(tick)
    problem = f"""(:init (= (now) {now}) (= (due) {due})) (:metric minimize (total-cost))
        (:goal (and (done) (>= (now) (due)) (<= (now) (due))))"""
    scenario = scenario_of(tmp_path, CLOCK.format(tick=tick, postponing=postponing), problem)
    assert cheapest(scenario) == ["(early)", *["(wait)"] * 7]
    on_time = scenario.changed(scenario.walk(["(wait)"] * 7, to_goal=False)[-1])
    assert cheapest(on_time) == ["(late)"]


def test_tiny_numbers_are_told_apart_or_refused(tmp_path):
    fixed = """(:predicates (done)) (:functions (gap) (limit))
        (:action pass :precondition (>= (gap) (limit)) :effect (done))"""
    problem = "(:init (= (gap) 0.00000001) (= (limit) 0.00000002)) (:goal (done))"
    with pytest.raises(tp.NoPlanError):
        cheapest(scenario_of(tmp_path, fixed, problem))
    widening = f"{fixed} (:action widen :effect (increase (gap) 0.00000001))"
    with pytest.raises(tp.InputError, match="smaller unit"):
        cheapest(scenario_of(tmp_path, widening, problem))


def test_a_number_without_a_value_cannot_be_increased():
    scenario = input_scenario("undefined-increase")
    assert cheapest(scenario) == ["(a)", "(b)"]
    with pytest.raises(tp.InputError, match=r"\(x\) needs a number that has no value"):
        scenario.walk(["(fin)"])
    planner = tp.Planner(scenario)
    assert planner.plan(start={"(= (x) 0)"}).actions == ["(fin)"]
    assert planner.plan().actions == ["(a)", "(b)"]


@pytest.mark.parametrize(
    ("effect", "facts", "plan"),
    [
        ("(increase (x) 1)", "", ["(reset)", "(finish)"]),
        ("(assign (y) (x))", "", ["(reset)", "(finish)"]),
        ("(assign (x) 5)", "", ["(finish)"]),
        ("(when (counting) (decrease (x) 1))", "", ["(finish)"]),
        ("(when (counting) (decrease (x) 1))", "(counting)", ["(reset)", "(finish)"]),
    ],
)
def test_an_assignment_gives_a_number_its_value(effect, facts, plan, tmp_path):
    domain = f"""(:predicates (done) (counting)) (:functions (x) (y))
        (:action finish :effect (and (done) (counting) {effect}))
        (:action reset :effect (assign (x) 0))"""
    assert cheapest(scenario_of(tmp_path, domain, f"(:init {facts}) (:goal (done))")) == plan


def test_no_plan_for_want_of_a_value_says_so(tmp_path):
    domain = """(:predicates (done)) (:functions (trips))
        (:action finish :effect (and (done) (increase (trips) 1)))"""
    with pytest.raises(tp.NoPlanError, match=r"needs \(trips\), which the problem gives no value"):
        cheapest(scenario_of(tmp_path, domain, "(:init) (:goal (done))"))
