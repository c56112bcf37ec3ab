"""A plan as its legs, and the steps between them."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from trust_planner.scenario.grounding.numbers import split_state
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.pddl.syntax import Atom
from trust_planner.scenario.site import Site

Stop = frozenset[Atom]
"""The facts that a leg makes true and leaves true."""


class PlanPart(NamedTuple):
    """A leg, which is a whole run of moves; or a run of other steps."""

    first: int
    actions: tuple[str, ...]
    stop: Stop
    """Empty for other steps."""

    @property
    def end(self) -> int:
        return self.first + len(self.actions)


def parts_of(site: Site, actions: Sequence[str], states: Sequence[State]) -> Iterator[PlanPart]:
    """`states` are the start, and the state after each action."""
    first = 0
    for is_leg, run in groupby(actions, site.is_move):
        steps = tuple(run)
        end = first + len(steps)
        stop, _ = split_state(states[end] - states[first] if is_leg else ())
        yield PlanPart(first, steps, frozenset(stop))
        first = end


def stops_of(site: Site, actions: Sequence[str], states: Sequence[State]) -> list[Stop]:
    """By step. It is empty for a step that is no move."""
    return [part.stop for part in parts_of(site, actions, states) for _ in part.actions]
