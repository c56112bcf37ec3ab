"""All that counting has learned of one class of models: its graph, h, and sums."""

from collections.abc import Callable

import numpy as np

from trust_planner.belief.belief import Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.expectations.abstractions import Abstractions
from trust_planner.planning.expectations.backend import Questions
from trust_planner.planning.kernels import counts, distances
from trust_planner.planning.kernels.compiled import (
    DONE,
    FULL,
    INFINITE,
    Ints,
    enlarged,
)
from trust_planner.planning.kernels.graph import SPAN
from trust_planner.planning.kernels.heap import enlarged_heap, new_heap
from trust_planner.planning.kernels.listing import list_steps
from trust_planner.planning.kernels.product import STEP, Candidates
from trust_planner.planning.states.graph import StateGraph, next_capacity, run_kernel

_WORK_PER_SECOND = 5e6  # roughly; patterns that take half of the time left are of no use


class Table:
    def __init__(
        self,
        abstractions: Abstractions,
        model_class: int,
        level: int,
        on_growth: Callable[["Table", Deadline], None],
        deadline: Deadline,
    ) -> None:
        self._on_growth = on_growth
        encoding = abstractions.encoding
        self._abstractions, self._machine = abstractions, encoding.machine
        self.graph = StateGraph.of(encoding, model_class, useful=True)
        allowed, capacity = self.graph.arrays.allowed, self.graph.capacity
        self.level, self._heuristic = level, abstractions.heuristic(level, allowed, deadline)
        self._nodes, self._known = np.empty(capacity, distances.NODE), 0
        self._sums, self._stack = np.empty(capacity, counts.SUM), np.empty(64, counts.FRAME)
        self.work = 0
        self._tally, self._grain = np.zeros(1, counts.TALLY), 1

    @property
    def nbytes(self) -> int:
        own = (self._nodes, self._sums, self._stack, self._heuristic.distances)
        return self.graph.nbytes + sum(array.nbytes for array in own)

    def least_costs(self, states: Ints, deadline: Deadline) -> Ints:
        roots = self._cover(states, 1.0, deadline)
        return self._nodes["lower"][roots]

    def candidates(self, start: Ints, tolerance: float, deadline: Deadline) -> Candidates | None:
        root = int(self._cover(start[None], tolerance, deadline)[0])
        least = int(self._nodes["lower"][root])
        if least == INFINITE:
            return None
        slack, graph = distances.slack_of(least, tolerance), self.graph.arrays
        spans, steps = np.empty(len(self.graph), SPAN), np.empty(graph.edge_count[0], STEP)
        tables = self._machine, graph, self._nodes
        size, count = list_steps(*tables, self._new_query(), root, slack, spans, steps)
        return Candidates(spans[:size], steps[:count], slack)

    def add_up(
        self,
        questions: Questions,
        tolerance: float,
        rationality: float,
        grain: int,
        out: tuple[Floats, Floats],
        deadline: Deadline,
    ) -> None:
        """Fill in the logarithms of the actions' terms, and of the states' totals."""
        roots = self._cover(questions.states, tolerance, deadline)
        # Rounded sums leave out what is not covered yet, so they do not outlast the call.
        if grain != 1 or self._grain != 1:
            self._nodes["sums"], self._tally["sums"] = 0, 0
        self._tally["root"], self._grain = 0, grain

        def count() -> int:
            settings = tolerance, rationality, grain
            counter = counts.Counter(self._sums, self._stack, self._tally, *settings)
            return counts.sum_candidates(
                self._machine, self.graph.arrays, self._nodes, counter, roots, *questions[1:], *out
            )

        def make_room() -> None:
            if self._tally["depth"][0] == len(self._stack):
                self._stack = enlarged(self._stack, next_capacity(len(self._stack)))
            else:
                self._sums = enlarged(self._sums, next_capacity(len(self._sums)))
            self._on_growth(self, deadline)

        run_kernel(count, make_room, deadline)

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
            self._known, self.work = len(self.graph), int(query.progress["work"][0])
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
