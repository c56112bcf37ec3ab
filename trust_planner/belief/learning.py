"""How watching, telling and feedback move a belief. docs/method.md has the formulas."""

from collections.abc import Iterable
from dataclasses import dataclass

from trust_planner.belief.belief import Belief, Floats

REVIVAL = 0.01
"""The weight spread over all models before `expected` and `surprise`, so that none stays out."""


@dataclass(frozen=True, eq=False)
class BeliefSettings:
    """The part of a scenario that beliefs depend on. A `likelihood` is L(m, s, a), by model."""

    domain: str
    prior: Belief
    adoption: float
    openness: float
    noise: float
    slip: float

    def watched(self, belief: Belief, likelihood: Floats, applicable: int) -> Belief:
        rates = self.adoption, self.openness, self.noise
        weights = after_watching(belief.weights, likelihood, applicable or 1, rates)
        return Belief(belief.features, weights)

    def told(self, belief: Belief, features: Iterable[str]) -> Belief:
        return belief.told(features, self.slip)

    def expected(self, belief: Belief, likelihood: Floats, choices: int) -> Belief:
        """The person says that they expected this action, one of so many."""
        return _weighed(belief, (1 - self.slip) * likelihood + self.slip / choices)

    def surprised(self, belief: Belief, likelihood: Floats, surprise: float) -> Belief:
        agreement = surprise * (1 - likelihood) + (1 - surprise) * likelihood
        return _weighed(belief, (1 - self.slip) * agreement + self.slip / 2)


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


def misled(before: Belief, after: Belief) -> tuple[str, ...]:
    """The features whose chance has fallen by more than 0.01, to under 0.5."""
    first = before.knows
    return tuple(name for name, last in after.knows.items() if last < min(0.5, first[name] - 0.01))


def _weighed(belief: Belief, chances: Floats) -> Belief:
    """Bayes' rule, for feedback that has these chances by model."""
    revived = (1 - REVIVAL) * belief.weights + REVIVAL / len(chances)
    return Belief(belief.features, revived * chances)
