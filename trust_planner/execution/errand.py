"""Carrying out a plan: speak, do each step, report it, and ask again when something changes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from trust_planner.belief.learning import is_misled
from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.audience import Audience
from trust_planner.execution.history import Change
from trust_planner.execution.mapping import Mapping, Motion
from trust_planner.execution.progress import Progress
from trust_planner.people.news import fresh_name
from trust_planner.planning.plan import Step
from trust_planner.scenario.scenario import Scenario


class StepFailedError(TrustPlannerError):
    """The step did not work, and the robot is as it was before it. Other errors end the errand."""


class PlannerConnection(Protocol):
    """Reports return once they are stored, or in the node's hands. One that fails does not raise.

    It keeps the errand's `Audience` up to date with the node's beliefs.
    """

    plan_id: str
    steps_done: int
    """Of the plan that the node follows, by which people's feedback names a step."""
    is_outdated: bool
    """A watcher's belief has moved by another's doing, or the node has closed the plan."""

    def plan(self, change: Change, people: Sequence[str]) -> Any:
        """A Plan message from where the robot stands, or NoPlanError."""

    def observe(self, action: str, people: Sequence[str]) -> None: ...

    def tell(self, features: Sequence[str], people: Sequence[str]) -> None: ...

    def refresh(self, people: Sequence[str]) -> None:
        """Fetch these people's beliefs."""

    def check(self) -> None:
        """Raise if the planner is gone for good."""


class Reporter(Protocol):
    def report(self, progress: Progress) -> None: ...

    def pause(self, announce: Callable[[], None]) -> None: ...


class Robot(Protocol):
    def perform(self, motion: Motion, on_failure: Callable[[StepFailedError], None]) -> None:
        """`on_failure` is called as soon as the step fails, before the robot turns back."""

    def speak(self, text: str) -> bool:
        """Return once it is said, where the synthesiser tells that; False if it says it was not."""


@dataclass(frozen=True, kw_only=True)
class Rules:
    speak: bool = True
    goals: Sequence[str] = ()
    """Further errands, each from where the one before it has ended."""
    max_retries: int = 3
    """Failures in a row."""
    max_replans: int = 50
    """In one errand."""
    study: Sequence[str] | None = None
    """The actions of a saved plan, to play with pauses and without reasons or new plans."""


@dataclass(kw_only=True)
class Errand:
    scenario: Scenario
    mapping: Mapping
    planner: PlannerConnection
    reporter: Reporter
    robot: Robot
    audience: Audience
    rules: Rules = field(default_factory=Rules)
    _plan: Any = None
    _opening: str = "The"
    _change: Change = field(default_factory=Change)
    """What the next plan must know."""
    _replans: int = 0
    _adjustments: int = 0
    """New plans for other watchers, or after words. They never end an errand."""
    _failures: int = 0
    _descriptions: dict[str, str] = field(default_factory=dict)

    def run(self) -> None:
        """Reach each goal, or report why not and raise."""
        self._descriptions = {it.name: it.description for it in self.scenario.features}
        try:
            self.planner.refresh([self.audience.person])
            for goal in ("", *self.rules.goals):
                self._run_errand(goal)
        except TrustPlannerError as error:
            self.report("gave_up", f"Gave up: {error}")
            raise
        self.report("finished", "The goal is reached.")

    def report(self, kind: str, text: str, **details: Any) -> None:
        now: dict[str, Any] = {"plan_id": self.planner.plan_id, "people": self.audience.present()}
        knows = self.audience.knows(details.get("people", now["people"]))
        now |= {"features": list(knows), "knows": list(knows.values())}
        self.reporter.report(Progress(kind=kind, text=text, **now | details))

    def _run_errand(self, goal: str) -> None:
        self._change, self._replans, self._adjustments = Change(goal=goal), 0, 0
        self._opening = "For the next errand, the" if goal else "The"
        self.audience.begin_errand()
        try:
            if self.rules.study is not None:
                self._play(self.rules.study)
            while self.rules.study is None and not self._follow(self._new_plan()):
                pass
        except TrustPlannerError as error:
            if self._plan and self.rules.study is None:
                is_stuck = isinstance(error, NoPlanError)
                self._say("I see no way to finish this errand." if is_stuck else "I have to stop.")
            self._correct(())
            raise
        is_as_planned = self.rules.study is None and self._is_for_those_present(self._plan)
        self._correct(self._plan.correction_features if is_as_planned else ())

    def _new_plan(self) -> Any:
        change, self._change = self._change, Change()
        self._plan = plan = self.planner.plan(change, self._met())
        title = f"{self._opening} {plan.strategy} plan, at cost {plan.cost:g},"
        self._begin(plan.steps, title, change.goal)
        self._remind(" ".join(plan.statements), plan.statement_features)
        return plan

    def _follow(self, plan: Any) -> bool:
        """Do the plan's steps. False if another plan is needed."""
        has_spoken = False
        for index, step in enumerate(plan.steps):
            # A plan always gets to do one step, so that a stream of changes cannot stall it.
            if index and self._wants_new_plan(plan, has_spoken):
                return False
            has_spoken = self._remind(step.reason, step.reason_features, self._next_step)
            try:
                self._do(step.action)
            except StepFailedError:
                self._count_failure()
                return False
        return True

    def _wants_new_plan(self, plan: Any, has_spoken: bool) -> bool:
        if self.planner.is_outdated and self._replans < self.rules.max_replans:
            self._replans += 1
            is_closed = self.planner.plan_id != plan.id
            cause = "As the node has closed that plan" if is_closed else "After feedback"
        elif self._adjustments >= self.rules.max_replans:
            return False
        elif not self._is_for_those_present(plan):
            self._adjustments, cause = self._adjustments + 1, "For those who are here now"
        elif has_spoken and plan.strategy != "spoken":  # which alone counts on its words
            self._adjustments, cause = self._adjustments + 1, "After those words"
        else:
            return False
        self._opening = f"{cause}, the"
        return True

    def _is_for_those_present(self, plan: Any) -> bool:
        return set(plan.people) == set(self.audience.present())

    def _met(self) -> list[str]:
        """Those who are there, with the belief of each newcomer fetched."""
        people = self.audience.present()
        self.planner.refresh(self.audience.strangers(people))
        return people

    @property
    def _next_step(self) -> int:
        return self.planner.steps_done + 1

    def _play(self, actions: Sequence[str]) -> None:
        # The node follows any steps that the robot can do, so its own plan only lends an id.
        self._plan = self.planner.plan(Change(), self._met())
        self._begin([Step(action=action, cost=0) for action in actions], "The saved plan")
        for action in actions:
            self._do(action)
            step = {"step": self.planner.steps_done, "action": action}
            self.reporter.pause(partial(self.report, "paused", "Paused.", **step))

    def _begin(self, steps: Sequence[Any], title: str, goal: str = "") -> None:
        for step in steps:
            self.mapping.motion(step.action)  # a missing place shows before the robot sets off
        self.report(
            "planned", f"{title} has {len(steps)} step{'s' * (len(steps) != 1)}.", goal=goal
        )

    def _do(self, action: str) -> None:
        self.planner.check()
        words = self.scenario.say(action)
        self.report("started", words, step=self._next_step, action=action)
        self.robot.perform(self.mapping.motion(action), partial(self._give_news, action))
        self._failures = 0
        self.planner.observe(action, people := self._met())
        self.report("done", words, step=self.planner.steps_done, action=action, people=people)

    def _give_news(self, action: str, error: StepFailedError) -> None:
        """Whoever is there sees the failure, so they are witnesses even of a silent robot."""
        if self.rules.study is not None:
            return
        motion, people = self.mapping.motion(action), self.audience.present()
        sentence, name = self.mapping.news(action, self.scenario), fresh_name()
        change = Change(list(motion.add_facts), list(motion.drop_facts))
        if change.add_facts or change.drop_facts:
            change = change._replace(news=sentence, news_name=name, witnesses=people)
            self._descriptions[name] = sentence
            self.audience.heard([name], people)
        self._change, self._opening = change, "After the failure, the"
        details: dict[str, Any] = change._asdict() | {"step": self._next_step, "action": action}
        details["people"] = details.pop("witnesses") or people
        self.report("failed", f"Could not {self.scenario.say(action)}: {error}", **details)
        if change.news or not self._failures:  # a retry that fails too is no news
            self._say(sentence, step=self._next_step)

    def _count_failure(self) -> None:
        self._failures += 1
        self._replans += 1
        if self._failures > self.rules.max_retries:
            raise NoPlanError(f"{self._failures} steps failed in a row. See max_retries.")
        if self._replans > self.rules.max_replans:
            raise NoPlanError(f"it has planned again {self._replans - 1} times. See max_replans.")

    def _correct(self, planned: Sequence[str]) -> None:
        """A plan that was cut short can mislead too, so look at the errand as a whole."""
        if self._plan is None:
            return
        with suppress(TrustPlannerError):  # then the last announced beliefs have to do
            self.planner.refresh(self.audience.present())
        for name, description in self._descriptions.items():
            if name in planned or any(is_misled(*it) for it in self.audience.changes(name)):
                self._say(description, [name])

    def _remind(self, text: str, features: Sequence[str], step: int = 0) -> bool:
        """Say a plan's words, if they tell somebody there a feature that they have not heard."""
        return self.audience.would_learn(features) and self._say(text, features, step)

    def _say(self, text: str, features: Sequence[str] = (), step: int = 0) -> bool:
        people = self.audience.present()
        if not (self.rules.speak and people and self.robot.speak(text)):
            return False
        self.audience.heard(features, people)
        self.planner.tell(features, people)
        self.report("said", text, step=step, told=list(features), people=people)
        return True


def strategy_of(strategy: str, speaks: bool) -> str:
    """A spoken plan counts on its words, so a robot that says none takes the paper's."""
    return "active" if strategy == "spoken" and not speaks else strategy


def check_saved_plan(scenario: Scenario, actions: Sequence[str], source: str) -> None:
    try:
        goals = list(map(scenario.is_goal, scenario.walk(actions)))
        if (number := goals.index(True) + 1) <= len(actions):
            raise InputError(f"the goal is reached before step {number}. End it there.")
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
