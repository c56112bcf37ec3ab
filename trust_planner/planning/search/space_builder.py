"""Collecting the plan space: each model's candidates that the robot can carry out."""

from dataclasses import dataclass

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.planning.choices import SPACE_SHARE
from trust_planner.planning.expectations.backend import Backend
from trust_planner.planning.kernels import product
from trust_planner.planning.kernels.compiled import (
    DONE,
    INFINITE,
    Ints,
    Records,
    enlarged,
)
from trust_planner.planning.kernels.graph import SPAN
from trust_planner.planning.kernels.heap import enlarged_heap, new_heap
from trust_planner.planning.kernels.keyset import enlarged_keyset, new_keyset
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import StateGraph, next_capacity, run_kernel


@dataclass
class Part:
    """One class's candidates that the robot can carry out. Node 0 is the start."""

    model_class: int
    spans: Records
    steps: Records
    least_waste: int
    slack: int


class SpaceBuilder:
    """Joins each class's candidates with the robot's graph. It can pause and go on."""

    def __init__(self, encoding: Encoding, start: Ints) -> None:
        self.encoding, self.start = encoding, start
        self.robot = StateGraph.of(encoding, 0, useful=False)
        self.robot.add(start[None])
        self.longest = np.full(1, -1, np.int64)
        self.parts: list[Part] = []
        self._classes_done = self._nbytes = 0
        self._capacity = 64

    @property
    def nbytes(self) -> int:
        return self._nbytes + self.robot.nbytes

    def finish(self, backend: Backend, deadline: Deadline) -> None:
        classes = range(self._classes_done, self.encoding.classes)
        for candidates in backend.candidates(classes, self.start, deadline):
            if candidates is not None:
                self._add(candidates, deadline)
            self._classes_done += 1

    def _add(self, candidates: product.Candidates, deadline: Deadline) -> None:
        joined = self._join(candidates, deadline)
        more = np.full(len(self.robot) - len(self.longest), -1)
        self.longest = np.concatenate([self.longest, more])
        walk = product.new_walk(joined)
        while product.measure(joined, candidates.slack, walk, self.longest) != DONE:
            deadline.check()
        least, live = walk.least, walk.live
        if least[0] < INFINITE:
            numbers = np.cumsum(least < INFINITE) - 1
            spans = np.zeros(numbers[-1] + 1, SPAN)
            steps = np.empty(np.count_nonzero(live), product.MEMBER_STEP)
            deadline.check_memory(self.nbytes + 2 * steps.nbytes, SPACE_SHARE)
            product.compact(joined, least, live, numbers, spans, steps)
            self._nbytes += spans.nbytes + steps.nbytes
            waste = int(least[0])
            self.parts.append(
                Part(self._classes_done, spans, steps, waste, candidates.slack - waste)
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
                size = self._capacity = next_capacity(len(joined.pairs))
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
            return product.join(self.robot.machine, self.robot.arrays, candidates, joined)

        run_kernel(join, make_room, deadline)
        return joined
