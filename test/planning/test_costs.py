"""What a step costs, in which unit, and what a gap proves."""

from itertools import islice

import pytest
from scenario_kit import input_scenario, scenario_of
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.errors import TimeLimitError
from trust_planner.planning.request import Request

METRIC = "(:metric minimize (total-cost))"


@pytest.mark.parametrize(
    ("metric", "action", "cost"),
    [
        (METRIC, "(stroll)", 1),
        ("(:metric minimize (total-time))", "(sprint)", 2),
        ("", "(sprint)", 2),
    ],
)
def test_the_metric_decides_what_a_durative_step_costs(metric, action, cost):
    plan = tp.Planner(input_scenario("durative-total-cost", (METRIC, metric))).plan()
    assert (plan.actions, plan.cost) == ([action], cost)


def test_a_timed_plan_has_durations_whatever_the_metric():
    plan = tp.Planner(input_scenario("durative-total-cost")).plan()
    assert tp.format_plan(plan, "plansys2") == "0.000: (stroll)  [9.000]\n"


MIXED = """(:predicates (ready) (there))
    (:durative-action warm :parameters () :duration (= ?duration 7) :effect (at end (ready)))
    (:action go :parameters () :precondition (ready)
        :effect (and (there) (increase (total-cost) 3)))"""


@pytest.mark.parametrize(("function", "cost"), [("total-cost", 3), ("total-time", 7)])
def test_what_the_metric_does_not_count_is_free(function, cost, tmp_path):
    problem = f"(:goal (there)) (:metric minimize ({function}))"
    assert tp.Planner(scenario_of(tmp_path, MIXED, problem)).plan().cost == cost


def test_total_time_counts_the_steps_of_instant_actions(tmp_path):
    domain = """(:predicates (half) (there))
        (:action leap :effect (and (there) (increase (total-cost) 50)))
        (:action start :effect (and (half) (increase (total-cost) 1)))
        (:action end :precondition (half) :effect (and (there) (increase (total-cost) 1)))"""
    scenario = scenario_of(tmp_path, domain, "(:goal (there)) (:metric minimize (total-time))")
    assert tp.Planner(scenario).plan(strategy="optimal").actions == ["(leap)"]


def test_equal_routes_are_equally_expected():
    plan = tp.Planner(input_scenario("equal-routes", tolerance=1)).plan(strategy="optimal")
    assert plan.steps[0].expectedness == pytest.approx(0.5)


@pytest.mark.parametrize("unit", [1e-13, 1e-7 / 3, 1 / 7, 3.14159265358979, 1e5 / 3, 1e10 / 7])
@pytest.mark.parametrize("lengths", [(1, 2, 3, 3.5), (2**0.5, 8**0.5, 18**0.5, 5)])
def test_no_figure_depends_on_the_unit(unit, lengths, tmp_path):
    def figures(unit):
        domain = """(:predicates (at ?x)) (:functions (far ?x ?y)) (:action go :parameters (?a ?b)
            :precondition (at ?a)
            :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (far ?a ?b))))"""
        ways = dict(zip(["s a", "a z", "s z", "b z"], lengths, strict=True)) | {"s b": 0}
        values = " ".join(f"(= (far {way}) {far * unit!r})" for way, far in ways.items())
        problem = f"(:objects s a b z) (:init (at s) {values}) (:goal (at z))"
        scenario = scenario_of(tmp_path, domain, problem, "settings: {tolerance: 1}")
        plans = tp.Planner(scenario).compare().values()
        assert all(plan.exact for plan in plans)
        return [(plan.actions, round(plan.steps[0].expectedness, 9)) for plan in plans]

    assert figures(unit) == figures(1)
    assert figures(1)[0] == (["(go s a)", "(go a z)"], 0.5)


def test_the_gap_covers_the_statements_that_were_not_tried(monkeypatch):
    scenario = tp.load_scenario(EXAMPLES / "office")
    planner = tp.Planner(scenario)
    tellings = Request.tellings

    def value(plan):
        return plan.objective - scenario.settings.telling_cost * len(plan.statements)

    def only_two_in_time(*arguments):
        yield from islice(tellings(*arguments), 2)
        raise TimeLimitError("the time limit was reached")

    best = planner.plan(strategy="optimal", max_statements=4)
    monkeypatch.setattr(Request, "tellings", only_two_in_time)
    short = planner.plan(strategy="optimal", max_statements=4)
    assert not short.exact
    assert value(short) < value(best) <= value(short) + short.gap
    assert "time limit" in short.message
