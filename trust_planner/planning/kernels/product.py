"""The candidate plans of one model that the robot can carry out to its goal.

The same actions can take a model and the robot to different states, so a node here is a pair.
"""

from typing import NamedTuple

import numpy as np

from trust_planner.planning.kernels.compiled import (
    DONE,
    FULL,
    INFINITE,
    PAUSED,
    WORK_BETWEEN_PAUSES,
    Flags,
    Ints,
    Records,
    as_int64,
    helper,
    kernel,
    records,
)
from trust_planner.planning.kernels.graph import GOAL, GraphArrays, PackedTask, expand
from trust_planner.planning.kernels.heap import ABSENT, Heap, pop, push
from trust_planner.planning.kernels.keyset import KeySet, number_of

_i32 = np.int32
_i64 = np.int64
STEP = records(action=_i32, target=_i32, waste=_i64)
# wasted: the least waste on the way here. first_in: a list of the joints that lead here.
PAIR = records(wasted=_i64, first_in=_i32, final=_i32)
JOINT = records(source=_i32, target=_i32, edge=_i32, next_in=_i32, waste=_i64)
CANDIDATE_STEP = records(edge=_i32, target=_i32, waste=_i64)
LAYER_ENTRY = records(pair=_i32, coming=_i32, waste=_i64)  # coming: a pair of the next round
WALK_PROGRESS = records(size=_i64, steps=_i64)


class Candidates(NamedTuple):
    """A model's candidate plans: the paths from node 0 to a goal that waste at most `slack`."""

    spans: Records  # by node: its steps, or GOAL
    steps: Records
    slack: int


class Product(NamedTuple):
    keys: KeySet  # one word: the model's node, then the robot's in the lower half
    pairs: Records
    joints: Records  # a step of the model with the robot's edge for the same action
    joint_count: Ints  # one number
    heap: Heap
    edge_of: Ints  # scratch, by action


class Walk(NamedTuple):
    least: Ints  # by pair: the least waste from it to the end
    live: Flags  # by joint: whether it is on a whole plan
    layer: Records  # the pairs that can end in this round's number of steps, with their least waste
    offers: Ints  # by pair: the same waste for the next round
    progress: Records  # one record


def new_walk(product: Product) -> Walk:
    count = product.keys.size[0]
    return Walk(
        np.full(count, INFINITE),
        np.zeros(product.joint_count[0], np.bool_),
        np.empty(count, LAYER_ENTRY),
        np.full(count, INFINITE),
        np.zeros(1, WALK_PROGRESS),
    )


@helper
def _reach(product: Product, node: int, true_node: int, wasted: int) -> int:
    size = product.keys.size[0]
    key = product.keys.keys[-1]
    key[0] = (as_int64(node) << 32) | true_node
    number = number_of(product.keys, key)
    pair = product.pairs[number]
    if number == size:
        pair.wasted = INFINITE
        pair.first_in = -1
        pair.final = False
        product.heap.places[number] = ABSENT
    if wasted < pair.wasted:
        pair.wasted = wasted
        push(product.heap, wasted, number)
    return number


@kernel
def join(task: PackedTask, robot: GraphArrays, model: Candidates, product: Product) -> int:
    """Follow the model's candidates with the robot from its node 0, the least wasteful first."""
    pause_at = product.joint_count[0] + WORK_BETWEEN_PAUSES
    if product.keys.size[0] == 0:
        _reach(product, as_int64(0), as_int64(0), as_int64(0))
    while product.heap.size[0]:
        source = product.heap.items[0]
        key = product.keys.keys[source, 0]
        pair = product.pairs[source]
        modelled = model.spans[key >> 32]
        true = robot.spans[key & 0xFFFFFFFF]
        most = modelled.end - modelled.first
        if (
            expand(task, robot, key & 0xFFFFFFFF) == FULL
            or product.keys.size[0] + most >= len(product.pairs)
            or product.joint_count[0] + most > len(product.joints)
        ):
            return FULL
        if product.joint_count[0] > pause_at:
            return PAUSED
        pop(product.heap)
        pair.final = modelled.first == GOAL and true.first == GOAL
        for edge in range(true.first, true.end):
            product.edge_of[task.moves[robot.edges[edge].move].action] = edge
        for index in range(modelled.first, modelled.end):
            step = model.steps[index]
            edge = product.edge_of[step.action]
            wasted = pair.wasted + step.waste
            if wasted <= model.slack and true.first <= edge < true.end:
                target = _reach(product, step.target, robot.edges[edge].target, wasted)
                joint = product.joints[product.joint_count[0]]
                joint.source = source
                joint.target = target
                joint.edge = edge
                joint.waste = step.waste
                joint.next_in = product.pairs[target].first_in
                product.pairs[target].first_in = product.joint_count[0]
                product.joint_count[0] += 1
    return DONE


@kernel
def measure(product: Product, slack: int, walk: Walk, longest: Ints) -> int:
    """Walk back from the goals, a step a round. Raises `longest`, the most steps left, of the
    robot's nodes."""
    progress = walk.progress[0]
    count = product.keys.size[0]
    work = 0
    if progress.steps == 0:
        for pair in range(count):
            if product.pairs[pair].final:
                walk.layer[progress.size].pair = pair
                walk.layer[progress.size].waste = 0
                progress.size += 1
    while progress.size and progress.steps < count:  # a longer plan visits a state twice
        if work > 10 * WORK_BETWEEN_PAUSES:
            return PAUSED
        found = 0
        for place in range(progress.size):
            pair = walk.layer[place].pair
            waste = walk.layer[place].waste
            walk.least[pair] = min(walk.least[pair], waste)
            node = product.keys.keys[pair, 0] & 0xFFFFFFFF
            longest[node] = max(longest[node], progress.steps)
            index = product.pairs[pair].first_in
            while index >= 0:
                joint = product.joints[index]
                if product.pairs[joint.source].wasted + joint.waste + waste <= slack:
                    walk.live[index] = True
                    if walk.offers[joint.source] == INFINITE:
                        walk.layer[found].coming = joint.source
                        found += 1
                    walk.offers[joint.source] = min(walk.offers[joint.source], joint.waste + waste)
                index = joint.next_in
                work += 1
        for place in range(found):
            entry = walk.layer[place]
            entry.pair = entry.coming
            entry.waste = walk.offers[entry.coming]
            walk.offers[entry.pair] = INFINITE
        progress.size = found
        progress.steps += 1
    return DONE


@kernel
def compact(
    product: Product, least: Ints, live: Flags, numbers: Ints, spans: Records, steps: Records
) -> None:
    """Copy out the live joints. A waste becomes what it adds to the least that must be wasted."""
    count = 0
    for index in range(len(live)):
        if live[index]:
            joint = product.joints[index]
            step = steps[count]
            step.edge = joint.edge
            step.target = numbers[joint.target]
            step.waste = joint.waste + least[joint.target] - least[joint.source]
            span = spans[numbers[joint.source]]
            if span.first == span.end:
                span.first = count
            count += 1
            span.end = count


@kernel
def append(
    graph: tuple[Records, Records],
    edge_numbers: Ints,
    first: tuple[int, int],
    out: tuple[Records, Records],
) -> None:
    """Copy one model's graph in behind the others', with the plan space's numbers for edges."""
    spans, steps = graph
    first_span, first_step = first
    all_spans, all_steps = out
    for index in range(len(spans)):
        span = all_spans[first_span + index]
        span.first = spans[index].first + first_step
        span.end = spans[index].end + first_step
    for index in range(len(steps)):
        step = all_steps[first_step + index]
        old = steps[index]
        step.edge = edge_numbers[old.edge]
        step.target = old.target + first_span
        step.waste = old.waste
