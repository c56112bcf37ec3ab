"""Choosing what to tell along with the plan: a search for each set of statements, in turns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from trust_planner.belief.by_model import MAX_TOGETHER
from trust_planner.deadline import Deadline
from trust_planner.planning.kernels.prefixes import TIE, Objective
from trust_planner.planning.request import Request
from trust_planner.planning.search.beam import BeamSearch, FoundPlan, Voice
from trust_planner.planning.search.space import PlanSpace
from trust_planner.scenario.settings import Settings


class Choice(NamedTuple):
    best: FoundPlan
    told: tuple[str, ...]
    gap: float
    exact: bool


@dataclass
class _Entry:
    told: tuple[str, ...]
    price: float
    order: int
    search: BeamSearch
    upper: float

    @property
    def value(self) -> float:
        return self.search.best.value - self.price if self.search.best else -math.inf

    def beats(self, other: "_Entry") -> bool:
        """Ties go to fewer statements, then to the file's order."""
        if abs(self.value - other.value) <= TIE:
            return self.order < other.order
        return self.value > other.value


def search_statements(
    request: Request,
    space: PlanSpace,
    objective: Objective,
    settings: Settings,
    widest: float,
    deadline: Deadline,
) -> Iterator[Choice]:
    """Yield each new leader, and the bound after each round. All searches must beat the leader."""
    ceiling = space.ceiling(objective, deadline)
    entries: list[_Entry] = []
    voice = Voice()
    tellings = request.tellings(space.features)
    if request.strategy == "spoken":
        voice = Voice(
            settings.sentence_price, settings.slip, request.max_statements or MAX_TOGETHER
        )
        tellings = iter([()])

    def first_round() -> Iterator[_Entry]:
        for order, told in enumerate(tellings):
            price = settings.telling_cost * len(told)
            if entries and ceiling - price < leader.value - TIE:
                return
            search = BeamSearch(
                space, objective, [it.told(told, settings.slip) for it in request.beliefs], voice
            )
            entries.append(_Entry(told, price, order, search, ceiling - price))
            yield entries[-1]

    def choice(upper: float, exact: bool) -> Iterator[Choice]:
        if best := leader.search.best:
            gap = 0.0 if exact else max(0.0, upper - leader.value)
            yield Choice(best, leader.told, gap, exact)

    waiting = first_round()
    leader = entry = next(waiting)
    upper = ceiling
    while True:
        before = leader.search.best
        entry.search.run_pass(leader.value + entry.price, deadline)
        entry.upper = min(entry.upper, entry.search.upper - entry.price)
        leader = entry if entry.beats(leader) else leader
        if following := next(waiting, None):
            if leader.search.best is not before:
                yield from choice(upper, False)
            entry = following
            continue
        upper = max(other.upper for other in entries)
        entries = [e for e in entries if not e.search.finished and e.upper >= leader.value - TIE]
        yield from choice(upper, not entries)
        if not entries or min(other.search.width for other in entries) > widest:
            return
        waiting = iter(entries)
        entry = next(waiting)
