"""A few states that stand for all that a policy has met: the centres of k-means."""

import warnings

import numpy as np
from numba import njit
from sklearn.cluster import KMeans

from trust_planner.policies.model import Array
from trust_planner.policies.sources.observations import FeatureProjection

_COUNT = 96
_FEATURES = 8
_MOST_CLUSTERED = 5_000


class Landmarks:
    """Distances are in standard deviations of the rows that they were fitted to."""

    def __init__(self, rows: Array, is_one_number: bool) -> None:
        """Where an observation is the number of a state, each state is its own landmark."""
        rows = rows.astype(np.float64)
        projection = FeatureProjection.fitted(rows, _FEATURES)
        self._mean = projection.mean
        # A value that never changed in these rows is unfamiliar as soon as it does.
        scale_if_constant = 1 / (0.01 + 0.01 * np.abs(projection.mean))
        self._scale = np.where(projection.scale > 0, projection.scale, scale_if_constant)
        self._axes = np.eye(len(self._scale))
        if projection.axes is not None:
            self._axes = np.ascontiguousarray((projection.axes / self._scale[:, None]).T)
        points = np.unique(self._projected(rows), axis=0)
        if len(points) > _COUNT and not is_one_number:
            sample = np.random.default_rng(0).permutation(points)[:_MOST_CLUSTERED]
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                k_means = KMeans(_COUNT, n_init=1, max_iter=20, random_state=0).fit(sample)
            points = k_means.cluster_centers_
        self._columns = np.ascontiguousarray(points.T)
        self.stakes = np.zeros(len(points))
        """What hangs on the policy's action at each. `measure` interpolates between them."""

    def nearest_rows(self, rows: Array) -> Array:
        """For each landmark, the place of the row that is nearest to it."""
        points = self._projected(rows)
        distances = (points**2).sum(axis=1)[:, None] - 2 * points @ self._columns
        return np.asarray(distances.argmin(axis=0))

    def measure(self, rows: Array) -> Array:
        """For each row: its distance to the nearest landmark, and the stakes there."""
        return _measure(rows, self._mean, self._scale, self._axes, self._columns, self.stakes)

    def _projected(self, rows: Array) -> Array:
        return np.asarray((rows - self._mean) * self._scale @ self._axes.T)


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _measure(
    rows: Array, mean: Array, scale: Array, axes: Array, columns: Array, stakes: Array
) -> Array:
    results = np.empty((len(rows), 2))
    for row in range(len(rows)):
        scaled = (rows[row] - mean) * scale
        off_axes = (scaled * scaled).sum()  # in the end, the square of what the axes leave out
        squares = np.zeros(columns.shape[1])
        for axis in range(len(axes)):
            coordinate = 0.0
            for value in range(len(scaled)):
                coordinate += scaled[value] * axes[axis, value]
            off_axes -= coordinate * coordinate
            for landmark in range(len(squares)):
                squares[landmark] += (columns[axis, landmark] - coordinate) ** 2
        weights = 1 / (squares + 1e-12) ** 2
        results[row, 0] = np.sqrt(squares.min() + max(off_axes, 0.0))
        results[row, 1] = (weights * stakes).sum() / max(weights.sum(), 1e-300)
    return results
