"""Several plans' steps for a page: which they share, and what a person learns along each."""

from collections.abc import Mapping
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from trust_planner.planning.plan import Plan, Step, mean_chances
from trust_planner.planning.planner import Planner
from trust_planner.planning.scoring.reasons import SURPRISING
from trust_planner.planning.scoring.scores import watch


class StepGroup(NamedTuple):
    """Steps in a row, with their numbers."""

    differs: bool
    is_folded: bool
    steps: list[tuple[int, Step]]


class Learned(NamedTuple):
    """The chances at one moment, and the features that were told just before it."""

    knows: dict[str, float]
    told: tuple[str, ...] = ()


def step_groups(plans: Mapping[str, Plan], chosen: str) -> dict[str, list[StepGroup]]:
    """A step is shared if every plan has it there. Those without words or surprise are folded."""
    places = {name: _matches(plans[chosen], plan) for name, plan in plans.items()}
    everywhere = set.intersection(*map(set, places.values()))
    return {
        name: _groups(plan, {places[name][place] for place in everywhere})
        for name, plan in plans.items()
    }


def learning_along(plan: Plan, planner: Planner) -> list[Learned]:
    """At first, after each step and after the corrections, if all the plan's words are said."""
    scenario = planner.scenario
    slip = planner.settings.slip

    def told(knows: dict[str, float], features: tuple[str, ...]) -> dict[str, float]:
        return knows | {name: 1 - slip * (1 - knows[name]) for name in features}

    first = plan.knows_before  # which is after the statements
    first |= {name: max(0, 1 - (1 - first[name]) / slip) for name in plan.statement_features}
    chances = [step.knows or first for step in plan.steps]
    if plan.strategy != "spoken" and any(step.reason_features for step in plan.steps):
        if plan.quality == "estimated":  # too large to work out again: the words alone count
            for index, step in enumerate(plan.steps):
                chances[index:] = [told(knows, step.reason_features) for knows in chances[index:]]
        else:
            expected = list(map(planner.expectations, scenario.walk(plan.actions, plan.start)[:-1]))
            seen = watch(plan.steps, expected, plan.beliefs_before, scenario.learning)
            chances = [mean_chances(sighting.after) for sighting in seen]
    moments = [Learned(first)]
    for number, (step, knows) in enumerate(zip(plan.steps, chances, strict=True)):
        opening = () if number else plan.statement_features
        moments.append(Learned(knows, opening + step.reason_features))
    if corrected := plan.correction_features:
        moments.append(Learned(told(moments[-1].knows, corrected), corrected))
    return moments


def _matches(plan: Plan, other: Plan) -> dict[int, int]:
    blocks = SequenceMatcher(None, plan.actions, other.actions, False).get_matching_blocks()
    return {
        start + offset: theirs + offset for start, theirs, size in blocks for offset in range(size)
    }


def _groups(plan: Plan, shared: set[int]) -> list[StepGroup]:
    def kind(numbered: tuple[int, Step]) -> tuple[bool, bool]:
        number, step = numbered
        is_surprising = step.expectedness is not None and step.expectedness < SURPRISING
        differs = number - 1 not in shared
        is_uneventful = not (step.reason or is_surprising)
        return differs, is_uneventful

    groups = []
    for (differs, is_uneventful), members in groupby(enumerate(plan.steps, 1), kind):
        steps = list(members)
        is_folded = is_uneventful and not differs and len(steps) > 1
        groups.append(StepGroup(differs, is_folded, steps))
    return groups
