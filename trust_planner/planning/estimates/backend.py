"""The estimating back end: L from sampled models, on the robot's best plans alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy

import numpy as np
from cachetools import LRUCache

from trust_planner.belief.by_model import ByModel, Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.estimates.network import Network, Tour
from trust_planner.planning.estimates.sampling import Samples
from trust_planner.planning.expectations.backend import Likelihoods, Questions
from trust_planner.planning.kernels import sampled
from trust_planner.planning.kernels.compiled import Ints, Records
from trust_planner.planning.kernels.graph import EDGE, GOAL, SPAN
from trust_planner.planning.kernels.labels import Labels
from trust_planner.planning.kernels.product import STEP, Candidates
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.scenario.grounding.model_sets import ROBOT

_LEAST_INFLUENCE = 1e-3
_SURE_INFLUENCE = 3e-3
_ENOUGH_SAMPLES = 128
_ROOTS_FOR_INFLUENCE = 150
_FEATURES_OF_A_STEP = 8


class Estimating:
    name = "counting"
    is_exact = False
    eager_below = 0.0
    is_stepwise = leaves_out = is_rough = False
    sure_features = 0
    """How many features plainly matter."""

    def __init__(self, network: Network, robot: Labels, tour: Tour | None, states: Ints) -> None:
        """It answers for these states, which are the tour's if there is one."""
        self._network = network
        self._encoding = network.relaxation.encoding
        self.tour = tour
        self.states = states
        self.features = tuple[str, ...]()
        self._robot = robot
        self._others = LRUCache[int, Labels](8)
        self._roots = defaultdict(list)
        nodes, self._levels = network.locate(states)
        for root, node in enumerate(nodes.tolist()):
            self._roots[node].append(root)

    def fit(self, samples: Samples, names: Sequence[str], chances: Floats, most: int) -> None:
        """Keep the features with the most influence. The others are averaged by their chances."""
        count = len(samples.features)
        widest = int(np.diff(samples.first_columns).max())
        scratch = np.empty(samples.count, np.int64), np.empty(count + 2, sampled.BRANCH)
        bits = np.zeros(count, np.int64)
        influence = np.zeros(count)
        self._samples = samples
        self._tree = sampled.Tree(
            samples.knows,
            bits,
            chances[samples.features],
            influence,
            *scratch,
            np.empty((count + 1, widest + 1)),
        )
        self._names = [names[it] for it in samples.features]
        tour = self.tour
        roots = np.argsort(tour.wasted, kind="stable") if tour else np.arange(len(self.states))
        enough = max(_ROOTS_FOR_INFLUENCE, len(tour.cheapest())) if tour else len(roots)
        self._keep(roots[:enough].tolist(), most)
        self.leaves_out = int(np.sum(influence > _LEAST_INFLUENCE)) > most
        self.is_rough = samples.count < _ENOUGH_SAMPLES and not samples.are_all_drawn
        self.sure_features = 0 if self.is_rough else int(np.sum(influence > _SURE_INFLUENCE))

    def stepwise(self) -> "Estimating":
        """One that keeps each state's own features: better for scores, but no use to a search."""
        own = copy(self)
        own.is_stepwise = True
        own._tree = self._tree._replace(bits=self._tree.bits.copy())
        return own

    def _keep(self, roots: Sequence[int], most: int) -> None:
        bits = self._tree.bits
        influence = self._tree.influence
        bits[:] = 0
        influence[:] = 0
        self.features = ()
        for root in roots:
            self._table(root)
        ranked = np.argsort(-influence, kind="stable")[:most]
        kept = np.sort(ranked[influence[ranked] > _LEAST_INFLUENCE])
        bits[kept] = 1 << np.arange(len(kept))
        self.features = tuple(self._names[index] for index in kept)

    def least_costs(self, states: Ints, deadline: Deadline) -> Ints:
        return self._network.least_costs(self._robot, states)

    def cheapest(self, model: int, state: Ints, deadline: Deadline) -> list[int] | None:
        network = self._network
        guards = network.relaxation.everyone.only(model).guards
        if model != ROBOT and model not in self._others:
            self._others[model] = network.find_labels(guards, deadline)
        tour = network.tour(guards, self._others.get(model, self._robot), state, 1.0, 1)
        return self._actions(tour.moves[tour.cheapest()]).tolist() if tour else None

    def robot_graph(self, start: Ints) -> StateGraph:
        graph = StateGraph.of(self._network.relaxation.robot, useful=False)
        (spans, legs, moves) = self._legs()
        edges = np.empty(len(legs), EDGE)
        edges["move"] = moves
        edges["target"] = legs["target"]
        graph.fix(self.states, spans, edges)
        return graph

    def candidates(
        self, start: Ints, done: set[ModelClass], deadline: Deadline
    ) -> Iterator[tuple[ModelClass, Candidates | None]]:
        assert self.tour
        spans, legs, moves = self._legs()
        steps = np.empty(len(legs), STEP)
        steps["action"] = self._actions(moves)
        steps["target"] = legs["target"]
        steps["waste"] = legs["waste"]
        if not done:
            yield self._network.relaxation.robot, Candidates(spans, steps, self.tour.slack)

    def likelihoods(self, questions: Questions, deadline: Deadline) -> Likelihoods:
        roots = [
            min(self._roots[node], key=lambda it: np.abs(self._levels[it] - levels).sum())
            for node, levels in zip(*self._network.locate(questions.states), strict=True)
        ]
        if self.is_stepwise:
            self._keep(roots, _FEATURES_OF_A_STEP)
        values = np.zeros((2 ** len(self.features), len(questions.actions)))
        for index, root in enumerate(roots):
            deadline.check()
            table = self._table(root)
            first = self._samples.first_links[root]
            actions = self._actions(self._network.moves[first : first + table.shape[1]])
            asked = slice(*questions.first[index : index + 2])
            values[:, asked] = table @ (actions[:, None] == questions.actions[asked])
        return Likelihoods(ByModel(self.features, values), (), np.empty((0, len(questions.states))))

    def _table(self, root: int) -> Floats:
        values = self._samples.of_root(root)
        table = np.zeros((2 ** len(self.features), values.shape[1]))
        sampled.tabulate(self._tree, values, table)
        return table

    def _actions(self, moves: Ints) -> Ints:
        return self._encoding.machine.moves["action"].take(moves)

    def _legs(self) -> tuple[Records, Records, Ints]:
        """Each stop's span, and the legs and their moves in that order."""
        assert self.tour
        order = np.argsort(self.tour.legs["source"], kind="stable")
        legs = self.tour.legs[order]
        spans = np.empty(len(self.states), SPAN)
        bounds = legs["source"].searchsorted(np.arange(len(spans) + 1))
        spans["first"] = bounds[:-1]
        spans["end"] = bounds[1:]
        spans[self.tour.at_goal] = GOAL, GOAL
        return spans, legs, self.tour.moves[order]
