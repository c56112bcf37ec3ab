"""The numbers in a ROS message, whether rclpy or rosbags made it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, NamedTuple

import numpy as np

from trust_planner.errors import InputError, suggest
from trust_planner.policies.model import Array
from trust_planner.policies.spaces import indexed

_BOOKKEEPING = ("header", "layout", "covariance", "time_from_start")
_CHANNELS = {"rgb8": 3, "bgr8": 3, "rgba8": 4, "bgra8": 4, "mono8": 1}
_JOINT_NAME_FIELDS = ("name", "joint_names")


class JointValue(NamedTuple):
    """Which number of a message that names its joints: the elbow's position, say."""

    field: str
    joint: str

    def __str__(self) -> str:
        return f"{self.joint} {self.field}".strip()


class _Leaf(NamedTuple):
    """A field that holds numbers."""

    path: str
    values: Array
    joint: str = ""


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
        """Of a message that names no joints. An image keeps its shape."""
        leaves = self._leaves(message)
        if not leaves:
            raise InputError(f"{self} holds no numbers. Name a field, as in /odom:twist.twist.")
        if len(leaves) == 1:
            return leaves[0].values
        return np.concatenate([leaf.values.ravel() for leaf in leaves])

    def names(self, message: Any) -> list[str]:
        """One for each of its `numbers`."""
        leaves = self._leaves(message)
        stem = f"{self.name.lstrip('/')} {self.field}".strip()
        if len(leaves) == 1:
            return indexed(stem, leaves[0].values.size)
        return [
            name for leaf in leaves for name in indexed(f"{stem} {leaf.path}", leaf.values.size)
        ]

    def joint_values(self, message: Any) -> dict[JointValue, float]:
        """Of a message that names joints. Their order may differ from one message to the next."""
        joint_values = {}
        for leaf in self._leaves(message):
            names = indexed(f"{self.field}.{leaf.path}".strip("."), leaf.values.size)
            for name, value in zip(names, leaf.values.flat, strict=True):
                joint_values[JointValue(name, leaf.joint)] = float(value)
        return joint_values

    def _leaves(self, message: Any) -> list[_Leaf]:
        if self.field == "ranges" and hasattr(message, "range_max"):
            return list(_leaves(message, "", ()))
        joints = joint_names(message) or ()
        for name in filter(None, self.field.split(".")):
            known = _fields(message)
            if name not in known:
                raise InputError(f"{self}: there is no field '{name}'. {suggest(name, known)}")
            message = _field_of(message, name)
        return list(_leaves(message, "", joints))


def joint_names(message: Any) -> list[str] | None:
    """Those of a JointState, a trajectory or the like. For /tf, the frames. Else None."""
    known = _fields(message)
    if known == ["transforms"]:
        return [transform.child_frame_id for transform in message.transforms]
    for name in _JOINT_NAME_FIELDS:
        if name in known and isinstance(getattr(message, name), list):
            return list(getattr(message, name))
    return None


def joint_columns(seen: Sequence[JointValue], joints: Sequence[str]) -> list[JointValue]:
    """Field by field, the values of these joints. If it has none of them, all in the order seen."""
    present = list(dict.fromkeys(value.joint for value in seen))
    order = [joint for joint in joints if joint in present] or present
    field_order = list(dict.fromkeys(value.field for value in seen))
    return sorted(
        (value for value in seen if value.joint in order),
        key=lambda value: (field_order.index(value.field), order.index(value.joint)),
    )


def _fields(message: Any) -> list[str]:
    if is_dataclass(message):  # rosbags lists constants and its own attributes too
        names = (field.name for field in fields(message))
        return [name for name in names if name.islower() and not name.startswith("_")]
    if hasattr(message, "get_fields_and_field_types"):
        return list(message.get_fields_and_field_types())
    return []


def _field_of(message: Any, name: str) -> Any:
    """Of a joint trajectory's points, only the first says what to do now."""
    value = getattr(message, name)
    if name == "points" and hasattr(message, "joint_names") and value:
        return value[0]
    return value


def _leaves(value: Any, path: str, joints: Sequence[str]) -> Iterator[_Leaf]:
    names = _fields(value)
    if "range_max" in names and "ranges" in names:
        yield _Leaf(path, _ranges(value))
    elif "encoding" in names:
        yield _Leaf(path, _pixels(value))
    elif "data" in names and ("format" in names or "point_step" in names):
        raise InputError(
            "a compressed image or a point cloud holds packed bytes, not numbers. "
            "Record a raw image, a scan or an array."
        )
    elif "interface_names" in names:  # one joint of a DynamicJointState
        for name, number in zip(value.interface_names, value.values, strict=False):
            yield _Leaf(name, np.array([number]))
    elif names:
        for name in names:
            if not name.endswith(_BOOKKEEPING):
                yield from _leaves(_field_of(value, name), f"{path}.{name}".lstrip("."), joints)
    elif isinstance(value, list) and value and _fields(value[0]):
        yield from _leaves_of_messages(value, path, joints)
    else:
        yield from _leaves_of_numbers(value, path, joints)


def _leaves_of_messages(items: list[Any], path: str, joints: Sequence[str]) -> Iterator[_Leaf]:
    if len(items) == len(joints):
        for joint, item in zip(joints, items, strict=True):
            for leaf in _leaves(item, path, ()):
                yield leaf._replace(joint=joint)
    else:
        for index, item in enumerate(items):
            yield from _leaves(item, f"{path}.{index}", ())


def _leaves_of_numbers(value: Any, path: str, joints: Sequence[str]) -> Iterator[_Leaf]:
    values = np.array(value, ndmin=1)
    if values.dtype.kind not in "biuf" or not values.size:
        return
    if not joints or np.ndim(value) == 0:
        yield _Leaf(path, values)
    elif len(values) == len(joints):
        for index, joint in enumerate(joints):
            yield _Leaf(path, values[index : index + 1], joint)
    else:
        raise InputError(
            f"a message names {len(joints)} joints, but has {len(values)} values of "
            f"{path or 'this field'}. Name a field that is complete, as in /joint_states:position."
        )


def _ranges(scan: Any) -> Array:
    """REP 117: nothing in range is infinity, too near is minus infinity, and an error is NaN."""
    far = scan.range_max
    return np.asarray(np.nan_to_num(scan.ranges, nan=far, posinf=far, neginf=scan.range_min))


def _pixels(image: Any) -> Array:
    if image.encoding not in _CHANNELS:
        raise InputError(f"an image must be one of {', '.join(_CHANNELS)}, not {image.encoding}.")
    channels = _CHANNELS[image.encoding]
    lines = np.asarray(image.data).reshape(image.height, -1)[:, : image.width * channels]
    return lines.reshape(image.height, image.width, channels)
