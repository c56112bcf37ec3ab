"""Starting ROS, spinning nodes in a thread, and stopping on a signal while ROS still works."""

import signal
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Self

import rclpy
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from trust_planner.errors import InputError


@contextmanager
def ros_context(arguments: Sequence[str] = ()) -> Iterator[Context]:
    """A context that signals leave alone, so that last messages can still be sent."""
    context = Context()
    try:
        words = ["trust-planner", *arguments]
        rclpy.init(args=words, context=context, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS could not start: {error}") from None
    try:
        yield context
    finally:
        context.try_shutdown()


@contextmanager
def stop_on_signals(also: Callable[[], None] = lambda: None) -> Iterator[threading.Event]:
    """An event that SIGINT and SIGTERM set. Use it in the main thread."""
    stop = threading.Event()

    def handle(*_: object) -> None:
        also()
        # The main thread may hold the event's lock at this moment.
        threading.Thread(target=stop.set).start()

    numbers = signal.SIGINT, signal.SIGTERM
    before = [signal.signal(number, handle) for number in numbers]
    try:
        yield stop
    finally:
        for number, handler in zip(numbers, before, strict=True):
            # A second signal, as from both a terminal and a launch file, must not spoil the exit.
            signal.signal(number, signal.SIG_IGN if stop.is_set() else handler)


class Spinner:
    """Spins nodes in one thread while it is entered. A callback that raises is logged, no more."""

    def __init__(self, *nodes: Node) -> None:
        self._nodes = nodes
        self._executor = SingleThreadedExecutor(context=nodes[0].context)
        self._stopping = False
        self._thread = threading.Thread(target=self._spin, name="executor", daemon=True)

    def __enter__(self) -> Self:
        for node in self._nodes:
            self._executor.add_node(node)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.create_task(lambda: setattr(self, "_stopping", True))
        self._thread.join()
        for node in self._nodes:
            self._executor.remove_node(node)
        self._executor.shutdown()

    def _spin(self) -> None:
        while not self._stopping and self._nodes[0].context.ok():
            try:
                self._executor.spin_once()
            except Exception:
                self._nodes[0].get_logger().error(traceback.format_exc())
