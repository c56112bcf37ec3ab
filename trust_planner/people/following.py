"""Turning one message into events, and moving its plan on."""

from dataclasses import replace
from typing import NamedTuple

from trust_planner.errors import InputError, NoPlanError, TrustPlannerError, suggest
from trust_planner.people.events import (
    WATCHED,
    Event,
    feedback_key_in,
    sort_key_at_step,
    sort_key_of,
    time_in,
)
from trust_planner.people.messages import Feedback, Observation
from trust_planner.people.pending import PendingMessage
from trust_planner.people.plans import FollowedPlan
from trust_planner.people.store import Store
from trust_planner.scenario.pddl.syntax import action_text
from trust_planner.world.route import ScenarioRef, Transition
from trust_planner.world.scenario_cache import StepLikelihoods

MAX_STEPS = 10_000


class EarlyStepError(Exception):
    """This step cannot be followed until another one has been reported."""


class _Report(NamedTuple):
    """One step, from a message or as it is stored."""

    action: str
    time: int
    guessed: bool
    stamps: dict[str, int]
    """For each watcher."""


class Follower:
    """For one message. It asks its scenario for all it needs before it writes, so it can wait."""

    def __init__(self, store: Store, pending: PendingMessage) -> None:
        self.store = store
        self.pending = pending
        self.scenarios = pending.scenarios

    def feedback(self, feedback: Feedback) -> None:
        plan = None
        if self.pending.world and feedback.kind in ("told", "knows") and feedback.person:
            plan = FollowedPlan(feedback.plan_id, feedback.person, self.pending.world)
        elif feedback.plan_id:
            plan = self.store.plans.get(feedback.plan_id)
        person = feedback.person or (plan.person if plan else "")
        if self.store.wishes.of(person).is_unrecorded:
            return
        if held := self.store.log.find(person, feedback.id, watched=False):
            self.store.log.announce(held)
            return
        if self._forgotten_since(person, self.pending.time):
            raise InputError("that feedback is from before its person was forgotten.")
        feedback = replace(feedback, person=person, stamp=feedback.stamp or self.pending.reading)
        sort_key = sort_key_of(self.pending.time, feedback.id)
        if plan and (feedback.kind in ("expected", "surprise") or feedback.answers_feedback):
            self.store.log.add(self._about_step(feedback, sort_key, plan))
        else:
            self.store.log.add(self._about_feature(feedback, sort_key, plan))

    def in_its_world(self, seen: Observation) -> Observation:
        """A step that comes with its world needs no plan. If none fits, it gets one of its own."""
        world = self.pending.world
        plan = self.store.plans.find(seen.plan_id)
        if world is None or (plan and not _contradicts(seen, plan)):
            return seen
        # It may have been stored with its plan, before that was dropped.
        event_id = f"{seen.plan_id}/{seen.step}"
        people = tuple(
            person
            for person in seen.people
            if plan or not self.store.log.find(person, event_id, True)
        )
        plan_id = f"{seen.plan_id}+{seen.step}"
        if not self.store.plans.find(plan_id):
            self.store.plans.hold_world(world, plan_id)
        return replace(seen, plan_id=plan_id, step=1, people=people, unseen=not people)

    def step(self, seen: Observation, waiting: dict[int, str]) -> list[TrustPlannerError]:
        """Follow a step. Return what went wrong for some who watched: the plan moves on anyway.

        `waiting` has the action of each step of the plan whose report waits for another.
        """
        plan = self.store.plans.get(seen.plan_id)
        step = seen.step
        is_done = step <= len(plan.done)
        if is_done and self.pending.guessed:
            return []
        if plan.closed and not is_done and not self.pending.world:
            raise InputError(f"plan '{plan.id}' takes no step {step}: {plan.closed}.")
        if step > MAX_STEPS:
            raise InputError(f"step {step} is past the limit of {MAX_STEPS:,} in a plan.")
        if step > len(plan.done) + 1:
            raise EarlyStepError
        is_repeat = is_done and step not in plan.guessed
        keeps_its_time = is_repeat or (is_done and not seen.stamp)
        time = plan.stamps[step] if keeps_its_time else self.pending.time
        people = seen.people or plan.watchers_of(step, seen.action)
        if seen.unseen:
            people = ()
        wishes = self.store.wishes
        stamps = {
            person: seen.stamp or self.pending.reading
            for person in people
            if not (self._forgotten_since(person, time) or wishes.of(person).is_unrecorded)
        }
        report = _Report(seen.action, time, self.pending.guessed, stamps)
        if is_repeat:
            return self._repeat(plan, step, report)
        if is_done:
            return self._correct(plan, step, report, waiting)
        after = plan.advanced(self._transition(plan, seen.action), time, self.pending.guessed)
        return self._save(after, {step: stamps})

    def _correct(
        self, plan: FollowedPlan, step: int, report: _Report, waiting: dict[int, str]
    ) -> list[TrustPlannerError]:
        """A guess gives way, and so the steps around it may have another time or state."""
        first = step
        while first - 1 in plan.guessed:
            first -= 1
        after = plan.before(first)
        watchers = {}
        for number in range(first, len(plan.done) + 1):
            action, time, guessed, stamps = report if number == step else self._stored(plan, number)
            if guessed:
                action = waiting.get(number, action)
            if number < step:
                time = min(time, report.time)
            try:
                transition = self._transition(after, action)
            except InputError:
                only_guesses_follow = set(plan.guessed) >= set(range(number, len(plan.done) + 1))
                if number > step and only_guesses_follow:
                    break  # they are dropped
                raise EarlyStepError from None  # another guess is wrong too
            after = after.advanced(transition, time, guessed)
            watchers[number] = stamps
        return self._save(after, watchers)

    def _forgotten_since(self, person: str, time: int) -> bool:
        then, uptime = self.store.forgotten_at(person)
        return time < then or self.store.clock.uptime(self.pending.sent) < uptime

    def _stored(self, plan: FollowedPlan, step: int) -> _Report:
        events = self.store.log.at_step(plan.id, step)
        stamps = {event.person: event.stamp for event in events if event.kind == WATCHED}
        return _Report(plan.done[step - 1].action, plan.stamps[step], step in plan.guessed, stamps)

    def _repeat(self, plan: FollowedPlan, step: int, report: _Report) -> list[TrustPlannerError]:
        """Confirm the watchers who are held, and add the others."""
        action = plan.done[step - 1].action
        log = self.store.log
        if report.action.strip() and action_text(report.action) != action:
            raise InputError(f"step {step} of plan '{plan.id}' was reported as {action} before.")
        held = {person: log.find(person, f"{plan.id}/{step}", True) for person in report.stamps}
        new = {person: stamp for person, stamp in report.stamps.items() if not held[person]}
        events = self._watched(plan, step, new)
        for event in filter(None, held.values()):
            log.announce(event)
        return self._add(events)

    def _save(
        self, plan: FollowedPlan, watchers: dict[int, dict[str, int]]
    ) -> list[TrustPlannerError]:
        """Store a plan, and put the events about these steps of it in their new places."""
        old: list[Event] = []
        new: list[Event] = []
        problems: list[TrustPlannerError] = []
        for step, stamps in watchers.items():
            held = self.store.log.at_step(plan.id, step)
            try:
                new += self._watched(plan, step, stamps)
            except NoPlanError as error:  # too hard to work out, and no less so at a second try
                problems.append(error)
            for event in (event for event in held if event.kind != WATCHED):
                if event.kind == "expected" and not self._can_expect(plan, step, event.action):
                    problems.append(InputError(f"nobody can expect {event.action} at step {step}."))
                else:
                    sort_key = feedback_key_in(event.sort_key)
                    new.append(self._about_step(_feedback_in(event), sort_key, plan))
            old += held
        self.store.plans.update(plan)
        for event in old:
            self.store.log.remove(event)
        return problems + self._add(new)

    def _add(self, events: list[Event]) -> list[TrustPlannerError]:
        problems: list[TrustPlannerError] = []
        for event in events:
            try:
                self.store.log.add(event)
            except InputError as error:
                problems.append(error)
        return problems

    def _transition(self, plan: FollowedPlan, action: str) -> Transition:
        planned = plan.route.transitions[len(plan.done) : len(plan.done) + 1]
        if not (planned or action.strip()):
            raise InputError(f"plan '{plan.id}' has no step {len(plan.done) + 1}. Name the action.")
        action = action_text(action) if action.strip() else planned[0].action
        if planned and action == planned[0].action and plan.on_route:
            return planned[0]
        return self.scenarios.transition(self._ref(plan), plan.state, action)

    def _ref(self, plan: FollowedPlan) -> ScenarioRef:
        route = plan.route
        return self.scenarios.renewed(route) if route.ref.has_old_key else route.ref

    def _likelihoods(
        self, plan: FollowedPlan, step: int, expected: str = ""
    ) -> tuple[StepLikelihoods, str]:
        """What people may expect at a step, and its action.

        Whoever says that they `expected` something other than a move has the errand in mind.
        """
        at_step = plan.at_step(step)
        if at_step is None:
            raise InputError(f"plan '{plan.id}' has no step {step}.")
        state, action = at_step
        site = plan.route.site
        stop = plan.stop_at(step) or None
        if site and expected and not site.is_move(expected):
            stop = None
        return self.scenarios.likelihoods(self._ref(plan), state, stop), action

    def _can_expect(self, plan: FollowedPlan, step: int, action: str) -> bool:
        return action in self._likelihoods(plan, step, action)[0].expectations.actions

    def _watched(self, plan: FollowedPlan, step: int, stamps: dict[str, int]) -> list[Event]:
        teaches_nothing = plan.stop_at(step) == frozenset()
        if not stamps or teaches_nothing:
            return []
        likelihoods, action = self._likelihoods(plan, step)
        sight = likelihoods.expectations.sight(action)
        return [
            Event(
                person=person,
                id=f"{plan.id}/{step}",
                kind=WATCHED,
                stamp=stamp,
                sort_key=sort_key_at_step(plan.stamps[step], plan.id, step),
                context=likelihoods.context,
                plan_id=plan.id,
                step=step,
                action=action,
                likelihood=sight.likelihood.trimmed(),
                reluctance=sight.reluctance,
                choices=sight.applicable,
            )
            for person, stamp in stamps.items()
        ]

    def _about_feature(self, feedback: Feedback, sort_key: str, plan: FollowedPlan | None) -> Event:
        ref = self._ref(plan) if plan else None
        context = self.scenarios.settings(feedback.scenario, ref, feedback.feature)
        if feedback.feature not in context.prior.features:
            hint = suggest(feedback.feature, context.prior.features)
            raise InputError(f"unknown feature '{feedback.feature}'. {hint}")
        return Event(
            person=feedback.person,
            id=feedback.id,
            kind=feedback.kind,
            stamp=feedback.stamp,
            sort_key=sort_key,
            context=context,
            plan_id=feedback.plan_id,
            feature=feedback.feature,
            answer=feedback.kind == "told" or feedback.answer,
        )

    def _about_step(self, feedback: Feedback, sort_key: str, plan: FollowedPlan) -> Event:
        step = feedback.step
        time = plan.stamps[step] if step <= len(plan.done) else time_in(sort_key)
        key_at_step = sort_key_at_step(time, plan.id, step, sort_key)
        if feedback.kind == "told":
            return replace(self._about_feature(feedback, key_at_step, plan), step=step)
        expected = action_text(feedback.action) if feedback.kind == "expected" else ""
        likelihoods, planned = self._likelihoods(plan, step, expected)
        allowed = likelihoods.expectations.actions
        if expected and expected not in allowed:
            hint = suggest(expected, allowed)
            raise InputError(f"nobody can expect {expected} at step {step} of that plan. {hint}")
        action = expected or planned
        return Event(
            person=feedback.person,
            id=feedback.id,
            kind=feedback.kind,
            stamp=feedback.stamp,
            sort_key=key_at_step,
            context=likelihoods.context,
            plan_id=plan.id,
            step=step,
            action=action,
            surprise=feedback.surprise if feedback.kind == "surprise" else None,
            likelihood=likelihoods.likelihood(action),
            choices=len(allowed),
        )


def _contradicts(seen: Observation, plan: FollowedPlan) -> bool:
    is_reported = seen.step <= len(plan.done) and seen.step not in plan.guessed
    return is_reported and plan.done[seen.step - 1].action != action_text(seen.action)


def _feedback_in(event: Event) -> Feedback:
    return Feedback(
        kind=event.kind,
        person=event.person,
        plan_id=event.plan_id,
        step=event.step,
        feature=event.feature,
        action=event.action,
        surprise=event.surprise or 0.0,
        id=event.id,
        stamp=event.stamp,
    )
