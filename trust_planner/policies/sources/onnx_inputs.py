"""Which of a network's inputs takes which part of an observation, and in what shape."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from trust_planner.errors import InputError, suggest
from trust_planner.policies.model import Array
from trust_planner.policies.spaces import ObservationLayout, ObservationPart

Selector = Callable[[Array], Array]
"""From rows of observations to what one input takes."""


@dataclass(frozen=True)
class NetworkInput:
    name: str
    dtype: Any
    shape: tuple[int | str | None, ...]

    @property
    def shape_of_one(self) -> tuple[int | str | None, ...]:
        """The shape for one observation. A lone axis is the batch if it is open."""
        has_batch = len(self.shape) > 1 or not all(isinstance(size, int) for size in self.shape)
        return self.shape[1:] if has_batch else self.shape

    @property
    def size(self) -> int | None:
        fixed = [size for size in self.shape_of_one if isinstance(size, int)]
        return math.prod(fixed) if len(fixed) == len(self.shape_of_one) else None

    @property
    def batch(self) -> int | None:
        """How many observations it takes at once, where that is fixed."""
        first = self.shape[0] if len(self.shape_of_one) < len(self.shape) else 1
        return first if isinstance(first, int) else None

    def folded(self) -> tuple[Any, ...] | None:
        if self.size is None:
            return None
        return self.shape if self.batch else (-1, *self.shape_of_one)

    def filled(self, value: Any, count: int) -> Array:
        shape = [size if isinstance(size, int) else 1 for size in self.shape]
        if self.batch is None:
            shape[0] = count
        return np.full(shape, value, self.dtype)


def matched(
    inputs: Sequence[NetworkInput], layout: ObservationLayout, named: Mapping[str, str]
) -> dict[NetworkInput, Selector]:
    """The inputs that take the observation. Any other is spare. Empty if nothing fits."""
    parts = layout.parts
    if not layout.is_plain and (selectors := _by_entry(inputs, layout, named)):
        return selectors
    whole = layout
    if not layout.is_plain:
        flat_part = ObservationPart((), (sum(part.size for part in parts),))
        whole = ObservationLayout((flat_part,))
    ends = list(np.cumsum([entry.size or 0 for entry in inputs]))
    likeliest = sorted(inputs, key=lambda entry: "obs" not in entry.name.lower())
    for candidate in likeliest:
        if selector := _fitting(candidate, whole, 0):
            return {candidate: selector}
        if candidate.size == sum(sum(part.categories) or part.size for part in parts):
            return {candidate: layout.one_hot}
    has_order = layout.is_plain or parts[0].name.startswith("/")
    if has_order and whole.parts[0].size in ends:  # the inputs, laid end to end
        return {
            entry: partial(_columns, slice(end - (entry.size or 0), end))
            for entry, end in zip(inputs, ends, strict=True)
            if end <= whole.parts[0].size
        }
    for candidate in likeliest:  # exported with no axis for the batch
        if candidate.batch and candidate.batch * (candidate.size or 0) == whole.parts[0].size:
            return {replace(candidate, shape=(1, *candidate.shape)): lambda rows: rows}
    return {}


def _columns(span: slice, rows: Array) -> Array:
    return rows.reshape(len(rows), -1)[:, span]


def _by_entry(
    inputs: Sequence[NetworkInput], layout: ObservationLayout, named: Mapping[str, str]
) -> dict[NetworkInput, Selector]:
    """By the user's word, by names, then by shapes. Every input or every entry must be matched."""
    keys = [part.name for part in layout.parts]
    places: dict[NetworkInput, int] = {}
    for entry in inputs:
        if entry.name in named and named[entry.name] not in keys:
            key = named[entry.name]
            raise InputError(f"the observation has no entry '{key}'. {suggest(key, keys)}")
        # Exporters add to a key, as in `obs_scan`.
        within = [
            key
            for key in keys
            if key.lower().strip("/") in entry.name.lower() and not key.isdigit()
        ]
        if key := named.get(entry.name) or max(within, key=len, default=""):
            places[entry] = keys.index(key)
    places = {entry: place for entry, place in places.items() if _fitting(entry, layout, place)}
    for entry in [other for other in inputs if other not in places]:
        fits = [
            place
            for place in range(len(keys))
            if place not in places.values() and _fitting(entry, layout, place)
        ]
        # A tuple and a list of topics have an order. That of a dictionary is anyone's guess.
        if fits[1:] and not (keys[0].isdigit() or keys[0].startswith("/")):
            raise InputError(
                f"nothing shows which entry the input '{entry.name}' takes. Name it, as in "
                f"`inputs: {{'{entry.name}': {keys[fits[0]]}}}`."
            )
        if fits:
            places[entry] = fits[0]
    if len(places) < min(len(inputs), len(keys)):
        return {}
    return {
        entry: selector
        for entry, place in places.items()
        if (selector := _fitting(entry, layout, place))
    }


def _fitting(wanted: NetworkInput, layout: ObservationLayout, place: int) -> Selector | None:
    part = layout.parts[place]
    shape_of_one = wanted.shape_of_one

    def entry(rows: Array) -> Array:
        return layout.split(rows)[place]

    def has_shape(shape: Sequence[int]) -> bool:
        pairs = zip(shape_of_one, shape, strict=False)
        return len(shape_of_one) == len(shape) and all(
            wanted_size == size or not isinstance(wanted_size, int) for wanted_size, size in pairs
        )

    if part.categories and wanted.size == sum(part.categories) != part.size:
        return lambda rows: part.one_hot(entry(rows))
    shape = part.shape
    if len(shape) == 3 and not has_shape(shape):
        if has_shape((shape[2], *shape[:2])):
            return lambda rows: np.moveaxis(entry(rows), 3, 1)
        if has_shape((*shape[1:], shape[0])):
            return lambda rows: np.moveaxis(entry(rows), 1, 3)
    long_axes = [[size for size in axes if size != 1] for axes in (shape, shape_of_one)]
    # Folding an image into other axes would scramble it.
    is_foldable = long_axes[0] == long_axes[1] or min(map(len, long_axes)) <= 1
    if has_shape(shape) or (wanted.size == part.size and is_foldable):
        return (lambda rows: rows) if layout.is_plain else entry
    return None
