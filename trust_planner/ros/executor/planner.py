"""The executor's side of the trust_planner node: plans come in, and steps and speech go out."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from trust_planner import msg, srv
from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.audience import Audience
from trust_planner.execution.errand import strategy_of
from trust_planner.execution.history import Change, net_changes
from trust_planner.people.news import witness_event_id
from trust_planner.ros import qos
from trust_planner.ros.executor.delivery import Delivery, Event
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.runtime import AbsentError, NodeRuntime
from trust_planner.scenario.scenario import Scenario

_ANY_PLAN = {"strategy": "optimal", "unseen": True}


class _Step(NamedTuple):
    number: int
    action: str
    people: Sequence[str]
    stamp: Any


class RosPlannerConnection:
    """It keeps the errand's history, so it can go on where the node has lost or closed the plan."""

    def __init__(
        self, runtime: NodeRuntime, options: ExecutorOptions, scenario: Scenario, audience: Audience
    ) -> None:
        self.plan_id, self.steps_done, self.is_outdated = "", 0, False
        self._log, self._options, self._scenario = runtime.log, options, scenario
        self._audience, self._domain = audience, ""
        self._planned_for: Sequence[str] = ()
        self._history: list[str | Change] = []
        self._unconfirmed: list[_Step] = []
        """The plan's last steps. Nothing confirms an unseen one but a watched one after it."""
        self._reopening_helps = True
        self._is_behind = False
        """The node had the last watched step, and was still working out what people expect."""
        self._plans = runtime.node.create_publisher(msg.Plan, "~/plan", qos.LATCHED)
        self.delivery = Delivery(runtime, options.planner, scenario.name, options.patience)
        self.delivery.on_belief = self._take_belief

    def check(self) -> None:
        if self.delivery.absence:
            raise self.delivery.absence

    def refresh(self, people: Sequence[str]) -> None:
        with suppress(AbsentError):
            for person in people:
                if not (response := self.delivery.belief(person)).success:
                    raise InputError(response.message)
                self._domain = response.belief.domain
                self._take_belief(response.belief, is_own=True)

    def plan(self, change: Change, people: Sequence[str]) -> Any:
        self.is_outdated, self._planned_for, options, response = False, people, self._options, None
        self._history.append(change)
        self.delivery.expect([(it, witness_event_id(change.news_name)) for it in change.witnesses])
        speaks = options.speak and not options.study_plan
        wishes: dict[str, Any] = {"people": people, "unseen": not people}
        wishes["strategy"] = strategy_of(options.strategy, speaks)
        wishes["max_statements"] = options.max_statements * speaks
        self._drop_confirmed()
        # A request from a plan waits for its steps, which takes long while the node is behind.
        if self.plan_id and not (self._is_behind and any(it.people for it in self._unconfirmed)):
            self._publish(self._unconfirmed)
            here = {"from_plan": self.plan_id, "after_step": self.steps_done}
            with suppress(NoPlanError):  # the node may have lost the plan, or its last steps
                response = self._ask(change, **here, **wishes)
        response = response or self._ask_afresh(self._history, **wishes)
        self._history[-1] = change._replace(witnesses=())  # they are recorded once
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
        self._unconfirmed.append(_Step(self.steps_done, action, people, self.delivery.stamp()))
        try:
            if not self._deliver_steps() and self._reopening_helps:
                self._reopen()
        except TrustPlannerError as error:
            self._log.warning(f"The step is not recorded so far: {error}")

    def tell(self, features: Sequence[str], people: Sequence[str]) -> None:
        client, stamp = self.delivery.client, self.delivery.stamp()
        told = {(who, secrets.token_hex(8)): what for who in people for what in features}

        def publish(**where: str) -> None:
            for (who, key), what in told.items():
                client.feedback(id=key, kind="told", person=who, feature=what, stamp=stamp, **where)

        by_plan = partial(publish, plan_id=self.plan_id)
        by_scenario = partial(publish, scenario=self._scenario.name)
        with suppress(TrustPlannerError):
            if not told or self.delivery.send(told, self.plan_id, by_plan, by_plan, by_scenario):
                return
        self._log.warning("What the robot says now is not recorded.")

    def _ask(self, change: Change, **fields: Any) -> Any:
        fields |= {"scenario": self._scenario.name, "person": self._audience.person}
        fields |= {"soft_limit": self._options.soft_limit, **change._asdict()}
        response = self.delivery.call(srv.PlanActiveExplicable, "plan_active_explicable", **fields)
        if not response.success:
            raise NoPlanError(response.message)
        if not response.plan.id:
            raise TrustPlannerError(f"the node cannot follow the plan. {response.message}")
        return response

    def _ask_afresh(self, history: Sequence[str | Change], **wishes: Any) -> Any:
        """Without the plan so far. Each piece of news takes a request of its own."""
        *earlier, last = net_changes(self._scenario, history)
        plan_id = ""
        for change in earlier:
            plan_id = self._ask(change, from_plan=plan_id, **_ANY_PLAN).plan.id
        return self._ask(last, from_plan=plan_id, **wishes)

    def _deliver_steps(self) -> bool:
        steps = self._unconfirmed
        last, every = partial(self._publish, steps[-1:]), partial(self._publish, steps)
        if not self.delivery.send(self._events(steps[-1]), self.plan_id, last, every):
            self._is_behind = False
            return False
        if steps[-1].people:
            self._is_behind = not self.delivery.stored.issuperset(self._events(steps[-1]))
            if not self._is_behind:
                self._unconfirmed, self._reopening_helps = [], True
        return True

    def _reopen(self) -> None:
        """Report the steps that the node would not take as the first of a new plan."""
        self._drop_confirmed()
        if not (missed := self._unconfirmed):
            return
        before = self._history[: len(self._history) - len(missed)]
        plan_id = self._ask_afresh(before, **_ANY_PLAN).plan.id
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
        count = sum(bool(step.people) for step in self._unconfirmed)
        if count and (self.delivery.absence or not self._is_behind):
            self._log.warning(f"The node has not confirmed {count} of the steps that people saw.")

    def _events(self, step: _Step) -> list[Event]:
        return [(person, f"{self.plan_id}/{step.number}") for person in step.people]

    def _publish(self, steps: Sequence[_Step]) -> None:
        for number, action, people, stamp in steps:
            self.delivery.client.observe(
                plan_id=self.plan_id,
                step=number,
                action=action,
                people=people,
                unseen=not people,
                stamp=stamp,
            )

    def _take_belief(self, belief: Any, is_own: bool) -> None:
        if belief.domain == self._domain:
            knows = dict(zip(belief.features, belief.knows, strict=True))
            self._audience.believes(belief.person, knows)
            # The node announces only what it has stored, so a new plan will rest on it.
            self.is_outdated |= not is_own and belief.person in self._planned_for
