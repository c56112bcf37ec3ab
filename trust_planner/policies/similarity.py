"""How alike two states are, and picking states that matter and are unlike each other."""

from collections.abc import Sequence

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.policies.behaviour import Behaviour
from trust_planner.policies.model import Array
from trust_planner.policies.policy import Policy

ALIKE = 0.25
"""States nearer than this count as alike. Two drawn at random lie about 1 apart."""
_OTHER_ACTION = 0.5
"""The distance that a different action adds."""
_MAX_PROFILE = 16
"""The ratings of more actions than this are reduced by a random projection."""
_GRACE = 3.0  # seconds: a search that used up the time must still be shown


class StateSimilarity:
    """States differ by their features, by the action taken, and by how they rate the actions."""

    def __init__(self, policy: Policy, behaviour: Behaviour, deadline: Deadline) -> None:
        self._deadline = deadline
        self._actions = behaviour.actions
        self._views: list[tuple[Array, Array, float]] = []
        if policy.features is not None:
            features = policy.features[behaviour.states].astype(np.float64)
            if not policy.sampled:
                features /= np.where(features.std(axis=0) > 0, features.std(axis=0), 1)
            self._add(features, 1.0)
        vectors = policy.scene.continuous_actions
        if vectors is not None:
            self._actions = np.zeros(len(vectors), np.int8)
            self._add(vectors, _OTHER_ACTION)
        if policy.features is None:
            profile = behaviour.distributions
            if policy.q is not None:  # which actions are the bad ones
                q = policy.q[behaviour.states]
                gaps = np.nan_to_num(np.nanmax(q, axis=1, keepdims=True) - q)
                profile = gaps / np.maximum(gaps.max(axis=1, keepdims=True), 1e-300)
            if profile.shape[1] > _MAX_PROFILE:
                profile = profile @ np.random.default_rng(0).normal(
                    size=(len(profile.T), _MAX_PROFILE)
                )
            self._add(profile, 1.0)

    def _add(self, values: Array, weight: float) -> None:
        values = values - values.mean(axis=0)
        values /= np.sqrt(2 * (values**2).sum(axis=1).mean()) or 1.0
        self._views.append((values, (values**2).sum(axis=1), weight))

    def distances(self, row: int) -> Array:
        """Far from the usual states distances shrink, or no two outliers would be alike."""
        total = _OTHER_ACTION * (self._actions != self._actions[row])
        for values, squares, weight in self._views:
            both = squares + squares[row]
            total += weight * (both - 2 * (values @ values[row])) / (0.5 + both / 2)
        return np.asarray(total)

    def is_new(self, row: int, rows: Sequence[int]) -> bool:
        return not (self.distances(row)[list(rows)] < ALIKE).any()

    def pick(self, stakes: Array, count: int, taken: Sequence[int] = ()) -> list[int]:
        """Each next row has the most at stake, less for lying near an earlier one. NaN is out."""
        top = np.fmax.reduce(stakes, initial=0.0) or 1.0
        weights = np.nan_to_num(np.maximum(stakes / top, 1e-6), nan=0.0)
        nearest = np.ones(len(stakes))
        picked: list[int] = []
        for row in taken:
            np.minimum(nearest, self.distances(row), out=nearest)
        while len(picked) < count:
            self._deadline.check("choosing examples", grace=_GRACE)
            worth = np.round(weights * np.where(nearest < ALIKE, 0, nearest), 9)
            if not worth.any():
                break
            picked.append(int(worth.argmax()))
            np.minimum(nearest, self.distances(picked[-1]), out=nearest)
        return picked

    def cluster_sizes(self, rows: Sequence[int]) -> list[int]:
        """How many states each stands for: those like it that are nearest to it."""
        nearest = np.full(len(self._actions), ALIKE)
        owners = np.full(len(self._actions), len(rows))
        for place, row in enumerate(rows):
            distances = self.distances(row)
            owners[distances < nearest] = place
            np.minimum(nearest, distances, out=nearest)
        owners[list(rows)] = range(len(rows))
        return list(map(int, np.bincount(owners, minlength=len(rows))[: len(rows)]))
