"""Ground arithmetic. Whatever depends on the numbers that actions change is a weighted sum."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from trust_planner.errors import InputError
from trust_planner.scenario.pddl.syntax import Atom, atom_of, text_of

EPSILON = 1e-7
"""Changing numbers that differ by less compare as equal, since rounding errors add up in a plan."""
LARGE = 1e6
"""From here on, nine decimals are more than the 15 digits that a float holds."""
_FLOAT_ERROR = 1e-14  # what is left of 0.3 − 0.1 − 0.2 and the like


class Sum(NamedTuple):
    constant: float
    terms: tuple[tuple[Atom, float], ...]
    """Each number that actions change, with its weight."""


Amount = float | Sum


def rounded(value: float, magnitude: float) -> float:
    """Round to nine decimals, or to fewer if it was computed from numbers of a large magnitude.

    So the order of steps leaves no trace in a state. The kernels compile this function.
    """
    scale = 1e9
    bound = LARGE
    while magnitude >= bound and scale > 1:
        scale /= 10
        bound *= 10
    return float(np.rint(value * scale)) / scale + 0.0  # adding 0 turns -0 into 0


def epsilon_at(magnitude: float) -> float:
    """How far apart two numbers of this magnitude can be, and still compare as equal."""
    if magnitude < LARGE:
        return EPSILON
    last_digit = min(1.0, 10.0 ** (math.floor(math.log10(magnitude)) - 14))
    return max(EPSILON, last_digit / 2, math.ulp(magnitude))


def as_sum(amount: Amount) -> Sum:
    return amount if isinstance(amount, Sum) else Sum(amount, ())


def value_of(amount: Amount, numbers: Mapping[Atom, float]) -> float:
    """NaN if it reads a number that has no value."""
    constant, terms = as_sum(amount)
    parts = [weight * numbers.get(term, math.nan) for term, weight in terms]
    total = sum(parts)
    magnitude = max(map(abs, parts), default=0.0)
    if magnitude >= LARGE:
        total = rounded(total, magnitude)
    # The constant comes last, or a large number would swallow the epsilon in it.
    return total + constant


def updated(before: float, amount: float, constant: float) -> float:
    """A number after an effect has added an amount, of which `constant` is the fixed part."""
    after = before + amount
    return rounded(after, max(abs(before), abs(constant), abs(after)))


def combined(operator: str, left: Amount, right: Amount) -> Amount:
    """One of + - * /. Dividing by 0 gives NaN."""
    if operator in "+-":
        return _added(as_sum(left), as_sum(right), 1.0 if operator == "+" else -1.0)
    if operator == "*" and not isinstance(left, Sum):
        left, right = right, left
    if isinstance(right, Sum):
        raise InputError(
            f"{text_of(right.terms[0][0])} changes, and is a divisor or a second such factor. "
            "Only sums of changing numbers, each times a fixed one, are supported."
        )
    if not isinstance(left, Sum):
        return _scaled(operator, left, right)
    terms = [(term, _scaled(operator, weight, right)) for term, weight in left.terms]
    return _sum(_scaled(operator, left.constant, right), terms)


def margin(operator: str, left: Amount, right: Amount) -> Amount:
    """An amount that is at least 0 exactly where the comparison holds."""
    greater, lesser = (left, right) if ">" in operator else (right, left)
    difference = as_sum(combined("-", greater, lesser))
    constants = (as_sum(left).constant, as_sum(right).constant)
    magnitude = max(map(abs, constants))
    if not math.isfinite(magnitude):
        return _sum(*difference)
    epsilon = epsilon_at(magnitude)
    if difference.terms:
        check_resolution(left)
        check_resolution(right)
    elif magnitude < LARGE:
        # Fixed numbers are not rounded, so however small they are, they can be told apart.
        epsilon = max(_FLOAT_ERROR, EPSILON * magnitude / LARGE)
    is_strict = "=" not in operator
    return _sum(difference.constant + (-epsilon if is_strict else epsilon), difference.terms)


def check_resolution(amount: Amount) -> None:
    """Refuse a step or a threshold of a changing number that would be taken for 0."""
    constant = abs(as_sum(amount).constant)
    if _FLOAT_ERROR < constant <= 2 * EPSILON:
        raise InputError(
            f"a number that actions change is moved by or compared with {constant:g}, but such "
            f"numbers count as equal within {EPSILON:g}. Use a smaller unit."
        )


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


def _added(left: Sum, right: Sum, sign: float) -> Amount:
    weights = dict(left.terms)
    for term, weight in right.terms:
        weights[term] = weights.get(term, 0.0) + sign * weight
    constant = left.constant + sign * right.constant
    magnitude = max(abs(left.constant), abs(right.constant))
    if magnitude >= LARGE:
        constant = rounded(constant, magnitude)
    return _sum(constant, weights.items())


def _scaled(operator: str, value: float, factor: float) -> float:
    if operator == "*":
        return value * factor
    return value / factor if factor else math.nan


def _sum(constant: float, terms: Iterable[tuple[Atom, float]]) -> Amount:
    kept = tuple(sorted((term, weight) for term, weight in terms if weight))
    return Sum(constant, kept) if kept else constant
