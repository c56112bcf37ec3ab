"""What a person may know: a weight for each model, held in independent parts."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from trust_planner.belief.by_model import MAX_TOGETHER, ByModel, Floats
from trust_planner.errors import InputError, suggest


class Belief:
    """Given weights, model m knows features[i] if bit i of m is set. A belief never changes."""

    features: tuple[str, ...]
    parts: tuple[ByModel, ...]
    """Weights over disjoint sets of features, independent of one another."""

    def __init__(self, features: Iterable[str], weights: ArrayLike) -> None:
        self.features = tuple(features)
        given = np.array(weights, dtype=np.float64)
        if given.shape != (2 ** len(self.features),):
            raise InputError(
                f"a belief over {len(self.features)} features needs "
                f"{2 ** len(self.features)} weights, not {given.shape}."
            )
        total = given.sum()
        if not (0 < total < np.inf and given.min() >= 0):
            raise InputError("a belief's weights must be finite, not negative, and not all 0.")
        part = ByModel(self.features, given if abs(total - 1) < 1e-12 else given / total)
        self.parts = (part,) if self.features else ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Belief) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __reduce__(self) -> tuple[object, ...]:
        return Belief.of_parts, (self.features, self.parts)

    def __repr__(self) -> str:
        return f"<Belief {self.knows}>"

    @classmethod
    def of_parts(cls, features: Iterable[str], parts: Iterable[ByModel]) -> "Belief":
        belief = cls.__new__(cls)
        belief.features = tuple(features)
        belief.parts = tuple(part for part in parts if part.features)
        return belief

    @classmethod
    def from_chances(cls, chances: Mapping[str, float]) -> "Belief":
        """The belief in which each feature is known with its own chance, apart from the others."""
        alone = (cls([name], [1 - chance, chance]) for name, chance in chances.items())
        return cls.of_parts(chances, (belief.parts[0] for belief in alone))

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for beliefs with equal parts."""
        return self.features, *((part.features, part.values.tobytes()) for part in self.parts)

    @property
    def weights(self) -> Floats:
        """A weight for each of the 2^k models."""
        weights = self.over(self.features)
        weights.flags.writeable = False
        return weights

    @property
    def knows(self) -> dict[str, float]:
        """The chance, per feature, that the person knows it."""
        return dict(self._knows)

    @cached_property
    def chances(self) -> Floats:
        """The same, in the order of the features."""
        return np.array(list(self._knows.values()))

    @cached_property
    def _knows(self) -> dict[str, float]:
        chances = dict.fromkeys(self.features, 0.0)
        for features, weights in self.parts:
            for name in reversed(features):
                unaware, aware = weights.reshape(2, -1)
                chances[name] = min(1.0, float(aware.sum()))
                weights = unaware + aware
        return chances

    def over(self, features: tuple[str, ...]) -> Floats:
        """The weight of each model of some of the features."""
        if self.parts and self.parts[0].features == features:
            return self.parts[0].values
        wanted = set(features)
        parts = [
            part.summed_to(features) for part in self.parts if not wanted.isdisjoint(part.features)
        ]
        names: tuple[str, ...] = ()
        weights = np.ones(1)
        for part in parts:
            names += part.features
            weights = np.multiply.outer(part.values, weights).ravel()
        return ByModel(names, weights).over(features)

    def mean(self, table: ByModel) -> Any:
        """Σ b(m)·x(m), for a value or a row of values of each model."""
        # Not `@`: on a busy machine, waking BLAS's threads takes far longer than the sum.
        return np.einsum("m,m...->...", self.over(table.features), table.values)[()]

    def likeliest(self, count: int) -> list[tuple[tuple[str, ...], float]]:
        """The heaviest models: the features that each knows, and its weight."""
        best = [(0, 1.0)]
        for features, weights in self.parts:
            bits = [1 << self.features.index(name) for name in features]
            heaviest = [
                (sum(bit for place, bit in enumerate(bits) if model >> place & 1), weights[model])
                for model in np.argsort(-weights, kind="stable")[:count].tolist()
            ]
            joined = (
                (one | other, weight * float(part_weight))
                for one, weight in best
                for other, part_weight in heaviest
            )
            best = sorted(joined, key=lambda entry: (-entry[1], entry[0]))[:count]
        return [(known_in(model, self.features), weight) for model, weight in best]

    def answered(self, feature: str, knows: bool, slip: float) -> "Belief":
        """Move 1 - slip of each model's weight to the same model with the feature as answered."""
        if feature not in self.features:
            raise InputError(f"unknown feature '{feature}'. {suggest(feature, self.features)}")
        parts = list(self.parts)
        for index, (features, weights) in enumerate(parts):
            if feature in features:
                parts[index] = ByModel(features, weights.copy())
                move_weight(parts[index].values, features.index(feature), knows, slip)
        return Belief.of_parts(self.features, parts)

    def told(self, features: Iterable[str], slip: float) -> "Belief":
        """The belief after the robot has said these features."""
        belief = self
        for feature in features:
            belief = belief.answered(feature, True, slip)
        return belief

    def gathered(self, features: tuple[str, ...]) -> tuple[ByModel, list[ByModel]]:
        """One part with these features and what goes together with them, and the other parts.

        Where that is too many, the most certain of the rest are cut loose. Chances stay the same.
        """
        if len(self.parts) == 1 and self.parts[0].features == features:
            return self.parts[0], []
        wanted = set(features)
        linked = [
            name for part in self.parts if wanted.intersection(part.features) for name in part[0]
        ]
        extra = [name for name in linked if name not in wanted]
        if len(linked) > MAX_TOGETHER:
            extra.sort(key=lambda name: abs(self._knows[name] - 0.5))
        joined = (*features, *extra[: max(0, MAX_TOGETHER - len(features))])
        rests = (
            (part, [name for name in part.features if name not in joined]) for part in self.parts
        )
        return ByModel(joined, self.over(joined)), [
            part.summed_to(rest) for part, rest in rests if rest
        ]


def move_weight(weights: Floats, bit: int, knows: bool, slip: float) -> None:
    """Telling or answering, in place. The search compiles this function."""
    halves = weights.reshape(-1, 2, 1 << bit)
    halves[:, int(knows)] += (1 - slip) * halves[:, 1 - int(knows)]
    halves[:, 1 - int(knows)] *= slip


def known_in(model: int, features: Sequence[str]) -> tuple[str, ...]:
    """The features that a model knows."""
    return tuple(name for bit, name in enumerate(features) if model >> bit & 1)
