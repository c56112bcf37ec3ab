"""One pattern database: the task seen through some of its variables alone."""

from collections.abc import Iterable
from itertools import product
from math import prod

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.planning.choices import TABLES_SHARE
from trust_planner.planning.expectations.patterns import Pattern
from trust_planner.planning.kernels.abstraction import (
    BUCKETS,
    LIST_ENTRY,
    REVERSED_EDGE,
    find_distances,
    find_needed_costs,
    reverse,
)
from trust_planner.planning.kernels.compiled import INFINITE, Ints
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.packing import Change, Layout, Move, Test

STEPS_PER_MOVE = 40
_MOVES_BETWEEN_CHECKS = 1024


class Projection:
    """Moves that look alike in it share a *label*."""

    def __init__(
        self,
        encoding: Encoding,
        pattern: Pattern,
        start: list[int],
        moves: Iterable[int],
        deadline: Deadline,
    ) -> None:
        """`start` has each variable's value, and `moves` are those that change the pattern."""
        self._projected_tests = _projected_tests(pattern)
        self._projected_changes: dict[Change, Change] = {
            ((), view.variable, value): ((), index, abstract)
            for index, view in enumerate(pattern)
            for value, abstract in enumerate(view.classes)
        }
        labels: dict[Move, int] = {}
        move_numbers = []
        label_numbers = []
        for count, number in enumerate(moves):
            if count % _MOVES_BETWEEN_CHECKS == 0:
                deadline.check()
            for label in self._labels_of(encoding.moves[number]):
                move_numbers.append(number)
                label_numbers.append(labels.setdefault(label, len(labels)))
        deadline.spend(STEPS_PER_MOVE * len(move_numbers))
        layout = Layout([view.size for view in pattern], len(pattern))
        packed_task, order = layout.pack_task(list(labels), (), ())
        self._moves = np.array(move_numbers, np.int64)
        self._labels = np.argsort(order)[np.array(label_numbers, np.int64)]
        self._label_count = len(labels)
        all_but_goal = np.arange(len(labels) + 1) < len(labels)
        capacity = min(prod(layout.sizes) + 1, 2**14)
        graph = StateGraph(packed_task, layout, all_but_goal, all_but_goal, capacity=capacity)
        graph.add(layout.pack([view.classes[start[view.variable]] for view in pattern])[None])
        _expand_whole(graph, deadline)
        self.size = len(graph)
        self.first_incoming = np.zeros(self.size + 2, np.int64)
        self.incoming = np.empty(graph.arrays.edge_count[0], REVERSED_EDGE)
        reverse(graph.arrays, self.first_incoming, self.incoming)
        states = graph.arrays.states.keys[: self.size]
        values = [layout.values(states, index) for index in range(len(pattern))]
        self.strides = [prod(layout.sizes[:index]) for index in range(len(pattern))]
        ranks = sum(column * stride for column, stride in zip(values, self.strides, strict=True))
        self.nodes = np.full(prod(layout.sizes), -1, np.int32)
        """By rank of an abstract state: its node, or -1 if it cannot be reached."""
        self.nodes[ranks] = np.arange(self.size)
        at_goal = np.ones(self.size, np.bool_)
        for variable, value, negated in self._tests(encoding.goal):
            at_goal &= (values[variable] == value) != negated
        self._first_distances = np.where(at_goal, 0, INFINITE)

    @property
    def nbytes(self) -> int:
        return self.incoming.nbytes + self.first_incoming.nbytes + 2 * self.nodes.nbytes

    def distances(self, costs: Ints, *, spend: bool) -> Ints:
        """Least costs to the goal. With `spend`, takes what they need out of the moves' costs."""
        label_costs = np.full(self._label_count, INFINITE)
        np.minimum.at(label_costs, self._labels, costs[self._moves])
        distances = self._first_distances.copy()
        lists = np.empty(self.size + BUCKETS, LIST_ENTRY)
        find_distances(self.first_incoming, self.incoming, label_costs, distances, lists)
        if spend:
            needed = np.zeros(self._label_count, np.int64)
            spent = np.zeros(len(costs), np.int64)
            find_needed_costs(self.first_incoming, self.incoming, distances, needed)
            np.maximum.at(spent, self._moves, needed[self._labels])
            np.subtract(costs, spent, out=costs, where=costs < INFINITE)
        return distances

    def _tests(self, tests: tuple[Test, ...]) -> tuple[Test, ...]:
        return tuple(filter(None, map(self._projected_tests.get, tests)))

    def _labels_of(self, move: Move) -> list[Move]:
        """An effect whose condition is out of sight may or may not happen."""
        tests = self._tests(move.tests)
        if not any(change[0] for change in move.changes):
            return [
                Move(tests, tuple(filter(None, map(self._projected_changes.get, move.changes))))
            ]
        outcomes: dict[int, list[Change | None]] = {}
        for condition, variable, value in move.changes:
            if projected := self._projected_changes.get(((), variable, value)):
                others = outcomes.get(variable, [None]) if condition else []
                outcomes[variable] = [*others, (self._tests(condition), *projected[1:])]
        labels = []
        for choice in product(*(dict.fromkeys(options) for options in outcomes.values())):
            if changes := [change for change in choice if change]:
                conditions = tuple(test for change in changes for test in change[0])
                certain = tuple(((), variable, value) for _, variable, value in changes)
                labels.append(Move(tests + conditions, certain))
        return labels


def _projected_tests(pattern: Pattern) -> dict[Test, Test]:
    """That a variable differs from a value says nothing of a class that has others too."""
    tests: dict[Test, Test] = {}
    for index, view in enumerate(pattern):
        for value, abstract in enumerate(view.classes):
            tests[view.variable, value, False] = (index, abstract, False)
            if view.size == len(view.classes):
                tests[view.variable, value, True] = (index, abstract, True)
    return tests


def _expand_whole(graph: StateGraph, deadline: Deadline) -> None:
    def make_room() -> None:
        deadline.check_memory(2 * graph.nbytes, TABLES_SHARE / 2)
        graph.make_room()

    graph.expand(np.empty(0, np.int64), make_room, deadline)
