"""The planner that users hold: it keeps its tables, and gives the best answer that time allows."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

import numpy as np

from trust_planner.belief.belief import Belief
from trust_planner.deadline import Deadline
from trust_planner.errors import InputError, NoPlanError, suggest
from trust_planner.planning.anytime import AnytimePlanner
from trust_planner.planning.choices import BACKENDS, DEFAULT_MEMORY_LIMIT, STRATEGIES
from trust_planner.planning.expectations.counting import Counting
from trust_planner.planning.expectations.symk_backend import SymkBackend
from trust_planner.planning.kernels.compiled import INFINITE
from trust_planner.planning.plan import Expectations, Plan
from trust_planner.planning.request import Request
from trust_planner.planning.solver import Solver
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.warm_up import exercise_kernels
from trust_planner.scenario.grounding.obstacles import why_no_plan
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.grounding.task import GroundTask, ground
from trust_planner.scenario.pddl.syntax import action_text
from trust_planner.scenario.scenario import Scenario
from trust_planner.scenario.settings import Settings

_WORKING_SHARE = 0.97  # of a time limit; the rest is for a kernel to come back


@cache
def warm_up() -> None:
    """Load the compiled kernels, so that no time limit pays for it. The first run compiles them."""
    exercise_kernels()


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
        warm_up()
        self.scenario, self.backend, self.memory_limit = scenario, backend, memory_limit
        self._task: GroundTask | None = None
        self._solver: Solver | None = None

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
        belief: Belief | None = None,
        strategy: str = "active",
        time_limit: float = 30.0,
        max_statements: int = 0,
        start: State | None = None,
        on_progress: Callable[[Plan], None] | None = None,
    ) -> Plan:
        """The strategy's plan; at the time limit, the best so far. Raises NoPlanError if none."""
        deadline = self.deadline(time_limit)
        if strategy not in STRATEGIES:
            raise InputError(f"unknown strategy '{strategy}'. {suggest(strategy, STRATEGIES)}")
        if max_statements < 0:
            raise InputError(f"max_statements cannot be negative, as {max_statements} is.")
        request = self._request(start, belief, strategy, max_statements)
        with deadline.enforced("no plan was found"):
            solver = self.solver(request.start, deadline)
            anytime = AnytimePlanner(
                solver, request, on_progress, may_use_symk=self.backend == "auto"
            )
            plan = anytime.run(deadline)
        if plan is None:
            raise NoPlanError(why_no_plan(solver.encoding.task, request.start, deadline.check))
        if any(action.duration is not None for action in self.scenario.domain.actions.values()):
            steps = (replace(it, duration=self.scenario.duration(it.action)) for it in plan.steps)
            plan = replace(plan, steps=tuple(steps))
        return replace(plan, seconds=deadline.seconds)

    def compare(
        self,
        belief: Belief | None = None,
        time_limit: float = 30.0,
        max_statements: int = 0,
        start: State | None = None,
    ) -> dict[str, Plan]:
        """Each strategy's plan. They share the tables, and each has the time limit to itself."""
        return {
            strategy: self.plan(belief, strategy, time_limit, max_statements, start)
            for strategy in STRATEGIES
        }

    def score(
        self,
        actions: Iterable[str],
        belief: Belief | None = None,
        time_limit: float = 30.0,
        start: State | None = None,
    ) -> Plan:
        """The figures of a plan from elsewhere. Raises InputError unless it is valid."""
        deadline = self.deadline(time_limit)
        request = self._request(start, belief, "given", 0)
        texts = [action_text(action) for action in actions]
        with deadline.enforced("the plan was not scored"):
            self.scenario.walk(texts, request.start)
            plan = self.solver(request.start, deadline).scored(request, texts, (), deadline)
        return replace(plan, seconds=deadline.seconds)

    def expectations(self, state: State, time_limit: float = 30.0) -> Expectations:
        """L(m, s, a) for every model and action in one state."""
        deadline = self.deadline(time_limit)
        with deadline.enforced("what people expect there was not found"):
            solver = self.solver(state, deadline)
            return solver.cache.of([solver.encoding.pack(state)], deadline)[0].expectations

    def action_values(self, state: State, time_limit: float = 30.0) -> dict[str, float]:
        """Q = −(cost + least cost to go) for each action that the robot can do; −inf if fatal."""
        deadline = self.deadline(time_limit)
        with deadline.enforced("the actions' values were not found"):
            solver = self.solver(state, deadline)
            encoding = solver.encoding
            robot = StateGraph.past_goals(encoding, encoding.guards[0])
            steps = dict(sorted(robot.steps_from(encoding.pack(state)).items()))
            after = np.array(list(steps.values()), np.int64).reshape(-1, encoding.layout.words)
            to_go = solver.backend.least_costs(after, deadline)
        actions, costs = (encoding.actions[step] for step in steps), encoding.task.robot_costs
        return {
            action: -(costs[action] + int(rest) / encoding.scale) if rest < INFINITE else -math.inf
            for action, rest in zip(actions, to_go, strict=True)
        }

    def states_near_plans(self, limit: int, time_limit: float = 30.0) -> list[State]:
        """The states that the plan space passes before its goals, those nearest the start first."""
        deadline = self.deadline(time_limit)
        with deadline.enforced("the plans' states were not found"):
            solver = self.solver(self.start, deadline)
            encoding = solver.encoding
            if solver.least_cost(self.start, deadline) == INFINITE:
                raise NoPlanError(why_no_plan(encoding.task, self.start, deadline.check))
            space = solver.space(self.start, deadline)
        fixed = self.start - encoding.facts_in(space.keys[0])
        return [fixed | encoding.facts_in(space.keys[number]) for number in space.nearest(limit)]

    def deadline(self, time_limit: float) -> Deadline:
        if not time_limit > 0:
            raise InputError(f"the time limit must be above 0 seconds, not {time_limit}.")
        return Deadline(_WORKING_SHARE * time_limit, memory=self.memory_limit)

    def solver(self, start: State, deadline: Deadline) -> Solver:
        """The tables in use if they cover this start, and otherwise new ones."""
        if self._task is None:
            self._task = ground(self.scenario.models)
        if self._solver is None or self._solver.encoding.values_of(start) is None:
            self._solver = None
            encoding, settings = Encoding(self._task, start, deadline), self.settings
            rationality = settings.rationality
            if rationality is None:
                rationality = 1 / self._task.least_positive_cost
            kind = SymkBackend if self.backend == "symk" else Counting
            backend = kind(encoding, settings.tolerance, rationality)
            self._solver = Solver(self.scenario, encoding, backend, rationality)
        return self._solver

    def _request(
        self, start: State | None, belief: Belief | None, strategy: str, max_statements: int
    ) -> Request:
        prior = self.scenario.prior
        if belief is not None and belief.features != prior.features:
            raise InputError(
                f"the belief is about the features {list(belief.features)}, "
                f"but the scenario has {list(prior.features)}."
            )
        start = self.start if start is None else frozenset(start)
        return Request(start, belief or prior, strategy, max_statements)
