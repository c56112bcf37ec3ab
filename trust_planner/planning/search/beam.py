"""The best plan of a plan space, by passes of branch and bound with an ever wider beam.

A pass that has to drop no prefix that could win is a proof. Any other gives a plan and a bound.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from trust_planner.belief.belief import Belief, known_in
from trust_planner.belief.by_model import Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.choices import SEARCH_SHARE
from trust_planner.planning.kernels import prefixes
from trust_planner.planning.kernels.candidates import slack_of
from trust_planner.planning.kernels.compiled import (
    DONE,
    Flags,
    Ints,
    Record,
    Records,
    enlarged,
    ranges,
)
from trust_planner.planning.kernels.keyset import enlarged_keyset, new_keyset
from trust_planner.planning.kernels.prefixes import TIE, Children, Layer, Objective, Parents, Pass
from trust_planner.planning.kernels.watchers import SpeechArrays
from trust_planner.planning.search.sights import Sights
from trust_planner.planning.search.space import PlanSpace
from trust_planner.scenario.settings import Settings

_NO_LIMIT = 2**30
_FIRST_WIDTH = 16
_FIRST_WIDTH_FOR_MANY_FEATURES = 4
_WIDENING = 8
_WIDTH_WORTH_BISIMULATION = 1000
_FEW_FEATURES = 6
_FIRST_WORDS_AT_ONCE = 2
_MOST_LOOPS_NOTED = 32
_LOWEST_VALUE = -1e300  # above the −inf of a prefix that leads nowhere
_BYTES_BETWEEN_CHECKS = 16_000_000
_STEPS_PER_LAYER = 2000
_BYTES_PER_STEP = 24
_EVERYONE_SEES_ALL = Sights(
    watchers=[],
    sees=np.empty((0, 0), np.bool_),
    enters=np.empty((0, 0), np.int64),
    stays=np.empty((0, 0), np.bool_),
    in_public=np.empty(0, np.bool_),
    from_states=np.empty(0, np.bool_),
)


class MoreFeaturesError(Exception):
    """More features have turned out to matter, so the search must begin again."""


@dataclass(frozen=True, eq=False)
class SpeechRules:
    """What the robot may say along with its steps. By default, nothing."""

    price: float = 0.0
    slip: float = 0.0
    at_once: int = 0
    in_all: int = 0
    sights: Sights | None = None
    """On a leg. There a feature may be said again, and none is corrected."""
    private: frozenset[str] = frozenset()
    """The features that may not be said before a step that a stranger sees."""


def spoken_rules(settings: Settings, most_sentences: int | None) -> SpeechRules:
    in_all = _NO_LIMIT if most_sentences is None else most_sentences
    return SpeechRules(settings.sentence_price, settings.slip, settings.sentences_at_once, in_all)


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
        return self._tie_break < other._tie_break

    @property
    def _tie_break(self) -> tuple[object, ...]:
        counts = [len(words) for words in self.words]
        return self.actions, sum(counts), counts


class _Loop(NamedTuple):
    """A plan that may visit a state twice, which merging prefixes had hidden."""

    value: float
    states: list[int]


class BeamSearch:
    """For the watchers' first beliefs. Without any, steps score nothing and the cheapest wins."""

    def __init__(
        self,
        space: PlanSpace,
        objective: Objective,
        beliefs: Sequence[Belief],
        rules: SpeechRules,
        barred: Flags | None = None,
    ) -> None:
        """No plan may pass the states that are `barred`."""
        features = space.features
        self._space = space
        self._objective = objective
        self._rules = rules
        self._barred = np.zeros(len(space.keys), np.bool_) if barred is None else barred
        self._features = features
        weights = [belief.over(features) for belief in beliefs]
        self._beliefs = np.array(weights).reshape(-1, 2 ** len(features))
        self._first_chances = np.empty((1, 0))
        if objective.is_loss and beliefs and rules.sights is None:
            chances = [belief.knows for belief in beliefs]
            self._first_chances = np.array(
                [[knows[name] for name in features] for knows in chances]
            )
        adoption, _, _, proof = objective.rates
        self._beliefs_move = bool(beliefs and features and (adoption or proof or objective.is_loss))
        self._tracked: set[int] = set()
        """The states on which good plans have looped. Prefixes that differ in them never merge."""
        self.best: FoundPlan | None = None
        self.upper_bound = math.inf
        self.finished = False
        self.width = _FIRST_WIDTH
        if len(features) > _FEW_FEATURES:
            self.width = min(_FIRST_WIDTH, _FIRST_WIDTH_FOR_MANY_FEATURES)

    def run_pass(self, floor: float, deadline: Deadline) -> None:
        """Look for plans worth at least `floor`."""
        space = self._space
        search = self._new_pass(deadline)
        layer = self._first_layer()
        trail = _Trail()
        loops: list[_Loop] = []
        # With fewer words than it may say, a pass proves nothing.
        best_dropped = math.inf if search.speech.at_once < self._at_once else -math.inf
        length = 0
        while len(layer.prefixes):
            trail.add(layer.prefixes, deadline)
            length += 1
            search = self._with_likelihoods(search, layer, deadline)
            lowest = self._value_to_reach(floor) - TIE
            parents = Parents(layer, 0, trail.records, length, lowest)
            children = _extend(space.arrays, search, parents, deadline)
            bounds = children.prefixes["bound"]
            may_win = bounds >= lowest
            at_goal = space.arrays.states["fewest"][children.prefixes["state"]] == 0
            if at_goal.any():
                plans = children.prefixes[at_goal & may_win]
                self._keep_best(plans[~plans["looped"]], trail)
                loops += self._loops_in(plans[plans["looped"]], trail)
            kept = np.flatnonzero(may_win & ~at_goal)
            if len(kept) > self.width:
                ranked = kept[np.argpartition(-bounds[kept], self.width)]
                best_dropped = max(best_dropped, float(bounds[ranked[self.width :]].max()))
                kept = np.sort(ranked[: self.width])
            layer = Layer._make(array.take(kept, axis=0) for array in children)
            # Ranks keep the order in the alphabet within one word, however long the prefixes get.
            order = layer.prefixes["order"]
            order[:] = np.sort(order).searchsorted(order)
        self._conclude(floor, best_dropped, loops)

    def _value_to_reach(self, floor: float) -> float:
        return max(floor, self.best.value if self.best else _LOWEST_VALUE)

    def _first_layer(self) -> Layer:
        empty_prefix = np.zeros(1, prefixes.PREFIX)
        empty_prefix["parent"] = -1
        empty_prefix["edge"] = -1
        beliefs = self._beliefs if self._beliefs_move else self._beliefs[:0]
        if self._beliefs_move and self._rules.sights:
            beliefs = np.zeros((self._rules.sights.sees.shape[1], beliefs.shape[1]))
        return Layer(
            empty_prefix, beliefs[None].copy(), self._space.graph.first_cursors[None].copy()
        )

    def _new_pass(self, deadline: Deadline) -> Pass:
        space = self._space
        marks = np.zeros(len(space.arrays.states), np.int64)
        if self._tracked:
            random = np.random.default_rng(0)
            marks[list(self._tracked)] = random.integers(1, 2**62, len(self._tracked))
        blocks = np.empty(0, np.int64)
        is_wide = self.width > _WIDTH_WORTH_BISIMULATION
        # On a leg, two states with like futures may still be seen by different people.
        may_merge = len(self._beliefs) and self._rules.sights is None
        if may_merge and (is_wide or space.bisimulation is not None):
            blocks = space.find_bisimulation(marks, deadline)
        peaks = self._peaks()
        futures = space.futures(peaks, self._objective.charge, deadline)
        speech = self._speech()
        return Pass(
            space.rows,
            space.reluctances,
            peaks,
            futures,
            self._objective,
            marks,
            self._barred,
            speech,
            blocks,
        )

    def _with_likelihoods(self, search: Pass, layer: Layer, deadline: Deadline) -> Pass:
        """Have L computed where the layer's prefixes stand, which may move the space's arrays."""
        space = self._space
        if len(self._beliefs):
            new = space.unevaluated(layer.prefixes["state"])
            if sights := self._rules.sights:
                new = new[sights.from_states[new]]
            space.evaluate(new, deadline)
            self._refresh(search.peaks, new)
        speech = search.speech
        if speech.at_once and speech.gains is not space.gains:
            speech = speech._replace(gains=space.gains)
        return search._replace(rows=space.rows, reluctances=space.reluctances, speech=speech)

    @property
    def _at_once(self) -> int:
        rules = self._rules
        return min(rules.at_once, rules.in_all, len(self._features)) if self._beliefs_move else 0

    def _speech(self) -> SpeechArrays:
        rules = self._rules
        at_once = self._at_once
        if self.best is None and len(self._features) > _FEW_FEATURES:
            # With no plan to beat, the long wordings would be too many.
            at_once = min(at_once, _FIRST_WORDS_AT_ONCE)
        sets = 2 ** len(self._features) if at_once else 1
        private = sum(1 << bit for bit, name in enumerate(self._features) if name in rules.private)
        sights = rules.sights or _EVERYONE_SEES_ALL
        return SpeechArrays(
            at_once=at_once,
            in_all=rules.in_all,
            repeats=rules.sights is not None,
            sees=sights.sees,
            enters=sights.enters,
            stays=sights.stays,
            first_beliefs=self._beliefs,
            unsayable=np.where(sights.in_public, private, 0),
            price=rules.price,
            slip=rules.slip,
            first_chances=self._first_chances,
            gains=np.empty((0, 0)),
            wordings=np.zeros(sets, np.int64),
            expected=np.empty(sets),
            told=np.empty((at_once + 1, sets)),
        )

    def _conclude(self, floor: float, best_dropped: float, loops: list[_Loop]) -> None:
        reached = self._value_to_reach(floor)
        winning_loops = [loop for loop in loops if loop.value >= reached - TIE]
        for loop in winning_loops:
            self._tracked.update(loop.states)
        bound = max(reached, best_dropped, *(loop.value for loop in winning_loops))
        self.upper_bound = min(self.upper_bound, bound)
        was_wide_enough = best_dropped < reached - TIE
        self.finished = was_wide_enough and not winning_loops
        if not was_wide_enough:
            self.width *= _WIDENING

    def _keep_best(self, plans: Records, trail: "_Trail") -> None:
        if not len(plans):
            return
        tied = plans[plans["bound"] >= plans["bound"].max() - TIE]
        least_cost = tied["cost"].min()
        tied = tied[tied["cost"] <= least_cost + slack_of(least_cost, 1.0)]
        for plan in tied[tied["order"] == tied["order"].min()]:
            edges, said = trail.steps_of(plan)
            found = FoundPlan(
                value=float(plan["bound"]),
                cost=int(plan["cost"]),
                actions=tuple(self._space.arrays.edges["action"][edges].tolist()),
                words=tuple(known_in(features, self._features) for features in said),
            )
            if found.beats(self.best):
                self.best = found

    def _loops_in(self, plans: Records, trail: "_Trail") -> list[_Loop]:
        """The best of these plans, each with the states whose core it visits twice."""
        arrays = self._space.arrays
        loops = []
        for plan in plans[np.argsort(-plans["bound"])[:_MOST_LOOPS_NOTED]]:
            edges, _ = trail.steps_of(plan)
            states = np.append(0, arrays.edges["target"][edges])
            cores = arrays.states["core"][states]
            _, which, visits = np.unique(cores, return_inverse=True, return_counts=True)
            loops.append(_Loop(float(plan["bound"]), states[visits[which] > 1].tolist()))
        return loops

    def _peaks(self) -> Floats:
        """By edge: the most that the step can score; its very score if the beliefs are fixed."""
        space = self._space
        if not len(self._beliefs):
            return np.zeros(len(space.peaks))
        peaks = space.peaks
        if self._rules.sights or (self._features and not self._beliefs_move):
            peaks = np.ones(len(space.peaks))
        self._refresh(peaks, np.flatnonzero(space.arrays.states["first_row"] >= 0))
        return peaks

    def _refresh(self, peaks: Floats, evaluated: Ints) -> None:
        """The space keeps its own peaks up to date. These are for a leg, or fixed beliefs."""
        space = self._space
        if space.features != self._features:
            raise MoreFeaturesError
        if len(evaluated) and peaks is not space.peaks:
            states = space.arrays.states[np.unique(evaluated)]
            degrees = states["end"] - states["first"]
            edges = ranges(states["first"], degrees)
            if self._rules.sights is None:
                rows = space.rows[ranges(states["first_row"], degrees)]
                peaks[edges] = np.einsum("em,m->e", rows, self._beliefs.mean(axis=0))
            else:
                is_seen = self._rules.sights.sees[edges].any(axis=1)
                peaks[edges] = np.where(is_seen, space.peaks[edges], 1.0)


class _Trail:
    """Every prefix that a pass has kept, each with its parent, so that plans can be read back."""

    def __init__(self) -> None:
        self._records = np.empty(256, prefixes.TRAIL)
        self._size = 0

    @property
    def records(self) -> Records:
        return self._records[: self._size]

    def add(self, layer: Records, deadline: Deadline) -> None:
        end = self._size + len(layer)
        self._records = enlarged(self._records, 2 ** end.bit_length())
        deadline.check_memory(3 * self._records.nbytes, SEARCH_SHARE)
        for field in prefixes.TRAIL.names or ():
            self._records[field][self._size : end] = layer[field]
        self._size = end

    def steps_of(self, plan: Record) -> tuple[list[int], list[int]]:
        """Each step's edge, and its words."""
        edges = []
        words = []
        prefix = plan
        while prefix["parent"] >= 0:
            edges.append(int(prefix["edge"]))
            words.append(int(prefix["words"]))
            prefix = self._records[prefix["parent"]]
        return edges[::-1], words[::-1]


def _extend(
    space: prefixes.SpaceArrays, search: Pass, parents: Parents, deadline: Deadline
) -> Layer:
    """The next layer: the parents' children that may reach the floor."""
    states = space.states[parents.layer.prefixes["state"]]
    edge_count = int(np.sum(states["end"] - states["first"]))
    room = (2 * edge_count if search.speech.at_once else edge_count) + 1
    child_bytes = sum(array[0].nbytes for array in parents.layer) + 32
    layer = Layer._make(np.empty((room, *array.shape[1:]), array.dtype) for array in parents.layer)
    tally = np.zeros(1, prefixes.LAYER_PROGRESS)
    children = Children(layer, new_keyset(room, 2), np.empty(room, np.int64), tally)
    batch = max(1, _BYTES_BETWEEN_CHECKS * len(states) // (room * child_bytes))
    next_parent = 0
    count = 0
    while next_parent < len(states):
        deadline.check()
        deadline.check_memory((count + 2 * len(states)) * child_bytes, SEARCH_SHARE)
        some = parents._replace(end=min(next_parent + batch, len(states)))
        if prefixes.extend(space, search, some, children) != DONE:
            room *= 2
            layer = Layer._make(enlarged(array, room) for array in layer)
            seen = enlarged_keyset(children.seen, room)
            children = Children(layer, seen, enlarged(children.kept, room), tally)
        next_parent, count = tally[0].item()
    deadline.spend(_STEPS_PER_LAYER + count * child_bytes / _BYTES_PER_STEP)
    return Layer._make(array[:count] for array in layer)
