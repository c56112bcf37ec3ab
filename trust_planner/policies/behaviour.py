"""What a policy does in each state, and how much that matters (step 2 of the method)."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.special import entr

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.policies.model import Array
from trust_planner.policies.policy import Policy

TEMPERATURE_SHARE = 0.5
"""The default temperature, as a share of the median criticality."""


@dataclass(frozen=True, eq=False)
class Behaviour:
    """Each array has a row for every state that is not terminal."""

    states: Array
    """The places of those states in the source."""
    distributions: Array
    actions: Array
    criticality: Array


def behaviour_of(policy: Policy, deadline: Deadline) -> Behaviour:
    q = policy.solved(deadline)
    probabilities = policy.probabilities
    if q is not None:
        criticality, best = criticality_of(q)
        states = np.flatnonzero(best >= 0)
    elif probabilities is not None:
        criticality = _certainty(probabilities)
        best = probabilities.argmax(axis=1)
        states = np.flatnonzero(np.isfinite(criticality))
    else:
        assert policy.actions is not None
        criticality = np.zeros(len(policy))
        best = policy.actions
        states = np.arange(len(policy))
    if not len(states):
        raise InputError(f"{policy.name}: every state is terminal, so the policy never acts.")
    rows = states if len(states) < len(policy) else slice(None)
    criticality = criticality[rows]
    actions = best[rows]
    if probabilities is not None:
        distributions = (
            np.nan_to_num(probabilities[rows])
            if probabilities.dtype.kind == "f"
            else probabilities[rows]
        )
        actions = distributions.argmax(axis=1)
    elif q is not None:
        distributions = _softmax(q, states, policy.temperature or _temperature(criticality))
    else:
        distributions = np.zeros((len(states), len(policy.scene.action_names)))
    if policy.actions is not None:
        actions = policy.actions[rows]
        if probabilities is None:
            _show_what_is_done(distributions, actions)
    return Behaviour(states, distributions, actions, criticality)


def _temperature(criticality: Array) -> float:
    """It follows the criticalities, so that the unit of reward changes nothing."""
    nonzero = criticality[criticality > 1e-9 * criticality.max()]
    return TEMPERATURE_SHARE * float(np.median(nonzero)) if len(nonzero) else 1.0


def _certainty(probabilities: Array) -> Array:
    """log n - entropy over the open actions; -inf where none is open."""
    with np.errstate(divide="ignore"):
        most = np.log(np.isfinite(probabilities).sum(axis=1))
    gap: Array = most - np.nansum(entr(probabilities), axis=1)
    return np.where(np.isfinite(gap), np.maximum(gap, 0), gap)


def _show_what_is_done(distributions: Array, actions: Array) -> None:
    """A softmax is only a stand-in. Where the action taken is not its best, the action wins."""
    taken = distributions[np.arange(len(actions)), actions]
    overruled = np.flatnonzero((taken == 0) | (taken < distributions.max(axis=1) - 1e-9))
    distributions[overruled] = 0
    distributions[overruled, actions[overruled]] = 1


@njit("Tuple((f8[::1], i8[::1]))(f8[:, ::1])", cache=True, nogil=True)
def criticality_of(q: Array) -> tuple[Array, Array]:
    """max Q - mean Q over the open actions, and the first best action (-1 where none is open)."""
    criticality = np.zeros(len(q))
    best = np.full(len(q), -1)
    for state in range(len(q)):
        highest = -np.inf
        shortfall = 0.0
        count = 0
        for action in range(q.shape[1]):
            if q[state, action] > highest:
                highest = q[state, action]
        for action in range(q.shape[1]):
            gap = highest - q[state, action]
            if gap >= 0:  # never true of NaN
                shortfall = shortfall + gap
                count = count + 1
                if best[state] < 0 and gap <= 1e-11 * abs(highest):
                    best[state] = action
        criticality[state] = shortfall / max(count, 1)
    return criticality, best


@njit("f8[:, ::1](f8[:, ::1], i8[::1], f8)", cache=True, nogil=True)
def _softmax(q: Array, states: Array, temperature: float) -> Array:
    result = np.zeros((len(states), q.shape[1]))
    for row, state in enumerate(states):
        highest = np.nanmax(q[state])
        total = 0.0
        for action in range(q.shape[1]):
            if not np.isnan(q[state, action]):
                result[row, action] = np.exp((q[state, action] - highest) / temperature)
                total += result[row, action]
        for action in range(q.shape[1]):
            result[row, action] /= total
    return result
