"""ROS types that are named in a file, or that not every ROS has."""

import math
import re
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from trust_planner.errors import InputError, suggest
from trust_planner.execution.geometry import Pose2D


def interface(name: str, kind: str) -> Any:
    """The class of `package/Name` or `package/kind/Name`, where kind is msg, srv or action."""
    package, *middle, last = name.split("/") if "/" in name else (name, "")
    if not (package.isidentifier() and last.isidentifier() and middle in ([], [kind])):
        raise InputError(f"'{name}' is no type. Write it as package/{kind}/Name.")
    try:
        module = import_module(f"{package}.{kind}")
    except ImportError:
        remedy = f"Install the ROS package {package}, and source its workspace."
        raise InputError(f"the type {name} is not installed. {remedy}") from None
    if not hasattr(module, last):
        known = [member for member in dir(module) if member[0].isupper()]
        raise InputError(f"{package} has no {kind} {last}. {suggest(last, known)}")
    return getattr(module, last)


def turtlesim_interface(name: str, kind: str) -> Any:
    """They moved to turtlesim_msgs after Jazzy."""
    package = "turtlesim_msgs" if find_spec("turtlesim_msgs") else "turtlesim"
    return interface(f"{package}/{name}", kind)


def with_fields(message: Any, values: Any) -> Any:
    """Fill a message from plain data, as YAML gives it."""
    types = message.get_fields_and_field_types()
    if not isinstance(values, dict):
        raise InputError(f"{type(message).__name__} needs its fields by name, not {values!r}.")
    for name, value in values.items():
        if name not in types:
            hint = suggest(name, types)
            raise InputError(f"{type(message).__name__} has no field '{name}'. {hint}")
        # A type reads `int32`, `int32[3]`, `sequence<int32>` or `sequence<int32, 3>`.
        item_type = re.split(r"[\[,>]", types[name].removeprefix("sequence<"))[0]
        is_list = types[name].startswith("sequence<") or types[name].endswith("]")
        try:
            if is_list != isinstance(value, list):
                raise TypeError
            if is_list:
                setattr(message, name, [_converted(item_type, item) for item in value])
            else:
                setattr(message, name, _converted(item_type, value))
        except (AssertionError, OverflowError, TypeError, ValueError):
            raise InputError(f"the field {name} takes {types[name]}, not {value!r}.") from None
    return message


def _converted(kind: str, value: Any) -> Any:
    """rclpy aborts the process when it sends a value of the wrong type."""
    if "/" in kind:
        return with_fields(interface(kind, "msg")(), value)
    if kind in ("float", "double") and type(value) in (int, float):
        return float(value)
    wanted: Any = int
    if "string" in kind:
        wanted = str
    elif kind == "boolean":
        wanted = bool
    if type(value) is not wanted:
        raise TypeError
    return bytes([value]) if kind == "octet" else value


def pose_of(message: Any) -> Pose2D:
    """Of a geometry_msgs/Pose."""
    return Pose2D(message.position.x, message.position.y, yaw_of(message.orientation))


def yaw_of(quaternion: Any) -> float:
    sine = 2 * (quaternion.w * quaternion.z + quaternion.x * quaternion.y)
    cosine = 1 - 2 * (quaternion.y**2 + quaternion.z**2)
    return math.atan2(sine, cosine)


def set_pose(message: Any, pose: Pose2D) -> None:
    message.position.x = float(pose.x)
    message.position.y = float(pose.y)
    message.orientation.z = math.sin(pose.yaw / 2)
    message.orientation.w = math.cos(pose.yaw / 2)
