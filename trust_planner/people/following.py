"""Turning one message into events, and moving its plan on."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from trust_planner.belief.belief import Floats
from trust_planner.belief.learning import BeliefSettings
from trust_planner.errors import InputError, TrustPlannerError, suggest
from trust_planner.people.events import WATCHED, Event, place_at_step, place_of
from trust_planner.people.messages import Feedback, Observation
from trust_planner.people.plans import FollowedPlan, Move, State, World
from trust_planner.people.store import Store
from trust_planner.planning.plan import Expectations
from trust_planner.scenario.pddl import action_text

MAX_STEPS = 10_000


class Sight(NamedTuple):
    """What a person may expect in one state."""

    context: BeliefSettings
    expectations: Expectations

    def likelihood(self, action: str) -> Floats:
        actions, table = self.expectations.actions, self.expectations.likelihood
        return table[:, actions.index(action)] if action in actions else np.zeros(len(table))


class Oracle(Protocol):
    """Answers what only a scenario knows. Any method may raise `NotYetError`."""

    def context(self, scenario: str, world: World | None, feature: str) -> BeliefSettings:
        """Of the named scenario, or else of the world, or else of one that has the feature."""

    def sight(self, world: World, state: State) -> Sight: ...

    def move(self, world: World, state: State, action: str) -> Move: ...


class NotYetError(Exception):
    """The answer is being worked out: try the message again once `question` has one."""

    def __init__(self, question: object) -> None:
        self.question = question


class EarlyStepError(Exception):
    """A step before this one has not been observed."""


@dataclass
class Follower:
    """Each method asks the oracle all that it needs before it writes, so it can be tried again."""

    store: Store
    oracle: Oracle

    def hear(self, feedback: Feedback) -> None:
        plan = self.store.plans.get(feedback.plan_id) if feedback.plan_id else None
        person = feedback.person or (plan.person if plan else "")
        if self.store.log.has_feedback(person, feedback.id):
            return
        if plan and feedback.kind in ("expected", "surprise"):
            event = self._about_step(replace(feedback, person=person), plan)
        else:
            event = self._about_feature(replace(feedback, person=person), plan)
        self.store.log.add(event)

    def see(self, seen: Observation) -> list[TrustPlannerError]:
        """Follow a step. Return what went wrong for those who watched: the plan moves on anyway."""
        plan = self.store.plans.get(seen.plan_id)
        if seen.step <= len(plan.done):
            return []
        if plan.closed:
            raise InputError(f"plan '{plan.id}' takes no step {seen.step}: {plan.closed}.")
        if seen.step > MAX_STEPS:
            raise InputError(f"step {seen.step} is past the limit of {MAX_STEPS:,} in a plan.")
        if seen.step > len(plan.done) + 1:
            raise EarlyStepError
        after = plan.advanced(self._move(plan, seen), seen.stamp)
        events, problems = [], []
        try:
            events = self._watched(seen, plan, after)
        except TrustPlannerError as error:
            problems.append(error)
        # Feedback that came before its step now moves to the step's own time, state and action.
        early = self.store.log.feedback_about(plan.id, seen.step)
        for event in early:
            try:
                events.append(self._about_step(_feedback_in(event), after))
            except TrustPlannerError as error:
                problems.append(error)
        self.store.plans.update(after)
        for event in early:
            self.store.log.remove(event)
        for event in events:
            try:
                self.store.log.add(event)
            except InputError as error:
                problems.append(error)
        return problems

    def _move(self, plan: FollowedPlan, seen: Observation) -> Move:
        planned = plan.course.moves[seen.step - 1 : seen.step]
        if not (planned or seen.action.strip()):
            raise InputError(f"plan '{plan.id}' has no step {seen.step}. Name the action.")
        action = action_text(seen.action) if seen.action.strip() else planned[0].action
        if planned and action == planned[0].action and plan.on_course:
            return planned[0]
        return self.oracle.move(plan.course.world, plan.state, action)

    def _watched(self, seen: Observation, plan: FollowedPlan, after: FollowedPlan) -> list[Event]:
        if seen.unseen:
            return []
        sight, action = self.oracle.sight(plan.course.world, plan.state), after.done[-1].action
        return [
            Event(
                person=person,
                id=f"{plan.id}/{seen.step}",
                kind=WATCHED,
                stamp=seen.stamp,
                place=place_at_step(after.stamps[-1], plan.id, seen.step),
                context=sight.context,
                plan_id=plan.id,
                step=seen.step,
                action=action,
                likelihood=sight.likelihood(action),
                choices=max(1, len(sight.expectations.applicable)),
            )
            for person in seen.people or (plan.person,)
        ]

    def _about_feature(self, feedback: Feedback, plan: FollowedPlan | None) -> Event:
        world = plan.course.world if plan else None
        context = self.oracle.context(feedback.scenario, world, feedback.feature)
        if feedback.feature not in context.prior.features:
            hint = suggest(feedback.feature, context.prior.features)
            raise InputError(f"unknown feature '{feedback.feature}'. {hint}")
        return Event(
            person=feedback.person,
            id=feedback.id,
            kind=feedback.kind,
            stamp=feedback.stamp,
            place=place_of(feedback.stamp, feedback.id),
            context=context,
            plan_id=feedback.plan_id,
            feature=feedback.feature,
            answer=feedback.kind == "told" or feedback.answer,
        )

    def _about_step(self, feedback: Feedback, plan: FollowedPlan) -> Event:
        step = feedback.step
        if (site := plan.site(step)) is None:
            raise InputError(f"plan '{plan.id}' has no step {step}.")
        state, action = site
        sight = self.oracle.sight(plan.course.world, state)
        allowed = sight.expectations.actions
        if feedback.kind == "expected" and (action := action_text(feedback.action)) not in allowed:
            hint = suggest(action, allowed)
            raise InputError(f"nobody can expect {action} at step {step} of that plan. {hint}")
        stamp = plan.stamps[step] if step <= len(plan.done) else feedback.stamp
        return Event(
            person=feedback.person,
            id=feedback.id,
            kind=feedback.kind,
            stamp=feedback.stamp,
            place=place_at_step(stamp, plan.id, step, place_of(feedback.stamp, feedback.id)),
            context=sight.context,
            plan_id=plan.id,
            step=step,
            action=action,
            surprise=feedback.surprise if feedback.kind == "surprise" else None,
            likelihood=sight.likelihood(action),
            choices=len(allowed),
        )


def _feedback_in(event: Event) -> Feedback:
    fields = "kind", "person", "plan_id", "step", "action", "id", "stamp"
    return Feedback(
        surprise=event.surprise or 0.0, **{name: getattr(event, name) for name in fields}
    )
