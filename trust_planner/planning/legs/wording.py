"""What the robot says before a step of a leg: where it is going, and the features."""

from collections.abc import Sequence
from dataclasses import replace

from trust_planner.planning.plan import Step
from trust_planner.planning.request import Request
from trust_planner.scenario.places import destination_of
from trust_planner.scenario.privacy import View, mentions_any
from trust_planner.scenario.scenario import Scenario

MOST_WORDS = 35
"""Of one reason, which then takes about as long to say as the robot takes to pass."""


def with_leg_sentences(
    scenario: Scenario, public: View, steps: Sequence[Step], request: Request
) -> list[Step]:
    """Each watcher is told the stop once. Another place is named only if it is a step away."""
    descriptions = {feature.name: feature.description for feature in scenario.features}
    places = [destination_of(scenario.domain, step.action) for step in steps]
    know_the_stop: set[str] = set()
    worded = list(steps)
    for index, step in enumerate(steps):
        if not step.reason_features:
            continue
        hearers = request.watchers_of(step.action)
        stop = "" if know_the_stop.issuperset(hearers) else places[-1]
        know_the_stop.update(hearers)
        avoided = step.expected_action and destination_of(scenario.domain, step.expected_action)
        if avoided in places[index:]:
            avoided = ""
        if request.is_seen_by_stranger(step.action):
            stop = "" if stop in public.hidden_objects else stop
            avoided = "" if avoided in public.hidden_objects else avoided
        told = " ".join(descriptions[name] for name in step.reason_features)
        if avoided and mentions_any(told, scenario, [avoided]):
            avoided = ""
        worded[index] = replace(step, reason=_with_opening(scenario, stop, avoided, told))
    return worded


def _with_opening(scenario: Scenario, stop: str, avoided: str, told: str) -> str:
    """With the fullest opening that leaves it short enough."""
    for opening in (_opening(scenario, stop, avoided), _opening(scenario, stop, "")):
        reason = f"{opening} {told}".strip()
        if len(reason.split()) <= MOST_WORDS:
            return reason
    return told


def _opening(scenario: Scenario, stop: str, avoided: str) -> str:
    if not (stop or avoided):
        return ""
    key = "not_through"
    if stop:
        key = "going_to_not_through" if avoided else "going_to"
    return scenario.language.sentence(
        key, stop=scenario.phrase_of(stop), avoided=scenario.phrase_of(avoided)
    )
