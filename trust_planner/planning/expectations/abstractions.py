"""Lower bounds on h from pattern databases, at rising levels of effort.

All models share the projections' graphs. Only the distances in them differ.
"""

import threading
from functools import cached_property
from math import prod, sqrt
from typing import NamedTuple

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.planning.expectations.patterns import Pattern, PatternChooser
from trust_planner.planning.expectations.projection import STEPS_PER_MOVE, Projection
from trust_planner.planning.kernels.abstraction import DIGIT, PATTERN, Heuristic
from trust_planner.planning.kernels.compiled import INFINITE, Flags
from trust_planner.planning.states.model_classes import ModelClass

PATTERN_LIMITS = (0, 2**11, 2**14, 2**17, 2**20, 2**22)
"""The most states of a pattern at each level. Level 0 has no patterns."""
_STEPS_PER_PATTERN = 300
_STEPS_PER_EDGE_USED = 0.12
_STEPS_PER_EDGE_BUILT = 2.5
BLIND = Heuristic(
    patterns=np.empty(0, PATTERN),
    digits=np.empty(0, DIGIT),
    digit_values=np.empty(0, np.int64),
    nodes=np.empty(0, np.int32),
    distances=np.empty(0, np.int64),
)


class _Level(NamedTuple):
    partitions: list[list[Projection]]
    """The distances of each one's projections add up to a lower bound."""
    heuristic: Heuristic
    """Without distances."""
    edges: int


class Abstractions:
    def __init__(self, everyone: ModelClass) -> None:
        self.table_count = 1
        """How many tables there are to use them."""
        self.nbytes = 0
        self._encoding = everyone.encoding
        self._everyone = everyone
        self._projections: dict[Pattern, Projection] = {}
        self._levels: dict[int, _Level] = {}
        self._partitions: dict[int, list[list[Pattern]]] = {}
        self._lock = threading.Lock()

    def next_level(self, level: int) -> int | None:
        """The lowest level above this one that has other patterns."""
        if level == 0:
            return 1
        for higher in range(level + 1, len(PATTERN_LIMITS)):
            if self._partitions_at(higher) != self._partitions_at(level):
                return higher
        return None

    def steps_to_leave(self, level: int) -> float:
        """No more than `steps_for` the next level, and known without choosing its patterns."""
        if level == 0 or level + 1 in self._partitions:
            return 0
        return _STEPS_PER_EDGE_USED * self._levels[level].edges + _STEPS_PER_PATTERN * 10

    def steps_for(self, level: int, below: int) -> float:
        """About how many steps of work it takes a table to move up to this level from below."""
        if level in self._levels:
            return _STEPS_PER_EDGE_USED * self._levels[level].edges
        sharing = sqrt(self.table_count)  # all tables gain, but only some will need it
        if level == 1:
            return STEPS_PER_MOVE * len(self._encoding.moves) / sharing
        edges = self._levels[below].edges * self._states_at(level) / self._states_at(below)
        edges = max(edges, self._states_at(level))
        return (_STEPS_PER_EDGE_USED + _STEPS_PER_EDGE_BUILT / sharing) * edges

    def heuristic(self, level: int, allowed: Flags, deadline: Deadline) -> Heuristic:
        """Saturated cost partitioning: each pattern of a sum takes only the costs that it needs."""
        if level == 0:
            return BLIND
        with self._lock:
            if level not in self._levels:
                self._levels[level] = self._build(level, deadline)
        partitions, heuristic, edges = self._levels[level]
        model_costs = np.where(allowed, self._encoding.packed_task.moves["cost"], INFINITE)
        distances = [BLIND.distances]
        for partition in partitions:
            costs = model_costs.copy()
            for projection in partition:
                deadline.check()
                distances.append(projection.distances(costs, spend=projection is not partition[-1]))
        deadline.spend(_STEPS_PER_PATTERN * len(distances) + _STEPS_PER_EDGE_USED * edges)
        return heuristic._replace(distances=np.concatenate(distances))

    @cached_property
    def _start(self) -> list[int]:
        return self._encoding.values_of(self._encoding.start) or []

    @cached_property
    def _useful_moves(self) -> list[int]:
        moves: list[int] = np.flatnonzero(self._everyone.allowed[:-1]).tolist()
        return moves

    @cached_property
    def _changers(self) -> list[list[int]]:
        """By variable: the moves that change it, of those that are useful in some model."""
        changers: list[list[int]] = [[] for _ in self._start]
        for number in self._useful_moves:
            for _, variable, _ in self._encoding.moves[number].changes:
                changers[variable].append(number)
        return changers

    @cached_property
    def _chooser(self) -> PatternChooser:
        moves = [self._encoding.moves[number] for number in self._useful_moves]
        return PatternChooser(self._encoding, moves, self._start)

    def _partitions_at(self, level: int) -> list[list[Pattern]]:
        if level not in self._partitions:
            self._partitions[level] = self._chooser.partitions(PATTERN_LIMITS[level])
        return self._partitions[level]

    def _states_at(self, level: int) -> int:
        patterns = (pattern for partition in self._partitions_at(level) for pattern in partition)
        return 1 + sum(prod(view.size for view in pattern) for pattern in patterns)

    def _projection(self, pattern: Pattern, deadline: Deadline) -> Projection:
        if pattern not in self._projections:
            moves = sorted({move for view in pattern for move in self._changers[view.variable]})
            projection = Projection(self._encoding, pattern, self._start, moves, deadline)
            self._projections[pattern] = projection
            self.nbytes += projection.nbytes
        return self._projections[pattern]

    def _build(self, level: int, deadline: Deadline) -> _Level:
        partitions = []
        patterns = []
        nodes = [BLIND.nodes]
        digits: list[tuple[int, ...]] = []
        digit_values: list[int] = []
        first_rank = 0
        first_distance = 0
        for partition in self._partitions_at(level):
            projections = [self._projection(pattern, deadline) for pattern in partition]
            for pattern, projection in zip(partition, projections, strict=True):
                for view, stride in zip(pattern, projection.strides, strict=True):
                    digits.append((*self._encoding.layout.places[view.variable], len(digit_values)))
                    digit_values += [stride * abstract for abstract in view.classes]
                ends_sum = pattern is partition[-1]
                patterns.append((len(digits), first_rank, first_distance, ends_sum))
                nodes.append(projection.nodes)
                first_rank += len(projection.nodes)
                first_distance += projection.size
            partitions.append(projections)
        heuristic = BLIND._replace(
            patterns=np.array(patterns, PATTERN),
            digits=np.array(digits, DIGIT),
            digit_values=np.array(digit_values, np.int64),
            nodes=np.concatenate(nodes),
        )
        edges = sum(
            len(projection.incoming) for partition in partitions for projection in partition
        )
        return _Level(partitions, heuristic, edges)
