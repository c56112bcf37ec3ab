"""The best plan of a plan space, by passes of branch and bound with an ever wider beam.

A pass that has to drop no prefix that could win is a proof. Any other gives a plan and a bound.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from trust_planner.belief.belief import Belief, known_in
from trust_planner.belief.by_model import Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.choices import SEARCH_SHARE
from trust_planner.planning.kernels import prefixes
from trust_planner.planning.kernels.candidates import slack_of
from trust_planner.planning.kernels.compiled import DONE, Ints, Record, Records, enlarged, ranges
from trust_planner.planning.kernels.keyset import enlarged_keyset, new_keyset
from trust_planner.planning.kernels.prefixes import TIE, Children, Layer, Objective, Parents, Pass
from trust_planner.planning.kernels.watchers import Speech
from trust_planner.planning.search.space import PlanSpace

_FIRST_WIDTH = 16
_FIRST_WIDTH_FOR_MANY_FEATURES = 4
_WIDENING = 8
_WORK_BETWEEN_CHECKS = 1_000_000
_WIDTH_WORTH_BISIMULATION = 1000
_STEPS_PER_LAYER = 2000
_BYTES_PER_STEP = 24
_FEW_FEATURES = 6
_FIRST_AT_ONCE = 2


class MoreFeaturesError(Exception):
    """More features have turned out to matter, so the search must begin again."""


@dataclass(frozen=True)
class Voice:
    """What the robot may say along with its steps."""

    price: float = 0.0
    slip: float = 0.0
    most: int = 0


@dataclass(frozen=True)
class FoundPlan:
    value: float
    cost: int
    actions: tuple[int, ...]
    words: tuple[tuple[str, ...], ...]

    def beats(self, other: "FoundPlan | None") -> bool:
        """Ties go to the cheaper plan, then to the alphabet, then to fewer and later words."""
        if other is None or abs(self.value - other.value) > TIE:
            return other is None or self.value > other.value
        if abs(self.cost - other.cost) > slack_of(self.cost, 1.0):
            return self.cost < other.cost
        return self._order < other._order

    @property
    def _order(self) -> tuple[object, ...]:
        return self.actions, sum(map(len, self.words)), [len(words) for words in self.words]


class BeamSearch:
    """For the watchers' first beliefs. Without any, steps score nothing and the cheapest wins."""

    def __init__(
        self, space: PlanSpace, objective: Objective, beliefs: Sequence[Belief], voice: Voice
    ) -> None:
        self._space = space
        self._objective = objective
        self._voice = voice
        self._features = features = space.features
        self._beliefs = np.array([it.over(features) for it in beliefs]).reshape(
            -1, 2 ** len(features)
        )
        speaking = [belief.knows for belief in beliefs if objective.is_loss]
        self._chances = np.array([[own[it] for it in features] for own in speaking] or [[]])
        self._moves = bool(
            beliefs and features and (objective.rates[0] or objective.rates[3] or objective.is_loss)
        )
        """Whether the beliefs can change, and with them what later steps score."""
        self.best: FoundPlan | None = None
        self.upper = math.inf
        """No plan's value is higher."""
        self.finished = False
        self.width = _FIRST_WIDTH
        if len(features) > _FEW_FEATURES:
            self.width = min(_FIRST_WIDTH, _FIRST_WIDTH_FOR_MANY_FEATURES)
        self._tracked: set[int] = set()

    def run_pass(self, floor: float, deadline: Deadline) -> None:
        """Look for plans worth at least `floor`."""
        space = self._space
        states = self._space.arrays.states
        width = self.width
        marks = np.zeros(len(states), np.int64)
        if self._tracked:
            draw = np.random.default_rng(0)
            marks[list(self._tracked)] = draw.integers(1, 2**62, len(self._tracked))
        names = np.empty(0, np.int64)
        worth_bisimulation = width > _WIDTH_WORTH_BISIMULATION or space.bisimulation is not None
        if len(self._beliefs) and worth_bisimulation:
            names = space.find_bisimulation(marks, deadline)
        peaks = self._peaks()
        (speech, is_partial) = self._speech()
        futures = space.futures(peaks, self._objective.charge, deadline)
        first = np.zeros(1, prefixes.PREFIX)
        first["parent"] = first["edge"] = -1
        beliefs = self._beliefs[None, : len(self._beliefs) * self._moves].copy()
        layer = Layer(first, beliefs, space.graph.first_members[None].copy())
        trail = np.empty(256, prefixes.TRAIL)
        size = 0
        dropped = -math.inf
        looped: list[tuple[float, list[int]]] = []
        length = 0
        while len(layer.prefixes):
            trail = enlarged(trail, 2 ** (size + len(layer.prefixes)).bit_length())
            deadline.check_memory(3 * trail.nbytes, SEARCH_SHARE)
            for name in prefixes.TRAIL.names or ():
                trail[name][size : size + len(layer.prefixes)] = layer.prefixes[name]
            size = size + len(layer.prefixes)
            length = length + 1
            if len(self._beliefs):
                new = space.unevaluated(layer.prefixes["state"])
                space.evaluate(new, deadline)
                self._refresh(peaks, new)
            if speech.at_once and speech.gains is not space.gains:
                speech = speech._replace(gains=space.gains)
            lowest = max(floor, self.best.value if self.best else -1e300) - TIE
            search = Pass(
                space.rows, space.reluctances, peaks, futures, self._objective, marks, speech, names
            )
            children = _extend(
                space.arrays, search, Parents(layer, 0, trail[:size], length, lowest), deadline
            )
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
            order = layer.prefixes["order"]
            order[:] = np.sort(order).searchsorted(order)
        self._conclude(floor, math.inf if is_partial else dropped, looped)

    def _speech(self) -> tuple[Speech, bool]:
        """And whether it holds the robot back. With nothing to beat, long wordings are too many."""
        voice = self._voice
        count = len(self._features)
        at_once = most = min(voice.most, count) * self._moves
        if self.best is None and count > _FEW_FEATURES:
            at_once = min(most, _FIRST_AT_ONCE)
        sets = 2**count if most else 1
        scratch = np.zeros(sets, np.int64), np.empty(sets), np.empty((most + 1, sets))
        speech = Speech(
            at_once, most, voice.price, voice.slip, self._chances, np.empty((0, 0)), *scratch
        )
        return speech, at_once < most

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
        cores = self._space.arrays.states["core"]
        if len(tied := plans[~plans["looped"]]):
            tied = tied[tied["bound"] >= tied["bound"].max() - TIE]
            tied = tied[tied["cost"] <= tied["cost"].min() + slack_of(tied["cost"].min(), 1.0)]
            for plan in tied[tied["order"] == tied["order"].min()]:
                steps, said = _steps_of(plan, trail)
                words = tuple(known_in(features, self._features) for features in said)
                actions = tuple(edges["action"][steps].tolist())
                found = FoundPlan(float(plan["bound"]), int(plan["cost"]), actions, words)
                self.best = found if found.beats(self.best) else self.best
        looped = plans[plans["looped"]]
        results = []
        for plan in looped[np.argsort(-looped["bound"])[:32]]:
            states = np.append(0, edges["target"][_steps_of(plan, trail)[0]])
            _, which, times = np.unique(cores[states], return_inverse=True, return_counts=True)
            results.append((float(plan["bound"]), states[times[which] > 1].tolist()))
        return results

    def _peaks(self) -> Floats:
        """By edge: the most that the step can score; its very score if the beliefs are fixed."""
        if not len(self._beliefs):
            return np.zeros(len(self._space.peaks))
        peaks = (
            self._space.peaks
            if self._moves or not self._features
            else np.ones(len(self._space.peaks))
        )
        evaluated = np.flatnonzero(self._space.arrays.states["first_row"] >= 0)
        self._refresh(peaks, evaluated)
        return peaks

    def _refresh(self, peaks: Floats, numbers: Ints) -> None:
        if self._space.features != self._features:
            raise MoreFeaturesError
        if len(numbers) and peaks is not self._space.peaks:
            states = self._space.arrays.states[np.unique(numbers)]
            degrees = states["end"] - states["first"]
            rows = self._space.rows[ranges(states["first_row"], degrees)]
            peaks[ranges(states["first"], degrees)] = np.einsum(
                "em,m->e", rows, self._beliefs.mean(axis=0)
            )


def _extend(space: prefixes.Space, search: Pass, parents: Parents, deadline: Deadline) -> Layer:
    own = space.states[parents.layer.prefixes["state"]]
    room = int(np.sum(own["end"] - own["first"])) * (1 + bool(search.speech.at_once)) + 1
    row_bytes = sum(array[0].nbytes for array in parents.layer) + 32
    layer = Layer._make(np.empty((room, *it.shape[1:]), it.dtype) for it in parents.layer)
    tally = np.zeros(1, prefixes.TALLY)
    children = Children(layer, new_keyset(room, 2), np.empty(room, np.int64), tally)
    batch = max(1, _WORK_BETWEEN_CHECKS * len(own) // (room * row_bytes // 16))
    parent = count = 0
    while parent < len(own):
        deadline.check()
        deadline.check_memory((count + 2 * len(own)) * row_bytes, SEARCH_SHARE)
        some = parents._replace(end=min(parent + batch, len(own)))
        if prefixes.extend(space, search, some, children) != DONE:
            room *= 2
            layer = Layer._make(enlarged(array, room) for array in layer)
            seen = enlarged_keyset(children.seen, room)
            children = Children(layer, seen, enlarged(children.kept, room), tally)
        parent, count = tally[0].item()
    deadline.spend(_STEPS_PER_LAYER + count * row_bytes / _BYTES_PER_STEP)
    return Layer._make(array[:count] for array in layer)


def _steps_of(plan: Record, trail: Records) -> tuple[list[int], list[int]]:
    """Each step's edge, and its words."""
    edges = []
    words = []
    parent = int(plan["parent"])
    edge = int(plan["edge"])
    said = int(plan["words"])
    while parent >= 0:
        edges.append(edge)
        words.append(said)
        _, parent, edge, said, _ = trail[parent].item()
    return edges[::-1], words[::-1]
