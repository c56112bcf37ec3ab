"""What a person may know: a weight for each model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trust_planner.errors import InputError, suggest

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Belief:
    """A weight for each of the 2^k models. Model m knows features[i] if bit i of m is set."""

    features: tuple[str, ...]
    weights: Floats

    def __post_init__(self) -> None:
        weights = np.array(self.weights, dtype=np.float64)
        if weights.shape != (2 ** len(self.features),):
            raise InputError(
                f"a belief over {len(self.features)} features needs "
                f"{2 ** len(self.features)} weights, not {weights.shape}."
            )
        total = weights.sum()
        if not (0 < total < np.inf and weights.min() >= 0):
            raise InputError("a belief's weights must be finite, not negative, and not all 0.")
        object.__setattr__(self, "features", tuple(self.features))
        object.__setattr__(self, "weights", weights if abs(total - 1) < 1e-12 else weights / total)
        self.weights.flags.writeable = False

    @classmethod
    def from_chances(cls, chances: Mapping[str, float]) -> "Belief":
        """The belief in which each feature is known with its own chance, apart from the others."""
        weights = np.ones(1)
        for chance in chances.values():
            weights = np.concatenate([weights * (1 - chance), weights * chance])
        return cls(tuple(chances), weights)

    @property
    def knows(self) -> dict[str, float]:
        """The chance, per feature, that the person knows it."""
        return {
            name: min(1.0, float(self.weights.reshape(-1, 2, 2**bit)[:, 1].sum()))
            for bit, name in enumerate(self.features)
        }

    def mean(self, by_model: Floats) -> Any:
        """Σ b(m)·x(m), for a value or a row of values of each model."""
        return self.weights @ by_model

    def likeliest(self, count: int) -> list[tuple[tuple[str, ...], float]]:
        """The heaviest models: the features that each knows, and its weight."""
        return [
            (known_in(int(model), self.features), float(self.weights[model]))
            for model in np.argsort(-self.weights, kind="stable")[:count]
        ]

    def answered(self, feature: str, knows: bool, slip: float) -> "Belief":
        """Move 1 - slip of each model's weight to the same model with the feature as answered."""
        if feature not in self.features:
            raise InputError(f"unknown feature '{feature}'. {suggest(feature, self.features)}")
        halves = self.weights.reshape(-1, 2, 2 ** self.features.index(feature)).copy()
        halves[:, int(knows)] += (1 - slip) * halves[:, int(not knows)]
        halves[:, int(not knows)] *= slip
        return Belief(self.features, halves.ravel())

    def told(self, features: Iterable[str], slip: float) -> "Belief":
        """The belief after the robot has said these features."""
        belief = self
        for feature in features:
            belief = belief.answered(feature, True, slip)
        return belief


def known_in(model: int, features: Sequence[str]) -> tuple[str, ...]:
    """The features that a model knows."""
    return tuple(name for bit, name in enumerate(features) if model >> bit & 1)
