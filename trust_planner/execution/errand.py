"""Carrying out a plan: speak, do each step, report it, and ask again when something changes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from trust_planner.belief.belief import Belief
from trust_planner.belief.learning import misled
from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.history import Change
from trust_planner.execution.mapping import Mapping, Motion
from trust_planner.execution.progress import Progress
from trust_planner.planning.plan import Step
from trust_planner.scenario.scenario import Scenario


class StepFailedError(TrustPlannerError):
    """The step did not work, and the robot is as it was before it. Other errors end the errand."""


class PlannerConnection(Protocol):
    """Reports return once they are stored. One that cannot be does not raise."""

    plan_id: str
    steps_done: int
    """Of the plan that the node follows, by which people's feedback names a step."""
    knows: dict[str, float]
    is_outdated: bool
    """The person's belief has moved by another's doing, or the node has closed the plan."""

    def plan(self, change: Change) -> Any:
        """A Plan message from where the robot stands, or NoPlanError."""

    def observe(self, action: str, people: Sequence[str]) -> None: ...

    def tell(self, features: Sequence[str], people: Sequence[str]) -> None: ...

    def refresh(self) -> None:
        """Bring `knows` up to date."""

    def check(self) -> None:
        """Raise if the planner is gone for good."""


class Reporter(Protocol):
    def report(self, progress: Progress) -> None: ...

    def pause(self, announce: Callable[[], None]) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Rules:
    speak: bool = True
    max_retries: int = 3
    """Failures in a row."""
    max_replans: int = 50
    """In the whole errand."""
    study: Sequence[str] | None = None
    """The actions of a saved plan, to play with pauses and without reasons or new plans."""


@dataclass(kw_only=True)
class Errand:
    scenario: Scenario
    mapping: Mapping
    planner: PlannerConnection
    reporter: Reporter
    watchers: Callable[[], Sequence[str]]
    perform: Callable[[Motion], None]
    rules: Rules = field(default_factory=Rules)
    _plan: Any = None
    _replans: int = 0
    _failures: int = 0

    def run(self) -> None:
        """Reach the goal, or report why not and raise."""
        try:
            self.planner.refresh()
            at_first = self.planner.knows
            try:
                self._carry_out()
            except TrustPlannerError:
                self._correct(at_first, ())
                raise
        except TrustPlannerError as error:
            self.report("gave_up", f"Gave up: {error}")
            raise
        self._correct(at_first, () if self.rules.study else self._plan.correction_features)
        self.report("finished", "The goal is reached.")

    def report(self, kind: str, text: str, **details: Any) -> None:
        knows = self.planner.knows
        now: dict[str, Any] = {"plan_id": self.planner.plan_id, "people": self.watchers()}
        now |= {"features": list(knows), "knows": list(knows.values())}
        self.reporter.report(Progress(kind=kind, text=text, **now | details))

    def _carry_out(self) -> None:
        if self.rules.study is not None:
            self._play(self.rules.study)
            return
        change: Change | None = Change()
        while change is not None:
            opening = self._opening()
            self._plan = plan = self.planner.plan(change)
            self._begin(plan.steps, f"{opening} {plan.strategy} plan, at cost {plan.cost:g},")
            if plan.statements:
                self._say(" ".join(plan.statements), plan.statement_features)
            change = self._follow(plan)

    def _opening(self) -> str:
        if not self._plan:
            return "The"
        if self._failures:
            return "After the failure, the"
        is_closed = self.planner.plan_id != self._plan.id
        return "As the node has closed that plan, the" if is_closed else "After feedback, the"

    def _follow(self, plan: Any) -> Change | None:
        """Do the plan's steps. If another plan is needed, return what has changed for it."""
        for index, step in enumerate(plan.steps):
            # A plan always gets to do one step, so that a stream of feedback cannot stall it.
            if index and self.planner.is_outdated and self._replans < self.rules.max_replans:
                self._replans += 1
                return Change()
            if step.reason:
                self._say(step.reason, step.reason_features, self.planner.steps_done + 1)
            try:
                self._do(step.action)
            except StepFailedError as error:
                return self._after_failure(step.action, error)
        return None

    def _play(self, actions: Sequence[str]) -> None:
        # The node follows any steps that the robot can do, so its own plan only lends an id.
        self._plan = self.planner.plan(Change())
        self._begin([Step(action=action, cost=0) for action in actions], "The saved plan")
        for action in actions:
            self._do(action)
            step = {"step": self.planner.steps_done, "action": action}
            self.reporter.pause(partial(self.report, "paused", "Paused.", **step))

    def _begin(self, steps: Sequence[Any], title: str) -> None:
        for step in steps:
            self.mapping.motion(step.action)  # a missing place shows before the robot sets off
        self.report("planned", f"{title} has {len(steps)} step{'s' * (len(steps) != 1)}.")

    def _do(self, action: str) -> None:
        self.planner.check()
        words = self.scenario.say(action)
        self.report("started", words, step=self.planner.steps_done + 1, action=action)
        self.perform(self.mapping.motion(action))
        self._failures = 0
        self.planner.observe(action, people := self.watchers())
        self.report("done", words, step=self.planner.steps_done, action=action, people=people)

    def _after_failure(self, action: str, error: Exception) -> Change:
        motion, number = self.mapping.motion(action), self.planner.steps_done + 1
        change = Change(list(motion.add_facts), list(motion.drop_facts))
        text = f"Could not {self.scenario.say(action)}: {error}"
        self.report("failed", text, step=number, action=action, **change._asdict())
        self._failures += 1
        self._replans += 1
        if self._failures > self.rules.max_retries:
            raise NoPlanError(f"{self._failures} steps failed in a row. See max_retries.")
        if self._replans > self.rules.max_replans:
            raise NoPlanError(f"it has planned again {self._replans - 1} times. See max_replans.")
        return change

    def _correct(self, at_first: dict[str, float], planned: Sequence[str]) -> None:
        """A plan that was cut short can mislead too, so look at the errand as a whole."""
        if self._plan is None:
            return
        with suppress(TrustPlannerError):  # then the last announced belief has to do
            self.planner.refresh()
        lowered = misled([Belief.from_chances(at_first)], [Belief.from_chances(self.planner.knows)])
        for feature in self.scenario.features:
            if feature.name in (*planned, *lowered):
                self._say(feature.description, [feature.name])

    def _say(self, text: str, features: Sequence[str], step: int = 0) -> None:
        if self.rules.speak:
            self.planner.tell(features, people := self.watchers())
            self.report("said", text, step=step, told=list(features), people=people)


def check_saved_plan(scenario: Scenario, actions: Sequence[str], source: str) -> None:
    try:
        goals = list(map(scenario.is_goal, scenario.walk(actions)))
        if (number := goals.index(True) + 1) <= len(actions):
            raise InputError(f"the goal is reached before step {number}. End it there.")
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
