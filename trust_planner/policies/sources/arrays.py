"""Users' arrays: read without unpickling, within limits, and checked for shape and range."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from trust_planner.errors import InputError
from trust_planner.policies.model import Array

MAX_ARRAY_BYTES = 2**30
"""Of all the arrays in a file, unpacked."""
MAX_STATES = 10_000_000
MAX_ACTIONS = 1_000
MAX_TABLE_VALUES = 64_000_000
"""Of any array but the observations, and of states times actions."""


def read_npz(path: Path) -> "Arrays":
    try:
        with zipfile.ZipFile(path) as archive:
            members = [item for item in archive.infolist() if item.filename.endswith(".npy")]
            if sum(item.file_size for item in members) > MAX_ARRAY_BYTES:
                raise InputError(
                    f"{path}: unpacks to more than the limit of {MAX_ARRAY_BYTES >> 20:,} MiB. "
                    "Keep a part of the states, or save them as float32."
                )
            found = {item.filename[:-4]: _read_member(archive, item, path) for item in members}
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib and numpy's parser each raise kinds of their own
        raise InputError(
            f"{path}: cannot be read as .npz: {getattr(error, 'strerror', None) or error}. "
            "Check the path, and save it with numpy.savez."
        ) from None
    return Arrays(str(path), found)


def _read_member(archive: zipfile.ZipFile, item: zipfile.ZipInfo, path: Path) -> Array:
    with archive.open(item) as stream:
        try:
            return np.asarray(np.lib.format.read_array(stream, allow_pickle=False))
        except ValueError as error:
            if "pickle" not in str(error):
                raise
    raise InputError(
        f"{path}: `{item.filename[:-4]}` holds Python objects, which are never unpickled. Save "
        "plain numbers or strings; a sparse matrix as `transitions_coords` and `transitions_data`."
    )


class Arrays:
    """Named arrays. The first to use an axis, such as "states", fixes its length for the rest."""

    def __init__(self, place: str, arrays: Mapping[str, Any]) -> None:
        self.place = place
        self.arrays = {name: value for name, value in arrays.items() if value is not None}
        self.lengths: dict[str, int] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.arrays

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}")

    def shaped(self, name: str, *axes: str) -> Array:
        if name not in self:
            raise self.error(f"`{name}` is missing. It has: {', '.join(self.arrays) or 'nothing'}.")
        array = np.asarray(self.arrays[name])
        lengths = dict(self.lengths)
        fits = array.ndim == len(axes) and all(
            0 < length == lengths.setdefault(axis, length)
            for axis, length in zip(axes, array.shape, strict=True)
        )
        if not fits:
            wanted = " × ".join(f"{self.lengths.get(axis, '')} {axis}".strip() for axis in axes)
            raise self.error(
                f"`{name}` has the shape {array.shape}, but must be {wanted or 'one number'}."
            )
        self.lengths = lengths
        states = lengths.get("states", 1)
        actions = lengths.get("actions", 1)
        size = max(states * actions, 0 if name == "observations" else array.size)
        if states > MAX_STATES or actions > MAX_ACTIONS or size > MAX_TABLE_VALUES:
            raise self.error(
                f"`{name}` is past the limits of {MAX_STATES:,} states, {MAX_ACTIONS:,} actions "
                f"and {MAX_TABLE_VALUES:,} values in a table."
            )
        return array

    def numbers(self, name: str, *axes: str, gaps: bool = False) -> Array:
        """A copy as floats. With `gaps`, NaN and -inf mark what is not open, and become NaN."""
        given = self.shaped(name, *axes)
        if given.dtype.kind not in "biuf":
            raise self.error(f"`{name}` must hold real numbers, not {given.dtype}.")
        with np.errstate(invalid="ignore", over="ignore"):
            array = np.array(given, np.float64, order="C")
        if gaps:
            array[array == -np.inf] = np.nan
        wrong = np.abs(array) > 1e100 if gaps else ~(np.abs(array) <= 1e100)
        self.refuse(name, wrong, "is not a finite number")
        return array

    def indices(self, name: str, limit: int, *axes: str) -> Array:
        array = self.numbers(name, *axes)
        wrong = (array != np.round(array)) | (array < 0) | (array >= limit)
        self.refuse(name, wrong, f"must be a whole number from 0 to {limit - 1}")
        return array.astype(np.int64)

    def names(self, name: str, axis: str) -> Array | None:
        if name not in self:
            return None
        names = self.shaped(name, axis)
        try:
            names = np.char.decode(names, "utf-8") if names.dtype.kind == "S" else names
        except ValueError:
            raise self.error(f"`{name}` is not UTF-8 text.") from None
        return names

    def refuse(self, name: str, wrong: Array, complaint: str) -> None:
        if wrong.any():
            where = ", ".join(map(str, np.unravel_index(wrong.argmax(), wrong.shape)))
            raise self.error(f"`{name}{f'[{where}]' if where else ''}` {complaint}.")
