"""PlanSys2's durative actions, taken one after another."""

import pytest
from scenario_kit import changed_example, cheapest, scenario_of
from shared_files import EXAMPLES
from unified_planning.engines import TimeTriggeredPlanValidator, ValidationResultStatus
from unified_planning.io import PDDLReader

import trust_planner as tp


def durative(name, condition, effect):
    parts = f":duration (= ?duration 2) :condition {condition} :effect {effect}"
    return f"(:durative-action {name} {parts})"


def test_the_timed_plan_is_valid_and_reads_back(tmp_path):
    scenario = tp.load_scenario(EXAMPLES / "patrol")
    plan = tp.Planner(scenario).plan(strategy="optimal")
    assert plan.cost == 15 + 20 + 7 + 8 + 20 + 8
    text = tp.format_plan(plan, "plansys2")
    assert text.startswith("0.000: (move rover gate garage)  [15.000]\n15.020: (charge")
    reader = PDDLReader()
    validator = TimeTriggeredPlanValidator()
    problem = reader.parse_problem(*map(str, scenario.files[1:]))
    validator.skip_checks = True
    result = validator.validate(problem, reader.parse_plan_string(problem, text))
    assert result.status == ValidationResultStatus.VALID
    (tmp_path / "plan").write_text("".join(reversed(text.splitlines(keepends=True))))
    assert tp.read_plan(tmp_path / "plan") == plan.actions


def test_an_edit_may_leave_out_the_time(tmp_path):
    bare = changed_example(
        tmp_path, "patrol", "scenario.yaml", ("(over all (lit ?to))", "(lit ?to)")
    )
    plans = [tp.Planner(tp.load_scenario(path)).plan() for path in (bare, EXAMPLES / "patrol")]
    assert plans[0].steps == plans[1].steps
    assert plans[0].knows["needs_light"] > plans[0].belief_before.knows["needs_light"]


def test_the_end_overrides_the_start(tmp_path):
    work = durative(
        "work",
        "(and (at start (not (busy))) (over all (busy)))",
        "(and (at end (not (busy))) (at start (busy)) (at end (done)))",
    )
    problem = "(:init) (:goal (and (done) (not (busy))))"
    assert cheapest(scenario_of(tmp_path, f"(:predicates (busy) (done)) {work}", problem)) == [
        "(work)"
    ]


def test_what_needs_concurrency_is_refused(tmp_path):
    burn = durative("burn", "()", "(and (at start (light)) (at end (not (light))))")
    mend = durative("mend", "(over all (light))", "(at end (done))")
    with pytest.raises(tp.InputError, match=r"holds only while 'burn' runs\. Concurrency"):
        scenario_of(
            tmp_path, f"(:predicates (light) (done)) {burn} {mend}", "(:init) (:goal (done))"
        )
