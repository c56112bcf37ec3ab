"""The best plan of a plan space, by passes of branch and bound with an ever wider beam.

A pass that has to drop no prefix that could win is a proof. Any other gives a plan and a bound.
"""

import math
from dataclasses import dataclass

import numpy as np

from trust_planner.belief.belief import Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.choices import SEARCH_SHARE
from trust_planner.planning.kernels import prefixes
from trust_planner.planning.kernels.compiled import Ints, Record, Records, enlarged
from trust_planner.planning.kernels.distances import slack_of
from trust_planner.planning.kernels.keyset import new_keyset
from trust_planner.planning.kernels.prefixes import TIE, Layer, Objective
from trust_planner.planning.search.space import PlanSpace, ranges

_FIRST_WIDTH, _WIDENING = 4, 8
_WORK_BETWEEN_CHECKS = 1_000_000
_WIDTH_WORTH_LIKENESS = 1000


@dataclass(frozen=True)
class Incumbent:
    value: float
    cost: int
    actions: tuple[int, ...]

    def beats(self, other: "Incumbent | None") -> bool:
        """Ties go to the cheaper plan, then to the first in the alphabet."""
        if other is None or abs(self.value - other.value) > TIE:
            return other is None or self.value > other.value
        if abs(self.cost - other.cost) > slack_of(self.cost, 1.0):
            return self.cost < other.cost
        return self.actions < other.actions


class BeamSearch:
    """For one first belief. Without one, steps score nothing and the cheapest plan wins."""

    def __init__(self, space: PlanSpace, objective: Objective, belief: Floats | None) -> None:
        self._space, self._objective, self._belief = space, objective, belief
        self._learns = belief is not None and objective.rates[0] > 0 and len(belief) > 1
        self.best: Incumbent | None = None
        self.upper = math.inf
        """No plan's value is higher."""
        self.finished, self.width = False, _FIRST_WIDTH
        self._tracked: set[int] = set()

    def run_pass(self, floor: float, deadline: Deadline) -> None:
        """Look for plans worth at least `floor`."""
        space, states, width = self._space, self._space.arrays.states, self.width
        marks = np.zeros(len(states), np.int64)
        marks[list(self._tracked)] = np.random.default_rng(0).integers(1, 2**62, len(self._tracked))
        names = np.empty(0, np.int64)
        if self._belief is not None and (
            width > _WIDTH_WORTH_LIKENESS or space.likeness is not None
        ):
            names = space.find_likeness(marks, deadline)
        peaks = self._peaks()
        futures = space.futures(peaks, self._objective.charge, deadline)
        visits = np.full(len(states), -2, np.int64)
        layer = Layer(
            np.array([(0, 0, 0, 0, 0, -1, -1, False, False)], prefixes.PREFIX),
            np.array([self._belief if self._learns else []], np.float64),
            space.first_members[None].copy(),
        )
        trail, size, dropped = np.empty(256, prefixes.TRAIL), 0, -math.inf
        looped: list[tuple[float, list[int]]] = []
        length = 0
        while len(layer.prefixes):
            trail = enlarged(trail, 2 ** (size + len(layer.prefixes)).bit_length())
            deadline.check_memory(3 * trail.nbytes, SEARCH_SHARE)
            for name in prefixes.TRAIL.names or ():
                trail[name][size : size + len(layer.prefixes)] = layer.prefixes[name]
            size, length = size + len(layer.prefixes), length + 1
            if self._belief is not None:
                new = space.unevaluated(layer.prefixes["state"])
                space.evaluate(new, deadline)
                self._refresh(peaks, new)
            lowest = max(floor, self.best.value if self.best else -1e300) - TIE
            search = prefixes.Pass(
                space.rows, peaks, futures, self._objective, marks, visits, names
            )
            parents = prefixes.Parents(layer, 0, 0, trail[:size], length, lowest)
            children = _extend(space.arrays, search, parents, deadline)
            bounds = children.prefixes["bound"]
            at_goal = states["fewest"][children.prefixes["state"]] == 0
            if at_goal.any():
                looped += self._finish(children.prefixes[at_goal & (bounds >= lowest)], trail)
            going = np.flatnonzero(~at_goal & (bounds >= lowest))
            if len(going) > width:
                ranked = np.argpartition(-bounds[going], width)
                dropped = max(dropped, float(bounds[going[ranked[width:]]].max()))
                going = np.sort(going[ranked[:width]])
            layer = Layer._make(array.take(going, axis=0) for array in children)
        self._conclude(floor, dropped, looped)

    def _conclude(
        self, floor: float, dropped: float, looped: list[tuple[float, list[int]]]
    ) -> None:
        reached = max(floor, self.best.value if self.best else -1e300)
        winners = [(value, states) for value, states in looped if value >= reached - TIE]
        self._tracked.update(state for _, states in winners for state in states)
        self.upper = min(self.upper, max(reached, dropped, *(value for value, _ in winners)))
        wide_enough = dropped < reached - TIE
        self.finished = wide_enough and not winners
        self.width *= 1 if wide_enough else _WIDENING

    def _finish(self, plans: Records, trail: Records) -> list[tuple[float, list[int]]]:
        """Keep the best whole plan. Return the better ones that loop, with where they do."""
        edges = self._space.arrays.edges
        valid = plans[~plans["looped"]]
        if len(valid):
            tied = valid[valid["bound"] >= valid["bound"].max() - TIE]
            plan = tied[
                np.argmax(tied["cost"] <= tied["cost"].min() + slack_of(tied["cost"].min(), 1.0))
            ]
            actions = tuple(edges["action"][_edges_of(plan, trail)].tolist())
            found = Incumbent(float(plan["bound"]), int(plan["cost"]), actions)
            if found.beats(self.best):
                self.best = found
        looped = plans[plans["looped"]]
        results = []
        for plan in looped[np.argsort(-looped["bound"])[:32]]:
            states, times = np.unique(
                [0, *edges["target"][_edges_of(plan, trail)]], return_counts=True
            )
            results.append((float(plan["bound"]), states[times > 1].tolist()))
        return results

    def _peaks(self) -> Floats:
        """By edge: the most that the step can score; its very score if the belief is fixed."""
        if self._belief is None:
            return np.zeros(len(self._space.peaks))
        if self._learns:
            return self._space.peaks
        peaks = np.ones(len(self._space.peaks))
        self._refresh(peaks, np.flatnonzero(self._space.arrays.states["first_row"] >= 0))
        return peaks

    def _refresh(self, peaks: Floats, numbers: Ints) -> None:
        if len(numbers) and self._belief is not None and not self._learns:
            states = self._space.arrays.states[np.unique(numbers)]
            degrees = states["end"] - states["first"]
            rows = self._space.rows[ranges(states["first_row"], degrees)]
            peaks[ranges(states["first"], degrees)] = rows @ self._belief


def _extend(
    space: prefixes.Space, search: prefixes.Pass, parents: prefixes.Parents, deadline: Deadline
) -> Layer:
    own = space.states[parents.layer.prefixes["state"]]
    most = int(np.sum(own["end"] - own["first"])) + 1
    row_bytes = sum(array[0].nbytes for array in parents.layer) + 32
    layer = Layer._make(np.empty((most, *it.shape[1:]), it.dtype) for it in parents.layer)
    children, count = prefixes.Children(layer, new_keyset(most, 2), np.empty(most, np.int64)), 0
    batch = max(1, _WORK_BETWEEN_CHECKS * len(own) // (most * row_bytes // 16))
    for first in range(0, len(own), batch):
        deadline.check()
        deadline.check_memory((count + 2 * len(own)) * row_bytes, SEARCH_SHARE)
        some = parents._replace(first=first, end=min(first + batch, len(own)))
        count = prefixes.extend(space, search, some, children, count)
    return Layer._make(array[:count] for array in layer)


def _edges_of(plan: Record, trail: Records) -> list[int]:
    edges = []
    while plan["parent"] >= 0:
        edges.append(int(plan["edge"]))
        plan = trail[plan["parent"]]
    return edges[::-1]
