"""The planner's own promises: known answers, kept tables, budgets, and both back ends."""

import json
import math
import subprocess
import sys
import tempfile
from importlib.util import find_spec

import numpy as np
import pytest
from floors import write_floor
from scenario_kit import changed_example, scenario_of
from shared_files import EXAMPLES, SHARED, needs_shared

import trust_planner as tp
from trust_planner.planning import schedule
from trust_planner.planning.expectations import table_cache
from trust_planner.planning.expectations.abstractions import Abstractions

needs_symk = pytest.mark.skipif(not find_spec("up_symk"), reason="up-symk is not installed")
KNOWN = SHARED / "suite" / "expected.json"


@needs_shared
def test_the_suite_reaches_its_known_objectives():
    for name, expected in json.loads(KNOWN.read_text()).items():
        planner = tp.Planner(tp.load_scenario(SHARED / "suite" / name))
        plan = planner.plan(time_limit=300)
        assert plan.exact
        assert plan.objective == pytest.approx(expected["objective"], abs=1e-6), name
        assert planner.plan(strategy="optimal").cost == expected["optimal_cost"]


@needs_symk
def test_both_back_ends_agree_on_rescue(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    scenario = tp.load_scenario(EXAMPLES / "rescue")
    listed = tp.Planner(scenario, backend="symk").compare(time_limit=600)
    for strategy, counted in tp.Planner(scenario).compare().items():
        own = listed[strategy].to_json()
        other = counted.to_json()
        assert (own["actions"], own["exact"], own["backend"]) == (other["actions"], True, "symk")
        for key in ("objective", "static_explicability", "step_explicability", "knows"):
            assert own[key] == pytest.approx(other[key], abs=1e-9)
    assert not list(tmp_path.iterdir())


@needs_symk
def test_symk_scales_fractional_costs_and_refuses_free_actions():
    office = tp.load_scenario(EXAMPLES / "office")
    assert tp.Planner(office, "symk").plan([], time_limit=300).cost == 21.5
    with pytest.raises(tp.InputError, match=r"refuses \((un)?load .* its cost is 0"):
        tp.Planner(tp.load_scenario(EXAMPLES / "porter"), backend="symk").plan()


def test_kept_tables_give_what_new_ones_do():
    scenario = tp.load_scenario(EXAMPLES / "office")
    planner = tp.Planner(scenario)
    state = scenario.start
    draw = np.random.default_rng(0)
    solver = planner.schedule(state)
    for action in planner.plan().actions:
        state = scenario.apply(state, action)
        belief = tp.Belief(scenario.prior.features, draw.dirichlet(np.ones(16)))
        kept = planner.plan(belief, start=state)
        new = tp.Planner(scenario.changed(state)).plan(belief)
        assert (kept.actions, kept.objective) == (new.actions, pytest.approx(new.objective))
    assert planner.schedule(state) is solver
    assert (kept.actions, kept.explicability, kept.static_explicability) == (
        [],
        1,
        pytest.approx(1),
    )
    elsewhere = scenario.start | {"(carrying letters)", "(robot-at lab)"}
    assert (
        planner.plan(start=elsewhere).actions
        == tp.Planner(scenario.changed(elsewhere)).plan().actions
    )


def test_the_unit_of_cost_changes_nothing(tmp_path):
    def plan(unit):
        domain = """(:predicates (at ?x)) (:functions (far ?x ?y)) (:action go :parameters (?a ?b)
            :precondition (at ?a)
            :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (far ?a ?b))))"""
        ways = {"a b": 2**0.5, "b c": 3**0.5, "a c": 10**0.5, "b a": 2**0.5}
        values = " ".join(f"(= (far {way}) {far * unit!r})" for way, far in ways.items())
        problem = f"(:objects a b c) (:init (at a) {values}) (:goal (at c))"
        return tp.Planner(scenario_of(tmp_path, domain, problem)).plan()

    assert plan(1).explicability < 1
    for unit in (1e-3, 1e3):
        assert plan(unit).objective == pytest.approx(plan(1).objective, abs=1e-9)


def test_more_plans_than_a_float_can_count(tmp_path):
    domain = """(:predicates (at ?x) (next ?x ?y) (way ?w)) (:action go :parameters (?a ?b ?w)
        :precondition (and (at ?a) (next ?a ?b) (way ?w)) :effect (and (not (at ?a)) (at ?b)))"""
    ways = [f"w{n}" for n in range(10)]
    steps = 400
    facts = [f"(next s{n} s{n + 1})" for n in range(steps)] + [f"(way {way})" for way in ways]
    objects = " ".join([*ways, *(f"s{n}" for n in range(steps + 1))])
    problem = f"(:objects {objects}) (:init (at s0) {' '.join(facts)}) (:goal (at s{steps}))"
    plan = tp.Planner(scenario_of(tmp_path, domain, problem)).plan(time_limit=300)
    assert (plan.exact, plan.explicability) == (True, pytest.approx(0.1))
    assert all(action.endswith("w0)") for action in plan.actions)


def test_tables_that_are_dropped_for_room_are_made_again(tmp_path):
    scenario = tp.load_scenario(write_floor(tmp_path, 30, 6))
    tight = tp.Planner(scenario, "counting", memory_limit=3e6).plan(time_limit=300)
    assert tight.exact
    assert tight.steps == tp.Planner(scenario).plan(time_limit=300).steps


@pytest.mark.parametrize("real", [False, True])
def test_out_of_memory_the_plan_is_valid_and_says_what_it_lacks(real, tmp_path):
    scenario = tp.load_scenario(write_floor(tmp_path, 49, 4, parcels=3, real=real))
    plan = tp.Planner(scenario, "counting", memory_limit=2e6).plan(time_limit=300)
    assert not plan.exact
    assert plan.message.startswith("The memory limit was reached. The plan is valid")
    true = tp.Planner(scenario).score(plan.actions, time_limit=300)
    assert true.cost == plan.cost
    assert (
        plan.gap is None
        or tp.Planner(scenario).plan(time_limit=300).objective <= true.objective + plan.gap
    )


def test_the_exact_search_goes_on_after_the_estimates(tmp_path, monkeypatch):
    scenario = tp.load_scenario(write_floor(tmp_path, 36, 4, real=True))
    straight = tp.Planner(scenario).plan(time_limit=300)
    early = []
    monkeypatch.setattr(schedule, "_FIRST_TRY_SHARE", 0)
    plan = tp.Planner(scenario).plan(time_limit=300, on_progress=early.append)
    assert (plan.exact, plan.message, plan.actions) == (True, "", straight.actions)
    qualities = list(dict.fromkeys(one.quality for one in early))
    assert qualities[:2] == ["unscored", "estimated"]


def test_no_time_at_all_is_an_error_that_names_the_limit():
    with pytest.raises(tp.NoPlanError, match="time limit"):
        tp.Planner(tp.load_scenario(EXAMPLES / "office")).plan(time_limit=1e-9)


def test_telling_makes_the_cheapest_plan_the_expected_one():
    planner = tp.Planner(tp.load_scenario(EXAMPLES / "office"))
    silent = planner.plan()
    telling = planner.plan(max_statements=2)
    assert "My badge opens the staff doors." in telling.statements
    assert telling.cost < silent.cost
    assert telling.explicability > silent.explicability


def test_rescue_ends_with_a_correction():
    plan = tp.Planner(tp.load_scenario(EXAMPLES / "rescue")).plan()
    assert [step.arguments[0] for step in plan.steps if step.name == "collect"] == list("cdba")
    assert plan.corrections == ("A short passage beside a fire does me no harm.",)


def test_action_values_are_minus_the_cost_to_go():
    planner = tp.Planner(tp.load_scenario(EXAMPLES / "rescue"))
    values = planner.action_values(planner.start)
    assert values == {"(move entrance room-c)": -19, "(move entrance room-d)": -24}


@pytest.mark.parametrize(
    "arguments",
    [
        {"strategy": "fast"},
        {"time_limit": math.nan},
        {"max_statements": -1},
        {"belief": tp.Belief((), [1])},
    ],
)
def test_wrong_arguments_are_refused(arguments):
    with pytest.raises(tp.InputError):
        tp.Planner(tp.load_scenario(EXAMPLES / "rescue")).plan(**arguments)


def test_the_check_up_finds_idle_features_stuck_models_and_a_wrong_scale(tmp_path):
    more = """features:
  idle: {description: x, unaware: [{add_fact: (door ramp ramp)}]}
  loads: {description: x, prior: 0.75, unaware: [{action: load, remove: true}]}
"""
    path = changed_example(tmp_path, "office", "scenario.yaml", ("features:\n", more))
    checkup = tp.check_scenario(tp.Planner(tp.load_scenario(path, settings={"rationality": 1000})))
    idle = [name for name, effect in checkup.features.items() if not effect.changes_expectations]
    assert idle == ["idle"]
    assert len(checkup.stuck_models) == 32
    assert checkup.stuck_weight == pytest.approx(0.25)
    assert "Try rationality: 1" in checkup.warnings[0]
    assert not tp.check_scenario(tp.Planner(tp.load_scenario(path))).warnings


def test_a_huge_cost_beside_real_ones_is_not_called_exact(tmp_path):
    changes = (
        ("mail lobby) 2)", "mail lobby) 2.0000001234)"),
        ("lab kitchen) 2)", "lab kitchen) 1e11)"),
    )
    path = changed_example(tmp_path, "office", "problem.pddl", *changes)
    plan = tp.Planner(tp.load_scenario(path)).plan()
    assert (plan.exact, plan.gap) == (False, None)
    assert "not with a huge cost" in plan.message


def test_no_request_waits_for_the_compiler(tmp_path):
    paths = [str(write_floor(tmp_path, 49, 4, real=True)), str(EXAMPLES / "porter")]
    script = f"""
import trust_planner as tp, numba.core.event as event
planners = [tp.Planner(tp.load_scenario(p)) for p in {paths}]
from trust_planner.planning import schedule
schedule._FIRST_TRY_SHARE = 0
with event.install_recorder("numba:compiler_lock") as compiling:
    for planner in planners:
        planner.compare(time_limit=300, max_statements=1)
        planner.action_values(planner.start)
assert not compiling.buffer
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=tmp_path)


@pytest.mark.parametrize("level", [1, 2, 3])
def test_pattern_databases_change_no_figure(level, tmp_path, monkeypatch):
    scenario = tp.load_scenario(write_floor(tmp_path, 20, 4, parcels=3, seed=level))
    monkeypatch.setattr(Abstractions, "next_level", lambda self, level: None)
    blind = tp.Planner(scenario).plan(time_limit=300)
    monkeypatch.setattr(table_cache, "_FIRST_LEVEL", level)
    guided = tp.Planner(scenario).plan(time_limit=300)
    assert (guided.exact, guided.steps) == (True, blind.steps)
