"""The steps that a watcher can tap on, and what they may have expected in place of each."""

from typing import NamedTuple

from trust_planner.belief.belief import Belief
from trust_planner.console.activity import PlanStep
from trust_planner.console.errand import ErrandView
from trust_planner.console.site import Site
from trust_planner.people.plans import FollowedPlan
from trust_planner.people.store import Store
from trust_planner.planning.plan import Expectations
from trust_planner.scenario.legs import Stop
from trust_planner.scenario.privacy import View
from trust_planner.world.route import ScenarioRef, State

_MOST_CHOICES = 4
_STEPS_BEFORE = 2


class StepCard(NamedTuple):
    plan_id: str
    number: int
    words: str
    is_done: bool
    others: list[tuple[str, str]]
    """Each action that they may have expected, and its words."""


def step_cards(
    site: Site, store: Store, errand: ErrandView, view: View, belief: Belief
) -> list[StepCard]:
    """The step under way and the last ones before it, the newest first."""
    activity = errand.activity
    steps = list(activity.trail[-_STEPS_BEFORE:])
    if activity.ahead:
        steps.append(PlanStep(activity.plan_id, activity.steps_done + 1, activity.ahead[0]))
    cards = []
    for step in reversed(steps):
        plan = store.plans.find(step.plan_id)
        if plan is None or plan.at_step(step.number) is None:
            continue
        choice = choice_at(plan, step.number)
        expectations = site.expectations(*choice) if choice else None
        others = other_choices(expectations, step.action, view, belief) if expectations else []
        say = view.scenario.say
        is_done = step in activity.trail
        worded = [(other, say(other)) for other in others]
        cards.append(StepCard(plan.id, step.number, say(step.action), is_done, worded))
    return cards


def choice_at(plan: FollowedPlan, step: int) -> tuple[ScenarioRef, State, Stop | None] | None:
    """What a watcher's expectations depend on. None by legs, for a step that is no move."""
    at_step = plan.at_step(step)
    stop = plan.stop_at(step)
    if at_step is None or stop == frozenset():
        return None
    return plan.route.ref, at_step[0], stop


def other_choices(expectations: Expectations, action: str, view: View, belief: Belief) -> list[str]:
    """The likeliest for this person first."""
    table = expectations.table
    is_covered = set(table.features) <= set(belief.features)
    shares = belief.mean(table) if is_covered else table.values.mean(0)
    ranked = sorted(zip(-shares, expectations.actions, strict=True))
    others = [other for _, other in ranked if other != action and view.may_name(other)]
    return others[:_MOST_CHOICES]
