"""Branch and bound over plan prefixes, one step at a time."""

import math
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from trust_planner.belief.belief import Floats
from trust_planner.belief.learning import after_watching
from trust_planner.planning.kernels.compiled import (
    INFINITE,
    Flags,
    Ints,
    Record,
    Records,
    allocating_kernel,
    helper,
    kernel,
    records,
    whole,
)
from trust_planner.planning.kernels.keyset import KeySet, mixed, number_of
from trust_planner.planning.kernels.likeness import eleven_digits

register_jitable(after_watching)

TIE = 1e-9
_i32, _i64, _f64 = np.int32, np.int64, np.float64
# Its edges are in the order of their actions. first_row: of its edges' likelihoods, or -1.
# Its futures, from `first_future` on, are for `fewest` to `most` more steps.
STATE = records(
    first=_i32, end=_i32, applicable=_i32, first_row=_i32, fewest=_i32, most=_i32, first_future=_i64
)
EDGE = records(action=_i32, target=_i32, cost=_i64)
FUTURE = records(gain=_f64, cost=_i64)
MEMBER = records(node=_i64, slack=_i64)  # the slack is negative once the plan is no candidate
# score: the sum over its steps. mark: a hash of the tracked states that it has visited.
PREFIX = records(
    score=_f64, bound=_f64, cost=_i64, mark=_i64, state=_i32, parent=_i32, edge=_i32,
    merged=np.bool_, looped=np.bool_,
)  # fmt: skip
TRAIL = records(state=_i32, parent=_i32, edge=_i32, merged=np.bool_)


class Space(NamedTuple):
    """The plan space: the robot's graph, and each model's candidates as a graph over its edges."""

    states: Records
    edges: Records
    member_spans: Records
    member_steps: Records


class Objective(NamedTuple):
    cost_weight: float  # γ per whole unit of cost
    charge: float  # the price of such a unit in a future's gain: γ times the fewest steps of a plan
    most_cost: int
    rates: tuple[float, float, float]  # α, η and ε


class Layer(NamedTuple):
    """Prefixes of one length, in the alphabetical order of their actions."""

    prefixes: Records
    beliefs: Floats  # a weight for each model; no columns where the scores do not depend on it
    members: Records  # a column for each model that has candidates in the space


class Pass(NamedTuple):
    """What stays the same from one length of prefix to the next."""

    rows: Floats  # L by edge and model
    peaks: Floats
    futures: Records
    objective: Objective
    marks: Ints  # by state: random if it is tracked, else 0
    visits: Ints  # scratch, by state
    names: Ints  # by member node, if given: children in different states can be equal too


class Parents(NamedTuple):
    """The prefixes from `first` to `end` of a layer. The whole layer ends the trail."""

    layer: Layer
    first: int
    end: int
    trail: Records
    length: int
    floor: float


class Children(NamedTuple):
    layer: Layer
    seen: KeySet  # their fingerprints
    kept: Ints  # by fingerprint: the best child


@kernel
def find_fewest_steps(space: Space) -> None:
    """Set `fewest`, which comes in as 0 at the goals and above `most` elsewhere."""
    changed = True
    while changed:
        changed = False
        for number in range(len(space.states) - 1, -1, -1):
            state = space.states[number]
            for edge in range(state.first, state.end):
                if space.states[space.edges[edge].target].fewest + 1 < state.fewest:
                    state.fewest, changed = space.states[space.edges[edge].target].fewest + 1, True


@kernel
def bound_futures(space: Space, peaks: Floats, charge: float, steps: int, futures: Records) -> None:
    """Backward induction, one round: the most Σ (peak − charge·cost) and the least cost of going
    from each state to a goal in exactly this many steps."""
    for number in range(len(space.states)):
        state = space.states[number]
        if state.fewest <= steps <= state.most:
            gain, cost = (0.0, 0) if steps == 0 else (-math.inf, INFINITE)
            for index in range(state.first, state.end):
                edge = space.edges[index]
                target = space.states[edge.target]
                if target.fewest < steps <= target.most + 1:
                    rest = futures[target.first_future + steps - 1 - target.fewest]
                    gain = max(gain, peaks[index] - charge * edge.cost + rest.gain)
                    cost = min(cost, edge.cost + rest.cost)
            future = futures[state.first_future + steps - state.fewest]
            future.gain, future.cost = gain, cost


@helper
def _bound(
    state: Record, futures: Records, objective: Objective, length: int, score: float, cost: int
) -> float:
    """The highest objective, explicability − γ·cost (Eq. 2), of a plan with such a prefix."""
    best = -math.inf
    for steps in range(state.fewest, state.most + 1):
        future, total = futures[state.first_future + steps - state.fewest], length + steps
        if cost + future.cost <= objective.most_cost:
            uncharged = (objective.cost_weight - objective.charge / total) * future.cost
            best = max(best, (score + future.gain) / total - uncharged)
    return best - objective.cost_weight * cost


@kernel
def bound_from_start(space: Space, futures: Records, objective: Objective) -> float:
    return _bound(space.states[0], futures, objective, whole(0), 0.0, whole(0))


@helper
def _follow_members(
    space: Space, state: Record, members: Records, after: Records, alive: Flags
) -> None:
    """Where each edge of the state takes each model, and whether any model goes along."""
    for branch in range(state.end - state.first):
        alive[branch] = False
        for model in range(len(members)):
            after[branch, model].node, after[branch, model].slack = 0, -1
    for model in range(len(members)):
        span = space.member_spans[members[model].node]
        for index in range(span.first, span.end if members[model].slack >= 0 else span.first):
            step = space.member_steps[index]
            if step.waste <= members[model].slack:
                member = after[step.edge - state.first, model]
                member.node, member.slack = step.target, members[model].slack - step.waste
                alive[step.edge - state.first] = True


@allocating_kernel
def follow(space: Space, number: int, action: int, members: Records) -> int:
    """Take the members along one action. Returns the next state, or -1 outside the space."""
    state = space.states[number]
    after = np.empty((state.end - state.first, len(members)), members.dtype)
    _follow_members(space, state, members, after, np.empty(len(after), np.bool_))
    for branch in range(len(after)):
        edge = space.edges[state.first + branch]
        if edge.action == action:
            for model in range(len(members)):
                members[model] = after[branch, model]
            target: int = edge.target
            return target
    return -1


@helper
def _note_visits(trail: Records, last: int, marks: Ints, visits: Ints, shared: bool) -> None:
    """Stamp the states of a prefix: 2·last, plus 1 if all that it merged with were there too."""
    index = last
    while index >= 0:
        step = trail[index]
        if visits[step.state] >> 1 != last:
            visits[step.state] = 2 * last + (shared or marks[step.state] != 0)
        shared = shared and not step.merged
        index = step.parent


@helper
def _fingerprint(
    child: Record, belief_bits: Ints, members: Records, names: Ints, key: Ints
) -> None:
    """128 bits that are equal for prefixes with the same future."""
    state = 0 if len(names) else child.state
    first = mixed(mixed(child.mark, state), child.cost)
    second = mixed(mixed(~child.cost, child.mark), state)
    for model in range(len(belief_bits)):
        word = eleven_digits(belief_bits[model])
        first, second = mixed(first, word), mixed(second, ~word)
    for model in range(len(members)):
        node, slack = members[model].node, members[model].slack
        name = names[node] if len(names) and slack >= 0 else node
        first, second = mixed(mixed(first, name), slack), mixed(mixed(second, slack), name)
    key[0], key[1] = first, second


@allocating_kernel
def extend(space: Space, search: Pass, parents: Parents, children: Children, count: int) -> int:
    """Add the children of some prefixes that may reach the floor. Returns how many there now are.

    Of equal children one is kept; the others' bound is -inf.
    """
    rows, peaks, futures, objective, marks, visits, names = search
    layer, first, end, trail, length, floor = parents
    widest = 0
    for number in range(first, end):
        state = space.states[layer.prefixes[number].state]
        widest = max(widest, state.end - state.first)
    after = np.empty((widest, layer.members.shape[1]), layer.members.dtype)
    alive, key = np.empty(widest, np.bool_), np.empty(2, np.int64)
    belief_bits = children.layer.beliefs.view(np.int64)
    for number in range(first, end):
        prefix, last = layer.prefixes[number], len(trail) - len(layer.prefixes) + number
        state = space.states[prefix.state]
        _follow_members(space, state, layer.members[number], after, alive)
        _note_visits(trail, last, marks, visits, len(names) == 0)
        for branch in range(state.end - state.first):
            edge, child = space.edges[state.first + branch], children.layer.prefixes[count]
            if not alive[branch] or visits[edge.target] == 2 * last + 1:
                continue
            target, child.cost = space.states[edge.target], prefix.cost + edge.cost
            child.score = prefix.score + peaks[state.first + branch]
            child.bound = _bound(target, futures, objective, length, child.score, child.cost)
            if layer.beliefs.shape[1] and child.bound >= floor:
                likelihood = rows[state.first_row + branch]
                belief = after_watching(
                    layer.beliefs[number], likelihood, state.applicable, objective.rates
                )
                child.score = prefix.score
                for model in range(len(belief)):
                    children.layer.beliefs[count, model] = belief[model]
                    child.score += belief[model] * likelihood[model]  # Eq. 6
                child.bound = _bound(target, futures, objective, length, child.score, child.cost)
            if child.bound < floor:
                continue
            child.state, child.parent, child.edge = edge.target, last, state.first + branch
            child.mark, child.merged = prefix.mark ^ marks[edge.target], False
            child.looped = prefix.looped or visits[edge.target] == 2 * last
            _fingerprint(child, belief_bits[count], after[branch], names, key)
            known = children.seen.size[0]
            kind = number_of(children.seen, key)
            if kind < known:
                rival = children.layer.prefixes[children.kept[kind]]
                rival.merged = child.merged = True
                if child.score <= rival.score + TIE:
                    continue
                rival.bound = -math.inf
            for model in range(after.shape[1]):
                children.layer.members[count, model] = after[branch, model]
            children.kept[kind] = count
            count += 1
    return count
