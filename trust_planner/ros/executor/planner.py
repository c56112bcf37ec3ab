"""A robot's side of the trust_planner node: plans come in, and steps and speech go out."""

import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from trust_planner import srv
from trust_planner.errors import InputError, NoPlanError, TrustPlannerError
from trust_planner.execution.audience import Audience
from trust_planner.execution.errand import strategy_of
from trust_planner.execution.world import Change, World
from trust_planner.people.news import witness_event_id
from trust_planner.ros.executor.delivery import Delivery, Event, Report
from trust_planner.ros.executor.options import PlanningOptions
from trust_planner.ros.runtime import AbsentError, NodeRuntime
from trust_planner.scenario.scenario import Scenario

_ANY_PLAN = {"strategy": "optimal", "unseen": True}


class _Step(NamedTuple):
    number: int
    action: str
    people: Sequence[str]
    stamp: int


class RosPlannerConnection:
    """It keeps the plan's world, so it can go on where the node has lost or closed the plan."""

    def __init__(
        self, runtime: NodeRuntime, options: PlanningOptions, scenario: Scenario, audience: Audience
    ) -> None:
        self.plan_id = ""
        self.steps_done = 0
        self.is_outdated = False
        self.witnesses: dict[str, Sequence[str]] = {}
        self.on_plan: Callable[[Any], None] = lambda response: None
        self.save: Callable[[], None] = lambda: None
        """Called when there is a report or a plan that a restart must not lose."""
        self._log = runtime.log
        self._options = options
        self._name = scenario.name
        self._audience = audience
        self._domain = ""
        self._problem = ""
        self._planned_for: Sequence[str] = ()
        self._start = self._planned_in = World.at_start(scenario)
        self._done: list[str] = []
        """Since `_planned_in`."""
        self._unconfirmed: list[_Step] = []
        """The plan's last steps. Nothing confirms an unseen one but a watched one after it."""
        self._reopening_helps = True
        self._is_behind = False
        """The node had the last watched step, and was still working out what people expect."""
        self.delivery = Delivery(runtime, options.planner, scenario.name, options.patience)
        self.delivery.on_belief = self._take_belief

    def to_json(self) -> dict[str, Any]:
        return {
            "key": self._start.scenario.key,
            "plan_id": self.plan_id,
            "steps_done": self.steps_done,
            "planned_in": self._planned_in.changes_from(self._start),
            "done": list(self._done),
            "unconfirmed": list(self._unconfirmed),
            "witnesses": dict(self.witnesses),
            "outbox": [(it.kind, it.fields, it.events) for it in self.delivery.unconfirmed()],
        }

    def restore(self, saved: dict[str, Any]) -> None:
        self.witnesses = saved["witnesses"]
        for kind, fields, events in saved["outbox"]:
            self.delivery.hold(Report(kind, fields, [tuple(it) for it in events], due=0.0))
        if saved["key"] == self._start.scenario.key:  # else the node's plan is of older files
            self._planned_in = self._start.changed(*(Change(*it) for it in saved["planned_in"]))
            self.plan_id = saved["plan_id"]
            self.steps_done = saved["steps_done"]
            self._done = saved["done"]
            self._unconfirmed = [_Step(*it) for it in saved["unconfirmed"]]

    def catch_up(self) -> None:
        self.delivery.absence = None
        if self.delivery.overdue() and self.delivery.client.is_active():
            with suppress(AbsentError):
                self.delivery.wait_for_node()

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

    def plan(self, world: World, people: Sequence[str]) -> Any:
        self.is_outdated = False
        self._planned_for = people
        response = None
        self._drop_confirmed()
        # A request from a plan waits for its steps, which takes long while the node is behind.
        if self.plan_id and not (self._is_behind and any(it.people for it in self._unconfirmed)):
            self._publish(self._unconfirmed)
            changes = world.changes_from(self._planned_in.after(self._done))
            here = {"from_plan": self.plan_id, "after_step": self.steps_done}
            with suppress(NoPlanError):  # the node may have lost the plan, or its last steps
                response = self._ask(changes, here, self._wishes(people))
        response = response or self._ask_afresh(world, self._wishes(people))
        self.witnesses = {}
        self.warn_of_lost_steps()
        self._begin(response, world)
        return response.plan

    def propose(self, problem: str, people: Sequence[str], time_limit: float) -> Any:
        """The response for a whole problem, whose plan somebody else may come to carry out."""
        wishes = self._wishes(people) | {"time_limit": time_limit}
        return self._ask([Change()], {"problem": problem}, wishes)

    def adopt(self, response: Any, problem: str, scenario: Scenario) -> None:
        """Follow a plan that was proposed."""
        self._problem = problem
        self._start = World.at_start(scenario)
        self._begin(response, self._start)

    def _begin(self, response: Any, world: World) -> None:
        self.plan_id = response.plan.id
        self.steps_done = 0
        self._unconfirmed = []
        self._planned_in = world
        self._done = []
        self.delivery.forget_old_events()
        self.save()
        self.on_plan(response)

    def observe(self, action: str, people: Sequence[str]) -> None:
        if not self.plan_id:  # a step from before a restart, and the files have changed since
            self.save()
            return
        self._done.append(action)
        self.steps_done += 1
        self._unconfirmed.append(_Step(self.steps_done, action, people, self.delivery.stamp()))
        self._report(self._unconfirmed[-1])
        self.save()
        try:
            if not self._deliver_steps() and self._reopening_helps:
                self._reopen()
        except TrustPlannerError as error:
            self._log.warning(f"The step is not recorded so far: {error}")

    def tell(self, features: Sequence[str], people: Sequence[str]) -> None:
        delivery = self.delivery
        common = {"kind": "told", "stamp": self.delivery.stamp()}
        told = {(who, secrets.token_hex(8)): what for who in people for what in features}

        def reports(**where: str) -> list[Report]:
            held = []
            for (who, key), what in told.items():
                fields = common | where | {"id": key, "person": who, "feature": what}
                held.append(delivery.hold(Report("feedback", fields, [(who, key)])))
            return held

        def publish(**where: str) -> None:
            for report in reports(**where):
                delivery.publish(report)

        if not reports(plan_id=self.plan_id):
            return
        self.save()
        by_plan = partial(publish, plan_id=self.plan_id)
        by_scenario = partial(publish, scenario=self._name)
        with suppress(TrustPlannerError):
            if delivery.send(told, self.plan_id, by_plan, by_plan, by_scenario):
                return
        self._log.warning("What the robot says now is not recorded so far.")

    def _wishes(self, people: Sequence[str]) -> dict[str, Any]:
        options = self._options
        return {
            "people": people,
            "unseen": not people,
            "strategy": strategy_of(options.strategy, options.speak),
            "max_statements": options.max_statements * options.speak,
        }

    def _ask(self, changes: Sequence[Change], start: dict[str, Any], wishes: dict[str, Any]) -> Any:
        """Each change takes a request of its own, from the plan of the one before it."""
        for number, change in enumerate(changes, 1):
            witnesses = self.witnesses.get(change.news_name, ())
            self.delivery.expect([(it, witness_event_id(change.news_name)) for it in witnesses])
            response = self.delivery.call(
                srv.PlanActiveExplicable,
                "plan_active_explicable",
                scenario=self._name,
                person=self._audience.person,
                soft_limit=self._options.soft_limit,
                **change._replace(witnesses=witnesses)._asdict(),
                **start,
                **(wishes if number == len(changes) else _ANY_PLAN),
            )
            if not response.success:
                raise NoPlanError(response.message)
            if not response.plan.id:
                raise TrustPlannerError(f"the node cannot follow the plan. {response.message}")
            start = {"from_plan": response.plan.id}
        return response

    def _ask_afresh(self, world: World, wishes: dict[str, Any]) -> Any:
        return self._ask(world.changes_from(self._start), {"problem": self._problem}, wishes)

    def _deliver_steps(self) -> bool:
        steps = self._unconfirmed
        last = partial(self._publish, steps[-1:])
        every = partial(self._publish, steps)
        if not self.delivery.send(self._events(steps[-1]), self.plan_id, last, every):
            self._is_behind = False
            return False
        if steps[-1].people:
            self._is_behind = not self.delivery.stored.issuperset(self._events(steps[-1]))
            if not self._is_behind:
                self._unconfirmed = []
                self._reopening_helps = True
        return True

    def _reopen(self) -> None:
        """Report the steps that the node would not take as the first of a new plan."""
        self._drop_confirmed()
        if not (missed := self._unconfirmed):
            return
        before = self._planned_in.after(self._done[: -len(missed)])
        plan_id = self._ask_afresh(before, _ANY_PLAN).plan.id
        self._drop_confirmed()
        if self._unconfirmed != missed:  # the node was only slow
            return
        self._log.warning(
            "The node took no step for the plan: another request has closed it, it was idle for "
            "too long, or its person was forgotten. Going on from here with a new plan."
        )
        for event in (event for step in missed for event in self._events(step)):
            self.delivery.outbox.pop(event, None)
        self.plan_id = plan_id
        self.steps_done = len(missed)
        self.is_outdated = True
        self._unconfirmed = [step._replace(number=n) for n, step in enumerate(missed, 1)]
        for step in self._unconfirmed:
            self._report(step)
        self.save()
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

    def _report(self, step: _Step) -> Report:
        fields = {"plan_id": self.plan_id, "step": step.number, "action": step.action}
        fields |= {"people": step.people, "unseen": not step.people, "stamp": step.stamp}
        return self.delivery.hold(Report("observe", fields, self._events(step)))

    def _publish(self, steps: Sequence[_Step]) -> None:
        for step in steps:
            self.delivery.publish(self._report(step))

    def _take_belief(self, belief: Any, is_own: bool) -> None:
        if belief.domain == self._domain:
            knows = dict(zip(belief.features, belief.knows, strict=True))
            self._audience.believes(belief.person, knows)
            # The node announces only what it has stored, so a new plan will rest on it.
            self.is_outdated |= not is_own and belief.person in self._planned_for
