"""DBSCAN's own partition, without listing any neighbourhood.

Equal rows are taken once, with a weight. The rest go into scikit-learn's k-d tree, where a box
narrower than eps is one cluster without any check, and two boxes that are already joined, or are
further apart than eps, are never compared. Memory is linear in the rows.
"""

import numpy as np
from numba import njit
from sklearn.neighbors import KDTree

from trust_planner.policies.model import Array

NOISE = -1
_LEAF_SIZE = 12


def distinct_rows(rows: Array) -> tuple[Array, Array]:
    """Return where each distinct row first stands, and for every row which of those it equals."""
    rows = np.ascontiguousarray(rows.reshape(len(rows), -1))
    if rows.dtype.kind == "f":
        return _distinct(rows.astype(np.float64, copy=False).view(np.int64))  # type: ignore[no-any-return]
    return _distinct(rows.astype(np.int64, copy=False))  # type: ignore[no-any-return]


def dbscan(rows: Array, eps: float, min_samples: int) -> Array:
    """Return the labels that `sklearn.cluster.DBSCAN` gives, border points included."""
    first, which = distinct_rows(rows)
    points = np.ascontiguousarray(rows[first], dtype=np.float64)
    tree = KDTree(points, leaf_size=_LEAF_SIZE)
    core = np.bincount(which) >= min_samples
    if not core.all():
        core |= _in_crowded_leaf(tree, eps, min_samples)
    labels = np.full(len(points), NOISE)
    doubtful = np.flatnonzero(~core)
    if len(doubtful):
        # A point that is not core has under min_samples neighbours, so this lists them all.
        distances, near = tree.query(points[doubtful], k=min(min_samples, len(points)))
        within = distances <= eps
        core[doubtful] = (np.bincount(which)[near] * within).sum(axis=1) >= min_samples
    if core.any():
        core_tree = tree if core.all() else KDTree(points[core], leaf_size=_LEAF_SIZE)
        labels[core] = _components(core_tree, eps)
    if len(doubtful):
        # scikit-learn grows its clusters in order, so a border point joins the earliest.
        earliest = np.where(within & core[near], labels[near], len(points)).min(axis=1)
        labels[doubtful] = np.where(earliest < len(points), earliest, NOISE)
    return labels[which]


def _in_crowded_leaf(tree: KDTree, eps: float, min_samples: int) -> Array:
    _, order, nodes, (lows, highs) = tree.get_arrays()
    sizes = nodes["idx_end"] - nodes["idx_start"]
    crowded = (sizes >= min_samples) & (np.linalg.norm(highs - lows, axis=1) <= eps)
    leaves = slice(len(nodes) // 2, None)
    result = np.empty(len(order), np.bool_)
    result[order] = np.repeat(crowded[leaves], sizes[leaves])
    return result


def _components(tree: KDTree, eps: float) -> Array:
    """Label the points that chains of steps of at most eps join, in order of first appearance."""
    points, order, nodes, (lows, highs) = tree.get_arrays()
    starts, ends = (nodes[name].astype(np.int64) for name in ("idx_start", "idx_end"))
    roots = np.empty(len(order), np.int64)
    roots[order] = _join(np.asarray(points)[order], starts, ends, lows.copy(), highs.copy(), eps**2)
    return distinct_rows(roots)[1]


@njit("UniTuple(i8[::1], 2)(i8[:, ::1])", cache=True, nogil=True)
def _distinct(rows: Array) -> tuple[Array, Array]:
    """A hash table with open addressing; `slots` holds numbers of distinct rows."""
    count, width = rows.shape
    mask = 1
    while mask < 2 * count:
        mask = 2 * mask + 1
    slots = np.full(mask + 1, -1, np.int32)
    first, which = np.empty(count, np.int64), np.empty(count, np.int64)
    found = 0
    for row in range(count):
        code = 0
        for column in range(width):
            code = (code ^ rows[row, column]) * 0x2545F4914F6CDD1D
            code ^= code >> 29
        slot = ((code * 0x2545F4914F6CDD1D) >> 32) & mask
        while slots[slot] >= 0:
            other, same = first[slots[slot]], True
            for column in range(width):
                same &= rows[row, column] == rows[other, column]
            if same:
                break
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            slots[slot], first[found] = found, row
            found += 1
        which[row] = slots[slot]
    return first[:found].copy(), which


@njit(cache=True, inline="always")
def _root(parents: Array, point: int) -> int:
    while parents[point] != point:
        parents[point] = parents[parents[point]]
        point = parents[point]
    return point


@njit(cache=True)
def _link(
    points: Array, parents: Array, these: range, those: range, reach: float, once: bool
) -> None:
    """Join the near pairs of two leaves. With `once`, each leaf is joined within: one will do."""
    for this in these:
        for that in those:
            gap = 0.0
            for axis in range(points.shape[1]):
                gap += (points[this, axis] - points[that, axis]) ** 2
            if gap <= reach:
                parents[_root(parents, that)] = _root(parents, this)
                if once:
                    return


@njit("i8[::1](f8[:, ::1], i8[::1], i8[::1], f8[:, ::1], f8[:, ::1], f8)", cache=True, nogil=True)
def _join(
    points: Array, starts: Array, ends: Array, lows: Array, highs: Array, reach: float
) -> Array:
    """Union-find from the leaves up. Node i holds points[starts[i]:ends[i]], in the box from
    lows[i] to highs[i]; its children are 2i + 1 and 2i + 2. `reach` is eps squared."""
    parents = np.arange(len(points))
    whole = np.zeros(len(starts), np.bool_)  # all of the node's points are known to be joined
    first_leaf = len(starts) // 2
    for node in range(len(starts) - 1, first_leaf - 1, -1):
        members = range(starts[node], ends[node])
        if ((highs[node] - lows[node]) ** 2).sum() <= reach:
            parents[starts[node] : ends[node]] = starts[node]
        else:
            _link(points, parents, members, members, reach, False)
        whole[node] = True
        for point in members:
            whole[node] &= _root(parents, point) == _root(parents, starts[node])
    for node in range(first_leaf - 1, -1, -1):
        left, right = 2 * node + 1, 2 * node + 2
        pairs = [(left, right)]
        while pairs:
            a, b = pairs.pop()
            both_whole = whole[a] and whole[b]
            if both_whole and _root(parents, starts[a]) == _root(parents, starts[b]):
                continue
            gap = 0.0
            for axis in range(points.shape[1]):
                gap += max(lows[a, axis] - highs[b, axis], lows[b, axis] - highs[a, axis], 0) ** 2
            if gap > reach:
                continue
            if min(a, b) >= first_leaf:
                these, those = range(starts[a], ends[a]), range(starts[b], ends[b])
                _link(points, parents, these, those, reach, both_whole)
            else:
                pairs.append((2 * min(a, b) + 1, max(a, b)))
                pairs.append((2 * min(a, b) + 2, max(a, b)))
        joined = _root(parents, starts[left]) == _root(parents, starts[right])
        whole[node] = whole[left] and whole[right] and joined
    for point in range(len(points)):
        parents[point] = _root(parents, point)
    return parents
