"""What a real person is shown after each step, and what their typed answers mean."""

import re
from typing import Any

from trust_planner.errors import InputError
from trust_planner.execution.progress import Progress
from trust_planner.scenario.scenario import Scenario
from trust_planner.simulation.sight import WorldView

HELP = """Type an answer and press Enter:
  s N   the last step surprised me, from 0 (not at all) to 10 (wholly)
  e N   in its place I expected action N
  y N   I believe statement N          n N   I do not
  w NAME   why not NAME? Name a place, a thing or an action
  Or type any question, such as: where are you going?
  Enter alone lets a paused robot go on, and q quits."""


class KeyboardSession:
    def __init__(self, scenario: Scenario, name: str) -> None:
        self.name = name
        self._view = WorldView(scenario)
        self._statements = scenario.features
        self._step: Progress | None = None
        self._choices: tuple[str, ...] = ()
        self._plan_id = ""

    def introduction(self) -> str:
        statements = [
            f'Statement {number}: "{feature.description}"'
            for number, feature in enumerate(self._statements, 1)
        ]
        return "\n".join([HELP, *statements])

    def show(self, progress: Progress) -> str:
        """The text for a moment of the errand. It gives away no plan and no chance."""
        self._view.follow(progress)
        if progress.kind in ("started", "done") or not self._plan_id:
            self._plan_id = progress.plan_id
        if progress.kind == "done":
            return self._show_step(progress)
        if progress.kind == "said":
            return f'The robot: "{progress.text}"'
        if progress.kind == "paused":
            return "Press Enter to go on."
        return "" if progress.kind in _UNSHOWN else progress.text

    def _show_step(self, step: Progress) -> str:
        self._step = step
        expectations = self._view.expectations(step)
        self._choices = expectations.actions if expectations else ()
        lines = [f"\nStep {step.step}: {step.text}"]
        for number, action in enumerate(self._choices, 1):
            lines.append(f"  e {number}: {self._view.base.say(action)}")
        if self.name not in step.people:
            lines.append(f"'{self.name}' was not among those watching. Check `person`.")
        return "\n".join(lines)

    def is_question(self, line: str) -> bool:
        """Any other line is feedback, or a slip that gets the help."""
        words = line.split()
        is_feedback = _FEEDBACK.fullmatch(line.strip())
        return not is_feedback and (len(words) > 1 or line.strip()[1:].endswith("?"))

    def why_not(self, line: str) -> dict[str, str] | None:
        """The fields of the WhyNot request that a line stands for, if it is one."""
        asked = _WHY_NOT.fullmatch(line.strip())
        if not asked:
            return None
        if not self._plan_id:
            raise InputError("The robot has no plan yet.")
        return {"plan_id": self._plan_id, "about": asked[1], "person": self.name}

    def feedback(self, line: str) -> dict[str, Any]:
        """The fields of the HumanFeedback that a line stands for."""
        key = line.strip().lower()[:1]
        number = line.strip()[1:].strip()
        if key not in ("s", "e", "y", "n") or not number.isdecimal() or len(number) > 6:
            raise InputError(HELP)
        scenario = self._view.base
        count = int(number)
        if key in "yn":
            feature = self._statements[_within(count, 1, len(self._statements)) - 1].name
            answer = "yes" if key == "y" else "no"
            about = {"person": self.name, "scenario": scenario.name, "feature": feature}
            return about | {"kind": "knows", "answer": answer}
        if not self._step:
            raise InputError("The robot has done no step yet.")
        step = {"person": self.name, "plan_id": self._step.plan_id, "step": self._step.step}
        if key == "s":
            return step | {"kind": "surprise", "surprise": _within(count, 0, 10) / 10}
        action = self._choices[_within(count, 1, len(self._choices)) - 1]
        return step | {"kind": "expected", "action": action}


_WHY_NOT = re.compile(r"w\s+(.+?)[\s?]*", re.IGNORECASE)
_FEEDBACK = re.compile(r"[seyn]\s*-?[\d.]*", re.IGNORECASE)
_UNSHOWN = ("planned", "started", "forgot")


def _within(number: int, least: int, most: int) -> int:
    if not least <= number <= most:
        raise InputError(f"The number must be from {least} to {most}.")
    return number
