"""People's events as flat arrays, so that a fit can replay them thousands of times.

A track is one person's events over a few features. A person has as many as cover their answers.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from trust_planner.belief.belief import Belief, move_weight
from trust_planner.belief.by_model import ByModel, Floats, projection
from trust_planner.belief.learning import (
    Rates,
    after_fading,
    after_feedback,
    after_proof,
    after_watching,
    agreement,
    answer_chances,
)
from trust_planner.belief.mind import Mind
from trust_planner.people.events import WATCHED, Event, time_in
from trust_planner.people.fading import replay, whole_days
from trust_planner.planning.kernels.compiled import Ints, Records, allocating_kernel, records

MOST_TOGETHER = 7

_BEGINS, _WATCHES, _SAYS, _KNOWS, _FADES = range(5)
# `first` is a place in the values, a set of features or a bit. `answer` is -1 if it is not scored.
_STEP = records(kind=np.int64, first=np.int64, amount=np.int64, answer=np.int64)


class Tracks(NamedTuple):
    steps: Records
    values: Floats
    features: list[tuple[str, ...]]
    """Each set of features that some track is over."""
    people: Ints
    """By answer: whose it is."""

    def chances(self, prior: Belief, rates: Rates, slip: float, half_life: float) -> Floats:
        """The chance of each answer, by all that came before it."""
        priors = np.zeros((len(self.features), 2**MOST_TOGETHER))
        for row, features in zip(priors, self.features, strict=True):
            row[: 2 ** len(features)] = prior.over(features)
        chances = np.empty(len(self.people))
        _replay(self.steps, self.values, priors, rates, (slip, half_life), chances)
        return chances


def tracks_of(people: Iterable[Sequence[Event]], features: tuple[str, ...]) -> Tracks:
    """Only those who have answered something are in it."""
    steps: list[tuple[int, int, int, int]] = []
    values: list[Floats] = [np.empty(0)]
    numbers: dict[tuple[str, ...], int] = {}
    whose: list[int] = []
    size = 0
    for events in people:
        if not any(_is_answer(event, features) for event in events):
            continue
        person = whose[-1] + 1 if whose else 0
        stored = _stored_beliefs(events, features)
        times = [time_in(event.sort_key) for event in events]
        for place, own in enumerate(_feature_sets(events, features)):
            steps.append((_BEGINS, numbers.setdefault(own, len(numbers)), 2 ** len(own), -1))
            for index, event in enumerate(events):
                if index and (days := whole_days(times[index - 1], times[index])):
                    steps.append((_FADES, 0, days, -1))
                is_scored = event.feature in own if event.feature else not place
                answer = len(whose) if is_scored and _is_answer(event, features) else -1
                whose += [person] * (answer >= 0)
                if event.likelihood is None:
                    if event.feature in own:
                        steps.append((_KNOWS, own.index(event.feature), bool(event.answer), answer))
                    continue
                row = _over(event.likelihood, own, stored[index])
                if event.kind == WATCHED:
                    steps.append((_WATCHES, size, event.choices, -1))
                    against = event.reluctance or ByModel((), np.zeros(1))
                    row = np.append(row, _over(against, own, stored[index]))
                elif event.surprise is None:
                    steps.append((_SAYS, size, event.choices, answer))
                else:
                    steps.append((_SAYS, size, 2, answer))
                    row = agreement(row, event.surprise)
                values.append(row)
                size += len(row)
    return Tracks(np.array(steps, _STEP), np.concatenate(values), [*numbers], np.array(whose, int))


def _is_answer(event: Event, features: tuple[str, ...]) -> bool:
    return (
        event.feature in features
        if event.kind == "knows"
        else event.kind in ("expected", "surprise")
    )


def _feature_sets(events: Sequence[Event], features: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """First those that the person's steps were most about, then the others that they answered."""
    met = Counter(name for it in events if it.likelihood for name in it.likelihood.features)
    ranked = sorted(features, key=lambda name: -met[name])
    asked = {event.feature for event in events if event.kind == "knows"}
    ranked[MOST_TOGETHER:] = (name for name in ranked[MOST_TOGETHER:] if name in asked)
    for first in range(0, max(1, len(ranked)), MOST_TOGETHER):
        yield tuple(name for name in features if name in ranked[first : first + MOST_TOGETHER])


def _stored_beliefs(events: Sequence[Event], features: tuple[str, ...]) -> list[Belief]:
    """Before each event, for the features that a track leaves out."""
    if len(features) <= MOST_TOGETHER and all(
        it.context.prior.features == features for it in events
    ):
        return [event.context.prior for event in events]  # none is left out
    return [before.belief(event.context.prior) for event, before, _ in replay(events, Mind())]


def _over(table: ByModel, features: tuple[str, ...], belief: Belief) -> Floats:
    """By model of these features, with its others averaged out by the belief."""
    others = tuple(name for name in table.features if name not in features)
    if others:
        weights = belief.over(others)[projection(table.features, others)]
        table = table._replace(values=table.values * weights).summed_to(features)
    return table.over(features)


@allocating_kernel
def _replay(
    steps: Records,
    values: Floats,
    priors: Floats,
    rates: Rates,
    others: tuple[float, float],
    out: Floats,
) -> None:
    slip, half_life = others
    weights = prior = priors[0].copy()
    for step in steps:
        size = len(weights)
        chance = 0.0
        if step.kind == _BEGINS:
            prior = priors[step.first, : step.amount].copy()
            weights = prior.copy()
        elif step.kind == _FADES:
            weights = after_fading(weights, prior, step.amount / half_life)
        elif step.kind == _WATCHES:
            own = values[step.first : step.first + 2 * size]
            weights = after_proof(weights, own[size:], rates[3])
            weights = after_watching(weights, own[:size], step.amount, rates)
        elif step.kind == _SAYS:
            chances = answer_chances(values[step.first : step.first + size], step.amount, slip)
            chance = (weights * chances).sum()
            weights = after_feedback(weights, chances)
        else:
            for model in range(size):
                chance += weights[model] * (
                    1 - slip if model >> step.first & 1 == step.amount else slip
                )
            move_weight(weights, step.first, step.amount == 1, slip)
        if step.answer >= 0:
            out[step.answer] = chance
