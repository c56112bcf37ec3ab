"""Observations of a black box: words for one, and features for clustering them."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from sklearn.decomposition import PCA

from trust_planner.deadline import Deadline
from trust_planner.policies.explanation import amount
from trust_planner.policies.model import Array
from trust_planner.policies.policy import Scene
from trust_planner.policies.sources.arrays import Arrays

if TYPE_CHECKING:
    from trust_planner.policies.sources.environment import Rollouts

MAX_FEATURES = 6
"""Wider observations are reduced to this many principal components."""
_VALUES_AT_ONCE = 2_000_000
_NAMED_IN_A_SENTENCE = 6


class ObservationScene(Scene):
    def __init__(self, action_names: Sequence[str], arrays: Arrays) -> None:
        super().__init__(action_names, arrays.names("state_names", "states"))
        self.observations = observations_in(arrays, "observations")
        arrays.lengths["values"] = self.observations[0].size
        self.observation_names = arrays.names("observation_names", "values")
        self.rollouts: Rollouts | None = None
        self.continuous_actions: Array | None = None

    def name(self, state: int) -> str:
        if self.rollouts is not None:
            return "episode {}, step {}".format(*self.rollouts.locate(state))
        return f"observation {state}" if self._state_names is None else super().name(state)

    def action_taken(self, state: int, action: int) -> str:
        if self.continuous_actions is None:
            return super().action_taken(state, action)
        return vector_name(self.continuous_actions[state])

    def doing(self, state: int, action: int) -> str:
        values, seen = self.observations[state].ravel(), ""
        if len(values) <= _NAMED_IN_A_SENTENCE and self.observation_names is not None:
            pairs = zip(self.observation_names, values, strict=True)
            seen = f" ({', '.join(f'{name} {amount(float(value))}' for name, value in pairs)})"
        elif len(values) <= _NAMED_IN_A_SENTENCE:
            seen = f" {vector_name(values)}"
        return f"At {self.name(state)}{seen} the robot chooses {self.action_taken(state, action)}"


def vector_name(values: Array) -> str:
    return f"[{', '.join(amount(float(value)) for value in values.ravel())}]"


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


def features_of(arrays: Arrays, name: str, deadline: Deadline) -> Array:
    """Each value scaled to unit spread, then reduced by PCA if there are many."""
    rows = observations_in(arrays, name)
    rows = rows.reshape(len(rows), -1)
    lows, highs = rows.min(axis=0).astype(np.float64), rows.max(axis=0).astype(np.float64)
    if not max(np.abs(lows).max(), np.abs(highs).max()) < 1e100 or np.isnan(lows).any():
        hint = "is not a finite number. Give a missing reading a value, such as the sensor's range"
        arrays.refuse(name, ~(np.abs(rows.astype(np.float64)) < 1e100), hint)
    mean = rows.mean(axis=0, dtype=np.float64)
    squares = sum(((rows[batch] - mean) ** 2).sum(axis=0) for batch in batches(rows))
    spread = np.sqrt(squares / len(rows))
    scale = np.divide(1, spread, out=np.zeros(len(mean)), where=(highs > lows) & (spread > 0))
    if rows.shape[1] <= MAX_FEATURES or not scale.any():
        kept = slice(MAX_FEATURES)
        scaled: Array = (rows[:, kept] - mean[kept]) * scale[kept]
        return scaled
    deadline.check("reducing the observations")
    sample = rows[_sample(rows, mean, scale)]
    with np.errstate(invalid="ignore", divide="ignore"):
        pca = PCA(min(MAX_FEATURES, len(sample)), random_state=0).fit((sample - mean) * scale)
    axes = pca.components_.T * scale[:, None]
    return np.concatenate([(rows[batch] - mean) @ axes for batch in batches(rows)])


def _sample(rows: Array, mean: Array, scale: Array) -> Array:
    """Rows to fit PCA on: some at random, and the furthest out, which chance would miss."""
    count = min(len(rows), max(64, _VALUES_AT_ONCE // rows.shape[1] // 2))
    far = np.concatenate([(rows[batch] - mean) ** 2 @ scale**2 for batch in batches(rows)])
    drawn = np.random.default_rng(0).choice(len(rows), count, replace=False)
    return np.union1d(drawn, np.argsort(-far, kind="stable")[: count // 50 + 1])
