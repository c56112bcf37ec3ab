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
_MOVES_BETWEEN_CHECKS = 1024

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
    """A ground operator, on variables."""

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
        """By variable: its word, its shift, and the mask of its bits before that shift."""
        self.fact_words = self._place(sizes[:stored], 0)
        self.numbers = {term: word for word, term in enumerate(numbers, self.fact_words)}
        self.words = self.fact_words + len(numbers)
        self.all_words = self._place(sizes[stored:], self.words)
        self.first_fact = [0, *np.cumsum(self.sizes, dtype=np.int64).tolist()]

    def _place(self, sizes: Sequence[int], word: int) -> int:
        """Lay variables out from this word on, and return the next free one."""
        if word and not sizes:
            return word
        shift = 0
        for size in sizes:
            bits = (size - 1).bit_length()
            if shift + bits > _BITS_IN_WORD:
                word += 1
                shift = 0
            self.places.append((word, shift, (1 << bits) - 1))
            shift += bits
        return word + 1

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
        rows = _Rows(self)
        triggers = [self._trigger(move) for move in moves]
        order = sorted(range(len(moves)), key=triggers.__getitem__)
        packed_moves = []
        for count, index in enumerate(order):
            if count % _MOVES_BETWEEN_CHECKS == 0:
                check_time()
            packed_moves.append(rows.add_move(moves[index]))
        # The goal's tests stay apart, so that a search can count those that fail.
        first_goal_test = len(rows.tests)
        for test in goal:
            rows.add_tests((test,))
        packed_moves.append((first_goal_test, len(rows.tests), 0, 0, -1, -1, 0))
        rules = []
        for tests, variable, stratum, model_set in inferences:
            word, shift, _ = self.places[variable]
            rules.append((*rows.add_tests(tests), stratum, model_set, word, 1 << shift))
        always_true = self.first_fact[self.stored]
        variables = [
            (*self.places[variable], self.first_fact[variable]) for variable in range(self.stored)
        ]
        packed_task = PackedTask(
            variables=np.array([*variables, (0, 0, 0, always_true)], VARIABLE),
            tests=np.array(rows.tests, TEST),
            effects=np.array(rows.effects, EFFECT),
            terms=np.array(rows.terms, TERM),
            rules=np.array(rules, RULE),
            moves=np.array(packed_moves, MOVE),
            first_move=np.searchsorted(sorted(triggers), np.arange(always_true + 2)),
            fact_words=self.fact_words,
        )
        return packed_task, order

    def _trigger(self, move: Move) -> int:
        """The fact under which to try the move: of those that it needs, the least often true."""
        best_rarity = 0
        fact = self.first_fact[self.stored]
        for variable, value, negated in move.tests:
            if not negated and variable < self.stored:
                rarity = self.sizes[variable] + value
                if rarity > best_rarity:
                    best_rarity = rarity
                    fact = self.first_fact[variable] + value
        return fact


class _Rows:
    """The rows of a packed task's tests, effects and terms. What is in one word shares a row."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.tests: list[tuple[int, bool, int, int]] = []
        self.effects: list[tuple[int, ...]] = []
        self.terms: list[tuple[int, float]] = []

    def add_move(self, move: Move) -> tuple[int, ...]:
        """Returns the move's own row."""
        first_effect = len(self.effects)
        self._add_changes(move.changes)
        for tests, term, amount, assigns in move.updates:
            word = self._layout.numbers[term]
            kind = ASSIGNS if assigns else ADDS
            self.effects.append((*self.add_tests(tests), word, kind, 0, self._add_sum(amount)))
        cost_sum = self._add_sum(move.cost_sum) if move.cost_sum else -1
        first_test, end_test = self.add_tests(move.tests)
        end_effect = len(self.effects)
        return first_test, end_test, first_effect, end_effect, move.action, cost_sum, move.cost

    def add_tests(self, tests: tuple[Test, ...]) -> tuple[int, int]:
        """Returns their first row, and the end of their rows."""
        places = self._layout.places
        rows = self.tests
        first = len(rows)
        for variable, value, negated in tests:
            if variable >= len(places):
                rows.append((-1, negated, 0, self._add_sum(self._layout.comparisons[variable])))
                continue
            word, shift, mask = places[variable]
            mask <<= shift
            value <<= shift
            if len(rows) > first and not negated:
                last_word, last_negated, last_mask, last_value = rows[-1]
                if last_word == word and not last_negated and not last_mask & mask:
                    rows[-1] = (word, False, last_mask | mask, last_value | value)
                    continue
            rows.append((word, negated, mask, value))
        return first, len(rows)

    def _add_changes(self, changes: tuple[Change, ...]) -> None:
        rows = self.effects
        open_word = -1  # that of the last row, if it is of this move and has no condition
        for tests, variable, value in changes:
            word, shift, mask = self._layout.places[variable]
            mask <<= shift
            value <<= shift
            if tests:
                rows.append((*self.add_tests(tests), word, SETS_BITS, mask, value))
                open_word = -1
                continue
            if word == open_word:
                last_mask, last_value = rows.pop()[4:]
                value |= last_value & ~mask
                mask |= last_mask
            rows.append((0, 0, word, SETS_BITS, mask, value))
            open_word = word

    def _add_sum(self, amount: Amount) -> int:
        """Returns its first row, which has the constant and how many terms follow."""
        constant, terms = as_sum(amount)
        first = len(self.terms)
        self.terms.append((len(terms), constant))
        self.terms += [(self._layout.numbers[term], weight) for term, weight in terms]
        return first
