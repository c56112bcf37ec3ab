"""Why the robot does what a person does not expect, in words that would change their mind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from operator import itemgetter

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.belief.by_model import ByModel, Floats
from trust_planner.planning.kernels.prefixes import TIE
from trust_planner.planning.kernels.watchers import LEAST_GAIN
from trust_planner.planning.plan import Expectations, Step
from trust_planner.planning.scoring.differences import Difference
from trust_planner.scenario.scenario import Scenario
from trust_planner.scenario.settings import Settings

SURPRISING = 0.5
_MOST_WORK = 2**23  # in models, over all the sets of features that are tried

FindDifference = Callable[[str, Sequence[str]], Difference | None]
"""Where a feature shows, to someone who lacks it and some others."""


def with_reason(
    step: Step,
    expectations: Expectations,
    beliefs: Sequence[Belief],
    scenario: Scenario,
    find_difference: FindDifference,
) -> Step:
    """What a silent robot would answer, if the step is surprising and another is more expected."""
    language = scenario.language
    if step.action not in expectations.actions:
        return replace(step, reason=language.sentence("changes_nothing"))
    if (step.expectedness or 0) >= SURPRISING:
        return step
    taken = expectations.actions.index(step.action)
    expected = np.mean([belief.mean(expectations.table) for belief in beliefs], axis=0)
    if expected[taken] >= SURPRISING or _is_most_expected(expected, taken):
        return step
    table = expectations.table.trimmed()
    rival = _rival(expected)
    # Where no words make the step the favourite, some may still say what is wrong with that one.
    ruled_out = table.values[-1, rival] < expected[rival] - LEAST_GAIN
    features: tuple[str, ...] = ()
    second_best: tuple[str, ...] = ()
    for told, after in _tellings(_mean(beliefs, table), table, scenario.settings.slip):
        if _is_most_expected(after, taken):
            features = told
            break
        if ruled_out and not second_best and after[rival] < max(after[taken], 2 * LEAST_GAIN):
            second_best = told
    step = replace(step, reason_features=features or second_best)
    if step.reason_features:
        return with_sentences(step, expectations, beliefs, scenario, find_difference)
    action = expectations.actions[rival] if expected[rival] > 0 else ""
    opening = language.sentence("may_think_stuck")
    if action:
        opening = language.sentence("may_expect", action=scenario.say(action))
    reason = f"{opening} {language.sentence(_plainly(table.values[-1], taken, rival))}"
    return replace(step, expected_action=action, reason=reason)


def with_sentences(
    step: Step,
    expectations: Expectations,
    beliefs: Sequence[Belief],
    scenario: Scenario,
    find_difference: FindDifference,
) -> Step:
    """The step with its `reason_features` in words, each after the action where it shows."""
    if not step.reason_features:
        return step
    table = expectations.table
    slip = scenario.settings.slip
    belief = _mean(beliefs, table)
    likelihood = expectations.of(step.action)
    descriptions = {feature.name: feature.description for feature in scenario.features}
    by_opening: dict[tuple[int, str], list[str]] = {}
    named = []
    for feature in step.reason_features:
        others = belief.told(set(step.reason_features) - {feature}, slip)
        found = find_difference(feature, _lacked_with(feature, others, likelihood))
        by_opening.setdefault(_opening(scenario, found), []).append(descriptions[feature])
        named.append(found.action if found else "")
    sentences = []
    for rank, opening in sorted(by_opening, key=itemgetter(0)):
        sentences += [opening, *by_opening[rank, opening]]
    expected = belief.mean(table)
    rival = expectations.actions[_rival(expected)] if expected.max() > 0 else ""
    return replace(
        step,
        expected_action=rival if rival != step.action else "",
        reason=" ".join(filter(None, sentences)),
        named_actions=tuple(named),
    )


def with_expected_action(
    step: Step,
    expectations: Expectations,
    beliefs: Sequence[Belief],
    scenario: Scenario,
    *_: object,
) -> Step:
    """On a leg, whose sentences are made once it is whole: what the words are said against.

    That is the action whose chance they lower the most.
    """
    if not step.reason_features:
        return step
    table = expectations.table
    belief = _mean(beliefs, table)
    told = belief.told(step.reason_features, scenario.settings.slip)
    lowered = belief.mean(table) - told.mean(table)
    rival = expectations.actions[_rival(lowered)] if lowered.max() >= LEAST_GAIN else ""
    return replace(step, expected_action=rival, named_actions=("",) * len(step.reason_features))


def with_more_words(
    step: Step,
    expectations: Expectations,
    beliefs: Sequence[Belief],
    said: set[str],
    most: float,
    settings: Settings,
) -> Step:
    """With up to so many more of the unsaid features, where they pay on this step alone."""
    table = expectations.of(step.action)
    kept = tuple(name for name in step.reason_features if name in table.features)
    belief = _mean(beliefs, table).told(kept, settings.slip)
    price = max(settings.sentence_price, LEAST_GAIN)
    best = belief.mean(table)
    words = tuple[str, ...]()
    for told, after in _tellings(belief, table, settings.slip):
        if len(told) > most or best + price * len(told) >= table.values.max():
            break
        if said.isdisjoint(told) and after - price * len(told) > best:
            best = after - price * len(told)
            words = told
    return replace(step, reason_features=(*kept, *words))


def _opening(scenario: Scenario, found: Difference | None) -> tuple[int, str]:
    """With its rank: features without an opening come first, and the robot's own steps last."""
    if found is None:
        return 0, ""
    rank, key = (2, "will") if found.is_own else (1, "may_expect")
    return rank, scenario.language.sentence(key, action=scenario.say(found.action))


def _mean(beliefs: Sequence[Belief], table: ByModel) -> Belief:
    return Belief(
        table.features, np.mean([belief.over(table.features) for belief in beliefs], axis=0)
    )


def _rival(expected: Floats) -> int:
    return int(np.argmax(expected >= expected.max() - TIE))


def _is_most_expected(expected: Floats, taken: int) -> bool:
    return bool(expected[taken] > 0 and expected[taken] >= expected.max() - TIE)


def _tellings(
    belief: Belief, table: ByModel, slip: float
) -> Iterator[tuple[tuple[str, ...], Floats]]:
    """Sets of features, the smaller first, each with what is expected once it has been told."""

    def every() -> Iterator[tuple[tuple[str, ...], Floats]]:
        sets = [(tuple[str, ...](), belief)]
        for told, before in sets:
            for name in table.features[table.features.index(told[-1]) + 1 if told else 0 :]:
                sets.append(((*told, name), before.answered(name, True, slip)))
                yield sets[-1][0], sets[-1][1].mean(table)

    return islice(every(), _MOST_WORK // len(table.values))


def _lacked_with(feature: str, belief: Belief, likelihood: ByModel) -> list[str]:
    """What else is unknown in the picture of the robot that this feature puts right the most."""
    weights = ByModel(belief.features, belief.weights).halves(feature)[:, 0]
    halves = ByModel(belief.features, likelihood.over(belief.features)).halves(feature)
    gains = (weights + 1e-9) * (halves[:, 1] - halves[:, 0] + 1e-9)
    model = int(gains.argmax())
    others = (name for name in belief.features if name != feature)
    return [name for bit, name in enumerate(others) if not model >> bit & 1]


def _plainly(true_likelihood: Floats, taken: int, rival: int) -> str:
    """The key of what can truly be said where no telling helps, from the robot's own model."""
    mine = true_likelihood[taken]
    theirs = true_likelihood[rival]
    if mine == 0:
        return "not_cheapest"
    if abs(mine - theirs) <= TIE:
        return "equally_good"
    return "one_of_several" if mine < theirs else "suits_me_better"
