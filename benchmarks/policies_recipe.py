"""The method as the paper states it: numpy value iteration, then DBSCAN on every row.

It shares no code with the package, so it is also the reference for the package's tests.
"""

import numpy as np
from scipy.special import softmax
from sklearn.cluster import DBSCAN

SYMBOLS = "GwaYR"
REWARDS = np.array([100.0, 0, 0, -10, -100])
DISCOUNT = 0.99


def random_world(rows, columns, seed, goals=None):
    """Each cell's surface, as its place in SYMBOLS. By default, a goal for every 2,500 cells."""
    rng = np.random.default_rng(seed)
    cells = rng.choice([1, 2, 3, 4], (rows, columns), p=[0.6, 0.2, 0.12, 0.08])
    cells.flat[rng.choice(cells.size, goals or max(1, cells.size // 2500), replace=False)] = 0
    return cells


def world_yaml(cells):
    lines = [f"discount: {DISCOUNT}", "surfaces:"]
    for symbol, reward in zip(SYMBOLS, REWARDS, strict=True):
        lines.append(f"  {symbol}: {{reward: {reward}, terminal: {symbol == 'G'}}}")
    lines += ["worlds:", "  world: |"]
    lines += ["    " + "".join(row) for row in np.array(list(SYMBOLS))[cells]]
    return "\n".join(lines) + "\n"


def literal_recipe(cells, budget=5):
    """Return the cluster of each state that is not terminal, and the states to show."""
    height, width = cells.shape
    kinds = cells.ravel()
    here = np.arange(cells.size)
    row, column = np.divmod(here, width)
    moves = ((-1, 0), (1, 0), (0, -1), (0, 1))
    after = np.column_stack(
        [
            (row + r).clip(0, height - 1) * width + (column + right).clip(0, width - 1)
            for r, right in moves
        ]
    )
    moved = after != here[:, None]
    rewards = REWARDS[kinds[after]] * moved
    values = np.zeros(cells.size)
    while True:
        q = rewards + DISCOUNT * values[after]
        values, before = np.where(kinds == 0, 0, q.max(axis=1)), values
        if np.abs(values - before).max() < 1e-12:
            break
    states = np.flatnonzero(kinds != 0)
    criticality = (q.max(axis=1) - q.mean(axis=1))[states]
    distributions = softmax(q[states], axis=1)
    features = np.column_stack([((kinds[after] == kind) & moved).sum(axis=1) for kind in range(5)])[
        states
    ]

    groups = DBSCAN(eps=0.1, min_samples=5).fit_predict(distributions)
    if (noise := groups < 0).any():
        rare = DBSCAN(eps=0.1, min_samples=1).fit_predict(distributions[noise])
        groups[noise] = groups.max() + 1 + rare
    labels = np.zeros(len(states), int)
    for group in np.unique(groups):
        parts = DBSCAN(eps=0.1, min_samples=1).fit_predict(features[groups == group])
        labels[groups == group] = labels.max() + 1 + parts

    clusters = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    clusters.sort(key=lambda rows: (-round(criticality[rows].sum(), 6), rows[0]))
    picks = []
    for rows in clusters[:budget]:
        distances = np.linalg.norm(distributions[rows] - distributions[rows].mean(axis=0), axis=1)
        order = np.lexsort((rows, -criticality[rows].round(6), distances.round(6)))
        picks.append(int(states[rows[order[0]]]))
    return labels, picks


def same_partition(these, those):
    pairs = len(np.unique(np.column_stack([these, those]), axis=0))
    return pairs == len(np.unique(these)) == len(np.unique(those))
