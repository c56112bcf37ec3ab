"""Speaking for, and reporting, a plan that another executor carries out."""

from collections import Counter
from typing import Any

from trust_planner.errors import InputError
from trust_planner.execution.roles import PlannerConnection
from trust_planner.execution.speaker import Speaker
from trust_planner.execution.world import World
from trust_planner.scenario.scenario import Scenario


class Narrator:
    """That executor may overlap steps, and tell of an ending many times over or out of turn."""

    def __init__(
        self, plan: Any, scenario: Scenario, planner: PlannerConnection, speaker: Speaker
    ) -> None:
        self._plan = plan
        self._planner = planner
        self._speaker = speaker
        self._world = World.at_start(scenario)
        self._left = dict(enumerate(plan.steps))
        self._ended: list[int] = []
        """Of the steps that are left, those that wait for one before them to be told of."""
        self._begun: set[int] = set()
        self._endings: Counter[str] = Counter()
        self.is_over = False

    def begin(self) -> None:
        plan = self._plan
        self._speaker.met()
        self._speaker.audience.begin_errand()
        self._speaker.report("planned", f"The {plan.strategy} plan has {len(plan.steps)} steps.")
        self._speaker.remind(" ".join(plan.statements), plan.statement_features)
        self._go_on()

    def started(self, index: int) -> None:
        if index in self._left and index not in self._begun and not self.is_over:
            self._begun.add(index)
            step = self._left[index]
            number = self._planner.steps_done + 1
            self._speaker.met()
            self._speaker.remind(step.reason, step.reason_features, number)
            self._report("started", step.action, number)

    def action_ended(self, action: str, success: bool) -> None:
        """For news that names no step: an action's nth ending is that of its nth step."""
        indices = [n for n, step in enumerate(self._plan.steps) if step.action == action]
        self._endings[action] += 1
        for index in indices[self._endings[action] - 1 :][:1]:
            self.ended(index, success)

    def ended(self, index: int, success: bool) -> None:
        if self.is_over or index not in self._left or index in self._ended:
            return
        if not success:
            words = self._world.scenario.say(action := self._left[index].action)
            self._speaker.report("failed", f"Could not {words}.", action=action)
            self._speaker.say(f"I could not {words}.")
            self.stop("a step has failed.")
            return
        self._ended.append(index)
        while (done := self._next_done()) is not None:
            self._ended.remove(done)
            action = self._left.pop(done).action
            self._planner.observe(action, people := self._speaker.met())
            self._report("done", action, self._planner.steps_done, people=people)
        self._go_on()

    def stop(self, cause: str) -> None:
        if not self.is_over:
            self.is_over = True
            self._speaker.correct(self._world.scenario)
            self._speaker.report("gave_up", f"The plan has ended early: {cause}")

    def _next_done(self) -> int | None:
        for index in self._ended:
            try:
                self._world = self._world.after([self._left[index].action])
            except InputError:
                continue
            return index
        return None

    def _go_on(self) -> None:
        """A step's words come as soon as it is next, since that executor will not wait for them."""
        if self._left:
            self.started(min(self._left))
            return
        self.is_over = True
        is_as_planned = set(self._plan.people) == set(self._speaker.audience.present())
        planned = self._plan.correction_features if is_as_planned else ()
        self._speaker.correct(self._world.scenario, planned)
        self._speaker.report("finished", "The goal is reached.")

    def _report(self, kind: str, action: str, step: int, **details: Any) -> None:
        words = self._world.scenario.say(action)
        self._speaker.report(kind, words, step=step, action=action, **details)
