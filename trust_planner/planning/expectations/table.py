"""All that counting has learned of one class of models: its graph, h, and sums."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.expectations.abstractions import Abstractions
from trust_planner.planning.expectations.backend import ActionsByState
from trust_planner.planning.kernels import counts, distances
from trust_planner.planning.kernels.agreement import PartialMoves, find_partial_moves
from trust_planner.planning.kernels.candidates import slack_of
from trust_planner.planning.kernels.compiled import DONE, FULL, INFINITE, Flags, Ints, enlarged
from trust_planner.planning.kernels.graph import SPAN
from trust_planner.planning.kernels.heap import ABSENT, enlarged_heap, new_heap
from trust_planner.planning.kernels.listing import list_steps
from trust_planner.planning.kernels.product import STEP, Candidates
from trust_planner.planning.states.graph import StateGraph, next_capacity, run_kernel
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.planning.states.unread import ReducedTask

# The Python around the kernels, in steps of work.
_STEPS_PER_TABLE = 1500
_STEPS_PER_QUERY = 800
_STEPS_PER_SUM = 4


class TableSetup(NamedTuple):
    task: ReducedTask
    abstractions: Abstractions
    level: int
    """Of the pattern databases to begin with."""
    capacity: int
    on_growth: Callable[["Table", Deadline], None]
    """Called whenever the table takes more memory."""


class Table:
    def __init__(self, models: ModelClass, setup: TableSetup, deadline: Deadline) -> None:
        encoding = models.encoding
        self._task, self._mask = setup.task
        self._abstractions = setup.abstractions
        self._on_growth = setup.on_growth
        self.graph = StateGraph(
            self._task, encoding.layout, models.allowed, models.in_sets, capacity=setup.capacity
        )
        self.level = setup.level
        self._heuristic = self._abstractions.heuristic(self.level, models.allowed, deadline)
        self._nodes = np.empty(self.graph.capacity, distances.NODE)
        self._estimated_nodes = 0
        self._search_work = 0
        self._sums = np.empty(self.graph.capacity, counts.SUM)
        self._stack = np.empty(64, counts.FRAME)
        self._tally = np.zeros(1, counts.TALLY)
        self._partly_allowed = models.partly_allowed
        self._has_partial_moves = bool(models.partly_allowed.any())
        self._partial_on_plans = np.zeros(len(models.allowed), np.bool_)
        self._checked_slacks = np.empty(0, np.int64)
        self._saturating = [
            (resource, *resource.ample_level(models.allowed))
            for resource in encoding.resources
            if resource.saturates and resource.is_wide
        ]
        self._number_words = encoding.layout.numbers
        deadline.spend(_STEPS_PER_TABLE)

    @property
    def nbytes(self) -> int:
        arrays = (self._nodes, self._sums, self._stack, self._checked_slacks)
        distances = self._heuristic.distances.nbytes
        return self.graph.nbytes + distances + sum(array.nbytes for array in arrays)

    def least_costs(self, states: Ints, deadline: Deadline) -> Ints:
        roots = self.cover(states, 1.0, deadline)
        return self._nodes["h"][roots]

    def cover(self, states: Ints, tolerance: float, deadline: Deadline) -> Ints:
        """Find the candidate plans from each state, and return its node.

        A resource that is enough for all of them counts as endless, so its levels share a node.
        """
        states = states & self._mask
        if not self._saturating:
            return self._cover(states, tolerance, deadline)
        endless = states.copy()
        for resource, _, _ in self._saturating:
            endless.view(np.float64)[:, self._number_words[resource.term]] = resource.sign * np.inf
        roots = self._cover(endless, 1.0, deadline)
        dearest = self._nodes["h"][roots] * tolerance * (1 + 1e-8)
        is_enough = np.ones(len(states), np.bool_)
        for resource, floor, rate in self._saturating:
            levels = resource.sign * states.view(np.float64)[:, self._number_words[resource.term]]
            is_enough &= levels >= floor + rate * (dearest + 1)
        is_enough |= dearest >= INFINITE  # what an endless resource cannot reach, none can
        return self._cover(np.where(is_enough[:, None], endless, states), tolerance, deadline)

    def partial_moves(self, roots: Ints, tolerance: float) -> Flags | None:
        """By move: whether only some of the models have it, and it is on a plan that counts.

        None if there is no such move.
        """
        if not self._has_partial_moves:
            return None
        unchecked = np.full(len(self.graph) - len(self._checked_slacks), -1)
        self._checked_slacks = np.append(self._checked_slacks, unchecked)
        heap = new_heap(len(self.graph))
        heap.places.fill(ABSENT)
        search = PartialMoves(
            self._partly_allowed, self._partial_on_plans, self._checked_slacks, heap
        )
        find_partial_moves(self._task, self.graph.arrays, self._nodes, search, roots, tolerance)
        return self._partial_on_plans if self._partial_on_plans.any() else None

    def candidates(self, roots: Ints, tolerance: float) -> Candidates | None:
        """From the one root."""
        root = int(roots[0])
        least = int(self._nodes["h"][root])
        if least == INFINITE:
            return None
        slack = slack_of(least, tolerance)
        graph = self.graph.arrays
        spans = np.empty(len(self.graph), SPAN)
        steps = np.empty(graph.edge_count[0], STEP)
        node_count, step_count = list_steps(
            self._task, graph, self._nodes, self._new_query(), root, slack, spans, steps
        )
        return Candidates(spans[:node_count], steps[:step_count], slack)

    def add_up(
        self,
        roots: Ints,
        asked: ActionsByState,
        tolerance: float,
        rationality: float,
        deadline: Deadline,
    ) -> Floats:
        """The logarithms of the actions' terms, then those of the states' totals."""
        logs = np.full(len(asked.actions) + len(roots), -np.inf)
        terms = counts.Terms(roots, asked.first, asked.actions, logs)
        self._tally["root"] = 0

        def count() -> int:
            memo = counts.SumMemo(self._sums, self._stack, self._tally, tolerance, rationality)
            status = counts.sum_candidates(self._task, self.graph.arrays, self._nodes, memo, terms)
            deadline.spend(_STEPS_PER_SUM * int(self._tally["work"][0]))
            return status

        def make_room() -> None:
            if self._tally["depth"][0] == len(self._stack):
                self._stack = enlarged(self._stack, next_capacity(len(self._stack)))
            else:
                self._sums = enlarged(self._sums, next_capacity(len(self._sums)))
            self._on_growth(self, deadline)

        run_kernel(count, make_room, deadline)
        return logs

    def _cover(self, states: Ints, tolerance: float, deadline: Deadline) -> Ints:
        deadline.spend(_STEPS_PER_QUERY)
        roots = self.graph.add(states)
        if len(self._nodes) < self.graph.capacity:
            self._nodes = enlarged(self._nodes, self.graph.capacity)
            self._on_growth(self, deadline)
        query = self._new_query()
        while True:
            status = distances.cover(
                self._task, self.graph.arrays, self._nodes, self._heuristic, query, roots, tolerance
            )
            self._estimated_nodes = len(self.graph)
            work = int(query.progress["work"][0])
            deadline.spend(work - self._search_work)
            self._search_work = work
            if status == DONE:
                return roots
            deadline.check()
            if self._improve_heuristic(deadline):
                query.progress["visits"] = 0  # the open list is out of order, so it starts again
            elif status == FULL:
                query = self._make_room(query)
            self._on_growth(self, deadline)

    def _new_query(self) -> distances.Query:
        progress = (0, 0, 0, self._estimated_nodes, self._search_work)
        return distances.Query(
            np.empty(len(self._nodes), distances.VISIT),
            np.empty(len(self.graph.arrays.edges), distances.LINK),
            new_heap(len(self._nodes)),
            np.array([progress], distances.PROGRESS),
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

    def _improve_heuristic(self, deadline: Deadline) -> bool:
        """Go up a level once the search has cost as much as that will. Returns whether it did."""
        if self._abstractions.steps_to_leave(self.level) > self._search_work:
            return False
        level = self._abstractions.next_level(self.level)
        if level is None or self._abstractions.steps_for(level, self.level) > self._search_work:
            return False
        graph = self.graph.arrays
        self._heuristic = self._abstractions.heuristic(level, graph.allowed, deadline)
        self.level = level
        distances.estimate_nodes(graph, self._nodes, self._heuristic, 0, self._estimated_nodes)
        return True
