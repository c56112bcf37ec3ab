"""Resources: numbers, such as a battery's, of which one would always rather have more, or less."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.planning.kernels.compiled import Flags
from trust_planner.planning.states.packing import Inference, Layout, Move, Test
from trust_planner.scenario.grounding.numbers import Amount, Sum, as_sum, combined, epsilon_at
from trust_planner.scenario.pddl.syntax import Atom

_UNKNOWN_CAP = Sum(math.nan, ())
"""Of a move whose cost or effect reads the level: more may be worse, but no bound is known."""


@dataclass
class Resource:
    """Its *level* is the number times `sign`, so that more is better. Moves go by their number."""

    term: Atom
    sign: float
    needs: list[tuple[int, Amount]] = field(default_factory=list)
    """A move, and the level that it needs at least."""
    caps: list[tuple[int, float]] = field(default_factory=list)
    """A refill, and the level that it allows at most."""
    changes: dict[int, tuple[Amount, bool]] = field(default_factory=dict)
    """What a move adds to the level, or assigns."""
    monotone: bool = True
    """Whether every plan from a level works from a higher one too, but for needless refills."""
    saturates: bool = True
    """Whether it makes no difference any more, once there is enough for every plan."""
    is_wide: bool = False
    """Whether it takes many values. A count of a few things is best left in the state."""
    _floors: Floats = field(default_factory=lambda: np.empty(0))
    _rates: Floats = field(default_factory=lambda: np.empty(0))

    def measure(self, moves: Sequence[Move]) -> None:
        self._floors = np.full(len(moves), -np.inf)
        self._rates = np.zeros(len(moves))
        drains = {
            number: -as_sum(amount).constant
            for number, (amount, assigns) in self.changes.items()
            if not assigns
        }
        for number, need in self.needs:
            needed = as_sum(need).constant
            floor = needed - max(0.0, drains.get(number, 0.0)) + epsilon_at(abs(needed))
            self._floors[number] = max(self._floors[number], floor)
        for number, drain in drains.items():
            if drain > 0:
                self._rates[number] = drain / moves[number].cost if moves[number].cost else np.inf
        # A count goes up and down by the same step, as things are taken and given.
        steps = set(drains.values())
        self.is_wide = len(drains) < len(self.changes) or len(steps) != 2 or sum(steps) != 0

    @property
    def endless_drains(self) -> Flags:
        """By move: whether it lowers the level for free, however low that is."""
        drains: Flags = (self._rates == np.inf) & (self._floors == -np.inf)
        return drains

    def ample_level(self, allowed: Flags) -> tuple[float, float]:
        """(floor, rate): a level of floor + rate·cost is enough for any plan of that cost."""
        if not self.saturates:
            return math.inf, 0.0
        floor = float(self._floors.max(where=allowed, initial=-np.inf))
        if floor == -math.inf:
            return floor, 0.0
        return floor, float(self._rates.max(where=allowed, initial=0))


def find_resources(
    layout: Layout, moves: Sequence[Move], inferences: Sequence[Inference]
) -> list[Resource]:
    """The last move is the goal. No comparison or effect reads two of the resources."""
    if not layout.numbers:
        return []
    users: dict[Atom, list[int]] = {term: [] for term in layout.numbers}
    # A number that a rule or the condition of an effect compares can do any kind of thing.
    barred = {term for rule in inferences for term in _compared_in(rule.tests, layout)}
    for number, move in enumerate(moves):
        terms = _compared_in(move.tests, layout) | _terms_in(move.cost_sum or 0.0)
        for condition, _, _ in move.changes:
            barred |= _compared_in(condition, layout)
        for update in move.updates:
            barred |= _compared_in(update.tests, layout)
            terms |= {update.term, *_terms_in(update.amount)}
        for term in terms:
            users[term].append(number)
    resources = []
    for term, numbers in users.items():
        if term in barred:
            continue
        either_sign = (_as_resource(term, sign, layout, moves, numbers) for sign in (1.0, -1.0))
        if found := [resource for resource in either_sign if resource]:
            best = max(found, key=lambda resource: (resource.monotone, resource.saturates))
            best.measure(moves)
            resources.append(best)
            for _, need in best.needs:
                barred |= _terms_in(need)
    return resources


def _as_resource(
    term: Atom, sign: float, layout: Layout, moves: Sequence[Move], users: list[int]
) -> Resource | None:
    """Only a refill may ask for a low level, or read the level in another way."""
    resource = Resource(term, sign)
    is_needed = False
    for number in users:
        move = moves[number]
        updates = [update for update in move.updates if update.term == term]
        amount: Amount = 0.0
        assigns = False
        if updates:
            if len(updates) > 1 or updates[0].tests or _weight(updates[0].amount, term):
                return None
            amount = combined("*", updates[0].amount, sign)
            assigns = updates[0].assigns
            resource.changes[number] = (amount, assigns)
        is_refill = assigns or (not isinstance(amount, Sum) and amount > 0)
        needs, caps = _bounds_on(resource, move, layout)
        if caps and not is_refill:
            return None
        is_needed |= bool(needs) and not is_refill
        resource.needs += [(number, need) for need in needs]
        resource.caps += [(number, cap) for cap in caps if not isinstance(cap, Sum)]
        does_nothing_else = not move.changes and len(move.updates) == 1
        varies = any(isinstance(bound, Sum) and bound.terms for bound in (amount, *needs, *caps))
        resource.saturates &= not varies and (does_nothing_else or not caps)
        # A higher level may bar only a refill that would not have raised it.
        filled_to = as_sum(amount).constant
        nearly_full = filled_to - 2 * epsilon_at(abs(filled_to))
        for cap in caps:
            bars_only_needless = not isinstance(cap, Sum) and cap >= nearly_full
            resource.monotone &= does_nothing_else and assigns and bars_only_needless
    return resource if is_needed else None


def _bounds_on(resource: Resource, move: Move, layout: Layout) -> tuple[list[Amount], list[Amount]]:
    """The levels that a move needs at least, and those that it allows at most."""
    needs: list[Amount] = []
    caps: list[Amount] = []
    amounts = [move.cost_sum or 0.0, *(update.amount for update in move.updates)]
    if any(_weight(amount, resource.term) for amount in amounts):
        caps.append(_UNKNOWN_CAP)
    for variable, _, negated in move.tests:
        compared = layout.comparisons.get(variable, 0.0)
        if weight := resource.sign * _weight(compared, resource.term):
            constant, terms = as_sum(compared)
            rest = Sum(constant, tuple(other for other in terms if other[0] != resource.term))
            bound = combined("/", rest, -weight)
            if weight > 0 and not negated:
                needs.append(bound)
            else:
                caps.append(bound)
    return needs, caps


def _compared_in(tests: Sequence[Test], layout: Layout) -> set[Atom]:
    compared = (layout.comparisons.get(variable, 0.0) for variable, _, _ in tests)
    return {term for amount in compared for term in _terms_in(amount)}


def _terms_in(amount: Amount) -> set[Atom]:
    return {term for term, _ in as_sum(amount).terms}


def _weight(amount: Amount, term: Atom) -> float:
    return dict(amount.terms).get(term, 0.0) if isinstance(amount, Sum) else 0.0
