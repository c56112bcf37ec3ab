"""The counting back end: a table for each class of models, kept within the memory budget."""

import copy
import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from trust_planner.deadline import Deadline
from trust_planner.planning.expectations.backend import (
    Likelihoods,
    Questions,
    Sums,
    likelihoods_of,
    no_sums,
)
from trust_planner.planning.expectations.table import Table
from trust_planner.planning.expectations.table_cache import TableCache
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.kernels.product import Candidates
from trust_planner.planning.states.encoding import Encoding

_THREADS = min(4, os.cpu_count() or 1)
_SECONDS_WORTH_A_THREAD = 0.002
_CHEAP_LIKELIHOODS = 20_000

_Result = TypeVar("_Result")


class Counting:
    name = "counting"

    def __init__(self, encoding: Encoding, tolerance: float, rationality: float) -> None:
        self._encoding, self._tables = encoding, TableCache(encoding)
        self._tolerance, self._rationality = tolerance, rationality / encoding.scale
        self._grain = 1

    @property
    def eager_below(self) -> float:
        if self._grain > 1:
            return math.inf  # rounded sums do not outlast a call
        return _CHEAP_LIKELIHOODS if self._tables.level < 2 else 0

    def rounded(self, grain: int) -> "Counting":
        """A back end on the same tables that rounds wastes, both ways, to multiples of `grain`."""
        twin = copy.copy(self)
        twin._grain = grain
        return twin

    def cheapest_only(self) -> "Counting":
        """A back end on the same tables for people who expect none but the cheapest plans."""
        twin = copy.copy(self)
        twin._tolerance = 1.0
        return twin

    def least_costs(self, states: Ints, deadline: Deadline) -> Ints:
        with self._tables.table(0, deadline) as table:
            return table.least_costs(states, deadline)

    def candidates(
        self, classes: Iterable[int], start: Ints, deadline: Deadline
    ) -> Iterator[Candidates | None]:
        return self._each(
            classes, lambda _, table, own: table.candidates(start, self._tolerance, own), deadline
        )

    def likelihoods(self, questions: Questions, deadline: Deadline) -> Likelihoods:
        fewer = self._sums(questions, self._grain, deadline)
        more = None if self._grain == 1 else self._sums(questions, -self._grain, deadline)
        return likelihoods_of(questions, fewer, more)

    def _sums(self, questions: Questions, grain: int, deadline: Deadline) -> Sums:
        sums = no_sums(questions, self._encoding.classes)

        def add_up(model_class: int, table: Table, own: Deadline) -> None:
            out = sums.terms[:, model_class], sums.totals[:, model_class]
            table.add_up(questions, self._tolerance, self._rationality, grain, out, own)

        deque(self._each(range(self._encoding.classes), add_up, deadline), maxlen=0)
        return sums

    def _each(
        self,
        classes: Iterable[int],
        job: Callable[[int, Table, Deadline], _Result],
        deadline: Deadline,
    ) -> Iterator[_Result]:
        """Do the job for each class: here while that is quick, then on a few threads."""
        waiting = iter(classes)
        for model_class in waiting:
            began = time.perf_counter()
            result = self._use(model_class, job, deadline)
            slow = time.perf_counter() - began > _SECONDS_WORTH_A_THREAD
            yield result
            if slow and _THREADS > 1:
                break
        else:
            return
        shared = copy.copy(deadline)
        running: deque[Future[_Result]] = deque()
        with ThreadPoolExecutor(_THREADS) as pool:
            try:
                for model_class in waiting:
                    running.append(pool.submit(self._use, model_class, job, shared))
                    if len(running) > 2 * _THREADS:
                        yield running.popleft().result()
                while running:
                    yield running.popleft().result()
            finally:
                shared.time_limit = 0  # after an error or Ctrl-C, the other threads stop too

    def _use(
        self, model_class: int, job: Callable[[int, Table, Deadline], _Result], deadline: Deadline
    ) -> _Result:
        with self._tables.table(model_class, deadline) as table:
            return job(model_class, table, deadline)
