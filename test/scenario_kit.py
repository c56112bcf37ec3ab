"""Scenarios for tests: a shipped example with some text changed, or PDDL written in place."""

import shutil

from shared_files import EXAMPLES, INPUTS

import trust_planner as tp


def changed_example(folder, name, file="scenario.yaml", *replacements):
    """Copy an example, with each (old, new) replaced in one file. Returns its scenario file."""
    shutil.copytree(EXAMPLES / name, folder, dirs_exist_ok=True)
    text = (folder / file).read_text()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new, 1)
    (folder / file).write_text(text)
    return folder / "scenario.yaml"


def office_with_posts(folder, *replacements):
    """Returns its scenario file."""
    site = (
        "moves: [drive, pass-door, ride-lift]\n"
        "posts:\n"
        "  porter: {sees: [lobby]}\n"
        "  chemist: {sees: [lab, store], priors: {has_badge: 0.6}}\n"
        "phrases:\n"
    )
    return changed_example(folder, "office", "scenario.yaml", ("phrases:\n", site), *replacements)


def scenario_of(folder, domain, problem, more=""):
    (folder / "domain.pddl").write_text(f"(define (domain test)\n{domain})")
    (folder / "problem.pddl").write_text(f"(define (problem one) (:domain test)\n{problem})")
    (folder / "scenario.yaml").write_text(f"domain: domain.pddl\nproblem: problem.pddl\n{more}")
    return tp.load_scenario(folder / "scenario.yaml")


def input_scenario(name, *replacements, **settings):
    """A domain and problem of test/inputs, with each (old, new) replaced in the problem."""
    folder = INPUTS / name
    scenario = tp.load_scenario(folder / "domain.pddl", folder / "problem.pddl", settings)
    text = (folder / "problem.pddl").read_text()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return scenario.with_problem(text)


def cheapest(scenario):
    """The optimal plan's actions, each checked by stepping through the scenario."""
    actions = tp.Planner(scenario).plan(strategy="optimal").actions
    state = scenario.start
    for action in actions:
        state = scenario.apply(state, action)
    assert scenario.is_goal(state)
    return actions
