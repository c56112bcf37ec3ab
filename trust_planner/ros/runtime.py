"""What these nodes share: typed parameters, and a main thread whose waits a signal ends."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from trust_planner.errors import InputError, suggest
from trust_planner.ros.running import Spinner, ros_context, stop_on_signals

STORY = QoSProfile(depth=5000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""A late subscriber gets all that came before."""

Options = TypeVar("Options")


class StoppedError(Exception):
    """SIGINT or SIGTERM came."""


@dataclass
class Life:
    node: Node
    stop: threading.Event

    def now(self) -> float:
        """Seconds on the node's clock, which may be a simulator's."""
        return float(self.node.get_clock().now().nanoseconds / 1e9)

    def until(
        self,
        condition: Callable[[], object],
        seconds: float = float("inf"),
        clock: Callable[[], float] = time.monotonic,
    ) -> bool:
        """Whether the condition came true in time. Raises StoppedError on a signal."""
        deadline = clock() + seconds
        while not condition():
            if self.stop.wait(0.01):
                raise StoppedError
            if clock() > deadline:
                return bool(condition())
        return True

    def expect(self, what: str, condition: Callable[[], object], seconds: float) -> None:
        """Wait for something that must come, and say so if it takes a while."""
        if not self.until(condition, min(seconds, 15.0)):
            self.node.get_logger().info(f"Waiting for {what}.")
            if not self.until(condition, seconds - 15.0):
                raise InputError(f"waited {seconds:g} s in vain for {what}.")

    def linger(self) -> None:
        self.stop.wait()


@contextmanager
def living(name: str, ros_arguments: Sequence[str]) -> Iterator[Life]:
    """A node that another thread spins. ROS still works while the block is left on a signal."""
    with stop_on_signals() as stop, ros_context(ros_arguments) as context:
        node = Node(name, context=context)
        try:
            with Spinner(node), suppress(StoppedError):
                yield Life(node, stop)
        finally:
            node.destroy_node()


def parameter(default: Any, description: str, allowed: Sequence[Any] = ()) -> Any:
    """A field for `read_parameters`. `allowed` is the choices of a text, or a number's range."""
    return field(default=default, metadata={"description": description, "allowed": allowed})


def read_parameters(node: Node, kind: type[Options]) -> Options:
    """Declare a dataclass's fields as read-only parameters, and return their values."""
    values = {}
    for spec in fields(kind):  # type: ignore[arg-type]
        name, default, allowed = spec.name, spec.default, spec.metadata["allowed"]
        descriptor = ParameterDescriptor(
            description=spec.metadata["description"], read_only=True, dynamic_typing=True
        )
        shown = None if isinstance(default, tuple) else default
        value = node.declare_parameter(name, shown, descriptor).value
        values[name] = default if value is None else _checked(name, value, default, allowed)
    return kind(**values)


def _checked(name: str, value: Any, default: Any, allowed: Sequence[Any]) -> Any:
    if isinstance(default, tuple):
        value = (value,) if isinstance(value, str) else value
        if isinstance(value, list | tuple) and all(isinstance(it, str) for it in value):
            return tuple(filter(None, value))
        raise InputError(f"the parameter {name} must be a list of texts, not {value}.")
    if isinstance(default, float) and type(value) is int:
        value = float(value)
    if type(value) is not type(default):
        wanted = {str: "text in quotes", bool: "true or false", int: "a whole number"}
        kind = wanted.get(type(default), "a number")
        raise InputError(f"the parameter {name} must be {kind}, not {value}.")
    if allowed and isinstance(value, str) and value not in allowed:
        raise InputError(f"the parameter {name} cannot be '{value}'. {suggest(value, allowed)}")
    if allowed and not isinstance(value, str) and not allowed[0] <= value <= allowed[1]:
        raise InputError(f"the parameter {name} must be from {allowed[0]} to {allowed[1]}.")
    return value
