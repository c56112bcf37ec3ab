"""Lower bounds on h at rising levels of effort. All models share the projections' graphs."""

import threading
from functools import cached_property
from itertools import product
from math import prod, sqrt

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.planning.choices import TABLES_SHARE
from trust_planner.planning.expectations.patterns import Pattern, PatternChooser
from trust_planner.planning.kernels.abstraction import (
    BUCKETS,
    DIGIT,
    LIST_ENTRY,
    PATTERN,
    REVERSED_EDGE,
    Heuristic,
    find_distances,
    find_needed_costs,
    reverse,
)
from trust_planner.planning.kernels.compiled import INFINITE, Flags, Ints
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.planning.states.packing import Change, Layout, Move, Test

# The most states of a pattern at each level. Level 0 has no patterns.
PATTERN_LIMITS = (0, 2**11, 2**14, 2**17, 2**20, 2**22)
# Measured, in edges of search.
_WORK_PER_MOVE = 200
_WORK_PER_PATTERN = 300
_WORK_PER_EDGE_USED = 0.12
_WORK_PER_EDGE_BUILT = 1.5
BLIND = Heuristic(*(np.empty(0, kind) for kind in (PATTERN, DIGIT, np.int64, np.int32, np.int64)))


class Projection:
    """The task seen through some variables alone. Moves that look alike share a label."""

    def __init__(self, source: "Abstractions", pattern: Pattern, deadline: Deadline) -> None:
        encoding = source.encoding
        self._views = pattern
        self._inner = {view.variable: index for index, view in enumerate(pattern)}
        layout = Layout([view.size for view in pattern], len(pattern))
        labels: dict[Move, int] = {}
        uses = []
        for number in sorted({n for view in pattern for n in source.changers[view.variable]}):
            deadline.spend(_WORK_PER_MOVE / 2)
            deadline.check()
            for label in self._labels(encoding.moves[number]):
                uses.append((number, labels.setdefault(label, len(labels))))
        packed_task, order = layout.pack_task(list(labels), (), ())
        self.moves, listed = np.array(uses, np.int64).reshape(-1, 2).T
        self.labels = np.argsort(order)[listed]
        self.label_count = len(labels)
        allowed = np.arange(len(labels) + 1) < len(labels)
        graph = StateGraph(packed_task, layout, allowed, allowed)
        graph.add(
            layout.pack([view.classes[source.start[view.variable]] for view in pattern])[None]
        )

        def make_room() -> None:
            deadline.check_memory(2 * graph.nbytes, TABLES_SHARE / 2)
            graph.make_room()

        graph.expand(np.empty(0, np.int64), make_room, deadline)
        self.size = len(graph)
        self.first = np.zeros(self.size + 2, np.int64)
        self.incoming = np.empty(graph.arrays.edge_count[0], REVERSED_EDGE)
        reverse(graph.arrays, self.first, self.incoming)
        values = [
            layout.values(graph.arrays.states.keys[: self.size], i) for i in range(len(pattern))
        ]
        self.strides = [prod(layout.sizes[:index]) for index in range(len(pattern))]
        self.nodes = np.full(prod(layout.sizes), -1, np.int32)
        self.nodes[sum(v * s for v, s in zip(values, self.strides, strict=True))] = range(self.size)
        self.at_goal = np.ones(self.size, np.bool_)
        for variable, value, negated in self._tests(encoding.goal):
            self.at_goal &= (values[variable] == value) != negated

    def distances(self, costs: Ints, *, spend: bool) -> Ints:
        """Least costs to the goal. With `spend`, takes what they need out of the moves' costs."""
        label_costs = np.full(self.label_count, INFINITE)
        np.minimum.at(label_costs, self.labels, costs[self.moves])
        distances = np.where(self.at_goal, 0, INFINITE)
        lists = np.empty(self.size + BUCKETS, LIST_ENTRY)
        find_distances(self.first, self.incoming, label_costs, distances, lists)
        if spend:
            needed = np.zeros_like(label_costs)
            spent = np.zeros_like(costs)
            find_needed_costs(self.first, self.incoming, distances, needed)
            np.maximum.at(spent, self.moves, needed[self.labels])
            costs -= np.where(costs < INFINITE, spent, 0)
        return distances

    def _tests(self, tests: tuple[Test, ...]) -> tuple[Test, ...]:
        """That a variable differs from a value says nothing of a class that has others too."""
        seen = []
        for variable, value, negated in tests:
            if (index := self._inner.get(variable)) is not None:
                view = self._views[index]
                if not negated or view.size == len(view.classes):
                    seen.append((index, view.classes[value], negated))
        return tuple(seen)

    def _labels(self, move: Move) -> list[Move]:
        """An effect whose condition is out of sight may or may not happen."""
        options: dict[int, list[Change | None]] = {}
        for tests, variable, value in move.changes:
            if (index := self._inner.get(variable)) is not None:
                change = (self._tests(tests), index, self._views[index].classes[value])
                options[variable] = [*options.get(variable, [None]), change] if tests else [change]
        tests = self._tests(move.tests)
        labels = []
        for choice in product(*(dict.fromkeys(own) for own in options.values())):
            if made := [change for change in choice if change]:
                conditions = tuple([test for change in made for test in change[0]])
                labels.append(Move(tests + conditions, tuple([((), *c[1:]) for c in made])))
        return labels


class Abstractions:
    def __init__(self, everyone: ModelClass) -> None:
        self.encoding = encoding = everyone.encoding
        self._everyone = everyone
        self.sharers = 1
        """How many tables there are to use them."""
        self.start = encoding.values_of(encoding.start) or []
        self._projections: dict[Pattern, Projection] = {}
        self._levels: dict[int, tuple[list[list[Projection]], Heuristic]] = {}
        self._partitions: dict[int, list[list[Pattern]]] = {}
        self._lock = threading.Lock()

    @cached_property
    def _useful(self) -> list[int]:
        return [int(number) for number in np.flatnonzero(self._everyone.allowed[:-1])]

    @cached_property
    def changers(self) -> list[list[int]]:
        """By variable: the moves that change it, of those that are useful in some model."""
        changers: list[list[int]] = [[] for _ in self.start]
        for number in self._useful:
            for _, variable, _ in self.encoding.moves[number].changes:
                changers[variable].append(number)
        return changers

    @cached_property
    def _chooser(self) -> PatternChooser:
        moves = [self.encoding.moves[number] for number in self._useful]
        return PatternChooser(self.encoding, moves, self.start)

    @property
    def nbytes(self) -> int:
        parts = list(self._projections.values())
        return sum(p.incoming.nbytes + p.first.nbytes + 2 * p.nodes.nbytes for p in parts)

    def work_for(self, level: int, below: int) -> float:
        """About how many edges of search take as long as moving up to this level from below."""
        if level in self._levels:
            return _WORK_PER_EDGE_USED * self._edges_at(level)
        sharing = sqrt(self.sharers)  # all classes gain, but only some will need it
        if level == 1:
            return _WORK_PER_MOVE * len(self.encoding.moves) / sharing
        edges = self._edges_at(below) * self._states_at(level) / self._states_at(below)
        edges = max(edges, self._states_at(level))
        return (_WORK_PER_EDGE_USED + _WORK_PER_EDGE_BUILT / sharing) * edges

    def _partitions_at(self, level: int) -> list[list[Pattern]]:
        if level not in self._partitions:
            self._partitions[level] = self._chooser.partitions(PATTERN_LIMITS[level])
        return self._partitions[level]

    def _states_at(self, level: int) -> int:
        patterns = (pattern for partition in self._partitions_at(level) for pattern in partition)
        return 1 + sum(prod(view.size for view in pattern) for pattern in patterns)

    def next_level(self, level: int) -> int | None:
        """The lowest level above this one that has other patterns."""
        if level == 0:
            return 1
        higher = range(level + 1, len(PATTERN_LIMITS))
        return next(
            (n for n in higher if self._partitions_at(n) != self._partitions_at(level)), None
        )

    def _edges_at(self, level: int) -> int:
        return sum(len(p.incoming) for partition in self._levels[level][0] for p in partition)

    def heuristic(self, level: int, allowed: Flags, deadline: Deadline) -> Heuristic:
        """Saturated cost partitioning: each pattern of a sum takes only the costs that it needs."""
        if level == 0:
            return BLIND
        with self._lock:
            if level not in self._levels:
                self._levels[level] = self._build(level, deadline)
        partitions, shared = self._levels[level]
        distances = [BLIND.distances]
        for partition in partitions:
            costs = np.where(allowed, self.encoding.packed_task.moves["cost"], INFINITE)
            for projection in partition:
                deadline.check()
                deadline.spend(_WORK_PER_PATTERN + _WORK_PER_EDGE_USED * len(projection.incoming))
                distances.append(projection.distances(costs, spend=projection is not partition[-1]))
        return shared._replace(distances=np.concatenate(distances))

    def _build(self, level: int, deadline: Deadline) -> tuple[list[list[Projection]], Heuristic]:
        partitions = []
        patterns = []
        nodes = [BLIND.nodes]
        digits: list[tuple[int, ...]] = []
        worths: list[int] = []
        ranks = distances = 0
        for partition in self._partitions_at(level):
            for pattern in partition:
                if pattern not in self._projections:
                    self._projections[pattern] = Projection(self, pattern, deadline)
                projection = self._projections[pattern]
                for view, stride in zip(pattern, projection.strides, strict=True):
                    digits.append((*self.encoding.layout.places[view.variable], len(worths)))
                    worths += (stride * one for one in view.classes)
                patterns.append((len(digits), ranks, distances, pattern is partition[-1]))
                nodes.append(projection.nodes)
                ranks = ranks + len(projection.nodes)
                distances = distances + projection.size
            partitions.append([self._projections[pattern] for pattern in partition])
        arrays = np.array(patterns, PATTERN), np.array(digits, DIGIT), np.array(worths, np.int64)
        return partitions, Heuristic(*arrays, np.concatenate(nodes), BLIND.distances)
