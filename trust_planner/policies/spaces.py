"""Observations as rows of numbers, and actions as numbers or vectors, whatever their space."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from trust_planner.errors import InputError
from trust_planner.policies.model import Array


@dataclass(frozen=True)
class ObservationPart:
    """An entry of a dictionary or a tuple, or the whole observation."""

    keys: tuple[Any, ...]
    shape: tuple[int, ...]
    categories: tuple[int, ...] = ()
    """For whole numbers that only name something: how many each can name."""
    first: int = 0

    @property
    def name(self) -> str:
        return ".".join(map(str, self.keys))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def one_hot(self, rows: Array) -> Array:
        """Flat rows, as Gymnasium's `flatten` gives them."""
        rows = rows.reshape(len(rows), -1)
        columns = zip(rows.T - self.first, self.categories, strict=False)
        return np.hstack(
            [column[:, None] == np.arange(count) for column, count in columns] or [rows]
        )


@dataclass(frozen=True)
class ObservationLayout:
    """An array is its own row. The entries of a dictionary or a tuple are laid end to end."""

    parts: tuple[ObservationPart, ...]

    @classmethod
    def of_space(cls, space: Any) -> "ObservationLayout":
        parts = tuple(_parts(space, ()))
        if not parts:
            raise InputError(f"the observations, {space}, hold no numbers. Add `wrappers`.")
        return cls(parts)

    @classmethod
    def of_rows(cls, rows: Array) -> "ObservationLayout":
        return cls((ObservationPart((), rows.shape[1:]),))

    @property
    def is_plain(self) -> bool:
        return not self.parts[0].keys

    @property
    def is_one_number(self) -> bool:
        return self.is_plain and len(self.parts[0].categories) == 1

    def is_quantity(self) -> Array:
        """For each value of a row: False where it only names something."""
        return np.concatenate([np.full(part.size, not part.categories) for part in self.parts])

    def row(self, observation: Any) -> Array:
        if self.is_plain or isinstance(observation, np.ndarray):
            return np.array(observation, ndmin=1)
        entries = []
        for part in self.parts:
            entry = observation
            for key in part.keys:
                entry = entry[key]
            entries.append(np.ravel(entry))
        return np.concatenate(entries, dtype=np.float32)

    def split(self, rows: Array) -> list[Array]:
        if self.is_plain:
            return [rows]
        ends = np.cumsum([part.size for part in self.parts])
        return [
            rows[:, end - part.size : end].reshape(-1, *part.shape)
            for part, end in zip(self.parts, ends, strict=True)
        ]

    def native(self, rows: Array) -> Any:
        """A batch as a Python function takes it: an array, or a dictionary of them."""
        if self.is_plain:
            return rows[:, 0] if self.parts[0].categories and not self.parts[0].shape else rows
        entries = zip(self.parts, self.split(rows), strict=True)
        return {
            part.name: entry.astype(int) if part.categories else entry for part, entry in entries
        }

    def one_hot(self, rows: Array) -> Array:
        entries = zip(self.parts, self.split(rows), strict=True)
        return np.hstack([part.one_hot(entry) for part, entry in entries])

    def names(self) -> list[str] | None:
        if self.is_plain:
            return None
        stems = [f"value {part.name}" if part.name.isdigit() else part.name for part in self.parts]
        return [
            name
            for stem, part in zip(stems, self.parts, strict=True)
            for name in indexed(stem, part.size)
        ]


def indexed(name: str, count: int) -> list[str]:
    return [name] if count == 1 else [f"{name}[{index}]" for index in range(count)]


def joined(entries: Mapping[str, Any]) -> tuple[ObservationLayout, Array]:
    """Named arrays, each with a state on its first axis."""
    arrays = {name: np.asarray(entry) for name, entry in entries.items()}
    lengths = {array.shape[:1] for array in arrays.values()}
    if len(lengths) != 1 or lengths & {(), (0,)}:
        raise InputError(f"the observations {', '.join(arrays)} must each have a row for a state.")
    layout = ObservationLayout(
        tuple(ObservationPart((name,), array.shape[1:]) for name, array in arrays.items())
    )
    return layout, np.hstack([array.reshape(len(array), -1) for array in arrays.values()])


def _parts(space: Any, keys: tuple[Any, ...]) -> Iterator[ObservationPart]:
    """Text, such as MiniGrid's mission, is left out."""
    if hasattr(space, "spaces"):
        inner = space.spaces
        for key, entry in inner.items() if isinstance(inner, Mapping) else enumerate(inner):
            yield from _parts(entry, (*keys, key))
    elif hasattr(space, "nvec"):
        yield ObservationPart(keys, space.shape, tuple(map(int, space.nvec.ravel())))
    elif hasattr(space, "start"):
        yield ObservationPart(keys, (), (int(space.n),), int(space.start))
    elif space.shape is not None and np.dtype(space.dtype).kind in "biuf":
        yield ObservationPart(keys, space.shape)


@dataclass(frozen=True, eq=False)
class ActionSpace:
    """One of `count` choices, numbered from 0; or, with no count, a vector between bounds."""

    count: int = 0
    lows: Array = field(default_factory=lambda: np.array([-np.inf]))
    highs: Array = field(default_factory=lambda: np.array([np.inf]))
    space: Any = None

    @classmethod
    def of_space(cls, space: Any) -> "ActionSpace":
        if hasattr(space, "low"):
            return cls(0, space.low.ravel().astype(float), space.high.ravel().astype(float), space)
        if hasattr(space, "nvec"):
            return cls(0, space.start.ravel(), (space.start + space.nvec - 1).ravel(), space)
        if hasattr(space, "start"):
            return cls(int(space.n), space=space)
        if hasattr(space, "n"):
            return cls(0, np.zeros(space.shape).ravel(), np.ones(space.shape).ravel(), space)
        raise InputError(f"the actions, {space}, are not one choice or one vector. Add `wrappers`.")

    @property
    def is_bounded(self) -> bool:
        return bool(np.isfinite(self.highs - self.lows).all())

    def native(self, action: Any) -> Any:
        """As the environment takes it."""
        if self.count:
            return int(action) + int(self.space.start)
        whole = self.space.dtype.kind != "f"
        vector = np.array(np.rint(action) if whole else action, self.space.dtype)
        return vector.reshape(self.space.shape)

    def at_random(self, rng: np.random.Generator) -> Any:
        if self.count:
            return int(rng.integers(self.count))
        if self.is_bounded:
            return rng.uniform(self.lows, self.highs)
        return rng.normal(size=len(self.lows)).clip(self.lows, self.highs)
