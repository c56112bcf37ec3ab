"""Least costs and best plans in a relaxed graph, for the robot or for any other model."""

from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from trust_planner.deadline import Deadline
from trust_planner.planning.estimates.relaxed_graph import RelaxedGraph
from trust_planner.planning.kernels import near_optimal
from trust_planner.planning.kernels.candidates import slack_of
from trust_planner.planning.kernels.compiled import INFINITE, Flags, Ints, Records
from trust_planner.planning.kernels.heap import new_heap
from trust_planner.planning.kernels.labels import NO_VERTEX, Labels, find_least_costs
from trust_planner.scenario.grounding.model_sets import ROBOT

_KEPT_MODELS = 8


class NearOptimalPlans(NamedTuple):
    """A model's best plans from vertex 0. States with the same cheapest way on share a vertex."""

    states: Ints
    """By vertex: the packed state on the least wasteful way there."""
    vertices: Records
    at_goal: Flags
    first_goal: int
    edges: Records
    moves: Ints
    """By edge."""
    slack: int

    def cheapest(self) -> list[int]:
        """The edges of the least wasteful plan."""
        vertex = self.first_goal
        path = []
        while vertex:
            edge = int(self.vertices["parent"][vertex])
            path.append(edge)
            vertex = int(self.edges["source"][edge])
        return path[::-1]

    def states_with_steps(self) -> Ints:
        """The states from which a plan goes on, those of the least wasteful plans first."""
        sources = np.unique(self.edges["source"])
        order = np.argsort(self.vertices["wasted"][sources], kind="stable")
        return self.states.take(sources[order], axis=0)


class _SolvedModel(NamedTuple):
    graph: RelaxedGraph
    allowed: Flags
    labels: Labels


class RelaxedPlanner:
    """Costs are in the encoding's units."""

    def __init__(self, graph: RelaxedGraph, deadline: Deadline) -> None:
        self.graph = graph
        self.encoding = graph.relaxation.encoding
        self.is_exact = graph.is_whole and graph.relaxation.keeps_least_costs
        """Whether its least costs are the true ones. If not, a missing plan proves nothing."""
        self._robot = _solved(graph, graph.relaxation.robot.allowed, deadline)
        self._others = LRUCache[int, _SolvedModel](_KEPT_MODELS)

    def least_costs(self, states: Ints, deadline: Deadline) -> Ints:
        """The robot's."""
        return _least_costs(self._robot, states)

    def cheapest(self, model: int, state: Ints, deadline: Deadline) -> list[int] | None:
        """The actions of one of a model's cheapest plans; None if it has none."""
        solved = self._robot if model == ROBOT else self._other(model, state, deadline)
        plans = _near_optimal(solved, state, 1.0, 1)
        if plans is None:
            return None
        actions: list[int] = self.actions_of(plans.moves[plans.cheapest()]).tolist()
        return actions

    def best_plans(self, start: Ints, tolerance: float, most: int) -> NearOptimalPlans | None:
        """The robot's, through about `most` states. None if it has no plan."""
        return _near_optimal(self._robot, start, tolerance, most)

    def actions_of(self, moves: Ints) -> Ints:
        return self.encoding.move_actions.take(moves)

    def _other(self, model: int, state: Ints, deadline: Deadline) -> _SolvedModel:
        solved = self._others.get(model)
        if solved is None or not (solved.graph is self.graph or solved.graph.holds(state[None])):
            models = self.graph.relaxation.everyone.only(model)
            graph = self.graph.with_rules_of(models.in_sets, state[None], deadline)
            solved = _solved(graph, models.allowed, deadline)
            self._others[model] = solved
        return solved


def _solved(graph: RelaxedGraph, allowed: Flags, deadline: Deadline) -> _SolvedModel:
    labels = graph.find_labels(allowed, deadline)
    deadline.spend(int(labels.work[0]))
    return _SolvedModel(graph, allowed, labels)


def _least_costs(model: _SolvedModel, states: Ints) -> Ints:
    nodes, levels = model.graph.locate(states)
    costs = np.empty(len(states), np.int64)
    find_least_costs(model.labels, nodes, levels, costs)
    return costs


def _near_optimal(
    model: _SolvedModel, start: Ints, tolerance: float, most: int
) -> NearOptimalPlans | None:
    graph, allowed, labels = model
    least = int(_least_costs(model, start[None])[0])
    if least == INFINITE:
        return None
    (node,), levels = graph.locate(start[None])
    room = min(len(labels.labels), 16 * most + 2**14)
    subgraph = near_optimal.Subgraph(
        np.empty(room, near_optimal.VERTEX),
        levels.repeat(room + 1, axis=0),
        np.empty(4 * room, near_optimal.VERTEX_EDGE),
        new_heap(room),
        np.zeros(2, np.int64),
    )
    # Where a refill may be barred, the labels promise too much, and plans must waste more.
    slack = slack_of(least, tolerance if graph.relaxation.keeps_least_costs else 4 * tolerance)
    first_goal = near_optimal.find_near_optimal(
        graph.arrays, allowed, labels, subgraph, node, slack, most
    )
    if first_goal == NO_VERTEX:
        return None
    vertex_count, edge_count = subgraph.sizes
    vertices = subgraph.vertices[:vertex_count]
    edges = subgraph.edges[:edge_count]
    vertex_labels = labels.labels[vertices["label"]]
    at_goal = vertex_labels["steps"] == 0
    slack = min(slack, int(vertices["wasted"][first_goal]) + slack_of(least, tolerance))
    cores = graph.cores[vertex_labels["node"]]
    states = graph.relaxation.joined(cores, subgraph.levels[:vertex_count])
    states[0] = start
    moves = graph.arrays.arcs["move"][edges["arc"]]
    return NearOptimalPlans(states, vertices, at_goal, first_goal, edges, moves, slack)
