"""A plan's figures: each step's scores, the belief after it, and what must be put right."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

import numpy as np

from trust_planner.planning.belief import after_watching
from trust_planner.planning.outlook import Outlook
from trust_planner.planning.plan import Expectations, Step
from trust_planner.planning.reasons import with_reason
from trust_planner.scenario.belief import Belief, Floats
from trust_planner.scenario.scenario import Scenario
from trust_planner.scenario.settings import Settings


def score_steps(
    steps: Sequence[Step], outlooks: Sequence[Outlook], belief: Belief, scenario: Scenario
) -> tuple[tuple[Step, ...], Belief]:
    """Return the steps with their scores and reasons, and the belief after the last."""
    scored = []
    watched = _watch([step.action for step in steps], outlooks, belief, scenario.settings)
    for step, outlook, (likelihood, weights) in zip(steps, outlooks, watched, strict=False):
        after = Belief(belief.features, weights)
        figures = Step(
            action=step.action,
            cost=step.cost,
            explicability=float(after.weights @ likelihood),  # Eq. 6
            expectedness=float(belief.weights @ likelihood),
            knows=after.knows,
        )
        scored.append(with_reason(figures, outlook.expectations, belief, scenario))
        belief = after
    return tuple(scored), belief


def explicability(
    actions: Sequence[str], outlooks: Sequence[Outlook], belief: Belief, settings: Settings
) -> float:
    """A plan's explicability alone, without its steps' reasons."""
    watched = _watch(actions, outlooks, belief, settings)
    return mean_of(float(weights @ likelihood) for likelihood, weights in watched)


def mean_of(step_scores: Iterable[float]) -> float:
    """The mean over the steps; 1 for the empty plan."""
    return fmean(list(step_scores) or [1.0])


def _watch(
    actions: Sequence[str], outlooks: Sequence[Outlook], belief: Belief, settings: Settings
) -> Iterator[tuple[Floats, Floats]]:
    """For each step, its L by model and the weights after it."""
    weights, learning = belief.weights, (settings.adoption, settings.openness, settings.noise)
    for action, outlook in zip(actions, outlooks, strict=False):
        expectations = outlook.expectations
        likelihood = _column(expectations, expectations.likelihood, action)
        weights = after_watching(weights, likelihood, len(expectations.applicable) or 1, *learning)
        yield likelihood, weights


def misled(before: Belief, after: Belief) -> tuple[str, ...]:
    """The features whose chance a plan lowers by more than 0.01 and leaves under 0.5."""
    first = before.knows
    return tuple(name for name, last in after.knows.items() if last < min(0.5, first[name] - 0.01))


def least_explicability(
    actions: Sequence[str], outlooks: Sequence[Outlook], belief: Belief, settings: Settings
) -> float:
    """A proven lower bound where L is known only between bounds: Eq. 11 on intervals."""
    low = high = belief.weights
    total = 0.0
    for action, outlook in zip(actions, outlooks, strict=False):
        expectations = outlook.expectations
        least, most = (_column(expectations, b, action) for b in (outlook.low, outlook.high))
        slips = settings.noise / len(expectations.applicable)
        small, large = (
            ((1 - settings.openness) * weights + settings.openness / len(weights))
            * ((1 - settings.noise) * likelihood + slips)
            for weights, likelihood in ((low, least), (high, most))
        )
        fit_low, fit_high = np.zeros(len(low)), np.ones(len(low))
        if small.sum() > 0:
            fit_low = small / (small + (large.sum() - large))
            fit_high = large / (large + (small.sum() - small))
        low = (1 - settings.adoption) * low + settings.adoption * fit_low
        high = (1 - settings.adoption) * high + settings.adoption * fit_high
        total += least.min() + low @ (least - least.min())
    return total / len(actions)


def _column(expectations: Expectations, likelihood: Floats, action: str) -> Floats:
    if action not in expectations.actions:
        return np.zeros(len(likelihood))  # idle in every model
    return likelihood[:, expectations.actions.index(action)]
