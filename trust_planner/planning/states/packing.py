"""Laying variables out in words, and moves out in the flat arrays that the kernels read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trust_planner.deadline import check_time
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.kernels.graph import EFFECT, MOVE, RULE, TEST, VARIABLE, Machine

_BITS_IN_WORD = 63

Test = tuple[int, int, bool]
"""A variable, a value, and whether the variable must differ from it."""
Change = tuple[tuple[Test, ...], int, int]
"""Where the tests hold, the variable takes the value."""


class Move(NamedTuple):
    tests: tuple[Test, ...]
    changes: tuple[Change, ...] = ()
    action: int = -1
    cost: int = 0
    guard: int = 0
    """Which set of models has it."""
    useful_guard: int = 0
    """In which set of models it is not needless."""


class Inference(NamedTuple):
    """A rule that sets a derived variable to 1."""

    tests: tuple[Test, ...]
    variable: int
    stratum: int
    guard: int


class Layout:
    """Where each variable's bits are. The first `stored` make up a state; the rest are derived."""

    def __init__(self, sizes: Sequence[int], stored: int) -> None:
        self.sizes, self.stored = sizes, stored
        self.places: list[tuple[int, int, int]] = []
        word = shift = 0
        self.words = 1
        for variable, size in enumerate(sizes):
            bits = (size - 1).bit_length()
            if shift + bits > _BITS_IN_WORD or variable == stored:
                word, shift = word + 1, 0
            self.places.append((word, shift, (1 << bits) - 1))
            shift += bits
            if variable < stored:
                self.words = word + 1
        self.all_words = word + 1
        self.first_fact = [0, *np.cumsum(sizes, dtype=np.int64).tolist()]

    def pack(self, values: Sequence[int]) -> Ints:
        words = [0] * self.words
        for value, (word, shift, _) in zip(values, self.places, strict=False):
            words[word] |= value << shift
        return np.array(words, np.int64)

    def values(self, states: Ints, variable: int) -> Ints:
        word, shift, mask = self.places[variable]
        return (states[..., word] >> shift) & mask

    def machine(
        self, moves: list[Move], inferences: Sequence[Inference], goal: tuple[Test, ...]
    ) -> tuple[Machine, list[int]]:
        """Return the arrays, and for each of their moves but the goal, its place in the list."""
        tests: list[tuple[int, bool, int, int]] = []

        def bits(variable: int, value: int) -> tuple[int, int, int]:
            word, shift, mask = self.places[variable]
            return word, mask << shift, value << shift

        def span(own: tuple[Test, ...]) -> tuple[int, int]:
            for variable, value, negated in own:
                word, mask, shifted = bits(variable, value)
                tests.append((word, negated, mask, shifted))
            return len(tests) - len(own), len(tests)

        triggers = [self._trigger(move) for move in moves]
        order = sorted(range(len(moves)), key=triggers.__getitem__)
        effects: list[tuple[int, ...]] = []
        packed = []
        for move in (*(moves[index] for index in order), Move(goal)):
            check_time()
            first = len(effects)
            effects += [
                (*span(own), *bits(variable, value)) for own, variable, value in move.changes
            ]
            packed.append((*span(move.tests), first, len(effects), move.action, move.cost))
        rules = [(*span(r.tests), r.stratum, r.guard, *bits(r.variable, 1)[:2]) for r in inferences]
        always = self.first_fact[self.stored]
        variables = [(*self.places[v], self.first_fact[v]) for v in range(self.stored)]
        machine = Machine(
            np.array([*variables, (0, 0, 0, always)], VARIABLE),
            np.array(tests, TEST),
            np.array(effects, EFFECT),
            np.array(rules, RULE),
            np.array(packed, MOVE),
            np.searchsorted(sorted(triggers), np.arange(always + 2)),
        )
        return machine, order

    def _trigger(self, move: Move) -> int:
        """The fact under which to try the move: of those that it needs, the least often true."""
        best, fact = 0, self.first_fact[self.stored]
        for variable, value, negated in move.tests:
            if not negated and variable < self.stored and self.sizes[variable] + value > best:
                best, fact = self.sizes[variable] + value, self.first_fact[variable] + value
        return fact
