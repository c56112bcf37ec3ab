"""How watching, telling and feedback move a belief. docs/method.md has the formulas."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.belief.by_model import MAX_TOGETHER, ByModel, Floats

REVIVAL = 0.01
"""The weight spread over all models before `expected` and `surprise`, so that none stays out."""


Rates = tuple[float, float, float, float]
"""α, η, ε and κ."""


class Sight(NamedTuple):
    """One step, as a watcher takes it in."""

    likelihood: ByModel
    applicable: int
    reluctance: ByModel | None = None
    """From 0 to 1: how much the step counts against a model. See `where_unexpected`."""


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
    proof: float = 0.0
    post_priors: Mapping[str, Belief] = field(default_factory=dict)
    """What each of the scenario's posts has in place of `prior`."""

    @property
    def rates(self) -> Rates:
        return self.adoption, self.openness, self.noise, self.proof

    def for_person(self, person: str) -> "BeliefSettings":
        if person not in self.post_priors:
            return self
        return replace(self, prior=self.post_priors[person], post_priors={})

    def watched(self, belief: Belief, sight: Sight) -> Belief:
        if self.proof and sight.reluctance:
            belief = _moved(belief, sight.reluctance, partial(after_proof, proof=self.proof))
        if not (sight.likelihood.features or self.openness):
            return belief  # all models expect the step alike
        rule = partial(after_watching, applicable=sight.applicable, rates=self.rates)
        return _moved(belief, sight.likelihood, rule)

    def told(self, belief: Belief, features: Iterable[str]) -> Belief:
        return belief.told(features, self.slip)

    def expected(self, belief: Belief, likelihood: ByModel, choices: int) -> Belief:
        """The person says that they expected this action, one of so many."""
        chances = answer_chances(likelihood.values, choices, self.slip)
        return _moved(belief, likelihood._replace(values=chances), after_feedback)

    def surprised(self, belief: Belief, likelihood: ByModel, surprise: float) -> Belief:
        chances = answer_chances(agreement(likelihood.values, surprise), 2, self.slip)
        return _moved(belief, likelihood._replace(values=chances), after_feedback)

    def faded(self, belief: Belief, days: int) -> Belief:
        """After so many whole days, on its way back to the prior."""
        if self.half_life is None or days < 1:
            return belief
        lives = days / self.half_life
        features = belief.features
        parts = belief.parts if len(features) > MAX_TOGETHER else [belief.gathered(features)[0]]
        mixed = (
            ByModel(names, after_fading(weights, self.prior.over(names), lives))
            for names, weights in parts
        )
        return Belief.of_parts(features, mixed)


def where_unexpected(reluctance: ByModel, likelihood: ByModel) -> ByModel:
    """r·(1 − L): a step counts against a model only as far as that model did not expect it."""
    likelihood = likelihood.trimmed()
    further = [name for name in reluctance.features if name not in likelihood.features]
    room = max(0, MAX_TOGETHER - len(likelihood.features))
    for name in further[room:]:
        reluctance = reluctance.given_known(name)
    features = (*likelihood.features, *further[:room])
    return ByModel(features, reluctance.over(features) * (1 - likelihood.over(features)))


def after_proof(weights: Floats, reluctance: Floats, proof: float) -> Floats:
    """What the robot plainly does counts against the models in which it could not, or hardly."""
    kept: Floats = weights * (1 - proof * reluctance)
    return kept / float(kept.sum())


def after_watching(weights: Floats, likelihood: Floats, applicable: int, rates: Rates) -> Floats:
    """Eq. 11, for a step that is one of |A| = applicable. The search compiles this function."""
    adoption, openness, noise, _ = rates
    evidence = (1 - noise) * likelihood + noise / applicable
    fit = ((1 - openness) * weights + openness / len(weights)) * evidence
    total = fit.sum()
    if total == 0:
        fit = evidence
        total = evidence.sum()
    if total == 0:
        return weights.copy()
    moved: Floats = (1 - adoption) * weights + adoption * (fit / total)
    return moved


def after_fading(weights: Floats, prior: Floats, half_lives: float) -> Floats:
    kept: float = 0.5**half_lives
    return kept * weights + (1 - kept) * prior


def chance_of_all(belief: Belief, likelihoods: Iterable[ByModel]) -> float:
    """Σ b(m)·Π L(m), by Bayes' rule a step at a time, so that the parts stay small."""
    chance = 1.0
    for likelihood in likelihoods:
        (features, weights), others = belief.gathered(likelihood.features)
        joint = weights * likelihood.over(features)
        total = float(joint.sum())
        chance *= total
        if not chance:
            break
        belief = Belief.of_parts(belief.features, [*others, ByModel(features, joint / total)])
    return chance


def is_misled(before: float, after: float) -> bool:
    """Whether a feature's chance has fallen so that it needs a correction."""
    return after < min(0.5, before - 0.01) - 1e-9  # an even chance is not a rounding away


def misled(before: Sequence[Belief], after: Sequence[Belief]) -> tuple[str, ...]:
    """The features about which any of the watchers was misled."""
    chances = [(first.knows, last.knows) for first, last in zip(before, after, strict=True)]
    features = before[0].features if before else ()
    return tuple(
        name
        for name in features
        if any(is_misled(earlier[name], later[name]) for earlier, later in chances)
    )


def agreement(likelihood: Floats, surprise: float) -> Floats:
    return surprise * (1 - likelihood) + (1 - surprise) * likelihood


def answer_chances(meant: Floats, choices: int, slip: float) -> Floats:
    """Of one of so many answers, which each model would mean with those chances."""
    return (1 - slip) * meant + slip / choices


def after_feedback(weights: Floats, chances: Floats) -> Floats:
    """Bayes' rule, for feedback that has these chances."""
    fit: Floats = ((1 - REVIVAL) * weights + REVIVAL / len(weights)) * chances
    return fit / float(fit.sum())


def _moved(belief: Belief, evidence: ByModel, rule: Callable[[Floats, Floats], Floats]) -> Belief:
    """Apply a rule for all models to the part that the evidence is about."""
    part, others = belief.gathered(evidence.features)
    features, weights = part
    values = evidence.over(features)
    if not others:
        return Belief.of_parts(belief.features, [ByModel(features, rule(weights, values))])
    # A rule may spread weight over all models. A feature that nobody knows shows how much.
    unaware, aware = rule(np.append(weights, 0 * weights), np.tile(values, 2)).reshape(2, -1)
    spread = 2 * aware.sum()
    if spread and len(belief.features) <= MAX_TOGETHER:
        return _moved(belief, ByModel(belief.features, evidence.over(belief.features)), rule)
    if spread:
        others = [
            ByModel(names, (1 - spread) * rest + spread / len(rest)) for names, rest in others
        ]
    return Belief.of_parts(belief.features, [*others, ByModel(features, unaware + aware)])
