"""All that one person may know about one domain, over every feature that they have met."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from trust_planner.belief.belief import Belief


@dataclass(frozen=True)
class Mind:
    """Beliefs over disjoint sets of features, independent of one another.

    Scenarios of one domain may have different features. Those that an event's scenario lacks lie
    dormant in a belief of their own, and keep their chances until a scenario has them again.
    """

    parts: tuple[Belief, ...] = ()

    def belief(self, prior: Belief) -> Belief:
        """The belief over the prior's features. Those never met are as in the prior."""
        wanted = prior.features
        for part in self.parts:
            if part.features == wanted:
                return part
        return _product((marginal(part, wanted) for part in self._meeting(prior)), wanted)

    def believing(self, belief: Belief) -> "Mind":
        """This mind with a new belief over some features, and the rest dormant."""
        dormant = [
            marginal(part, rest)
            for part in self.parts
            if (rest := [name for name in part.features if name not in belief.features])
        ]
        return Mind((*dormant, belief) if belief.features else tuple(dormant))

    def answered(self, prior: Belief, feature: str, knows: bool, slip: float) -> "Mind":
        return Mind(
            tuple(
                part.answered(feature, knows, slip) if feature in part.features else part
                for part in self._meeting(prior)
            )
        )

    @property
    def knows(self) -> dict[str, float]:
        """The chance of every feature, dormant ones too."""
        return {name: chance for part in self.parts for name, chance in part.knows.items()}

    def _meeting(self, prior: Belief) -> tuple[Belief, ...]:
        met = {name for part in self.parts for name in part.features}
        new = [name for name in prior.features if name not in met]
        return (*self.parts, marginal(prior, new)) if new else self.parts


def marginal(belief: Belief, features: Sequence[str]) -> Belief:
    """Sum out all other features. Those that stay keep the belief's own order."""
    others = tuple(axis for axis, name in enumerate(belief.features) if name not in features)
    if not others:
        return belief
    cube = belief.weights.reshape((2,) * len(belief.features), order="F")
    kept = tuple(name for name in belief.features if name in features)
    return Belief(kept, np.ravel(cube.sum(axis=others), order="F"))


def _product(beliefs: Iterable[Belief], features: tuple[str, ...]) -> Belief:
    """Join independent beliefs into one, with its features in the given order."""
    names: list[str] = []
    weights = np.ones(1)
    for belief in beliefs:
        names += belief.features
        weights = np.outer(belief.weights, weights).ravel()
    cube = weights.reshape((2,) * len(names), order="F")
    return Belief(features, cube.transpose([names.index(name) for name in features]).ravel("F"))
