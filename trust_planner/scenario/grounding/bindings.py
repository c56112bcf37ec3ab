"""The ways to fill parameters with objects: a join of tables of facts."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import product
from math import prod

from trust_planner.deadline import check_time
from trust_planner.errors import InputError
from trust_planner.scenario.pddl.syntax import Atom, Parameters

MAX_GROUND_ACTIONS = 500_000

Row = tuple[str, ...]
Binding = dict[str, str]
Constraint = tuple[Atom, Collection[Atom]]
"""An atom with variables, and the facts that it must be among."""


def check_count(count: int, what: str) -> None:
    check_time()
    if count > MAX_GROUND_ACTIONS:
        raise InputError(
            f"{what} takes the problem past the limit of {MAX_GROUND_ACTIONS:,} ground actions "
            "and conditions. Use fewer objects, narrower types, or fewer parameters."
        )


def join(
    ranges: Mapping[str, Collection[str]], constraints: Sequence[Constraint], what: str
) -> list[Row]:
    """Return each choice of objects, in the order of `ranges`, that meets every constraint."""
    bound: list[str] = []
    rows: list[Row] = [()]
    waiting = list(constraints)
    while waiting and rows:
        # The smallest growth comes first: pure filters, then tables that share a variable.
        waiting.sort(key=lambda constraint: _growth(constraint, ranges, bound), reverse=True)
        atom, facts = waiting.pop()
        variables = list(dict.fromkeys(term for term in atom[1:] if term in ranges))
        shared = [name for name in variables if name in bound]
        fresh = [name for name in variables if name not in bound]
        index: dict[Row, list[Row]] = defaultdict(list)
        for fact in facts:
            check_time()
            given = dict(zip(atom, fact, strict=True))
            if all(given[name] in ranges[name] for name in fresh) and all(
                value == (given[term] if term in ranges else term)
                for term, value in zip(atom, fact, strict=True)
            ):
                index[tuple([given[name] for name in shared])].append(
                    tuple([given[name] for name in fresh])
                )
        places = [bound.index(name) for name in shared]
        matches = [index.get(tuple([row[place] for place in places]), ()) for row in rows]
        check_count(sum(map(len, matches)), what)
        rows = [row + more for row, found in zip(rows, matches, strict=True) for more in found]
        bound += fresh
    free = [name for name in ranges if name not in bound]
    check_count(len(rows) * prod(len(ranges[name]) for name in free), what)
    order = [(bound + free).index(name) for name in ranges]
    whole = (row + more for row in rows for more in product(*(ranges[name] for name in free)))
    return [tuple([row[place] for place in order]) for row in whole]


def _growth(
    constraint: Constraint, ranges: Mapping[str, Collection[str]], bound: list[str]
) -> float:
    atom, facts = constraint
    if all(term in bound or term not in ranges for term in atom):
        return 0
    return len(facts) / prod(max(1, len(ranges[term])) for term in set(atom) if term in bound)


def fill(atom: Atom, binding: Binding) -> Atom:
    return tuple(map(binding.get, atom, atom))


def binding_of(parameters: Parameters, arguments: Row) -> Binding:
    return {name: value for (name, _), value in zip(parameters, arguments, strict=True)}
