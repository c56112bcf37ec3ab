"""Requests answered with one back end: each strategy's search, and its plans as they improve."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress, islice
from statistics import fmean

import numpy as np
from cachetools import LRUCache

from trust_planner.belief.by_model import MAX_TOGETHER, ByModel
from trust_planner.belief.learning import chance_of_all
from trust_planner.deadline import Deadline
from trust_planner.planning.choices import SPACE_SHARE
from trust_planner.planning.expectations.backend import Backend
from trust_planner.planning.expectations.cache import ExpectationCache
from trust_planner.planning.expectations.exact import ExactBackend
from trust_planner.planning.expectations.place_graph import is_place_graph
from trust_planner.planning.kernels.candidates import slack_of
from trust_planner.planning.kernels.compiled import INFINITE, Ints
from trust_planner.planning.kernels.prefixes import TIE, Objective
from trust_planner.planning.kernels.product import Candidates
from trust_planner.planning.plan import Plan
from trust_planner.planning.request import Leg, Request
from trust_planner.planning.scoring import scores
from trust_planner.planning.scoring.scorer import Scorer
from trust_planner.planning.search.beam import BeamSearch, FoundPlan, MoreFeaturesError, SpeechRules
from trust_planner.planning.search.leg_search import LegSearch
from trust_planner.planning.search.space import PlanSpace
from trust_planner.planning.search.space_builder import SpaceBuilder, SpaceGraph, one_plan
from trust_planner.planning.search.statements import SearchResult, search_statements
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.scenario.grounding.model_sets import ROBOT
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.scenario import Scenario

_KEPT_SPACES = 8
_WIDEST_TOLERANCE = 4.0  # past this, the robot's plans have too many loops to list
_WIDEST_BEAM_FOR_ESTIMATES = 128
_NO_LEARNING = (0.0, 0.0, 0.0, 0.0)
_COSTS_ROUNDED = (
    "Beside the largest cost, the small ones had to be rounded. "
    "Forbid an action with a precondition, not with a huge cost."
)
_IDLE_FEATURES = "It misleads about a feature that only goes together with those that matter."

RobotPlans = Callable[[Ints, float, Deadline], Candidates | None]
"""The robot's own plans from a packed state, within a tolerance."""


class Solver:
    def __init__(
        self,
        scenario: Scenario,
        everyone: ModelClass,
        backend: Backend,
        scorer: Scorer | None = None,
        robot_plans: RobotPlans | None = None,
    ) -> None:
        """A scorer with another back end gives the figures of the plans that this one chooses."""
        self._robot_plans = robot_plans
        self.scenario = scenario
        self.everyone = everyone
        self.backend = backend
        self.encoding = everyone.encoding
        self.scorer = scorer or Scorer(scenario, everyone, backend)
        self._cache = self.scorer.cache
        if self._cache.backend is not backend:
            self._cache = ExpectationCache(everyone, scenario.prior.features, backend)
        self._spaces = LRUCache[tuple[bytes, float], PlanSpace | SpaceBuilder](_KEPT_SPACES)
        self._last_least_cost: tuple[State, int] | None = None

    def least_cost(self, start: State, deadline: Deadline) -> int:
        """c*, in the encoding's units."""
        if self._last_least_cost is None or self._last_least_cost[0] != start:
            costs = self.backend.least_costs(self.encoding.pack(start)[None], deadline)
            self._last_least_cost = (start, int(costs[0]))
        return self._last_least_cost[1]

    def plans(self, request: Request, deadline: Deadline) -> Iterator[Plan]:
        """Yield ever better plans and bounds, the last proven. Yields nothing if there is none."""
        is_solvable = self.least_cost(request.start, deadline) < INFINITE
        if request.actions is not None:
            if request.actions and request.beliefs and request.strategy == "spoken":
                space = self._space_of_given_plan(request, deadline)
                yield from self._searched(request, space, deadline)
            else:
                yield self.scored(request, request.actions, deadline)
        elif is_solvable and not request.beliefs:
            cheapest = self.backend.cheapest(ROBOT, self.encoding.pack(request.start), deadline)
            yield self.scored(request, self.named(cheapest), deadline)
        elif is_solvable and request.leg and (plan := self._among_own_routes(request, deadline)):
            yield plan
        elif is_solvable:
            space = self.space(request.start, deadline)
            if space.starts_at_goal:
                yield self.scored(request, (), deadline)
            elif request.strategy == "optimal":
                cheapest_actions = self._first_cheapest(request, space, deadline)
                yield from self._with_statements(request, cheapest_actions, deadline)
            else:
                yield from self._searched(request, space, deadline)

    def scored(
        self,
        request: Request,
        actions: Sequence[str],
        deadline: Deadline,
        told: tuple[str, ...] = (),
        words: Sequence[tuple[str, ...]] = (),
    ) -> Plan:
        """The figures of any plan that the robot can carry out."""
        encoding = self.encoding
        plan = self.scorer.scored(request, actions, told, words, deadline)
        least_cost = min(plan.cost, self.least_cost(request.start, deadline) / encoding.scale)
        is_exact = encoding.keeps_costs and self.backend.is_exact
        return replace(
            scores.summed_up(plan, self.scenario, least_cost, with_corrections=not request.leg),
            static_explicability=self._static_explicability(request, plan, deadline),
            quality="exact" if is_exact else "estimated",
            gap=0.0 if is_exact else None,
            cause="" if encoding.keeps_costs else _COSTS_ROUNDED,
        )

    def space(self, start: State, deadline: Deadline, robot_tolerance: float = 0.0) -> PlanSpace:
        """The plan space from a start. If the time runs out, the next call goes on building it.

        With `robot_tolerance`, it holds the robot's own plans within that, and no other model's.
        """
        packed = self.encoding.pack(start)
        key = (packed.tobytes(), robot_tolerance)
        space = self._spaces.pop(key, None) or self._builder(packed, robot_tolerance)
        room_for_others = SPACE_SHARE * deadline.memory / _KEPT_SPACES
        while sum(other.nbytes for other in self._spaces.values()) > room_for_others:
            self._spaces.popitem()
        self._spaces[key] = space
        if isinstance(space, SpaceBuilder):
            space = self._new_space(space.finish(deadline))
            self._spaces[key] = space
        return space

    def named(self, actions: Sequence[int] | None) -> tuple[str, ...]:
        return tuple(self.encoding.actions[action] for action in actions or ())

    def _builder(self, start: Ints, robot_tolerance: float) -> SpaceBuilder:
        robot = self.everyone.robot
        robot_plans = self._robot_plans
        if not (robot_tolerance and robot_plans):
            return SpaceBuilder(self.encoding, self.backend, start)

        def candidates(
            start: Ints, done: set[ModelClass], deadline: Deadline
        ) -> list[tuple[ModelClass, Candidates | None]]:
            return [] if done else [(robot, robot_plans(start, robot_tolerance, deadline))]

        return SpaceBuilder(self.encoding, self.backend, start, candidates)

    def _among_own_routes(self, request: Request, deadline: Deadline) -> Plan | None:
        """A leg's best plan, if that can be proven without listing every model's candidates.

        A route is worth its detour only while the price of that is under the best loss so far.
        If one of the robot's own candidates beats all of its routes up to that cost, it is best.
        """
        leg = request.leg
        least = self.least_cost(request.start, deadline)
        if not (leg and least and self._robot_plans and self._has_only_useful_steps):
            return None
        tolerance = self.scenario.settings.tolerance
        most_of_a_candidate = least + slack_of(least, tolerance)
        objective = self._objective_on(leg)
        space = self.space(request.start, deadline, tolerance)
        best = self._proven_best(request, space, objective, deadline)
        if best is None or not objective.cost_weight:
            return None
        worth_a_detour = (objective.offset - best.value + 2 * TIE) / objective.cost_weight
        most_cost = min(objective.most_cost, math.ceil(worth_a_detour))
        if most_cost > most_of_a_candidate:
            if most_cost > _WIDEST_TOLERANCE * least:
                return None
            wider = self.space(request.start, deadline, most_cost / least)
            wider.widen(space.features)
            best = self._proven_best(request, wider, objective, deadline, best.value - TIE)
            if best is None or best.cost > most_of_a_candidate:
                return None
        return self.scored(request, self.named(best.actions), deadline, (), best.words)

    def _proven_best(
        self,
        request: Request,
        space: PlanSpace,
        objective: Objective,
        deadline: Deadline,
        floor: float = -math.inf,
    ) -> FoundPlan | None:
        search = LegSearch(request, space, self.scenario.settings, self.encoding)
        results = list(search.results(objective, deadline, floor=floor))
        return results[-1].best if results else None

    @cached_property
    def _has_only_useful_steps(self) -> bool:
        """Otherwise another model's candidate may be no plan of the robot's, at any tolerance."""
        return is_place_graph(self.encoding)

    def _static_explicability(self, request: Request, plan: Plan, deadline: Deadline) -> float:
        """Eq. 4: Σ b₀(m)·P(the whole plan | m), where P is the plan's weight over Z."""
        if not plan.beliefs_before:
            return 1.0
        backend = self.backend
        if not isinstance(backend, ExactBackend):
            along = self.scorer.expectations_along(request, plan.actions, deadline)
            by_watcher: list[list[ByModel]] = [[] for _ in plan.beliefs_before]
            for index, expectations in along.items():
                action = plan.steps[index].action
                for steps in compress(by_watcher, request.sees(action)):
                    steps.append(expectations.of(action))
            return fmean(map(chance_of_all, plan.beliefs_before, by_watcher))
        space = self.space(plan.start, deadline)
        (at_start,) = self.scorer.cache.of([self.encoding.pack(plan.start)], deadline)
        wastes = space.wastes(self.encoding.numbered(plan.actions))
        chances = backend.plan_chances(
            dict(zip(space.graph.classes, wastes.tolist(), strict=True)),
            dict(zip(at_start.classes, at_start.log_totals.tolist(), strict=True)),
        )
        return fmean(belief.mean(chances) for belief in plan.beliefs_before)

    def _space_of_given_plan(self, request: Request, deadline: Deadline) -> PlanSpace:
        """Only the words are left to choose in it."""
        actions = request.actions or ()
        states = self.scorer.states_along(request.start, actions)
        entries = self.scorer.cache.of(states[:-1], deadline)
        applicable = [len(entry.expectations.applicable) or 1 for entry in entries]
        graph = one_plan(np.array(states), self.encoding.numbered(actions), applicable)
        return self._new_space(graph)

    def _new_space(self, graph: SpaceGraph) -> PlanSpace:
        # An estimate leaves proof to the scores, as it does the features that the search lacks.
        with_proof = self.backend.is_exact and self.scenario.settings.proof > 0
        return PlanSpace(graph, self.encoding.actions, self.backend, self._cache, with_proof)

    def _first_cheapest(
        self, request: Request, space: PlanSpace, deadline: Deadline
    ) -> tuple[str, ...]:
        """Of the cheapest plans in the space, the first in the alphabet."""
        search = BeamSearch(space, self._objective(request, space, deadline), (), SpeechRules())
        while not search.finished or search.best is None:
            search.run_pass(-math.inf, deadline)
        return self.named(search.best.actions)

    def _searched(self, request: Request, space: PlanSpace, deadline: Deadline) -> Iterator[Plan]:
        if len(space.keys) < self.backend.eager_below:
            space.evaluate(np.arange(len(space.keys)), deadline)
        while True:
            try:
                yield from self._search_once(request, space, deadline)
                return
            except MoreFeaturesError:
                continue  # the space now tells more features apart

    def _search_once(
        self, request: Request, space: PlanSpace, deadline: Deadline
    ) -> Iterator[Plan]:
        settings = self.scenario.settings
        objective = self._objective(request, space, deadline)
        widest = math.inf if self.backend.is_exact else _WIDEST_BEAM_FOR_ESTIMATES
        results: Iterable[SearchResult]
        if request.leg:
            search = LegSearch(request, space, settings, self.encoding)
            results = search.results(objective, deadline, widest)
        else:
            results = search_statements(request, space, objective, settings, widest, deadline)
        if not self.backend.is_exact:
            # An estimate proves no bounds, so only its last result is worth scoring.
            results = list(results)[-1:]
        plan = None
        scored_choice = None
        for best, told, gap, is_proven in results:
            if plan is None or (best, told) != scored_choice:
                scored_choice = (best, told)
                actions = request.actions or self.named(best.actions)
                plan = self.scored(request, actions, deadline, told, best.words)
            # The search leaves out features that change no expectation, and so their corrections.
            unpaid = 0.0
            if objective.is_loss:
                overlooked = set(plan.correction_features) - set(space.features)
                unpaid = len(overlooked) * settings.sentence_price
            if not plan.exact or (is_proven and not unpaid):
                yield plan
                continue
            cause = _IDLE_FEATURES if is_proven else ""
            yield replace(plan, quality="bounded", gap=gap + unpaid, cause=cause)
            if is_proven and len(self.scenario.features) <= MAX_TOGETHER:
                space.widen(self.scenario.prior.features)
                raise MoreFeaturesError

    def _objective(self, request: Request, space: PlanSpace, deadline: Deadline) -> Objective:
        settings = self.scenario.settings
        if request.leg:
            return self._objective_on(request.leg)
        least = self.least_cost(request.start, deadline)
        if request.strategy == "optimal":
            # The cheapest plans alone, which all tie.
            return Objective(0.0, 0.0, least + slack_of(least, 1.0), _NO_LEARNING, False, 0.0)
        most_cost = INFINITE - 1
        if settings.max_cost_ratio is not None:
            most_cost = least + slack_of(least, settings.max_cost_ratio)
        rates = _NO_LEARNING if request.strategy == "explicable" else self.scenario.learning.rates
        if request.strategy == "spoken":
            detour_price = settings.detour_price if least else 0.0
            weight = detour_price / max(1, least)
            return Objective(weight, weight, most_cost, rates, True, detour_price)
        scale = self.encoding.scale
        weight = scores.cost_weight(self.scenario, least / scale) / scale
        fewest_steps = int(space.arrays.states[0]["fewest"])
        return Objective(weight, weight * fewest_steps, most_cost, rates, False, 0.0)

    def _objective_on(self, leg: Leg) -> Objective:
        """A detour is measured against the whole errand."""
        scale = self.encoding.scale
        price = self.scenario.settings.detour_price / leg.errand_cost if leg.errand_cost else 0.0
        most_cost = int(min(leg.most_cost * scale * (1 + 1e-9) + 0.5, INFINITE - 1))
        rates = self.scenario.learning.rates
        weight = price / scale
        return Objective(weight, weight, most_cost, rates, True, price * leg.planned_cost)

    def _with_statements(
        self, request: Request, actions: Sequence[str], deadline: Deadline
    ) -> Iterator[Plan]:
        """The plan is fixed, so the statements are those that most raise its explicability."""
        learning = self.scenario.learning
        price = self.scenario.settings.telling_cost
        plan = self.scored(request, actions, deadline)
        steps = self.scorer.unscored(request, actions).steps
        expectations = list(self.scorer.expectations_along(request, actions, deadline).values())
        highest_possible = fmean(
            expected.of(action).values.max()
            for expected, action in zip(expectations, actions, strict=True)
        )
        best = scores.explicability(plan.steps)
        for told in islice(request.tellings(self.backend.features), 1, None):
            gap = highest_possible - price * len(told) - best
            if gap <= TIE:
                break
            yield replace(plan, quality="bounded", gap=gap) if plan.exact else plan
            deadline.check()
            beliefs = tuple(learning.told(belief, told) for belief in request.beliefs)
            watched = [seen.step for seen in scores.watch(steps, expectations, beliefs, learning)]
            value = scores.explicability(watched) - price * len(told)
            if value > best + TIE:
                best = value
                plan = self.scored(request, actions, deadline, told)
        yield plan
