"""Predicting a failure from one observation: extremely randomised trees, fitted to episodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from sklearn.ensemble import ExtraTreesClassifier

from trust_planner.policies.model import Array

_TREES = 40
_MOST_SAFE_ROWS = 20_000
_MOST_RISKY_ROWS = 6_000
_RISKY_WEIGHT = 0.25
"""Of all the risky rows together, against all the safe ones."""


class Forest(NamedTuple):
    """The nodes of all trees, in flat arrays: scikit-learn takes milliseconds for a single row."""

    roots: Array
    children: Array
    """Left and right; -1 at a leaf."""
    features: Array
    thresholds: Array
    risks: Array


def fit_forest(risky: Sequence[Array], safe: Sequence[Array]) -> Forest:
    """From stretches of rows shortly before a failure, and stretches that led to none."""
    rng = np.random.default_rng(0)
    risky_rows = rng.permutation(np.concatenate(risky))[:_MOST_RISKY_ROWS]
    safe_rows = rng.permutation(np.concatenate(safe))[:_MOST_SAFE_ROWS]
    is_risky = np.repeat([True, False], [len(risky_rows), len(safe_rows)])
    weights = np.where(is_risky, _RISKY_WEIGHT * len(safe_rows) / len(risky_rows), 1.0)
    rows = np.nan_to_num(np.concatenate([risky_rows, safe_rows]).astype(np.float32))
    classifier = ExtraTreesClassifier(_TREES, min_samples_leaf=8, max_features=0.4, random_state=0)
    trees = [estimator.tree_ for estimator in classifier.fit(rows, is_risky, weights).estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = []
    for tree, root in zip(trees, roots, strict=True):
        pairs = np.column_stack([tree.children_left, tree.children_right])
        children.append(np.where(pairs < 0, -1, pairs + root))
    class_weights = np.concatenate([tree.value[:, 0] for tree in trees])
    return Forest(
        roots=roots,
        children=np.concatenate(children),
        features=np.concatenate([tree.feature for tree in trees]),
        thresholds=np.concatenate([tree.threshold for tree in trees]),
        risks=class_weights[:, 1] / class_weights.sum(axis=1),
    )


@njit(cache=True, nogil=True)
def risks_of(
    rows: Array, roots: Array, children: Array, features: Array, thresholds: Array, risks: Array
) -> Array:
    """For each row the mean over the trees, from 0 to 1. The other arguments are a Forest."""
    totals = np.zeros(len(rows))
    for root in roots:
        for row in range(len(rows)):
            node = root
            while children[node, 0] >= 0:
                is_right = rows[row, features[node]] > thresholds[node]
                node = children[node, 1 if is_right else 0]
            totals[row] += risks[node]
    return totals / len(roots)
