"""A robot's side of the trust_planner node: plans and beliefs come in, and the outbox goes out."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from trust_planner import msg, srv
from trust_planner.deadline import Deadline
from trust_planner.errors import (
    BudgetError,
    BusyError,
    InputError,
    NoPlanError,
    TimeLimitError,
    TrustPlannerError,
)
from trust_planner.execution.audience import Audience
from trust_planner.execution.journal.outbox import Outbox
from trust_planner.execution.roles import PlannerUnavailableError
from trust_planner.execution.rules import strategy_of
from trust_planner.questions.foils import Foil, FoilRequest
from trust_planner.ros.client import Client, NoAnswerError
from trust_planner.ros.conversions import planned_from, world_message
from trust_planner.ros.error_codes import TRANSIENT_ERRORS, error_from
from trust_planner.ros.executor.forgetting import ForgettingMonitor
from trust_planner.ros.executor.options import PlanningOptions
from trust_planner.ros.executor.recording import OutboxSender
from trust_planner.ros.executor.reporter import RosReporter
from trust_planner.ros.runtime import NodeRuntime
from trust_planner.scenario.scenario import Scenario
from trust_planner.service.options import MAX_TIME_LIMIT
from trust_planner.service.requests import Planned
from trust_planner.world.world import World

FLUSH_SECONDS = 1.0
"""Before a plan, for the last events to be stored. The node then waits for them itself."""
BELIEF_SECONDS = 5.0
MAX_FAILURES = 3
"""Of the node's own, such as a worker's death, after which a request is not sent again."""


class RosPlannerConnection:
    def __init__(
        self,
        runtime: NodeRuntime,
        options: PlanningOptions,
        scenario: Scenario,
        audience: Audience,
        outbox: Outbox,
        reporter: RosReporter,
    ) -> None:
        self.has_feedback = False
        self.shows_plans = True
        self._runtime = runtime
        self._options = options
        self._scenario = scenario
        self._audience = audience
        self._outbox = outbox
        self._reporter = reporter
        self._planned_for: Sequence[str] = ()
        self._client = Client(runtime.node, options.planner, runtime.until, keeps_beliefs=False)
        self._sender = OutboxSender(runtime, self._client, outbox, scenario.name, self._set_belief)
        self._forgetting = ForgettingMonitor(runtime, self._client, self._held_people, self._forget)
        self._foils = self._client.service(srv.FindFoil, "find_foil")
        self._client.on_belief = self._on_announcement

    def wait_for_node(self) -> None:
        """At the start. Raises InputError if the node does not come, or lacks the scenario."""
        self._runtime.expect(
            f"the node {self._client.name} to be there and active",
            lambda: self._forgetting.has_begun() and self.is_available(),
            self._options.patience,
        )
        with suppress(NoAnswerError, *TRANSIENT_ERRORS):
            self._fetch_belief(self._audience.person)

    def is_available(self) -> bool:
        return self._client.is_active()

    def flush(self, seconds: float) -> bool:
        return self._runtime.until(lambda: not self._outbox, seconds)

    def fetch_beliefs(self, people: Sequence[str]) -> None:
        if people and self.is_available():
            with suppress(TrustPlannerError):
                for person in people:
                    self._fetch_belief(person)

    def plan(self, world: World, people: Sequence[str], replaces: str, met_at: str) -> Planned:
        self.has_feedback = False
        self._planned_for = people
        message = self._request(
            people,
            world=world_message(world),
            from_plan=replaces,
            met_at=met_at,
            scenario_key=self._scenario.key,
        )
        scenario = world.scenario(self._scenario)
        planned = planned_from(message, scenario, world.state)
        try:
            scenario.walk(planned.plan.actions, world.state)
        except InputError as error:
            raise PlannerUnavailableError(
                f"the node has another scenario than ours, in which its plan fails at {error} "
                "Give both the same files, and after an edit restart the executor."
            ) from None
        if self.shows_plans:
            self._reporter.show_plan(message)
        return planned

    def has_plan(self, world: World) -> bool:
        try:
            self._request((), world=world_message(world), strategy="optimal", dry_run=True)
        except NoPlanError:
            return False
        return True

    def propose(self, problem: str, people: Sequence[str], time_limit: float) -> Any:
        """The Plan message for a whole problem, which somebody else may come to carry out."""
        return self._request(people, problem=problem, time_limit=time_limit)

    def find_foil(self, world: World, request: FoilRequest, deadline: Deadline) -> Foil:
        """Any thread may call this. Raises BusyError if the node cannot search now."""
        if deadline.left <= 0:
            raise TimeLimitError("the time limit was reached")
        if not self._foils.service_is_ready():
            raise BusyError(f"the node {self._client.name} is away.")
        try:
            response = self._client.call(
                srv.FindFoil,
                "find_foil",
                BELIEF_SECONDS,
                scenario=self._scenario.name,
                world=world_message(world),
                change=request.to_text(),
                time_limit=max(0.001, deadline.left),
            )
        except NoAnswerError as error:
            raise BusyError(str(error)) from None
        if response.success:
            return Foil.from_text(response.foil)
        error_of_node = error_from(response.error_code, response.message)
        if isinstance(error_of_node, BudgetError):
            raise error_of_node
        self._runtime.log.warning(f"A question is not answered: {response.message}")
        raise BusyError(response.message)

    def _request(self, people: Sequence[str], **fields: Any) -> Any:
        options = self._options
        usual = {
            "scenario": self._scenario.name,
            "person": self._audience.person,
            "people": people,
            "unseen": not people,
            "strategy": strategy_of(options.strategy, options.speak),
            "max_statements": options.max_statements if options.speak else 0,
            "soft_limit": options.soft_limit,
        }
        fields = usual | fields
        for _ in range(MAX_FAILURES):
            response = self._call_planner(fields)
            if response.error_code != msg.ErrorCode.FAILED:
                break
        if not response.success:
            error = error_from(response.error_code, response.message)
            if isinstance(error, TRANSIENT_ERRORS):
                raise PlannerUnavailableError(str(error))
            raise error
        if response.message:  # which figures are estimates, or missing
            self._runtime.log.warning(response.message)
        # Without an id the node does not follow the plan, but it takes steps with their world.
        response.plan.id = response.plan.id or secrets.token_hex(8)
        return response.plan

    def _call_planner(self, fields: dict[str, Any]) -> Any:
        if not self.is_available():
            raise PlannerUnavailableError(f"the node {self._client.name} is away or not active.")
        self.flush(FLUSH_SECONDS)
        # The client adds a request's own time limit to this wait. The node's may be any.
        seconds = BELIEF_SECONDS if "time_limit" in fields else MAX_TIME_LIMIT + BELIEF_SECONDS
        try:
            return self._client.call(
                srv.PlanActiveExplicable, "plan_active_explicable", seconds, **fields
            )
        except NoAnswerError as error:
            raise PlannerUnavailableError(str(error)) from None

    def _fetch_belief(self, person: str) -> None:
        response = self._client.call(
            srv.GetBelief,
            "get_belief",
            BELIEF_SECONDS,
            person=person,
            scenario=self._scenario.name,
            no_wait=True,
        )
        if not response.success:
            raise error_from(response.error_code, response.message)
        self._set_belief(response.belief)

    def _set_belief(self, belief: Any) -> None:
        knows = dict(zip(belief.features, belief.knows, strict=True))
        self._audience.set_belief(belief.person, knows)

    def _on_announcement(self, belief: Any) -> None:
        """Our own events' beliefs come with their receipts, so only the others' count here."""
        is_ours = all(map(self._sender.has_sent, belief.event_ids))
        if is_ours or belief.domain != self._scenario.domain_name:
            return
        if not self._audience.strangers([belief.person]):
            self._set_belief(belief)
        # The node announces only what it has stored, so a new plan will rest on it.
        if belief.person in self._planned_for:
            self.has_feedback = True

    def _held_people(self) -> set[str]:
        return {*self._audience.names(), *self._outbox.people(), *self._reporter.latched_people()}

    def _forget(self, people: list[str]) -> None:
        if not set(people).isdisjoint(self._planned_for):
            self.has_feedback = True
        self._planned_for = [person for person in self._planned_for if person not in people]
        self._audience.forget(people)
        self._outbox.forget(people)
        self._reporter.forget(people)
