"""The node without ROS: it plans, explains, follows plans and remembers people."""

import secrets
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from trust_planner.belief.belief import Belief
from trust_planner.belief.learning import BeliefSettings
from trust_planner.deadline import Deadline
from trust_planner.errors import (
    BudgetError,
    BusyError,
    InputError,
    NoPlanError,
    ScenarioFilesError,
    TrustPlannerError,
)
from trust_planner.people.database import StoreError
from trust_planner.people.event_log import Change
from trust_planner.people.messages import (
    Feedback,
    Observation,
    asked_and_told,
    check_name,
    person_id,
    person_ids,
)
from trust_planner.people.pending import PendingMessage
from trust_planner.people.plans import FollowedPlan
from trust_planner.people.store import Store
from trust_planner.policies.explanation import Explanation
from trust_planner.questions.answer import Answer, OpenQuestion
from trust_planner.questions.foils import Foil, FoilRequest
from trust_planner.service.catalogue import scenario_name
from trust_planner.service.jobs import (
    ChangeJob,
    CheckWorldJob,
    ExplainJob,
    FoilJob,
    Job,
    KeyJob,
    PlanJob,
    PlanResult,
    PolicySettingsJob,
    RenewJob,
    SettingsJob,
    T,
    WhyNotJob,
)
from trust_planner.service.options import MAX_TIME_LIMIT, Options
from trust_planner.service.pool import WorkerPool
from trust_planner.service.recorder import Listener, Recorder, pause
from trust_planner.service.requests import (
    MAX_REQUEST_CHARACTERS,
    ExplainRequest,
    Planned,
    PlanRequest,
    RecordRequest,
    check_world_size,
)
from trust_planner.service.result_cache import ResultCache
from trust_planner.service.worker import POLL_SECONDS, Worker
from trust_planner.service.worker_scenarios import LEAST_SECONDS, WorkerScenarios
from trust_planner.world.news import PREFIX, News, fresh_name, settings_with, witness_event_id
from trust_planner.world.route import PlannedRoute, ScenarioRef, State
from trust_planner.world.world import World, WorldChange

PATIENCE_FOR_EVENTS = 0.5
"""The share of a request's time that it waits for its people's messages to be stored."""
FRESH_SECONDS = 1.0
"""Events that are younger keep their order of arrival, which is more exact than their age."""


class Service:
    """Safe across threads, and a slow call holds up no other."""

    def __init__(self, options: Options, listener: Listener, start: Deadline | None = None) -> None:
        """Returns once compiled code is loaded. Cancel `start` to give up sooner."""
        self.options = options
        self._requests: WeakKeyDictionary[Deadline, set[str]] = WeakKeyDictionary()
        """Those under way, and the people of each."""
        self._lock = threading.Lock()
        self._askers = threading.Semaphore(max(1, options.workers - 1))
        """Questions leave a worker for the robot's plans."""
        modules = ["trust_planner.policies.explain"] if options.policy_files.paths else []
        self.pool = WorkerPool(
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
        self._ledger = self.recorder.ledger

    def close(self) -> None:
        """Raises StoreError if messages that have come cannot be stored."""
        self.cancel_all("the node is shutting down.")
        self._closers.close()

    def cancel_all(self, reason: str, person: str | None = None) -> None:
        with self._lock:
            for deadline, people in self._requests.items():
                if person is None or person in people:
                    deadline.cancelled = reason

    def deadline(self, time_limit: float = 0.0) -> Deadline:
        """Start a request's clock."""
        if not 0 <= time_limit <= MAX_TIME_LIMIT:
            raise InputError(f"time_limit must be 0 to {MAX_TIME_LIMIT:g} s, not {time_limit}.")
        deadline = Deadline(time_limit or self.options.time_limit)
        self._track(deadline)
        return deadline

    def problems(self) -> dict[str, str]:
        """Read every scenario. Return what is wrong with each one that does not load."""
        problems = {}
        for name, path in self.options.scenario_files.paths.items():
            try:
                self._settings(path, Deadline(max(LEAST_SECONDS, self.options.time_limit)))
            except TrustPlannerError as error:
                problems[name] = str(error)
        return problems

    def may_be_broken(self, name: str) -> bool:
        """False for a scenario that is known to load now."""
        ref = ScenarioRef(self.options.scenario_files.path(name))
        return not self._results.cached(SettingsJob(ref))

    def submit(self, message: Feedback | Observation, reading: int = 0, delay: float = 0.0) -> None:
        """Record a message, and give no answer. Raises InputError for one that is plainly wrong."""
        self.recorder.submit(PendingMessage.of(message, self._scenarios(), reading, delay))

    def record(self, request: RecordRequest, reading: int = 0) -> Future[list[Change]]:
        """Never waits. The future has the changed beliefs once all the events are stored.

        `reading` is the present, by the clock of the events' stamps.
        """
        request.check()
        reading = reading or time.time_ns()
        stamp = reading - round(request.age * 1e9) if request.age > FRESH_SECONDS else 0
        route = self._route_in(request.scenario, request.world) if request.world else None
        pending = []
        for event in request.events:
            dated = replace(event, stamp=event.stamp or max(0, stamp))
            message = PendingMessage.of(dated, self._scenarios(), reading, request.age)
            pending.append(replace(message, world=route))
        return self.recorder.submit_with_receipt(pending)

    def announce_world(self, scenario: str, world: World) -> None:
        """From now on, list this world's news for the scenario, until a robot has a newer one."""
        deadline = self.deadline(max(LEAST_SECONDS, self.options.time_limit))
        path = self.options.scenario_files.path(scenario)
        world = self._results.get(CheckWorldJob(ScenarioRef(path), world), deadline)
        route = self._route_in(scenario, world)
        self.recorder.call(partial(self._ledger.announce_world, route), deadline)

    def plan(
        self,
        request: PlanRequest,
        deadline: Deadline,
        on_progress: Callable[[Planned], None] | None = None,
    ) -> Planned:
        request.check()
        try:
            return self._plan(request, deadline, on_progress)
        except (BudgetError, BusyError, ScenarioFilesError):
            raise
        except (InputError, NoPlanError):
            self._check_scenario_key(request, deadline)
            raise

    def why_not(self, plan_id: str, about: str, person: str, deadline: Deadline) -> Answer:
        """About the plan as it was handed out. Records that the person asked, and was answered."""
        for field, text in ("plan_id", plan_id), ("about", about), ("person", person):
            check_name(text, field)
        plan = self._stored_plan(plan_id, deadline)
        person = person or plan.person
        self._track(deadline, person)
        route = plan.route
        actions = tuple(transition.action for transition in route.transitions)
        ref = self._ref_of(route, deadline)
        job = WhyNotJob(ref, route.start, actions, route.strategy, about)
        answer = self._search_for_asker(job, deadline)
        if kept := answer.open_question:
            # The answer may come from the cache, and is asked anew all the same.
            self.keep_questions(route.scenario, [kept._replace(id=secrets.token_hex(8))])
        for feedback in asked_and_told(answer.features, person=person, plan_id=plan_id):
            self.submit(feedback, delay=deadline.seconds)
        self.recorder.catch_up(person, deadline.part(0.5, 1.0))
        return answer

    def find_foil(self, scenario: str, world: World, change: str, deadline: Deadline) -> Foil:
        check_world_size(world)
        if len(change) > MAX_REQUEST_CHARACTERS:
            raise InputError(f"change is past the limit of {MAX_REQUEST_CHARACTERS >> 20} MiB.")
        ref = world.ref(self.options.scenario_files.path(scenario))
        return self._search_for_asker(FoilJob(ref, FoilRequest.from_text(change)), deadline)

    def keep_questions(self, scenario: str, questions: Sequence[OpenQuestion]) -> None:
        deadline = self.deadline(max(LEAST_SECONDS, self.options.time_limit))
        domain = self._settings(self.options.scenario_files.path(scenario), deadline).domain
        self.recorder.call(partial(self._ledger.keep_questions, domain, questions), deadline)

    def explain(self, request: ExplainRequest, deadline: Deadline) -> Explanation:
        check_name(request.select, "select")
        ref = ScenarioRef(self.options.policy_files.path(request.policy))
        person = person_id(request.person)
        settings = self._results.get(PolicySettingsJob(ref), deadline)
        belief = self._belief(person, settings, deadline) if settings else None
        select = request.select.strip().lower() or None
        limit = request.max_failure_rate or None
        job = ExplainJob(ref, request.budget or 5, select, request.seed, belief, limit)
        return self._results.get(job, deadline)

    def belief_so_far(
        self, person: str, scenario: str, deadline: Deadline, plan_id: str = "", wait: bool = True
    ) -> tuple[Change, bool]:
        """With the news of that plan, or of the newest. And whether events are still to come."""
        check_name(plan_id, "plan_id")
        person = person_id(person)
        self._track(deadline, person)
        if plan_id:
            route = self._stored_plan(plan_id, deadline).route
            path = self.options.scenario_files.path(scenario or route.scenario)
            news = route.ref.news
        else:
            path = self.options.scenario_files.path(scenario)
            news = self._newest_news(path, deadline)
        settings = settings_with(self._settings(path, deadline), (piece.name for piece in news))
        if wait:
            self.recorder.catch_up(person, deadline, PATIENCE_FOR_EVENTS)
        is_pending = any(
            self.recorder.is_due(name, time.monotonic(), deadline)
            for name in (person, plan_id)
            if name
        )
        belief = self.recorder.call(partial(self._ledger.belief, person, settings), deadline)
        return belief, is_pending

    def forget(self, person: str) -> int:
        """As from the command line. Return the number of events and plans that were erased."""
        with Store(self.options.store, check_rows=False) as store:
            return store.forget(person_id(person))

    def forgotten_since(
        self, people: Sequence[str], since: float, deadline: Deadline
    ) -> tuple[list[str], float]:
        """Those of the people who were, and the `since` for the next call."""
        read = partial(self._ledger.forgotten_since, person_ids(people), since)
        return self.recorder.call(read, deadline)

    def _plan(
        self,
        request: PlanRequest,
        deadline: Deadline,
        on_progress: Callable[[Planned], None] | None,
    ) -> Planned:
        self._track(deadline, request.person, *request.people)
        parent = self._parent(request, deadline)
        ref, state = self._start_of(request, parent, deadline)
        posts = self._posts(request, ref, deadline)
        person, people = request.audience(parent, bool(posts))
        job = self._plan_job(request, ref, state, people, posts, deadline)

        def report(found: PlanResult) -> None:
            if on_progress:
                on_progress(Planned(found.plan, found.route.scenario, person, people))

        found, note = self._search(job, deadline, report)
        if request.dry_run:
            return Planned(found.plan, found.route.scenario, person, people, "", note)
        route = replace(
            found.route,
            people=None if people == (person,) else people,
            strategy=job.strategy,
            cost=found.plan.cost,
            is_errand=request.world is not None,
        )
        follow = partial(self._ledger.open_plan, person, route, parent, deadline.began)
        try:
            plan_id = self.recorder.call(follow, deadline)
        except StoreError as error:
            note = f"This plan's steps cannot be followed, because {error}"
            return Planned(found.plan, route.scenario, person, people, "", note)
        name = job.change.news_name
        if any(news.name == name for news in route.ref.news):
            told = Feedback(kind="told", feature=name, plan_id=plan_id, id=witness_event_id(name))
            for witness in person_ids(request.witnesses):
                self.submit(replace(told, person=witness), delay=deadline.seconds)
        return Planned(found.plan, route.scenario, person, people, plan_id, note)

    def _search(
        self, job: PlanJob, deadline: Deadline, report: Callable[[PlanResult], None]
    ) -> tuple[PlanResult, str]:
        """The result, and a note if it is only the best that was found in time."""
        best: PlanResult | None = None

        def keep(found: PlanResult) -> None:
            nonlocal best
            loses_scores = best and best.is_scored and not found.is_scored
            if not loses_scores:
                best = found
                report(found)

        try:
            return self._results.get(job, deadline, keep), ""
        except BudgetError as error:
            if best is None:
                raise
            return best, f"This is the best plan so far: {error}"

    def _search_for_asker(self, job: Job[T], deadline: Deadline) -> T:
        if known := self._results.cached(job):
            return known.value
        while not self._askers.acquire(timeout=POLL_SECONDS):
            deadline.check_cancelled()
            if deadline.left <= 0:
                raise BusyError("other questions kept the planners busy. Ask again.")
        try:
            return self._results.get(job, deadline)
        finally:
            self._askers.release()

    def _check_scenario_key(self, request: PlanRequest, deadline: Deadline) -> None:
        """A request that fails in other files than its client's says nothing about its goal."""
        if not request.scenario_key:
            return
        path = self.options.scenario_files.path(request.scenario)
        if self._results.get(KeyJob(ScenarioRef(path)), deadline) != request.scenario_key:
            raise ScenarioFilesError(
                f"the node's {path} differs from the scenario of its client. Give both the same "
                "files, and after an edit restart the client."
            ) from None

    def _posts(self, request: PlanRequest, ref: ScenarioRef, deadline: Deadline) -> list[str]:
        if request.chosen_strategy != "spoken":
            return []
        return list(self._settings(ref.path, deadline).post_priors)

    def _plan_job(
        self,
        request: PlanRequest,
        ref: ScenarioRef,
        state: State | None,
        people: tuple[str, ...],
        posts: list[str],
        deadline: Deadline,
    ) -> PlanJob:
        settings = self._settings(ref.path, deadline)
        change = request.change
        news_names = [news.name for news in ref.news]
        if change.news:
            name = change.news_name or self._news_name(ref, state, change, deadline)
            change = replace(change, news_name=name)
            news_names.append(name)
        settings = settings_with(settings, news_names)
        witnesses = person_ids(request.witnesses)
        self._track(deadline, *people, *witnesses)
        hurry = min(1.0, request.soft_limit / deadline.time_limit) or 1.0

        def belief_of(person: str) -> Belief:
            belief = self._belief(person, settings, deadline, hurry * PATIENCE_FOR_EVENTS)
            witnessed = [change.news_name] if person in witnesses else []
            return settings.told(belief, witnessed)

        named = tuple(person for person in people if person not in posts)
        return PlanJob(
            ref,
            state,
            change,
            tuple(map(belief_of, named)),
            strategy=request.chosen_strategy,
            max_statements=request.max_statements,
            soft_limit=request.soft_limit,
            posts=tuple((post, belief_of(post)) for post in posts),
            people=named if request.chosen_strategy == "spoken" else (),
            met_at=request.met_at.strip().lower(),
        )

    def _start_of(
        self, request: PlanRequest, parent: FollowedPlan | None, deadline: Deadline
    ) -> tuple[ScenarioRef, State | None]:
        """Where the request's own changes start from. None is the problem's start state."""
        if parent and not request.world:
            if request.scenario not in ("", parent.route.scenario):
                raise InputError(
                    f"from_plan is a plan of '{parent.route.scenario}'. Leave scenario empty."
                )
            return self._ref_of(parent.route, deadline), parent.state
        path = self.options.scenario_files.path(request.scenario)
        if request.world:
            world = self._results.get(CheckWorldJob(ScenarioRef(path), request.world), deadline)
            return world.ref(path), world.state
        return ScenarioRef(path, request.problem if request.problem.strip() else ""), None

    def _news_name(
        self, ref: ScenarioRef, state: State | None, change: WorldChange, deadline: Deadline
    ) -> str:
        """A fresh one, unless the scenario's newest plan has this very news."""
        taken = {news.name for news in ref.news}
        candidates = [
            news
            for news in self._newest_news(ref.path, deadline)
            if news.sentence == change.news and news.name not in taken
        ]
        if candidates:
            job = ChangeJob(ref, state, replace(change, news_name=PREFIX))
            made = self._results.get(job, deadline).news
            for news in candidates:
                if news._replace(name=PREFIX) in made:
                    return news.name
        return fresh_name()

    def _parent(self, request: PlanRequest, deadline: Deadline) -> FollowedPlan | None:
        if not request.from_plan:
            return None
        if not request.world:
            return self._plan_after_step(request.from_plan, request.after_step, deadline)
        with suppress(InputError):  # it is only to be closed, so it may as well be gone
            return self._stored_plan(request.from_plan, deadline)
        return None

    def _plan_after_step(self, plan_id: str, step: int, deadline: Deadline) -> FollowedPlan:
        """The plan, once that step is stored. A step that does not come is guessed."""
        has_guessed = False
        while True:
            self.recorder.catch_up(plan_id, deadline)
            is_waiting = self._ledger.is_waiting_for(plan_id)
            plan = self._stored_plan(plan_id, deadline)
            deadline.check(f"waiting for step {step} of plan '{plan_id}'")
            if len(plan.done) >= step:
                return plan
            is_late = deadline.seconds > self.options.step_wait
            is_planned = step <= len(plan.route.transitions)
            if plan.closed or (has_guessed and not is_waiting) or (is_late and not is_planned):
                raise InputError(
                    f"step {step} of plan '{plan_id}' never came: it stands at step "
                    f"{len(plan.done)}. Publish its steps, or lower after_step."
                )
            if is_late and not has_guessed:
                unseen = Observation(plan_id=plan_id, step=step, unseen=True)
                guess = PendingMessage.of(unseen, self._scenarios())
                self.recorder.submit(replace(guess, arrived=deadline.began, guessed=True))
                has_guessed = True
            pause(deadline)

    def _ref_of(self, route: PlannedRoute, deadline: Deadline) -> ScenarioRef:
        if route.ref.path not in self.options.scenario_files.paths.values():
            raise InputError(f"that is a plan of '{route.scenario}', which the node has not.")
        if route.ref.has_old_key:
            return self._results.get(RenewJob(route.ref, route.text), deadline)
        return route.ref

    def _route_in(self, scenario: str, world: World) -> PlannedRoute:
        """A route without steps, which is how the store holds a world."""
        path = self.options.scenario_files.path(scenario)
        name = scenario_name(Path(path))
        return PlannedRoute(name, world.ref(path), world.state, (), people=(), is_errand=True)

    def _settings(self, path: str, deadline: Deadline) -> BeliefSettings:
        return self._results.get(SettingsJob(ScenarioRef(path)), deadline)

    def _stored_plan(self, plan_id: str, deadline: Deadline) -> FollowedPlan:
        return self.recorder.call(partial(self._ledger.plan, plan_id), deadline)

    def _newest_news(self, path: str, deadline: Deadline) -> tuple[News, ...]:
        read = partial(self._ledger.newest_news, scenario_name(Path(path)))
        return self.recorder.call(read, deadline)

    def _belief(
        self,
        person: str,
        settings: BeliefSettings,
        deadline: Deadline,
        share: float = PATIENCE_FOR_EVENTS,
    ) -> Belief:
        self._track(deadline, person)
        self.recorder.catch_up(person, deadline, share)
        return self.recorder.call(partial(self._ledger.belief, person, settings), deadline).belief

    def _scenarios(self) -> WorkerScenarios:
        # It is called inside the recorder's own transaction, so it reads the table directly.
        newest_news = self._ledger.store.plans.newest_news
        return WorkerScenarios(self._results, self.options, self.recorder.wake.set, newest_news)

    def _track(self, deadline: Deadline, *people: str) -> None:
        """Note whom a request is about, so that forgetting one of them cancels it."""
        with self._lock:
            self._requests.setdefault(deadline, set()).update(people)

    def _on_forget(self, person: str) -> None:
        self.cancel_all("that person was forgotten meanwhile. Ask again.", person)
        self._results.drop_personal()
