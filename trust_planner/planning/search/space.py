"""The plan space from one start, as graphs, with L for the states that the search has reached."""

from collections.abc import Iterable, Sequence

import numpy as np

from trust_planner.belief.by_model import ByModel, Floats, projection
from trust_planner.belief.learning import where_unexpected
from trust_planner.deadline import Deadline
from trust_planner.planning.choices import SEARCH_SHARE, SPACE_SHARE
from trust_planner.planning.expectations.backend import ActionsByState, Backend
from trust_planner.planning.expectations.cache import ExpectationCache
from trust_planner.planning.expectations.exact import TooManyFeaturesError
from trust_planner.planning.kernels import bisimulation, prefixes, watchers
from trust_planner.planning.kernels.compiled import INFINITE, Ints, Records, enlarged, ranges
from trust_planner.planning.search.space_builder import SpaceGraph

_FEW_STATES = 64


class PlanSpace:
    """State 0 is the start. There is at least one plan."""

    rows: Floats
    """L(m, s, a), with a row for each edge of an evaluated state and a column for each model."""
    reluctances: Floats
    """By row and model too. Without proof it has no columns."""
    features: tuple[str, ...]
    """Those that the models of the rows differ in. More may come as states are evaluated."""
    peaks: Floats
    """By edge: no belief can give the step a higher score."""

    def __init__(
        self,
        graph: SpaceGraph,
        actions: Sequence[str],
        backend: Backend,
        cache: ExpectationCache,
        with_proof: bool,
    ) -> None:
        self.graph = graph
        self._actions = actions
        self._backend = backend
        self._cache = cache
        self.keys = graph.keys
        self.arrays = graph.arrays
        states = graph.arrays.states
        prefixes.find_fewest_steps(self.arrays)
        lengths = np.maximum(states["most"] - states["fewest"] + 1, 0)
        states["first_future"] = np.cumsum(lengths) - lengths
        self.future_count = int(lengths.sum())
        self.features = backend.features
        self._with_proof = with_proof
        self.reluctances = np.empty((0, 2 ** len(self.features) * with_proof))
        self.rows = np.empty((0, 2 ** len(self.features)))
        self.row_count = 0
        self.peaks = np.ones(len(self.arrays.edges))
        self._gains = np.empty((0, len(self.features)))
        self._futures: tuple[tuple[int, float], Records] | None = None
        self.bisimulation: Ints | None = None
        """The last result of `find_bisimulation` without marks."""

    @property
    def nbytes(self) -> int:
        return sum(
            array.nbytes
            for array in (*self.arrays, self.keys, self.rows, self.reluctances, self.peaks)
        )

    @property
    def starts_at_goal(self) -> bool:
        return bool(self.arrays.states[0]["fewest"] == 0)

    @property
    def gains(self) -> Floats:
        """By row and feature: the most that knowing the feature adds to L."""
        if (known := len(self._gains)) < self.row_count:
            self._gains = enlarged(self._gains, self.row_count)
            watchers.find_gains(self.rows[known : self.row_count], self._gains[known:])
        return self._gains

    def widen(self, more: Iterable[str]) -> None:
        """Tell the models apart by these features too."""
        wanted = {*self.features, *more}
        if len(wanted) == len(self.features):
            return
        if len(wanted) > self._backend.most_together:
            raise TooManyFeaturesError
        features = tuple(name for name in self._cache.names if name in wanted)
        models = projection(features, self.features)
        self.rows = self.rows[: self.row_count].take(models, axis=1)
        if self._with_proof:
            self.reluctances = self.reluctances[: self.row_count].take(models, axis=1)
        self.features = features
        self._gains = np.empty((0, len(features)))

    def unevaluated(self, numbers: Ints) -> Ints:
        return numbers[self.arrays.states["first_row"][numbers] < 0]

    def evaluate(self, numbers: Ints, deadline: Deadline) -> None:
        """Compute L for the edges of these states, unless it is known."""
        numbers = self.unevaluated(numbers)
        if not len(numbers):
            return
        numbers = np.unique(numbers)
        states = self.arrays.states[numbers]
        degrees = states["end"] - states["first"]
        edges = ranges(states["first"], degrees)
        first = np.concatenate([[0], np.cumsum(degrees)])
        end = self.row_count + len(edges)
        row_bytes = 8 * self.rows.shape[1]
        deadline.check_memory(self.nbytes + 4 * len(edges) * row_bytes, SPACE_SHARE)
        actions = self.arrays.edges["action"][edges].astype(np.int64)
        names = (self._actions[action] if action >= 0 else "" for action in actions)
        reluctances = list(map(self._cache.reluctance, names)) if self._with_proof else []
        self.widen(name for table in reluctances if table for name in table.features)
        values = self._likelihoods(ActionsByState(self.keys[numbers], first, actions), deadline)
        if end > len(self.rows):
            self.rows = enlarged(self.rows, min(len(self.peaks), end * 3 // 2))
        self.rows[self.row_count : end] = values
        if self._with_proof:
            self.reluctances = enlarged(self.reluctances, len(self.rows))
            for row, reluctance in enumerate(reluctances, self.row_count):
                self.reluctances[row] = 0
                if reluctance is not None:
                    likelihood = ByModel(self.features, self.rows[row])
                    against = where_unexpected(reluctance, likelihood)
                    self.reluctances[row] = against.over(self.features)
        else:
            self.reluctances = np.empty((end, 0))
        self.peaks[edges] = values.max(axis=1)
        self.arrays.states["first_row"][numbers] = self.row_count + first[:-1]
        self.row_count = end

    def _likelihoods(self, asked: ActionsByState, deadline: Deadline) -> Floats:
        """L by edge and model. A few states go through the cache, which keeps them for scoring
        and for searches from other starts."""
        is_batch = len(asked.states) > _FEW_STATES and not self._backend.is_stepwise
        if is_batch and asked.actions.min(initial=0) >= 0:
            tables = [self._backend.likelihoods(asked, deadline).by_action]
        else:
            tables = []
            names = [*self._actions, ""]
            for index, entry in enumerate(self._cache.of(list(asked.states), deadline)):
                state_actions = asked.actions[asked.first[index] : asked.first[index + 1]]
                tables += (entry.expectations.of(names[action]) for action in state_actions)
        self.widen(name for table in tables for name in table.features)
        columns = [table.over(self.features) for table in tables]
        return np.column_stack([np.empty((self.rows.shape[1], 0)), *columns]).T

    def futures(self, peaks: Floats, charge: float, deadline: Deadline) -> Records:
        """What is at best still to be gained, from each state in each number of steps."""
        key = self.row_count, charge
        if peaks is self.peaks and self._futures is not None and self._futures[0] == key:
            return self._futures[1]
        self._futures = None
        deadline.check_memory(self.future_count * prefixes.FUTURE.itemsize, SEARCH_SHARE)
        futures = np.empty(self.future_count, prefixes.FUTURE)
        for steps in range(self.arrays.states["most"].max() + 1):
            deadline.check()
            prefixes.bound_futures(self.arrays, peaks, charge, steps, futures)
        if peaks is self.peaks:
            self._futures = key, futures
        return futures

    def ceiling(self, objective: prefixes.Objective, deadline: Deadline) -> float:
        """No plan has a higher objective, whatever the belief."""
        futures = self.futures(self.peaks, objective.charge, deadline)
        return prefixes.bound_from_start(self.arrays, futures, objective)

    def find_bisimulation(self, marks: Ints, deadline: Deadline) -> Ints:
        """By node of the candidates: equal numbers for equal futures, as with twin parcels."""
        if self.bisimulation is not None and not marks.any():
            return self.bisimulation
        states = self.arrays.states
        spans = self.arrays.candidate_spans
        self.evaluate(np.arange(len(states)), deadline)
        labels = np.empty(len(self.peaks), np.int64)
        rows = self.rows[: self.row_count]
        rows = np.hstack([rows, self.reluctances[: len(rows)]]) if self._with_proof else rows
        bisimulation.label_edges(states, self.arrays.edges, rows.view(np.int64), marks, labels)
        blocks = np.zeros(len(spans), np.int64)
        refined = np.empty(len(spans), np.int64)
        for _ in range(states["most"].max() + 1):
            deadline.check()
            bisimulation.refine(spans, self.arrays.candidate_steps, labels, blocks, refined)
            blocks, refined = refined, blocks
        if not marks.any():
            self.bisimulation = blocks
        return blocks

    def nearest(self, limit: int) -> list[int]:
        """States that are not goals, breadth first from the start."""
        states = self.arrays.states
        targets = self.arrays.edges["target"]
        found = [0] if states[0]["fewest"] else []
        seen = {0}
        for number in found:
            if len(found) >= limit:
                break
            for target in targets[states[number]["first"] : states[number]["end"]].tolist():
                if target not in seen and states[target]["fewest"]:
                    seen.add(target)
                    found.append(target)
        return found[:limit]

    def wastes(self, actions: list[int]) -> Ints:
        """By class: what the plan costs above its least; INFINITE if it is no candidate."""
        cursors = self.graph.first_cursors.copy()
        state = 0
        for action in actions:
            state = prefixes.follow(self.arrays, state, action, cursors)
            if state < 0:
                break
        is_candidate = (cursors["slack"] >= 0) & (
            state >= 0 and self.arrays.states[state]["fewest"] == 0
        )
        return np.where(is_candidate, self.graph.slacks - cursors["slack"], INFINITE)
