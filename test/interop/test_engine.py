"""The doors to unified-planning."""

import pytest
import yaml
from shared_files import EXAMPLES
from unified_planning.engines import PlanGenerationResultStatus
from unified_planning.io import PDDLReader
from unified_planning.shortcuts import OneshotPlanner

import trust_planner as tp


def problem_and_parts(name):
    folder = EXAMPLES / name
    parts = yaml.safe_load((folder / "scenario.yaml").read_text())
    files = (str(folder / parts.pop(key)) for key in ("domain", "problem"))
    return PDDLReader().parse_problem(*files), parts


@pytest.mark.parametrize("name", ["rescue", "office", "porter", "patrol"])
def test_a_problem_read_by_unified_planning_gives_the_same_plan(name):
    problem, parts = problem_and_parts(name)
    theirs = tp.Planner(tp.scenario_from_problem(problem, **parts)).plan()
    ours = tp.Planner(tp.load_scenario(EXAMPLES / name)).plan()
    assert (theirs.actions, theirs.objective) == (ours.actions, pytest.approx(ours.objective))


def test_the_engine_returns_the_problems_own_actions():
    tp.register_engine()
    problem, parts = problem_and_parts("rescue")
    with OneshotPlanner(name="trust-planner", params=parts) as engine:
        result = engine.solve(problem)
        saved = [
            step.actual_parameters[0]
            for step in result.plan.actions
            if step.action.name == "collect"
        ]
        assert [item.object() for item in saved] == [problem.object(name) for name in "cdba"]
        assert float(result.metrics["cost"]) == 20
        problem.add_goal(problem.fluent("lies-in")(problem.object("a"), problem.object("room-b")))
        assert engine.solve(problem).status == PlanGenerationResultStatus.UNSOLVABLE_PROVEN


def test_the_engine_plans_with_numbers():
    tp.register_engine()
    folder = EXAMPLES / "hospital"
    problem = PDDLReader().parse_problem(folder / "domain.pddl", folder / "deliveries-1.pddl")
    with OneshotPlanner(name="trust-planner", params={"strategy": "optimal"}) as planner:
        assert planner.supports(problem.kind)
        assert len(planner.solve(problem).plan.actions) == 15
