"""The paper's back end: a planner lists each model's candidate plans from each state."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.planning.expectations import symk
from trust_planner.planning.expectations.backend import (
    Likelihoods,
    Questions,
    likelihoods_of,
    no_sums,
)
from trust_planner.planning.kernels.compiled import INFINITE, Ints
from trust_planner.planning.kernels.distances import slack_of
from trust_planner.planning.kernels.graph import GOAL, SPAN
from trust_planner.planning.kernels.product import STEP, Candidates
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph


@dataclass(frozen=True)
class _Listed:
    """The candidates from one state, and their summed weights by first action."""

    least_cost: int
    candidates: Candidates | None
    weights: dict[int, float]


class SymkBackend:
    name = "symk"
    eager_below = 0.0

    def __init__(self, encoding: Encoding, tolerance: float, rationality: float) -> None:
        if not symk.is_installed():
            raise InputError("the symk back end needs the package up-symk: the extra 'symk'.")
        self._encoding = encoding
        self._tolerance, self._rationality = tolerance, rationality / encoding.scale
        self._problems: dict[int, symk.GroundProblem] = {}
        self._listed: dict[tuple[int, bytes], _Listed] = {}

    def least_costs(self, states: Ints, deadline: Deadline) -> Ints:
        return np.array([self.listed(0, state, deadline).least_cost for state in states])

    def candidates(
        self, classes: Iterable[int], start: Ints, deadline: Deadline
    ) -> Iterator[Candidates | None]:
        return (self.listed(model_class, start, deadline).candidates for model_class in classes)

    def likelihoods(self, questions: Questions, deadline: Deadline) -> Likelihoods:
        sums = no_sums(questions, self._encoding.classes)
        for index, state in enumerate(questions.states):
            for model_class in range(self._encoding.classes):
                weights = self.listed(model_class, state, deadline).weights
                if weights:
                    sums.totals[index, model_class] = math.log(sum(weights.values()))
                for asked in range(questions.first[index], questions.first[index + 1]):
                    if weight := weights.get(questions.actions[asked]):
                        sums.terms[asked, model_class] = math.log(weight)
        return likelihoods_of(questions, sums)

    def listed(self, model_class: int, state: Ints, deadline: Deadline) -> _Listed:
        key = model_class, state.tobytes()
        if key not in self._listed:
            self._listed[key] = self._list(model_class, state, deadline)
        return self._listed[key]

    def _list(self, model_class: int, state: Ints, deadline: Deadline) -> _Listed:
        encoding = self._encoding
        if model_class not in self._problems:
            self._problems[model_class] = symk.GroundProblem(encoding, model_class)
        graph = StateGraph.of(encoding, model_class, useful=True)
        graph.edges_from(state)
        plans: list[list[int]] = [[]]
        if graph.arrays.spans[0]["first"] != GOAL:
            problem = self._problems[model_class]
            plans = []
            if problem.has_goal:
                plans = symk.top_quality_plans(problem, state, self._tolerance, deadline)
        successors: dict[int, dict[int, int]] = {}
        paths = [(plan, path) for plan in plans if (path := _path(graph, successors, plan))]
        to_go: dict[int, int] = defaultdict(lambda: INFINITE)
        costs = []
        for plan, path in paths:
            cost = to_go[path[-1]] = 0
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
                weights[first] += math.exp(-self._rationality * (cost - to_go[0]))  # Eq. 7
        return _Listed(to_go[0], self._as_graph(graph, successors, dict(to_go), slack), weights)

    def _as_graph(
        self,
        graph: StateGraph,
        successors: dict[int, dict[int, int]],
        to_go: dict[int, int],
        slack: int,
    ) -> Candidates:
        spans, moves = np.zeros(len(graph), SPAN), self._encoding.moves
        steps: list[tuple[int, int, int]] = []
        for node, least in to_go.items():
            own = [
                (moves[move].action, target, moves[move].cost + to_go[target] - least)
                for move, target in successors.get(node, {}).items()
                if target in to_go
            ]
            spans[node] = (len(steps), len(steps) + len(own)) if least else (GOAL, GOAL)
            steps += own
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
