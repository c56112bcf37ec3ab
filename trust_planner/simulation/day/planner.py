"""The executor's way to the planner, where both are in one process."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from trust_planner.errors import NoPlanError
from trust_planner.execution.audience import Audience
from trust_planner.execution.journal.outbox import Outbox
from trust_planner.people.event_log import Change
from trust_planner.service.requests import Planned, PlanRequest
from trust_planner.service.service import Service
from trust_planner.world.world import World


class DirectConnection:
    """A `PlannerConnection` that waits for every answer, so that a seed gives one day."""

    has_feedback = False

    def __init__(
        self, service: Service, template: PlanRequest, audience: Audience, outbox: Outbox
    ) -> None:
        self._service = service
        self._template = template
        self._audience = audience
        self._outbox = outbox

    def is_available(self) -> bool:
        return True

    def plan(self, world: World, people: Sequence[str], replaces: str, met_at: str) -> Planned:
        request = replace(
            self._template,
            world=world,
            people=tuple(people),
            unseen=not people,
            from_plan=replaces,
            met_at=met_at,
        )
        return self._service.plan(request, self._service.deadline())

    def has_plan(self, world: World) -> bool:
        request = PlanRequest(world=world, strategy="optimal", unseen=True, dry_run=True)
        try:
            self._service.plan(request, self._service.deadline())
        except NoPlanError:
            return False
        return True

    def fetch_beliefs(self, people: Sequence[str]) -> None:
        for person in people:
            change, _ = self._service.belief_so_far(person, "", self._service.deadline())
            self._audience.set_belief(person, change.belief.knows)

    def flush(self, seconds: float) -> bool:
        for number, report in self._outbox.waiting().items():
            for change in self._service.record(report).result():
                self._audience.set_belief(change.person, change.belief.knows)
            self._outbox.remove(number)
        self._outbox.tidy()
        return True


class QuietListener:
    """The service's `Listener`. Beliefs come with the receipts, so it only passes on trouble."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn

    def changed(self, change: Change) -> None:
        pass

    def forgot(self, person: str) -> None:
        pass

    def refused(self, reason: str) -> None:
        self._warn(reason)

    def failed(self, reason: str) -> None:
        self._warn(reason)
