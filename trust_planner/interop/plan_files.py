"""Plans as other programs write and read them."""

import re
from collections.abc import Iterable
from itertools import accumulate
from os import PathLike
from pathlib import Path

from trust_planner.errors import InputError, suggest
from trust_planner.files import read_text
from trust_planner.planning.choices import PLAN_FORMATS
from trust_planner.planning.plan import Plan
from trust_planner.scenario.pddl.syntax import action_text

_PAUSE = 0.02  # between steps: above the 0.01 within which VAL takes two times for one
_TIME = r"(\d+\.?\d*(?:e[-+]?\d+)?)"
_STEPS = (
    re.compile(rf"(?:{_TIME}\s*:\s*)?\(([^()]+)\)\s*(?:\[[^\[\]]*\]\s*){{0,2}}"),  # IPC, POPF, LPG
    re.compile(rf"(?:step\s+)?{_TIME}\s*:\s*([^():]+)"),  # FF
    re.compile(r"()([a-z][^():\[\]]*) \(\d+\)"),  # Fast Downward's log, with the cost
)
_LPG_FIGURES = re.compile(r"\[d:[\d.]+; c:[\d.]+\]")
_PLAN_FOLLOWS = re.compile(
    r";+ solution found|; plan found with metric|ff: found legal plan|plan computed:|found plan:"
    r"|(\[t=.*\] )?solution found!"
)


def read_plan(path: str | PathLike[str]) -> list[str]:
    """The actions of a file with a step a line, in the order of their start times if it has any.

    Of a planner's whole log, the last plan.
    """
    lines = [it.strip().lower() for it in read_text(Path(path)).splitlines()]
    begin = max((n for n, line in enumerate(lines, 1) if _PLAN_FOLLOWS.match(line)), default=0)
    steps: list[tuple[str | None, str]] = []
    stray = None
    for number, line in enumerate(lines[begin:], begin + 1):
        line = _LPG_FIGURES.sub("", line).partition(";")[0].strip()
        found = next(filter(None, (form.fullmatch(line) for form in _STEPS)), None)
        if found and found[2].strip():
            if stray:  # a log has other lines around its plan, and none within
                raise stray
            if found[2].strip() != "reach-goal":  # FF's own, for a goal with `or`
                steps.append((found[1], action_text(found[2])))
        elif line not in ("", "plan:") and (steps or not begin):
            stray = stray or InputError(
                f"{path}:{number}: expected one step, such as (move a b) or "
                f"0.000: (move a b) [5.000], but found {line[:70]!r}."
            )
    if stray and not begin:
        raise stray
    if all(time for time, _ in steps):
        steps.sort(key=lambda step: float(step[0] or 0))
    return [action for _, action in steps]


def format_plan(plan: Plan, form: str) -> str:
    """`ipc` lists the actions. `plansys2` adds rising start times, and durations, or else costs."""
    if form not in PLAN_FORMATS:
        raise InputError(f"unknown format '{form}'. {suggest(form, PLAN_FORMATS)}")
    if form == "ipc":
        return "".join(f"{action}\n" for action in plan.actions) + f"; cost = {plan.cost:.12g}\n"
    durations = [step.cost if step.duration is None else step.duration for step in plan.steps]
    timed = zip(start_times(durations), plan.actions, durations, strict=False)
    return "".join(f"{time:.3f}: {action}  [{lasts:.3f}]\n" for time, action, lasts in timed)


def start_times(durations: Iterable[float]) -> list[float]:
    """For one step after another."""
    return [0.0, *accumulate(round(it, 3) + _PAUSE for it in durations)][:-1]
