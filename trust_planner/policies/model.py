"""A known model of the world: value iteration, and the value of any policy in it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError

Array = NDArray[Any]

MAX_FACTORED_STATES = 100_000
"""With a discount near 1 sweeps converge too slowly, so a value needs a sparse factorisation."""
TOO_LARGE_TO_EVALUATE = (
    f"Estimated values are left out: with little or no discount they stop at "
    f"{MAX_FACTORED_STATES:,} states."
)
_MAX_SWEPT_DISCOUNT = 0.999
_ALWAYS_FACTORED_STATES = 1_000
_SWEEPS = 8
_BACKUPS_PER_CHECK = 2_000_000
_MAX_BACKUPS_PER_STATE = 500_000


@dataclass(eq=False)
class Model:
    transitions: sparse.csr_matrix
    """Row s·actions + a holds P(s' | s, a). What a row lacks of 1 ends the episode."""
    rewards: Array
    """The expected reward, states by actions. NaN where an action is not open."""
    discount: float
    known_q: Array | None = None
    """The optimal Q, once it has been found."""

    @property
    def can_evaluate(self) -> bool:
        return self.discount <= _MAX_SWEPT_DISCOUNT or len(self.rewards) <= MAX_FACTORED_STATES

    def q_of(self, values: Array) -> Array:
        future: Array = (self.transitions @ values).reshape(self.rewards.shape)
        future *= self.discount
        future += self.rewards
        return future

    def optimal_q(self, deadline: Deadline) -> Array:
        if self.known_q is None:
            self.known_q = self.q_of(self._optimal_values(deadline))
        return self.known_q

    def _optimal_values(self, deadline: Deadline) -> Array:
        """Value iteration, which revisits a state only after one of its successors has changed."""
        count, actions = self.rewards.shape
        starts, targets, chances = self._rows()
        by_state = (np.ones(len(targets), np.bool_), targets, starts[::actions].copy())
        predecessors = sparse.csr_matrix(by_state, shape=(count, count)).tocsc()
        values = np.zeros(count)
        queue = np.arange(count, dtype=np.int32)
        queued = np.ones(count, np.bool_)
        head = 0
        waiting = count
        backups = 0
        tolerance = 1e-14 * self._reward_scale()
        chunk = max(1, _BACKUPS_PER_CHECK * count // max(len(targets), count))
        while waiting:
            deadline.check("solving the model")
            if backups > _MAX_BACKUPS_PER_STATE * count:
                raise InputError("the model's values do not settle. Use a lower discount.")
            head, waiting = _back_up(
                starts, targets, chances, self.rewards, self.discount,
                predecessors.indptr, predecessors.indices,
                values, queue, queued, head, waiting, tolerance, chunk,
            )  # fmt: skip
            backups += chunk
        return values

    def evaluate(self, policy: Array, deadline: Deadline, guess: Array | None = None) -> Array:
        """The value of each state under action probabilities; NaN if that policy never ends."""
        count, actions = self.rewards.shape
        starts, targets, chances = self._rows()
        weights = np.repeat(policy.ravel(), np.diff(starts)) * chances
        weights *= self.discount
        starts = starts[::actions].copy()
        rewards = np.einsum("sa,sa->s", policy, np.where(policy > 0, self.rewards, 0))
        deadline.check("estimating values")
        if count <= _ALWAYS_FACTORED_STATES or self.discount > _MAX_SWEPT_DISCOUNT:
            step = sparse.csr_matrix((weights, targets, starts), shape=(count, count), copy=True)
            return _solve_directly(step, rewards)
        values = np.zeros(count) if guess is None else guess.copy()
        # Over-relaxation suits a random walk. It is eased off when plain sweeps would do better.
        over_relaxation = 2 / (1 + np.sqrt(1 - self.discount**2)) - 1
        tolerance = 1e-9 * self._reward_scale()
        previous_residual = np.inf
        order, cuts = _red_black_order(starts, targets)
        while True:
            residual = _sweep(
                starts, targets, weights, rewards, order, cuts, over_relaxation, values
            )
            if residual <= tolerance:
                return values
            if not residual < previous_residual * self.discount**_SWEEPS:
                over_relaxation = over_relaxation * 0.9 if np.isfinite(residual) else 0.0
                np.clip(np.nan_to_num(values, copy=False), *self._value_range(), out=values)
            previous_residual = residual
            deadline.check("estimating values")

    def _rows(self) -> tuple[Array, Array, Array]:
        matrix = self.transitions
        return matrix.indptr, matrix.indices, matrix.data

    def _reward_scale(self) -> float:
        return float(np.fmax.reduce(np.abs(self.rewards), axis=None, initial=0.0))

    def _value_range(self) -> tuple[float, float]:
        bound = self._reward_scale() / (1 - self.discount)
        return -bound, bound


def deterministic_model(successors: Array, rewards: Array, discount: float) -> Model:
    """The model in which action a leads from s to successors[s, a]."""
    rows = successors.size
    parts = (np.ones(rows), successors.ravel(), np.arange(rows + 1, dtype=np.int32))
    return Model(sparse.csr_matrix(parts, shape=(rows, len(successors))), rewards, discount)


def _solve_directly(step: sparse.csr_matrix, rewards: Array) -> Array:
    system = (sparse.identity(len(rewards), format="csr") - step).tocsc()
    try:
        # The diagonal dominates, so it needs no pivoting, which would undo the ordering.
        factors = splu(
            system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
        )
        values: Array = factors.solve(rewards)
    except RuntimeError:  # singular: undiscounted, and some state never reaches an end
        return np.full(len(rewards), np.nan)
    is_nearly_singular = np.abs(values) > 1e13 * np.abs(rewards).max()
    return np.where(is_nearly_singular, np.nan, values)


# The signatures compile the kernels on import, so that no time limit pays for it.
@njit(
    "UniTuple(i8, 2)(i4[::1], i4[::1], f8[::1], f8[:, ::1], f8, i4[::1], i4[::1],"
    " f8[::1], i4[::1], b1[::1], i8, i8, f8, i8)",
    cache=True,
    nogil=True,
)
def _back_up(
    starts: Array, targets: Array, chances: Array, rewards: Array, discount: float,
    source_starts: Array, sources: Array, values: Array, queue: Array, queued: Array,
    head: int, waiting: int, tolerance: float, limit: int,
) -> tuple[int, int]:  # fmt: skip
    """Back up at most `limit` states of the ring `queue`; `sources` lists who leads to each."""
    count, actions = rewards.shape
    while waiting and limit:
        state = queue[head]
        head = head + 1 if head + 1 < count else 0
        waiting -= 1
        limit -= 1
        queued[state] = False
        best = -np.inf
        for action in range(actions):
            future = 0.0
            for entry in range(
                starts[state * actions + action], starts[state * actions + action + 1]
            ):
                future += chances[entry] * values[targets[entry]]
            value = rewards[state, action] + discount * future
            if value > best:  # never true of NaN
                best = value
        if best == -np.inf or abs(best - values[state]) <= tolerance + 1e-15 * abs(best):
            continue
        values[state] = best
        for source in sources[source_starts[state] : source_starts[state + 1]]:
            if not queued[source]:
                queued[source] = True
                tail = head + waiting
                queue[tail if tail < count else tail - count] = source
                waiting += 1
    return head, waiting


@njit("Tuple((u4[::1], i8[::1]))(i4[::1], i4[::1])", cache=True, nogil=True)
def _red_black_order(starts: Array, targets: Array) -> tuple[Array, Array]:
    """A red-black ordering, in bands so wide that no transition skips one.

    Colour c of band b is order[cuts[2b + c]:cuts[2b + c + 1]].
    """
    count = len(starts) - 1
    black = np.zeros(count, np.bool_)
    band = 256
    for state in range(count):
        for target in targets[starts[state] : starts[state + 1]]:
            band = max(band, abs(target - state))
            if target < state:
                black[state] = not black[target]
    order = np.empty(count, np.uint32)
    cuts = [0]
    placed = 0
    for first in range(0, count, band):
        for colour in (False, True):
            for state in range(first, min(first + band, count)):
                if black[state] == colour:
                    order[placed] = state
                    placed += 1
            cuts.append(placed)
    return order, np.array(cuts)


@njit(
    "f8(i4[::1], i4[::1], f8[::1], f8[::1], u4[::1], i8[::1], f8, f8[::1])", cache=True, nogil=True
)
def _sweep(
    starts: Array, targets: Array, weights: Array, rewards: Array, order: Array, cuts: Array,
    over_relaxation: float, values: Array,
) -> float:  # fmt: skip
    """A few over-relaxed Gauss-Seidel sweeps, colour by colour. Each follows one band behind the
    last, while that is still in the cache. Returns the largest residual of the last sweep."""
    bands = len(cuts) // 2
    largest = 0.0
    for front in range(bands + 2 * _SWEEPS - 1):
        for half in range(max(0, front - bands + 1), min(front + 1, 2 * _SWEEPS)):
            part = 2 * (front - half) + half % 2
            for state in order[cuts[part] : cuts[part + 1]]:
                residual = rewards[state] - values[state]
                for entry in range(np.uint32(starts[state]), np.uint32(starts[state + 1])):
                    residual += weights[entry] * values[np.uint32(targets[entry])]
                values[state] += residual * (1 + over_relaxation)
                if half // 2 == _SWEEPS - 1:
                    largest = max(largest, abs(residual))
    return largest if np.isfinite(values.sum()) else np.inf
