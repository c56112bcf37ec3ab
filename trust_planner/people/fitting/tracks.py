"""People's events as flat arrays, so that a fit can replay them thousands of times.

A *track* is one person's events over a few features. A person has as many as cover their answers.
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

# What an instruction does, and what its `first` and its `amount` are then.
_BEGIN_TRACK = 0  # the number of its set of features; how many models that has
_WATCH = 1  # where L starts in the values, with the reluctance after it; |A|
_ANSWER_ABOUT_STEP = 2  # where the meant answer's chances start in the values; how many choices
_ANSWER_ABOUT_FEATURE = 3  # the feature's bit; 1 for yes
_FADE = 4  # nothing; whole days
_INSTRUCTION = records(kind=np.int64, first=np.int64, amount=np.int64, answer=np.int64)
_NOT_SCORED = -1
_NO_RELUCTANCE = ByModel((), np.zeros(1))


class Tracks(NamedTuple):
    instructions: Records
    values: Floats
    features: list[tuple[str, ...]]
    """Each set of features that some track is over."""
    people: Ints
    """By answer: the number of the person who gave it. Their answers are in the order given."""

    def chances(self, prior: Belief, rates: Rates, slip: float, half_life: float) -> Floats:
        """The chance of each answer, by all that came before it."""
        priors = np.zeros((len(self.features), 2**MOST_TOGETHER))
        for row, features in zip(priors, self.features, strict=True):
            row[: 2 ** len(features)] = prior.over(features)
        chances = np.empty(len(self.people))
        _replay(self.instructions, self.values, priors, rates, slip, half_life, chances)
        return chances


def tracks_of(people: Iterable[Sequence[Event]], features: tuple[str, ...]) -> Tracks:
    """Only those who have answered something are in it."""
    builder = _TracksBuilder(features)
    for events in people:
        builder.add_person(events)
    return builder.tracks()


class _TracksBuilder:
    def __init__(self, features: tuple[str, ...]) -> None:
        self._features = features
        self._instructions: list[tuple[int, int, int, int]] = []
        self._values: list[Floats] = [np.empty(0)]
        self._value_count = 0
        self._feature_sets: dict[tuple[str, ...], int] = {}
        self._people: list[int] = []

    def tracks(self) -> Tracks:
        return Tracks(
            np.array(self._instructions, _INSTRUCTION),
            np.concatenate(self._values),
            list(self._feature_sets),
            np.array(self._people, int),
        )

    def add_person(self, events: Sequence[Event]) -> None:
        answering = [index for index, event in enumerate(events) if self._is_answer(event)]
        if not answering:
            return
        answers = {index: number for number, index in enumerate(answering, len(self._people))}
        person = self._people[-1] + 1 if self._people else 0
        self._people += [person] * len(answers)
        beliefs = _stored_beliefs(events, self._features)
        times = [time_in(event.sort_key) for event in events]
        for track, followed in enumerate(_feature_sets(events, self._features)):
            number = self._feature_sets.setdefault(followed, len(self._feature_sets))
            self._instructions.append((_BEGIN_TRACK, number, 2 ** len(followed), _NOT_SCORED))
            for index, event in enumerate(events):
                if index and (days := whole_days(times[index - 1], times[index])):
                    self._instructions.append((_FADE, 0, days, _NOT_SCORED))
                # An answer about a step is scored by the first track alone.
                is_scored = event.feature in followed if event.feature else track == 0
                answer = answers.get(index, _NOT_SCORED) if is_scored else _NOT_SCORED
                self._add_event(event, followed, beliefs[index], answer)

    def _add_event(
        self, event: Event, followed: tuple[str, ...], belief: Belief, answer: int
    ) -> None:
        if event.likelihood is None:
            if event.feature in followed:
                bit = followed.index(event.feature)
                self._instructions.append((_ANSWER_ABOUT_FEATURE, bit, bool(event.answer), answer))
            return
        values = _over(event.likelihood, followed, belief)
        if event.kind == WATCHED:
            self._instructions.append((_WATCH, self._value_count, event.choices, _NOT_SCORED))
            values = np.append(values, _over(event.reluctance or _NO_RELUCTANCE, followed, belief))
        elif event.surprise is None:
            self._instructions.append(
                (_ANSWER_ABOUT_STEP, self._value_count, event.choices, answer)
            )
        else:
            self._instructions.append((_ANSWER_ABOUT_STEP, self._value_count, 2, answer))
            values = agreement(values, event.surprise)
        self._values.append(values)
        self._value_count += len(values)

    def _is_answer(self, event: Event) -> bool:
        if event.kind == "knows":
            return event.feature in self._features
        return event.kind in ("expected", "surprise")


def _feature_sets(events: Sequence[Event], features: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """First those that the person's steps were most about, then the others that they answered."""
    tables = [event.likelihood for event in events if event.likelihood]
    steps_about = Counter(name for table in tables for name in table.features)
    asked = {event.feature for event in events if event.kind == "knows"}
    ranked = sorted(features, key=lambda name: -steps_about[name])
    ranked[MOST_TOGETHER:] = [name for name in ranked[MOST_TOGETHER:] if name in asked]
    for first in range(0, max(1, len(ranked)), MOST_TOGETHER):
        chosen = ranked[first : first + MOST_TOGETHER]
        yield tuple(name for name in features if name in chosen)


def _stored_beliefs(events: Sequence[Event], features: tuple[str, ...]) -> list[Belief]:
    """Before each event, for the features that a track leaves out."""
    have_no_others = all(event.context.prior.features == features for event in events)
    if len(features) <= MOST_TOGETHER and have_no_others:
        return [event.context.prior for event in events]  # none is left out, so any will do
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
    instructions: Records,
    values: Floats,
    priors: Floats,
    rates: Rates,
    slip: float,
    half_life: float,
    chances: Floats,
) -> None:
    proof = rates[3]
    prior = priors[0].copy()
    weights = prior.copy()
    for instruction in instructions:
        first = instruction.first
        amount = instruction.amount
        size = len(weights)
        chance = 0.0
        if instruction.kind == _BEGIN_TRACK:
            prior = priors[first, :amount].copy()
            weights = prior.copy()
        elif instruction.kind == _FADE:
            weights = after_fading(weights, prior, amount / half_life)
        elif instruction.kind == _WATCH:
            weights = after_proof(weights, values[first + size : first + 2 * size], proof)
            weights = after_watching(weights, values[first : first + size], amount, rates)
        elif instruction.kind == _ANSWER_ABOUT_STEP:
            by_model = answer_chances(values[first : first + size], amount, slip)
            chance = (weights * by_model).sum()
            weights = after_feedback(weights, by_model)
        else:
            for model in range(size):
                agrees = (model >> first) & 1 == amount
                chance += weights[model] * (1 - slip if agrees else slip)
            move_weight(weights, first, amount == 1, slip)
        if instruction.answer != _NOT_SCORED:
            chances[instruction.answer] = chance
