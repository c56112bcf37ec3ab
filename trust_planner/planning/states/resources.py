"""Resources: numbers, such as a battery's, of which one would always rather have more, or less."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.planning.kernels.compiled import Flags
from trust_planner.planning.states.packing import Inference, Layout, Move
from trust_planner.scenario.grounding.numbers import Amount, Sum, as_sum, combined, epsilon_at
from trust_planner.scenario.pddl.syntax import Atom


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
            n: -as_sum(it).constant for n, (it, assigns) in self.changes.items() if not assigns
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
    hidden = [rule.tests for rule in inferences]
    readers: dict[Atom, list[int]] = {term: [] for term in layout.numbers}
    for number, move in enumerate(moves if readers else ()):
        hidden += [*(it[0] for it in move.changes), *(it.tests for it in move.updates)]
        sums = [layout.comparisons.get(test[0], 0.0) for test in move.tests]
        sums += [move.cost_sum or 0.0, *(update.amount for update in move.updates)]
        terms = {term for it in sums for term, _ in as_sum(it).terms}
        for term in terms.union(update.term for update in move.updates):
            readers[term].append(number)
    sums = [layout.comparisons.get(test[0], 0.0) for tests in hidden for test in tests]
    barred = {term for it in sums for term, _ in as_sum(it).terms}
    resources = []
    for term, numbers in readers.items():
        found = [_as_resource(Resource(term, sign), layout, moves, numbers) for sign in (1.0, -1.0)]
        best = max(filter(None, found), key=lambda it: (it.monotone, it.saturates), default=None)
        if best and term not in barred:
            best.measure(moves)
            resources.append(best)
            barred.update(other for _, need in best.needs for other, _ in as_sum(need).terms)
    return resources


def _as_resource(
    resource: Resource, layout: Layout, moves: Sequence[Move], numbers: list[int]
) -> Resource | None:
    """Only a refill may ask for a low level, or read the level in another way."""
    term = resource.term
    sign = resource.sign
    is_needed = False
    for number in numbers:
        move = moves[number]
        own = [update for update in move.updates if update.term == term]
        if len(own) > 1 or any(it.tests or _weight(it.amount, term) for it in own):
            return None
        amount, assigns = (
            (combined("*", own[0].amount, sign), own[0].assigns) if own else (0.0, False)
        )
        refills = assigns or (not isinstance(amount, Sum) and amount > 0)
        others = [move.cost_sum or 0.0, *(it.amount for it in move.updates)]
        caps = [math.nan] * any(_weight(it, term) for it in others)
        for variable, _, negated in move.tests:
            if weight := sign * _weight(compared := layout.comparisons.get(variable, 0.0), term):
                constant, terms = as_sum(compared)
                rest = Sum(constant, tuple(other for other in terms if other[0] != term))
                bound = combined("/", rest, -weight)
                resource.saturates &= not isinstance(bound, Sum)
                if weight > 0 and not negated:
                    resource.needs.append((number, bound))
                    is_needed |= not refills
                else:
                    caps.append(math.nan if isinstance(bound, Sum) else bound)
        if caps and not refills:
            return None
        resource.caps += ((number, cap) for cap in caps if not math.isnan(cap))
        if own:
            resource.changes[number] = amount, assigns
        pure = not move.changes and len(move.updates) == 1
        resource.saturates &= not isinstance(amount, Sum) and (pure or not caps)
        filled_to = as_sum(amount).constant
        full = filled_to - 2 * epsilon_at(abs(filled_to))
        resource.monotone &= all(pure and assigns and cap >= full for cap in caps)
    return resource if is_needed else None


def _weight(amount: Amount, term: Atom) -> float:
    return dict(amount.terms).get(term, 0.0) if isinstance(amount, Sum) else 0.0
