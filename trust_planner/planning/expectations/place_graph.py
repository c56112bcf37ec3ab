"""L on a leg whose moves only change the robot's place and use up resources, as most do.

The graph of the places is then small, and one kernel splits the classes of models on it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trust_planner.belief.by_model import MAX_ON_A_LEG, ByModel, Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.choices import TABLES_SHARE
from trust_planner.planning.estimates.relaxation import ResourceRelaxation
from trust_planner.planning.estimates.relaxed_graph import Extent, RelaxedGraph
from trust_planner.planning.expectations.exact import TooManyFeaturesError
from trust_planner.planning.expectations.move_sets import MoveSets
from trust_planner.planning.kernels import class_splitting, rounded_counts
from trust_planner.planning.kernels.agreement import find_influence
from trust_planner.planning.kernels.class_splitting import MODEL_CLASS, LegTask, Splitting
from trust_planner.planning.kernels.compiled import INFINITE, Ints, Records, enlarged
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.graph import run_kernel
from trust_planner.planning.states.model_classes import ModelClass, bits_of
from trust_planner.scenario.grounding.model_sets import ALL
from trust_planner.scenario.grounding.numbers import Sum

_MOST_FEATURES = 62  # the bits of a kernel's word
_MOST_CLASSES = 2**14
_FIRST_CAPACITY = 256
_AMPLE_LEVEL = 1e200
_FINEST_LEVEL = 1e-11  # as a share of the level: states hold about so many digits of it


class _Settled(NamedTuple):
    """Classes that leave no model out, with their L in one state, and that as a table."""

    classes: Records
    likelihoods: Floats
    table: ByModel


def is_place_graph(encoding: Encoding) -> bool:
    """Whether no step of a plan can be needless, and no resource is ever gained."""
    resources = [resource for resource in encoding.resources if resource.is_wide]
    if encoding.layout.stored != 1 or encoding.inferences or not encoding.moves:
        return False
    if {resource.term for resource in resources} != encoding.layout.numbers.keys():
        return False
    for resource in resources:
        gains = (
            assigns or isinstance(amount, Sum) or amount > 0
            for amount, assigns in resource.changes.values()
        )
        if any(gains) or resource.caps or not resource.saturates:
            return False
    for move in encoding.moves:
        needs_a_place = any(variable == 0 and not negated for variable, _, negated in move.tests)
        has_one_change = [condition for condition, _, _ in move.changes] == [()]
        if not (needs_a_place and has_one_change and move.cost > 0):
            return False
    features = 0
    for models in encoding.model_sets:
        features |= models.features
    is_common_goal = encoding.model_sets[encoding.goal_model_set] is ALL
    return is_common_goal and features.bit_count() <= _MOST_FEATURES


class PlaceGraph:
    """A model that knows no way is given the robot's moves, as `assumed_way.py` describes."""

    def __init__(
        self, everyone: ModelClass, names: Sequence[str], tolerance: float, rationality: float
    ) -> None:
        """β is per whole unit of cost."""
        encoding = everyone.encoding
        self._relaxation = ResourceRelaxation(everyone, assumes_a_way=True)
        self._graph: RelaxedGraph | None = None
        move_sets = MoveSets(encoding)
        self._names = [names[feature] for feature in move_sets.features]
        self._set_nodes, self._move_sets, self._ample_move_sets = move_sets.as_arrays()
        resources = self._relaxation.resources
        every_move = np.ones(len(encoding.moves) + 1, np.bool_)
        bounds = np.array([resource.ample_level(every_move) for resource in resources])
        floors, rates = bounds.reshape(-1, 2).T.copy()
        self._model = rounded_counts.SampledModel(
            every_move, ~every_move, encoding.move_actions, tolerance, rationality, floors, rates
        )
        self._memo = rounded_counts.new_memo(_FIRST_CAPACITY, len(resources))
        self._when_ample: dict[bytes, _Settled] = {}
        self.nbytes = 0

    def table(self, state: Ints, actions: Ints, deadline: Deadline) -> ByModel:
        """L for these actions, over the features that change it."""
        graph = self._graph_with(state, deadline)
        nodes, levels = graph.locate(state[None])
        root = rounded_counts.Roots(nodes, levels, np.array([0, len(actions)]), actions)
        ample = self._ample(root, deadline)
        costs = ample.classes["h"]
        dearest = costs[:, None] * self._model.tolerance * (1 + 1e-8) + 1
        is_short = (levels < self._model.floors + self._model.rates * dearest).any(axis=1)
        is_short &= costs < INFINITE
        if not is_short.any():
            return ample.table
        classes, likelihoods = self._split(root, ample.classes[is_short], deadline)
        return self._as_table(
            np.concatenate([ample.classes[~is_short], classes]),
            np.concatenate([ample.likelihoods[~is_short], likelihoods]),
        )

    def _ample(self, root: rounded_counts.Roots, deadline: Deadline) -> _Settled:
        """With resources that are enough for any plan. It serves every later visit to the place."""
        key = root.nodes.tobytes() + root.actions.tobytes()
        if key not in self._when_ample:
            endless = root._replace(levels=np.full_like(root.levels, _AMPLE_LEVEL))
            classes, likelihoods = self._split(endless, np.zeros(1, MODEL_CLASS), deadline)
            table = self._as_table(classes, likelihoods)
            self._when_ample[key] = _Settled(classes, likelihoods, table)
            self.nbytes += classes.nbytes + likelihoods.nbytes + table.values.nbytes
        return self._when_ample[key]

    def _graph_with(self, state: Ints, deadline: Deadline) -> RelaxedGraph:
        if self._graph is None or not self._graph.holds(state[None]):
            extent = Extent(state[None], (), INFINITE // 16)
            graph = RelaxedGraph(self._relaxation, extent, deadline)
            # The deadline may end either call, and the next request needs both or neither.
            self._labels = graph.new_labels(deadline)
            self._graph = graph
            self._when_ample.clear()
            self.nbytes = 0
        return self._graph

    def _split(
        self, root: rounded_counts.Roots, classes: Records, deadline: Deadline
    ) -> tuple[Records, Floats]:
        """The parts of these classes that each agree, and their L."""
        graph = self._graph
        assert graph
        task = self._task_at(graph, root.levels[0])
        splitting = Splitting(
            enlarged(classes, len(classes) + len(self._names) + 1),
            np.empty(_FIRST_CAPACITY, MODEL_CLASS),
            np.empty((_FIRST_CAPACITY, len(root.actions))),
            np.zeros(1, class_splitting.SPLITTING_PROGRESS),
        )
        progress = splitting.progress[0]
        progress["waiting"] = len(classes)

        def go_on() -> int:
            status = class_splitting.split_classes(task, root, self._labels, self._memo, splitting)
            deadline.spend(int(progress["work"]))
            return status

        def make_room() -> None:
            nonlocal splitting
            if progress["too_small"] == class_splitting.LABELS:
                self._labels = graph.new_labels(deadline, too_few=self._labels)
            elif progress["too_small"] == class_splitting.MEMO:
                capacity = 4 * len(self._memo.sums)
                deadline.check_memory(48 * capacity, TABLES_SHARE / 2)
                self._memo = rounded_counts.new_memo(capacity, root.levels.shape[1])
            elif len(splitting.settled) >= _MOST_CLASSES:
                raise TooManyFeaturesError
            else:
                capacity = 4 * len(splitting.settled)
                splitting = splitting._replace(
                    settled=enlarged(splitting.settled, capacity),
                    likelihoods=enlarged(splitting.likelihoods, capacity),
                )

        run_kernel(go_on, make_room, deadline)
        count = progress["settled"]
        return splitting.settled[:count].copy(), splitting.likelihoods[:count].copy()

    def _task_at(self, graph: RelaxedGraph, levels: Floats) -> LegTask:
        is_ample = bool((levels == _AMPLE_LEVEL).all())
        level_widths = _FINEST_LEVEL * np.maximum(np.abs(levels), 1e-6)
        return LegTask(
            graph.arrays._replace(lowest=np.full_like(levels, -np.inf), highest=levels),
            self._set_nodes,
            self._ample_move_sets if is_ample else self._move_sets,
            self._model,
            rounded_counts.Resolution(INFINITE, 1, level_widths),
            np.full_like(levels, _AMPLE_LEVEL if is_ample else 0.0),
        )

    def _as_table(self, classes: Records, likelihoods: Floats) -> ByModel:
        known = np.ascontiguousarray(classes["known"])
        unknown = np.ascontiguousarray(classes["unknown"])
        features = bits_of(find_influence(known, unknown, likelihoods, 0))
        if len(features) > MAX_ON_A_LEG:
            raise TooManyFeaturesError
        values = np.empty((2 ** len(features), likelihoods.shape[1]))
        class_splitting.fill_table(classes, likelihoods, np.array(features, np.int64), values)
        values.flags.writeable = False  # it is kept, and users get it
        return ByModel(tuple(self._names[bit.bit_length() - 1] for bit in features), values)
