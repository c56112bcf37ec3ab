"""Choosing what to tell before the plan: a search for each set of statements, in turns."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from trust_planner.deadline import Deadline
from trust_planner.planning.kernels.prefixes import TIE, Objective
from trust_planner.planning.request import Request
from trust_planner.planning.search.beam import BeamSearch, FoundPlan, SpeechRules, spoken_rules
from trust_planner.planning.search.space import PlanSpace
from trust_planner.scenario.settings import Settings


class SearchResult(NamedTuple):
    best: FoundPlan
    told: tuple[str, ...]
    gap: float
    is_proven: bool


@dataclass
class _Contender:
    """One set of statements, and the search for the best plan after it."""

    told: tuple[str, ...]
    price: float
    order: int
    search: BeamSearch
    upper_bound: float

    @property
    def value(self) -> float:
        return self.search.best.value - self.price if self.search.best else -math.inf

    def beats(self, other: "_Contender") -> bool:
        """Ties go to fewer statements, then to the file's order."""
        if abs(self.value - other.value) <= TIE:
            return self.order < other.order
        return self.value > other.value

    def run_pass(self, to_beat: float, deadline: Deadline) -> None:
        self.search.run_pass(to_beat + self.price, deadline)
        self.upper_bound = min(self.upper_bound, self.search.upper_bound - self.price)

    def result(self, upper_bound: float, is_proven: bool) -> Iterator[SearchResult]:
        """Nothing while it has no plan."""
        if best := self.search.best:
            gap = 0.0 if is_proven else max(0.0, upper_bound - self.value)
            yield SearchResult(best, self.told, gap, is_proven)


def search_statements(
    request: Request,
    space: PlanSpace,
    objective: Objective,
    settings: Settings,
    widest: float,
    deadline: Deadline,
) -> Iterator[SearchResult]:
    """Yield each new leader, and the bound after each round. All searches must beat the leader."""
    ceiling = space.ceiling(objective, deadline)
    speech = SpeechRules()
    tellings: Iterable[tuple[str, ...]] = request.tellings(space.features)
    if request.strategy == "spoken":
        speech = spoken_rules(settings, request.max_statements or None)
        tellings = [()]
    contenders: list[_Contender] = []
    leader: _Contender | None = None
    is_unreported = False

    def take_turn(contender: _Contender, upper_bound: float) -> Iterator[SearchResult]:
        """A new leader waits for the next turn, as the end of a round reports it anyway."""
        nonlocal leader, is_unreported
        leader = leader or contender
        if is_unreported:
            yield from leader.result(upper_bound, False)
        best_before = leader.search.best
        contender.run_pass(leader.value, deadline)
        if contender.beats(leader):
            leader = contender
        is_unreported = leader.search.best is not best_before

    for order, told in enumerate(tellings):
        price = settings.telling_cost * len(told)
        if leader and ceiling - price < leader.value - TIE:
            break  # the later sets are no smaller
        beliefs = [belief.told(told, settings.slip) for belief in request.beliefs]
        search = BeamSearch(space, objective, beliefs, speech)
        contenders.append(_Contender(told, price, order, search, ceiling - price))
        yield from take_turn(contenders[-1], ceiling)
    while leader:
        upper_bound = max(contender.upper_bound for contender in contenders)
        contenders = [
            contender
            for contender in contenders
            if not contender.search.finished and contender.upper_bound >= leader.value - TIE
        ]
        is_unreported = False
        yield from leader.result(upper_bound, not contenders)
        if not contenders or min(contender.search.width for contender in contenders) > widest:
            return
        for contender in contenders:
            yield from take_turn(contender, upper_bound)
