"""Plans as other programs write and read them."""

import re
from collections.abc import Iterable
from itertools import accumulate
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from trust_planner.errors import InputError, suggest
from trust_planner.files import read_text
from trust_planner.planning.choices import PLAN_FORMATS
from trust_planner.planning.plan import Plan
from trust_planner.scenario.pddl.syntax import action_text

_PAUSE = 0.02  # between steps: above the 0.01 within which VAL takes two times for one
_TIME = r"(\d+\.?\d*(?:e[-+]?\d+)?)"
_STEP_FORMS = (
    re.compile(rf"(?:{_TIME}\s*:\s*)?\(([^()]+)\)\s*(?:\[[^\[\]]*\]\s*){{0,2}}"),  # IPC, POPF, LPG
    re.compile(rf"(?:step\s+)?{_TIME}\s*:\s*([^():]+)"),  # FF
    re.compile(r"()([a-z][^():\[\]]*) \(\d+\)"),  # Fast Downward's log, with the cost
    re.compile(rf"{_TIME}\s+\(([^()]+)\)\s+[\d.]+"),  # an older PlanSys2 terminal
)
_START_OF_A_STEP = re.compile(rf"{_TIME}\s*:\s*\(")
_LPG_FIGURES = re.compile(r"\[d:[\d.]+; c:[\d.]+\]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_PLAN_FOLLOWS = re.compile(
    # POPF and OPTIC print these at the end of a line of their progress.
    r";+ solution found|; plan found with metric"
    r"|^(ff: found legal plan|plan computed:|found (new )?plan:|rescheduled plan:)"
    r"|^(\[t=.*\] )?solution found!"
)


class _TimedStep(NamedTuple):
    start: str | None
    action: str


def read_plan(path: str | PathLike[str]) -> list[str]:
    """The actions of a file with a step a line, in the order of their start times if it has any.

    Of a planner's whole log, the last plan.
    """
    text = _COLOUR_CODE.sub("", read_text(Path(path)))
    lines = [line.strip().lower() for line in text.splitlines()]
    headings = [number for number, line in enumerate(lines, 1) if _PLAN_FOLLOWS.search(line)]
    steps = [] if headings else _steps(lines, 0, path, is_log=False)
    # A planner may say once more, after its last plan, that it has found one.
    for heading in reversed(headings):
        if steps := _steps(lines, heading, path, is_log=True):
            break
    if all(step.start for step in steps):
        steps.sort(key=lambda step: float(step.start or 0))
    return [step.action for step in steps]


def _steps(
    lines: list[str], skipped: int, path: str | PathLike[str], is_log: bool
) -> list[_TimedStep]:
    """A log has other lines around its plan, but none within it."""
    steps = []
    stray_line = None
    for number, whole_line in enumerate(lines[skipped:], skipped + 1):
        line = _LPG_FIGURES.sub("", whole_line).partition(";")[0].strip()
        if step := _step_in(line):
            if stray_line:
                raise stray_line
            steps.append(step)
        elif line not in ("", "plan:"):
            error = InputError(
                f"{path}:{number}: expected one step, such as (move a b) or "
                f"0.000: (move a b) [5.000], but found {line[:70]!r}."
            )
            if not is_log or _START_OF_A_STEP.match(line):
                raise error
            if steps and not stray_line:
                stray_line = error
    return [step for step in steps if step.action != "(reach-goal)"]  # FF adds it for an `or`


def _step_in(line: str) -> _TimedStep | None:
    for form in _STEP_FORMS:
        found = form.fullmatch(line)
        if found and found[2].strip():
            return _TimedStep(found[1], action_text(found[2]))
    return None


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
    return [0.0, *accumulate(round(duration, 3) + _PAUSE for duration in durations)][:-1]
