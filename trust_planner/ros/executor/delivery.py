"""Getting requests and reports through to a node that may restart, or be inactive for a while."""

from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from trust_planner import srv
from trust_planner.ros.client import Client, NoAnswerError
from trust_planner.ros.runtime import AbsentError, NodeRuntime
from trust_planner.service.options import MAX_TIME_LIMIT

Event = tuple[str, str]
"""A person, and the id of an event of theirs."""

ANNOUNCEMENT_SECONDS = 0.5
MAX_TRIES = 10


class Delivery:
    def __init__(self, runtime: NodeRuntime, name: str, scenario: str, patience: float) -> None:
        self._runtime, self._scenario, self._patience = runtime, scenario, patience
        self.on_belief: Callable[[Any, bool], None] = lambda belief, is_own: None
        self.absence: AbsentError | None = None
        """Once `patience` has run out, it is not waited for again."""
        self.stored: set[Event] = set()
        self._own_ids: set[str] = set()
        self.client = Client(runtime.node, name, runtime.until)
        self.client.on_belief, self.client.beliefs = self._take_belief, deque(maxlen=0)

    def wait_for_node(self) -> None:
        if self.absence:
            raise self.absence
        try:
            what = f"the node {self.client.name} to be there and active"
            self._runtime.expect(what, self.client.is_active, self._patience)
        except AbsentError as error:
            self.absence = error
            raise

    def call(self, kind: Any, name: str, **fields: Any) -> Any:
        """The response of an active node. A refusal by one that is going down is not final."""
        for _ in range(MAX_TRIES):
            self.wait_for_node()
            with suppress(NoAnswerError):
                response = self.client.call(kind, name, MAX_TIME_LIMIT + 60, **fields)
                if response.success or self.client.is_active():
                    return response
        raise NoAnswerError(f"the node {self.client.name} ended {MAX_TRIES} times at one request.")

    def belief(self, person: str) -> Any:
        return self.call(srv.GetBelief, "get_belief", person=person, scenario=self._scenario)

    def expect(self, events: Collection[Event]) -> None:
        """These are the executor's own, and no news when they are announced."""
        self._own_ids.update(event_id for _, event_id in events)

    def send(self, events: Collection[Event], *tries: Callable[[], None]) -> bool:
        """Publish by each way in turn until the events are stored. Return whether they are."""
        self.expect(events)
        for publish in tries:
            self.wait_for_node()
            publish()
            if self._confirms(events):
                return True
            # The node answers this only after it has dealt with the person's messages.
            self.belief(next(iter(events))[0])
        return self._confirms(events)

    def _confirms(self, events: Collection[Event]) -> bool:
        return self._runtime.until(lambda: self.stored.issuperset(events), ANNOUNCEMENT_SECONDS)

    def _take_belief(self, belief: Any) -> None:
        own = self._own_ids.intersection(belief.event_ids)
        self.on_belief(belief, own.issuperset(belief.event_ids))
        self.stored.update((belief.person, event_id) for event_id in own)
