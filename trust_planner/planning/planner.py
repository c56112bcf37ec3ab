"""The planner that users hold: it keeps its tables, and gives the best answer that time allows."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.deadline import Deadline
from trust_planner.errors import InputError, NoPlanError, suggest
from trust_planner.planning.cheapest_plans import course_of
from trust_planner.planning.choices import BACKENDS, DEFAULT_MEMORY_LIMIT, STRATEGIES
from trust_planner.planning.kernels.compiled import INFINITE
from trust_planner.planning.legs.planner import LegPlanner
from trust_planner.planning.legs.stops import StopTasks
from trust_planner.planning.plan import Expectations, Plan
from trust_planner.planning.request import Request
from trust_planner.planning.schedule import Schedule
from trust_planner.planning.scoring.reasons import FindDifference
from trust_planner.planning.solver import Solver
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.warm_up import warm_up
from trust_planner.questions.answer import Answer
from trust_planner.questions.ask import ANSWER_SECONDS, ask, why_not
from trust_planner.questions.conversation import Conversation
from trust_planner.questions.snapshot import snapshot_of_plan
from trust_planner.scenario.grounding.obstacles import why_no_plan
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.grounding.task import GroundTask, ground
from trust_planner.scenario.legs import Stop
from trust_planner.scenario.pddl.syntax import action_text
from trust_planner.scenario.privacy import view_for
from trust_planner.scenario.scenario import Scenario
from trust_planner.scenario.settings import Settings
from trust_planner.scenario.site import Post

Watchers = Belief | Sequence[Belief] | Mapping[str, Belief] | None
"""One belief, or one for each person who is watching, perhaps by name. None is the prior."""
PostBeliefs = Mapping[str, Belief] | None
"""Those that posts have in place of their priors. Only a plan by legs is made for the posts."""

_WORKING_SHARE = 0.96  # of a time limit; the rest is for a kernel to come back
_FEW_FACTS = 100


class Planner:
    """Plans for one scenario. A new belief, or a start along the way, reuses its tables.

    `memory_limit` is in bytes. One planner serves one thread at a time.
    """

    def __init__(
        self, scenario: Scenario, backend: str = "auto", memory_limit: float = DEFAULT_MEMORY_LIMIT
    ) -> None:
        if backend not in BACKENDS:
            raise InputError(f"unknown back end '{backend}'. {suggest(backend, BACKENDS)}")
        if not memory_limit > 0:
            raise InputError(f"the memory limit must be above 0, not {memory_limit}.")
        warm_up(len(scenario.problem.facts) > _FEW_FACTS or bool(scenario.site.moves))
        self.scenario = scenario
        self.backend = backend
        self.memory_limit = memory_limit
        self._schedule: Schedule | None = None
        self._conversations = {is_visitor: Conversation() for is_visitor in (False, True)}

    @property
    def start(self) -> State:
        return self.scenario.start

    @property
    def settings(self) -> Settings:
        return self.scenario.settings

    def apply(self, state: State, action: str) -> State:
        return self.scenario.apply(state, action)

    def is_goal(self, state: State) -> bool:
        return self.scenario.is_goal(state)

    def plan(
        self,
        belief: Watchers = None,
        strategy: str = "active",
        time_limit: float = 30.0,
        max_statements: int = 0,
        start: State | None = None,
        on_progress: Callable[[Plan], None] | None = None,
        posts: PostBeliefs = None,
        met_at: str = "",
    ) -> Plan:
        """The strategy's plan; at the time limit, the best so far. Raises NoPlanError if none.

        In a plan by legs, the people of `belief` stay at the place `met_at`, if one is given.
        """
        deadline = self.deadline(time_limit)
        if strategy not in STRATEGIES:
            raise InputError(f"unknown strategy '{strategy}'. {suggest(strategy, STRATEGIES)}")
        request = self._request(start, belief, strategy, max_statements, posts)
        if met_at and belief is not None:
            request = self._with_people_at(request, met_at)
        with deadline.enforced("no plan was found"):
            return self._answer(request, deadline, on_progress)

    def compare(
        self,
        belief: Watchers = None,
        time_limit: float = 30.0,
        max_statements: int = 0,
        start: State | None = None,
        posts: PostBeliefs = None,
    ) -> dict[str, Plan]:
        """Each strategy's plan. They share the tables, and each has the time limit to itself."""
        return {
            strategy: self.plan(belief, strategy, time_limit, max_statements, start, posts=posts)
            for strategy in STRATEGIES
        }

    def score(
        self,
        actions: Iterable[str],
        belief: Watchers = None,
        time_limit: float = 30.0,
        start: State | None = None,
        strategy: str = "given",
        max_statements: int = 0,
        posts: PostBeliefs = None,
    ) -> Plan:
        """The figures of a valid plan from elsewhere, and if `spoken` its best words."""
        deadline = self.deadline(time_limit)
        if strategy not in ("given", *STRATEGIES):
            raise InputError(f"unknown strategy '{strategy}'. {suggest(strategy, STRATEGIES)}")
        if strategy != "spoken":
            strategy = "given"
        request = self._request(start, belief, strategy, max_statements, posts)
        texts = tuple(action_text(action) for action in actions)
        with deadline.enforced("the plan was not scored"):
            self.scenario.walk(texts, request.start)
            return self._answer(replace(request, actions=texts), deadline, None)

    def why_not(self, plan: Plan, name: str, time_limit: float = 30.0) -> Answer:
        """Why the plan has no step with this name, an action's or an object's."""
        deadline = self.deadline(time_limit)
        course = course_of(self.scenario, plan.start, plan.actions, plan.strategy, deadline)
        return why_not(course, name)

    def ask(
        self,
        plan: Plan,
        question: str,
        after_step: int = 0,
        visitor: bool = False,
        *,
        at: str = "",
        places: Iterable[str] = (),
        conversation: Conversation | None = None,
        time_limit: float = ANSWER_SECONDS,
    ) -> Answer:
        """A free question to a robot that has done so many of the plan's steps.

        `at` is the asker's post or place. A visitor may hear of `places` besides those of the
        `moves`. A follow-up refers to this planner's last question, or to that of a `conversation`.
        """
        scenario = self.scenario
        deadline = self.deadline(time_limit)
        course = course_of(scenario, plan.start, plan.actions, plan.strategy, deadline)
        view = view_for(scenario, not visitor, frozenset(places))
        post = scenario.site.posts.get(at)
        if at and not post and at not in scenario.problem.objects:
            known = [*scenario.site.posts, *scenario.problem.objects]
            raise InputError(f"at: unknown post or place '{at}'. {suggest(at, known)}")
        conversation = conversation or self._conversations[bool(visitor)]
        snapshot = snapshot_of_plan(course, after_step)
        return ask(question, snapshot, view, conversation, post.sees if post else [at])

    def expectations(
        self,
        state: State,
        time_limit: float = 30.0,
        max_error: float = math.inf,
        stop: Stop | None = None,
    ) -> Expectations:
        """L(m, s, a) for every model and action in one state; estimated if that takes long.

        Raises NoPlanError rather than return an estimate whose `error` is above `max_error`.
        With a `stop`, it is that of people who know only where the robot is going next.
        """
        deadline = self.deadline(time_limit)
        with deadline.enforced("what people expect there was not found"):
            if stop:
                return self._stop_tasks.expectations(stop, state, max_error, deadline)
            schedule = self.schedule(state)
            return schedule.expectations(schedule.encoding.pack(state), max_error, deadline)

    def action_values(self, state: State, time_limit: float = 30.0) -> dict[str, float]:
        """Q = −(cost + least cost to go) for each action that the robot can do; −inf if fatal."""
        deadline = self.deadline(time_limit)
        with deadline.enforced("the actions' values were not found"):
            schedule = self.schedule(state)
            encoding = schedule.encoding
            packed = encoding.pack(state)
            robot = StateGraph.past_goals(schedule.everyone.robot)
            successors = dict(sorted(robot.steps_from(packed).items()))
            states = np.array([packed, *successors.values()])
            paths, _ = schedule.shortest_paths(states, deadline)
            costs_to_go = paths.least_costs(states[1:], deadline).tolist()
        values = {}
        for number, to_go in zip(successors, costs_to_go, strict=True):
            action = encoding.actions[number]
            cost = encoding.cost(action, packed) + to_go / encoding.scale
            values[action] = -cost if to_go < INFINITE else -math.inf
        return values

    def states_near_plans(self, limit: int, time_limit: float = 30.0) -> list[State]:
        """The states that the plan space passes before its goals, those nearest the start first."""
        deadline = self.deadline(time_limit)
        with deadline.enforced("the plans' states were not found"):
            solver = self.solver_with_space(deadline)
            space = solver.space(self.start, deadline)
        encoding = solver.encoding
        fixed = self.start - encoding.facts_in(space.keys[0])
        return [fixed | encoding.facts_in(space.keys[number]) for number in space.nearest(limit)]

    def difference_finder(self, state: State, actions: Sequence[str]) -> FindDifference:
        """For the reasons of a robot in this state, with these actions left."""
        solver = self.schedule(state).last_solver
        return solver.scorer.finder(solver.encoding.pack(state), actions, self.deadline(30.0))

    def solver_with_space(self, deadline: Deadline) -> Solver:
        """One that has the plan space from the scenario's start, the exact one if time allows."""
        schedule = self.schedule(self.start)
        solver = schedule.solver_with_space(deadline)
        if solver is None:
            raise NoPlanError(why_no_plan(schedule.encoding.task, self.start))
        return solver

    def deadline(self, time_limit: float) -> Deadline:
        if not time_limit > 0:
            raise InputError(f"the time limit must be above 0 seconds, not {time_limit}.")
        return Deadline(_WORKING_SHARE * time_limit, memory=self.memory_limit)

    def schedule(self, start: State) -> Schedule:
        """The one in use, with its tables, if it covers this start; and otherwise a new one."""
        if self._schedule is None or self._schedule.encoding.values_of(start) is None:
            self._schedule = None  # so that the old tables are freed first
            self._schedule = Schedule(self.scenario, Encoding(self._task, start), self.backend)
        return self._schedule

    def _answer(
        self, request: Request, deadline: Deadline, on_progress: Callable[[Plan], None] | None
    ) -> Plan:
        schedule = self.schedule(request.start)
        if request.names:
            plan = LegPlanner(schedule, self._stop_tasks, request, deadline).plan(on_progress)
        else:
            plan = schedule.plan(request, deadline, on_progress)
        if plan is None:
            raise NoPlanError(why_no_plan(schedule.encoding.task, request.start))
        with Deadline().enforced(""):  # what is left is quick, and would else cost the answer
            plan = self._with_durations(plan)
        return replace(plan, seconds=deadline.seconds)

    @cached_property
    def _task(self) -> GroundTask:
        return ground(self.scenario.models, self.scenario.operator_cache)

    @cached_property
    def _stop_tasks(self) -> StopTasks:
        return StopTasks(self.scenario, self._task, self.backend)

    def _with_durations(self, plan: Plan) -> Plan:
        scenario = self.scenario
        if all(action.duration is None for action in scenario.domain.actions.values()):
            return plan
        states = scenario.walk(plan.actions, plan.start)
        steps = [
            replace(step, duration=scenario.duration(state, step.action))
            for step, state in zip(plan.steps, states, strict=False)
        ]
        return replace(plan, steps=tuple(steps))

    def _request(
        self,
        start: State | None,
        watchers: Watchers,
        strategy: str,
        max_statements: int,
        posts: PostBeliefs = None,
    ) -> Request:
        prior = self.scenario.prior
        site = self.scenario.site
        by_name = _by_name(watchers)
        is_unwatched = watchers is not None and not by_name and not posts
        is_by_legs = site.is_by_legs(strategy) and not is_unwatched
        if is_by_legs:
            by_name = self._with_posts(by_name, posts or {})
        if watchers is None and not by_name:
            by_name = _by_name(prior)
        beliefs = tuple(by_name.values())
        for belief in beliefs:
            if not isinstance(belief, Belief) or belief.features != prior.features:
                raise InputError(
                    f"a belief is about {getattr(belief, 'features', belief)}, but this "
                    f"scenario's features are {prior.features}. Start from scenario.prior."
                )
        if max_statements < 0:
            raise InputError(f"max_statements cannot be negative, as {max_statements} is.")
        start = self.start if start is None else frozenset(start)
        request = Request(start, beliefs, strategy, max_statements)
        if not is_by_legs:
            return request
        names = tuple(by_name)
        by_watcher = tuple(map(site.posts.get, names))
        strangers = tuple(not post.is_staff if post else watchers is None for post in by_watcher)
        return replace(request, names=names, posts=by_watcher, strangers=strangers)

    def _with_people_at(self, request: Request, place: str) -> Request:
        """Such people were met by chance, and so are staff only if the scenario says so."""
        objects = self.scenario.problem.objects
        if place not in objects:
            raise InputError(f"met_at: unknown place '{place}'. {suggest(place, objects)}")
        posts = tuple(
            post or Post((place,), is_staff=self.scenario.site.is_staff(name))
            for name, post in zip(request.names, request.posts, strict=True)
        )
        return replace(request, posts=posts, strangers=tuple(not post.is_staff for post in posts))

    def _with_posts(
        self, people: dict[str, Belief], given: Mapping[str, Belief]
    ) -> dict[str, Belief]:
        """Whoever has a post's name is that post."""
        priors = self.scenario.learning.post_priors
        for name in given:
            if name not in priors:
                raise InputError(f"unknown post '{name}'. {suggest(name, priors)}")
        others = {name: given.get(name, priors[name]) for name in priors if name not in people}
        return people | others


def _by_name(watchers: Watchers) -> dict[str, Belief]:
    if watchers is None or isinstance(watchers, Mapping):
        return dict(watchers or {})
    beliefs = [watchers] if isinstance(watchers, Belief) else list(watchers)
    if len(beliefs) == 1:
        return {"default": beliefs[0]}
    return {f"person {number}": belief for number, belief in enumerate(beliefs, 1)}
