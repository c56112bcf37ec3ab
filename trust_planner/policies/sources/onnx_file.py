"""An ONNX file as a function of batches of observations."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from trust_planner.errors import InputError, suggest
from trust_planner.policies.model import Array
from trust_planner.policies.sources.arrays import MAX_ARRAY_BYTES
from trust_planner.policies.sources.keys import import_extra
from trust_planner.policies.sources.onnx_inputs import Input, Take, matched
from trust_planner.policies.spaces import Layout, indexed

_PASSING_ON = {"Cast", "Clip", "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"}
_SCALING_DEPTH = 6
_ONES = ("mask", "determin")
"""A spare input with this in its name is 1: every action is open, and none is drawn."""


class Network:
    """One tensor of the file; by default its first output, and for a critic every output."""

    def __init__(self, path: Path, tensor: str | None = None, is_critic: bool = False) -> None:
        onnx = import_extra("onnx", "onnx")
        runtime = import_extra("onnxruntime", "onnx")
        self._path = path
        options = runtime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            model = onnx.load(path, load_external_data=False)
            stored = (entry for item in model.graph.initializer for entry in item.external_data)
            beside = {path.parent / entry.value for entry in stored if entry.key == "location"}
            self.files = (path, *sorted(beside))
            if sum(file.stat().st_size for file in self.files) > MAX_ARRAY_BYTES:
                raise InputError(f"{path}: is past the limit of {MAX_ARRAY_BYTES >> 20:,} MiB.")
            onnx.load_external_data_for_model(model, str(path.parent))
            outputs = [output.name for output in model.graph.output]
            self.tensor = tensor or outputs[0]
            self._tensors = outputs if is_critic else [self.tensor]
            makers = {name: node for node in model.graph.node for name in node.output}
            if self.tensor not in makers:
                raise InputError(
                    f"{path}: has no tensor '{tensor}'. {suggest(self.tensor, makers)}"
                )
            if self.tensor not in outputs:
                model.graph.output.add().name = self.tensor
            self.last_operation = _last_operation(makers, self.tensor)
            # A mean beside a bounded log of its spread, as SAC's actor gives before it squashes.
            bounded = [_is_bounded(makers, name) for name in (self.tensor, *outputs[1:2])]
            self.may_need_squashing = bounded == [False, True]
            self._session = runtime.InferenceSession(
                model.SerializeToString(), options, providers=["CPUExecutionProvider"]
            )
            kinds = {item.name: item.type.tensor_type.elem_type for item in model.graph.input}
            self.inputs = [
                Input(it.name, onnx.helper.tensor_dtype_to_np_dtype(kinds[it.name]), (*it.shape,))
                for it in self._session.get_inputs()
            ]
        except InputError:
            raise
        except Exception as error:  # protobuf and onnxruntime share no base class of errors
            raise InputError(f"{path}: cannot be loaded as ONNX: {error}") from None
        self._takes: list[tuple[str, Take, Any, Any]] = []
        self._spare: dict[Input, Any] = {}
        self._batch: int | None = None
        self._action: Input | None = None
        self._is_critic = is_critic

    def connect(self, layout: Layout, rows: Array, given: Mapping[str, Any]) -> None:
        """Decide what each input takes. `given` has an entry's key, or a spare input's value."""
        named = {name: key for name, key in given.items() if isinstance(key, str)}
        given = {name: value for name, value in given.items() if name not in named}
        inputs = [it for it in self.inputs if it.name not in given]
        if self._is_critic and len(inputs) > 1:
            self._action = next((it for it in inputs if "action" in it.name.lower()), inputs[-1])
            inputs.remove(self._action)
        if self._is_critic and not self._action:  # both, laid end to end
            takes: dict[Input, Take] = {it: lambda rows: rows for it in inputs}
        else:
            takes = matched(inputs, layout, named)
        if not takes:
            shapes = {it.name: list(it.shape) for it in inputs}
            seen = ", ".join(f"{it.name} {list(it.shape)}".strip() for it in layout.parts)
            raise InputError(
                f"{self._path}: takes {shapes}, which an observation of {seen} does not fit. "
                "Give the `wrappers` or the log that it was trained with."
            )
        real = {it.name: it for it in inputs}
        self._takes = [
            (it.name, take, it.dtype, real[it.name].folded()) for it, take in takes.items()
        ]
        self._batch = next(iter(takes)).batch
        fed = {it.name for it in takes}
        self._spare = {
            it: given.get(it.name, int(any(word in it.name.lower() for word in _ONES)))
            for it in self.inputs
            if it.name not in fed and it != self._action
        }
        for each, value in self._spare.items():
            if each.name not in given and not value and not self._is_critic:
                self._refuse_if_it_matters(each, rows[:: 1 + len(rows) // 16])

    def value_names(self) -> list[str] | None:
        """Where several inputs are laid end to end."""
        fed = [it for it in self.inputs if it not in self._spare]
        return [name for it in fed for name in indexed(it.name, it.size or 0)] if fed[1:] else None

    def __call__(self, rows: Array, actions: Array | None = None) -> Array:
        if not self._takes:
            self.connect(Layout.of_rows(rows), rows, {})
        count = len(rows)
        size = self._batch
        if size is None or size == count:
            return self._run(rows, actions)
        # Exported for one size of batch, or for no batch at all.
        spans = np.arange(count + -count % size).clip(0, count - 1).reshape(-1, size)
        results = [self._run(rows[it], None if actions is None else actions[it]) for it in spans]
        return np.concatenate(results)[:count]

    def _run(self, rows: Array, actions: Array | None) -> Array:
        feed = {}
        count = len(rows)
        try:
            if actions is not None and self._action:
                shape = self._action.folded() or actions.shape
                feed[self._action.name] = actions.reshape(shape).astype(self._action.dtype)
            elif actions is not None:
                rows = np.hstack([rows.reshape(count, -1), actions])
            for name, take, dtype, shape in self._takes:
                values = np.ascontiguousarray(take(rows), dtype)
                feed[name] = values if shape is None else values.reshape(shape)
            for each, value in self._spare.items():
                feed[each.name] = each.filled(value, count)
            results = self._session.run(self._tensors, feed)
            first: Array = results[0].reshape(count, -1)
            return (
                first if len(results) == 1 else np.hstack([it.reshape(count, -1) for it in results])
            )
        except Exception as error:
            raise InputError(
                f"{self._path}: takes {[list(it.shape) for it in self.inputs]}, and failed on "
                f"{list(rows.shape)}: {' '.join(str(error).split())}"
            ) from None

    def _refuse_if_it_matters(self, spare: Input, rows: Array) -> None:
        without = self(rows)
        self._spare[spare] = 1
        matters = not np.array_equal(without, self(rows), equal_nan=True)
        self._spare[spare] = 0
        if matters:
            raise InputError(
                f"{self._path}: its input '{spare.name}' is not in the observation, but changes "
                f"the output. Give its value, as in `inputs: {{{spare.name}: 0}}`. A memory from "
                "step to step is not supported."
            )


def _last_operation(makers: Mapping[str, Any], tensor: str) -> str:
    """The last that changes the values."""
    node = makers[tensor]
    for _ in makers:
        if node.op_type not in _PASSING_ON or node.input[0] not in makers:
            break
        node = makers[node.input[0]]
    return str(node.op_type)


def _is_bounded(makers: Mapping[str, Any], tensor: str) -> bool:
    """Whether it is a tanh or a clip, perhaps shifted and scaled."""
    names = [tensor]
    for _ in range(_SCALING_DEPTH):
        nodes = [makers[name] for name in names if name in makers]
        if any(node.op_type in ("Tanh", "Clip") for node in nodes):
            return True
        names = [
            name for it in nodes if it.op_type in {"Add", "Mul", *_PASSING_ON} for name in it.input
        ]
    return False
