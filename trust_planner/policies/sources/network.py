"""An ONNX network, run on logged observations or on its own rollouts."""

from collections.abc import Callable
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
from trust_planner.policies.sources.bag import TOPICS, bag_in, read_bag
from trust_planner.policies.sources.environment import ROLLOUT_KEYS
from trust_planner.policies.sources.function import policy_from_rows, setting_of
from trust_planner.policies.sources.keys import (
    NAMES,
    POSITIVE,
    TEXT,
    mapping,
    named_file,
    validated,
)
from trust_planner.policies.sources.onnx_file import Network
from trust_planner.policies.spaces import Layout

_NAMES = ("action_names", "observation_names")
_SCHEMA = mapping(
    {
        **dict.fromkeys(("network", "critic", "observations", "hidden_layer", "output_name"), TEXT),
        **ROLLOUT_KEYS,
        **dict.fromkeys(_NAMES, NAMES),
        "topics": TOPICS,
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


def read(file: YamlFile, deadline: Deadline) -> Policy:
    keys = validated(file, _SCHEMA)
    path = named_file(file, "network")
    if ("observations" in keys) == ("environment" in keys):
        raise file.error(
            [], "a network needs `observations` (a log) or an `environment`, and not both."
        )
    shared = {key: keys[key] for key in (*ROLLOUT_KEYS, *_NAMES, "topics") if key in keys}
    network = Network(path, keys.get("output_name"))
    networks = {"network": network}
    if "critic" in keys:
        networks["critic"] = Network(named_file(file, "critic"), is_critic=True)
    if "hidden_layer" in keys:
        networks["features"] = Network(path, keys["hidden_layer"])
    files = [each for it in networks.values() for each in it.files]
    if "observations" in keys:
        shared["observations"] = file.path.parent / keys["observations"]
        keys = _with_log(file, keys, files, deadline)
        shared |= {"topics": keys["topics"]} if "topics" in keys else {}
    given = keys.get("inputs", {})
    known = [it.name for it in network.inputs]
    for name in given.keys() - known:
        raise file.error(["inputs"], f"the network has no input '{name}'. {suggest(name, known)}")
    setting = setting_of(keys, str(path))
    normalize = _normalizer(file, setting.layout, files) if "normalize" in keys else None
    for key, each in networks.items():
        each.connect(setting.layout, setting.rows, given)
        keys[key] = each if normalize is None else _after(normalize, each)
    if "observation_names" not in keys and "observations" in keys and setting.layout.is_plain:
        keys |= {"observation_names": network.value_names()}
    name = network.tensor.lower().replace("_", "")
    if shown := _SHOWN_BY_OPERATION.get(network.last_operation, _SHOWN_BY_NAME.get(name)):
        keys.setdefault("output", shown)
    if network.last_operation == "Tanh":  # it can only mean the whole range of the actions
        keys.setdefault("action_scaling", "unit")
    is_continuous = setting.actions is not None and not setting.actions.count
    if is_continuous and network.may_need_squashing and "action_scaling" not in keys:
        raise file.error(
            ["network"],
            "it seems to give a mean and a spread. Set `action_scaling` to tanh if the action is "
            "the mean's tanh, as in SAC, or else to none.",
        )
    policy = policy_from_rows(keys["network"], keys, str(path), deadline, setting)
    policy.files = tuple(files)
    policy.keys = shared
    return policy


def _with_log(
    file: YamlFile, keys: dict[str, Any], files: list[Path], deadline: Deadline
) -> dict[str, Any]:
    if bag := bag_in(file):
        log = read_bag(bag, keys.get("topics"), deadline)
        files += log.files
        found = {"observation_names": log.names, **keys, "topics": log.topics}
        return found | {"observations": log.observations}
    files.append(named_file(file, "observations"))
    arrays = read_npz(files[-1]).arrays
    names = {name: arrays.pop(name) for name in _NAMES if name in arrays}
    if not arrays:
        raise file.error(["observations"], "the log holds no `observations`.")
    return {**names, **keys, "observations": arrays.get("observations", arrays)}


def _after(normalize: Callable[[Array], Array], network: Network) -> Callable[..., Array]:
    return lambda rows, actions=None: network(normalize(rows), actions)


def _normalizer(file: YamlFile, layout: Layout, files: list[Path]) -> Callable[[Array], Array]:
    """As VecNormalize does it. A dictionary's entries have `KEY_mean` and `KEY_var`."""
    figures = file.data["normalize"]
    if isinstance(figures, str):
        files.append(path := named_file(file, "normalize"))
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
        f"{it.name}_": slice(end - it.size, end) for it, end in zip(layout.parts, ends, strict=True)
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
