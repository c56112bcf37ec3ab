"""PlanSys2's durative actions, taken one after another."""

import pytest
from scenario_kit import changed_example, cheapest, input_scenario, scenario_of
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


def test_a_variable_duration_that_matters_is_refused_by_name():
    with pytest.raises(tp.InputError, match=r"domain\.pddl.*'ch' has a variable duration.*\(x\)"):
        tp.Planner(input_scenario("flexible-duration")).plan()


def work_for(folder, duration, condition="()", effect=""):
    domain = f"""(:predicates (done) (late)) (:functions (hours) (least) (most))
        (:durative-action work :duration {duration} :condition {condition}
          :effect (and (at end (done)) {effect}))"""
    problem = "(:init (= (hours) 0) (= (least) 3) (= (most) 2)) (:goal (done))"
    return tp.Planner(scenario_of(folder, domain, problem)).plan()


def test_a_variable_duration_that_only_a_counter_reads_is_its_least(tmp_path):
    counted = "(at end (increase (hours) ?duration))"
    assert work_for(tmp_path, "(and (<= ?duration 9) (>= ?duration 4))", effect=counted).cost == 4


@pytest.mark.parametrize(
    "parts",
    [
        {"condition": "(at start (>= ?duration (least)))"},
        {"effect": "(when (> ?duration (least)) (at end (late)))"},
    ],
)
def test_a_condition_on_a_variable_duration_is_refused(parts, tmp_path):
    with pytest.raises(tp.InputError, match="variable duration"):
        work_for(tmp_path, "(>= ?duration 1)", **parts)


def test_every_bound_of_a_duration_counts(tmp_path):
    with pytest.raises(tp.NoPlanError, match=r"needs \(<= \(least\) \(most\)\)"):
        work_for(tmp_path, "(and (>= ?duration (least)) (<= ?duration (most)))")
    with pytest.raises(tp.InputError, match="one least value"):
        work_for(tmp_path, "(and (>= ?duration 1) (>= ?duration (least)))")
