"""PDDL as PlanSys2's parser takes it. The limits are those of its release 2.0.18."""

import re
from pathlib import Path

import pytest
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.cli.main import main
from trust_planner.interop.plansys2_pddl import for_plansys2, with_metric

KNOWN_REQUIREMENTS = """strips adl negative-preconditions conditional-effects typing action-cost
equality durative-actions non-deterministic universal-preconditions fluents
disjunctive-preconditions derived-predicates existential-preconditions"""
SCENARIOS = ["blocks", "hospital", "office", "patrol", "porter", "rescue", "taxi", "imported"]


def import_depot(folder):
    graph = str(EXAMPLES / "depot" / "graph.geojson")
    main(["import", graph, "--start", "reception", "--goal", "office", "--out", str(folder)])
    return folder


@pytest.mark.parametrize("name", SCENARIOS)
def test_its_copy_has_only_what_it_parses_and_gives_the_same_plan(name, tmp_path, capsys):
    folder = import_depot(tmp_path / "site") if name == "imported" else EXAMPLES / name
    capsys.readouterr()
    assert main(["plansys2", str(folder), "--write-pddl", str(tmp_path / "theirs")]) == 0
    paths = capsys.readouterr().out.splitlines()
    domain, problem = (Path(path).read_text() for path in paths)
    requirements = re.search(r"\(:requirements (.*?)\)", domain)[1].replace(":", "").split()
    assert set(requirements) <= set(KNOWN_REQUIREMENTS.split())
    assert not re.search(r":metric|total-cost|\(imply |- number", domain + problem)

    scenario = tp.load_scenario(folder)
    plan = tp.Planner(scenario).plan([], "optimal")
    assert tp.load_scenario(*paths).walk(plan.actions)
    sent_back = scenario.with_problem(with_metric(problem, scenario))
    assert tp.Planner(sent_back).plan([], "optimal").cost == pytest.approx(plan.cost)


def test_a_drive_cannot_begin_while_the_robot_unloads():
    """PlanSys2 overlaps them unless the drive's first effects break a lasting condition."""
    domain = for_plansys2((EXAMPLES / "office" / "domain.pddl").read_text(), "domain.pddl")
    actions = {text.split()[0]: text for text in domain.split("(:durative-action ")[1:]}
    assert "(at start (not (robot-at ?from)))" in actions["drive"]
    assert "(over all (robot-at ?p))" in actions["unload"]
    porter = for_plansys2((EXAMPLES / "porter" / "domain.pddl").read_text(), "domain.pddl")
    assert "(over all (not (lid-open)))" in porter
    assert "(at end (lid-open))" not in porter


def test_a_problem_from_plansys2_gets_the_scenarios_metric():
    hospital = tp.load_scenario(EXAMPLES / "hospital")
    text = (EXAMPLES / "hospital" / "deliveries-1.pddl").read_text()
    thrifty = hospital.with_problem(text.replace("minimize (total-cost)", "maximize (battery)"))
    sent_back = thrifty.with_problem(with_metric(for_plansys2(text, "problem"), thrifty))
    assert sent_back.problem.metric == {("battery",): -1.0}


def test_what_plansys2_cannot_carry_out_is_refused_with_its_place():
    domain = "(define (domain d) (:predicates (p) (q))\n(:action a :effect (when (p) (q))))"
    with pytest.raises(tp.InputError, match=r"d\.pddl:2: PlanSys2 cannot carry out 'when'\. Split"):
        for_plansys2(domain, "d.pddl")


def test_the_originals_are_never_overwritten(tmp_path):
    import_depot(tmp_path)
    assert main(["plansys2", str(tmp_path), "--write-pddl", str(tmp_path)]) == 2
    assert ":action-costs" in (tmp_path / "domain.pddl").read_text()
