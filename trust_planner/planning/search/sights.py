"""Who sees each edge of a leg's plan space, and where the search holds their beliefs.

A watcher's belief matters only from the first step that they may see to the last. So watchers who
are far apart share a *slot* in the search's arrays, and prefixes that differ only in what they have
taught people who are now left behind count as equal.
"""

from collections import defaultdict, deque
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

import numpy as np

from trust_planner.planning.kernels.compiled import Flags, Ints
from trust_planner.planning.kernels.watchers import NOBODY
from trust_planner.planning.request import Request
from trust_planner.planning.search.space import PlanSpace
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.model_classes import bits_of


class Sights(NamedTuple):
    watchers: list[int]
    """The numbers, in the request, of those who see any edge."""
    sees: Flags
    """By edge and slot."""
    enters: Ints
    """By edge and slot: whose first belief goes there before the step; an index of `watchers`."""
    stays: Flags
    """By edge and slot: whether its belief still matters after the step."""
    in_public: Flags
    """By edge: whether a stranger sees it."""
    from_states: Flags
    """By state: whether somebody sees a step from it. The others need no L."""


def sights_in(space: PlanSpace, request: Request, encoding: Encoding) -> Sights:
    """Sets of watchers are held as bits."""
    states = space.arrays.states
    actions = space.arrays.edges["action"].tolist()
    sources = np.repeat(np.arange(len(states)), states["end"] - states["first"]).tolist()
    targets = space.arrays.edges["target"].tolist()
    by_action = {
        action: _as_bits(request.sees(encoding.actions[action])) if action >= 0 else 0
        for action in set(actions)
    }
    seeing = [by_action[action] for action in actions]
    behind = _spread(len(states), zip(sources, targets, seeing, strict=True))
    # States are numbered outward from the start, so this order needs the fewest rounds.
    ahead = _spread(len(states), reversed(list(zip(targets, sources, seeing, strict=True))))
    held = [earlier & later for earlier, later in zip(behind, ahead, strict=True)]
    needed = [
        watchers | held[source] | held[target]
        for watchers, source, target in zip(seeing, sources, targets, strict=True)
    ]
    slots = _assign_slots(set(needed))
    shape = (len(actions), max(slots.values(), default=0) + 1)
    sees = np.zeros(shape, np.bool_)
    enters = np.full(shape, NOBODY)
    stays = np.zeros(shape, np.bool_)
    indices = {watcher: index for index, watcher in enumerate(slots)}
    for edge, (source, target) in enumerate(zip(sources, targets, strict=True)):
        for watcher in bits_of(needed[edge]):
            slot = slots[watcher]
            sees[edge, slot] = bool(seeing[edge] & watcher)
            stays[edge, slot] = bool(held[target] & watcher)
            # No plan comes back to its start, so every belief there is a first one.
            if source == 0 or not held[source] & watcher:
                enters[edge, slot] = indices[watcher]
    strangers = _as_bits(request.strangers)
    in_public = np.array([bool(watchers & strangers) for watchers in seeing], np.bool_)
    from_states = np.bincount(sources, sees.any(axis=1), len(states)) > 0
    numbers = [watcher.bit_length() - 1 for watcher in slots]
    return Sights(numbers, sees, enters, stays, in_public, from_states)


def _as_bits(flags: Iterable[bool]) -> int:
    return sum(1 << number for number, flag in enumerate(flags) if flag)


def _spread(state_count: int, edges: Iterable[tuple[int, int, int]]) -> list[int]:
    """By state: those who see an edge on some way to it. An edge is its ends and its watchers."""
    leaving = defaultdict[int, list[tuple[int, int]]](list)
    for source, target, watchers in edges:
        leaving[source].append((target, watchers))
    reached = [0] * state_count
    waiting = deque(leaving)
    while waiting:
        source = waiting.popleft()
        for target, watchers in leaving[source]:
            if (reached[source] | watchers) & ~reached[target]:
                reached[target] |= reached[source] | watchers
                waiting.append(target)
    return reached


def _assign_slots(groups: set[int]) -> dict[int, int]:
    """By watcher, the first slot that nobody has with whom they are in a group."""
    companions = defaultdict[int, int](int)
    for group in groups:
        for watcher in bits_of(group):
            companions[watcher] |= group
    slots: dict[int, int] = {}
    for watcher in sorted(companions):
        taken = {slots.get(other) for other in bits_of(companions[watcher])}
        slots[watcher] = next(slot for slot in count() if slot not in taken)
    return slots
