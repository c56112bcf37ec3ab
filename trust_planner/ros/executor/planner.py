"""The executor's side of the trust_planner node: plans come in, and steps and speech go out."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from trust_planner import msg, srv
from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.history import Change, net_change
from trust_planner.people.messages import person_id
from trust_planner.ros import qos
from trust_planner.ros.executor.delivery import Delivery, Event
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.runtime import AbsentError, NodeRuntime
from trust_planner.scenario.scenario import Scenario


class _Step(NamedTuple):
    number: int
    action: str
    people: Sequence[str]


class RosPlannerConnection:
    """It keeps the errand's history, so it can go on where the node has lost or closed the plan."""

    def __init__(self, runtime: NodeRuntime, options: ExecutorOptions, scenario: Scenario) -> None:
        self.plan_id, self.steps_done, self.is_outdated = "", 0, False
        self.knows: dict[str, float] = {}
        self._log, self._options, self._scenario = runtime.log, options, scenario
        self._person, self._domain = person_id(options.person), ""
        self._history: list[str | Change] = []
        self._unconfirmed: list[_Step] = []
        """The plan's last steps. Nothing confirms an unseen one but a watched one after it."""
        self._reopening_helps = True
        self._plans = runtime.node.create_publisher(msg.Plan, "~/plan", qos.LATCHED)
        self.delivery = Delivery(runtime, options.planner, scenario.name, options.patience)
        self.delivery.on_belief = self._take_belief

    def check(self) -> None:
        if self.delivery.absence:
            raise self.delivery.absence

    def refresh(self) -> None:
        with suppress(AbsentError):
            if not (response := self.delivery.belief(self._person)).success:
                raise InputError(response.message)
            self._domain = response.belief.domain
            self._take_belief(response.belief, is_own=True)

    def plan(self, change: Change) -> Any:
        self.is_outdated, options, response = False, self._options, None
        self._history.append(change)
        statements = options.max_statements * (options.speak and not options.study_plan)
        wishes = {"strategy": options.strategy, "max_statements": statements}
        if self.plan_id:
            self._publish(self._unconfirmed)
            here = {"from_plan": self.plan_id, "after_step": self.steps_done}
            with suppress(NoPlanError):  # the node may have lost the plan, or its last steps
                response = self._ask(change, **here, **wishes)
        response = response or self._ask(net_change(self._scenario, self._history), **wishes)
        self.warn_of_lost_steps()
        self.plan_id, self.steps_done, self._unconfirmed = response.plan.id, 0, []
        if not options.study_plan:
            self._plans.publish(response.plan)
            if response.message:  # which figures are estimates, or missing
                self._log.warning(response.message)
        return response.plan

    def observe(self, action: str, people: Sequence[str]) -> None:
        self._history.append(action)
        self.steps_done += 1
        self._unconfirmed.append(_Step(self.steps_done, action, people))
        try:
            if not self._deliver_steps() and self._reopening_helps:
                self._reopen()
        except TrustPlannerError as error:
            self._log.warning(f"The step is not recorded so far: {error}")

    def tell(self, features: Sequence[str], people: Sequence[str]) -> None:
        client = self.delivery.client
        told = {(who, secrets.token_hex(8)): what for who in people for what in features}

        def publish(**where: str) -> None:
            for (who, key), what in told.items():
                client.feedback(id=key, kind="told", person=who, feature=what, **where)

        by_plan = partial(publish, plan_id=self.plan_id)
        by_scenario = partial(publish, scenario=self._scenario.name)
        with suppress(TrustPlannerError):
            if self.delivery.send(told, by_plan, by_plan, by_scenario):
                return
        self._log.warning("What the robot says now is not recorded.")

    def _ask(self, change: Change, **fields: Any) -> Any:
        fields |= {"scenario": self._scenario.name, "person": self._person, **change._asdict()}
        response = self.delivery.call(srv.PlanActiveExplicable, "plan_active_explicable", **fields)
        if not response.success:
            raise NoPlanError(response.message)
        if not response.plan.id:
            raise TrustPlannerError(f"the node cannot follow the plan. {response.message}")
        return response

    def _deliver_steps(self) -> bool:
        steps = self._unconfirmed
        last, every = partial(self._publish, steps[-1:]), partial(self._publish, steps)
        if not self.delivery.send(self._events(steps[-1]), last, every):
            return False
        if steps[-1].people:
            self._unconfirmed, self._reopening_helps = [], True
        return True

    def _reopen(self) -> None:
        """Report the steps that the node would not take as the first of a new plan."""
        self._drop_confirmed()
        if not (missed := self._unconfirmed):
            return
        before = net_change(self._scenario, self._history[: len(self._history) - len(missed)])
        plan_id = self._ask(before, strategy="optimal").plan.id
        self._drop_confirmed()
        if self._unconfirmed != missed:  # the node was only slow
            return
        self._log.warning(
            "The node took no step for the plan: another request has closed it, it was idle for "
            "too long, or its person was forgotten. Going on from here with a new plan."
        )
        self.plan_id, self.steps_done, self.is_outdated = plan_id, len(missed), True
        self._unconfirmed = [step._replace(number=n) for n, step in enumerate(missed, 1)]
        for step in self._unconfirmed:
            self.delivery.expect(self._events(step))
        self._publish(self._unconfirmed[:-1])
        # It does not on a task so hard that the node cannot work out what people expect.
        self._reopening_helps = self._deliver_steps()

    def _drop_confirmed(self) -> None:
        for step in self._unconfirmed:
            if not self.delivery.stored.isdisjoint(self._events(step)):
                self._unconfirmed = [it for it in self._unconfirmed if it.number > step.number]

    def warn_of_lost_steps(self) -> None:
        self._drop_confirmed()
        if count := sum(bool(step.people) for step in self._unconfirmed):
            self._log.warning(f"The node has not confirmed {count} of the steps that people saw.")

    def _events(self, step: _Step) -> list[Event]:
        return [(person, f"{self.plan_id}/{step.number}") for person in step.people]

    def _publish(self, steps: Sequence[_Step]) -> None:
        for number, action, people in steps:
            self.delivery.client.observe(
                plan_id=self.plan_id, step=number, action=action, people=people, unseen=not people
            )

    def _take_belief(self, belief: Any, is_own: bool) -> None:
        if belief.person == self._person and belief.domain == self._domain:
            self.knows = dict(zip(belief.features, belief.knows, strict=True))
            # The node announces only what it has stored, so a new plan will rest on it.
            self.is_outdated |= not is_own
