"""Which of a network's inputs takes which part of an observation, and in what shape."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from trust_planner.errors import InputError, suggest
from trust_planner.policies.model import Array
from trust_planner.policies.spaces import Layout, Part

Selector = Callable[[Array], Array]
"""From rows of observations to what one input takes."""


@dataclass(frozen=True)
class Input:
    name: str
    dtype: Any
    shape: tuple[int | str | None, ...]

    @property
    def tail(self) -> tuple[int | str | None, ...]:
        """The shape for one observation. A lone axis is the batch if it is open."""
        has_batch = len(self.shape) > 1 or not all(isinstance(it, int) for it in self.shape)
        return self.shape[has_batch:]

    @property
    def size(self) -> int | None:
        fixed = [it for it in self.tail if isinstance(it, int)]
        return math.prod(fixed) if len(fixed) == len(self.tail) else None

    @property
    def batch(self) -> int | None:
        """How many observations it takes at once, where that is fixed."""
        first = self.shape[0] if len(self.tail) < len(self.shape) else 1
        return first if isinstance(first, int) else None

    def folded(self) -> tuple[Any, ...] | None:
        if self.size is None:
            return None
        return self.shape if self.batch else (-1, *self.tail)

    def filled(self, value: Any, count: int) -> Array:
        shape = [it if isinstance(it, int) else 1 for it in self.shape]
        if self.batch is None:
            shape[0] = count
        return np.full(shape, value, self.dtype)


def matched(
    inputs: Sequence[Input], layout: Layout, named: Mapping[str, str]
) -> dict[Input, Selector]:
    """The inputs that take the observation. Any other is spare. Empty if nothing fits."""
    parts = layout.parts
    if not layout.is_plain and (takes := _by_entry(inputs, layout, named)):
        return takes
    whole = Layout((Part((), (sum(part.size for part in parts),)),)) if parts[0].keys else layout
    ends = list(np.cumsum([it.size or 0 for it in inputs]))
    likeliest = sorted(inputs, key=lambda it: "obs" not in it.name.lower())
    for each in likeliest:
        if take := _fitting(each, whole, 0):
            return {each: take}
        if each.size == sum(sum(part.categories) or part.size for part in parts):
            return {each: layout.one_hot}
    if whole.parts[0].size in ends and (
        layout.is_plain or parts[0].name.startswith("/")
    ):  # the inputs, laid end to end
        return {
            it: partial(_columns, slice(end - (it.size or 0), end))
            for it, end in zip(inputs, ends, strict=True)
            if end <= whole.parts[0].size
        }
    for each in likeliest:  # exported with no axis for the batch
        if each.batch and each.batch * (each.size or 0) == whole.parts[0].size:
            return {replace(each, shape=(1, *each.shape)): lambda rows: rows}
    return {}


def _columns(span: slice, rows: Array) -> Array:
    return rows.reshape(len(rows), -1)[:, span]


def _by_entry(
    inputs: Sequence[Input], layout: Layout, named: Mapping[str, str]
) -> dict[Input, Selector]:
    """By the user's word, by names, then by shapes. Every input or every entry must be matched."""
    keys = [part.name for part in layout.parts]
    places: dict[Input, int] = {}
    for each in inputs:
        if each.name in named and named[each.name] not in keys:
            key = named[each.name]
            raise InputError(f"the observation has no entry '{key}'. {suggest(key, keys)}")
        # Exporters add to a key, as in `obs_scan`.
        within = [
            key for key in keys if key.lower().strip("/") in each.name.lower() and not key.isdigit()
        ]
        if key := named.get(each.name) or max(within, key=len, default=""):
            places[each] = keys.index(key)
    places = {each: at for each, at in places.items() if _fitting(each, layout, at)}
    for each in [it for it in inputs if it not in places]:
        fits = [
            at
            for at in range(len(keys))
            if at not in places.values() and _fitting(each, layout, at)
        ]
        # A tuple and a list of topics have an order. That of a dictionary is anyone's guess.
        if fits[1:] and not (keys[0].isdigit() or keys[0].startswith("/")):
            raise InputError(
                f"nothing shows which entry the input '{each.name}' takes. Name it, as in "
                f"`inputs: {{'{each.name}': {keys[fits[0]]}}}`."
            )
        places |= {each: fits[0]} if fits else {}
    if len(places) < min(len(inputs), len(keys)):
        return {}
    return {each: take for each, at in places.items() if (take := _fitting(each, layout, at))}


def _fitting(wanted: Input, layout: Layout, at: int) -> Selector | None:
    part = layout.parts[at]
    tail = wanted.tail

    def entry(rows: Array) -> Array:
        return layout.split(rows)[at]

    def has_shape(shape: Sequence[int]) -> bool:
        pairs = zip(tail, shape, strict=False)
        return len(tail) == len(shape) and all(a == b or not isinstance(a, int) for a, b in pairs)

    if part.categories and wanted.size == sum(part.categories) != part.size:
        return lambda rows: part.one_hot(entry(rows))
    shape = part.shape
    if len(shape) == 3 and not has_shape(shape):
        if has_shape((shape[2], *shape[:2])):
            return lambda rows: np.moveaxis(entry(rows), 3, 1)
        if has_shape((*shape[1:], shape[0])):
            return lambda rows: np.moveaxis(entry(rows), 1, 3)
    long_axes = [[it for it in axes if it != 1] for axes in (shape, tail)]
    # Folding an image into other axes would scramble it.
    is_foldable = long_axes[0] == long_axes[1] or min(map(len, long_axes)) <= 1
    if has_shape(shape) or (wanted.size == part.size and is_foldable):
        return (lambda rows: rows) if layout.is_plain else entry
    return None
