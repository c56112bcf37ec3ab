"""What the robot says before a step of a leg: where it is going, and the features."""

from collections.abc import Sequence
from dataclasses import replace

from trust_planner.planning.plan import Step
from trust_planner.planning.request import Request
from trust_planner.scenario.places import destination_of
from trust_planner.scenario.privacy import View
from trust_planner.scenario.scenario import Scenario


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
        sentences = [_opening(scenario, stop, avoided)]
        sentences += [descriptions[name] for name in step.reason_features]
        worded[index] = replace(step, reason=" ".join(filter(None, sentences)))
    return worded


def _opening(scenario: Scenario, stop: str, avoided: str) -> str:
    stop_phrase = scenario.phrases.get(stop, stop)
    avoided_phrase = scenario.phrases.get(avoided, avoided)
    if stop and avoided:
        return f"I am going to {stop_phrase}, but not through {avoided_phrase}."
    if stop:
        return f"I am going to {stop_phrase}."
    return f"I am not going through {avoided_phrase}." if avoided else ""
