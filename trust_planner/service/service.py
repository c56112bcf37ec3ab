"""The node without ROS: it plans, explains, follows plans and remembers people."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from trust_planner.belief.learning import BeliefSettings
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError, InputError, TrustPlannerError
from trust_planner.people.database import StoreError
from trust_planner.people.event_log import Change
from trust_planner.people.messages import (
    Feedback,
    Observation,
    PendingMessage,
    asked_and_told,
    check_name,
    person_id,
    person_ids,
)
from trust_planner.people.news import PREFIX, News, fresh_name, settings_with, witness_event_id
from trust_planner.people.plans import FollowedPlan, PlannedRoute, ScenarioRef, State
from trust_planner.people.store import Store
from trust_planner.planning.why_not import Answer
from trust_planner.policies.explanation import Explanation
from trust_planner.service.catalogue import scenario_name
from trust_planner.service.jobs import (
    ChangeJob,
    ExplainJob,
    PlanJob,
    PlanResult,
    PolicySettingsJob,
    RenewJob,
    SettingsJob,
    WhyNotJob,
)
from trust_planner.service.options import MAX_TIME_LIMIT, Options
from trust_planner.service.pool import Pool
from trust_planner.service.recorder import Listener, Recorder, pause
from trust_planner.service.requests import ExplainRequest, Planned, PlanRequest, WorldChange
from trust_planner.service.result_cache import ResultCache
from trust_planner.service.threads import finish, may_block
from trust_planner.service.worker import Worker
from trust_planner.service.worker_scenarios import WorkerScenarios


class Service:
    """Safe across threads, and a slow call holds up no other.

    Requests are coroutines for `threads.finish`, and not for asyncio.
    """

    def __init__(self, options: Options, listener: Listener, start: Deadline | None = None) -> None:
        """Returns once compiled code is loaded. Cancel `start` to give up sooner."""
        self.options = options
        self._requests: WeakKeyDictionary[Deadline, set[str]] = WeakKeyDictionary()
        """Those under way, and the people of each."""
        self._lock = threading.Lock()
        modules = ["trust_planner.policies.explain"] if options.policy_files.paths else []
        self.pool = Pool(
            options.workers, lambda: Worker(options.backend, options.memory_limit << 20, modules)
        )
        self._results = ResultCache(self.pool)
        with ExitStack() as undo:
            undo.callback(self._results.close)
            self.pool.begin()  # the first worker starts while the store is checked
            self.recorder = Recorder(lambda: self.options, listener, self._on_forget)
            undo.callback(self.recorder.close)
            self.pool.wait_until_ready(start or Deadline())
            self._closers = undo.pop_all()

    def close(self) -> None:
        """Raises StoreError if messages that have come cannot be stored."""
        self.cancel_all("the node is shutting down.")
        self._closers.close()

    def cancel_all(self, reason: str, person: str | None = None) -> None:
        with self._lock:
            for deadline, whose in self._requests.items():
                if person is None or person in whose:
                    deadline.cancelled = reason

    def deadline(self, time_limit: float = 0.0) -> Deadline:
        """Start a request's clock."""
        if not 0 <= time_limit <= MAX_TIME_LIMIT:
            raise InputError(f"time_limit must be 0 to {MAX_TIME_LIMIT:g} s, not {time_limit}.")
        return self._tracked(Deadline(time_limit or self.options.time_limit))

    def problems(self) -> dict[str, str]:
        """Read every scenario. Return what is wrong with each one that does not load."""
        found = {}
        seconds = max(30, self.options.time_limit)
        for name, path in self.options.scenario_files.paths.items():
            try:
                finish(self._results.get(SettingsJob(ScenarioRef(path)), Deadline(seconds)))
            except TrustPlannerError as error:
                found[name] = str(error)
        return found

    def may_be_broken(self, name: str) -> bool:
        """False for a scenario that is known to load now."""
        ref = ScenarioRef(self.options.scenario_files.path(name))
        return not self._results.cached(SettingsJob(ref))

    def submit(self, message: Feedback | Observation, reading: int = 0, delay: float = 0.0) -> None:
        """Never waits. Raises InputError for what can be refused at a glance."""
        self.recorder.submit(PendingMessage.of(message, self._scenarios(), reading, delay))

    async def plan(
        self,
        request: PlanRequest,
        deadline: Deadline,
        on_progress: Callable[[Planned], None] | None = None,
    ) -> Planned:
        request.check()
        self._tracked(deadline, request.person, *request.people)
        parent = await self._parent(request, deadline) if request.from_plan else None
        person, people = request.audience(parent)
        job, witnesses = await self._plan_job(request, parent, people, deadline)
        best: list[PlanResult] = []

        def progress(found: PlanResult) -> None:
            if not best or found.plan.quality != "unscored" or best[0].plan.quality == "unscored":
                best[:] = [found]
                if on_progress:
                    on_progress(Planned(found.plan, found.route.scenario, person, people))

        note = ""
        try:
            plan, route = await self._results.get(job, deadline, progress)
        except BudgetError as error:
            if not best:
                raise
            plan = best[0].plan
            route = best[0].route
            note = f"This is the best plan so far: {error}"
        route = replace(
            route,
            people=None if people == (person,) else people,
            strategy=job.strategy,
            cost=plan.cost,
        )
        follow = partial(self.recorder.ledger.open_plan, person, route, parent, deadline.began)
        try:
            plan_id = await self.recorder.call(follow, deadline)
        except StoreError as error:
            plan_id = ""
            note = f"This plan's steps cannot be followed, because {error}"
        name = job.change.news_name
        if plan_id and any(news.name == name for news in route.ref.news):
            told = Feedback(kind="told", feature=name, plan_id=plan_id, id=witness_event_id(name))
            for witness in witnesses:
                self.submit(replace(told, person=witness), delay=deadline.seconds)
        return Planned(plan, route.scenario, person, people, plan_id, note)

    async def why_not(self, plan_id: str, about: str, person: str, deadline: Deadline) -> Answer:
        """About the plan as it was handed out. Records that the person asked, and was answered."""
        for field, text in ("plan_id", plan_id), ("about", about), ("person", person):
            check_name(text, field)
        plan = await self.recorder.call(partial(self.recorder.ledger.plan, plan_id), deadline)
        person = person or plan.person
        route = plan.route
        actions = tuple(transition.action for transition in route.transitions)
        ref = await self._ref_of(route, self._tracked(deadline, person))
        job = WhyNotJob(ref, route.start, actions, route.strategy, route.cost, about)
        answer = await self._results.get(job, deadline)
        for feedback in asked_and_told(answer.features, person=person, plan_id=plan_id):
            self.submit(feedback, delay=deadline.seconds)
        await self.recorder.catch_up(person, deadline.part(0.5, 1.0))
        return answer

    async def explain(self, request: ExplainRequest, deadline: Deadline) -> Explanation:
        check_name(request.select, "select")
        ref = ScenarioRef(self.options.policy_files.path(request.policy))
        person = person_id(request.person)
        belief = None
        if settings := await self._results.get(PolicySettingsJob(ref), deadline):
            belief = (await self._belief(person, settings, deadline)).belief
        select = request.select.strip().lower() or None
        limit = request.max_failure_rate or None
        job = ExplainJob(ref, request.budget or 5, select, request.seed, belief, limit)
        return await self._results.get(job, deadline)

    async def belief_so_far(
        self, person: str, scenario: str, deadline: Deadline, plan_id: str = "", wait: bool = True
    ) -> tuple[Change, bool]:
        """With the news of that plan, or of the newest. And whether events are still to come."""
        check_name(plan_id, "plan_id")
        recorder = self.recorder
        person = person_id(person)
        if plan_id:
            route = (await recorder.call(partial(recorder.ledger.plan, plan_id), deadline)).route
            scenario = scenario or route.scenario
        path = self.options.scenario_files.path(scenario)
        news = route.ref.news if plan_id else await self._newest_news(path, deadline)
        settings = await self._results.get(SettingsJob(ScenarioRef(path)), deadline)
        await recorder.catch_up(person, self._tracked(deadline, person), share=0.5 * wait)
        is_pending = False
        for name in filter(None, (person, plan_id)):
            is_pending |= await recorder.is_due(name, time.monotonic(), deadline)
        read = partial(
            recorder.ledger.belief, person, settings_with(settings, (n.name for n in news))
        )
        return await recorder.call(read, deadline), is_pending

    async def forget(self, person: str) -> int:
        """As from the command line. Return the number of events and plans that were erased."""
        await may_block()
        with Store(self.options.store) as store:
            return store.forget(person_id(person))

    async def _plan_job(
        self,
        request: PlanRequest,
        parent: FollowedPlan | None,
        people: tuple[str, ...],
        deadline: Deadline,
    ) -> tuple[PlanJob, tuple[str, ...]]:
        """The job, and the witnesses of its news."""
        ref = await self._scenario_ref(request, parent, deadline)
        state = parent.state if parent else None
        settings = await self._results.get(SettingsJob(ScenarioRef(ref.path)), deadline)
        change = request.change
        names = [news.name for news in ref.news]
        if change.news:
            name = change.news_name or await self._news_name(ref, state, change, deadline)
            change = change._replace(news_name=name)
            names = [*names, name]
        settings = settings_with(settings, names)
        beliefs = []
        witnesses = person_ids(request.witnesses)
        patience = self._tracked(deadline, *people, *witnesses).time_limit / 2
        share = min(patience, request.soft_limit / 2 or patience) / deadline.time_limit
        for person in people:
            belief = (await self._belief(person, settings, deadline, share)).belief
            beliefs.append(settings.told(belief, [change.news_name] * (person in witnesses)))
        wishes = request.strategy.strip().lower() or "active", request.max_statements
        return PlanJob(ref, state, change, tuple(beliefs), *wishes, request.soft_limit), witnesses

    async def _news_name(
        self, ref: ScenarioRef, state: State | None, change: WorldChange, deadline: Deadline
    ) -> str:
        """A fresh one, unless the scenario's newest plan has this very news, which so holds."""
        known = await self._newest_news(ref.path, deadline)
        had = [it.name for it in ref.news]
        if known := tuple(it for it in known if it.sentence == change.news and it.name not in had):
            job = ChangeJob(ref, state, change._replace(news_name=PREFIX))
            made = (await self._results.get(job, deadline)).news
            for news in known:
                if news._replace(name=PREFIX) in made:
                    return news.name
        return fresh_name()

    async def _newest_news(self, path: str, deadline: Deadline) -> tuple[News, ...]:
        read = partial(self.recorder.ledger.newest_news, scenario_name(Path(path)))
        return await self.recorder.call(read, deadline)

    async def _belief(
        self, person: str, settings: BeliefSettings, deadline: Deadline, share: float = 0.5
    ) -> Change:
        recorder = self.recorder
        await recorder.catch_up(person, self._tracked(deadline, person), share)
        return await recorder.call(partial(recorder.ledger.belief, person, settings), deadline)

    async def _parent(self, request: PlanRequest, deadline: Deadline) -> FollowedPlan:
        """The plan to start from, once `after_step` is in. If that is missing, it is guessed."""
        recorder = self.recorder
        plan_id = request.from_plan
        step = request.after_step
        guessed = False
        while True:
            await recorder.catch_up(plan_id, deadline)
            is_waiting = recorder.ledger.is_waiting_for(plan_id)
            plan = await recorder.call(partial(recorder.ledger.plan, plan_id), deadline)
            deadline.check(f"waiting for step {step} of plan '{plan_id}'")
            if len(plan.done) >= step:
                return plan
            is_late = deadline.seconds > self.options.step_wait
            is_planned = step <= len(plan.route.transitions)
            if plan.closed or (guessed and not is_waiting) or (is_late and not is_planned):
                raise InputError(
                    f"step {step} of plan '{plan_id}' never came: it stands at step "
                    f"{len(plan.done)}. Publish its steps, or lower after_step."
                )
            if is_late and not guessed:
                unseen = Observation(plan_id=plan_id, step=step, unseen=True)
                guess = PendingMessage.of(unseen, self._scenarios())
                guessed = True
                recorder.submit(replace(guess, arrived=deadline.began, guessed=True))
            await pause(deadline)

    async def _scenario_ref(
        self, request: PlanRequest, parent: FollowedPlan | None, deadline: Deadline
    ) -> ScenarioRef:
        if parent is None:
            problem = request.problem if request.problem.strip() else ""
            return ScenarioRef(self.options.scenario_files.path(request.scenario), problem)
        route = parent.route
        if request.scenario not in ("", route.scenario):
            raise InputError(f"from_plan is a plan of '{route.scenario}'. Leave scenario empty.")
        return await self._ref_of(route, deadline)

    async def _ref_of(self, route: PlannedRoute, deadline: Deadline) -> ScenarioRef:
        if route.ref.path not in self.options.scenario_files.paths.values():
            raise InputError(f"that is a plan of '{route.scenario}', which the node has not.")
        if route.ref.has_old_key:
            return await self._results.get(RenewJob(route.ref, route.text), deadline)
        return route.ref

    def _scenarios(self) -> WorkerScenarios:
        recorder = self.recorder
        news = recorder.ledger.store.plans.newest_news  # for the recorder's own transaction
        return WorkerScenarios(self._results, self.options, recorder.wake.set, news)

    def _tracked(self, deadline: Deadline, *people: str) -> Deadline:
        with self._lock:
            self._requests.setdefault(deadline, set()).update(people)
        return deadline

    def _on_forget(self, person: str) -> None:
        self.cancel_all("that person was forgotten meanwhile. Ask again.", person)
        self._results.drop_personal()
