"""An ONNX file as a function of batches of observations."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from trust_planner.errors import InputError, suggest
from trust_planner.policies.model import Array
from trust_planner.policies.sources.arrays import MAX_ARRAY_BYTES
from trust_planner.policies.sources.keys import import_extra
from trust_planner.policies.sources.onnx_inputs import NetworkInput, Selector, matched
from trust_planner.policies.sources.onnx_memory import MemoryLink, memory_inputs, paired_outputs
from trust_planner.policies.spaces import ObservationLayout, indexed

_VALUE_PRESERVING = {"Cast", "Clip", "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"}
_SCALING_DEPTH = 6
_WORDS_FOR_ONE = ("mask", "determin")
"""A spare input with this in its name is 1: every action is open, and none is drawn."""


class _Feed(NamedTuple):
    """How one input gets its part of the observations."""

    name: str
    select: Selector
    dtype: Any
    shape: tuple[Any, ...] | None


class OnnxNetwork:
    """One tensor of the file; by default its first output, and for a critic every output."""

    def __init__(self, path: Path, tensor: str | None = None, is_critic: bool = False) -> None:
        self._path = path
        self._is_critic = is_critic
        try:
            self._load(tensor)
        except InputError:
            raise
        except Exception as error:  # protobuf and onnxruntime share no base class of errors
            raise InputError(f"{path}: cannot be loaded as ONNX: {error}") from None
        self._feeds: list[_Feed] = []
        self._constants: dict[NetworkInput, Any] = {}
        self._memory: list[MemoryLink] = []
        self._batch: int | None = None
        self._action_input: NetworkInput | None = None
        self.output_shape: tuple[int, ...] = ()
        """For one observation, without axes of length 1. It is known after `connect`."""
        self.output_rank = 0

    @property
    def memory_size(self) -> int:
        """How many numbers a recurrent network carries from one step to the next."""
        return sum(link.size for link in self._memory)

    def _load(self, tensor: str | None) -> None:
        onnx = import_extra("onnx", "onnx")
        runtime = import_extra("onnxruntime", "onnx")
        path = self._path
        model = onnx.load(path, load_external_data=False)
        graph = model.graph
        external = (entry for weights in graph.initializer for entry in weights.external_data)
        beside = {path.parent / entry.value for entry in external if entry.key == "location"}
        self.files = (path, *sorted(beside))
        if sum(file.stat().st_size for file in self.files) > MAX_ARRAY_BYTES:
            raise InputError(f"{path}: is past the limit of {MAX_ARRAY_BYTES >> 20:,} MiB.")
        onnx.load_external_data_for_model(model, str(path.parent))

        self._output_shapes = {
            output.name: [axis.dim_value or None for axis in output.type.tensor_type.shape.dim]
            for output in graph.output
        }
        outputs = list(self._output_shapes)
        self.tensor = tensor or outputs[0]
        self._tensors = outputs if self._is_critic else [self.tensor]
        producers = {name: node for node in graph.node for name in node.output if name}
        if self.tensor not in producers:
            raise InputError(f"{path}: has no tensor '{tensor}'. {suggest(self.tensor, producers)}")
        if self.tensor not in outputs:
            graph.output.add().name = self.tensor
        self.last_operation = _last_operation(producers, self.tensor)
        # SAC's actor gives an unbounded mean beside a bounded log of its spread.
        are_bounded = [_is_bounded(producers, name) for name in (self.tensor, *outputs[1:2])]
        self._has_mean_and_spread = are_bounded == [False, True]

        options = runtime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = runtime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )
        types = {entry.name: entry.type.tensor_type.elem_type for entry in graph.input}
        self.inputs = [
            NetworkInput(
                entry.name, onnx.helper.tensor_dtype_to_np_dtype(types[entry.name]), (*entry.shape,)
            )
            for entry in self._session.get_inputs()
        ]
        self._likely_memory = memory_inputs(graph, self.inputs) if self.inputs[1:] else set()

    @property
    def may_need_squashing(self) -> bool:
        second_output = list(self._output_shapes)[1:2]
        is_memory = any(link.output in second_output for link in self._memory)
        return self._has_mean_and_spread and not is_memory

    def connect(self, layout: ObservationLayout, rows: Array, given: Mapping[str, Any]) -> None:
        """Decide what each input takes. `given` has an entry's key, an output, or a constant."""
        entry_keys = {name: key for name, key in given.items() if isinstance(key, str)}
        constants = {name: value for name, value in given.items() if name not in entry_keys}
        memory = self._memory_outputs(entry_keys, constants)
        inputs = [entry for entry in self.inputs if entry.name not in {*constants, *memory}]
        if self._is_critic and len(inputs) > 1:
            named = (entry for entry in inputs if "action" in entry.name.lower())
            self._action_input = next(named, inputs[-1])
            inputs.remove(self._action_input)
        selectors = self._selectors(inputs, layout, entry_keys)
        by_name = {entry.name: entry for entry in inputs}
        self._feeds = [
            _Feed(entry.name, select, entry.dtype, by_name[entry.name].folded())
            for entry, select in selectors.items()
        ]
        self._batch = next(iter(selectors)).batch
        fed = {feed.name for feed in self._feeds}
        for entry in self.inputs:
            if entry.name in memory:
                self._memory.append(MemoryLink(entry, memory[entry.name], self._batch))
            elif entry.name not in fed and entry != self._action_input:
                default = int(any(word in entry.name.lower() for word in _WORDS_FOR_ONE))
                self._constants[entry] = constants.get(entry.name, default)
        if self._is_critic:
            return
        sample = rows[:: 1 + len(rows) // 16]
        self(sample[:1])
        for entry, value in self._constants.items():
            if entry.name not in constants and not value:
                self._refuse_if_it_matters(entry, sample)

    def _memory_outputs(
        self, entry_keys: Mapping[str, str], constants: Mapping[str, Any]
    ) -> dict[str, str]:
        """For each input that is a memory, the output that it takes."""
        named = {name: key for name, key in entry_keys.items() if key in self._output_shapes}
        open_inputs = [entry for entry in self.inputs if entry.name not in entry_keys]
        open_outputs = dict(list(self._output_shapes.items())[1:])
        for name in named.values():
            open_outputs.pop(name, None)
        pairs = named
        if self.inputs[1:]:
            pairs = paired_outputs(open_inputs, open_outputs, self._likely_memory) | named
        if pairs and self._is_critic:
            raise InputError(
                f"{self._path}: a critic with a memory is not supported. Leave it out."
            )
        for name in pairs.keys() & constants.keys():
            raise InputError(
                f"{self._path}: its input '{name}' is its memory, and takes the output "
                f"'{pairs[name]}' at each step. Remove it from `inputs`."
            )
        return pairs

    def _selectors(
        self, inputs: list[NetworkInput], layout: ObservationLayout, entry_keys: Mapping[str, str]
    ) -> dict[NetworkInput, Selector]:
        if self._is_critic and not self._action_input:  # observation and action, end to end
            return {entry: lambda rows: rows for entry in inputs}
        if selectors := matched(inputs, layout, entry_keys):
            return selectors
        shapes = {entry.name: list(entry.shape) for entry in inputs}
        seen = ", ".join(f"{part.name} {list(part.shape)}".strip() for part in layout.parts)
        raise InputError(
            f"{self._path}: takes {shapes}, which an observation of {seen} does not fit. "
            "Give the `wrappers` or the log that it was trained with."
        )

    def value_names(self) -> list[str] | None:
        """Where several inputs are laid end to end."""
        if len(self._feeds) < 2:
            return None
        sizes = {entry.name: entry.size or 0 for entry in self.inputs}
        return [name for feed in self._feeds for name in indexed(feed.name, sizes[feed.name])]

    def __call__(
        self, rows: Array, actions: Array | None = None, memory: Array | None = None
    ) -> Array:
        """A row of outputs for each row. `memory` has a row for each too, and is updated."""
        count = len(rows)
        if memory is None and self._memory:
            memory = np.zeros((count, self.memory_size), np.float32)
        if self._batch in (None, count):
            return self._run(rows, actions, memory)
        # It was exported for one size of batch. The last batch is filled up with the last row.
        results = []
        for start in range(0, count, self._batch):
            places = np.arange(start, start + self._batch).clip(max=count - 1)
            batch_actions = None if actions is None else actions[places]
            batch_memory = None if memory is None else memory[places]
            results.append(self._run(rows[places], batch_actions, batch_memory))
            if memory is not None:
                memory[places] = batch_memory
        return np.concatenate(results)[:count]

    def _run(self, rows: Array, actions: Array | None, memory: Array | None) -> Array:
        count = len(rows)
        try:
            tensors = self._tensors + [link.output for link in self._memory]
            results = self._session.run(tensors, self._input_values(rows, actions, memory))
            if memory is not None and self._memory:
                carried = zip(self._memory, results[len(self._tensors) :], strict=True)
                memory[:] = np.hstack([link.as_rows(output) for link, output in carried])
            if not self.output_shape:
                self.output_shape = _shape_of_one(results[0].shape, count)
                self.output_rank = results[0].ndim
            if len(self._tensors) == 1:
                return np.asarray(results[0].reshape(count, -1))
            return np.hstack([result.reshape(count, -1) for result in results])
        except Exception as error:  # onnxruntime's errors share no base class
            shapes = [list(entry.shape) for entry in self.inputs]
            raise InputError(
                f"{self._path}: takes {shapes}, and failed on "
                f"{list(rows.shape)}: {' '.join(str(error).split())}"
            ) from None

    def _input_values(
        self, rows: Array, actions: Array | None, memory: Array | None
    ) -> dict[str, Array]:
        values = {}
        if actions is not None and self._action_input:
            entry = self._action_input
            shape = entry.folded() or actions.shape
            values[entry.name] = actions.reshape(shape).astype(entry.dtype)
        elif actions is not None:
            rows = np.hstack([rows.reshape(len(rows), -1), actions])
        for feed in self._feeds:
            part = np.ascontiguousarray(feed.select(rows), feed.dtype)
            values[feed.name] = part if feed.shape is None else part.reshape(feed.shape)
        for entry, constant in self._constants.items():
            values[entry.name] = entry.filled(constant, len(rows))
        start = 0
        for link in self._memory:
            assert memory is not None
            values[link.input.name] = link.as_input(memory[:, start : start + link.size])
            start += link.size
        return values

    def _refuse_if_it_matters(self, spare: NetworkInput, rows: Array) -> None:
        with_zero = self(rows)
        self._constants[spare] = 1
        with_one = self(rows)
        self._constants[spare] = 0
        if np.array_equal(with_zero, with_one, equal_nan=True):
            return
        if spare.name in self._likely_memory:
            raise InputError(
                f"{self._path}: its input '{spare.name}' seems to be a memory, but no output fits "
                "it. Export the network with its next state as an output, or name that output, "
                f"as in `inputs: {{{spare.name}: OUTPUT}}`."
            )
        raise InputError(
            f"{self._path}: its input '{spare.name}' is not in the observation, but changes the "
            f"output. If it is a constant, give it, as in `inputs: {{{spare.name}: 1}}`. If it is "
            f"a memory, name the output that it takes: `inputs: {{{spare.name}: OUTPUT}}`."
        )


def _shape_of_one(shape: tuple[int, ...], count: int) -> tuple[int, ...]:
    long_axes = [size for size in shape if size != 1]
    if count in long_axes:
        long_axes.remove(count)
    elif count > 1:
        return (math.prod(shape) // count,)
    return tuple(long_axes) or (1,)


def _last_operation(producers: Mapping[str, Any], tensor: str) -> str:
    """The last that changes the values."""
    node = producers[tensor]
    for _ in producers:
        if node.op_type not in _VALUE_PRESERVING or node.input[0] not in producers:
            break
        node = producers[node.input[0]]
    return str(node.op_type)


def _is_bounded(producers: Mapping[str, Any], tensor: str) -> bool:
    """Whether it is a tanh or a clip, perhaps shifted and scaled."""
    names = [tensor]
    for _ in range(_SCALING_DEPTH):
        nodes = [producers[name] for name in names if name in producers]
        if any(node.op_type in ("Tanh", "Clip") for node in nodes):
            return True
        scaling = [node for node in nodes if node.op_type in {"Add", "Mul", *_VALUE_PRESERVING}]
        names = [name for node in scaling for name in node.input]
    return False
