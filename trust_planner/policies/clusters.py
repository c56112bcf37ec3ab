"""Kinds of state: by what the policy does there, then by their features (steps 3 to 5)."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.special import entr
from sklearn.decomposition import PCA

from trust_planner.deadline import Deadline
from trust_planner.policies.dbscan import NOISE, dbscan, distinct_rows
from trust_planner.policies.model import Array

EPS = 0.1
MIN_SAMPLES = 5
LANDMARKS = 4_000
"""A continuous space is clustered on about this many states. The others join the nearest."""
_MOST_CRITICAL_LANDMARKS = 400
_EPS_CANDIDATES = np.geomspace(1, 1e-4, 56)
_CHUNK = 100_000


@dataclass(frozen=True, eq=False)
class Clusters:
    labels: Array
    """Each state's cluster. Clusters are numbered in the order of their first states."""
    rare_states: int

    def notes(self) -> list[str]:
        """Say so where nearly all states are in one cluster, or each in its own."""
        sizes = np.bincount(self.labels)
        count = len(self.labels)
        if count >= 100 and sizes.max() > 0.9 * count:
            share = sizes.max() / count
            return [f"One cluster holds {share:.0%} of the states. More `features` would split it."]
        if count >= 100 and (sizes == 1).sum() > 0.9 * count:
            return ["Hardly any two states are alike, so most examples stand only for themselves."]
        return []


def cluster_states(
    distributions: Array, features: Array | None, actions: Array | None, deadline: Deadline
) -> Clusters:
    """Where `actions` is given, states in which they differ never share a cluster."""
    deadline.check("clustering")
    labels, rare = _by_distribution(distributions, actions, deadline)
    if features is not None:
        deadline.check("clustering by features")
        labels = _split(labels, features, EPS, deadline)
    return Clusters(distinct_rows(labels)[1], int(rare.sum()))


def cluster_samples(
    distributions: Array, features: Array, actions: Array, stakes: Array, deadline: Deadline
) -> Clusters:
    """Cluster samples of a continuous space. Those with the highest stakes are all landmarks."""
    deadline.check("clustering")
    landmarks = _landmarks(actions, stakes)
    groups, rare = _by_distribution(distributions[landmarks], actions[landmarks], deadline)
    labels, eps = _split_at_derived_eps(groups, features[landmarks], deadline)
    if len(landmarks) < len(actions):
        nearest = _nearest_landmark(distributions, features / eps, actions, landmarks, deadline)
        labels = labels[nearest]
        rare = rare[nearest]
    return Clusters(distinct_rows(labels)[1], int(rare.sum()))


def canonical_action_orders(distributions: Array, symmetries: Array) -> Array:
    """For each state, an order of actions that gives its rotations and mirror images one form."""
    rounded = np.round(distributions, 6)
    best = rounded[:, symmetries[0]]
    best_symmetry = np.zeros(len(rounded), np.intp)
    rows = np.arange(len(rounded))
    for index, order in enumerate(symmetries):
        gain = rounded[:, order] - best
        better = gain[rows, (gain != 0).argmax(axis=1)] > 0
        best[better] = rounded[better][:, order]
        best_symmetry[better] = index
    action_orders: Array = symmetries[best_symmetry]
    return action_orders


def _by_distribution(
    distributions: Array, actions: Array | None, deadline: Deadline
) -> tuple[Array, Array]:
    """DBSCAN's noise is often the most critical: it is kept, and clustered among itself."""
    if distributions.dtype == np.bool_:  # one action for certain: a row is that action's number
        distributions = distributions.argmax(axis=1)[:, None]
    labels = dbscan(distributions, EPS, MIN_SAMPLES, deadline)
    rare = labels == NOISE
    if rare.any():
        labels[rare] = labels.max() + 1 + dbscan(distributions[rare], EPS, 1, deadline)
    if actions is not None:
        labels = distinct_rows(np.column_stack([labels, actions]))[1]
    return labels, rare


def _split(labels: Array, features: Array, eps: float, deadline: Deadline) -> Array:
    """Split every cluster at once: an extra coordinate keeps them more than eps apart."""
    if features.dtype.kind in "iub":  # whole numbers are within eps only where they are equal
        return distinct_rows(np.column_stack([labels, features]))[1]
    apart = 2 * eps + float(np.ptp(features))
    return dbscan(np.column_stack([labels * apart, features]), eps, 1, deadline)


def _split_at_derived_eps(
    groups: Array, features: Array, deadline: Deadline
) -> tuple[Array, float]:
    """Narrow eps step by step, and keep the split whose sizeable clusters have most entropy.

    That is 0 both for one cluster and for singletons. A narrower eps must do a tenth better.
    """
    diameter = float(np.linalg.norm(np.ptp(features, axis=0))) or 1.0
    best = groups
    best_eps = diameter
    best_entropy = -1.0
    for eps in diameter * _EPS_CANDIDATES:
        deadline.check("deriving eps")
        labels = _split(groups, features, eps, deadline)
        sizes = np.bincount(labels)
        sizeable = sizes[sizes >= max(2, len(groups) // 200)]
        entropy = float(entr(sizeable / len(groups)).sum())
        if entropy > 1.1 * best_entropy:
            best = labels
            best_eps = eps
            best_entropy = entropy
        if not len(sizeable):
            break
    return best, best_eps


def _landmarks(actions: Array, stakes: Array) -> Array:
    if len(actions) <= LANDMARKS:
        return np.arange(len(actions))
    drawn = np.random.default_rng(0).choice(len(actions), LANDMARKS, replace=False)
    most_critical = np.argpartition(stakes, -_MOST_CRITICAL_LANDMARKS)[-_MOST_CRITICAL_LANDMARKS:]
    return np.unique(np.concatenate([drawn, most_critical, distinct_rows(actions)[0]]))


def _nearest_landmark(
    distributions: Array, features: Array, actions: Array, landmarks: Array, deadline: Deadline
) -> Array:
    """For each state, the nearest landmark with its action. Distances are in units of eps."""
    axes = np.eye(distributions.shape[1])
    if len(axes) > 3:  # a k-d tree is quick only in few dimensions
        with np.errstate(invalid="ignore", divide="ignore"):
            axes = PCA(3, svd_solver="full").fit(distributions[landmarks]).components_.T
    places = np.column_stack([features, distributions @ (axes / EPS)])
    nearest = np.empty(len(actions), np.intp)
    for action in np.unique(actions[landmarks]):
        candidates = np.flatnonzero(actions[landmarks] == action)
        candidates = candidates[distinct_rows(places[landmarks[candidates]])[0]]
        tree = KDTree(places[landmarks[candidates]])
        states = np.flatnonzero(actions == action)
        for start in range(0, len(states), _CHUNK):
            deadline.check("placing states in clusters")
            chunk = states[start : start + _CHUNK]
            nearest[chunk] = candidates[tree.query(places[chunk], eps=0.5)[1]]
    nearest[landmarks] = np.arange(len(landmarks))
    return nearest
