"""Requests answered on one encoding with one back end: strategies, telling, and whole plans."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from trust_planner.errors import BudgetError
from trust_planner.planning import scores
from trust_planner.planning.budget import SPACE_SHARE, Budget
from trust_planner.planning.expectations.backend import Backend
from trust_planner.planning.kernels.compiled import INFINITE, Array
from trust_planner.planning.kernels.distances import slack_of
from trust_planner.planning.kernels.prefixes import TIE, Objective
from trust_planner.planning.outlook import Outlooks
from trust_planner.planning.plan import Plan, Step
from trust_planner.planning.search import Found, Search
from trust_planner.planning.space import PlanSpace, SpaceBuilder
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph
from trust_planner.scenario.belief import Belief
from trust_planner.scenario.scenario import Scenario
from trust_planner.scenario.stepping import State

_KEPT_SPACES = 8
_FIRST_WIDTH, _WIDENING = 4, 8


@dataclass(frozen=True)
class Request:
    start: State
    belief: Belief
    strategy: str
    max_statements: int = 0

    def tellings(self) -> Iterator[tuple[str, ...]]:
        """The sets of features that may be told: the smaller first, then in the file's order."""
        for count in range(min(self.max_statements, len(self.belief.features)) + 1):
            yield from combinations(self.belief.features, count)


class Solver:
    def __init__(
        self, scenario: Scenario, encoding: Encoding, backend: Backend, rationality: float
    ) -> None:
        self.scenario, self.encoding, self.backend = scenario, encoding, backend
        self.rationality = rationality
        self.outlooks = Outlooks(encoding, backend)
        self._spaces: dict[bytes, PlanSpace | SpaceBuilder] = {}
        self._least_costs: dict[State, int] = {}

    def least_cost(self, start: State, budget: Budget) -> int:
        """c*, in the encoding's units."""
        if start not in self._least_costs:
            cost = int(self.backend.least_costs(self.encoding.pack(start)[None], budget)[0])
            self._least_costs = {start: cost}
        return self._least_costs[start]

    def cost_weight(self, least_cost: int) -> float:
        """γ, for the problem's own unit of cost."""
        if self.scenario.settings.cost_weight is not None:
            return self.scenario.settings.cost_weight
        return 0.5 * self.encoding.scale / least_cost if least_cost else 0.0

    def plans(self, request: Request, budget: Budget, widest: float = math.inf) -> Iterator[Plan]:
        """Yield ever better plans and bounds. The last is exact, unless the budget ends first."""
        space = self.space(request.start, budget)
        if space.arrays.states[0]["fewest"] == 0:
            yield self.scored(request, [], (), budget)
            return
        if request.strategy != "optimal":
            yield from self._best_objective(request, space, widest, budget)
            return
        search = Search(space, self._objective(request, space, budget), None)
        width = _FIRST_WIDTH
        while not search.finished or search.best is None:
            search.run_pass(width, -math.inf, budget)
            width *= _WIDENING
        actions = [self.encoding.actions[action] for action in search.best.actions]
        yield self._with_best_telling(request, actions, budget)

    def scored(
        self, request: Request, actions: Sequence[str], told: tuple[str, ...], budget: Budget
    ) -> Plan:
        """The figures of any plan that the robot can carry out."""
        encoding, scenario = self.encoding, self.scenario
        belief = request.belief.told(told, scenario.settings.slip)
        outlooks = self.outlooks.of(self.states_along(request.start, actions), budget)
        bare = self.unscored(replace(request, belief=belief), actions)
        steps, after = scores.score_steps(bare.steps, outlooks, belief, scenario)
        explicability = scores.explicability(actions, outlooks, belief, scenario.settings)
        numbers = [encoding.action_numbers.get(action, -1) for action in actions]
        wastes = self.space(request.start, budget).wastes(numbers)[encoding.kind_of]
        log_weights = np.where(
            wastes < INFINITE, -self.rationality / encoding.scale * wastes, -np.inf
        )
        descriptions = {feature.name: feature.description for feature in scenario.features}
        misled = scores.misled(belief, after)
        cost_weight = self.cost_weight(self.least_cost(request.start, budget))
        return replace(
            bare,
            steps=steps,
            explicability=explicability,
            static_explicability=scores.static_explicability(
                belief, log_weights, outlooks[0].log_totals
            ),
            objective=explicability - cost_weight * bare.cost,  # Eq. 2
            belief_after=after,
            statements=tuple(descriptions[name] for name in told),
            statement_features=told,
            corrections=tuple(descriptions[name] for name in misled),
            correction_features=misled,
            exact=True,
            gap=0.0,
        )

    def unscored(self, request: Request, actions: Sequence[str]) -> Plan:
        costs = self.encoding.task.robot_costs
        return Plan(
            strategy=request.strategy,
            steps=tuple(Step(action=action, cost=costs[action]) for action in actions),
            cost=math.fsum(costs[action] for action in actions),
            explicability=None,
            static_explicability=None,
            objective=None,
            belief_before=request.belief,
            belief_after=request.belief,
            exact=False,
            gap=None,
            backend=self.backend.name,
        )

    def cheapest(self, start: State, budget: Budget) -> list[int]:
        """One of the robot's cheapest plans, which needs no other model's tables."""
        (found,) = self.backend.candidates([0], self.encoding.pack(start), budget)
        assert found is not None
        node, actions = found.root, []
        while len(steps := found.steps[slice(*found.spans[node].item())]):
            action, node, _ = min(steps[steps["waste"] == 0].tolist())
            actions.append(action)
        return actions

    def states_along(self, start: State, actions: Sequence[str]) -> list[Array]:
        """The packed state before each action, or the start alone for the empty plan."""
        robot = StateGraph.past_goals(self.encoding, self.encoding.guards[0])
        states = [self.encoding.pack(start)]
        for action in actions[:-1]:
            number = self.encoding.action_numbers.get(action, -1)
            states.append(robot.steps_from(states[-1]).get(number, states[-1]))
        return states

    def proven_gap(self, request: Request, plan: Plan, budget: Budget) -> float:
        """After rounding: the most that any plan can reach, less the least that this one does."""
        settings, space = self.scenario.settings, self.space(request.start, budget)
        if request.strategy == "optimal" or not plan.steps:
            return 0.0
        if request.strategy == "explicable":
            settings = replace(settings, adoption=0.0)
        objective = self._objective(request, space, budget)
        outlooks = self.outlooks.of(self.states_along(request.start, plan.actions), budget)
        least = scores.least_explicability(plan.actions, outlooks, plan.belief_before, settings)
        least -= objective.cost_weight * self.encoding.scale * plan.cost
        least -= settings.telling_cost * len(plan.statements)
        return max(0.0, space.ceiling(objective, budget) - least)

    def space(self, start: State, budget: Budget) -> PlanSpace:
        packed = self.encoding.pack(start)
        key = packed.tobytes()
        space = self._spaces.pop(key, None) or SpaceBuilder(self.encoding, packed)
        # Other starts keep their spaces while those are small.
        while len(self._spaces) >= _KEPT_SPACES or (
            sum(other.nbytes for other in self._spaces.values()) > SPACE_SHARE * budget.memory / 8
        ):
            del self._spaces[next(iter(self._spaces))]
        self._spaces[key] = space
        if isinstance(space, SpaceBuilder):
            space = self._spaces[key] = space.build(self.backend, budget)
        return space

    def _objective(self, request: Request, space: PlanSpace, budget: Budget) -> Objective:
        settings, scale = self.scenario.settings, self.encoding.scale
        least = self.least_cost(request.start, budget)
        ratio, weight = settings.max_cost_ratio, self.cost_weight(least)
        if request.strategy == "optimal":
            ratio, weight = 1.0, 1.0
        return Objective(
            weight / scale,
            weight / scale * int(space.arrays.states[0]["fewest"]),
            INFINITE - 1 if ratio is None else least + slack_of(least, ratio, 1e-9 * scale),
            settings.adoption if request.strategy == "active" else 0.0,
            settings.openness,
            settings.noise,
        )

    def _best_objective(
        self, request: Request, space: PlanSpace, widest: float, budget: Budget
    ) -> Iterator[Plan]:
        """One search for each set of statements. They take turns, and share the best plan."""
        settings, objective = self.scenario.settings, self._objective(request, space, budget)
        if len(space.keys) * self.encoding.kinds < self.backend.eager_below:
            space.evaluate(np.arange(len(space.keys)), budget)
        ceiling = space.ceiling(objective, budget)
        turns = [
            _Turn(told, settings.telling_cost * len(told), order, ceiling)
            for order, told in enumerate(request.tellings())
        ]
        leader: _Turn | None = None
        plan, shown = None, None
        while waiting := [turn for turn in turns if turn.is_open(leader) and turn.width <= widest]:
            for turn in waiting:
                if not turn.is_open(leader):
                    continue
                if turn.search is None:
                    weights = request.belief.told(turn.told, settings.slip).weights
                    turn.search = Search(space, objective, weights)
                floor = -math.inf if leader is None else leader.value + turn.price
                if not turn.search.run_pass(turn.width, floor, budget):
                    turn.width *= _WIDENING
                if turn.leads(leader):
                    leader = turn
                if leader is not None and (leader.found, leader.told) != shown:
                    shown = leader.found, leader.told
                    actions = [self.encoding.actions[action] for action in leader.found.actions]
                    plan = self.scored(request, actions, leader.told, budget)
                    yield replace(plan, exact=False, gap=_gap(turns, leader))
            if plan is not None and leader is not None:
                exact = not any(turn.is_open(leader) for turn in turns)
                yield replace(plan, exact=exact, gap=0.0 if exact else _gap(turns, leader))

    def _with_best_telling(self, request: Request, actions: list[str], budget: Budget) -> Plan:
        """The plan is fixed, so the statements are those that most raise its explicability."""
        scenario, best, chosen = self.scenario, -math.inf, ()
        outlooks = self.outlooks.of(self.states_along(request.start, actions), budget)
        for told in request.tellings() if request.max_statements else ():
            try:
                budget.check_time()
            except BudgetError:
                return replace(self.scored(request, actions, chosen, Budget()), exact=False)
            belief = request.belief.told(told, scenario.settings.slip)
            value = scores.explicability(actions, outlooks, belief, scenario.settings)
            if (value := value - scenario.settings.telling_cost * len(told)) > best + TIE:
                best, chosen = value, told
        return self.scored(request, actions, chosen, budget)


@dataclass
class _Turn:
    told: tuple[str, ...]
    price: float
    order: int
    ceiling: float
    search: Search | None = None
    width: int = _FIRST_WIDTH

    @property
    def found(self) -> Found:
        assert self.search is not None and self.search.best is not None
        return self.search.best

    @property
    def value(self) -> float:
        return self.found.value - self.price

    @property
    def upper(self) -> float:
        return min(self.ceiling, self.search.upper if self.search else math.inf) - self.price

    def is_open(self, leader: "_Turn | None") -> bool:
        if self.search is not None and self.search.finished:
            return False
        return leader is None or self.upper >= leader.value - TIE

    def leads(self, leader: "_Turn | None") -> bool:
        if self.search is None or self.search.best is None:
            return False
        if leader is None or abs(self.value - leader.value) > TIE:
            return leader is None or self.value > leader.value
        return self.order < leader.order


def _gap(turns: list[_Turn], leader: _Turn) -> float:
    return max(0.0, max(turn.upper for turn in turns) - leader.value)
