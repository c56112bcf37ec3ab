"""Requests answered on one encoding with one back end: strategies, telling, and whole plans."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from statistics import fmean

import numpy as np
from cachetools import LRUCache

from trust_planner.belief.belief import Belief
from trust_planner.belief.learning import misled
from trust_planner.deadline import Deadline
from trust_planner.planning.choices import SPACE_SHARE
from trust_planner.planning.expectations.backend import Backend
from trust_planner.planning.expectations.cache import ExpectationCache, StateExpectations
from trust_planner.planning.kernels.compiled import INFINITE, Ints
from trust_planner.planning.kernels.distances import slack_of
from trust_planner.planning.kernels.prefixes import TIE, Objective
from trust_planner.planning.plan import Expectations, Plan, Step
from trust_planner.planning.request import Request
from trust_planner.planning.scoring import scores
from trust_planner.planning.scoring.reasons import with_reason
from trust_planner.planning.search.beam import BeamSearch
from trust_planner.planning.search.space import PlanSpace
from trust_planner.planning.search.space_builder import SpaceBuilder
from trust_planner.planning.search.statements import search_statements
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.scenario import Scenario

_KEPT_SPACES = 8
_COSTS_ROUNDED = (
    "Beside the largest cost, the small ones had to be rounded. "
    "Forbid an action with a precondition, not with a huge cost."
)


class Solver:
    def __init__(
        self, scenario: Scenario, encoding: Encoding, backend: Backend, rationality: float
    ) -> None:
        self.scenario, self.encoding, self.backend = scenario, encoding, backend
        self.rationality = rationality
        self.cache = ExpectationCache(encoding, backend)
        self._spaces = LRUCache[bytes, PlanSpace | SpaceBuilder](_KEPT_SPACES)
        self._least_costs: dict[State, int] = {}

    def least_cost(self, start: State, deadline: Deadline) -> int:
        """c*, in the encoding's units."""
        if start not in self._least_costs:
            cost = int(self.backend.least_costs(self.encoding.pack(start)[None], deadline)[0])
            self._least_costs = {start: cost}
        return self._least_costs[start]

    def cost_weight(self, least_cost: int) -> float:
        """γ, for the problem's own unit of cost."""
        if self.scenario.settings.cost_weight is not None:
            return self.scenario.settings.cost_weight
        return 0.5 * self.encoding.scale / least_cost if least_cost else 0.0

    def plans(
        self, request: Request, deadline: Deadline, widest: float = math.inf
    ) -> Iterator[Plan]:
        """Yield ever better plans and bounds. The last is exact, unless the budget ends first."""
        space = self.space(request.start, deadline)
        if space.arrays.states[0]["fewest"] == 0:
            yield self.scored(request, [], (), deadline)
            return
        objective, names = self._objective(request, deadline), self.encoding.actions
        if request.strategy == "optimal":
            search = BeamSearch(space, objective, None)
            while not search.finished or search.best is None:
                search.run_pass(-math.inf, deadline)
            yield from self._tellings(request, [names[a] for a in search.best.actions], deadline)
            return
        if len(space.keys) * self.encoding.classes < self.backend.eager_below:
            space.evaluate(np.arange(len(space.keys)), deadline)
        plans: dict[tuple[object, ...], Plan] = {}
        choices = search_statements(
            request, space, objective, self.scenario.settings, widest, deadline
        )
        for actions, told, gap, exact in choices:
            if (actions, told) not in plans:
                plans[actions, told] = self.scored(
                    request, [names[a] for a in actions], told, deadline
                )
            plan = plans[actions, told]
            yield replace(plan, quality="bounded", gap=gap) if plan.exact and not exact else plan

    def scored(
        self, request: Request, actions: Sequence[str], told: tuple[str, ...], deadline: Deadline
    ) -> Plan:
        """The figures of any plan that the robot can carry out."""
        encoding, scenario = self.encoding, self.scenario
        belief = scenario.learning.told(request.belief, told)
        expectations = self._expectations_along(request.start, actions, deadline)
        bare = self.unscored(replace(request, belief=belief), actions)
        steps, after = [], belief
        watched = scores.watched_steps(bare.steps, expectations, belief, scenario)
        for (step, moved), expected in zip(watched, expectations, strict=False):
            steps.append(replace(with_reason(step, expected, after, scenario), knows=moved.knows))
            after = moved
        explicability = scores.explicability(steps)
        descriptions = {feature.name: feature.description for feature in scenario.features}
        corrected = misled(belief, after)
        cost_weight = self.cost_weight(self.least_cost(request.start, deadline))
        return replace(
            bare,
            steps=tuple(steps),
            explicability=explicability,
            static_explicability=self.static_explicability(
                request.start, actions, belief, deadline
            ),
            objective=explicability - cost_weight * bare.cost,  # Eq. 2
            belief_after=after,
            statements=tuple(descriptions[name] for name in told),
            statement_features=told,
            corrections=tuple(descriptions[name] for name in corrected),
            correction_features=corrected,
            quality="exact" if encoding.keeps_costs else "estimated",
            gap=0.0 if encoding.keeps_costs else None,
            cause="" if encoding.keeps_costs else _COSTS_ROUNDED,
        )

    def static_explicability(
        self, start: State, actions: Sequence[str], belief: Belief, deadline: Deadline
    ) -> float:
        """Eq. 4: Σ b₀(m)·P(the whole plan | m), where P is the plan's weight over Z."""
        encoding = self.encoding
        numbers = [encoding.action_numbers.get(action, -1) for action in actions]
        wastes = self.space(start, deadline).wastes(numbers)[encoding.class_of]
        member = wastes < INFINITE
        log_totals = self._cached_along(start, [], deadline)[0].log_totals
        log_chances = -self.rationality / encoding.scale * wastes - log_totals
        return float(belief.mean(np.exp(np.where(member, log_chances, -np.inf))))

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
            quality="unscored",
            gap=None,
            backend=self.backend.name,
        )

    def cheapest(self, start: State, deadline: Deadline) -> list[int]:
        """One of the robot's cheapest plans, which needs no other model's tables."""
        (found,) = self.backend.candidates([0], self.encoding.pack(start), deadline)
        assert found is not None
        node, actions = 0, []
        while len(steps := found.steps[slice(*found.spans[node].item())]):
            action, node, _ = min(steps[steps["waste"] == 0].tolist())
            actions.append(action)
        return actions

    def states_along(self, start: State, actions: Sequence[str]) -> list[Ints]:
        """The packed start, and the state after each action."""
        robot = StateGraph.past_goals(self.encoding, self.encoding.guards[0])
        states = [self.encoding.pack(start)]
        for action in actions:
            number = self.encoding.action_numbers.get(action, -1)
            states.append(robot.steps_from(states[-1]).get(number, states[-1]))
        return states

    def proven_gap(self, request: Request, plan: Plan, deadline: Deadline) -> float:
        """After rounding: the most that any plan can reach, less the least that this one does."""
        settings, space = self.scenario.settings, self.space(request.start, deadline)
        if not plan.steps or (request.strategy == "optimal" and not request.max_statements):
            return 0.0
        objective = self._objective(request, deadline)
        entries = self._cached_along(request.start, plan.actions, deadline)
        least = fmean(
            entry.low[:, entry.expectations.actions.index(action)].min()
            for action, entry in zip(plan.actions, entries, strict=True)
        )
        least -= objective.cost_weight * self.encoding.scale * plan.cost
        least -= settings.telling_cost * len(plan.statements)
        return max(0.0, space.ceiling(objective, deadline) - least)

    def space(self, start: State, deadline: Deadline) -> PlanSpace:
        packed = self.encoding.pack(start)
        key = packed.tobytes()
        space = self._spaces.pop(key, None) or SpaceBuilder(self.encoding, packed)
        # Other starts keep their spaces while those are small.
        while sum(it.nbytes for it in self._spaces.values()) > SPACE_SHARE * deadline.memory / 8:
            self._spaces.popitem()
        self._spaces[key] = space
        if isinstance(space, SpaceBuilder):
            space.finish(self.backend, deadline)
            space = self._spaces[key] = PlanSpace(space, self.backend, self.cache, deadline)
        return space

    def _cached_along(
        self, start: State, actions: Sequence[str], deadline: Deadline
    ) -> list[StateExpectations]:
        """Before each action, or at the start of the empty plan."""
        return self.cache.of(self.states_along(start, actions[:-1]), deadline)

    def _expectations_along(
        self, start: State, actions: Sequence[str], deadline: Deadline
    ) -> list[Expectations]:
        return [it.expectations for it in self._cached_along(start, actions, deadline)]

    def _objective(self, request: Request, deadline: Deadline) -> Objective:
        settings, scale = self.scenario.settings, self.encoding.scale
        least = self.least_cost(request.start, deadline)
        ratio, weight = settings.max_cost_ratio, self.cost_weight(least)
        if request.strategy == "optimal":
            ratio, weight = 1.0, 0.0  # the cheapest plans alone, which all tie
        return Objective(
            weight / scale,
            weight / scale * int(self.space(request.start, deadline).arrays.states[0]["fewest"]),
            INFINITE - 1 if ratio is None else least + slack_of(least, ratio),
            (settings.adoption * (request.strategy == "active"), settings.openness, settings.noise),
        )

    def _tellings(self, request: Request, actions: list[str], deadline: Deadline) -> Iterator[Plan]:
        """The plan is fixed, so the statements are those that most raise its explicability."""
        scenario, price = self.scenario, self.scenario.settings.telling_cost
        expectations = self._expectations_along(request.start, actions, deadline)
        peak = fmean(it.of(action).max() for it, action in zip(expectations, actions, strict=True))
        plan = self.scored(request, actions, (), deadline)
        best = scores.explicability(plan.steps)
        for told in islice(request.tellings(), 1, None):
            if (gap := peak - price * len(told) - best) <= TIE:
                break
            yield replace(plan, quality="bounded", gap=gap) if plan.exact else plan
            deadline.check()
            belief = scenario.learning.told(request.belief, told)
            watched = scores.watched_steps(plan.steps, expectations, belief, scenario)
            value = scores.explicability(step for step, _ in watched) - price * len(told)
            if value > best + TIE:
                best, plan = value, self.scored(request, actions, told, deadline)
        yield plan
