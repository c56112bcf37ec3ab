"""What a request returns on a busy computer, and after an internal error."""

import pytest
from floors import write_floor
from scenario_kit import input_scenario
from shared_files import EXAMPLES
from sites import hospital

import trust_planner as tp
from trust_planner.cli.main import main
from trust_planner.errors import TimeLimitError
from trust_planner.planning import schedule
from trust_planner.planning.estimates import relaxed_planners
from trust_planner.planning.scoring import scorer
from trust_planner.planning.solver import Solver
from trust_planner.world.scenario_cache import MAX_STORED_ERROR


def test_a_busy_computer_goes_through_the_same_plans_and_only_stops_sooner(set_load):
    runs = []
    for load in (0.1, 2, 6):
        set_load(load)
        plans = []
        tp.Planner(hospital(3)).plan(strategy="spoken", time_limit=3, on_progress=plans.append)
        runs.append([(plan.quality, plan.steps) for plan in plans])
    idle, *busy = runs
    assert len(busy[-1]) < len(idle)
    for run in busy:
        assert run == idle[: len(run)]


def test_estimates_leave_time_for_an_exact_search_that_is_soon_done(set_load, tmp_path):
    scenario = tp.load_scenario(write_floor(tmp_path, 49, 6))
    set_load(1)
    needed = tp.Planner(scenario).plan(time_limit=600).seconds
    assert 0.1 < needed < 0.3
    set_load(0.5 / needed)
    assert tp.Planner(scenario).plan(time_limit=1, on_progress=lambda _: None).exact


def test_expectations_are_complete_or_refused(set_load):
    scenario = hospital(3)

    def expectations(load):
        set_load(load)
        return tp.Planner(scenario).expectations(scenario.start, 3, MAX_STORED_ERROR)

    idle = expectations(0.1)
    assert 0 < idle.error <= MAX_STORED_ERROR
    assert expectations(1).table.values.tolist() == idle.table.values.tolist()
    with pytest.raises(tp.NoPlanError, match="time limit"):
        expectations(30)


def test_a_step_whose_accuracy_is_unknown_teaches_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(schedule, "_FIRST_TRY_SHARE", 0)
    monkeypatch.setattr(relaxed_planners, "_MOST_NODES_OF_WHOLE_GRAPH", 2)
    monkeypatch.setattr(relaxed_planners, "_MOST_NODES_NEAR_PLAN", 2)
    scenario = tp.load_scenario(EXAMPLES / "office")
    actions = tp.Planner(scenario).plan([], "optimal").actions
    with tp.People(tmp_path / "people.sqlite") as people:
        with pytest.raises(tp.NoPlanError, match="cannot be worked out to within"):
            people.watch("ana", scenario, actions)
        assert people.belief("ana", scenario) == scenario.prior


def test_the_time_limit_leaves_the_cheapest_plan_that_the_exact_search_has(monkeypatch):
    def too_slow(*_):
        raise TimeLimitError("the time limit was reached")

    planner = tp.Planner(tp.load_scenario(EXAMPLES / "office"))
    monkeypatch.setattr(Solver, "space", too_slow)
    plan = planner.plan()
    assert (plan.quality, plan.cost) == ("unscored", 21.5)


@pytest.mark.parametrize("failing", ["watch", "with_sentences"])
def test_a_failure_in_scores_or_words_does_not_cost_the_plan(failing, monkeypatch, caplog):
    scenario = tp.load_scenario(EXAMPLES / "office")
    planner = tp.Planner(scenario)
    monkeypatch.setattr(scorer, failing, None)
    plan = planner.plan(strategy="spoken")
    assert (plan.quality, plan.cost) == ("unscored", 21.5)
    assert "internal error" in plan.message
    assert "TypeError" in caplog.text
    assert planner.score(plan.actions, strategy="spoken").actions == plan.actions


def test_the_callers_own_error_ends_the_request():
    def cancel(_):
        raise KeyError("stop")

    with pytest.raises(KeyError, match="stop"):
        tp.Planner(hospital(2)).plan(time_limit=600, on_progress=cancel)


def test_an_internal_error_does_not_exit_like_no_plan(monkeypatch, capsys):
    monkeypatch.setattr("trust_planner.planning.planner.Encoding", None)
    assert main(["plan", str(EXAMPLES / "office")]) == 70
    assert "internal error" in capsys.readouterr().err


def test_facts_that_nothing_reads_do_not_fill_the_memory():
    planner = tp.Planner(input_scenario("small-sweep"), "counting", memory_limit=2**28)
    plan = planner.plan(time_limit=600)
    assert (plan.exact, plan.cost, len(plan.steps)) == (True, 125, 8)
