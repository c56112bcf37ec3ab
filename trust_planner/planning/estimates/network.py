"""Every model's moves in one graph: all of it where that fits, and else what lies near a plan."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.choices import TABLES_SHARE
from trust_planner.planning.estimates.relaxation import Relaxation
from trust_planner.planning.kernels import labels
from trust_planner.planning.kernels.compiled import DONE, INFINITE, Flags, Ints, Records, ranges
from trust_planner.planning.kernels.distances import slack_of
from trust_planner.planning.kernels.graph import GOAL, UNEXPANDED
from trust_planner.planning.kernels.heap import new_heap
from trust_planner.planning.kernels.keyset import find_numbers

_USUAL_LINKS = 8  # of a node; where there are more, the network has fewer nodes


class Tour(NamedTuple):
    """A model's best plans from stop 0. States with the same cheapest way on are merged."""

    states: Ints
    at_goal: Flags
    legs: Records
    moves: Ints  # by leg
    first_legs: Ints  # by stop: the leg of the least wasteful way there
    wasted: Ints  # by stop
    slack: int

    def cheapest(self) -> list[int]:
        """The legs of the least wasteful plan."""
        stop = int(np.argmin(np.where(self.at_goal, self.wasted, INFINITE)))
        legs = []
        while stop:
            legs.append(int(self.first_legs[stop]))
            stop = int(self.legs["source"][legs[-1]])
        return legs[::-1]


class Network:
    def __init__(
        self,
        relaxation: Relaxation,
        seeds: Ints,
        plan: Sequence[int],
        most: int,
        deadline: Deadline,
    ) -> None:
        """Up to about `most` nodes around the seeds. Changing what the plan's moves change most
        often, as driving does, counts as no distance."""
        self.relaxation = relaxation
        self._graph = relaxation.graph(relaxation.everyone)
        self.is_whole = self._grow(relaxation.split(seeds)[0], plan, most, deadline)
        graph = self._graph.arrays
        encoding = relaxation.encoding
        self.cores = graph.states.keys[: len(self._graph)]
        spans = graph.spans[: len(self._graph)].copy()
        degrees = spans["end"] - spans["first"]
        edges = graph.edges[ranges(spans["first"], degrees)]
        self.moves = edges["move"]
        links = np.empty(len(edges), labels.LINK)
        is_goal = spans["first"] == GOAL
        spans["end"] = np.cumsum(degrees)
        spans["first"] = spans["end"] - degrees
        spans[is_goal] = GOAL, GOAL
        links["source"] = np.repeat(np.arange(len(spans)), degrees)
        links["target"] = edges["target"]
        links["guard"], links["cost"] = (
            encoding.move_guards[self.moves],
            self._graph.costs(links["source"], self.moves),
        )
        facts = self.cores[:, : encoding.layout.fact_words]
        links["fidgets"] = (facts[links["source"]] == facts[links["target"]]).all(axis=1)
        sources = self.cores[np.append(links["source"], 0)] if relaxation.resources else self.cores
        uses = relaxation.uses(np.append(self.moves, len(encoding.moves)), sources)
        incoming = np.argsort(links["target"], kind="stable")
        first_in = np.searchsorted(links["target"][incoming], np.arange(len(spans) + 1))
        self.arrays = labels.Network(
            spans, links, uses, first_in, incoming, np.flatnonzero(is_goal), *_bounds(uses)
        )
        self._capacity = (2 + 4 * len(relaxation.resources)) * len(spans) + 64

    def locate(self, states: Ints) -> tuple[Ints, Floats]:
        """Each state's node, or -1, and its levels."""
        (cores, levels) = self.relaxation.split(states)
        nodes = np.empty(len(states), np.int64)
        find_numbers(self._graph.arrays.states, cores, nodes)
        return nodes, levels

    def allow_for(self, levels: Floats) -> bool:
        """Widen the bounds on levels to those of some starts. Returns whether labels are stale."""
        lowest = self.arrays.lowest
        highest = self.arrays.highest
        is_outside = bool(((levels < lowest) | (levels > highest)).any())
        np.minimum(lowest, levels.min(axis=0, where=levels > -1e300, initial=np.inf), out=lowest)
        np.maximum(highest, levels.max(axis=0), out=highest)
        return is_outside

    def find_labels(
        self,
        guards: Flags,
        deadline: Deadline,
        margin: float = 0.0,
        found: labels.Labels | None = None,
    ) -> labels.Labels:
        """For the model that passes these guards. `margin` is a share of each resource's range."""
        arrays = self.arrays
        margins = margin * np.nan_to_num(arrays.highest - arrays.lowest, posinf=0)
        guards = np.append(guards, guards[self.relaxation.encoding.goal_guard])
        while found is None or labels.find_labels(arrays, guards, found, margins) != DONE:
            deadline.check()
            self._capacity = max(self._capacity, 2 * len(found.labels) if found else 0)
            deadline.check_memory(self._capacity * (48 + 8 * len(margins)), TABLES_SHARE / 4)
            found = labels.Labels(
                np.empty(len(arrays.spans), labels.HEAD),
                np.empty(self._capacity, labels.LABEL),
                np.empty((self._capacity, len(margins))),
                new_heap(self._capacity),
            )
        return found

    def least_costs(self, found: labels.Labels, states: Ints) -> Ints:
        costs = np.empty(len(states), np.int64)
        labels.find_least_costs(found, *self.locate(states), costs)
        return costs

    def tour(
        self, guards: Flags, found: labels.Labels, start: Ints, tolerance: float, most: int
    ) -> Tour | None:
        """About `most` states, those of the best plans first. None if there is no plan."""
        if (least := int(self.least_costs(found, start[None])[0])) == INFINITE:
            return None
        (node,), levels = self.locate(start[None])
        room = min(len(found.labels), 16 * most + 2**14)
        stops = np.empty(room, labels.STOP)
        legs = np.empty(4 * room, labels.LEG)
        own = labels.Tour(stops, levels.repeat(room + 1, axis=0), legs, new_heap(room))
        # Where a refill may be barred, the labels promise too much, and plans must waste more.
        slack = slack_of(least, tolerance if self.relaxation.keeps_least_costs else 4 * tolerance)
        size, count = labels.find_tour(self.arrays, guards, found, own, node, slack, most)
        stops = stops[:size]
        legs = legs[:count]
        nodes = found.labels["node"][stops["label"]]
        at_goal = self.arrays.spans["first"][nodes] == GOAL
        if not at_goal.any():
            return None
        slack = min(slack, int(stops["wasted"][at_goal].min()) + slack_of(least, tolerance))
        states = self.relaxation.joined(self.cores[nodes], own.levels[:size])
        states[0] = start
        return Tour(
            states, at_goal, legs, self.moves[legs["link"]], stops["parent"], stops["wasted"], slack
        )

    def _grow(self, seeds: Ints, plan: Sequence[int], most: int, deadline: Deadline) -> bool:
        graph = self._graph
        moves = self.relaxation.encoding.moves
        is_near = np.ones(len(moves), np.bool_)
        if changed := [variable for move in plan for _, variable, _ in moves[move].changes]:
            usual = np.bincount(changed).argmax()
            is_near[:] = [all(change[1] == usual for change in move.changes) for move in moves]

        def make_room() -> None:
            deadline.check_memory(8 * graph.nbytes, TABLES_SHARE)
            graph.make_room()

        near = np.unique(graph.add(seeds))
        expanded = 0
        room = most
        while len(near) and expanded < room:
            deadline.check()
            graph.expand(near := near[: max(len(seeds), room - expanded)], make_room, deadline)
            links = graph.arrays.edge_count[0] / (expanded + len(near))
            room = int(most * _USUAL_LINKS / max(_USUAL_LINKS, links))
            spans = graph.arrays.spans[: len(graph)]
            expanded = expanded + len(near)
            edges = graph.arrays.edges[
                ranges(spans["first"][near], (spans["end"] - spans["first"])[near])
            ]
            near = np.unique(edges["target"][is_near[edges["move"]]]).astype(np.int64)
            near = near[spans["first"][near] == UNEXPANDED]
            if not len(near):
                near = np.flatnonzero(spans["first"] == UNEXPANDED)
        return not (graph.arrays.spans["first"][: len(graph)] == UNEXPANDED).any()


def _bounds(uses: Records) -> tuple[Floats, Floats]:
    """The lowest level that a move with a need leaves, and the highest that a refill gives."""
    left = np.where(uses["least"] > -np.inf, uses["least"] + np.minimum(uses["change"], 0), np.inf)
    added = np.where(uses["change"] > 0, uses["most"], -np.inf)
    given = np.where(uses["keeps"], added, 0) + uses["change"]
    return np.nan_to_num(left.min(axis=0), posinf=0) - 1e-6, given.max(axis=0)
