"""Comparing PlanSys2's domain with the scenario's: parsed, since it arrives rebuilt."""

from collections.abc import Sequence
from pathlib import Path

from trust_planner.errors import InputError
from trust_planner.files import YamlFile
from trust_planner.scenario.load import build_scenario
from trust_planner.scenario.pddl.reader import read_domain, read_problem
from trust_planner.scenario.pddl.syntax import Domain
from trust_planner.scenario.scenario import Scenario

_SOURCE = "PlanSys2's domain"
_REMEDY = "Give PlanSys2 the domain files that the scenario names."


def checked_domain(text: str, scenario: Scenario) -> Domain:
    domain = read_domain(text, _SOURCE)
    theirs, ours = (
        {(name, len(action.parameters)) for name, action in it.actions.items()}
        for it in (domain, scenario.domain)
    )
    if names := sorted({name for name, _ in theirs ^ ours}):
        raise InputError(f"{_SOURCE} and the scenario's differ in {', '.join(names)}. {_REMEDY}")
    return domain


def check_plan(actions: Sequence[str], domain: Domain, problem: str) -> None:
    """It must work in their domain too, whatever else differs."""
    task = read_problem(problem, "PlanSys2's problem", domain)
    try:
        build_scenario("", domain, task, YamlFile(Path(), {}, None)).walk(actions)
    except InputError as error:
        raise InputError(f"the plan does not work in {_SOURCE}: {error} {_REMEDY}") from None
