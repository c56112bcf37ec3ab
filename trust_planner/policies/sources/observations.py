"""Observations of a black box: words for one, and features for clustering them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.decomposition import PCA

from trust_planner.deadline import Deadline
from trust_planner.policies.explanation import amount, listed, points
from trust_planner.policies.model import Array
from trust_planner.policies.policy import Scene
from trust_planner.policies.sources.arrays import Arrays
from trust_planner.policies.sources.vocabulary import Vocabulary
from trust_planner.policies.spaces import ObservationLayout

MAX_FEATURES = 6
"""Wider observations are reduced to this many principal components."""
_VALUES_AT_ONCE = 2_000_000
_NAMED_IN_A_SENTENCE = 3
_LEVELS = ("unusually low", "low", "middling", "high", "unusually high")


class ObservationScene(Scene):
    def __init__(self, action_names: Sequence[str], arrays: Arrays) -> None:
        super().__init__(action_names, arrays.names("state_names", "states"))
        self.observations = observations_in(arrays, "observations")
        arrays.lengths["values"] = self.observations[0].size
        self.observation_names = arrays.names("observation_names", "values")
        self.layout = ObservationLayout.of_rows(self.observations)
        self.words = Vocabulary()
        self.starts: Array = np.zeros(1, np.int64)
        """The rows at which episodes begin, and a recurrent policy's memory is cleared."""
        self.value_names: Sequence[str] = ()
        """Of the values of a continuous action."""

    def name(self, state: int) -> str:
        if self.rollouts is not None:
            return "episode {}, step {}".format(*self.rollouts.numbered(state))
        return f"observation {state}" if self.state_names is None else super().name(state)

    def observation(self, state: int) -> list[Any]:
        return list(np.atleast_1d(self.observations[state]).tolist())

    def action_taken(self, state: int, action: int) -> str:
        if self.continuous_actions is None:
            return super().action_taken(state, action)
        return vector_name(self.continuous_actions[state])

    def words_for(self, state: int, action: int) -> str:
        vectors = self.continuous_actions
        return self.action_words(action if vectors is None else vectors[state])

    def action_words(self, action: Any) -> str:
        if np.ndim(action) == 0:
            return self.action_names[int(action)]
        if not self.value_names:
            return vector_name(np.asarray(action))
        pairs = zip(self.value_names, action, strict=True)
        return ", ".join(f"{name} {amount(round(value, 6))}" for name, value in pairs)

    def doing(self, state: int, action: int) -> str:
        return f"{self.situation(state)}, the robot chooses “{self.words_for(state, action)}”"

    def instead(self, state: int, action: int, loss: float) -> str:
        return f"By its own estimate, “{self.action_names[action]}” would cost it {points(loss)}"

    def situation(self, state: int) -> str:
        """The opening of a sentence, from the few values that are least ordinary there."""
        values = self.observations[state].ravel()
        if self.state_names is not None:
            return f"At {self.state_names[state]}"
        if self.layout.is_one_number:
            describe = self.words.describe or "In state {}".format
            return describe(int(values[0]))
        if self.observation_names is None and self.observations.ndim > 2:
            return "In the situation pictured"
        phrases = self._phrases(values)
        if not phrases:
            return "In the situation pictured"
        opening = "While" if self.words.senses else "When"
        return f"{opening} {listed(phrases)}"

    def _phrases(self, values: Array) -> list[str]:
        """For the few values that lie furthest from what is usual."""
        senses = self.words.senses
        z_scores = self._z_scores(values)
        furthest_first = np.argsort(-np.abs(z_scores), kind="stable")
        phrases: dict[str, str] = {}
        for index in furthest_first[: np.isfinite(z_scores).sum()]:
            names = self.observation_names
            name = f"value {index}" if names is None else str(names[index])
            value = float(values[index])
            figure = amount(float(f"{value:.2g}") if abs(value) < 10 else value)
            if not senses:
                level = _LEVELS[np.searchsorted((-2, -0.7, 0.7, 2), z_scores[index])]
                sensor = name.partition("[")[0]  # its neighbouring readings would say the same
                phrases.setdefault(sensor, f"{name} is {level} ({figure})")
            else:
                below, above, _ = senses[index]
                if sense := above if z_scores[index] > 0 else below:
                    phrases.setdefault(sense, f"{sense} ({name} {figure})")
            if len(phrases) == _NAMED_IN_A_SENTENCE:
                break
        return list(phrases.values())

    def _z_scores(self, values: Array) -> Array:
        """From each value's pivot, or else its mean. NaN for the pixels of a dictionary's image."""
        sample = self.observations[:: 1 + self.observations.size // _VALUES_AT_ONCE]
        sample = sample.reshape(len(sample), -1).astype(np.float64)
        pivots = sample.mean(axis=0)
        if self.words.senses:
            pivots = np.array([pivot for _, _, pivot in self.words.senses])
        spreads = np.sqrt(((sample - pivots) ** 2).mean(axis=0))
        z_scores: Array = (values - pivots) / np.where(spreads > 0, spreads, np.inf)
        if not self.layout.is_plain:
            is_pixel = [np.full(part.size, len(part.shape) > 2) for part in self.layout.parts]
            z_scores[np.concatenate(is_pixel)] = np.nan
        return z_scores


def vector_name(values: Array) -> str:
    return f"[{', '.join(amount(round(float(value), 6)) for value in values.ravel())}]"


def observations_in(arrays: Arrays, name: str) -> Array:
    """The array as it is, with a state on its first axis: a copy as floats might not fit."""
    others = [f"{name} axis {axis}" for axis in range(1, np.ndim(arrays.arrays.get(name, 0)))]
    observations = arrays.shaped(name, "states", *others)
    if observations.dtype.kind not in "biuf":
        raise arrays.error(f"`{name}` must hold real numbers, not {observations.dtype}.")
    return observations


def batches(rows: Array, width: int = 1) -> Iterator[slice]:
    size = max(1, _VALUES_AT_ONCE // max(rows[0].size, width))
    return (slice(start, start + size) for start in range(0, len(rows), size))


def thinning(width: int) -> int:
    """The stride that leaves about a thousand values. It visits an image's channels in turn."""
    stride = math.ceil(width / 1_024)
    while stride % 2 == 0 or stride % 3 == 0:  # or it would meet the same channel each time
        stride += 1
    return stride


def thinned(rows: Array) -> Array:
    return rows.reshape(len(rows), -1)[:, :: thinning(rows[0].size)]


def with_ranges(rows: Array) -> tuple[Array, list[str]]:
    """A laser reads infinity where nothing is in range, and minus infinity where it is too near."""
    if rows.dtype.kind != "f" or np.isfinite([rows.min(), rows.max()]).all():
        return rows, []
    is_infinite = np.isinf(rows)
    readings = rows[is_infinite.any(axis=0) & np.isfinite(rows)]
    readings = readings if readings.size else rows[np.isfinite(rows)]
    if not (is_infinite.any() and readings.size):
        return rows, []
    low = readings.min()
    high = readings.max()
    note = f"Infinite readings count as the furthest finite one, {amount(float(high))}."
    return np.where(is_infinite, rows.clip(low, high), rows), [note]


@dataclass(frozen=True, eq=False)
class FeatureProjection:
    """Each value scaled to unit spread, then reduced by PCA if there are many."""

    mean: Array
    scale: Array
    """0 for a value that never changes."""
    axes: Array | None

    @classmethod
    def fitted(cls, rows: Array, most: int = MAX_FEATURES) -> "FeatureProjection":
        rows = rows.reshape(len(rows), -1)
        mean = rows.mean(axis=0, dtype=np.float64)
        squares = sum(((rows[batch] - mean) ** 2).sum(axis=0) for batch in batches(rows))
        spread = np.sqrt(squares / len(rows))
        changes = (rows.max(axis=0) > rows.min(axis=0)) & (spread > 0)
        scale = np.divide(1, spread, out=np.zeros(len(mean)), where=changes)
        if rows.shape[1] <= most:
            return cls(mean, scale, None)
        if not scale.any():
            return cls(mean, scale, np.zeros((len(mean), 1)))
        sample = rows[_sample(rows, mean, scale)]
        with np.errstate(invalid="ignore", divide="ignore"):
            pca = PCA(min(most, len(sample)), random_state=0).fit((sample - mean) * scale)
        return cls(mean, scale, pca.components_.T * scale[:, None])

    def __call__(self, rows: Array) -> Array:
        rows = rows.reshape(len(rows), -1)
        if self.axes is None:
            scaled: Array = (rows - self.mean) * self.scale
            return scaled
        return np.concatenate([(rows[batch] - self.mean) @ self.axes for batch in batches(rows)])


def features_of(arrays: Arrays, name: str, deadline: Deadline) -> Array:
    rows = observations_in(arrays, name)
    if not -1e100 < float(rows.min()) <= float(rows.max()) < 1e100:
        hint = "is not a finite number. Give a missing reading a value, such as the sensor's range"
        arrays.refuse(name, ~(np.abs(rows.astype(np.float64)) < 1e100), hint)
    deadline.check("reducing the observations")
    return FeatureProjection.fitted(rows)(rows)


def _sample(rows: Array, mean: Array, scale: Array) -> Array:
    """Rows to fit PCA on: some at random, and the furthest out, which chance would miss."""
    count = min(len(rows), max(64, _VALUES_AT_ONCE // rows.shape[1] // 2))
    far = np.concatenate([(rows[batch] - mean) ** 2 @ scale**2 for batch in batches(rows)])
    drawn = np.random.default_rng(0).choice(len(rows), count, replace=False)
    return np.union1d(drawn, np.argsort(-far, kind="stable")[: count // 50 + 1])
