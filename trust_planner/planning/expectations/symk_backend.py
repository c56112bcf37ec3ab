"""The paper's back end: a planner lists each model's candidate plans from each state."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.planning.expectations import symk
from trust_planner.planning.expectations.backend import (
    ActionsByState,
)
from trust_planner.planning.expectations.exact import DisagreementError, ExactBackend
from trust_planner.planning.kernels.candidates import slack_of
from trust_planner.planning.kernels.compiled import INFINITE, Ints
from trust_planner.planning.kernels.graph import GOAL, SPAN
from trust_planner.planning.kernels.product import STEP, Candidates
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import ModelClass


@dataclass(frozen=True)
class _Listed:
    """The candidates from one state, and their summed weights by first action."""

    least_cost: int
    candidates: Candidates | None
    weights: dict[int, float]


class SymkBackend(ExactBackend):
    name = "symk"
    eager_below = 0.0
    nbytes = 0

    def __init__(
        self, everyone: ModelClass, names: Sequence[str], tolerance: float, rationality: float
    ) -> None:
        if not symk.is_installed():
            raise InputError("the symk back end needs the package up-symk: the extra 'symk'.")
        if everyone.encoding.layout.numbers:
            raise InputError("the symk back end refuses numbers. Use the counting back end.")
        super().__init__(everyone, names, tolerance, rationality)
        self._problems: dict[bytes, symk.GroundProblem] = {}
        self._listed: dict[tuple[bytes, bytes], _Listed] = {}

    def least_costs(self, states: Ints, deadline: Deadline) -> Ints:
        return np.array([self.listed(self._robot, state, deadline).least_cost for state in states])

    def _candidates(self, models: ModelClass, start: Ints, deadline: Deadline) -> Candidates | None:
        return self.listed(models, start, deadline).candidates

    def _sums(self, models: ModelClass, asked: ActionsByState, deadline: Deadline) -> Floats:
        terms = []
        totals = []
        for index, state in enumerate(asked.states):
            weights = self.listed(models, state, deadline).weights
            terms += [weights.get(action, 0.0) for action in asked.actions_of(index)]
            totals.append(sum(weights.values()))
        return np.array([math.log(weight) if weight else -math.inf for weight in (*terms, *totals)])

    def listed(self, models: ModelClass, state: Ints, deadline: Deadline) -> _Listed:
        """As in the paper, each model that differs at all is asked."""
        if features := models.features_of():
            raise DisagreementError(features)
        key = models.key, state.tobytes()
        if key not in self._listed:
            self._listed[key] = self._list(models, state, deadline)
        return self._listed[key]

    def _list(self, models: ModelClass, state: Ints, deadline: Deadline) -> _Listed:
        encoding = self.encoding
        if models.key not in self._problems:
            self._problems[models.key] = symk.GroundProblem(models)
        graph = StateGraph.of(models, useful=True)
        graph.edges_from(state)
        plans: list[list[int]] = [[]]
        if graph.arrays.spans[0]["first"] != GOAL:
            problem = self._problems[models.key]
            plans = []
            if problem.has_goal:
                plans = symk.top_quality_plans(problem, state, self._tolerance, deadline)
        successors: dict[int, dict[int, int]] = {}
        paths = [(plan, path) for plan in plans if (path := _path(graph, successors, plan))]
        to_go: dict[int, int] = defaultdict(lambda: INFINITE)
        costs = []
        for plan, path in paths:
            cost = 0
            to_go[path[-1]] = 0
            for move, node in zip(plan[::-1], path[-2::-1], strict=True):
                cost += encoding.moves[move].cost
                to_go[node] = min(to_go[node], cost)
            costs.append(cost)
        if not paths:
            return _Listed(INFINITE, None, {})
        slack = slack_of(to_go[0], self._tolerance)
        weights: dict[int, float] = defaultdict(float)
        for (plan, _), cost in zip(paths, costs, strict=True):
            if cost - to_go[0] <= slack:
                first = encoding.moves[plan[0]].action if plan else -1
                weights[first] += math.exp(-self.rationality * (cost - to_go[0]))  # Eq. 7
        return _Listed(to_go[0], self._as_graph(graph, successors, dict(to_go), slack), weights)

    def _as_graph(
        self,
        graph: StateGraph,
        successors: dict[int, dict[int, int]],
        to_go: dict[int, int],
        slack: int,
    ) -> Candidates:
        spans = np.zeros(len(graph), SPAN)
        moves = self.encoding.moves
        steps: list[tuple[int, int, int]] = []
        for node, least in to_go.items():
            outgoing = [
                (moves[move].action, target, moves[move].cost + to_go[target] - least)
                for move, target in successors.get(node, {}).items()
                if target in to_go
            ]
            spans[node] = (len(steps), len(steps) + len(outgoing)) if least else (GOAL, GOAL)
            steps += outgoing
        return Candidates(spans, np.array(steps, STEP), slack)


def _path(graph: StateGraph, successors: dict[int, dict[int, int]], plan: list[int]) -> list[int]:
    """The plan's nodes; none if it passes a goal or holds an idle step, which have no edges."""
    path = [0]
    for move in plan:
        if path[-1] not in successors:
            state = graph.arrays.states.keys[path[-1]]
            successors[path[-1]] = dict(graph.edges_from(state).tolist())
        if move not in successors[path[-1]]:
            return []
        path.append(successors[path[-1]][move])
    return path
