"""Carrying out a plan: speak, do each step, report it, and ask again when something changes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

from trust_planner.belief.belief import Belief
from trust_planner.belief.learning import misled
from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.mapping import Mapping, Motion
from trust_planner.execution.progress import Progress
from trust_planner.planning.plan import Step
from trust_planner.scenario.scenario import Scenario


class StepFailedError(TrustPlannerError):
    """The step did not work, and the robot is as it was before it. Other errors end the errand."""


class ErrandIO(Protocol):
    """The planner, and the people around. Reports return once the belief has them."""

    has_feedback: bool
    """The person's belief has moved by another's doing since the last plan was asked for."""

    def plan(self, **request: Any) -> Any:
        """A Plan message, or NoPlanError."""

    def knows(self) -> dict[str, float]: ...

    def watchers(self) -> Sequence[str]: ...

    def observe(self, plan_id: str, step: int, action: str, people: Sequence[str]) -> None: ...

    def tell(self, plan_id: str, features: Sequence[str], people: Sequence[str]) -> None: ...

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


@dataclass
class Errand:
    scenario: Scenario
    mapping: Mapping
    io: ErrandIO
    perform: Callable[[Motion], None]
    rules: Rules = field(default_factory=Rules)
    _plan: Any = None
    _replans: int = 0
    _failures: int = 0

    def run(self) -> None:
        """Reach the goal, or report why not and raise."""
        try:
            at_first = self.io.knows()
            try:
                self._carry_out()
            except TrustPlannerError:
                with suppress(TrustPlannerError):  # the first cause is the one to report
                    self._correct(at_first, ())
                raise
            self._correct(at_first, () if self.rules.study else self._plan.correction_features)
        except TrustPlannerError as error:
            self._report("gave_up", f"Gave up: {error}")
            raise
        self._report("finished", "The goal is reached.")

    def _carry_out(self) -> None:
        if self.rules.study is not None:
            self._play(self.rules.study)
            return
        request: dict[str, Any] | None = {}
        while request is not None:
            self._plan = plan = self.io.plan(**request)
            opening = "After the failure, the" if self._failures else "After feedback, the"
            title = f"{opening if request else 'The'} {plan.strategy} plan, at cost {plan.cost:g},"
            self._begin(plan.steps, title)
            if plan.statements:
                self._say(" ".join(plan.statements), plan.statement_features)
            request = self._follow(plan)

    def _follow(self, plan: Any) -> dict[str, Any] | None:
        """Do the plan's steps. Return the request for another plan, if one is needed."""
        for number, step in enumerate(plan.steps, 1):
            here = {"from_plan": plan.id, "after_step": number - 1}
            # A plan always gets to do one step, so that a stream of feedback cannot stall it.
            if number > 1 and self.io.has_feedback and self._replans < self.rules.max_replans:
                self._replans += 1
                return here
            if step.reason:
                self._say(step.reason, step.reason_features, number)
            try:
                self._do(number, step.action)
            except StepFailedError as error:
                return here | self._after_failure(number, step.action, error)
        return None

    def _play(self, actions: Sequence[str]) -> None:
        # The node follows any steps that the robot can do, so its own plan only lends an id.
        self._plan = self.io.plan(max_statements=0)
        self._begin([Step(action=action, cost=0) for action in actions], "The saved plan")
        for number, action in enumerate(actions, 1):
            self._do(number, action)
            self._pause(number, action)

    def _pause(self, number: int, action: str) -> None:
        self.io.pause(lambda: self._report("paused", "Paused.", step=number, action=action))

    def _begin(self, steps: Sequence[Any], title: str) -> None:
        for step in steps:
            self.mapping.motion(step.action)  # a missing place shows before the robot sets off
        self._report("planned", f"{title} has {len(steps)} step{'s' * (len(steps) != 1)}.")

    def _do(self, number: int, action: str) -> None:
        words, step = self.scenario.say(action), {"step": number, "action": action}
        self._report("started", words, **step)
        self.perform(self.mapping.motion(action))
        self._failures = 0
        people = self.io.watchers()
        self.io.observe(self._plan.id, number, action, people)
        self._report("done", words, people=people, **step)

    def _after_failure(self, number: int, action: str, error: Exception) -> dict[str, Any]:
        motion = self.mapping.motion(action)
        changes = {"add_facts": list(motion.add_facts), "drop_facts": list(motion.drop_facts)}
        text = f"Could not {self.scenario.say(action)}: {error}"
        self._report("failed", text, step=number, action=action, **changes)
        self._failures += 1
        self._replans += 1
        if self._failures > self.rules.max_retries:
            raise NoPlanError(f"{self._failures} steps failed in a row. See max_retries.")
        if self._replans > self.rules.max_replans:
            raise NoPlanError(f"it has planned again {self._replans - 1} times. See max_replans.")
        return changes

    def _correct(self, at_first: dict[str, float], planned: Sequence[str]) -> None:
        """A plan that was cut short can mislead too, so look at the errand as a whole."""
        if self._plan is None:
            return
        lowered = misled(Belief.from_chances(at_first), Belief.from_chances(self.io.knows()))
        for feature in self.scenario.features:
            if feature.name in (*planned, *lowered):
                self._say(feature.description, [feature.name])

    def _say(self, text: str, features: Sequence[str], step: int = 0) -> None:
        if self.rules.speak:
            people = self.io.watchers()
            self.io.tell(self._plan.id, features, people)
            self._report("said", text, step=step, told=list(features), people=people)

    def _report(self, kind: str, text: str, **details: Any) -> None:
        plan_id = self._plan.id if self._plan else ""
        self.io.report(Progress(kind=kind, text=text, plan_id=plan_id, **details))


def check_saved_plan(scenario: Scenario, actions: Sequence[str], source: str) -> None:
    try:
        goals = list(map(scenario.is_goal, scenario.walk(actions)))
        if (number := goals.index(True) + 1) <= len(actions):
            raise InputError(f"the goal is reached before step {number}. End it there.")
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
