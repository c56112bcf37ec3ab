"""All that counting has learned of one class of models: its graph, h, and sums."""

from collections.abc import Callable

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.expectations.abstractions import Abstractions
from trust_planner.planning.expectations.backend import Questions
from trust_planner.planning.kernels import counts, distances
from trust_planner.planning.kernels.compiled import (
    DONE,
    FULL,
    INFINITE,
    Flags,
    Ints,
    enlarged,
)
from trust_planner.planning.kernels.doubts import Doubts, find_doubts
from trust_planner.planning.kernels.graph import SPAN
from trust_planner.planning.kernels.heap import ABSENT, enlarged_heap, new_heap
from trust_planner.planning.kernels.listing import list_steps
from trust_planner.planning.kernels.product import STEP, Candidates
from trust_planner.planning.states.graph import StateGraph, next_capacity, run_kernel
from trust_planner.planning.states.model_classes import ModelClass

_WORK_PER_SECOND = 5e6  # roughly; patterns that take half of the time left are of no use


class Table:
    def __init__(
        self,
        abstractions: Abstractions,
        models: ModelClass,
        level: int,
        on_growth: Callable[["Table", Deadline], None],
        deadline: Deadline,
    ) -> None:
        self._on_growth = on_growth
        encoding = abstractions.encoding
        self._abstractions = abstractions
        self._machine = encoding.machine
        self.graph = StateGraph.of(models, useful=True)
        allowed = self.graph.arrays.allowed
        capacity = self.graph.capacity
        self.level = level
        self._heuristic = abstractions.heuristic(level, allowed, deadline)
        self._nodes = np.empty(capacity, distances.NODE)
        self._known = 0
        self._sums = np.empty(capacity, counts.SUM)
        self._stack = np.empty(64, counts.FRAME)
        self.work = 0
        self._tally = np.zeros(1, counts.TALLY)
        self._checked = np.empty(0, np.int64)
        self._doubtful = models.doubtful
        self._met = np.zeros(len(allowed), np.bool_)
        self._wear = [
            (encoding.layout.numbers[it.term], it.sign, *it.wear(allowed))
            for it in encoding.resources
            if it.saturates and it.is_wide
        ]

    @property
    def nbytes(self) -> int:
        own = (self._nodes, self._sums, self._stack, self._checked, self._heuristic.distances)
        return self.graph.nbytes + sum(array.nbytes for array in own)

    def least_costs(self, states: Ints, deadline: Deadline) -> Ints:
        roots = self.cover(states, 1.0, deadline)
        return self._nodes["lower"][roots]

    def cover(self, states: Ints, tolerance: float, deadline: Deadline) -> Ints:
        """Find the candidate plans from each state, and return its node.

        A resource that is enough for all of them counts as endless, so its levels share a node.
        """
        if not self._wear:
            return self._cover(states, tolerance, deadline)
        endless = states.copy()
        for word, sign, _, _ in self._wear:
            endless.view(np.float64)[:, word] = sign * np.inf
        roots = self._cover(endless, 1.0, deadline)
        dearest = self._nodes["lower"][roots] * tolerance * (1 + 1e-8)
        enough = np.ones(len(states), np.bool_)
        for word, sign, least, rate in self._wear:
            enough &= sign * states.view(np.float64)[:, word] >= least + rate * (dearest + 1)
        enough |= dearest >= INFINITE  # what an endless resource cannot reach, none can
        return self._cover(np.where(enough[:, None], endless, states), tolerance, deadline)

    def doubts(self, roots: Ints, tolerance: float) -> Flags:
        """By move: whether only some of the models have it, and it is on a plan that counts."""
        if self._doubtful.any():
            self._checked = np.append(
                self._checked, np.full(len(self.graph) - len(self._checked), -1)
            )
            heap = new_heap(len(self.graph))
            heap.places.fill(ABSENT)
            doubts = Doubts(self._doubtful, self._met, self._checked, heap)
            find_doubts(self._machine, self.graph.arrays, self._nodes, doubts, roots, tolerance)
        return self._met

    def candidates(self, roots: Ints, tolerance: float) -> Candidates | None:
        """From the one root."""
        least = int(self._nodes["lower"][root := int(roots[0])])
        if least == INFINITE:
            return None
        slack = distances.slack_of(least, tolerance)
        graph = self.graph.arrays
        spans = np.empty(len(self.graph), SPAN)
        steps = np.empty(graph.edge_count[0], STEP)
        tables = self._machine, graph, self._nodes
        size, count = list_steps(*tables, self._new_query(), root, slack, spans, steps)
        return Candidates(spans[:size], steps[:count], slack)

    def add_up(
        self,
        roots: Ints,
        questions: Questions,
        tolerance: float,
        rationality: float,
        deadline: Deadline,
    ) -> Floats:
        """The logarithms of the actions' terms, then those of the states' totals."""
        logs = np.full(len(questions.actions) + len(roots), -np.inf)
        asked = counts.Asked(roots, questions.first, questions.actions, logs)
        self._tally["root"] = 0

        def count() -> int:
            counter = counts.Counter(self._sums, self._stack, self._tally, tolerance, rationality)
            return counts.sum_candidates(
                self._machine, self.graph.arrays, self._nodes, counter, asked
            )

        def make_room() -> None:
            if self._tally["depth"][0] == len(self._stack):
                self._stack = enlarged(self._stack, next_capacity(len(self._stack)))
            else:
                self._sums = enlarged(self._sums, next_capacity(len(self._sums)))
            self._on_growth(self, deadline)

        run_kernel(count, make_room, deadline)
        return logs

    def _cover(self, states: Ints, tolerance: float, deadline: Deadline) -> Ints:
        roots = self.graph.add(states)
        self._nodes = nodes = enlarged(self._nodes, self.graph.capacity)
        distances.estimate_nodes(self.graph.arrays, nodes, self._heuristic, *[self._known] * 2)
        self._known = len(self.graph)
        if not self.graph.arrays.allowed[-1]:
            nodes["lower"][roots] = INFINITE
        query = self._new_query()
        while True:
            tables = self._machine, self.graph.arrays, self._nodes, self._heuristic
            status = distances.cover(*tables, query, roots, tolerance)
            self._known = len(self.graph)
            self.work = int(query.progress["work"][0])
            if status == DONE:
                return roots
            deadline.check()
            if self._sharpen(deadline):
                query.progress["visits"] = 0
            elif status == FULL:
                query = self._make_room(query)
            self._on_growth(self, deadline)

    def _new_query(self) -> distances.Query:
        return distances.Query(
            np.empty(len(self._nodes), distances.VISIT),
            np.empty(len(self.graph.arrays.edges), distances.LINK),
            new_heap(len(self._nodes)),
            np.array([(0, 0, 0, self._known, self.work)], distances.PROGRESS),
        )

    def _make_room(self, query: distances.Query) -> distances.Query:
        self.graph.make_room()
        self._nodes = enlarged(self._nodes, self.graph.capacity)
        return distances.Query(
            enlarged(query.visits, self.graph.capacity),
            np.empty(len(self.graph.arrays.edges), distances.LINK),
            enlarged_heap(query.heap, self.graph.capacity),
            query.progress,
        )

    def _sharpen(self, deadline: Deadline) -> bool:
        """Go up a level once the search has cost as much as that will. The query must restart."""
        level = self._abstractions.next_level(self.level)
        if level is None:
            return False
        price = self._abstractions.work_for(level, self.level)
        if not price <= min(self.work, _WORK_PER_SECOND * deadline.left / 2):
            return False
        self._heuristic = self._abstractions.heuristic(level, self.graph.arrays.allowed, deadline)
        self.level = level
        distances.estimate_nodes(self.graph.arrays, self._nodes, self._heuristic, 0, self._known)
        return True
