"""Reaching a goal: plan, speak, do each step, and plan again when something changes."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from trust_planner.errors import BudgetError, InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.changes import WorldUpdater
from trust_planner.execution.events import EventSpeaker
from trust_planner.execution.journal.facts import FactQueue
from trust_planner.execution.lapses import first_lapse_that_helps
from trust_planner.execution.location import LocationFacts
from trust_planner.execution.logbook import Logbook
from trust_planner.execution.mapping import Mapping
from trust_planner.execution.roles import (
    LeftRouteError,
    LegDriver,
    PlannerUnavailableError,
    Robot,
    StepFailedError,
)
from trust_planner.execution.rules import Rules
from trust_planner.execution.speaker import Speaker
from trust_planner.execution.step import StepRunner
from trust_planner.service.requests import Planned
from trust_planner.world.world import WorldChange

PLANNER_RETRY_SECONDS = 1.0


class TooManyTriesError(NoPlanError):
    """There may be a way, but the robot has used up its retries or its new plans."""


class NoWayYetError(NoPlanError):
    """There is no plan now, but there will be one when facts lapse at the time `due`."""

    def __init__(self, cause: str, due: float, news_name: str) -> None:
        super().__init__(cause)
        self.due = due
        self.news_name = news_name


@dataclass
class _Attempt:
    """The state of the work towards one goal."""

    opening: str
    """The words before the next plan's name, which say why it was made."""
    has_fallback: bool = False
    may_postpone: bool = False
    announcement: str = ""
    planned: Planned | None = None
    met_at: str = ""
    """Where that plan expects its people to stay."""
    replans: int = 0
    adjustments: int = 0
    """New plans for other watchers, or after words. They never end an errand."""


class ErrandRunner:
    def __init__(
        self, logbook: Logbook, facts: FactQueue, mapping: Mapping, robot: Robot, rules: Rules
    ) -> None:
        self._logbook = logbook
        self._mapping = mapping
        self._robot = robot
        self.rules = rules
        self._location = LocationFacts(logbook.base.domain, mapping)
        self._speaker = Speaker(
            logbook, lambda text: rules.speak and robot.speak(text), mapping.places
        )
        self.events = EventSpeaker(logbook, self._speaker, mapping)
        self.updater = WorldUpdater(logbook, facts, self._location)
        self.steps = StepRunner(
            logbook=logbook,
            mapping=mapping,
            robot=robot,
            speaker=self._speaker,
            events=self.events,
            updater=self.updater,
            learns_from_failures=rules.study is None,
        )
        self._attempt = _Attempt("The")
        self._failed_action = ""
        self._failed_at = 0.0

    def run(self, further_goals: Sequence[str] = ()) -> None:
        """Reach the problem's goal and each further one, or report why not and raise."""
        try:
            self.pursue("", "The")
            for goal in further_goals:
                self.pursue(goal, "For the next errand, the")
        except TrustPlannerError as error:
            self._logbook.log("gave_up", f"Gave up: {error}")
            raise
        self._logbook.log("finished", "The goal is reached.")

    @property
    def has_set_off(self) -> bool:
        """Whether the last call of `pursue` got as far as a plan."""
        return self._attempt.planned is not None

    def pursue(
        self,
        goal: str,
        opening: str,
        *,
        has_fallback: bool = False,
        may_postpone: bool = False,
        announcement: str = "",
    ) -> bool:
        """False if the errands changed first. With a fallback, no plan is no cause to wait.

        If it `may_postpone`, it raises NoWayYetError where it would wait for facts to lapse.
        `announcement` is an entry of the catalogue, to be said once there is a plan.
        """
        logbook = self._logbook
        self._attempt = _Attempt(opening, has_fallback, may_postpone, announcement)
        self.steps.failures_in_a_row = 0
        self._set_goal(goal)
        logbook.audience.begin_errand()
        try:
            if self.rules.study is None:
                is_reached = self._plan_and_follow()
            else:
                is_reached = self._play(self.rules.study)
        except TrustPlannerError as error:
            self._say_why_it_stops(error)
            raise
        planned = self._attempt.planned
        if planned:
            if not is_reached:
                self.updater.update()  # so that no news is said that has just become false
            is_as_planned = is_reached and not self.rules.study and self._has_its_people(planned)
            self._speaker.say_corrections(planned.plan.correction_features if is_as_planned else ())
        return is_reached

    def wait_for_a_lapse(self, due: float, goal: str = "") -> None:
        """Or until the facts or the errands change. People hear what blocks the goal."""
        logbook = self._logbook
        self._set_goal(goal)
        static_facts = logbook.scenario.fixed_facts

        def has_changed() -> bool:
            self.updater.update()
            if logbook.scenario.fixed_facts != static_facts:
                return True
            self.events.waiting_for_a_way(due - logbook.journal.now())
            return False

        seconds = due - logbook.journal.now()
        text = f"There is no way now. Some facts lapse in {seconds:.0f} s."
        self._wait(text, seconds, has_changed, cause="no_way")

    def _set_goal(self, goal: str) -> None:
        logbook = self._logbook
        logbook.update(world=logbook.situation.world.changed(logbook.base, WorldChange(goal=goal)))

    def _plan_and_follow(self) -> bool:
        self._return_to_a_place()
        while not self._logbook.errands.is_interrupted():
            planned = self._new_plan()
            if planned and self._follow(planned):
                self._robot.check_control()
                return True
        return False

    def _say_why_it_stops(self, error: TrustPlannerError) -> None:
        if not self._attempt.planned:
            return
        has_fallback = self._attempt.has_fallback and isinstance(error, NoPlanError)
        goes_on = has_fallback or isinstance(error, NoWayYetError)
        if self.rules.study is None and not goes_on:
            is_proven = type(error) is NoPlanError
            if is_proven:
                self.events.no_way()
            else:
                self.events.say("stop_out_of_time" if isinstance(error, BudgetError) else "stop")
                self.events.say("please_help")
        self._speaker.say_corrections()

    def _return_to_a_place(self) -> None:
        """Plans start at a place, so a robot that has been moved first drives to the nearest."""
        logbook = self._logbook
        self.updater.update()
        last_place = logbook.situation.place
        if self._robot.take_control(last_place):
            return
        pose = self._robot.pose()
        nearest = self._mapping.nearest_place(pose, last_place) if pose else last_place
        move = self._location.move(logbook.situation.world.state, nearest)
        place = nearest if move else last_place
        phrase = logbook.base.phrases.get(place, place)
        text = f"The robot may have been moved, so it first drives to {phrase}."
        logbook.waiting(text, "moved")
        self._robot.return_to(place)
        logbook.waiting(text)
        if move:
            logbook.commit(partial(self.updater.change, change=move))

    def _new_plan(self) -> Planned | None:
        """None after a wait that something has ended, so that another try makes sense."""
        try:
            planned = self._ask_planner()
        except NoPlanError as error:
            if self._attempt.has_fallback or isinstance(error, BudgetError):
                raise
            self._outwait(error)
            return None
        if planned:
            plan = planned.plan
            title = f"{self._attempt.opening} {plan.strategy} plan, at cost {plan.cost:g},"
            self._begin(planned, plan.actions, title)
            if self._attempt.announcement:
                self.events.say(self._attempt.announcement)
                self._attempt.announcement = ""
        return planned

    def _ask_planner(self) -> Planned | None:
        """None if the errands have changed while the planner was unavailable."""
        logbook = self._logbook
        patience = math.inf if self.rules.outwaits_planner else self.rules.patience
        give_up_at = time.monotonic() + patience
        while True:
            self.updater.update()
            situation = logbook.situation
            people = self._speaker.meet()
            self._attempt.met_at = self._meeting_place(people)
            try:
                return logbook.planner.plan(
                    situation.world, people, situation.plan_id, self._attempt.met_at
                )
            except PlannerUnavailableError as error:
                if time.monotonic() > give_up_at:
                    raise TrustPlannerError(f"waited {patience:g} s in vain: {error}") from None
                self.events.waiting_for_software(f"Waiting for a plan, because {error}")
            if logbook.waiter.until(logbook.errands.is_interrupted, PLANNER_RETRY_SECONDS):
                return None

    def _outwait(self, error: NoPlanError) -> None:
        """Raise the error, unless facts will lapse in time that are its cause."""
        logbook = self._logbook
        patience = math.inf if self._attempt.may_postpone else self.rules.patience
        try:
            due = first_lapse_that_helps(logbook, patience)
        except PlannerUnavailableError:
            logbook.waiter.until(logbook.errands.is_interrupted, PLANNER_RETRY_SECONDS)
            return
        if due is None:
            raise error
        if self._attempt.may_postpone:
            raise NoWayYetError(str(error), due, self.events.blocking_news())
        self.wait_for_a_lapse(due)

    def _wait(self, text: str, seconds: float, is_over: Callable[[], bool], **fields: str) -> None:
        logbook = self._logbook
        logbook.waiting(text, **fields)
        logbook.waiter.until(
            lambda: logbook.errands.is_interrupted() or is_over(), seconds, logbook.journal.now
        )
        logbook.waiting(text, **fields)

    def _begin(self, planned: Planned, actions: Sequence[str], title: str) -> None:
        for action in actions:
            self._mapping.motion(action)  # a missing place shows before the robot sets off
        self._attempt.planned = planned
        self._logbook.plan_begins(planned.id, actions, title)

    def _follow(self, planned: Planned) -> bool:
        """Do the plan's steps. False if another plan is needed."""
        plan = planned.plan
        static_facts = self._logbook.scenario.fixed_facts
        has_spoken = False
        self.updater.update()
        self._speaker.say_statements(plan)
        for index, step in enumerate(plan.steps):
            self._wait_to_retry(step.action)
            self.updater.update()
            if self._logbook.errands.is_interrupted() or not self._works(plan.actions[index:]):
                return False
            # A plan always gets to do one step, so that a stream of changes cannot stall it.
            if index and self._is_worth_replanning(planned, static_facts, has_spoken):
                return False
            if isinstance(self._robot, LegDriver):
                self._robot.look_ahead(self._mapping.drives_at_start(plan.actions[index:]))
            self.events.before_step(plan.actions[index:])
            has_spoken = self._speaker.say_reason(step)
            try:
                self.steps.do(step.action)
            except StepFailedError as error:
                if isinstance(error, LeftRouteError):
                    self._return_to_a_place()
                self._count_failure(step.action)
                return False
        self.updater.update()
        return self._works([])  # facts that came during the last step may have undone the goal

    def _wait_to_retry(self, action: str) -> None:
        seconds = self._failed_at + self.rules.retry_wait - self._logbook.journal.now()
        if action == self._failed_action and seconds > 0:
            text = f"Waiting {seconds:.1f} s before another try."
            self._wait(text, seconds, lambda: False, action=action, cause="retry")

    def _works(self, actions: Sequence[str]) -> bool:
        try:
            self._logbook.scenario.walk(actions, self._logbook.situation.world.state)
        except InputError:
            self._count_replan("As the world has changed, the")
            return False
        return True

    def _is_worth_replanning(
        self, planned: Planned, static_facts: frozenset[str], has_spoken: bool
    ) -> bool:
        """The plan still works, so it is kept while the planner is away."""
        attempt = self._attempt
        planner = self._logbook.planner
        may_adjust = attempt.adjustments < self.rules.max_replans
        if self._logbook.scenario.fixed_facts != static_facts:
            cause = "As the world has changed"
        elif planner.has_feedback and attempt.replans < self.rules.max_replans:
            attempt.replans += 1
            cause = "After feedback"
        elif may_adjust and not self._has_its_people(planned):
            attempt.adjustments += 1
            cause = "For those who are here now"
        elif may_adjust and has_spoken and planned.plan.strategy != "spoken":
            attempt.adjustments += 1  # a spoken plan alone has counted on its words
            cause = "After those words"
        else:
            return False
        attempt.opening = f"{cause}, the"
        return planner.is_available()

    def _has_its_people(self, planned: Planned) -> bool:
        people = self._logbook.audience.present()
        if self._attempt.met_at and not people:
            return True  # they have been left behind, as that plan expected
        is_same_place = self._meeting_place(people) == self._attempt.met_at
        return is_same_place and set(people) == set(planned.people)

    def _meeting_place(self, people: Sequence[str]) -> str:
        """By legs, tracked people are expected to stay where they are met."""
        audience = self._logbook.audience
        do_stay = bool(people and audience.site and audience.is_tracking)
        return self._logbook.situation.place if do_stay else ""

    def _play(self, actions: Sequence[str]) -> bool:
        # The node follows any steps that the robot can do, so its own plan only lends an id.
        logbook = self._logbook
        planned = self._ask_planner()
        assert planned, "a study takes no errands that could interrupt it"
        self._begin(planned, actions, "The saved plan")
        for number, action in enumerate(actions, 1):
            self.steps.do(action)
            announce = partial(logbook.log, "paused", "Paused.", step=number, action=action)
            logbook.reporter.pause(announce)
        return True

    def _count_failure(self, action: str) -> None:
        self._failed_action = action
        self._failed_at = self._logbook.journal.now()
        failures = self.steps.failures_in_a_row
        if failures > self.rules.max_retries:
            count = "a step failed" if failures == 1 else f"{failures} steps failed in a row"
            raise TooManyTriesError(f"{count}. See max_retries.")
        self._count_replan("After the failure, the")

    def _count_replan(self, opening: str) -> None:
        attempt = self._attempt
        if attempt.replans >= self.rules.max_replans:
            raise TooManyTriesError(
                f"it has planned again {attempt.replans} times. See max_replans."
            )
        attempt.replans += 1
        attempt.opening = opening
