"""Running slow work beside a single-threaded executor, which meanwhile serves everything else."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from rclpy.node import Node
from rclpy.task import Future

from trust_planner.errors import InputError

T = TypeVar("T")
MAX_WAITING_REQUESTS = 64


class Lane:
    """Each request in it has a thread, so each one's deadline is watched."""

    def __init__(self, node: Node) -> None:
        self.waiting = 0
        self._node = node
        self._threads = ThreadPoolExecutor(MAX_WAITING_REQUESTS, "request")

    async def run(self, work: Callable[[], T]) -> T:
        if self.waiting >= MAX_WAITING_REQUESTS:
            raise InputError(f"{self.waiting} requests are waiting, which is the limit. Ask later.")
        done, executor = Future(), self._node.executor

        def wake(_: object) -> None:
            done.set_result(None)
            executor.wake()

        self.waiting += 1
        try:
            result = self._threads.submit(work)
            result.add_done_callback(wake)
            await done
        finally:
            self.waiting -= 1
        return result.result()

    def close(self) -> None:
        self._threads.shutdown()
