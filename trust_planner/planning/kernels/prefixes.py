"""Branch and bound over plan prefixes, one step at a time."""

import math
from typing import NamedTuple

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.belief.learning import Rates
from trust_planner.planning.kernels import watchers
from trust_planner.planning.kernels.bisimulation import eleven_digits
from trust_planner.planning.kernels.compiled import (
    DONE,
    FULL,
    INFINITE,
    Flags,
    Ints,
    Record,
    Records,
    allocating_kernel,
    as_int64,
    helper,
    kernel,
    records,
)
from trust_planner.planning.kernels.keyset import KeySet, mixed, number_of
from trust_planner.planning.kernels.watchers import SpeechArrays

TIE = 1e-9
_i32 = np.int32
_i64 = np.int64
_f64 = np.float64
# Its edges are in the order of their actions. first_row: of its edges' likelihoods, or -1.
# Its futures, from `first_future` on, are for `fewest` to `most` more steps.
# core: equal for states that differ in their resources alone.
STATE = records(
    first=_i32, end=_i32, applicable=_i32, first_row=_i32, fewest=_i32, most=_i32,
    first_future=_i64, core=_i64,
)  # fmt: skip
EDGE = records(action=_i32, target=_i32, cost=_i64)
FUTURE = records(gain=_f64, cost=_i64)
# Where a prefix stands among one class's candidates. The slack is negative once it has left them.
CURSOR = records(node=_i64, slack=_i64)
# score: the sum over its steps. mark: a hash of the tracked states that it has visited.
# order: of its actions in the alphabet. words: the features said before its last step, as bits.
# said: those that may not be said again.
PREFIX = records(
    score=_f64, bound=_f64, cost=_i64, mark=_i64, order=_i64, state=_i32, parent=_i32, edge=_i32,
    words=_i32, said=_i32, sentences=_i32, merged=np.bool_, looped=np.bool_,
)  # fmt: skip
TRAIL = records(state=_i32, parent=_i32, edge=_i32, words=_i32, merged=np.bool_)
LAYER_PROGRESS = records(parent=_i64, children=_i64)
_NEW = 0
_PERHAPS_VISITED = 1
_VISITED = 2


class SpaceArrays(NamedTuple):
    """The plan space: the robot's graph, and each model's candidates as a graph over its edges."""

    states: Records
    edges: Records
    candidate_spans: Records
    candidate_steps: Records
    levels: Floats  # by state and resource


class Objective(NamedTuple):
    cost_weight: float  # γ per whole unit of cost
    charge: float  # the price of such a unit in a future's gain: γ times the fewest steps of a plan
    most_cost: int
    rates: Rates
    is_loss: bool  # the value is −loss, a sum over the steps, and not Eq. 2 with its mean
    offset: float


class Layer(NamedTuple):
    """Prefixes of one length."""

    prefixes: Records
    beliefs: Floats  # by prefix, watcher and model; no watchers where the scores are fixed
    cursors: Records  # a column for each model that has candidates in the space


class Pass(NamedTuple):
    """What stays the same from one length of prefix to the next."""

    rows: Floats  # L by edge and model
    reluctances: Floats  # the same, with no columns where they count for nothing
    peaks: Floats
    futures: Records
    objective: Objective
    marks: Ints  # by state: random if it is tracked, else 0
    barred: Flags  # by state: whether no plan may pass it
    speech: SpeechArrays
    # By node of the candidates, if given: its block of the bisimulation. With those, children in
    # different states can be equal too.
    blocks: Ints


class Parents(NamedTuple):
    """The prefixes of a layer up to `end`. The whole layer ends the trail."""

    layer: Layer
    end: int
    trail: Records
    length: int
    floor: float


class Children(NamedTuple):
    layer: Layer
    seen: KeySet  # their fingerprints
    kept: Ints  # by fingerprint: the best child
    tally: Records  # one record: the next parent, and how many children there are


@kernel
def find_fewest_steps(space: SpaceArrays) -> None:
    """Set `fewest`, which comes in as 0 at the goals and above `most` elsewhere."""
    changed = True
    while changed:
        changed = False
        for number in range(len(space.states) - 1, -1, -1):
            state = space.states[number]
            for edge in range(state.first, state.end):
                if space.states[space.edges[edge].target].fewest + 1 < state.fewest:
                    state.fewest = space.states[space.edges[edge].target].fewest + 1
                    changed = True


@kernel
def bound_futures(
    space: SpaceArrays, peaks: Floats, charge: float, steps: int, futures: Records
) -> None:
    """Backward induction, one round: the most Σ (peak − charge·cost) and the least cost of going
    from each state to a goal in exactly this many steps."""
    for number in range(len(space.states)):
        state = space.states[number]
        if state.fewest <= steps <= state.most:
            gain = 0.0 if steps == 0 else -math.inf
            cost = 0 if steps == 0 else INFINITE
            for index in range(state.first, state.end):
                edge = space.edges[index]
                target = space.states[edge.target]
                if target.fewest < steps <= target.most + 1:
                    rest = futures[target.first_future + steps - 1 - target.fewest]
                    gain = max(gain, peaks[index] - charge * edge.cost + rest.gain)
                    cost = min(cost, edge.cost + rest.cost)
            future = futures[state.first_future + steps - state.fewest]
            future.gain = gain
            future.cost = cost


@helper
def _bound(
    state: Record, futures: Records, objective: Objective, length: int, score: float, cost: int
) -> float:
    """The highest value of a plan with such a prefix: explicability − γ·cost (Eq. 2), or −loss."""
    best = -math.inf
    for steps in range(state.fewest, state.most + 1):
        future = futures[state.first_future + steps - state.fewest]
        total = length + steps
        if cost + future.cost > objective.most_cost:
            continue
        if objective.is_loss:
            best = max(best, score + future.gain - total)
        else:
            uncharged = (objective.cost_weight - objective.charge / total) * future.cost
            best = max(best, (score + future.gain) / total - uncharged)
    return best - objective.cost_weight * cost + objective.offset


@kernel
def bound_from_start(space: SpaceArrays, futures: Records, objective: Objective) -> float:
    return _bound(space.states[0], futures, objective, as_int64(0), 0.0, as_int64(0))


@helper
def _follow_cursors(
    space: SpaceArrays, state: Record, cursors: Records, after: Records, alive: Flags
) -> None:
    """Where each edge of the state takes each model, and whether any model goes along."""
    for branch in range(state.end - state.first):
        alive[branch] = False
        for model in range(len(cursors)):
            after[branch, model].node = 0
            after[branch, model].slack = -1
    for model in range(len(cursors)):
        span = space.candidate_spans[cursors[model].node]
        for index in range(span.first, span.end if cursors[model].slack >= 0 else span.first):
            step = space.candidate_steps[index]
            if step.waste <= cursors[model].slack:
                cursor = after[step.edge - state.first, model]
                cursor.node = step.target
                cursor.slack = cursors[model].slack - step.waste
                alive[step.edge - state.first] = True


@allocating_kernel
def follow(space: SpaceArrays, number: int, action: int, cursors: Records) -> int:
    """Take the cursors along one action. Returns the next state, or -1 outside the space."""
    state = space.states[number]
    after = np.empty((state.end - state.first, len(cursors)), cursors.dtype)
    _follow_cursors(space, state, cursors, after, np.empty(len(after), np.bool_))
    for branch in range(len(after)):
        edge = space.edges[state.first + branch]
        if edge.action == action:
            for model in range(len(cursors)):
                cursors[model] = after[branch, model]
            target: int = edge.target
            return target
    return -1


@helper
def _revisit(space: SpaceArrays, search: Pass, trail: Records, last: int, target: int) -> int:
    """Whether a prefix has been in the state or a better one, and all that merged with it too."""
    core = space.states[target].core
    shared = len(search.blocks) == 0
    found = _NEW
    index = last
    while index >= 0:
        step = trail[index]
        if space.states[step.state].core == core:
            no_better = True
            for resource in range(space.levels.shape[1]):
                no_better &= space.levels[target, resource] <= space.levels[step.state, resource]
            if no_better and (shared or search.marks[step.state] != 0):
                return _VISITED
            found = _PERHAPS_VISITED if no_better else found
        shared = shared and not step.merged
        index = step.parent
    return found


@helper
def _fingerprint(
    child: Record, belief_bits: Ints, cursors: Records, blocks: Ints, key: Ints
) -> None:
    """128 bits that are equal for prefixes with the same future."""
    state = 0 if len(blocks) else child.state
    spoken = (as_int64(child.sentences) << 32) | child.said
    first = mixed(mixed(mixed(child.mark, state), child.cost), spoken)
    second = mixed(mixed(mixed(~child.cost, spoken), child.mark), state)
    for model in range(len(belief_bits)):
        word = eleven_digits(belief_bits[model])
        first = mixed(first, word)
        second = mixed(second, ~word)
    for model in range(len(cursors)):
        node = cursors[model].node
        slack = cursors[model].slack
        block = blocks[node] if len(blocks) and slack >= 0 else node
        first = mixed(mixed(first, block), slack)
        second = mixed(mixed(second, slack), block)
    key[0] = first
    key[1] = second


@helper
def _keep(children: Children, cursors: Records, blocks: Ints, bits: Ints, key: Ints) -> None:
    """Count the next child in, unless an equal one is better. One that it beats gets no bound."""
    tally = children.tally[0]
    layer = children.layer
    child = layer.prefixes[tally.children]
    known = children.seen.size[0]
    _fingerprint(child, bits, cursors, blocks, key)
    number = number_of(children.seen, key)
    if number < known:
        rival = layer.prefixes[children.kept[number]]
        rival.merged = True
        child.merged = True
        wins_ties = child.order < rival.order
        if child.score <= rival.score + (-TIE if wins_ties else TIE):
            return
        rival.bound = -math.inf
    for model in range(len(cursors)):
        layer.cursors[tally.children, model] = cursors[model]
    children.kept[number] = tally.children
    tally.children += 1


@allocating_kernel
def extend(space: SpaceArrays, search: Pass, parents: Parents, children: Children) -> int:
    """Add the children that may reach the floor: each step, with each wording that bears on it."""
    rows, reluctances, peaks, futures, objective, marks, barred, speech, blocks = search
    layer, end, trail, length, floor = parents
    tally = children.tally[0]
    widest = 0
    for number in range(tally.parent, end):
        state = space.states[layer.prefixes[number].state]
        widest = max(widest, state.end - state.first)
    after = np.empty((widest, layer.cursors.shape[1]), layer.cursors.dtype)
    alive = np.empty(widest, np.bool_)
    key = np.empty(2, np.int64)
    beliefs = children.layer.beliefs
    bits = beliefs.reshape(len(beliefs), beliefs.shape[1] * beliefs.shape[2]).view(np.int64)
    while tally.parent < end:
        number = tally.parent
        prefix = layer.prefixes[number]
        last = len(trail) - len(layer.prefixes) + number
        state = space.states[prefix.state]
        _follow_cursors(space, state, layer.cursors[number], after, alive)
        for branch in range(state.end - state.first):
            edge_number = state.first + branch
            edge = space.edges[edge_number]
            row = state.first_row + branch  # a step that nobody sees has none, and reads none
            target = space.states[edge.target]
            cost = prefix.cost + edge.cost
            score = prefix.score + peaks[edge_number]
            room = _bound(target, futures, objective, length, score, cost) - floor
            if not alive[branch] or room < 0 or barred[edge.target]:
                continue
            visited = _revisit(space, search, trail, last, edge.target)
            if visited == _VISITED:
                continue
            watchers.let_in(speech, layer.beliefs[number], edge_number)
            wordings = 1
            if speech.at_once:
                before = layer.beliefs[number]
                wordings = watchers.list_wordings(
                    speech, before, rows[row], row, edge_number, prefix, room
                )
            for wording in range(wordings):
                if tally.children == len(beliefs):
                    # This parent is done again, and its children then merge with their twins.
                    return FULL
                child = children.layer.prefixes[tally.children]
                words = speech.wordings[wording]
                child.score = score
                if beliefs.shape[1]:
                    child_beliefs = beliefs[tally.children]
                    child_beliefs[:] = layer.beliefs[number]
                    sight = rows[row], state.applicable, reluctances[row]
                    worth, explicability = watchers.show(
                        speech, child_beliefs, edge_number, words, sight, objective.rates
                    )
                    watchers.leave_behind(speech, child_beliefs, edge_number)
                    child.score = prefix.score + (worth if objective.is_loss else explicability)
                    if target.fewest == 0 and objective.is_loss:
                        child.score -= speech.price * watchers.corrections(speech, child_beliefs)
                child.bound = _bound(target, futures, objective, length, child.score, cost)
                if child.bound >= floor:
                    child.state = edge.target
                    child.parent = last
                    child.edge = edge_number
                    child.cost = cost
                    child.order = (prefix.order << 24) + branch
                    child.words = words
                    child.said = 0 if speech.repeats else prefix.said | words
                    child.sentences = prefix.sentences + watchers.count_of(words)
                    child.mark = prefix.mark ^ marks[edge.target]
                    child.merged = False
                    child.looped = prefix.looped or visited == _PERHAPS_VISITED
                    _keep(children, after[branch], blocks, bits[tally.children], key)
        tally.parent += 1
    return DONE
