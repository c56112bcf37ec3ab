"""A binary heap of small whole numbers, in which an item's key can be lowered."""

from typing import NamedTuple

import numpy as np

from trust_planner.planning.kernels.compiled import (
    Ints,
    as_int64,
    enlarged,
    helper,
)

ABSENT = -1


class Heap(NamedTuple):
    keys: Ints  # by place in the heap
    items: Ints  # by place in the heap
    places: Ints  # by item; users set it to ABSENT before they first push that item
    size: Ints  # one number


def new_heap(capacity: int) -> Heap:
    items = np.empty(capacity, np.int32)
    places = np.empty(capacity, np.int32)
    return Heap(np.empty(capacity, np.int64), items, places, np.zeros(1, np.int64))


def enlarged_heap(heap: Heap, capacity: int) -> Heap:
    keys, items, places = (enlarged(array, capacity) for array in heap[:3])
    return Heap(keys, items, places, heap.size)


@helper
def _put(heap: Heap, place: int, key: int, item: int) -> None:
    heap.keys[place] = key
    heap.items[place] = item
    heap.places[item] = place


@helper
def push(heap: Heap, key: int, item: int) -> None:
    """Add the item, or lower its key."""
    place = as_int64(heap.places[item])
    if place == ABSENT:
        place = heap.size[0]
        heap.size[0] += 1
    while place > 0 and heap.keys[(place - 1) >> 1] > key:
        parent = (place - 1) >> 1
        _put(heap, place, heap.keys[parent], heap.items[parent])
        place = parent
    _put(heap, place, key, item)


@helper
def pop(heap: Heap) -> int:
    top: int = heap.items[0]
    heap.size[0] -= 1
    size = heap.size[0]
    key = heap.keys[size]
    item = heap.items[size]
    place = 0
    child = 1
    while child < size:
        # Adding the truth value spares a branch that the processor cannot predict.
        child += child + 1 < size and heap.keys[child + 1] < heap.keys[child]
        if heap.keys[child] >= key:
            break
        _put(heap, place, heap.keys[child], heap.items[child])
        place = child
        child = 2 * child + 1
    _put(heap, place, key, item)
    heap.places[top] = ABSENT
    return top
