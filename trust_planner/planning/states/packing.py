"""Laying variables out in words, and moves out in the flat arrays that the kernels read."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from trust_planner.deadline import check_time
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.kernels.graph import (
    ADDS,
    ASSIGNS,
    EFFECT,
    MOVE,
    RULE,
    SETS_BITS,
    TERM,
    TEST,
    VARIABLE,
    PackedTask,
)
from trust_planner.scenario.grounding.numbers import Amount, Sum, as_sum
from trust_planner.scenario.pddl.syntax import Atom

_BITS_IN_WORD = 63

Test = tuple[int, int, bool]
"""A variable, a value, and whether the variable must differ from it."""
Change = tuple[tuple[Test, ...], int, int]
"""Where the tests hold, the variable takes the value."""


class NumberChange(NamedTuple):
    tests: tuple[Test, ...]
    term: Atom
    amount: Amount
    assigns: bool


class Move(NamedTuple):
    tests: tuple[Test, ...]
    changes: tuple[Change, ...] = ()
    action: int = -1
    cost: int = 0
    """In whole units; 0 where it has a `cost_sum`, which is in those units too."""
    operator: int = 0
    updates: tuple[NumberChange, ...] = ()
    cost_sum: Sum | None = None


class Inference(NamedTuple):
    """A rule that sets a derived variable to 1."""

    tests: tuple[Test, ...]
    variable: int
    stratum: int
    model_set: int


class Layout:
    """Where each variable's bits are. The first `stored` make up a state, with the numbers.

    The other variables are derived, and the last of them stand for the comparisons.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        stored: int,
        numbers: Sequence[Atom] = (),
        comparisons: Sequence[Sum] = (),
    ) -> None:
        self.sizes = [*sizes, *[1] * len(comparisons)]
        self.stored = stored
        self.comparisons = dict(enumerate(comparisons, len(sizes)))
        self.places: list[tuple[int, int, int]] = []
        self.fact_words = self._place(sizes[:stored], 0)
        self.numbers = {term: word for word, term in enumerate(numbers, self.fact_words)}
        self.words = self.fact_words + len(numbers)
        self.all_words = self._place(sizes[stored:], self.words)
        self.first_fact = [0, *np.cumsum(self.sizes, dtype=np.int64).tolist()]

    def _place(self, sizes: Sequence[int], word: int) -> int:
        """Lay variables out from this word on, and return the next free one."""
        shift = 0
        for size in sizes:
            bits = (size - 1).bit_length()
            if shift + bits > _BITS_IN_WORD:
                word = word + 1
                shift = 0
            self.places.append((word, shift, (1 << bits) - 1))
            shift += bits
        return word + bool(sizes or not word)

    def pack(self, values: Sequence[int], numbers: Mapping[Atom, float] | None = None) -> Ints:
        words = [0] * self.words
        for value, (word, shift, _) in zip(values, self.places, strict=False):
            words[word] |= value << shift
        packed = np.array(words, np.int64)
        for term, word in self.numbers.items():
            packed.view(np.float64)[word] = (numbers or {}).get(term, np.nan)
        return packed

    def numbers_in(self, state: Ints) -> dict[Atom, float]:
        return {term: float(state.view(np.float64)[word]) for term, word in self.numbers.items()}

    def values(self, states: Ints, variable: int) -> Ints:
        word, shift, mask = self.places[variable]
        return (states[..., word] >> shift) & mask

    def pack_task(
        self, moves: list[Move], inferences: Sequence[Inference], goal: tuple[Test, ...]
    ) -> tuple[PackedTask, list[int]]:
        """Return the arrays, and for each of their moves but the goal, its place in the list."""
        tests: list[tuple[int, bool, int, int]] = []

        terms: list[tuple[int, float]] = []

        def named(amount: Amount) -> int:
            constant, own = as_sum(amount)
            terms.extend([(len(own), constant), *((self.numbers[term], x) for term, x in own)])
            return len(terms) - len(own) - 1

        def bits(variable: int, value: int) -> tuple[int, int, int]:
            word, shift, mask = self.places[variable]
            return word, mask << shift, value << shift

        def span(own: tuple[Test, ...]) -> tuple[int, int]:
            for variable, value, negated in own:
                if variable in self.comparisons:
                    tests.append((-1, negated, 0, named(self.comparisons[variable])))
                else:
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
            for own, variable, value in move.changes:
                word, mask, shifted = bits(variable, value)
                effects.append((*span(own), word, SETS_BITS, mask, shifted))
            for own, term, amount, assigns in move.updates:
                kind = ASSIGNS if assigns else ADDS
                effects.append((*span(own), self.numbers[term], kind, 0, named(amount)))
            costs = named(move.cost_sum) if move.cost_sum else -1, move.cost
            ends = *span(move.tests), first, len(effects)
            packed.append((*ends, move.action, *costs))
        rules = [
            (*span(r.tests), r.stratum, r.model_set, *bits(r.variable, 1)[:2]) for r in inferences
        ]
        always = self.first_fact[self.stored]
        variables = [(*self.places[v], self.first_fact[v]) for v in range(self.stored)]
        packed_task = PackedTask(
            np.array([*variables, (0, 0, 0, always)], VARIABLE),
            np.array(tests, TEST),
            np.array(effects, EFFECT),
            np.array(terms, TERM),
            np.array(rules, RULE),
            np.array(packed, MOVE),
            np.searchsorted(sorted(triggers), np.arange(always + 2)),
            self.fact_words,
        )
        return packed_task, order

    def _trigger(self, move: Move) -> int:
        """The fact under which to try the move: of those that it needs, the least often true."""
        best = 0
        fact = self.first_fact[self.stored]
        for variable, value, negated in move.tests:
            if not negated and variable < self.stored and self.sizes[variable] + value > best:
                best = self.sizes[variable] + value
                fact = self.first_fact[variable] + value
        return fact
