"""Every model's moves in one graph: all of it where that fits, and else what lies near a plan."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from trust_planner.belief.by_model import Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.choices import TABLES_SHARE
from trust_planner.planning.estimates.relaxation import NO_LEVEL, ResourceRelaxation
from trust_planner.planning.kernels import labels
from trust_planner.planning.kernels.compiled import DONE, Flags, Ints, Records
from trust_planner.planning.kernels.graph import SPAN, UNEXPANDED
from trust_planner.planning.kernels.heap import new_heap
from trust_planner.planning.kernels.keyset import find_numbers

_USUAL_DEGREE = 8  # where nodes have more arcs than this, the graph gets fewer nodes
_KEPT_VARIANTS = 8
_STEPS_PER_ARC = 3  # to find it, copy it and sort it


class Extent(NamedTuple):
    """Which part of the state space a graph covers."""

    seeds: Ints
    """Packed states. The graph grows outward from them, breadth first."""
    plan: Sequence[int]
    """Moves that change what these change most often, as driving does, count as no distance."""
    most_nodes: int


class RelaxedGraph:
    """Its nodes are states without their resources. The derived facts are the robot's."""

    def __init__(
        self,
        relaxation: ResourceRelaxation,
        extent: Extent,
        deadline: Deadline,
        in_sets: Flags | None = None,
    ) -> None:
        self.relaxation = relaxation
        self._extent = extent
        self._in_sets = relaxation.robot.in_sets if in_sets is None else in_sets
        self._graph = relaxation.graph_of_everyone(self._in_sets)
        self.is_whole = self._grow(deadline)
        self.cores = self._graph.arrays.states.keys[: len(self._graph)]
        self.arrays = self._as_arrays(deadline)
        self._label_capacity = (2 + 4 * len(relaxation.resources)) * len(self.cores) + 64
        self._variants = LRUCache[bytes, RelaxedGraph](_KEPT_VARIANTS)
        self._lock = threading.Lock()
        deadline.spend(_STEPS_PER_ARC * len(self.arrays.arcs))

    def with_rules_of(self, in_sets: Flags, states: Ints, deadline: Deadline) -> "RelaxedGraph":
        """The graph, with these states, of a model in these sets, which may derive other facts."""
        rule_sets = self.relaxation.encoding.packed_task.rules["model_set"]
        key = in_sets[rule_sets].tobytes()
        if key == self._in_sets[rule_sets].tobytes():
            return self
        with self._lock:
            variant = self._variants.get(key)
            if variant is None or not variant.holds(states):
                extent = self._extent._replace(seeds=np.vstack([self._extent.seeds, states]))
                variant = RelaxedGraph(self.relaxation, extent, deadline, in_sets)
                self._variants[key] = variant
            variant.allow_for(np.array([self.arrays.lowest, self.arrays.highest]))
        return variant

    def locate(self, states: Ints) -> tuple[Ints, Floats]:
        """Each state's node, or -1, and its levels."""
        cores, levels = self.relaxation.split(states)
        nodes = np.empty(len(states), np.int64)
        find_numbers(self._graph.arrays.states, cores, nodes)
        return nodes, levels

    def holds(self, states: Ints) -> bool:
        return bool(self.locate(states)[0].min(initial=0) >= 0)

    def allow_for(self, levels: Floats) -> bool:
        """Widen the bounds on levels to those of some starts. Returns whether labels are stale."""
        lowest = self.arrays.lowest
        highest = self.arrays.highest
        is_outside = bool(((levels < lowest) | (levels > highest)).any())
        np.minimum(lowest, levels.min(axis=0, where=levels > NO_LEVEL, initial=np.inf), out=lowest)
        np.maximum(highest, levels.max(axis=0), out=highest)
        return is_outside

    @property
    def level_ranges(self) -> Floats:
        """By resource: how far its highest level lies above its lowest; 0 if that has no end."""
        return np.nan_to_num(self.arrays.highest - self.arrays.lowest, posinf=0)

    def find_labels(
        self,
        allowed: Flags,
        deadline: Deadline,
        margins: Floats | None = None,
        scratch: labels.Labels | None = None,
    ) -> labels.Labels:
        """For the model that has these moves. Labels that are no longer needed can be `scratch`."""
        if margins is None:
            margins = np.zeros(len(self.relaxation.resources))
        found = scratch
        if found is None or len(found.lists) != len(self.cores):
            found = self.new_labels(deadline)
        while labels.find_labels(self.arrays, allowed, found, margins) != DONE:
            found = self.new_labels(deadline, too_few=found)
        return found

    def new_labels(self, deadline: Deadline, too_few: labels.Labels | None = None) -> labels.Labels:
        if too_few:
            self._label_capacity = max(self._label_capacity, 2 * len(too_few.labels))
        capacity = self._label_capacity
        resources = len(self.relaxation.resources)
        deadline.check()
        deadline.check_memory(capacity * (48 + 8 * resources), TABLES_SHARE / 4)
        return labels.Labels(
            np.empty(len(self.cores), labels.LABEL_LIST),
            np.empty(capacity, labels.LABEL),
            np.empty((capacity, resources)),
            new_heap(capacity),
            np.zeros(1, np.int64),
        )

    def _grow(self, deadline: Deadline) -> bool:
        """Expand nodes, the nearest first. Returns whether none is left."""
        graph = self._graph
        seeds, plan, most_nodes = self._extent
        is_no_distance = self._moves_like(plan)

        def make_room() -> None:
            deadline.check_memory(8 * graph.nbytes, TABLES_SHARE)
            graph.make_room()

        frontier = np.unique(graph.add(self.relaxation.split(seeds)[0]))
        expanded = 0
        room = most_nodes
        while len(frontier) and expanded < room:
            deadline.check()
            frontier = frontier[: max(len(seeds), room - expanded)]
            graph.expand(frontier, make_room, deadline)
            expanded += len(frontier)
            degree = graph.arrays.edge_count[0] / expanded
            room = int(most_nodes * _USUAL_DEGREE / max(_USUAL_DEGREE, degree))
            edges, _ = graph.edges_of(frontier)
            is_unexpanded = graph.arrays.spans["first"][: len(graph)] == UNEXPANDED
            near = np.unique(edges["target"][is_no_distance[edges["move"]]]).astype(np.int64)
            frontier = near[is_unexpanded[near]]
            if not len(frontier):
                frontier = np.flatnonzero(is_unexpanded)
        return not len(frontier)

    def _moves_like(self, plan: Sequence[int]) -> Flags:
        """By move: whether it changes only the variable that the plan changes most often."""
        moves = self.relaxation.encoding.moves
        changed = [variable for move in plan for _, variable, _ in moves[move].changes]
        if not changed:
            return np.ones(len(moves), np.bool_)
        usual = np.bincount(changed).argmax()
        return np.array([all(change[1] == usual for change in move.changes) for move in moves])

    def _as_arrays(self, deadline: Deadline) -> labels.ArcArrays:
        relaxation = self.relaxation
        encoding = relaxation.encoding
        nodes = np.arange(len(self.cores))
        edges, degrees = self._graph.edges_of(nodes)
        spans = np.empty(len(nodes), SPAN)
        spans["end"] = np.cumsum(degrees)
        spans["first"] = spans["end"] - degrees
        sources = np.repeat(nodes, degrees)
        # In the order of the alphabet, so that the first cheapest way on is the first there too.
        edges = edges[np.lexsort((encoding.move_actions[edges["move"]], sources))]
        facts = self.cores[:, : encoding.layout.fact_words]
        arcs = np.empty(len(edges), labels.ARC)
        arcs["source"] = sources
        arcs["target"] = edges["target"]
        arcs["move"] = edges["move"]
        arcs["cost"] = self._graph.costs(sources, edges["move"])
        arcs["changes_facts"] = (facts[sources] != facts[edges["target"]]).any(axis=1)
        goal_move = len(encoding.moves)
        source_cores = self.cores[np.append(sources, 0)] if relaxation.resources else self.cores
        uses = relaxation.uses(np.append(edges["move"], goal_move), source_cores)
        incoming = np.argsort(arcs["target"], kind="stable")
        return labels.ArcArrays(
            spans,
            arcs,
            uses,
            np.searchsorted(arcs["target"][incoming], np.arange(len(nodes) + 1)),
            incoming,
            np.flatnonzero(relaxation.are_goals(self.cores, self._in_sets, deadline)),
            _lowest_levels(uses),
            _highest_levels(uses),
            bool((arcs["cost"] == 0).any()),
        )


def _lowest_levels(uses: Records) -> Floats:
    """By resource: the lowest level that a move with a need leaves."""
    left = np.where(uses["least"] > -np.inf, uses["least"] + np.minimum(uses["change"], 0), np.inf)
    lowest: Floats = np.nan_to_num(left.min(axis=0), posinf=0) - 1e-6
    return lowest


def _highest_levels(uses: Records) -> Floats:
    """By resource: the highest level that a refill gives."""
    before = np.where(uses["change"] > 0, uses["most"], -np.inf)
    after = np.where(uses["keeps"], before, 0) + uses["change"]
    highest: Floats = after.max(axis=0)
    return highest
