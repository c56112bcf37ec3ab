"""The estimating back end: L from sampled models, on the robot's best plans alone."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from trust_planner.belief.by_model import MAX_TOGETHER, ByModel, Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.estimates.relaxed_planner import NearOptimalPlans, RelaxedPlanner
from trust_planner.planning.estimates.trees import RegressionTrees
from trust_planner.planning.expectations.backend import ActionsByState, Likelihoods
from trust_planner.planning.kernels.compiled import Ints, Records
from trust_planner.planning.kernels.graph import EDGE, GOAL, SPAN
from trust_planner.planning.kernels.product import STEP, Candidates
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import ModelClass

_MOST_FEATURES_OF_A_STEP = 10
_NO_IMPORTANCE = 1e-6


def most_important(importances: Floats, most: int, least: float) -> list[int]:
    """The places of up to `most` of the features whose importance is above `least`."""
    ranked = np.argsort(-importances, kind="stable")[:most]
    return sorted(ranked[importances[ranked] > least].tolist())


class Estimating:
    """With `features`, for a search. Without, each state has those that matter most there."""

    name = "counting"
    is_exact = False
    eager_below = 0.0
    most_together = MAX_TOGETHER

    def __init__(
        self,
        planner: RelaxedPlanner,
        plans: NearOptimalPlans | None,
        trees: RegressionTrees,
        names: Sequence[str],
        features: Sequence[int] | None = None,
    ) -> None:
        self._planner = planner
        self._plans = plans
        self._trees = trees
        self._names = [names[feature] for feature in trees.samples.features]
        self._features = features
        self.is_stepwise = features is None
        self.features = self._named(features or ())

    def least_costs(self, states: Ints, deadline: Deadline) -> Ints:
        return self._planner.least_costs(states, deadline)

    def cheapest(self, model: int, state: Ints, deadline: Deadline) -> list[int] | None:
        return self._planner.cheapest(model, state, deadline)

    def robot_graph(self, start: Ints) -> StateGraph:
        assert self._plans
        spans, plan_edges, moves = self._edges_by_source()
        edges = np.empty(len(plan_edges), EDGE)
        edges["move"] = moves
        edges["target"] = plan_edges["target"]
        graph = StateGraph.of(self._planner.graph.relaxation.robot, useful=False)
        graph.fix(self._plans.states, spans, edges)
        return graph

    def candidates(
        self, start: Ints, done: set[ModelClass], deadline: Deadline
    ) -> Iterator[tuple[ModelClass, Candidates | None]]:
        assert self._plans
        spans, edges, moves = self._edges_by_source()
        steps = np.empty(len(edges), STEP)
        steps["action"] = self._planner.actions_of(moves)
        steps["target"] = edges["target"]
        steps["waste"] = edges["waste"]
        if not done:
            robot = self._planner.graph.relaxation.robot
            yield robot, Candidates(spans, steps, self._plans.slack)

    def likelihoods(self, asked: ActionsByState, deadline: Deadline) -> Likelihoods:
        trees = self._trees
        roots = trees.samples.roots_for(asked.states, deadline)
        features = self._features
        error = math.inf
        if features is None:
            importances = trees.importances(roots)
            features = most_important(importances, _MOST_FEATURES_OF_A_STEP, _NO_IMPORTANCE)
            if self._planner.is_exact:
                error = max(trees.error(root, features) for root in roots)
        values = np.zeros((2 ** len(features), len(asked.actions)))
        for index, root in enumerate(roots):
            deadline.check()
            sampled_actions = trees.samples.roots.actions_of(root)
            is_same_action = sampled_actions[:, None] == asked.actions_of(index)
            first, end = asked.first[index : index + 2]
            # Not `@`: on a busy machine, waking BLAS's threads takes far longer than the sum.
            values[:, first:end] = np.einsum(
                "ms,sa->ma", trees.table(root, features), is_same_action
            )
        no_totals = np.empty((0, len(asked.states)))
        return Likelihoods(ByModel(self._named(features), values), (), no_totals, error)

    def _named(self, features: Sequence[int]) -> tuple[str, ...]:
        return tuple(self._names[feature] for feature in features)

    def _edges_by_source(self) -> tuple[Records, Records, Ints]:
        """Each vertex's span, and the edges and their moves in that order."""
        plans = self._plans
        assert plans
        order = np.argsort(plans.edges["source"], kind="stable")
        edges = plans.edges[order]
        bounds = edges["source"].searchsorted(np.arange(len(plans.states) + 1))
        spans = np.empty(len(plans.states), SPAN)
        spans["first"] = bounds[:-1]
        spans["end"] = bounds[1:]
        spans[plans.at_goal] = (GOAL, GOAL)
        return spans, edges, plans.moves[order]
