"""Why the robot does what a person does not expect, in words that would change their mind."""

from dataclasses import replace
from itertools import count

import numpy as np

from trust_planner.belief.belief import Belief, Floats
from trust_planner.belief.mind import marginal
from trust_planner.planning.kernels.prefixes import TIE
from trust_planner.planning.plan import Expectations, Step
from trust_planner.scenario.scenario import Scenario

SURPRISING = 0.5


def with_reason(step: Step, expectations: Expectations, belief: Belief, scenario: Scenario) -> Step:
    """The step, with its reason if it is surprising and another action is more expected."""
    if step.action not in expectations.actions:
        return replace(step, reason="This step changes nothing.")
    own, likelihood = expectations.actions.index(step.action), expectations.likelihood
    expected = belief.mean(likelihood)
    if expected[own] >= SURPRISING or _is_most_expected(expected, own):
        return step
    rival = int(np.argmax(expected >= expected.max() - TIE))
    expected_action = expectations.actions[rival] if expected[rival] > 0 else ""
    opening = "You may think that I cannot reach my goal from here."
    if expected_action:
        opening = f"You may expect me to {scenario.say(expected_action)}."
    bits = _smallest_telling(belief, likelihood, own, scenario.settings.slip)
    features = [scenario.features[bit] for bit in bits]
    sentences = [feature.description for feature in features] or [
        _plainly(likelihood[-1], own, rival)
    ]
    return replace(
        step,
        expected_action=expected_action,
        reason=" ".join([opening, *sentences]),
        reason_features=tuple(feature.name for feature in features),
    )


def _is_most_expected(expected: Floats, own: int) -> bool:
    return bool(expected[own] > 0 and expected[own] >= expected.max() - TIE)


def _smallest_telling(belief: Belief, likelihood: Floats, own: int, slip: float) -> list[int]:
    """The fewest features whose telling makes the action the most expected; the first such set."""
    # Only the features that change something here are worth trying.
    halves = (likelihood.reshape(-1, 2, 2**bit * likelihood.shape[1]) for bit in count())
    bits = [
        bit
        for bit, own in zip(range(len(belief.features)), halves, strict=False)
        if np.abs(own[:, 0] - own[:, 1]).max() > 1e-13
    ]
    names = tuple(belief.features[bit] for bit in bits)
    likelihood = likelihood[np.arange(len(likelihood)) & ~sum(1 << bit for bit in bits) == 0]
    sets: list[tuple[tuple[int, ...], Belief]] = (
        [((), marginal(belief, names))] if likelihood[:, own].any() else []
    )
    while sets:
        larger = []
        for told, before in sets:
            for index in range(told[-1] + 1 if told else 0, len(names)):
                after = before.answered(names[index], True, slip)
                if _is_most_expected(after.mean(likelihood), own):
                    return [bits[place] for place in (*told, index)]
                larger.append(((*told, index), after))
        sets = larger
    return []


def _plainly(true_likelihood: Floats, own: int, rival: int) -> str:
    """What can truly be said where no telling helps, from the robot's own model."""
    mine, theirs = true_likelihood[own], true_likelihood[rival]
    if mine == 0:
        return "This is not my cheapest way, and nothing that I could tell you would make it so."
    if abs(mine - theirs) <= TIE:
        return "Both ways are equally good."
    if mine < theirs:
        return "That would work too: I chose another of several good ways."
    return (
        "This way suits me better, but nothing that I could tell you would lead you to expect it."
    )
