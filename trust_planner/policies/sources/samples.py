"""A few continuous actions that stand for all, so that states can be compared by their actions."""

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import qmc

from trust_planner.errors import InputError
from trust_planner.policies.model import Array
from trust_planner.policies.sources.arrays import MAX_ACTIONS, MAX_TABLE_VALUES


def sample_actions(lows: Array, highs: Array, count: int | None, states: int) -> Array:
    width = len(lows)
    most = min(MAX_ACTIONS, MAX_TABLE_VALUES // states)
    default = {1: 9, 2: 25}.get(width, 64)
    count = int(count or min(most, default))
    if not 2 <= count <= most:
        raise InputError(f"`action_samples` must be from 2 to {most:,}, not {count}.")
    side = round(count ** (1 / width))
    if side**width == count:
        shares = np.indices([side] * width).reshape(width, -1).T / (side - 1)
    else:
        shares = qmc.Halton(width, seed=0).random(count)
    samples: Array = lows + shares * (highs - lows)
    return samples


def nearest_sample(taken: Array, samples: Array) -> Array:
    span = np.ptp(samples, axis=0)
    span[span == 0] = 1
    nearest: Array = KDTree(samples / span).query(taken / span)[1]
    return nearest
