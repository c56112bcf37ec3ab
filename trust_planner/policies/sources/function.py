"""A black box that can be called: from a batch of observations to Q, probabilities or actions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.special import softmax
from scipy.stats import qmc

from trust_planner.deadline import Deadline, Progress
from trust_planner.errors import InputError, suggest
from trust_planner.policies.model import Array
from trust_planner.policies.policy import Policy
from trust_planner.policies.sources.arrays import MAX_ACTIONS, MAX_TABLE_VALUES, Arrays
from trust_planner.policies.sources.observations import (
    ObservationScene,
    batches,
    observations_in,
    vector_name,
)
from trust_planner.policies.sources.tabular import policy_of

OUTPUTS = ("q", "probabilities", "logits", "action")
_WIDTH_OF_A_LAYER = 256  # sizes the batches, since a network's memory follows its widest layer


def policy_from_function(
    function: Callable[[Array], Any],
    observations: Any,
    *,
    output: str | None = None,
    critic: Callable[[Array, Array], Any] | None = None,
    action_bounds: Any = None,
    action_samples: int | None = None,
    features: Callable[[Array], Any] | None = None,
    action_names: Sequence[str] | None = None,
    observation_names: Sequence[str] | None = None,
    temperature: float | None = None,
    name: str = "the function",
    progress: Progress | None = None,
) -> Policy:
    """Run `function` on the observations, in batches.

    `output` says what it returns: "q", "probabilities", "logits", or a continuous "action".
    Continuous actions need a `critic` of (observations, actions), which scores `action_samples`
    actions spread between `action_bounds` (lows, highs). `features` replaces the observation
    in clustering, for example by a hidden layer.
    """
    if output is not None and output not in OUTPUTS:
        raise InputError(f"{name}: unknown output '{output}'. {suggest(output, OUTPUTS)}")
    if (critic is None and output == "action") or (critic and output not in (None, "action")):
        raise InputError(f"{name}: a critic goes with continuous actions, and they need one.")
    deadline = Deadline(progress=progress)
    names = {"action_names": action_names, "observation_names": observation_names}
    arrays = Arrays(name, {"observations": observations, **names})
    observations = observations_in(arrays, "observations")
    result = _in_batches(function, name, deadline, observations)
    notes = []
    if critic is not None:
        arrays.arrays["action"] = result
        taken = arrays.numbers("action", "states", "action values")
        del arrays.arrays["action"]
        samples = _sample_actions(taken, action_bounds, action_samples, name)
        scores = [
            _in_batches(critic, name, deadline, observations, np.tile(sample, (len(taken), 1)))
            for sample in samples
        ]
        # Twin critics give two values, of which training takes the lower.
        arrays.arrays["q"] = np.column_stack([score.min(axis=1) for score in scores])
        arrays.arrays["actions"] = _nearest_sample(taken, samples)
        arrays.arrays["action_names"] = [vector_name(sample) for sample in samples]
        notes.append(f"The critic scored {len(samples)} sampled actions in each state.")
    else:
        if output is None:
            adds_up = (result >= 0).all() and np.allclose(result.sum(axis=1), 1, atol=1e-3)
            output = "probabilities" if adds_up else "q"
            notes.append(f"The output is read as {output}. If it is not, set `output`.")
        if output == "logits":
            output, result = "probabilities", softmax(result, axis=1)
        arrays.arrays[output] = result
    if features is not None:
        arrays.arrays["features"] = _in_batches(features, name, deadline, observations)
    policy = policy_of(arrays, temperature, deadline)
    if critic is not None and isinstance(policy.scene, ObservationScene):
        policy.scene.continuous_actions = taken
    policy.name = name
    policy.notes += notes
    return policy


def _in_batches(
    function: Callable[..., Any], name: str, deadline: Deadline, *inputs: Array
) -> Array:
    results = []
    for batch in batches(inputs[0], _WIDTH_OF_A_LAYER):
        deadline.report(f"running the policy on observation {batch.start:,} of {len(inputs[0]):,}")
        result = np.asarray(function(*(rows[batch] for rows in inputs)))
        if result.shape[:1] != inputs[0][batch].shape[:1] or result.dtype.kind not in "biuf":
            raise InputError(
                f"{name}: gave {result.dtype} of shape {result.shape} for "
                f"{len(inputs[0][batch]):,} observations. It must give a row of numbers for each."
            )
        results.append(result.reshape(len(result), -1))
        if results[0].shape[1] * len(inputs[0]) > 4 * MAX_TABLE_VALUES:
            raise InputError(
                f"{name}: its outputs are past the limit of {4 * MAX_TABLE_VALUES:,} values. "
                "Use fewer observations, or a narrower layer."
            )
    return np.concatenate(results)


def _sample_actions(taken: Array, bounds: Any, count: int | None, name: str) -> Array:
    """The same actions in every state, so that distributions can be compared between states."""
    width = taken.shape[1]
    count = int(count or 0) or (9 if width == 1 else 25 if width == 2 else 64)
    if not 2 <= count <= min(MAX_ACTIONS, MAX_TABLE_VALUES // len(taken)):
        most = min(MAX_ACTIONS, MAX_TABLE_VALUES // len(taken))
        raise InputError(f"{name}: `action_samples` must be from 2 to {most:,}, not {count}.")
    try:
        limits = (taken.min(axis=0), taken.max(axis=0)) if bounds is None else bounds
        lows, highs = (np.broadcast_to(np.ravel(limit), width).astype(float) for limit in limits)
    except (TypeError, ValueError):
        raise InputError(f"{name}: `action_bounds` must be [lows, highs], {width} each.") from None
    if not (np.isfinite(highs - lows).all() and (lows <= highs).all() and (lows < highs).any()):
        raise InputError(f"{name}: give `action_bounds` as finite [lows, highs] with room between.")
    side = round(count ** (1 / width))
    if side**width == count:
        shares = np.indices([side] * width).reshape(width, -1).T / (side - 1)
    else:
        shares = qmc.Halton(width, seed=0).random(count)
    samples: Array = lows + shares * (highs - lows)
    return samples


def _nearest_sample(taken: Array, samples: Array) -> Array:
    span = np.ptp(samples, axis=0)
    span[span == 0] = 1
    nearest: Array = KDTree(samples / span).query(taken / span)[1]
    return nearest
