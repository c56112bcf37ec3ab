"""Requests answered with one back end: each strategy's search, and its plans as they improve."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from statistics import fmean

import numpy as np
from cachetools import LRUCache

from trust_planner.belief.by_model import MAX_TOGETHER
from trust_planner.belief.learning import chance_of_all
from trust_planner.deadline import Deadline
from trust_planner.planning.choices import SPACE_SHARE
from trust_planner.planning.expectations.backend import Backend
from trust_planner.planning.expectations.cache import ExpectationCache
from trust_planner.planning.expectations.exact import ExactBackend
from trust_planner.planning.kernels.candidates import slack_of
from trust_planner.planning.kernels.compiled import INFINITE
from trust_planner.planning.kernels.prefixes import TIE, Objective
from trust_planner.planning.plan import Plan
from trust_planner.planning.request import Request
from trust_planner.planning.scoring import scores
from trust_planner.planning.scoring.scorer import Scorer
from trust_planner.planning.search.beam import BeamSearch, MoreFeaturesError, Voice
from trust_planner.planning.search.space import PlanSpace
from trust_planner.planning.search.space_builder import SpaceBuilder, SpaceGraph, one_plan
from trust_planner.planning.search.statements import search_statements
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.scenario.grounding.model_sets import ROBOT
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.scenario import Scenario

_KEPT_SPACES = 8
_ESTIMATE_WIDTH = 128
_COSTS_ROUNDED = (
    "Beside the largest cost, the small ones had to be rounded. "
    "Forbid an action with a precondition, not with a huge cost."
)
_IDLE_FEATURES = "It misleads about a feature that only goes together with those that matter."


class Solver:
    def __init__(
        self,
        scenario: Scenario,
        everyone: ModelClass,
        backend: Backend,
        scorer: Scorer | None = None,
    ) -> None:
        """A scorer with another back end gives the figures of the plans that this one chooses."""
        self.scenario = scenario
        self.everyone = everyone
        self.backend = backend
        self.encoding = everyone.encoding
        self.scorer = scorer or Scorer(scenario, everyone, backend)
        self._cache = self.scorer.cache
        if self._cache.backend is not backend:
            self._cache = ExpectationCache(everyone, scenario.prior.features, backend)
        self._spaces = LRUCache[bytes, PlanSpace | SpaceBuilder](_KEPT_SPACES)
        self._least_costs: dict[State, int] = {}

    def least_cost(self, start: State, deadline: Deadline) -> int:
        """c*, in the encoding's units."""
        if start not in self._least_costs:
            cost = int(self.backend.least_costs(self.encoding.pack(start)[None], deadline)[0])
            self._least_costs = {start: cost}
        return self._least_costs[start]

    def plans(self, request: Request, deadline: Deadline) -> Iterator[Plan]:
        """Yield ever better plans and bounds, the last proven. Yields nothing if there is none."""
        least = self.least_cost(request.start, deadline)
        actions = request.actions
        if actions is None and least == INFINITE:
            return
        if actions is None and not request.beliefs:
            actions = self.named(
                self.backend.cheapest(ROBOT, self.encoding.pack(request.start), deadline)
            )
        if actions is not None and not (
            actions and request.beliefs and request.strategy == "spoken"
        ):
            yield self.scored(request, actions, deadline)
            return
        space = (
            self.space(request.start, deadline)
            if actions is None
            else self._space_of(request, deadline)
        )
        if space.arrays.states[0]["fewest"] == 0:
            yield self.scored(request, (), deadline)
        elif request.strategy == "optimal":
            search = BeamSearch(space, self._objective(request, space, deadline), (), Voice())
            while not search.finished or search.best is None:
                search.run_pass(-math.inf, deadline)
            yield from self._tellings(request, self.named(search.best.actions), deadline)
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
            scores.summed_up(plan, self.scenario, least_cost),
            static_explicability=self.static_explicability(plan, deadline),
            quality="exact" if is_exact else "estimated",
            gap=0.0 if is_exact else None,
            cause="" if encoding.keeps_costs else _COSTS_ROUNDED,
        )

    def static_explicability(self, plan: Plan, deadline: Deadline) -> float:
        """Eq. 4: Σ b₀(m)·P(the whole plan | m), where P is the plan's weight over Z."""
        if not plan.beliefs_before:
            return 1.0
        backend = self.backend
        encoding = self.encoding
        if not isinstance(backend, ExactBackend):
            along = zip(self.scorer.expectations_along(plan, deadline), plan.actions, strict=True)
            steps = [expectations.of(action) for expectations, action in along]
            return fmean(chance_of_all(belief, steps) for belief in plan.beliefs_before)
        space = self.space(plan.start, deadline)
        first = self.scorer.cache.of([encoding.pack(plan.start)], deadline)[0]
        wastes = space.wastes([encoding.action_numbers.get(it, -1) for it in plan.actions])
        chances = backend.plan_chances(
            dict(zip(space.graph.classes, wastes.tolist(), strict=True)),
            dict(zip(first.classes, first.log_totals.tolist(), strict=True)),
        )
        return fmean(it.mean(chances) for it in plan.beliefs_before)

    def space(self, start: State, deadline: Deadline) -> PlanSpace:
        packed = self.encoding.pack(start)
        key = packed.tobytes()
        space = self._spaces.pop(key, None) or SpaceBuilder(self.encoding, self.backend, packed)
        # Other starts keep their spaces while those are small.
        while sum(it.nbytes for it in self._spaces.values()) > SPACE_SHARE * deadline.memory / 8:
            self._spaces.popitem()
        self._spaces[key] = space
        if isinstance(space, SpaceBuilder):
            graph = space.finish(deadline)
            space = self._new_space(graph)
            self._spaces[key] = space
        return space

    def _space_of(self, request: Request, deadline: Deadline) -> PlanSpace:
        """That of a given plan, in which only the words are left to choose."""
        actions = request.actions or ()
        states = self.scorer.states_along(request.start, actions)
        entries = self.scorer.cache.of(states[:-1], deadline)
        applicable = [len(entry.expectations.applicable) or 1 for entry in entries]
        numbers = [self.encoding.action_numbers.get(action, -1) for action in actions]
        graph = one_plan(np.array(states), numbers, applicable)
        return self._new_space(graph)

    def _new_space(self, graph: SpaceGraph) -> PlanSpace:
        # An estimate leaves proof to the scores, as it does the features that the search lacks.
        with_proof = self.backend.is_exact and self.scenario.settings.proof > 0
        return PlanSpace(graph, self.encoding.actions, self.backend, self._cache, with_proof)

    def _searched(self, request: Request, space: PlanSpace, deadline: Deadline) -> Iterator[Plan]:
        if len(space.keys) < self.backend.eager_below:
            space.evaluate(np.arange(len(space.keys)), deadline)
        objective = self._objective(request, space, deadline)
        plan = None
        last = None
        widest = math.inf if self.backend.is_exact else _ESTIMATE_WIDTH
        choices = search_statements(
            request, space, objective, self.scenario.settings, widest, deadline
        )
        try:
            for best, told, gap, proven in choices if self.backend.is_exact else deque(choices, 1):
                if plan is None or (best, told) != last:
                    actions = request.actions or self.named(best.actions)
                    last = (best, told)
                    plan = self.scored(request, actions, deadline, told, best.words)
                # The search leaves out the features that change no expectation.
                unseen = set(plan.correction_features) - set(space.features)
                unpaid = len(unseen) * self.scenario.settings.sentence_price * objective.is_loss
                if plan.exact and (unpaid or not proven):
                    cause = _IDLE_FEATURES if proven else ""
                    yield replace(plan, quality="bounded", gap=gap + unpaid, cause=cause)
                else:
                    yield plan
                if unpaid and proven and plan.exact and len(self.scenario.features) <= MAX_TOGETHER:
                    space.widen(self.scenario.prior.features)
                    raise MoreFeaturesError
        except MoreFeaturesError:
            yield from self._searched(request, space, deadline)

    def _objective(self, request: Request, space: PlanSpace, deadline: Deadline) -> Objective:
        settings = self.scenario.settings
        scale = self.encoding.scale
        least = self.least_cost(request.start, deadline)
        ratio = settings.max_cost_ratio
        weight = scores.cost_weight(self.scenario, least / scale) / scale
        offset = 0.0
        charge = weight * int(space.arrays.states[0]["fewest"])
        if request.strategy == "optimal":
            # the cheapest plans alone, which all tie
            ratio = 1.0
            weight = 0.0
            charge = 0.0
        elif request.strategy == "spoken":
            offset = settings.detour_price if least else 0.0
            weight = charge = offset / max(1, least)
        most_cost = INFINITE - 1 if ratio is None else least + slack_of(least, ratio)
        learns = request.strategy in ("active", "spoken")
        rates = self.scenario.learning.rates if learns else (0.0, 0.0, 0.0, 0.0)
        return Objective(weight, charge, most_cost, rates, request.strategy == "spoken", offset)

    def _tellings(
        self, request: Request, actions: Sequence[str], deadline: Deadline
    ) -> Iterator[Plan]:
        """The plan is fixed, so the statements are those that most raise its explicability."""
        learning = self.scenario.learning
        price = self.scenario.settings.telling_cost
        plan = self.scored(request, actions, deadline)
        steps = self.scorer.unscored(request, actions).steps
        expectations = self.scorer.expectations_along(plan, deadline)
        peak = fmean(
            it.of(step.action).values.max() for it, step in zip(expectations, steps, strict=True)
        )
        best = scores.explicability(plan.steps)
        for told in islice(request.tellings(self.backend.features), 1, None):
            if (gap := peak - price * len(told) - best) <= TIE:
                break
            yield replace(plan, quality="bounded", gap=gap) if plan.exact else plan
            deadline.check()
            beliefs = tuple(learning.told(belief, told) for belief in request.beliefs)
            watched = [seen.step for seen in scores.watch(steps, expectations, beliefs, learning)]
            if (value := scores.explicability(watched) - price * len(told)) > best + TIE:
                best = value
                plan = self.scored(request, actions, deadline, told)
        yield plan

    def named(self, actions: Sequence[int] | None) -> tuple[str, ...]:
        return tuple(self.encoding.actions[action] for action in actions or ())
