"""Values that differ from model to model, held over only the features that they depend on."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trust_planner.errors import InputError

Floats = NDArray[np.float64]

MAX_TOGETHER = 14
"""The most features that a part of a belief, or an exact search, holds together."""
MAX_ON_A_LEG = 16
"""The same on a leg, whose search is short."""
MAX_LISTED = 22


class ByModel(NamedTuple):
    """`values[m]` is a value, or a row of them, of the models that know features[i] if bit i of m
    is set, whatever they know of the other features."""

    features: tuple[str, ...]
    values: Floats

    def over(self, features: tuple[str, ...]) -> Floats:
        """The values for each model of these features, which include its own."""
        if features == self.features:
            return self.values
        return self.values[projection(features, self.features)]

    def summed_to(self, features: Sequence[str]) -> "ByModel":
        """Weights with all other features summed out. Those that stay keep their order."""
        kept = tuple(name for name in self.features if name in features)
        if kept == self.features:
            return self
        sums = np.bincount(projection(self.features, kept), self.values, 2 ** len(kept))
        return ByModel(kept, np.asarray(sums, np.float64))

    def halves(self, feature: str) -> Floats:
        """A view whose axis 1 is whether the model knows the feature."""
        below = 2 ** self.features.index(feature)
        above = len(self.values) // (2 * below)
        return self.values.reshape(above, 2, below, *self.values.shape[1:])

    def given_known(self, feature: str) -> "ByModel":
        """The values of the models that know this feature, over the others."""
        values = self.halves(feature)[:, 1].reshape(len(self.values) // 2, *self.values.shape[1:])
        return ByModel(tuple(name for name in self.features if name != feature), values)

    def trimmed(self) -> "ByModel":
        """Without the features that change nothing."""
        trimmed = self
        for name in self.features:
            halves = trimmed.halves(name)
            if np.abs(halves[:, 0] - halves[:, 1]).max(initial=0) < 1e-13:
                trimmed = trimmed.given_known(name)
        return trimmed


@lru_cache(256)
def projection(features: tuple[str, ...], some: tuple[str, ...]) -> NDArray[np.int64]:
    """For each model of the features, the model of some of them that agrees with it."""
    if len(features) > MAX_LISTED:
        raise InputError(
            f"{len(features)} features have too many models to list. Use `knows` and `likeliest` "
            "of a belief, and `table` of expectations."
        )
    models = np.zeros(1, np.int64)
    for name in features:
        models = np.concatenate([models, models + (1 << some.index(name) if name in some else 0)])
    return models
