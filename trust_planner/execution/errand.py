"""Carrying out a plan: speak, do each step, report it, and ask again when something changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.audience import Audience
from trust_planner.execution.inbox import Inbox
from trust_planner.execution.location import LocationFacts
from trust_planner.execution.mapping import Mapping
from trust_planner.execution.memory import Memory, StepUnderWay
from trust_planner.execution.progress import Progress
from trust_planner.execution.roles import Clock, PlannerConnection, Reporter, Robot, StepFailedError
from trust_planner.execution.speaker import Speaker
from trust_planner.execution.state_file import StateFile
from trust_planner.execution.world import Change
from trust_planner.people.news import fresh_name
from trust_planner.planning.plan import Step
from trust_planner.scenario.scenario import Scenario


@dataclass(frozen=True, kw_only=True)
class Rules:
    speak: bool = True
    goals: Sequence[str] = ()
    """Further errands, each from where the one before it has ended."""
    max_retries: int = 3
    """Failures in a row."""
    max_replans: int = 50
    """In one errand."""
    retry_wait: float = 2.0
    """Seconds between a step's failure and another try of it."""
    patience: float = 300.0
    """The longest wait for facts to lapse, where there is no other way."""
    study: Sequence[str] | None = None
    """The actions of a saved plan, to play with pauses and without reasons or new plans."""


@dataclass(kw_only=True)
class Errand:
    memory: Memory
    file: StateFile
    inbox: Inbox
    mapping: Mapping
    planner: PlannerConnection
    reporter: Reporter
    robot: Robot
    clock: Clock
    audience: Audience
    rules: Rules = field(default_factory=Rules)
    _plan: Any = None
    _opening: str = "The"
    _replans: int = 0
    _adjustments: int = 0
    """New plans for other watchers, or after words. They never end an errand."""
    _failures: int = 0
    _last_failure: tuple[str, float] = ("", 0.0)

    def __post_init__(self) -> None:
        self._planned_in = self.memory.world
        self._location = LocationFacts(self.scenario.domain, self.mapping)
        self._note_place()
        self._speaker = Speaker(self.planner, self.audience, self._speak, self.report)

    @property
    def scenario(self) -> Scenario:
        return self.memory.world.scenario

    def run(self) -> None:
        """Reach the problem's goal and each further one, or report why not and raise."""
        try:
            self.planner.refresh([self.audience.person])
            for goal in ("", *self.rules.goals):
                self.pursue(goal, "For the next errand, the" if goal else "The")
        except TrustPlannerError as error:
            self.report("gave_up", f"Gave up: {error}")
            raise
        self.report("finished", "The goal is reached.")

    def pursue(self, goal: str, opening: str, has_fallback: bool = False) -> bool:
        """False if a cancel or a merge came first. With a fallback, no plan is no cause to wait."""
        self._opening = opening
        self._plan = None
        self._replans = self._adjustments = self._failures = 0
        self.memory.world = self.memory.world.changed(Change(goal=goal))
        self.audience.begin_errand()
        is_reached = self.rules.study is not None
        try:
            if self.rules.study is not None:
                self._play(self.rules.study)
            else:
                self._return_to_a_place()
            while not (is_reached or self.inbox.would_advance()):
                plan = self._new_plan(has_fallback)
                is_reached = bool(plan) and self._follow(plan)
            self.robot.check_control()
        except TrustPlannerError as error:
            is_stuck = isinstance(error, NoPlanError)
            if self._plan and self.rules.study is None and not (is_stuck and has_fallback):
                text = "I see no way to finish this errand." if is_stuck else "I have to stop."
                self._speaker.say(text)
            if self._plan:
                self._speaker.correct(self.scenario)
            raise
        if plan := self._plan:
            is_as_planned = is_reached and not self.rules.study and self._is_for_those_present(plan)
            self._speaker.correct(self.scenario, plan.correction_features if is_as_planned else ())
        return is_reached

    def report(self, kind: str, text: str, **details: Any) -> None:
        now = self.audience.as_of_now(details.get("people"))
        now["plan_id"] = self.planner.plan_id
        now |= {"place": self.memory.place, "floor": self.mapping.floors.get(self.memory.place, "")}
        now["errands"] = [it.id for it in self.inbox.having("active")]
        self.reporter.report(Progress(kind=kind, text=text, **now | details))

    def report_change(self, text: str, change: Change) -> None:
        """Nobody has witnessed it."""
        if change.add_facts or change.drop_facts:
            facts = {"add_facts": change.add_facts, "drop_facts": change.drop_facts}
            news = {"news": change.news, "news_name": change.news_name}
            self.report("changed", change.news or text, people=(), **facts, **news)

    def take_changes(self) -> None:
        """Let facts lapse, and apply those that have been posted."""
        memory = self.memory
        now = self.clock.now()
        with self.file.lock:
            lapsed = memory.lapse(now)
            posted = self.inbox.posted
            self.inbox.posted = []
            changes = [memory.change(it, lasts and now + lasts) for it, lasts, _ in posted]
            if any(it.add_facts or it.drop_facts for it in (lapsed, *changes)):
                self._note_place()
                self.file.save()
        self.report_change(f"Lapsed: {_in_words(lapsed)}.", lapsed)
        for change in changes:
            self.report_change(f"Now: {_in_words(change)}.", change)

    def _note_place(self) -> None:
        self.memory.place = self._location.place_in(self.memory.world.state) or self.memory.place

    def _return_to_a_place(self) -> None:
        """Plans start at a place, so a robot that has been moved first drives to the nearest."""
        self.take_changes()
        memory = self.memory
        if self.robot.take_control(memory.place):
            return
        pose = self.robot.pose()
        nearest = self.mapping.nearest_place(pose, memory.place) if pose else memory.place
        move = self._location.move(memory.world.state, nearest)
        place = nearest if move else memory.place
        phrase = self.scenario.phrases.get(place, place)
        self.report("waiting", f"The robot may have been moved, so it first drives to {phrase}.")
        self.robot.return_to(place)
        if move and place != memory.place:
            self.inbox.post(move)

    def _new_plan(self, has_fallback: bool) -> Any:
        """None after a wait for the world to change."""
        self.take_changes()
        world = self.memory.world
        try:
            self._plan = plan = self.planner.plan(world, self._speaker.met())
        except NoPlanError:
            wait = min((it.time for it in self.memory.lapses), default=1e18) - self.clock.now()
            if has_fallback or wait > self.rules.patience:
                raise
            self.report("waiting", f"There is no way now. Some facts lapse in {wait:.0f} s.")
            self.clock.until(self._has_new_word, wait, self.clock.now)
            return None
        self._planned_in = world
        title = f"{self._opening} {plan.strategy} plan, at cost {plan.cost:g},"
        self._begin(plan.steps, title, world.goal)
        self._speaker.remind(" ".join(plan.statements), plan.statement_features)
        return plan

    def _has_new_word(self) -> bool:
        before = self.scenario.fixed_facts
        if self.inbox.posted:
            self.take_changes()
        return self.inbox.would_advance() or self.scenario.fixed_facts != before

    def _follow(self, plan: Any) -> bool:
        """Do the plan's steps. False if another plan is needed."""
        has_spoken = False
        actions = [step.action for step in plan.steps]
        for index, step in enumerate(plan.steps):
            self._wait_to_retry(step.action)
            if self.inbox.would_advance() or not self._still_works(actions[index:], index > 0):
                return False
            # A plan always gets to do one step, so that a stream of changes cannot stall it.
            if index and self._wants_new_plan(plan, has_spoken):
                return False
            has_spoken = self._speaker.remind(step.reason, step.reason_features, self._next_step)
            try:
                self.do(StepUnderWay(step.action))
            except StepFailedError:
                self._count_failure()
                return False
        return True

    def _wait_to_retry(self, action: str) -> None:
        failed, time = self._last_failure
        if action == failed and (wait := time + self.rules.retry_wait - self.clock.now()) > 0:
            self.report("waiting", f"Waiting {wait:.1f} s before another try.", action=action)
            self.clock.until(self.inbox.would_advance, wait, self.clock.now)

    def _still_works(self, actions: Sequence[str], has_begun: bool) -> bool:
        """A reading that leaves the plan valid brings no new one, unless it is of a fixed fact."""
        planned_in = self._planned_in
        self.take_changes()
        try:
            self.scenario.walk(actions, self.memory.world.state)
            if not has_begun or self.scenario.fixed_facts == planned_in.scenario.fixed_facts:
                return True
        except InputError as error:
            if not has_begun and self.memory.world is planned_in:
                raise InputError(f"the node has another scenario than ours: {error}") from None
            self._count_replan()
        self._opening = "As the world has changed, the"
        return False

    def _wants_new_plan(self, plan: Any, has_spoken: bool) -> bool:
        if self.planner.is_outdated and self._replans < self.rules.max_replans:
            self._replans += 1
            is_closed = self.planner.plan_id != plan.id
            cause = "As the node has closed that plan" if is_closed else "After feedback"
        elif self._adjustments >= self.rules.max_replans:
            return False
        elif not self._is_for_those_present(plan):
            self._adjustments = self._adjustments + 1
            cause = "For those who are here now"
        elif has_spoken and plan.strategy != "spoken":  # which alone counts on its words
            self._adjustments = self._adjustments + 1
            cause = "After those words"
        else:
            return False
        self._opening = f"{cause}, the"
        return True

    def _is_for_those_present(self, plan: Any) -> bool:
        return set(plan.people) == set(self.audience.present())

    @property
    def _next_step(self) -> int:
        return self.planner.steps_done + 1

    def _play(self, actions: Sequence[str]) -> None:
        # The node follows any steps that the robot can do, so its own plan only lends an id.
        self._plan = self.planner.plan(self.memory.world, self._speaker.met())
        self._begin([Step(action=action, cost=0) for action in actions], "The saved plan")
        for action in actions:
            self.do(StepUnderWay(action))
            step = {"step": self.planner.steps_done, "action": action}
            self.reporter.pause(partial(self.report, "paused", "Paused.", **step))

    def _begin(self, steps: Sequence[Any], title: str, goal: str = "") -> None:
        for step in steps:
            self.mapping.motion(step.action)  # a missing place shows before the robot sets off
        self.report(
            "planned", f"{title} has {len(steps)} step{'s' * (len(steps) != 1)}.", goal=goal
        )

    def do(self, step: StepUnderWay) -> None:
        """Do a step, or the rest of one that a restart has cut off."""
        self.planner.check()
        memory = self.memory
        action = step.action
        words = self.scenario.say(action)
        motion = self.mapping.motion(action)
        after = memory.world.after([action] * (step.outcome != "failed"))
        memory.step = step
        self.file.save()
        self.report("started", words, step=self._next_step, action=action)
        try:
            if step.outcome != "done":
                self.robot.perform(motion, step, partial(self._give_news, step))
                step.outcome = "done"
                self._failures = 0
                self.file.save()
        except TrustPlannerError:
            memory.step = None
            self._last_failure = (action, self.clock.now())
            self.file.save()
            raise
        people = self._speaker.met()
        memory.world = after
        memory.step = None
        memory.place = motion.arrives or memory.place
        self.planner.observe(action, people)  # which saves all this together with its report
        self.report("done", words, step=self.planner.steps_done, action=action, people=people)

    def _give_news(self, step: StepUnderWay, error: StepFailedError) -> None:
        """Whoever is there sees the failure, so they are witnesses even of a silent robot."""
        step.outcome = "failed"
        action = step.action
        if self.rules.study is not None:
            return
        motion = self.mapping.motion(action)
        people = self.audience.present()
        sentence = self.mapping.news(action, self.scenario)
        name = fresh_name()
        change = Change(list(motion.add_facts), list(motion.drop_facts))
        if change.add_facts or change.drop_facts:
            change = change._replace(news=sentence, news_name=name)
            until = motion.lapses_after and self.clock.now() + motion.lapses_after
            change = self.memory.change(change, until)
            self.planner.witnesses[name] = people
            self.audience.heard([name], people)
        self.file.save()
        self._opening = "After the failure, the"
        details: dict[str, Any] = change._asdict() | {"step": self._next_step, "action": action}
        details["people"] = details.pop("witnesses") or people
        self.report("failed", f"Could not {self.scenario.say(action)}: {error}", **details)
        if change.news or not self._failures:  # a retry that fails too is no news
            self._speaker.say(sentence, step=self._next_step)

    def _count_failure(self) -> None:
        self._failures += 1
        if self._failures > self.rules.max_retries:
            raise NoPlanError(f"{self._failures} steps failed in a row. See max_retries.")
        self._count_replan()

    def _count_replan(self) -> None:
        self._replans += 1
        if self._replans > self.rules.max_replans:
            raise NoPlanError(f"it has planned again {self._replans - 1} times. See max_replans.")

    def _speak(self, text: str) -> bool:
        return self.rules.speak and self.robot.speak(text)


def _in_words(change: Change) -> str:
    dropped = (f"not {it}" for it in change.drop_facts if not it.startswith("(= "))
    return ", ".join([*change.add_facts, *dropped])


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
