"""How watching, telling and feedback move a belief. docs/method.md has the formulas."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.belief.by_model import MAX_TOGETHER, ByModel, Floats

REVIVAL = 0.01
"""The weight spread over all models before `expected` and `surprise`, so that none stays out."""


@dataclass(frozen=True, eq=False)
class BeliefSettings:
    """The part of a scenario that beliefs depend on. A `likelihood` is L(m, s, a)."""

    domain: str
    prior: Belief
    adoption: float
    openness: float
    noise: float
    slip: float
    half_life: float | None = None

    def watched(self, belief: Belief, likelihood: ByModel, applicable: int) -> Belief:
        rates = self.adoption, self.openness, self.noise
        return _moved(belief, likelihood, lambda b, x: after_watching(b, x, applicable or 1, rates))

    def told(self, belief: Belief, features: Iterable[str]) -> Belief:
        return belief.told(features, self.slip)

    def expected(self, belief: Belief, likelihood: ByModel, choices: int) -> Belief:
        """The person says that they expected this action, one of so many."""
        chances = (1 - self.slip) * likelihood.values + self.slip / choices
        return _moved(belief, likelihood._replace(values=chances), _after_feedback)

    def surprised(self, belief: Belief, likelihood: ByModel, surprise: float) -> Belief:
        agreement = surprise * (1 - likelihood.values) + (1 - surprise) * likelihood.values
        chances = (1 - self.slip) * agreement + self.slip / 2
        return _moved(belief, likelihood._replace(values=chances), _after_feedback)

    def faded(self, belief: Belief, days: int) -> Belief:
        """After so many whole days, on its way back to the prior."""
        if self.half_life is None or days < 1:
            return belief
        kept, features = 0.5 ** (days / self.half_life), belief.features
        parts = belief.parts if len(features) > MAX_TOGETHER else [belief.gathered(features)[0]]
        mixed = (ByModel(own, kept * b + (1 - kept) * self.prior.over(own)) for own, b in parts)
        return Belief.of_parts(features, mixed)


def after_watching(
    weights: Floats, likelihood: Floats, applicable: int, rates: tuple[float, float, float]
) -> Floats:
    """Eq. 11, for a step that is one of |A| = applicable. The search compiles this function."""
    adoption, openness, noise = rates
    evidence = (1 - noise) * likelihood + noise / applicable
    fit = ((1 - openness) * weights + openness / len(weights)) * evidence
    total = fit.sum()
    if total == 0:
        fit, total = evidence, evidence.sum()
    if total == 0:
        return weights.copy()
    moved: Floats = (1 - adoption) * weights + adoption * (fit / total)
    return moved


def chance_of_all(belief: Belief, likelihoods: Iterable[ByModel]) -> float:
    """Σ b(m)·Π L(m), by Bayes' rule a step at a time, so that the parts stay small."""
    chance = 1.0
    for likelihood in likelihoods:
        if not (chance := chance * belief.mean(likelihood)):
            break
        belief = _moved(belief, likelihood, lambda b, x: b * x / np.sum(b * x))
    return float(chance)


def is_misled(before: float, after: float) -> bool:
    """Whether a feature's chance has fallen so that it needs a correction."""
    return after < min(0.5, before - 0.01) - 1e-9  # an even chance is not a rounding away


def misled(before: Sequence[Belief], after: Sequence[Belief]) -> tuple[str, ...]:
    """The features about which any of the watchers was misled."""
    chances = [(first.knows, last.knows) for first, last in zip(before, after, strict=True)]
    features = before[0].features if before else ()
    return tuple(it for it in features if any(is_misled(a[it], b[it]) for a, b in chances))


def _after_feedback(weights: Floats, chances: Floats) -> Floats:
    """Bayes' rule, for feedback that has these chances."""
    fit: Floats = ((1 - REVIVAL) * weights + REVIVAL / len(weights)) * chances
    return fit / float(fit.sum())


def _moved(belief: Belief, evidence: ByModel, rule: Callable[[Floats, Floats], Floats]) -> Belief:
    """Apply a rule for all models to the part that the evidence is about."""
    (features, weights), others = belief.gathered(evidence.features)
    values = evidence.over(features)
    if not others:
        return Belief.of_parts(belief.features, [ByModel(features, rule(weights, values))])
    # A rule may spread weight over all models. A feature that nobody knows shows how much.
    unaware, aware = rule(np.append(weights, 0 * weights), np.tile(values, 2)).reshape(2, -1)
    spread = 2 * aware.sum()
    if spread and len(belief.features) <= MAX_TOGETHER:
        return _moved(belief, ByModel(belief.features, evidence.over(belief.features)), rule)
    if spread:
        others = [ByModel(own, (1 - spread) * b + spread / len(b)) for own, b in others]
    return Belief.of_parts(belief.features, [*others, ByModel(features, unaware + aware)])
