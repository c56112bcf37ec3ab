"""Declaring a node's parameters, and checking their types, ranges and choices."""

from collections.abc import Sequence
from dataclasses import field, fields
from typing import Any, NamedTuple, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node

from trust_planner.errors import InputError

Options = TypeVar("Options")
_TYPES = {bool: "true or false", str: "text in quotes", tuple: "a list of texts"}


class Spec(NamedTuple):
    """A parameter has the type of its default."""

    default: Any
    description: str
    allowed: Sequence[Any] = ()
    """The choices of a text, or a number's least and most."""

    def declare(self, node: Node, name: str, read_only: bool = True) -> Any:
        """Return the value that the node was started with."""
        shown = list(self.default or [""]) if type(self.default) is tuple else self.default
        try:
            value = node.declare_parameter(name, shown, self.descriptor(read_only)).value
        except ParameterException as error:
            raise InputError(f"the parameter {name} must be {self._wanted()}: {error}") from None
        return self.checked(name, value)

    def descriptor(self, read_only: bool) -> ParameterDescriptor:
        # Typing is left to `checked`, so that `time_limit:=5` and one file without brackets work.
        descriptor = ParameterDescriptor(read_only=read_only, dynamic_typing=True)
        descriptor.description = self.description
        descriptor.additional_constraints = self._wanted()
        kind = type(self.default)
        if kind in (int, float):
            ends = {"from_value": kind(self.allowed[0]), "to_value": kind(self.allowed[1])}
            if kind is int:
                descriptor.integer_range = [IntegerRange(**ends)]
            else:
                descriptor.floating_point_range = [FloatingPointRange(**ends)]
        return descriptor

    def checked(self, name: str, value: Any) -> Any:
        kind = type(self.default)
        if kind is tuple:
            texts = [value] if isinstance(value, str) else value
            if isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts):
                return tuple(filter(None, texts))
        elif kind in (int, float):
            if type(value) in (int, kind) and self.allowed[0] <= value <= self.allowed[1]:
                return kind(value)
        elif type(value) is kind and (not self.allowed or value in self.allowed):
            return value
        raise InputError(f"the parameter {name} must be {self._wanted()}, not {value!r}.")

    def _wanted(self) -> str:
        kind = type(self.default)
        if kind in (int, float):
            number = "a whole number" if kind is int else "a number"
            return f"{number} from {self.allowed[0]} to {self.allowed[1]}"
        return f"one of {', '.join(self.allowed)}" if self.allowed else _TYPES[kind]


def parameter(default: Any, description: str, allowed: Sequence[Any] = ()) -> Any:
    """A dataclass's field, for `read_parameters`."""
    return field(default=default, metadata={"spec": Spec(default, description, allowed)})


def read_parameters(node: Node, kind: type[Options]) -> Options:
    """Declare a dataclass's fields as read-only parameters, and return their values."""
    specs = {item.name: item.metadata["spec"] for item in fields(kind)}  # type: ignore[arg-type]
    return kind(**{name: spec.declare(node, name) for name, spec in specs.items()})
