"""Running slow requests beside a single-threaded executor, which meanwhile serves all others."""

from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, cast

from rclpy.node import Node
from rclpy.task import Future

from trust_planner.errors import InputError
from trust_planner.service.threads import finish

T = TypeVar("T")
MAX_WAITING_REQUESTS = 64


class RequestThreads:
    """Each slow request has a thread, so each one's deadline is watched."""

    def __init__(self, node: Node) -> None:
        self.waiting = 0
        self._node = node
        self._threads = ThreadPoolExecutor(MAX_WAITING_REQUESTS, "request")

    async def run(self, request: Coroutine[None, None, T]) -> T:
        """Here until it awaits `may_block`, if it does, and from there on in a thread."""
        try:
            request.send(None)
        except StopIteration as end:
            return cast(T, end.value)
        if self.waiting >= MAX_WAITING_REQUESTS:
            raise InputError(f"{self.waiting} requests are waiting, which is the limit. Ask later.")
        done = Future()
        executor = self._node.executor

        def wake(_: object) -> None:
            done.set_result(None)
            executor.wake()

        self.waiting += 1
        try:
            result = self._threads.submit(finish, request)
            result.add_done_callback(wake)
            await done
        finally:
            self.waiting -= 1
        return result.result()

    def close(self) -> None:
        self._threads.shutdown()
