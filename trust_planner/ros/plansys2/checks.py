"""Checking PlanSys2's release, and its domain against the scenario's."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from trust_planner.errors import InputError
from trust_planner.files import YamlFile
from trust_planner.ros.interfaces import interface
from trust_planner.scenario.load import build_scenario
from trust_planner.scenario.pddl.reader import read_domain, read_problem
from trust_planner.scenario.pddl.syntax import Domain
from trust_planner.scenario.scenario import Scenario

_SOURCE = "PlanSys2's domain"
_REMEDY = "Give PlanSys2 the files that `trust-planner plansys2 SCENARIO --write-pddl` writes."


def check_release() -> None:
    """ValidateDomain came with 2.0.12, so its absence is how an older release shows."""
    interface("plansys2_msgs/GetPlan", "srv")
    if not hasattr(import_module("plansys2_msgs.srv"), "ValidateDomain"):
        raise InputError(
            "this PlanSys2 is older than 2.0.12. Humble's 2.0.9 changes a goal on its way to the "
            "planner: `not` and numbers are lost, and `or` becomes `and`. Use Jazzy's PlanSys2 or "
            "a newer one, or let `trust-planner execute` carry out the plans."
        )


def checked_domain(text: str, scenario: Scenario, may_be_partial: bool = False) -> Domain:
    """It is compared as parsed, since PlanSys2 sends it rebuilt."""
    domain = read_domain(text, _SOURCE)
    theirs = _signatures(domain)
    ours = _signatures(scenario.domain)
    differences = theirs - ours if may_be_partial else theirs ^ ours
    if names := sorted({name for name, _ in differences}):
        raise InputError(f"{_SOURCE} and the scenario's differ in {', '.join(names)}. {_REMEDY}")
    return domain


def check_plan(actions: Sequence[str], domain: Domain, problem: str) -> None:
    """It must work in their domain too, whatever else differs."""
    task = read_problem(problem, "PlanSys2's problem", domain)
    try:
        build_scenario("", domain, task, YamlFile(Path(), {}, None)).walk(actions)
    except InputError as error:
        raise InputError(f"the plan does not work in {_SOURCE}: {error} {_REMEDY}") from None


def _signatures(domain: Domain) -> set[tuple[str, int]]:
    return {(name, len(action.parameters)) for name, action in domain.actions.items()}
