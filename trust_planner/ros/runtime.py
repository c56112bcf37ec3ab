"""A node whose work is done in the main thread, in waits that a signal ends."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from rclpy.node import Node

from trust_planner.errors import InputError
from trust_planner.ros.network import Reach, limit_reach
from trust_planner.ros.running import ros_context, spinning, stop_on_signals
from trust_planner.ros.waiting import wait_for

QUIET_SECONDS = 3.0


class StoppedError(Exception):
    """SIGINT or SIGTERM came."""


class AbsentError(InputError):
    """Something that a node waited for has not come."""


@dataclass
class NodeRuntime:
    node: Node
    stop: threading.Event
    reach: Reach
    on_wait: Callable[[str], None]
    """Is told why the node waits, when that takes a while."""

    @property
    def log(self) -> Any:
        return self.node.get_logger()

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

        def is_met() -> object:
            if not (met := condition()) and self.stop.is_set():
                raise StoppedError
            return met

        return wait_for(is_met, seconds, clock)

    def expect(self, what: str, condition: Callable[[], object], seconds: float) -> None:
        """Wait for something that must come, and say so if it takes a while."""
        if not self.until(condition, min(seconds, QUIET_SECONDS)):
            self.on_wait(f"Waiting for {what}. {self.reach.hint}")
            if not self.until(condition, seconds - QUIET_SECONDS):
                raise AbsentError(f"waited {seconds:g} s in vain for {what}. {self.reach.hint}")


@contextmanager
def node_runtime(
    name: str, ros_arguments: Sequence[str], kind: type[Node] = Node
) -> Iterator[NodeRuntime]:
    """A node that another thread spins. ROS still works while the block is left on a signal."""
    reach = limit_reach(name, ros_arguments)
    with stop_on_signals() as stop, ros_context(ros_arguments) as context:
        node = kind(name, context=context)
        with spinning(node), suppress(StoppedError):
            reach.announce(node)
            yield NodeRuntime(node, stop, reach, lambda text: node.get_logger().info(text))
