"""Plans as other programs write and read them."""

import re
from os import PathLike
from pathlib import Path

from trust_planner.errors import InputError, suggest
from trust_planner.files import read_text
from trust_planner.planning.choices import PLAN_FORMATS
from trust_planner.planning.plan import Plan
from trust_planner.scenario.pddl.syntax import action_text

_PAUSE = 0.02  # between steps: above the 0.01 within which VAL takes two times for one
_LINE = re.compile(r"(?:(\d+\.?\d*(?:e[-+]?\d+)?)\s*:\s*)?(\([^()]+\))\s*(?:\[[^\[\]]*\])?")


def read_plan(path: str | PathLike[str]) -> list[str]:
    """The actions of a file with a step a line, in the order of their start times if it has any."""
    steps = []
    for number, line in enumerate(read_text(Path(path)).splitlines(), 1):
        line = line.partition(";")[0].strip().lower()
        if line in ("", "plan:"):
            continue
        found = _LINE.fullmatch(line)
        if not found or not found[2][1:-1].strip():
            raise InputError(
                f"{path}:{number}: expected one step, such as (move a b) or "
                f"0.000: (move a b) [5.000], but found {line[:70]!r}."
            )
        steps.append((found[1], action_text(found[2])))
    if all(time is not None for time, _ in steps):
        steps.sort(key=lambda step: float(step[0]))
    return [action for _, action in steps]


def format_plan(plan: Plan, form: str) -> str:
    """`ipc` lists the actions. `plansys2` adds rising start times, and durations, or else costs."""
    if form not in PLAN_FORMATS:
        raise InputError(f"unknown format '{form}'. {suggest(form, PLAN_FORMATS)}")
    if form == "ipc":
        return "".join(f"{action}\n" for action in plan.actions) + f"; cost = {plan.cost:.12g}\n"
    lines, time = [], 0.0
    for step in plan.steps:
        duration = step.cost if step.duration is None else step.duration
        lines.append(f"{time:.3f}: {step.action}  [{duration:.3f}]\n")
        time += round(duration, 3) + _PAUSE
    return "".join(lines)
