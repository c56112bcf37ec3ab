"""The node without ROS: it plans, explains, follows plans and remembers people."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from weakref import WeakSet

from trust_planner.belief.learning import BeliefSettings
from trust_planner.errors import BudgetError, InputError, TrustPlannerError
from trust_planner.people.database import StoreError
from trust_planner.people.event_log import Change
from trust_planner.people.following import NotYetError
from trust_planner.people.messages import check_name, person_id
from trust_planner.people.plans import FollowedPlan, World
from trust_planner.policies.explanation import Explanation
from trust_planner.service.answers import Answers
from trust_planner.service.jobs import (
    Describe,
    DescribePolicy,
    Explain,
    Found,
    Job,
    Progress,
    Search,
    hashable,
)
from trust_planner.service.options import MAX_TIME_LIMIT, Options
from trust_planner.service.pool import Pool
from trust_planner.service.recorder import Listener, Recorder
from trust_planner.service.requests import ExplainRequest, Planned, PlanRequest
from trust_planner.service.ticket import Ticket
from trust_planner.service.worker import Worker


class Service:
    """Safe across threads, and a slow call holds up no other.

    With `wait=False` a call answers from memory, or raises NotYetError having changed nothing.
    """

    def __init__(self, options: Options, listener: Listener, start: Ticket | None = None) -> None:
        """Returns once compiled code is loaded. Cancel `start` to give up sooner."""
        self.options = options
        self._tickets: WeakSet[Ticket] = WeakSet()
        modules = ["trust_planner.policies.explain"] if options.policy_files.paths else []
        self.pool = Pool(
            options.workers, lambda: Worker(options.backend, options.memory_limit << 20, modules)
        )
        self._answers = Answers(self.pool)
        with ExitStack() as undo:
            undo.callback(self.pool.close)
            self.pool.begin()  # the first worker starts while the store is checked
            self.recorder = Recorder(lambda: self.options, self._answers, listener)
            undo.callback(self.recorder.close)
            self.recorder.on_forget = self._on_forget
            self.pool.wait_until_ready(start or Ticket(math.inf))
            undo.pop_all()

    def close(self) -> None:
        self.cancel_all("the node is shutting down.")
        self.recorder.drain()
        self.pool.close()
        self.recorder.close()

    def cancel_all(self, reason: str) -> None:
        with self.recorder.settled():
            for ticket in self._tickets:
                ticket.cancelled = reason

    def ticket(self, time_limit: float = 0.0) -> Ticket:
        """Start a request's clock."""
        if not 0 <= time_limit <= MAX_TIME_LIMIT:
            raise InputError(f"time_limit must be 0 to {MAX_TIME_LIMIT:g} s, not {time_limit}.")
        return Ticket(time_limit or self.options.time_limit)

    def problems(self) -> dict[str, str]:
        """Read every scenario. Return what is wrong with each one that does not load."""
        found = {}
        for name, path in self.options.scenario_files.paths.items():
            try:
                self._answers.get(Describe(World(path)), Ticket(max(30, self.options.time_limit)))
            except TrustPlannerError as error:
                found[name] = str(error)
        return found

    def may_be_broken(self, name: str) -> bool:
        """False for a scenario that is known to load now."""
        try:
            self._answers.known(Describe(World(self.options.scenario_files.path(name))))
        except NotYetError:
            return True
        return False

    def plan(
        self,
        request: PlanRequest,
        ticket: Ticket,
        wait: bool = True,
        on_progress: Callable[[Planned], None] | None = None,
    ) -> Planned:
        request.check()
        parent = self._parent(request, ticket, wait)
        person = request.person or (parent.person if parent else person_id(""))
        world = self._world(request, parent)
        context = self._ask(Describe(World(world.path)), ticket, wait)
        search = Search(
            world,
            parent.state if parent else None,
            request.goal.strip(),
            request.add_facts,
            request.drop_facts,
            hashable(self._standing(person, context, ticket, wait).belief),
            request.strategy.strip().lower() or "active",
            request.max_statements,
        )
        best: list[Found] = []

        def progress(found: Found) -> None:
            best[:] = [found]
            if on_progress:
                on_progress(Planned(found.plan, found.course.scenario, person))

        note = ""
        try:
            plan, course = self._ask(search, ticket, wait, progress)
        except BudgetError as error:
            if not best:
                raise
            plan, course = best[0].plan, best[0].course
            note = f"This is the best plan so far: {error}"

        def follow() -> str:
            with store.transaction(durable=False):
                if store.forgotten_at(person)[1] > store.clock.uptime(ticket.began):
                    raise InputError("that person was forgotten meanwhile. Ask again.")
                if parent and store.plans.get(parent.id).done != parent.done:
                    raise InputError("from_plan moved on during the search. Ask again.")
                return store.plans.open(person, course, request.from_plan).id

        with self.recorder.settled(wait) as store:
            try:
                plan_id = self.recorder.patiently(follow, ticket, wait)
            except StoreError as error:
                plan_id, note = "", f"This plan's steps cannot be followed, because {error}"
        return Planned(plan, course.scenario, person, plan_id, note)

    def explain(self, request: ExplainRequest, ticket: Ticket, wait: bool = True) -> Explanation:
        check_name(request.select, "select")
        path, person = self.options.policy_files.path(request.policy), person_id(request.person)
        belief = None
        if context := self._ask(DescribePolicy(path), ticket, wait):
            belief = hashable(self._standing(person, context, ticket, wait).belief)
        select = request.select.strip().lower() or "criticality"
        job = Explain(path, request.budget or 5, select, request.seed, belief)
        explanation: Explanation = self._ask(job, ticket, wait)
        return explanation

    def belief(self, person: str, scenario: str, ticket: Ticket, wait: bool = True) -> Change:
        job = Describe(World(self.options.scenario_files.path(scenario)))
        return self._standing(person_id(person), self._ask(job, ticket, wait), ticket, wait)

    def forget(self, person: str) -> int:
        """Return the number of events and plans that were erased."""
        return self.recorder.forget(person_id(person), self.ticket())

    def _ask(
        self, job: Job, ticket: Ticket, wait: bool, progress: Progress = lambda _: None
    ) -> Any:
        return self._answers.get(job, ticket, progress) if wait else self._answers.known(job)

    def _standing(self, person: str, context: BeliefSettings, ticket: Ticket, wait: bool) -> Change:
        with self.recorder.settled(wait) as store:
            ticket.person = person
            self._tickets.add(ticket)
            self.recorder.await_events(person, ticket, wait)
            with store.reading():
                return store.log.standing(person, context)

    def _parent(self, request: PlanRequest, ticket: Ticket, wait: bool) -> FollowedPlan | None:
        if not request.from_plan:
            return None
        if not wait:
            raise NotYetError(None)
        with self.recorder.settled() as store:
            ticket.person = request.person
            self._tickets.add(ticket)
            self.recorder.await_step(request.from_plan, request.after_step, ticket)
            with store.reading():
                return store.plans.get(request.from_plan)

    def _world(self, request: PlanRequest, parent: FollowedPlan | None) -> World:
        if parent is None:
            problem = request.problem if request.problem.strip() else ""
            return World(self.options.scenario_files.path(request.scenario), problem)
        course = parent.course
        if request.scenario not in ("", course.scenario):
            raise InputError(f"from_plan is a plan of '{course.scenario}'. Leave scenario empty.")
        if course.world.path not in self.options.scenario_files.paths.values():
            raise InputError(f"from_plan is a plan of '{course.scenario}', which the node has not.")
        return course.world

    def _on_forget(self, person: str) -> None:
        self._answers.drop_personal()
        for ticket in self._tickets:
            if ticket.person == person:
                ticket.cancelled = "that person was forgotten meanwhile. Ask again."
