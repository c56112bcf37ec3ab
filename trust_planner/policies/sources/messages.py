"""The numbers in a ROS message, whether rclpy or rosbags made it."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np

from trust_planner.errors import InputError, suggest
from trust_planner.policies.model import Array
from trust_planner.policies.spaces import indexed

_BOOKKEEPING = ("header", "layout", "covariance")
_CHANNELS = {"rgb8": 3, "bgr8": 3, "rgba8": 4, "bgra8": 4, "mono8": 1}


@dataclass(frozen=True)
class Topic:
    """Written `/odom`, or `/odom:twist.twist.linear.x` for one field."""

    name: str
    field: str = ""

    @classmethod
    def parsed(cls, text: str) -> "Topic":
        name, _, field = text.partition(":")
        return cls("/" + name.strip().lstrip("/"), field.strip())

    def __str__(self) -> str:
        return f"{self.name}:{self.field}" if self.field else self.name

    def numbers(self, message: Any) -> Array:
        found = [values for _, values in self._leaves(message)]
        if not sum(values.size for values in found):
            raise InputError(f"{self} holds no numbers. Name a field, as in /odom:twist.twist.")
        return found[0] if len(found) == 1 else np.concatenate([it.ravel() for it in found])

    def names(self, message: Any) -> list[str]:
        leaves = list(self._leaves(message))
        stem = f"{self.name.lstrip('/')} {self.field}".strip()
        return [
            name
            for path, values in leaves
            for name in indexed(stem if len(leaves) == 1 else f"{stem} {path}", values.size)
        ]

    def _leaves(self, message: Any) -> Iterator[tuple[str, Array]]:
        if self.field == "ranges" and hasattr(message, "range_max"):
            return _leaves(message, "")
        for name in filter(None, self.field.split(".")):
            if name not in (known := _fields(message)):
                raise InputError(f"{self}: there is no field '{name}'. {suggest(name, known)}")
            message = getattr(message, name)
        return _leaves(message, "")


def _fields(message: Any) -> list[str]:
    if is_dataclass(message):
        return [it.name for it in fields(message) if it.name.islower() and it.name[0] != "_"]
    return list(getattr(message, "get_fields_and_field_types", dict)())


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Array]]:
    names = _fields(value)
    if "range_max" in names and "ranges" in names:
        # REP 117: nothing in range is infinity, too near is minus infinity, and an error is NaN.
        far = value.range_max
        near = value.range_min
        yield path, np.nan_to_num(np.asarray(value.ranges), nan=far, posinf=far, neginf=near)
    elif "encoding" in names and value.encoding in _CHANNELS:
        channels = _CHANNELS[value.encoding]
        lines = np.asarray(value.data).reshape(value.height, -1)[:, : value.width * channels]
        yield path, lines.reshape(value.height, value.width, channels)
    elif "encoding" in names:
        raise InputError(f"an image must be one of {', '.join(_CHANNELS)}, not {value.encoding}.")
    elif names:
        for name in names:
            if not name.endswith(_BOOKKEEPING):
                yield from _leaves(getattr(value, name), f"{path}.{name}".lstrip("."))
    elif isinstance(value, list) and value and _fields(value[0]):
        for at, item in enumerate(value):
            yield from _leaves(item, f"{path}.{at}")
    elif (values := np.array(value, ndmin=1)).dtype.kind in "biuf" and values.size:
        yield path, values
