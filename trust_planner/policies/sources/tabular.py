"""`.npz` files: a table of Q, a model, or a log of observations."""

from typing import Any

import numpy as np
from scipy import sparse

from trust_planner.deadline import Deadline
from trust_planner.errors import suggest
from trust_planner.files import YamlFile
from trust_planner.policies.model import Array, Model
from trust_planner.policies.policy import Policy, Scene, numbered_actions
from trust_planner.policies.sources.arrays import MAX_ACTIONS, MAX_STATES, Arrays, read_npz
from trust_planner.policies.sources.keys import NAMES, POSITIVE, mapping, validated
from trust_planner.policies.sources.observations import (
    ObservationScene,
    features_of,
    observations_in,
    vector_name,
    with_ranges,
)
from trust_planner.policies.sources.samples import nearest_sample, sample_actions

_SCHEMA = mapping({"temperature": POSITIVE, "action_names": NAMES, "observation_names": NAMES})
_KNOWN = (
    "q",
    "probabilities",
    "actions",
    "observations",
    "features",
    "terminal",
    "transitions",
    "transitions_coords",
    "transitions_data",
    "rewards",
    "discount",
    "state_names",
    "action_names",
    "observation_names",
)
_SUM_TOLERANCE = 2e-3  # half-precision floats, and figures rounded to three decimals


def read(file: YamlFile, deadline: Deadline) -> Policy:
    settings = validated(file, _SCHEMA)
    found = read_npz(file.path).arrays
    arrays = {name.lower(): array for name, array in found.items()}
    if len(arrays) < len(found):
        raise file.error([], "two arrays have names that differ only in case. Rename one.")
    temperature = settings.pop("temperature", None)
    return policy_of(Arrays(str(file.path), arrays | settings), temperature, deadline)


def policy_from_arrays(*, temperature: float | None = None, **arrays: Any) -> Policy:
    """The policy that an `.npz` file with these arrays would give."""
    return policy_of(Arrays("the arrays", arrays), temperature, Deadline())


def policy_of(arrays: Arrays, temperature: float | None, deadline: Deadline) -> Policy:
    ignored = [
        f"The array `{name}` is not used. {suggest(name, _KNOWN)}"
        for name in arrays.arrays
        if name not in _KNOWN
    ][:5]
    if temperature is not None and not temperature > 0:
        raise arrays.error(f"the temperature must be above 0, not {temperature}.")
    q = arrays.numbers("q", "states", "actions", gaps=True) if "q" in arrays else None
    probabilities = _probabilities(arrays) if "probabilities" in arrays else None
    model = _model(arrays) if "transitions" in arrays or "transitions_data" in arrays else None
    vectors = None
    value_names = None
    if "observations" in arrays:
        arrays.arrays["observations"], notes = with_ranges(observations_in(arrays, "observations"))
        ignored += notes
        if not {"q", "probabilities", "rewards"} & set(arrays.arrays) and _are_vectors(arrays):
            vectors = arrays.numbers("actions", "states", "action values")
            value_names = arrays.names("action_names", "action values")
            samples = sample_actions(vectors.min(axis=0), vectors.max(axis=0), None, len(vectors))
            arrays.arrays["actions"] = nearest_sample(vectors, samples)
            arrays.arrays["action_names"] = [vector_name(sample) for sample in samples]
    names = arrays.names("action_names", "actions")
    actions = None
    if "actions" in arrays:
        if np.shape(arrays.arrays["actions"])[1:] == (1,):
            arrays.arrays["actions"] = np.ravel(arrays.arrays["actions"])
        actions = arrays.indices("actions", arrays.lengths.get("actions", MAX_ACTIONS), "states")
        arrays.lengths.setdefault("actions", int(actions.max()) + 1)
        arrays.shaped("actions", "states")  # the limits again, now that the width is known
    elif q is None and probabilities is None and model is None:
        raise arrays.error(
            " ".join(["needs `q`, `probabilities`, or `transitions` with `rewards`.", *ignored])
        )
    rewards = model.rewards if model else None
    tables = [table for table in (q, probabilities, rewards) if table is not None]
    if "terminal" in arrays:
        for table in tables:
            table[arrays.indices("terminal", 2, "states") == 1] = np.nan
    _refuse_closed_actions(arrays, q if rewards is None else rewards, probabilities, actions)
    labels = numbered_actions(arrays.lengths["actions"]) if names is None else list(map(str, names))
    scene = Scene(labels, arrays.names("state_names", "states"))
    features = None
    if "observations" in arrays:
        scene = ObservationScene(labels, arrays)
        scene.continuous_actions = vectors
        scene.value_names = () if value_names is None else list(map(str, value_names))
        features = features_of(
            arrays, "features" if "features" in arrays else "observations", deadline
        )
    elif "features" in arrays:
        flat = np.ndim(arrays.arrays["features"]) == 1
        features = arrays.numbers("features", *(["states"] if flat else ["states", "features"]))
        features = features.reshape(len(features), -1)
    return Policy(
        scene=scene,
        q=q,
        model=model,
        probabilities=probabilities,
        actions=actions,
        features=features,
        temperature=temperature,
        sampled="observations" in arrays,
        notes=ignored,
    )


def _are_vectors(arrays: Arrays) -> bool:
    """Continuous actions have several values, or one that is not always a choice's number."""
    actions = np.asarray(arrays.arrays.get("actions", 0))
    if actions.dtype.kind not in "iuf" or actions.ndim not in (1, 2) or not actions.size:
        return False
    is_one_named_value = (
        actions.dtype.kind == "f" and np.size(arrays.arrays.get("action_names", ())) == 1
    )
    are_numbers = (
        actions.size == len(actions) and ((actions >= 0) & (actions == actions.round())).all()
    )
    if are_numbers and not is_one_named_value:
        return False
    arrays.arrays["actions"] = actions.reshape(len(actions), -1)
    return True


def _probabilities(arrays: Arrays) -> Array:
    table = arrays.numbers("probabilities", "states", "actions", gaps=True)
    arrays.refuse("probabilities", table < 0, "is negative. Logits need a softmax first")
    totals = np.nansum(table, axis=1)
    wrong = (totals > 0) & (np.abs(totals - 1) > _SUM_TOLERANCE * table.shape[1])
    arrays.refuse("probabilities", wrong, "does not add up to 1")
    table /= np.where(totals > 0, totals, np.nan)[:, None]
    return table


def _refuse_closed_actions(
    arrays: Arrays, values: Array | None, probabilities: Array | None, actions: Array | None
) -> None:
    if values is None:
        return
    is_open = ~np.isnan(values)
    acts = is_open.any(axis=1)
    if probabilities is not None:
        on_open = np.nansum(probabilities * is_open, axis=1)
        arrays.refuse("probabilities", acts & (on_open < 0.999), "is not all on open actions")
        probabilities[~is_open] = np.nan
    if actions is not None:
        wrong = acts & ~is_open[np.arange(len(actions)), actions]
        arrays.refuse("actions", wrong, "is not open in its state")


def _model(arrays: Arrays) -> Model:
    """An action with no transitions is not open. A state that only rests at 0 is terminal."""
    reward_axes = [("states",), ("states", "actions"), ("actions", "states", "states")]
    dimensions = np.clip(np.ndim(arrays.arrays.get("rewards", 0)), 1, 3)
    axes = reward_axes[dimensions - 1]
    if "transitions" in arrays:
        dense = arrays.numbers("transitions", "actions", "states", "states")
        action, state, target = np.nonzero(dense)
        chances = dense[action, state, target]
        rewards = arrays.numbers("rewards", *axes, gaps=True)
    else:
        rewards = arrays.numbers("rewards", "states", "actions", gaps=True)
        chances = arrays.numbers("transitions_data", "entries")
        arrays.lengths["rows (action, state, next state)"] = 3
        action, state, target = arrays.indices(
            "transitions_coords", MAX_STATES, "rows (action, state, next state)", "entries"
        )
    count = arrays.lengths["states"]
    width = arrays.lengths["actions"]
    outside = (action >= width) | (state >= count) | (target >= count)
    if outside.any() or (chances < 0).any():
        raise arrays.error(
            f"transitions must be chances from 0 to 1, among {width} actions and {count:,} states."
        )
    rows = state * width + action

    def by_action(weights: Array) -> Array:
        return np.bincount(rows, weights, count * width).reshape(count, width).astype(np.float64)

    totals = by_action(chances)
    wrong = (totals > 0) & (np.abs(totals - 1) > _SUM_TOLERANCE)
    arrays.refuse("transitions", wrong.T, "must add up to 1, or to 0 where the action is not open")
    chances = chances / np.maximum(totals.ravel()[rows], 1e-300)
    if rewards.ndim == 3:
        rewards = by_action(chances * rewards[action, state, target])
    rewards = np.where(totals > 0, rewards.reshape(count, -1), np.nan)
    resting = np.isnan(rewards) | ((by_action(chances * (state != target)) == 0) & (rewards == 0))
    rewards[resting.all(axis=1)] = np.nan
    if np.size(arrays.arrays.get("discount", ())) == 1:
        arrays.arrays["discount"] = np.reshape(arrays.arrays["discount"], ())
    discount = arrays.numbers("discount")
    arrays.refuse("discount", (discount < 0) | (discount > 1), "must be from 0 to 1")
    matrix = sparse.csr_matrix((chances, (rows, target)), shape=(count * width, count))
    return Model(matrix, np.ascontiguousarray(rewards), float(discount))
