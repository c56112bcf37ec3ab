"""DBSCAN's own partition, without listing any neighbourhood.

Equal rows are taken once, with a weight. The rest go into scikit-learn's k-d tree, where a box
narrower than eps is one cluster without any check, and two boxes that are already joined, or are
further apart than eps, are never compared. Memory is linear in the rows.
"""

import numpy as np
from numba import njit
from sklearn.neighbors import KDTree

from trust_planner.deadline import Deadline
from trust_planner.policies.model import Array

NOISE = -1
_LEAF_SIZE = 12
_POINTS_PER_CHECK = 2_000


def distinct_rows(rows: Array) -> tuple[Array, Array]:
    """Return where each distinct row first stands, and for every row which of those it equals."""
    rows = np.ascontiguousarray(rows.reshape(len(rows), -1))
    if rows.dtype.kind == "f":
        return _distinct(rows.astype(np.float64, copy=False).view(np.int64))
    return _distinct(rows.astype(np.int64, copy=False))


def dbscan(rows: Array, eps: float, min_samples: int, deadline: Deadline) -> Array:
    """Return the labels that `sklearn.cluster.DBSCAN` gives, border points included."""
    first, distinct_of = distinct_rows(rows)
    points = np.ascontiguousarray(rows[first], dtype=np.float64)
    tree = KDTree(points, leaf_size=_LEAF_SIZE)
    core = np.bincount(distinct_of) >= min_samples
    if not core.all():
        core |= _in_crowded_leaf(tree, eps, min_samples)
    labels = np.full(len(points), NOISE)
    undecided = np.flatnonzero(~core)
    if len(undecided):
        # A point that is not core has under min_samples neighbours, so this lists them all.
        distances, neighbours = _nearest(
            tree, points[undecided], min(min_samples, len(points)), deadline
        )
        within = distances <= eps
        core[undecided] = (np.bincount(distinct_of)[neighbours] * within).sum(axis=1) >= min_samples
    if core.any():
        core_tree = tree if core.all() else KDTree(points[core], leaf_size=_LEAF_SIZE)
        labels[core] = _components(core_tree, eps, deadline)
    if len(undecided):
        # scikit-learn grows its clusters in order, so a border point joins the earliest.
        earliest = np.where(within & core[neighbours], labels[neighbours], len(points)).min(axis=1)
        labels[undecided] = np.where(earliest < len(points), earliest, NOISE)
    return labels[distinct_of]


def _in_crowded_leaf(tree: KDTree, eps: float, min_samples: int) -> Array:
    _, order, nodes, (lows, highs) = tree.get_arrays()
    sizes = nodes["idx_end"] - nodes["idx_start"]
    crowded = (sizes >= min_samples) & (np.linalg.norm(highs - lows, axis=1) <= eps)
    leaves = slice(len(nodes) // 2, None)
    result = np.empty(len(order), np.bool_)
    result[order] = np.repeat(crowded[leaves], sizes[leaves])
    return result


def _nearest(tree: KDTree, points: Array, count: int, deadline: Deadline) -> tuple[Array, Array]:
    found = []
    for start in range(0, len(points), _POINTS_PER_CHECK):
        deadline.check("clustering")
        found.append(tree.query(points[start : start + _POINTS_PER_CHECK], k=count))
    distances, neighbours = map(np.concatenate, zip(*found, strict=True))
    return distances, neighbours


def _components(tree: KDTree, eps: float, deadline: Deadline) -> Array:
    """Label the points that chains of steps of at most eps join, in order of first appearance."""
    points, order, nodes, (lows, highs) = tree.get_arrays()
    starts, ends = (nodes[name].astype(np.int64) for name in ("idx_start", "idx_end"))
    boxes = (np.asarray(points)[order], starts, ends, lows.copy(), highs.copy())
    parents = np.arange(len(order))
    is_connected = np.zeros(len(nodes), np.bool_)
    node = len(nodes) - 1
    while node >= 0:
        deadline.check("clustering")
        node = _join(*boxes, eps**2, parents, is_connected, node, 10 * _POINTS_PER_CHECK)
    while not np.array_equal(parents[parents], parents):
        parents = parents[parents]
    roots = np.empty_like(parents)
    roots[order] = parents
    return distinct_rows(roots)[1]


@njit("UniTuple(i8[::1], 2)(i8[:, ::1])", cache=True, nogil=True)
def _distinct(rows: Array) -> tuple[Array, Array]:
    """A hash table with open addressing; `slots` holds numbers of distinct rows."""
    count, width = rows.shape
    mask = 1
    while mask < 2 * count:
        mask = 2 * mask + 1
    slots = np.full(mask + 1, -1, np.int32)
    first = np.empty(count, np.int64)
    distinct_of = np.empty(count, np.int64)
    found = 0
    for row in range(count):
        code = 0
        for column in range(width):
            code = (code ^ rows[row, column]) * 0x2545F4914F6CDD1D
            code ^= code >> 29
        slot = ((code * 0x2545F4914F6CDD1D) >> 32) & mask
        while slots[slot] >= 0:
            other = first[slots[slot]]
            same = True
            for column in range(width):
                same &= rows[row, column] == rows[other, column]
            if same:
                break
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            slots[slot] = found
            first[found] = row
            found += 1
        distinct_of[row] = slots[slot]
    return first[:found].copy(), distinct_of


@njit(cache=True, inline="always")
def _root(parents: Array, point: int) -> int:
    while parents[point] != point:
        parents[point] = parents[parents[point]]
        point = parents[point]
    return point


@njit(cache=True)
def _link(
    points: Array,
    parents: Array,
    first_leaf: range,
    second_leaf: range,
    eps_squared: float,
    once: bool,
) -> None:
    """Join the near pairs of two leaves. With `once`, each leaf is joined within: one will do."""
    for point in first_leaf:
        for other in second_leaf:
            squared_distance = 0.0
            for axis in range(points.shape[1]):
                squared_distance += (points[point, axis] - points[other, axis]) ** 2
            if squared_distance <= eps_squared:
                parents[_root(parents, other)] = _root(parents, point)
                if once:
                    return


@njit(cache=True)
def _join_across(
    points: Array, starts: Array, ends: Array, lows: Array, highs: Array, eps_squared: float,
    parents: Array, is_connected: Array, left: int, right: int,
) -> None:  # fmt: skip
    """Join the near pairs with one point under each of two nodes."""
    pairs = [(left, right)]
    while pairs:
        first, second = pairs.pop()
        both_connected = is_connected[first] and is_connected[second]
        if both_connected and _root(parents, starts[first]) == _root(parents, starts[second]):
            continue
        squared_distance = 0.0
        for axis in range(points.shape[1]):
            squared_distance += (
                max(
                    lows[first, axis] - highs[second, axis],
                    lows[second, axis] - highs[first, axis],
                    0,
                )
                ** 2
            )
        if squared_distance > eps_squared:
            continue
        if min(first, second) >= len(starts) // 2:
            first_leaf = range(starts[first], ends[first])
            second_leaf = range(starts[second], ends[second])
            _link(points, parents, first_leaf, second_leaf, eps_squared, both_connected)
        else:
            pairs.append((2 * min(first, second) + 1, max(first, second)))
            pairs.append((2 * min(first, second) + 2, max(first, second)))


@njit(
    "i8(f8[:, ::1], i8[::1], i8[::1], f8[:, ::1], f8[:, ::1], f8, i8[::1], b1[::1], i8, i8)",
    cache=True,
    nogil=True,
)
def _join(
    points: Array, starts: Array, ends: Array, lows: Array, highs: Array, eps_squared: float,
    parents: Array, is_connected: Array, node: int, limit: int,
) -> int:  # fmt: skip
    """Union-find from `node` towards the root, over about `limit` points. Returns the next node.

    Node i holds points[starts[i]:ends[i]], in the box from lows[i] to highs[i]; its children are
    2i + 1 and 2i + 2. It `is_connected` if its points are known to be joined.
    """
    while node >= 0 and limit > 0:
        members = range(starts[node], ends[node])
        left = 2 * node + 1
        right = 2 * node + 2
        if left < len(starts):
            _join_across(
                points, starts, ends, lows, highs, eps_squared, parents, is_connected, left, right
            )
            joined = _root(parents, starts[left]) == _root(parents, starts[right])
            is_connected[node] = is_connected[left] and is_connected[right] and joined
        elif ((highs[node] - lows[node]) ** 2).sum() <= eps_squared:
            parents[starts[node] : ends[node]] = starts[node]
            is_connected[node] = True
        else:
            _link(points, parents, members, members, eps_squared, False)
            is_connected[node] = True
            for point in members:
                is_connected[node] &= _root(parents, point) == _root(parents, starts[node])
        node = node - 1
        limit = limit - len(members)
    return node
