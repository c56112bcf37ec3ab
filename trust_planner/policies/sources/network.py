"""An ONNX network, run on logged observations or on its own rollouts."""

from pathlib import Path
from typing import Any

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError, suggest
from trust_planner.files import YamlFile
from trust_planner.policies.model import Array
from trust_planner.policies.policy import Policy
from trust_planner.policies.sources.arrays import MAX_ARRAY_BYTES, read_npz
from trust_planner.policies.sources.environment import ENVIRONMENT_KEYS, Environment, roll_out
from trust_planner.policies.sources.function import OUTPUTS, policy_from_function
from trust_planner.policies.sources.keys import (
    NAMES,
    POSITIVE,
    TEXT,
    import_extra,
    mapping,
    named_file,
    validated,
)
from trust_planner.policies.sources.observations import ObservationScene, observations_in

_PASSED_ON = {
    "output": {"enum": list(OUTPUTS)},
    "action_bounds": {"type": "array", "minItems": 2, "maxItems": 2},
    "action_samples": {"type": "integer", "minimum": 2},
    "action_names": NAMES,
    "observation_names": NAMES,
    "temperature": POSITIVE,
}
_SCHEMA = mapping(
    {
        **dict.fromkeys(("network", "critic", "observations", "hidden_layer", "output_name"), TEXT),
        **ENVIRONMENT_KEYS,
        "episodes": {"type": "integer", "minimum": 1, "maximum": 100_000},
        "seed": {"type": "integer", "minimum": 0, "maximum": 2**32},
        **_PASSED_ON,
    }
)


class Network:
    """One tensor of an ONNX file, as a function of batches. By default it is the first output."""

    def __init__(self, path: Path, tensor: str | None = None) -> None:
        onnx, runtime = import_extra("onnx", "onnx"), import_extra("onnxruntime", "onnx")
        self._path = path
        options = runtime.SessionOptions()
        options.log_severity_level = 4
        try:
            model = onnx.load(path, load_external_data=False)
            stored = (entry for item in model.graph.initializer for entry in item.external_data)
            beside = {path.parent / entry.value for entry in stored if entry.key == "location"}
            self.files = (path, *sorted(beside))
            if sum(file.stat().st_size for file in self.files) > MAX_ARRAY_BYTES:
                raise InputError(f"{path}: is past the limit of {MAX_ARRAY_BYTES >> 20:,} MiB.")
            onnx.load_external_data_for_model(model, str(path.parent))
            self._tensor = tensor or model.graph.output[0].name
            known = [name for node in model.graph.node for name in node.output]
            if self._tensor not in known:
                raise InputError(
                    f"{path}: has no tensor '{tensor}'. {suggest(self._tensor, known)}"
                )
            if all(output.name != self._tensor for output in model.graph.output):
                model.graph.output.add().name = self._tensor
            self._session = runtime.InferenceSession(
                model.SerializeToString(), options, providers=["CPUExecutionProvider"]
            )
            self._inputs = self._session.get_inputs()
            kinds = {item.name: item.type.tensor_type.elem_type for item in model.graph.input}
            self._types = [
                onnx.helper.tensor_dtype_to_np_dtype(kinds[i.name]) for i in self._inputs
            ]
        except InputError:
            raise
        except Exception as error:  # protobuf and onnxruntime share no base class of errors
            raise InputError(f"{path}: cannot be loaded as ONNX: {error}") from None

    def __call__(self, *batch: Array) -> Array:
        if len(batch) == 2 and len(self._inputs) == 1:  # a critic of both, laid end to end
            batch = (np.hstack([rows.reshape(len(rows), -1) for rows in batch]),)
        if len(batch) != len(self._inputs):
            raise InputError(
                f"{self._path}: has {len(self._inputs)} inputs. A policy takes the observation "
                "alone, and a critic takes the observation and the action."
            )
        shape, count = self._inputs[0].shape, len(batch[0])
        if len(shape) > 1 and not isinstance(shape[0], int):
            return self._run(batch).reshape(count, -1)
        # Exported for one size of batch, or for no batch at all.
        size = shape[0] if len(shape) > 1 else 1
        results = [
            self._run([rows.take(range(start, start + size), 0, mode="clip") for rows in batch])
            for start in range(0, count, size)
        ]
        return np.concatenate([result.reshape(size, -1) for result in results])[:count]

    def _run(self, batch: Any) -> Array:
        feed = {}
        for rows, wanted, dtype in zip(batch, self._inputs, self._types, strict=True):
            lead, tail = ([len(rows)], wanted.shape[1:]) if wanted.shape[1:] else ([], [-1])
            # Only flat rows are folded: reshaping an image would scramble its channels.
            foldable = rows.ndim <= 2 or len(tail) == 1
            if foldable and all(isinstance(length, int) for length in tail):
                fits = tail == [-1] or np.prod(tail) == rows[0].size
                rows = rows.reshape(*lead, *tail) if fits else rows
            feed[wanted.name] = np.ascontiguousarray(rows, dtype)
        try:
            return np.asarray(self._session.run([self._tensor], feed)[0])
        except Exception as error:
            raise InputError(
                f"{self._path}: takes {[item.shape for item in self._inputs]}, and failed on "
                f"{[list(rows.shape) for rows in feed.values()]}: {' '.join(str(error).split())}"
            ) from None


def read(file: YamlFile, deadline: Deadline) -> Policy:
    keys = validated(file, _SCHEMA)
    path = named_file(file, "network")
    if ("observations" in keys) == ("environment" in keys):
        raise file.error(
            [], "a network needs `observations` (an .npz log) or an `environment`, and not both."
        )
    network = Network(path, keys.get("output_name"))
    critic = Network(named_file(file, "critic")) if "critic" in keys else None
    files = [*network.files, *(critic.files if critic else ())]
    defaults: dict[str, Any] = {}
    rollouts = None
    if "observations" in keys:
        files.append(named_file(file, "observations"))
        log = read_npz(files[-1])
        observations = observations_in(log, "observations")
        defaults = {name: log.arrays.get(name) for name in ("action_names", "observation_names")}
    else:
        environment = Environment(keys["environment"], keys.get("environment_options", {}))
        with environment.opened() as env:
            space = env.action_space
        if hasattr(space, "low") != (critic is not None):
            raise file.error(
                ["environment"], f"its actions are {space}. Continuous ones alone need a `critic`."
            )
        if critic:
            defaults["action_bounds"] = (space.low, space.high)
        else:
            defaults["action_names"] = environment.action_names(getattr(space, "n", 0))
        episodes, seed = int(keys.get("episodes", 20)), int(keys.get("seed", 0))
        rollouts = roll_out(environment, network, episodes, seed, deadline)
        observations = rollouts.observations
    policy = policy_from_function(
        network,
        observations,
        critic=critic,
        features=Network(path, keys["hidden_layer"]) if "hidden_layer" in keys else None,
        name=str(path),
        progress=deadline.check,
        **(defaults | {key: keys[key] for key in _PASSED_ON if key in keys}),
    )
    assert isinstance(policy.scene, ObservationScene)
    policy.scene.rollouts = rollouts
    policy.files = tuple(files)
    return policy
