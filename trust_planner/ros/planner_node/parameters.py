"""The node's parameters: their descriptions, ranges and checks."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter

from trust_planner.errors import InputError
from trust_planner.people.database import default_store
from trust_planner.planning.choices import BACKENDS
from trust_planner.service.options import MAX_TIME_LIMIT, Options
from trust_planner.shipped import shipped

DESCRIPTIONS = {
    "scenarios": "Scenario files. A request picks one by name; the first is the default.",
    "policies": "Policy files. A request picks one by name; the first is the default.",
    "store": "The SQLite file of what people know.",
    "time_limit": "Seconds for a request that names no limit.",
    "backend": "How expectations are computed.",
    "workers": "How many requests may be worked on at once, each in a process.",
    "memory_limit": "MiB for each worker process. One that takes more is ended.",
    "plan_idle_time": "Seconds without a step after which a plan closes.",
    "step_wait": "Seconds to wait for a missing step before it counts as done unseen.",
    "autostart": "Become active without a lifecycle manager.",
}
RANGES = {
    "time_limit": (0.01, MAX_TIME_LIMIT),
    "workers": (1, 64),
    "memory_limit": (512, 1 << 20),
    "plan_idle_time": (0.1, 30 * 86400.0),
    "step_wait": (0.0, 600.0),
}
READ_ONLY = ("scenarios", "policies", "store", "autostart")
"""Anyone on the network can set a parameter, and must not get to name a file."""
SET_AT_CONFIGURE = ("backend", "workers", "memory_limit")
FILE_LISTS = ("scenarios", "policies")

_EXAMPLES = {
    "scenarios": ("rescue/scenario.yaml", "office/scenario.yaml", "porter/scenario.yaml"),
    "policies": ("grids/worlds.yaml", "floor/policy.yaml"),
}


def declare(node: Node) -> Options:
    """Declare every parameter, and return the values that the node was started with."""
    options = Options(store=str(default_store(node.get_namespace())))
    for name in DESCRIPTIONS:
        default = [""] if name in FILE_LISTS else getattr(options, name)
        try:
            value = node.declare_parameter(name, default, _descriptor(name)).value
        except ParameterException as error:
            raise InputError(f"the parameter {name} must be {_allowed(name)}: {error}") from None
        options = replace(options, **{name: _checked(name, value)})
    if not (options.scenarios or options.policies):
        for name, files in _EXAMPLES.items():
            paths = [str(shipped() / file) for file in files]
            node.set_parameters([Parameter(name, value=paths)])
            options = replace(options, **{name: _checked(name, paths)})
    for name in READ_ONLY:
        node.set_descriptor(name, _descriptor(name, read_only=True))
    return options


def updated(options: Options, parameters: Iterable[Parameter], configured: bool) -> Options:
    """The options with these parameters, or InputError."""
    for parameter in parameters:
        if (name := parameter.name) not in DESCRIPTIONS:
            continue
        value = _checked(name, parameter.value)
        if configured and name in SET_AT_CONFIGURE and value != getattr(options, name):
            raise InputError(f"{name} can be set only at the start, or while unconfigured.")
        options = replace(options, **{name: value})
    return options


def _descriptor(name: str, read_only: bool = False) -> ParameterDescriptor:
    # Typing is left to `_checked`, so that `time_limit:=5` and one file without brackets work.
    descriptor = ParameterDescriptor(
        description=DESCRIPTIONS[name],
        additional_constraints=_allowed(name),
        dynamic_typing=True,
        read_only=read_only,
    )
    if name in RANGES:
        low, high = RANGES[name]
        if isinstance(low, int):
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
        else:
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor


def _allowed(name: str) -> str:
    if name in RANGES:
        low, high = RANGES[name]
        return f"a {'whole ' if isinstance(low, int) else ''}number from {low} to {high}"
    kinds = {"backend": f"one of {', '.join(BACKENDS)}", "store": "a path", "autostart": "a bool"}
    return kinds.get(name, "a list of paths")


def _checked(name: str, value: Any) -> Any:
    if name in RANGES:
        low, high = RANGES[name]
        if type(value) in (int, type(low)) and low <= value <= high:
            return type(low)(value)
    elif name in FILE_LISTS:
        paths = [value] if isinstance(value, str) else value
        if isinstance(paths, list | tuple) and all(isinstance(path, str) for path in paths):
            return tuple(filter(None, paths))
    elif name == "backend":
        if value in BACKENDS:
            return value
    elif isinstance(value, type(getattr(Options, name))) and value != "":
        return value
    raise InputError(f"the parameter {name} must be {_allowed(name)}, not {value!r}.")
