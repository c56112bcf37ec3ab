"""What a real person is shown after each step, and what their typed answers mean."""

import re
from typing import Any

from trust_planner.errors import InputError
from trust_planner.execution.progress import Progress
from trust_planner.scenario.scenario import Scenario
from trust_planner.simulation.person import StateTracker

HELP = """Type an answer and press Enter:
  s N   the last step surprised me, from 0 (not at all) to 10 (wholly)
  e N   in its place I expected action N
  y N   I believe statement N          n N   I do not
  w NAME   why not NAME? Name a place, a thing or an action
  Enter alone lets a paused robot go on, and q quits."""


class KeyboardSession:
    def __init__(self, scenario: Scenario, name: str) -> None:
        self.name = name
        self._tracker = StateTracker(scenario)
        self._statements = scenario.features
        self._step: Progress | None = None
        self._choices: tuple[str, ...] = ()
        self._plan_id = ""

    def introduction(self) -> str:
        features = enumerate(self._statements, 1)
        return "\n".join([HELP, *(f'Statement {n}: "{it.description}"' for n, it in features)])

    def show(self, progress: Progress) -> str:
        """The text for a moment of the errand. It gives away no plan and no chance."""
        if progress.kind in ("started", "done") or not self._plan_id:
            self._plan_id = progress.plan_id
        if expectations := self._tracker.follow(progress):
            self._step = progress
            self._choices = expectations.actions
            say = self._tracker.scenario.say
            choices = (f"  e {n}: {say(action)}" for n, action in enumerate(self._choices, 1))
            lines = [f"\nStep {progress.step}: {progress.text}", *choices]
            if self.name not in progress.people:
                lines.append(f"'{self.name}' was not among those watching. Check `person`.")
            return "\n".join(lines)
        texts = {"said": f'The robot: "{progress.text}"', "paused": "Press Enter to go on."}
        return texts.get(progress.kind, progress.text * (progress.kind not in _UNSHOWN))

    def question(self, line: str) -> dict[str, str] | None:
        """The fields of the WhyNot request that a line stands for, if it is one."""
        if not (asked := _QUESTION.fullmatch(line.strip())):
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
        scenario = self._tracker.scenario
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


_QUESTION = re.compile(r"(?:why not|why|w)\s+(.+?)[\s?]*", re.IGNORECASE)
_UNSHOWN = ("planned", "started")


def _within(number: int, least: int, most: int) -> int:
    if not least <= number <= most:
        raise InputError(f"The number must be from {least} to {most}.")
    return number
