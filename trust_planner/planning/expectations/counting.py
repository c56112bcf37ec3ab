"""The counting back end: a table for each class of models, kept within the memory limit."""

import copy
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.deadline import STEPS_PER_SECOND, Deadline
from trust_planner.planning.choices import THREADS
from trust_planner.planning.expectations.backend import ActionsByState
from trust_planner.planning.expectations.exact import (
    ClassJob,
    DisagreementError,
    ExactBackend,
    Result,
)
from trust_planner.planning.expectations.table import Table
from trust_planner.planning.expectations.table_cache import TableCache
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.kernels.product import Candidates
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.scenario.grounding.model_sets import ROBOT

# A shorter job is mostly Python, which threads cannot share.
_STEPS_WORTH_A_THREAD = 0.0005 * STEPS_PER_SECOND
_STEPS_WORTH_A_POOL = 0.003 * STEPS_PER_SECOND
_CHEAP_LIKELIHOODS = 20_000  # states times classes
_HARD_LEVEL = 2  # of pattern databases: a task that needs these has no cheap likelihoods
_MOST_FEATURES_SHARING = 6


class Counting(ExactBackend):
    name = "counting"

    @cached_property
    def _tables(self) -> TableCache:
        return TableCache(self._everyone)

    @property
    def eager_below(self) -> float:
        return _CHEAP_LIKELIHOODS / len(self.classes) if self._tables.level < _HARD_LEVEL else 0

    @property
    def nbytes(self) -> int:
        return self._tables.nbytes

    def least_costs(self, states: Ints, deadline: Deadline) -> Ints:
        with self._tables.table(self._robot, deadline) as table:
            return table.least_costs(states, deadline)

    def cheapest(self, model: int, state: Ints, deadline: Deadline) -> list[int] | None:
        """The model's class has a table already, and a plan of moves that all of it has will do."""
        wider = next(models for models in self.classes if models.has(model))
        if model != ROBOT and wider.parent and not wider.features_in_rules:
            actions = self._cheapest_in(wider, state, deadline)
            partly_allowed = self.encoding.move_actions[wider.partly_allowed]
            if actions is None or not np.isin(actions, partly_allowed).any():
                return actions
        return super().cheapest(model, state, deadline)

    def plans_within(
        self, models: ModelClass, state: Ints, tolerance: float, deadline: Deadline
    ) -> Candidates | None:
        """For one model, with a tolerance of the caller's."""
        with self._tables.table(models, deadline) as table:
            return table.candidates(table.cover(state[None], tolerance, deadline), tolerance)

    def _cheapest_candidates(
        self, models: ModelClass, state: Ints, deadline: Deadline
    ) -> Candidates | None:
        return self.plans_within(models, state, 1.0, deadline)

    def _candidates(self, models: ModelClass, start: Ints, deadline: Deadline) -> Candidates | None:
        def list_them(table: Table, roots: Ints) -> Candidates | None:
            return table.candidates(roots, self._tolerance)

        return self._with_table(models, start[None], list_them, deadline)

    def _sums(self, models: ModelClass, asked: ActionsByState, deadline: Deadline) -> Floats:
        def add_up(table: Table, roots: Ints) -> Floats:
            return table.add_up(roots, asked, self._tolerance, self.rationality, deadline)

        return self._with_table(models, asked.states, add_up, deadline)

    def _with_table(
        self,
        models: ModelClass,
        states: Ints,
        job: Callable[[Table, Ints], Result],
        deadline: Deadline,
    ) -> Result:
        """Do a job on the class's table once it covers the states, if its models agree there."""
        if features := models.features_in_rules:
            raise DisagreementError(features)
        likely_classes = 1 << min(self._split_on.bit_count(), _MOST_FEATURES_SHARING)
        self._tables.expect(max(len(self.classes), likely_classes))
        with self._tables.table(models, deadline) as table:
            roots = table.cover(states, self._tolerance, deadline)
            partial_moves = table.partial_moves(roots, self._tolerance)
            if partial_moves is None:
                return job(table, roots)
        self._tables.drop(models)
        raise DisagreementError(models.features_behind(partial_moves))

    def _map(
        self, job: ClassJob[Result], classes: list[ModelClass], deadline: Deadline
    ) -> Iterator[Result]:
        """In this thread while that is quick, then on a few threads."""
        waiting = deque(classes)
        saving = 0.0
        while waiting and (saving < _STEPS_WORTH_A_POOL or THREADS == 1 or len(waiting) == 1):
            steps_before = deadline.steps
            result = job(waiting.popleft(), deadline)
            saving = max(0.0, saving + deadline.steps - steps_before - _STEPS_WORTH_A_THREAD)
            yield result
        if not waiting:
            return
        shared = copy.copy(deadline)
        running: deque[Future[Result]] = deque()
        with ThreadPoolExecutor(THREADS) as pool:
            try:
                for models in waiting:
                    running.append(pool.submit(job, models, shared))
                    if len(running) > 2 * THREADS:
                        yield running.popleft().result()
                while running:
                    yield running.popleft().result()
            finally:
                shared.time_limit = 0  # after an error or Ctrl-C, the other threads stop too
