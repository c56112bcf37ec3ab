"""h for every level of the resources at once: least costs to the goal, pruned by dominance.

A *label* of a node is a cost, with the levels that a plan of that cost needs. Nodes hold no levels.
"""

import math
from typing import NamedTuple

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.planning.kernels.compiled import (
    DONE,
    FULL,
    INFINITE,
    Flags,
    Ints,
    Record,
    Records,
    helper,
    kernel,
    records,
    whole,
)
from trust_planner.planning.kernels.graph import GOAL
from trust_planner.planning.kernels.heap import ABSENT, Heap, pop, push

_i32 = np.int32
_i64 = np.int64
_f64 = np.float64
# fidgets: it is in no plan unless it brings the goal nearer.
LINK = records(source=_i32, target=_i32, guard=_i32, fidgets=_i32, cost=_i64)
# The level must be from `least` to `most`, and then becomes keeps·level + change.
USE = records(least=_f64, most=_f64, keeps=_f64, change=_f64)
# next: the node's next cheaper label. order: when it was found. slot: for whoever reads the labels.
LABEL = records(cost=_i64, node=_i32, next=_i32, order=_i32, slot=_i32)
HEAD = records(last=_i32, waiting=_i32)
STOP = records(label=_i32, parent=_i32, wasted=_i64)
LEG = records(source=_i32, target=_i32, link=_i32, waste=_i64)


class Network(NamedTuple):
    """A graph of every model's moves."""

    spans: Records  # by node: its links
    links: Records
    uses: Records  # by link and resource; the last row is the goal's
    first_in: Ints  # by node: where its links start in `incoming`
    incoming: Ints
    goals: Ints
    lowest: Floats  # by resource: the level is never lower
    highest: Floats  # by resource: the level is never higher


class Labels(NamedTuple):
    heads: Records  # by node: its dearest label, and the cheapest that has been on the heap
    labels: Records
    needs: Floats  # by label and resource
    heap: Heap


class Tour(NamedTuple):
    """The part of the network that a model's best plans pass, with a *stop* for each label."""

    stops: Records
    levels: Floats  # by stop: those of the least wasteful way there. The last row is scratch
    legs: Records
    heap: Heap


@helper
def _covers(needs: Floats, label: int, levels: Floats, margin: Floats, share: float) -> bool:
    enough = True
    for resource in range(len(levels)):
        enough &= needs[label, resource] <= levels[resource] + share * margin[resource]
    return enough


@helper
def label_for(found: Labels, node: int, levels: Floats) -> int:
    """The node's cheapest label that these levels are enough for, or -1."""
    best = -1
    label = whole(found.heads[node].last)
    while label >= 0:
        if _covers(found.needs, label, levels, levels, 0.0):
            best = label
        label = whole(found.labels[label].next)
    return best


@helper
def _is_dominated(found: Labels, node: int, new: int, margin: Floats) -> bool:
    label = whole(found.heads[node].last)
    while label >= 0:
        if _covers(found.needs, label, found.needs[new], margin, 1.0):
            return True
        label = whole(found.labels[label].next)
    return False


@helper
def _offer(found: Labels, node: int, cost: int, new: int, margin: Floats) -> int:
    """Put a new label on the heap, whose needs are set. Returns the next free label."""
    head = found.heads[node]
    is_cheapest = head.waiting < 0 or cost < found.labels[head.waiting].cost
    if not is_cheapest and _covers(found.needs, head.waiting, found.needs[new], margin, 1.0):
        return new
    if _is_dominated(found, node, new, margin):
        return new
    label = found.labels[new]
    label.cost = cost
    label.node = node
    label.slot = -1
    found.heap.places[new] = ABSENT
    head.waiting = new if is_cheapest else head.waiting
    push(found.heap, cost, new)
    return new + 1


@kernel
def find_labels(network: Network, guards: Flags, found: Labels, margin: Floats) -> int:
    """Dijkstra from the goals, for the model that passes these guards, the last being the goal's.

    A label that needs less than a cheaper one by no more than the margin is left out.
    """
    for head in found.heads:
        head.last = head.waiting = -1
    found.heap.size[0] = count = order = 0
    for node in network.goals[: len(network.goals) * guards[-1]]:
        for resource in range(len(margin)):
            found.needs[count, resource] = network.uses[-1, resource].least
        count = _offer(found, node, whole(0), count, margin)
    while found.heap.size[0]:
        number = pop(found.heap)
        label = found.labels[number]
        if _is_dominated(found, label.node, number, margin):
            continue
        label.next = found.heads[label.node].last
        label.order = order
        found.heads[label.node].last = number
        order = order + 1
        for place in range(network.first_in[label.node], network.first_in[label.node + 1]):
            index = network.incoming[place]
            link = network.links[index]
            possible = True
            if not guards[link.guard]:
                continue
            if count == len(found.labels):
                return FULL
            for resource in range(len(margin)):
                use = network.uses[index, resource]
                after = found.needs[number, resource]
                need = max(use.least, after - use.change) if use.keeps else use.least
                possible &= use.keeps != 0 or use.change >= after
                # Without a floor, each further refill would make another label.
                found.needs[count, resource] = (
                    need if need > network.lowest[resource] else -math.inf
                )
                possible &= need <= network.highest[resource]
            if possible:
                count = _offer(found, link.source, label.cost + link.cost, count, margin)
    return DONE


@helper
def step(
    network: Network, found: Labels, label: Record, index: int, levels: Floats, after: Floats
) -> int:
    """The label that a link leads to, whose levels go into `after`; -1 if no plan takes it."""
    link = network.links[index]
    for resource in range(len(levels)):
        use = network.uses[index, resource]
        if not use.least <= levels[resource] <= use.most:
            return -1
        after[resource] = use.keeps * levels[resource] + use.change
    number = label_for(found, link.target, after)
    if number >= 0 and (link.fidgets or link.cost == 0):
        other = found.labels[number]
        if other.order >= label.order and (link.cost or other.cost <= label.cost):
            return -1
    return number


@kernel
def find_least_costs(found: Labels, nodes: Ints, levels: Floats, costs: Ints) -> None:
    for index in range(len(nodes)):
        label = label_for(found, nodes[index], levels[index]) if nodes[index] >= 0 else -1
        costs[index] = found.labels[label].cost if label >= 0 else INFINITE


@kernel
def find_tour(
    network: Network, guards: Flags, found: Labels, tour: Tour, start: int, slack: int, most: int
) -> tuple[int, int]:
    """Dijkstra on waste from the start, whose levels are the first stop's, to about `most` stops.

    Each stop is followed to the goal at once. Returns the number of stops, and of legs.
    """
    stops = 1
    legs = 0
    done = 0
    after = tour.levels[-1]
    first = tour.stops[0]
    first.label = label_for(found, start, tour.levels[0])
    first.parent = -1
    first.wasted = 0
    found.labels[first.label].slot = 0
    tour.heap.places[0] = ABSENT
    arrived = False
    push(tour.heap, whole(0), whole(0))
    while tour.heap.size[0] and not (arrived and done >= most and tour.heap.keys[0] % 2):
        number = pop(tour.heap)
        done = done + 1
        leads = True
        stop = tour.stops[number]
        label = found.labels[stop.label]
        span = network.spans[label.node]
        arrived |= span.first == GOAL
        for index in range(span.first, span.end):
            link = network.links[index]
            if not guards[link.guard] or stops == len(tour.stops) or legs == len(tour.legs):
                continue
            reached = step(network, found, label, index, tour.levels[number], after)
            if reached < 0:
                continue
            target = found.labels[reached]
            waste = max(0, link.cost + target.cost - label.cost)
            if stop.wasted + waste > slack:
                continue
            if target.slot < 0:
                target.slot = stops
                tour.heap.places[stops] = ABSENT
                tour.stops[stops].label = reached
                tour.stops[stops].wasted = INFINITE
                stops += 1
            other = tour.stops[target.slot]
            waits = tour.heap.places[target.slot] != ABSENT
            if stop.wasted + waste < other.wasted + (waits and leads and waste == 0):
                other.wasted = stop.wasted + waste
                other.parent = legs
                for resource in range(len(after)):
                    tour.levels[target.slot, resource] = after[resource]
                push(tour.heap, 2 * other.wasted + (not leads or waste > 0), target.slot)
            leads &= waste > 0
            leg = tour.legs[legs]
            leg.source = number
            leg.target = target.slot
            leg.link = index
            leg.waste = waste
            legs += 1
    for number in range(stops):
        found.labels[tour.stops[number].label].slot = -1
    return stops, legs
