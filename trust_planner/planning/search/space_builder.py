"""Collecting the plan space: each model's candidates that the robot can carry out."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.choices import SPACE_SHARE
from trust_planner.planning.expectations.backend import Backend
from trust_planner.planning.kernels import prefixes, product
from trust_planner.planning.kernels.compiled import (
    DONE,
    INFINITE,
    Flags,
    Ints,
    Records,
    enlarged,
    ranges,
)
from trust_planner.planning.kernels.graph import GOAL, SPAN
from trust_planner.planning.kernels.heap import enlarged_heap, new_heap
from trust_planner.planning.kernels.keyset import enlarged_keyset, new_keyset
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import next_capacity, run_kernel
from trust_planner.planning.states.model_classes import ModelClass

_STEPS_PER_CLASS = 1000
_STEPS_PER_JOINT = 3

ListCandidates = Callable[
    [Ints, set[ModelClass], Deadline], Iterable[tuple[ModelClass, product.Candidates | None]]
]
"""As `Backend.candidates`."""


class SpaceGraph(NamedTuple):
    """State 0 is the start. Each class of models with candidates in the space has a cursor."""

    keys: Ints  # the packed states
    arrays: prefixes.SpaceArrays
    first_cursors: Records
    classes: list[ModelClass]  # by column of the cursors
    slacks: Ints  # by joined_class: the waste that its candidates may have


class _ClassCandidates(NamedTuple):
    """One class's candidates that the robot can carry out. Node 0 is the start."""

    models: ModelClass
    spans: Records
    steps: Records
    least_waste: int
    slack: int


class SpaceBuilder:
    """Joins each class's candidates with the robot's graph. It can pause and go on."""

    def __init__(
        self,
        encoding: Encoding,
        backend: Backend,
        start: Ints,
        candidates: ListCandidates | None = None,
    ) -> None:
        """`candidates` takes the place of the back end's, which are those of every model."""
        self._candidates = candidates or backend.candidates
        self.encoding = encoding
        self._start = start
        self.robot = backend.robot_graph(start)
        self.longest = np.full(1, -1, np.int64)
        self._classes: list[_ClassCandidates] = []
        self._done: set[ModelClass] = set()
        self._nbytes = 0
        self._capacity = 64

    @property
    def nbytes(self) -> int:
        return self._nbytes + self.robot.nbytes

    def finish(self, deadline: Deadline) -> SpaceGraph:
        for models, candidates in self._candidates(self._start, self._done, deadline):
            if candidates is not None:
                self._add(models, candidates, deadline)
            self._done.add(models)
        joined_classes = self._classes
        nodes = np.flatnonzero(self.longest >= 0)
        used = np.zeros(self.robot.arrays.edge_count[0], np.bool_)
        for joined_class in joined_classes:
            deadline.check()
            used[joined_class.steps["edge"]] = True
        states, edges, edge_numbers = self._on_plans(nodes, used, deadline)
        spans = np.empty(sum(len(joined_class.spans) for joined_class in joined_classes), SPAN)
        steps = np.empty(
            sum(len(joined_class.steps) for joined_class in joined_classes), product.CANDIDATE_STEP
        )
        classes = [joined_class.models for joined_class in joined_classes]
        slacks = np.array(
            [joined_class.slack + joined_class.least_waste for joined_class in joined_classes]
        )
        roots = []
        first = (0, 0)
        joined_classes.reverse()
        while joined_classes:  # each is let go as it is copied
            joined_class = joined_classes.pop()
            roots.append((first[0], joined_class.slack))
            product.append(
                (joined_class.spans, joined_class.steps), edge_numbers, first, (spans, steps)
            )
            first = first[0] + len(joined_class.spans), first[1] + len(joined_class.steps)
        keys = self.robot.arrays.states.keys[nodes]
        arrays = prefixes.SpaceArrays(states, edges, spans, steps, self._levels(keys, states))
        return SpaceGraph(keys, arrays, np.array(roots, prefixes.CURSOR), classes, slacks)

    def _on_plans(
        self, nodes: Ints, used: Flags, deadline: Deadline
    ) -> tuple[Records, Records, Ints]:
        """The robot's nodes and edges that are on some plan, numbered afresh."""
        robot = self.robot.arrays
        spans = robot.spans[nodes]
        applicable = spans["end"] - spans["first"]
        old = ranges(spans["first"], applicable)
        sources = np.repeat(np.arange(len(nodes)), applicable)[used[old]]
        old = old[used[old]]
        actions = self.encoding.packed_task.moves["action"][robot.edges["move"][old]]
        deadline.check()
        order = np.argsort(sources * len(self.encoding.actions) + actions, kind="stable")
        old = old[order]
        deadline.check()
        edges = np.empty(len(old), prefixes.EDGE)
        edges["action"] = actions[order]
        edges["cost"] = self.robot.costs(nodes[sources], robot.edges["move"][old])
        edges["target"] = (np.cumsum(self.longest >= 0) - 1)[robot.edges["target"][old]]
        deadline.check()
        numbers = np.empty(len(used), np.int64)
        numbers[old] = np.arange(len(old))
        states = np.empty(len(nodes), prefixes.STATE)
        degrees = np.bincount(sources, minlength=len(nodes))
        states["end"] = np.cumsum(degrees)
        states["first"] = states["end"] - degrees
        states["first_row"] = -1
        states["applicable"] = applicable
        states["most"] = self.longest[nodes]
        states["fewest"] = np.where(spans["first"] == GOAL, 0, states["most"] + 1)
        return states, edges, numbers

    def _levels(self, keys: Ints, states: Records) -> Floats:
        """Each state's monotone resources. Sets the states' `core` to a number for all the rest."""
        resources = [resource for resource in self.encoding.resources if resource.monotone]
        words = [self.encoding.layout.numbers[resource.term] for resource in resources]
        states["core"] = np.arange(len(keys))
        if resources:
            rest = np.delete(keys, words, axis=1)
            states["core"] = np.unique(rest, axis=0, return_inverse=True)[1].ravel()
        levels = keys.view(np.float64)[:, words] * [resource.sign for resource in resources]
        return np.nan_to_num(np.ascontiguousarray(levels), nan=-np.inf)

    def _add(self, models: ModelClass, candidates: product.Candidates, deadline: Deadline) -> None:
        deadline.spend(_STEPS_PER_CLASS)
        joined = self._join(candidates, deadline)
        more = np.full(len(self.robot) - len(self.longest), -1)
        self.longest = np.concatenate([self.longest, more])
        walk = product.new_walk(joined)
        while product.measure(joined, candidates.slack, walk, self.longest) != DONE:
            deadline.check()
        least = walk.least
        live = walk.live
        if least[0] < INFINITE:
            numbers = np.cumsum(least < INFINITE) - 1
            spans = np.zeros(numbers[-1] + 1, SPAN)
            steps = np.empty(np.count_nonzero(live), product.CANDIDATE_STEP)
            deadline.check_memory(self.nbytes + 2 * steps.nbytes, SPACE_SHARE)
            product.compact(joined, least, live, numbers, spans, steps)
            self._nbytes += spans.nbytes + steps.nbytes
            waste = int(least[0])
            self._classes.append(
                _ClassCandidates(models, spans, steps, waste, candidates.slack - waste)
            )

    def _join(self, candidates: product.Candidates, deadline: Deadline) -> product.Product:
        size = self._capacity
        joined = product.Product(
            new_keyset(size, 1),
            np.empty(size, product.PAIR),
            np.empty(4 * size, product.JOINT),
            np.zeros(1, np.int64),
            new_heap(size),
            np.full(len(self.encoding.actions), -1),
        )
        widest = int(np.max(candidates.spans["end"] - candidates.spans["first"]))

        def make_room() -> None:
            nonlocal joined
            deadline.check_memory(2 * (self.robot.nbytes + joined.joints.nbytes), SPACE_SHARE)
            if joined.keys.size[0] + widest >= len(joined.pairs):
                size = next_capacity(len(joined.pairs))
                self._capacity = size
                joined = joined._replace(
                    keys=enlarged_keyset(joined.keys, size),
                    pairs=enlarged(joined.pairs, size),
                    heap=enlarged_heap(joined.heap, size),
                )
            elif joined.joint_count[0] + widest > len(joined.joints):
                joints = enlarged(joined.joints, next_capacity(len(joined.joints)))
                joined = joined._replace(joints=joints)
            else:
                self.robot.make_room()

        def join() -> int:
            joints_before = int(joined.joint_count[0])
            status = product.join(self.robot.packed_task, self.robot.arrays, candidates, joined)
            deadline.spend(_STEPS_PER_JOINT * (int(joined.joint_count[0]) - joints_before))
            return status

        run_kernel(join, make_room, deadline)
        return joined


def one_plan(keys: Ints, actions: Sequence[int], applicable: Sequence[int]) -> SpaceGraph:
    """The space of a given plan alone, whatever it is like. Its steps cost nothing here."""
    count = len(actions)
    numbers = np.arange(count + 1)
    left = np.arange(count, -1, -1)
    states = np.zeros(count + 1, prefixes.STATE)
    spans = np.zeros(count + 1, SPAN)
    for records in (states, spans):
        records["first"] = numbers
        records["end"] = np.minimum(numbers + 1, count)
    states["first_row"] = -1
    states["core"] = numbers
    states["applicable"] = [*applicable, 1]
    states["fewest"] = left
    states["most"] = left
    edges = np.zeros(count, prefixes.EDGE)
    steps = np.zeros(count, product.CANDIDATE_STEP)
    edges["action"] = actions
    steps["edge"] = numbers[:-1]
    edges["target"] = numbers[1:]
    steps["target"] = numbers[1:]
    arrays = prefixes.SpaceArrays(states, edges, spans, steps, np.empty((count + 1, 0)))
    return SpaceGraph(keys, arrays, np.zeros(1, prefixes.CURSOR), [], np.zeros(1, np.int64))
