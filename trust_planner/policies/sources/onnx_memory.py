"""A recurrent network's memory: outputs that are fed to inputs at the next step."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from trust_planner.policies.model import Array
from trust_planner.policies.sources.onnx_inputs import NetworkInput

_DIRECTION = re.compile(
    r"(?<![a-z])(in|out|input|output|next|new|prev|previous|past|present|init|initial)(?![a-z])"
    r"|(?<=^[hc])[0n]$"
)
"""The part in which the names of a pair differ, as in h_in and h_out, or h0 and hn."""
_MEMORY_WORDS = re.compile(r"hidden|memory|recurrent|rnn|lstm|gru|carry|hxs|^[hc](_|\d|x$|$)")
_RECURRENT_OPERATIONS = ("GRU", "LSTM", "RNN")
_FIRST_STATE_INPUT = 5
"""Of those operations, the inputs from this one on are the initial state."""


@dataclass(frozen=True)
class MemoryLink:
    """Between steps, a memory is kept as a flat row for each run."""

    input: NetworkInput
    output: str
    batch: int | None
    """How many observations the network takes at once, where that is fixed."""

    @property
    def _batch_axis(self) -> int | None:
        """PyTorch's recurrent layers have the shape [layers, batch, units]."""
        shape = self.input.shape
        likeliest_first = (1, 0) if len(shape) == 3 else range(len(shape) - 1)
        for axis in likeliest_first:
            if not isinstance(shape[axis], int):
                return axis
        return next((axis for axis in likeliest_first if shape[axis] == self.batch), None)

    @property
    def _shape(self) -> list[int]:
        """That of one run's memory."""
        axes = (size for axis, size in enumerate(self.input.shape) if axis != self._batch_axis)
        return [size if isinstance(size, int) else 1 for size in axes]

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    def as_input(self, rows: Array) -> Array:
        values = rows.reshape(len(rows), *self._shape).astype(self.input.dtype)
        if self._batch_axis is None:
            return np.asarray(values[0])
        return np.ascontiguousarray(np.moveaxis(values, 0, self._batch_axis))

    def as_rows(self, output: Array) -> Array:
        if self._batch_axis is not None:
            output = np.moveaxis(output, self._batch_axis, 0)
        return output.reshape(-1, self.size)


def memory_inputs(graph: Any, inputs: Sequence[NetworkInput]) -> set[str]:
    """Those that look like a memory, by their names or by the operations that they go to."""
    initial_states = {
        name
        for node in graph.node
        if node.op_type in _RECURRENT_OPERATIONS
        for name in node.input[_FIRST_STATE_INPUT:]
    }
    for node in reversed(graph.node):  # each layer takes a slice of the input
        if node.op_type in ("Slice", "Gather", "Split") and initial_states & set(node.output):
            initial_states.add(node.input[0])
    return {
        entry.name
        for entry in inputs
        if np.dtype(entry.dtype).kind == "f"
        and (entry.name in initial_states or _MEMORY_WORDS.search(entry.name.lower()))
    }


def paired_outputs(
    inputs: Sequence[NetworkInput], outputs: Mapping[str, Sequence[Any]], likely: set[str]
) -> dict[str, str]:
    """For each input that is a memory, the output that it takes: by name, or else by shape."""
    pairs: dict[str, str] = {}
    for entry in inputs:
        for name, shape in outputs.items():
            if _stem(name) == _stem(entry.name) != "" and _may_be_equal(entry.shape, shape):
                pairs[entry.name] = name
    for entry in inputs:
        if entry.name in likely and entry.name not in pairs:
            free = [name for name in outputs if name not in pairs.values()]
            fitting = [name for name in free if _may_be_equal(entry.shape, outputs[name])]
            if fitting:
                pairs[entry.name] = fitting[0]
    return pairs


def _stem(name: str) -> str:
    return re.sub(r"[\W_]+", "", _DIRECTION.sub("", name.lower()))


def _may_be_equal(shape: Sequence[Any], other: Sequence[Any]) -> bool:
    """An axis may be open, and an output's whole shape may be unknown."""
    if not other:
        return True
    if len(shape) != len(other):
        return False
    return all(
        size == other_size or not (isinstance(size, int) and isinstance(other_size, int))
        for size, other_size in zip(shape, other, strict=True)
    )
