"""A scenario from a unified-planning `Problem`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from unified_planning.exceptions import UPException
from unified_planning.io import PDDLWriter

from trust_planner.errors import InputError
from trust_planner.files import YamlFile
from trust_planner.scenario.load import SCHEMA, build_scenario
from trust_planner.scenario.pddl.reader import read_domain, read_problem
from trust_planner.scenario.scenario import Scenario


def scenario_from_problem(
    problem: Any,
    features: Mapping[str, Any] | None = None,
    *,
    prior: Sequence[Mapping[str, Any]] | None = None,
    settings: Mapping[str, Any] | None = None,
    phrases: Mapping[str, str] | None = None,
) -> Scenario:
    """The other arguments are as in a scenario file. Edits use the names of the problem's PDDL."""
    parts = {"features": features, "prior": prior, "settings": settings, "phrases": phrases}
    return scenario_from_writer(PDDLWriter(problem), parts)


def scenario_from_writer(writer: Any, parts: Mapping[str, Any]) -> Scenario:
    name = writer.problem.name or "problem"
    source = f"the PDDL of '{name}'"
    try:
        domain_text = writer.get_domain()
        problem_text = writer.get_problem()
    except (UPException, NotImplementedError) as error:
        raise InputError(f"'{name}' cannot be stated in PDDL: {error}") from None
    given = {key: value for key, value in parts.items() if value is not None}
    file = YamlFile(
        Path(f"the arguments for '{name}'"), {"domain": "", "problem": "", **given}, None
    )
    file.validate(SCHEMA)
    domain = read_domain(domain_text, source)
    return build_scenario(name, domain, read_problem(problem_text, source, domain), file)
