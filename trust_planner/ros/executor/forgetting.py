"""Finding out whom the node has forgotten, so that the executor forgets them too."""

import time
from collections.abc import Callable, Collection
from functools import partial

from rclpy.task import Future

from trust_planner import srv
from trust_planner.ros.client import Client
from trust_planner.ros.runtime import NodeRuntime

POLL_SECONDS = 0.5
ANSWER_SECONDS = 3.0


class ForgettingMonitor:
    """It asks, rather than listens, so that it misses nobody who was forgotten while either node
    was away, and so that no topic carries their id."""

    def __init__(
        self,
        runtime: NodeRuntime,
        client: Client,
        held_people: Callable[[], Collection[str]],
        forget: Callable[[list[str]], None],
    ) -> None:
        self._service = client.service(srv.GetForgotten, "get_forgotten")
        self._held_people = held_people
        self._forget = forget
        self._since: float | None = None
        """None until the first answer. Those forgotten before that have been met anew."""
        self._response: Future | None = None
        self._asked_at = 0.0
        self._is_behind = False
        """Someone has been forgotten since `_since`, so the next request names the people."""
        runtime.every(POLL_SECONDS, self._ask)

    def has_begun(self) -> bool:
        return self._since is not None

    def _ask(self) -> None:
        if not self._service.service_is_ready():
            return
        if self._response and not self._response.done():
            if time.monotonic() < self._asked_at + ANSWER_SECONDS:
                return
            self._service.remove_pending_request(self._response)
        self._asked_at = time.monotonic()
        people = list(self._held_people()) if self._is_behind else []
        request = srv.GetForgotten.Request(people=people, since=self._since or 0.0)
        self._response = self._service.call_async(request)
        self._response.add_done_callback(partial(self._on_response, self._is_behind))

    def _on_response(self, has_named_people: bool, future: Future) -> None:
        response = future.result()
        if not response.success:
            return
        if has_named_people or self._since is None:
            self._since = response.latest
        if response.forgotten:
            self._forget(list(response.forgotten))
        self._is_behind = response.latest != self._since
        if self._is_behind:
            self._ask()
