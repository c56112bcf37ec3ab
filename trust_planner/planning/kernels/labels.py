"""h for every level of the resources at once: a search for Pareto labels, back from the goals.

A *label* of a node is a cost to the goal, with the levels that a plan of that cost needs. A label
is dominated by one that costs no more and needs no more. Nodes themselves hold no levels.
"""

import math
from typing import NamedTuple

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.planning.kernels.candidates import step_waste
from trust_planner.planning.kernels.compiled import (
    DONE,
    FULL,
    INFINITE,
    Flags,
    Ints,
    Record,
    Records,
    as_int64,
    helper,
    kernel,
    records,
)
from trust_planner.planning.kernels.heap import ABSENT, Heap, pop, push

_i32 = np.int32
_i64 = np.int64
_f64 = np.float64
ARC = records(source=_i32, target=_i32, move=_i32, changes_facts=_i32, cost=_i64)
# The level must be from `least` to `most`, and then becomes keeps·level + change.
RESOURCE_USE = records(least=_f64, most=_f64, keeps=_f64, change=_f64)
# steps: 0 at a goal. next: the label of the same node that was settled before it, or -1.
LABEL = records(h=_i64, node=_i32, next=_i32, steps=_i32, vertex=_i32)
# A node's label that was settled last, and the cheapest that has been in the open list; or -1.
LABEL_LIST = records(last=_i32, cheapest_open=_i32)
NO_LABEL = -1
NO_VERTEX = -1


class ArcArrays(NamedTuple):
    """A graph of every model's moves, between states without their resources."""

    spans: Records  # by node: its arcs
    arcs: Records
    uses: Records  # by arc and resource; the last row is the goal's
    first_incoming: Ints  # by node: where its arcs start in `incoming`
    incoming: Ints
    goals: Ints
    lowest: Floats  # by resource: the level is never lower
    highest: Floats  # by resource: the level is never higher
    has_free_arcs: bool  # only then do the fewest steps matter


class Labels(NamedTuple):
    lists: Records  # by node
    labels: Records
    needs: Floats  # by label and resource
    open_list: Heap
    work: Ints  # one number: how many arcs the search has looked at


@helper
def label_for(found: Labels, node: int, levels: Floats) -> int:
    """The node's best label that these levels are enough for, or NO_LABEL."""
    best = NO_LABEL
    number = as_int64(found.lists[node].last)
    while number != NO_LABEL:
        label = found.labels[number]
        is_enough = True
        for resource in range(len(levels)):
            is_enough &= found.needs[number, resource] <= levels[resource]
        # The labels come in the order of falling cost, so only a tie needs a closer look.
        if is_enough and (
            best == NO_LABEL
            or label.h < found.labels[best].h
            or label.steps < found.labels[best].steps
        ):
            best = number
        number = as_int64(label.next)
    return best


@helper
def _dominates(graph: ArcArrays, found: Labels, old: int, new: int, margins: Floats) -> bool:
    old_label = found.labels[old]
    new_label = found.labels[new]
    if old_label.h > new_label.h:
        return False
    if graph.has_free_arcs and old_label.h == new_label.h and old_label.steps > new_label.steps:
        return False
    needs_no_more = True
    for resource in range(len(margins)):
        allowance = found.needs[new, resource] + margins[resource]
        needs_no_more &= found.needs[old, resource] <= allowance
    return needs_no_more


@helper
def _is_dominated(graph: ArcArrays, found: Labels, new: int, margins: Floats) -> bool:
    """By a settled label of its node."""
    old = as_int64(found.lists[found.labels[new].node].last)
    while old != NO_LABEL:
        if _dominates(graph, found, old, new, margins):
            return True
        old = as_int64(found.labels[old].next)
    return False


@helper
def _open(graph: ArcArrays, found: Labels, new: int, margins: Floats) -> bool:
    """Put a new label in the open list, unless it is dominated. Returns whether it is kept."""
    label = found.labels[new]
    label_list = found.lists[label.node]
    rival = as_int64(label_list.cheapest_open)
    if rival != NO_LABEL and _dominates(graph, found, rival, new, margins):
        return False
    if _is_dominated(graph, found, new, margins):
        return False
    if rival == NO_LABEL or label.h < found.labels[rival].h:
        label_list.cheapest_open = new
    label.vertex = NO_VERTEX
    found.open_list.places[new] = ABSENT
    push(found.open_list, label.h, new)
    return True


@helper
def _regress_needs(graph: ArcArrays, found: Labels, arc: int, after: int, before: int) -> bool:
    """Set what a label needs before an arc from what one needs after it. False if impossible."""
    is_possible = True
    for resource in range(found.needs.shape[1]):
        use = graph.uses[arc, resource]
        need_after = found.needs[after, resource]
        need = use.least
        if use.keeps:
            need = max(need, need_after - use.change)
        else:
            is_possible &= use.change >= need_after
        is_possible &= need <= graph.highest[resource]
        # Without a floor, each further refill would make another label.
        found.needs[before, resource] = need if need > graph.lowest[resource] else -math.inf
    return is_possible


@kernel
def find_labels(graph: ArcArrays, allowed: Flags, found: Labels, margins: Floats) -> int:
    """Dijkstra from the goals, for the model that has these moves, of which the last is the goal.

    A label that needs less than a cheaper one by no more than the margins is left out.
    """
    for label_list in found.lists:
        label_list.last = NO_LABEL
        label_list.cheapest_open = NO_LABEL
    found.open_list.size[0] = 0
    found.work[0] = len(found.lists)
    if not allowed[-1]:
        return DONE
    count = 0
    for node in graph.goals:
        label = found.labels[count]
        label.h = 0
        label.steps = 0
        label.node = node
        for resource in range(len(margins)):
            found.needs[count, resource] = graph.uses[-1, resource].least
        count += _open(graph, found, count, margins)
    while found.open_list.size[0]:
        number = pop(found.open_list)
        if _is_dominated(graph, found, number, margins):
            continue
        settled = found.labels[number]
        settled.next = found.lists[settled.node].last
        found.lists[settled.node].last = number
        first = graph.first_incoming[settled.node]
        end = graph.first_incoming[settled.node + 1]
        found.work[0] += end - first
        for place in range(first, end):
            index = graph.incoming[place]
            arc = graph.arcs[index]
            if not allowed[arc.move]:
                continue
            if count == len(found.labels):
                return FULL
            if _regress_needs(graph, found, index, number, count):
                label = found.labels[count]
                label.h = settled.h + arc.cost
                label.steps = settled.steps + 1
                label.node = arc.source
                count += _open(graph, found, count, margins)
    return DONE


@helper
def follow_arc(
    graph: ArcArrays, found: Labels, label: Record, index: int, levels: Floats, after: Floats
) -> tuple[int, int]:
    """The label that an arc leads to, and its waste, which is INFINITE if no candidate takes it.

    The levels that it leaves go into `after`.
    """
    arc = graph.arcs[index]
    for resource in range(len(levels)):
        use = graph.uses[index, resource]
        if not use.least <= levels[resource] <= use.most:
            return NO_LABEL, INFINITE
        after[resource] = use.keeps * levels[resource] + use.change
    target = label_for(found, arc.target, after)
    if target == NO_LABEL:
        return NO_LABEL, INFINITE
    waste = step_waste(arc.cost, arc.changes_facts != 0, label, found.labels[target])
    return target, max(0, waste)  # where the margins left out a label, h is a little too high


@kernel
def find_least_costs(found: Labels, nodes: Ints, levels: Floats, costs: Ints) -> None:
    """For each node with its levels. A node of -1 is a state outside the graph."""
    for index in range(len(nodes)):
        costs[index] = INFINITE
        if nodes[index] >= 0:
            label = label_for(found, nodes[index], levels[index])
            if label != NO_LABEL:
                costs[index] = found.labels[label].h
