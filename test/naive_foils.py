"""Changed tasks by their definitions, on the ground models of `naive`."""

import math
from heapq import heappop, heappush
from itertools import combinations, count

from naive import TooManyPlansError, holds


def never(action):
    return False


def steps(model, state):
    """Those that change nothing too, since a question may be about one."""
    possible = (
        name
        for name, action in model.actions.items()
        if state.fuel >= action.needs_fuel
        if all(any(holds([one], state) for one in clause) for clause in action.preconditions)
    )
    return dict.fromkeys(possible, state) | model.steps(state)


def least_cost(model, start, needed=None, banned=never, postponed=never, goal=None):
    """Dijkstra over states, each with whether a needed step has been taken.

    A plan ends at its first goal state. The goal `False` asks only for the needed step.
    """
    goal = model.goal if goal is None else goal
    order = count()
    waiting = [(0, next(order), start, needed is None)]
    done = set()
    while waiting:
        cost, _, state, has_step = heappop(waiting)
        if has_step if goal is False else holds(goal, state):
            if has_step:
                return cost
        elif (state, has_step) not in done:
            done.add((state, has_step))
            if len(done) > 600:
                raise TooManyPlansError
            for action, after in steps(model, state).items():
                if not banned(action) and (has_step or not postponed(action)):
                    total = cost + model.actions[action].cost
                    heappush(waiting, (total, next(order), after, has_step or needed(action)))
    return math.inf


def reason(naive, features, start, outside=never, goal=None, **change):
    """The first of the smallest sets of features without which a cheapest plan is a foil."""
    bits = range(features)
    for lacked in (some for size in bits for some in combinations(bits, size + 1)):
        model = naive.models[-1 - sum(1 << bit for bit in lacked)]
        foil = least_cost(model, start, banned=outside, goal=goal, **change)
        if foil < math.inf and foil <= least_cost(model, start, banned=outside, goal=goal) + 1e-9:
            return tuple(f"k{bit}" for bit in lacked)
    return ()


def verdict_of(extra):
    return "cannot" if extra == math.inf else "dearer" if extra > 1e-9 else "as_good"
