"""Plans that people find natural, and the few states that show whether a policy deserves trust."""

from importlib import import_module
from pkgutil import extend_path
from typing import Any

__version__ = "0.3.0"

# Run from a checkout, the generated msg, srv and action are in the installed copy.
__path__ = extend_path(__path__, __name__)

# Loaded on first use: `--help` and `trust_planner.msg` import this file and must stay light.
_HOMES = {
    "Belief": "belief.belief",
    "Conversation": "questions.conversation",
    "InputError": "errors",
    "Monitor": "policies.monitor",
    "NoPlanError": "errors",
    "People": "people.people",
    "Plan": "planning.plan",
    "Planner": "planning.planner",
    "Scenario": "scenario.scenario",
    "StoreError": "people.database",
    "TrustPlannerError": "errors",
    "check_scenario": "planning.checkup",
    "contrast_policies": "policies.contrast",
    "explain_policy": "policies.explain",
    "fit_scenario": "people.fitting.fit",
    "format_plan": "interop.plan_files",
    "load_policy": "policies.load",
    "load_scenario": "scenario.load",
    "policy_from_arrays": "policies.sources.tabular",
    "policy_from_function": "policies.sources.function",
    "read_plan": "interop.plan_files",
    "register_engine": "interop.engine",
    "scenario_from_problem": "interop.from_problem",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
