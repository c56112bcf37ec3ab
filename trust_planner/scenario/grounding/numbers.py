"""Ground arithmetic. Whatever depends on the numbers that actions change is a weighted sum."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from trust_planner.errors import InputError
from trust_planner.scenario.pddl.syntax import Atom, atom_of, text_of

SPARE = 1e-7
"""Numbers that differ by less compare as equal."""
PRECISION = 1e9
"""A state holds its numbers to nine decimals, so that the order of steps leaves no trace."""


class Sum(NamedTuple):
    constant: float
    terms: tuple[tuple[Atom, float], ...]
    """Each number that actions change, with its weight."""


Amount = float | Sum


def as_sum(amount: Amount) -> Sum:
    return amount if isinstance(amount, Sum) else Sum(amount, ())


def value_of(amount: Amount, numbers: Mapping[Atom, float]) -> float:
    """NaN if it reads a number that has no value."""
    value, terms = as_sum(amount)
    for term, weight in terms:
        value += weight * numbers.get(term, math.nan)
    return value


def combined(sign: str, one: Amount, other: Amount) -> Amount:
    """One of + - * /. Dividing by 0 gives NaN."""
    if isinstance(other, Sum) and sign == "*" and not isinstance(one, Sum):
        one, other = other, one
    if sign in "*/":
        if isinstance(other, Sum):
            raise InputError(
                f"{text_of(other.terms[0][0])} changes, and is a divisor or a second such factor. "
                "Only sums of changing numbers, each times a fixed one, are supported."
            )
        if isinstance(one, Sum):
            scaled = [(term, as_sum(combined(sign, x, other)).constant) for term, x in one.terms]
            return _sum(as_sum(combined(sign, one.constant, other)).constant, scaled)
        return one * other if sign == "*" else one / other if other else math.nan
    left = as_sum(one)
    right = as_sum(other)
    factor = 1.0 if sign == "+" else -1.0
    weights = dict(left.terms)
    for term, weight in right.terms:
        weights[term] = weights.get(term, 0.0) + factor * weight
    return _sum(left.constant + factor * right.constant, weights.items())


def margin(sign: str, left: Amount, right: Amount) -> Amount:
    """What is at least 0 where the comparison holds."""
    difference = combined("-", left, right) if ">" in sign else combined("-", right, left)
    return combined("+", difference, SPARE if "=" in sign else -SPARE)


def rounded(value: float) -> float:
    return round(value * PRECISION) / PRECISION if abs(value) < 1e200 else math.nan


def split_state(state: Iterable[str]) -> tuple[set[Atom], dict[Atom, float]]:
    """A state's facts, and its numbers."""
    facts = set()
    numbers = {}
    for text in state:
        if text.startswith("(= "):
            term, _, value = text[3:-1].rpartition(" ")
            numbers[atom_of(term)] = float(value)
        else:
            facts.add(atom_of(text))
    return facts, numbers


def _sum(constant: float, terms: Iterable[tuple[Atom, float]]) -> Amount:
    kept = tuple(sorted(term for term in terms if term[1]))
    return Sum(constant, kept) if kept else constant
