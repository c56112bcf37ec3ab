"""An ONNX network, run on logged observations or on its own rollouts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import suggest
from trust_planner.files import YamlFile, read_yaml
from trust_planner.policies.agent import OUTPUTS, SCALINGS
from trust_planner.policies.model import Array
from trust_planner.policies.policy import Policy
from trust_planner.policies.sources.arrays import read_npz
from trust_planner.policies.sources.bag import BAG_KEYS, bag_in, read_bag
from trust_planner.policies.sources.environment import ROLLOUT_KEYS
from trust_planner.policies.sources.function import Setting, policy_from_rows, setting_of
from trust_planner.policies.sources.keys import (
    NAMES,
    POSITIVE,
    TEXT,
    mapping,
    named_file,
    validated,
)
from trust_planner.policies.sources.onnx_file import OnnxNetwork
from trust_planner.policies.sources.recording import Columns
from trust_planner.policies.spaces import ObservationLayout

_NAMES = ("action_names", "observation_names")
_SCHEMA = mapping(
    {
        **dict.fromkeys(("network", "critic", "observations", "hidden_layer", "output_name"), TEXT),
        **ROLLOUT_KEYS,
        **dict.fromkeys(_NAMES, NAMES),
        **BAG_KEYS,
        "output": {"enum": list(OUTPUTS)},
        "inputs": {
            "type": "object",
            "additionalProperties": {"type": ["number", "boolean", "string"]},
        },
        "normalize": {"type": ["string", "object"]},
        "action_scaling": {"enum": list(SCALINGS)},
        "action_bounds": {"type": "array", "minItems": 2, "maxItems": 2},
        "action_samples": {"type": "integer", "minimum": 2},
        "temperature": POSITIVE,
    }
)
_SHOWN_BY_OPERATION = {"Softmax": "probabilities", "LogSoftmax": "logits", "ArgMax": "action"}
_SHOWN_BY_NAME = {"q": "q", "qvalues": "q", "logits": "logits", "actionlogits": "logits"}
_EPISODE_ENDS = ("dones", "terminals", "timeouts", "terminations", "truncations")


@dataclass(frozen=True)
class _Log:
    """The observations that a network is run on, where it has no environment."""

    keys: dict[str, Any] = field(default_factory=dict)
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    topic_columns: tuple[Columns, ...] = ()


def read(file: YamlFile, deadline: Deadline) -> Policy:
    keys = validated(file, _SCHEMA)
    path = named_file(file, "network")
    if ("observations" in keys) == ("environment" in keys):
        raise file.error(
            [], "a network needs `observations` (a log) or an `environment`, and not both."
        )
    shared = {key: keys[key] for key in (*ROLLOUT_KEYS, *_NAMES, *BAG_KEYS) if key in keys}
    networks = _networks(file, keys)
    network = networks["network"]
    files = [network_file for loaded in networks.values() for network_file in loaded.files]
    log = _Log()
    if "observations" in keys:
        log = _read_log(file, keys, deadline)
        keys |= log.keys
        shared["observations"] = file.path.parent / file.data["observations"]
        if "topics" in keys:
            shared["topics"] = keys["topics"]
    setting = setting_of(keys, str(path))
    normalize = _normalizer(file, setting.layout, files) if "normalize" in keys else None
    for key, loaded in networks.items():
        loaded.connect(setting.layout, setting.rows, keys.get("inputs", {}))
        keys[key] = loaded if normalize is None else _after(normalize, loaded)
    if "observation_names" not in keys and "observations" in keys and setting.layout.is_plain:
        keys["observation_names"] = network.value_names()
    keys["memory_size"] = network.memory_size
    _infer_output(file, keys, network, setting)
    notes = [*log.notes, *_take_first_of_chunk(file, keys, network, setting)]
    if network.memory_size and "observations" in keys and "starts" not in keys:
        notes.append("The network has a memory, and the log is taken as one episode.")
    policy = policy_from_rows(keys["network"], keys, str(path), deadline, setting)
    policy.files = (*files, *log.files)
    policy.keys = shared
    policy.topic_columns = log.topic_columns
    policy.notes += notes
    return policy


def _networks(file: YamlFile, keys: dict[str, Any]) -> dict[str, OnnxNetwork]:
    """By the keys under which `policy_from_rows` takes them."""
    path = named_file(file, "network")
    networks = {"network": OnnxNetwork(path, keys.get("output_name"))}
    known = [entry.name for entry in networks["network"].inputs]
    for name in keys.get("inputs", {}).keys() - known:
        raise file.error(["inputs"], f"the network has no input '{name}'. {suggest(name, known)}")
    if "critic" in keys:
        networks["critic"] = OnnxNetwork(named_file(file, "critic"), is_critic=True)
    if "hidden_layer" in keys:
        networks["features"] = OnnxNetwork(path, keys["hidden_layer"])
    return networks


def _infer_output(
    file: YamlFile, keys: dict[str, Any], network: OnnxNetwork, setting: Setting
) -> None:
    """Set `output` and `action_scaling`, where the network shows them and the user did not."""
    name = network.tensor.lower().replace("_", "")
    if shown := _SHOWN_BY_OPERATION.get(network.last_operation, _SHOWN_BY_NAME.get(name)):
        keys.setdefault("output", shown)
    if network.last_operation == "Tanh":  # it can only mean the whole range of the actions
        keys.setdefault("action_scaling", "unit")
    is_continuous = setting.actions is not None and not setting.actions.count
    if is_continuous:
        keys.setdefault("output", "action")
    if is_continuous and network.may_need_squashing and "action_scaling" not in keys:
        raise file.error(
            ["network"],
            "it seems to give a mean and a spread. Set `action_scaling` to tanh if the action is "
            "the mean's tanh, as in SAC, or else to none.",
        )


def _take_first_of_chunk(
    file: YamlFile, keys: dict[str, Any], network: OnnxNetwork, setting: Setting
) -> list[str]:
    """Where the network gives the actions of several steps at once, only the first is taken."""
    shape = network.output_shape
    width = len(keys.get("action_names", ()))
    if setting.actions is not None:
        width = setting.actions.count or len(setting.actions.lows)
    if len(shape) == 1 and width == 1 and network.output_rank > 2:
        shape = (*shape, 1)
    if len(shape) == 1 or np.prod(shape) == width:
        return []
    if len(shape) > 2 or keys.get("output") != "action":
        raise file.error(
            ["network"],
            f"it gives a table of {' × '.join(map(str, shape))} for each observation. If that is "
            "a chunk of steps × action values, set `output` to action. Otherwise name in "
            "`output_name` a tensor with one number for each action.",
        )
    step_axis = 1 if shape[0] == width != shape[1] else 0
    chunks = keys["network"]

    def first_step(rows: Array, **memory: Array) -> Array:
        return np.asarray(chunks(rows, **memory).reshape(-1, *shape).take(0, axis=1 + step_axis))

    keys["network"] = first_step
    return [
        f"The network gives {shape[step_axis]} steps at once. The action is the first of them, "
        "and it is asked again at each step."
    ]


def _read_log(file: YamlFile, keys: dict[str, Any], deadline: Deadline) -> _Log:
    if bag := bag_in(file):
        log = read_bag(bag, keys, deadline)
        found = {
            "observations": log.observations,
            "observation_names": keys.get("observation_names", log.names),
            "topics": log.topics,
        }
        return _Log(found, tuple(log.files), tuple(log.notes), log.columns)
    path = named_file(file, "observations")
    arrays = read_npz(path).arrays
    found = {name: keys.get(name, arrays.pop(name)) for name in _NAMES if name in arrays}
    marks = {
        name: arrays.pop(name) for name in ("episode_starts", *_EPISODE_ENDS) if name in arrays
    }
    if not arrays:
        raise file.error(["observations"], "the log holds no `observations`.")
    found["observations"] = arrays.get("observations", arrays)
    if marks:
        count = len(np.atleast_1d(arrays.get("observations", next(iter(arrays.values())))))
        found["starts"] = _episode_starts(file, marks, count)
    return _Log(found, (path,))


def _episode_starts(file: YamlFile, marks: dict[str, Array], count: int) -> Array:
    is_start = np.arange(count) == 0
    for name, flags in marks.items():
        if np.size(flags) != count:
            raise file.error(["observations"], f"`{name}` needs a 0 or 1 for each observation.")
        is_marked = np.ravel(flags).astype(np.bool_)
        is_start |= np.roll(is_marked, 1) if name in _EPISODE_ENDS else is_marked
    return np.flatnonzero(is_start)


def _after(normalize: Callable[[Array], Array], network: OnnxNetwork) -> Callable[..., Array]:
    return lambda rows, actions=None, memory=None: network(normalize(rows), actions, memory)


def _normalizer(
    file: YamlFile, layout: ObservationLayout, files: list[Path]
) -> Callable[[Array], Array]:
    """As VecNormalize does it. A dictionary's entries have `KEY_mean` and `KEY_var`."""
    figures = file.data["normalize"]
    if isinstance(figures, str):
        path = named_file(file, "normalize")
        files.append(path)
        if path.suffix.lower() == ".pkl":
            raise file.error(
                ["normalize"],
                "a pickle is never opened. Save its figures: "
                "numpy.savez('stats.npz', mean=env.obs_rms.mean, var=env.obs_rms.var)",
            )
        figures = read_npz(path).arrays if path.suffix.lower() == ".npz" else read_yaml(path).data
    size = sum(part.size for part in layout.parts)
    mean = np.zeros(size)
    variance = np.ones(size)
    clip = np.full(size, np.inf)
    ends = np.cumsum([part.size for part in layout.parts])
    spans = {
        f"{part.name}_": slice(end - part.size, end)
        for part, end in zip(layout.parts, ends, strict=True)
    }
    try:
        for prefix, span in {"": slice(None), **spans}.items():
            if f"{prefix}mean" in figures:
                mean[span] = np.ravel(figures[f"{prefix}mean"])
                variance[span] = np.ravel(figures[f"{prefix}var"]) + figures.get("epsilon", 1e-8)
                clip[span] = figures.get("clip", 10)
        if np.isinf(clip).all() and "mean" not in figures:
            raise KeyError
        if not (np.isfinite(mean).all() and (variance > 0).all()):
            raise ValueError
    except (KeyError, TypeError, ValueError):
        raise file.error(
            ["normalize"], f"normalize: needs `mean` and `var`, each one number or {size}."
        ) from None
    scale = variance**-0.5
    floor = -clip

    def normalize(rows: Array) -> Array:
        scaled = (rows.reshape(len(rows), -1) - mean) * scale
        clipped: Array = np.minimum(np.maximum(scaled, floor), clip).reshape(rows.shape)
        return clipped

    return normalize
