"""The answer to one request for recording, which may have several messages."""

from collections.abc import Sequence
from concurrent.futures import Future

from trust_planner.errors import ScenarioFilesError, TrustPlannerError
from trust_planner.people.event_log import Change


class Receipt:
    def __init__(self, count: int) -> None:
        self.future: Future[list[Change]] = Future()
        self._unsettled = count
        self._beliefs: dict[tuple[str, str], Change] = {}
        self._error: TrustPlannerError | None = None
        if not count:
            self.future.set_result([])

    def settle(self, changes: Sequence[Change], error: TrustPlannerError | None) -> None:
        """One of the messages is stored, or refused."""
        for change in changes:
            self._beliefs[change.person, change.context.domain] = change
        # An error that passes comes first, since it tells the sender to try again.
        if self._error is None or isinstance(error, ScenarioFilesError):
            self._error = error
        self._unsettled -= 1
        if self._unsettled:
            return
        if self._error:
            self.future.set_exception(self._error)
        else:
            self.future.set_result(list(self._beliefs.values()))
