"""A node whose work is done in the main thread, in waits that a signal ends."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from trust_planner.errors import InputError
from trust_planner.ros.network import Reach, limit_reach
from trust_planner.ros.running import ros_context, spinning, stop_on_signals
from trust_planner.ros.waiting import wait_for

QUIET_SECONDS = 3.0
"""A shorter wait is not worth a word."""
TICK_SECONDS = 1.0


class StoppedError(Exception):
    """SIGINT or SIGTERM came."""


class AbsentError(InputError):
    """Something that a node waited for has not come."""


class NodeRuntime:
    def __init__(
        self, node: Node, stop: threading.Event, reach: Reach, resources: ExitStack
    ) -> None:
        self.node = node
        self.stop = stop
        self.log = node.get_logger()
        self.resources = resources
        """What callbacks use. It is closed once the node has stopped spinning."""
        self.on_wait: Callable[[str], None] = self._log_wait
        """Is told why the node waits, once that takes a while, and again as the wait goes on."""
        self.on_poll: Callable[[], None] = lambda: None
        """Is called throughout every wait, for what must go on meanwhile. It must not wait."""
        self._reach = reach
        self._last_wait = ""
        self._on_tick: Callable[[], None] | None = None
        self._next_tick = 0.0
        self._clock_lock = threading.Lock()
        self._last_ros_time = 0.0
        self._rewound = 0.0
        """How far simulated time has jumped back in all."""

    def ros_time(self) -> float:
        return float(self.node.get_clock().now().nanoseconds / 1e9)

    def now(self) -> float:
        """Seconds for measuring durations: a simulator's, or else steady ones.

        They go on evenly when the computer's clock is set, or a simulator starts again from 0.
        """
        if not self.node.get_clock().ros_time_is_active:
            return time.monotonic()
        with self._clock_lock:
            ros_time = self.ros_time()
            self._rewound += max(0.0, self._last_ros_time - ros_time)
            self._last_ros_time = ros_time
            return ros_time + self._rewound

    def every(self, seconds: float, callback: Callable[[], None]) -> Any:
        """A timer on the steady clock, which also runs while simulated time stands still."""
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        return self.node.create_timer(seconds, callback, clock=steady)

    def until(
        self,
        condition: Callable[[], object],
        seconds: float = math.inf,
        clock: Callable[[], float] = time.monotonic,
    ) -> bool:
        """Whether the condition came true in time. Raises StoppedError on a signal."""

        def is_met() -> bool:
            self.on_poll()
            if condition():
                return True
            if self.stop.is_set():
                raise StoppedError
            is_main = threading.current_thread() is threading.main_thread()
            if self._on_tick and is_main and self.now() >= self._next_tick:
                self._next_tick = self.now() + TICK_SECONDS
                self._on_tick()
            return False

        return wait_for(is_met, seconds, clock)

    @contextmanager
    def ticking(self, on_tick: Callable[[], None]) -> Iterator[None]:
        """Within the block, `until` calls this about once a second, in the main thread."""
        self._on_tick = on_tick
        self._next_tick = self.now() + TICK_SECONDS
        try:
            yield
        finally:
            self._on_tick = None

    def expect(self, what: str, condition: Callable[[], object], seconds: float) -> None:
        """Wait for something that must come, and say so if it takes a while."""
        if self.until(condition, min(seconds, QUIET_SECONDS)):
            return
        text = f"Waiting for {what}. {self._reach.hint}"
        give_up_at = time.monotonic() + seconds - QUIET_SECONDS
        has_come = False
        self.on_wait(text)
        while not has_come and (left := give_up_at - time.monotonic()) > 0:
            has_come = self.until(condition, min(left, QUIET_SECONDS))
            self.on_wait(text)
        if not has_come:
            raise AbsentError(f"waited {seconds:g} s in vain for {what}. {self._reach.hint}")

    def _log_wait(self, text: str) -> None:
        if text != self._last_wait:
            self.log.info(text)
        self._last_wait = text


@contextmanager
def node_runtime(
    name: str, ros_arguments: Sequence[str], node_type: type[Node] = Node
) -> Iterator[NodeRuntime]:
    """A node that another thread spins. ROS still works while the block is left on a signal."""
    reach = limit_reach(name, ros_arguments)
    with stop_on_signals() as stop, ros_context(ros_arguments) as context, ExitStack() as resources:
        node = node_type(name, context=context)
        with spinning(node), suppress(StoppedError):
            reach.announce(node)
            yield NodeRuntime(node, stop, reach, resources)
