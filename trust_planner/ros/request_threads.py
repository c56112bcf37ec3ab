"""Running requests beside a single-threaded executor, which meanwhile serves all others."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from rclpy.node import Node

from trust_planner.errors import BusyError
from trust_planner.ros.running import result_of

T = TypeVar("T")
MAX_WAITING_REQUESTS = 64


class RequestThreads:
    """Each request has a thread, so each one's deadline is watched. Use it in the ROS thread."""

    def __init__(self, node: Node) -> None:
        self.waiting = 0
        self._node = node
        self._threads = ThreadPoolExecutor(MAX_WAITING_REQUESTS, "request")

    async def run(self, function: Callable[..., T], *arguments: object) -> T:
        if self.waiting >= MAX_WAITING_REQUESTS:
            raise BusyError(f"{self.waiting} requests are waiting, which is the limit. Ask later.")
        self.waiting += 1
        try:
            return await result_of(self._threads.submit(function, *arguments), self._node)
        finally:
            self.waiting -= 1

    def close(self) -> None:
        self._threads.shutdown()
