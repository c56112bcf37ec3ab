"""Starting ROS, spinning a node in a thread, and stopping on a signal while ROS still works."""

import concurrent.futures
import signal
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import rclpy
from rclpy.context import Context
from rclpy.executors import Executor, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from trust_planner.errors import InputError

T = TypeVar("T")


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


@contextmanager
def spinning(node: Node) -> Iterator[None]:
    """Spin a node in a thread, and destroy it on leaving. A callback that raises is logged."""
    executor = SingleThreadedExecutor(context=node.context)
    stopping = threading.Event()

    def spin() -> None:
        while not stopping.is_set() and node.context.ok():
            try:
                executor.spin_once()
            except Exception:
                node.get_logger().error(traceback.format_exc())

    executor.add_node(node)
    thread = threading.Thread(target=spin, name="executor", daemon=True)
    thread.start()
    try:
        yield
    finally:
        executor.create_task(stopping.set)
        thread.join()
        executor.remove_node(node)
        executor.shutdown()
        node.destroy_node()


def in_spinning_thread(node: Node, call: Callable[[], Any]) -> Any:
    """For an action client's requests. rclpy notes one only after it has sent it, so from another
    thread a quick answer is dropped as unexpected."""
    task = node.executor.create_task(call)
    ended = threading.Event()
    task.add_done_callback(lambda _: ended.set())
    while not (task.done() or ended.wait(0.05)):
        if not node.context.ok():
            raise InputError("ROS has shut down.")
    return task.result()


def resolve(future: Future, value: object, executor: Executor) -> None:
    """Resume the callback that awaits a future. rclpy looks at it again only when it is woken."""
    future.set_result(value)
    executor.wake()


async def result_of(work: "concurrent.futures.Future[T]", node: Node) -> T:
    """Await another thread's work in a ROS callback."""
    done = Future()
    executor = node.executor
    work.add_done_callback(lambda _: resolve(done, None, executor))
    await done
    return work.result()
