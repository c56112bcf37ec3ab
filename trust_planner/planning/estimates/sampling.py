"""Drawing models, and finding what each of them expects in some states."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trust_planner.belief.by_model import Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.choices import TABLES_SHARE, THREADS
from trust_planner.planning.estimates.relaxed_graph import RelaxedGraph
from trust_planner.planning.expectations.backend import ActionsByState, applicable_actions
from trust_planner.planning.kernels import rounded_counts
from trust_planner.planning.kernels.compiled import DONE, INFINITE, Flags, Ints
from trust_planner.planning.kernels.labels import Labels, find_least_costs
from trust_planner.planning.states.model_classes import bits_of
from trust_planner.scenario.grounding.model_sets import ALL, NONE, ModelSet

MOST_SAMPLES = 4096
_FEW_FEATURES = 24
# Into how many cells the slack is divided. The finest is taken whose sums, for all of the usual
# number of samples together, are no more than these.
_SLACK_CELLS = (4096, 256, 16)
_USUAL_SAMPLES = 512
_MOST_FINE_SUMS = 400_000
_STEPS_PER_SAMPLE = 600  # the Python around the kernels
_STEPS_PER_SUM = 3


class _Scratch(NamedTuple):
    labels: Labels | None
    memo: rounded_counts.Memo


class Samples:
    """The robot's model comes first; of few features, each that lacks one; then random ones.

    The *roots* are the states in which each sample's L is known.
    """

    def __init__(
        self,
        graph: RelaxedGraph,
        states: Ints,
        chances: Floats,
        tolerance: float,
        rationality: float,
        deadline: Deadline,
    ) -> None:
        """`chances` are those of knowing each feature, and β is per whole unit of cost."""
        self._graph = graph
        self._everyone = graph.relaxation.everyone
        self._tolerance = tolerance
        self._rationality = rationality
        self.features = _features_of(graph)
        """The numbers of those that the samples differ in."""
        self._knows = _draw(chances[self.features])
        columns = dict(zip(self.features, self._knows.T, strict=True))
        self._in_sets = _in_sets(self._everyone.encoding.model_sets, columns, len(self._knows))
        self.roots = applicable_actions(self._everyone.by_rules, states)
        self._values = np.empty((len(self._knows), len(self.roots.actions)), np.float32)
        self._roots_by_node: dict[int, list[tuple[int, Floats]]] = defaultdict(list)
        self._note_roots(states, 0)
        self.count = 0
        self._steps = 0
        self._resolution = self._finest_affordable_resolution(deadline)
        self.draw(1, deadline)

    @property
    def knows(self) -> Flags:
        """By sample and feature."""
        return self._knows[: self.count]

    @property
    def are_all_drawn(self) -> bool:
        return self.count == len(self._knows)

    @property
    def are_all_models(self) -> bool:
        return self.count == 1 << len(self.features)

    @property
    def steps_per_sample(self) -> float:
        return self._steps / self.count

    def likelihoods(self, root: int) -> Floats:
        """L by sample, and by action of the root."""
        first, end = self.roots.first[root : root + 2]
        return self._values[: self.count, first:end].astype(np.float64)

    def draw(self, count: int, deadline: Deadline) -> None:
        """Go on to this many samples."""
        new = range(self.count, min(count, len(self._knows)))
        self._steps += self._evaluate_all(new, self.roots, self._values, deadline)
        self.count += len(new)

    def roots_for(self, states: Ints, deadline: Deadline) -> list[int]:
        """A root for each state, with the same facts and nearly the same levels."""
        found = self._nearest_roots(states)
        missing = [index for index, root in enumerate(found) if root is None]
        if missing:
            self._add_roots(np.unique(states[missing], axis=0), deadline)
            found = self._nearest_roots(states)
        return [root for root in found if root is not None]

    def _nearest_roots(self, states: Ints) -> list[int | None]:
        roots: list[int | None] = []
        for node, levels in zip(*self._graph.locate(states), strict=True):
            distances = [
                (np.abs((other - levels) / self._resolution.level_widths).max(initial=0), root)
                for root, other in self._roots_by_node[node]
            ]
            distance, root = min(distances, default=(np.inf, 0))
            roots.append(root if distance < 1 else None)
        return roots

    def _add_roots(self, states: Ints, deadline: Deadline) -> None:
        new = applicable_actions(self._everyone.by_rules, states)
        values = np.empty((len(self._knows), len(new.actions)), np.float32)
        self._evaluate_all(range(self.count), new, values, deadline)
        self._note_roots(states, len(self.roots.states))
        self._values = np.hstack([self._values, values])
        self.roots = ActionsByState(
            np.vstack([self.roots.states, new.states]),
            np.append(self.roots.first, self.roots.first[-1] + new.first[1:]),
            np.append(self.roots.actions, new.actions),
        )

    def _note_roots(self, states: Ints, first: int) -> None:
        nodes, levels = self._graph.locate(states)
        if nodes.min(initial=0) < 0:
            raise LookupError("a state lies outside the graph of its estimate")
        for index, node in enumerate(nodes.tolist()):
            self._roots_by_node[node].append((first + index, levels[index]))

    def _finest_affordable_resolution(self, deadline: Deadline) -> rounded_counts.Resolution:
        """Judged by the robot's model, and by the one that knows least."""
        costs = self._graph.arrays.arcs["cost"]
        loop_cost = int(costs.min(where=costs > 0, initial=2**58)) * 3 // 2
        level_ranges = np.maximum(self._graph.level_ranges, 1.0)
        affordable = _MOST_FINE_SUMS // min(len(self._knows), _USUAL_SAMPLES)
        scratch = _Scratch(None, self._new_memo(min(affordable, 2**16), deadline))
        pilots = {0, int(self._knows.sum(axis=1).argmin())}
        for cells in _SLACK_CELLS:
            resolution = rounded_counts.Resolution(cells, loop_cost, level_ranges / (cells // 4))
            if cells == _SLACK_CELLS[-1] or len(self.roots.states) > affordable // 4:
                continue
            roots = self._located(self._graph, self.roots)
            results = (
                self._evaluate(pilot, self.roots, roots, resolution, scratch, deadline)
                for pilot in pilots
            )
            if all(likelihoods is not None for likelihoods, _ in results):
                break
        return resolution

    def _evaluate_all(
        self,
        samples: Sequence[int],
        asked: ActionsByState,
        values: NDArray[np.float32],
        deadline: Deadline,
    ) -> int:
        """Fill these rows of `values`, on a few threads. Returns the steps that it took."""
        roots = self._located(self._graph, asked)
        # Only the clock stops the threads, so which samples there are never depends on a race.
        shared = replace(deadline, work_limit=np.inf)

        def evaluate_share(share: Sequence[int]) -> int:
            scratch = _Scratch(None, self._new_memo(4096, shared))
            steps = 0
            for sample in share:
                likelihoods = None
                while likelihoods is None:
                    shared.check()
                    likelihoods, labels = self._evaluate(
                        sample, asked, roots, self._resolution, scratch, shared
                    )
                    memo = scratch.memo
                    if likelihoods is None:
                        memo = self._new_memo(4 * len(memo.sums), shared)
                    scratch = _Scratch(labels, memo)
                values[sample] = likelihoods
                sums = int(memo.keys.size[0])
                steps += _STEPS_PER_SAMPLE + int(labels.work[0]) + _STEPS_PER_SUM * sums
            return steps

        shares = [samples[first::THREADS] for first in range(min(THREADS, len(samples)))]
        if len(shares) < 2:
            steps = evaluate_share(samples)
        else:
            with ThreadPoolExecutor(len(shares)) as pool:
                try:
                    steps = sum(pool.map(evaluate_share, shares))
                finally:
                    shared.time_limit = 0  # after an error or Ctrl-C, the other threads stop too
        deadline.spend(steps)
        return steps

    def _evaluate(
        self,
        sample: int,
        asked: ActionsByState,
        roots: rounded_counts.Roots,
        resolution: rounded_counts.Resolution,
        scratch: _Scratch,
        deadline: Deadline,
    ) -> tuple[Floats | None, Labels]:
        """A sample's L, or None if the memo is too small; and its labels, for scratch."""
        graph = self._graph.with_rules_of(self._in_sets[sample], asked.states, deadline)
        if graph is not self._graph:
            roots = self._located(graph, asked)
        in_sets = self._in_sets[sample]
        margins = resolution.level_widths / 25
        labels = scratch.labels

        def likelihoods_with(allowed: Flags) -> Floats | None:
            nonlocal labels
            labels = graph.find_labels(allowed, deadline, margins, labels)
            model = self._model(allowed)
            values = np.empty(len(asked.actions))
            status = rounded_counts.sum_rounded(
                graph.arrays, labels, roots, model, resolution, scratch.memo, values
            )
            return values if status == DONE else None

        allowed = self._everyone.allowed_in(in_sets)
        likelihoods = likelihoods_with(allowed)
        assert labels
        if likelihoods is None or not graph.relaxation.assumes_a_way:
            return likelihoods, labels
        least_costs = np.empty(len(roots.nodes), np.int64)
        find_least_costs(labels, roots.nodes, roots.levels, least_costs)
        is_stuck = np.repeat(least_costs == INFINITE, np.diff(asked.first))
        if not is_stuck.any():
            return likelihoods, labels
        encoding = self._everyone.encoding
        has_action = np.zeros(len(encoding.actions), np.bool_)
        has_action[encoding.move_actions[:-1][in_sets[encoding.move_model_sets[:-1]]]] = True
        is_lacked = np.append(~has_action[encoding.move_actions[:-1]], False)
        robots = self._everyone.robot.allowed
        having = in_sets[encoding.move_model_sets]
        assumed = likelihoods_with(allowed | (robots & (is_lacked | having)))
        if assumed is None:
            return None, labels
        return np.where(is_stuck, assumed * has_action[asked.actions], likelihoods), labels

    def _model(self, allowed: Flags) -> rounded_counts.SampledModel:
        resources = self._graph.relaxation.resources
        bounds = np.array([resource.ample_level(allowed) for resource in resources]).reshape(-1, 2)
        return rounded_counts.SampledModel(
            allowed,
            np.zeros_like(allowed),
            self._everyone.encoding.move_actions,
            self._tolerance,
            self._rationality,
            bounds[:, 0].copy(),
            bounds[:, 1].copy(),
        )

    def _located(self, graph: RelaxedGraph, asked: ActionsByState) -> rounded_counts.Roots:
        nodes, levels = graph.locate(asked.states)
        return rounded_counts.Roots(nodes, levels, asked.first, asked.actions)

    def _new_memo(self, capacity: int, deadline: Deadline) -> rounded_counts.Memo:
        resources = len(self._graph.relaxation.resources)
        deadline.check_memory(THREADS * capacity * (40 + 2 * resources), TABLES_SHARE / 2)
        return rounded_counts.new_memo(capacity, resources)


def _features_of(graph: RelaxedGraph) -> list[int]:
    """All that change the task. Of very many, only those that change an arc, a rule or the goal."""
    encoding = graph.relaxation.encoding
    features = graph.relaxation.everyone.features_of()
    if len(features) > _FEW_FEATURES:
        moves = np.append(np.unique(graph.arrays.arcs["move"]), len(encoding.moves))
        model_sets = {*encoding.move_model_sets[moves].tolist(), *encoding.rule_model_sets}
        features = graph.relaxation.everyone.features_of(model_sets)
    return [bit.bit_length() - 1 for bit in bits_of(sum(features))]


def _draw(chances: Floats) -> Flags:
    """People learn, so the samples reach from what they know now to knowing nearly everything."""
    count = len(chances)
    random = np.random.default_rng(0)
    learned = random.random((MOST_SAMPLES, 1))
    chances = np.clip(chances + learned * (1 - chances), 0.15, 0.92)
    groups = [np.ones((1, count), np.bool_)]
    if count <= _FEW_FEATURES:
        groups.append(~np.eye(count, dtype=np.bool_))
    groups.append(random.random((MOST_SAMPLES, count)) < chances)
    if 2**count <= MOST_SAMPLES:
        groups.append(np.arange(2**count)[:, None] >> np.arange(count) & 1 == 1)
    knows = np.vstack(groups)
    # Repeats are found sooner among bytes. The further column keeps a row from being empty.
    rows = np.packbits(np.column_stack([knows, np.ones(len(knows), np.bool_)]), axis=1)
    _, firsts = np.unique(rows.view(f"V{rows.shape[1]}").ravel(), return_index=True)
    return knows[np.sort(firsts)[:MOST_SAMPLES]]


def _in_sets(model_sets: list[ModelSet], knows: dict[int, Flags], count: int) -> Flags:
    """By sample and model set. A feature that is not sampled counts as known."""
    found = {ALL: np.ones(count, np.bool_), NONE: np.zeros(count, np.bool_)}

    def are_in(models: ModelSet) -> Flags:
        if models not in found:
            column = knows.get(models.bit, found[ALL])
            found[models] = np.where(column, are_in(models.aware), are_in(models.unaware))
        return found[models]

    return np.column_stack([are_in(models) for models in model_sets])
