"""A state graph that grows as kernels ask for room."""

from collections.abc import Callable

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.planning.kernels.compiled import (
    DONE,
    FULL,
    Flags,
    Ints,
    Records,
    enlarged,
)
from trust_planner.planning.kernels.graph import EDGE, SPAN, Graph, Machine, add_states, expand
from trust_planner.planning.kernels.keyset import enlarged_keyset, new_keyset
from trust_planner.planning.states.encoding import Encoding
from trust_planner.planning.states.packing import Layout


def run_kernel(call: Callable[[], int], make_room: Callable[[], None], deadline: Deadline) -> None:
    """Call a kernel again and again until it is done."""
    while (status := call()) != DONE:
        deadline.check()
        if status == FULL:
            make_room()


def next_capacity(capacity: int) -> int:
    return (
        capacity * 4
        if capacity < 2**16
        else capacity * 2
        if capacity < 2**21
        else capacity * 3 // 2
    )


class StateGraph:
    def __init__(self, machine: Machine, layout: Layout, allowed: Flags, guards: Flags) -> None:
        self.machine, capacity = machine, 256
        self.arrays = Graph(
            new_keyset(capacity, layout.words),
            np.empty(capacity, SPAN),
            np.empty(2 * capacity, EDGE),
            np.zeros(1, np.int64),
            allowed,
            guards,
            np.zeros((2, layout.all_words), np.int64),
        )

    @classmethod
    def of(cls, encoding: Encoding, model_class: int, *, useful: bool) -> "StateGraph":
        allowed = encoding.allowed(model_class, useful=useful)
        return cls(encoding.machine, encoding.layout, allowed, encoding.guards[model_class])

    @classmethod
    def past_goals(cls, encoding: Encoding, guards: Flags) -> "StateGraph":
        """Every move that these guards let through, needless ones too, and from goals too."""
        return cls(encoding.machine, encoding.layout, encoding.having(guards), guards)

    def __len__(self) -> int:
        return int(self.arrays.states.size[0])

    @property
    def capacity(self) -> int:
        return len(self.arrays.spans)

    @property
    def nbytes(self) -> int:
        keys, slots, _ = self.arrays.states
        return int(keys.nbytes + slots.nbytes + self.arrays.spans.nbytes + self.arrays.edges.nbytes)

    def make_room(self) -> None:
        """After FULL: either the states have run out of room, or else the edges."""
        old = self.arrays
        if len(self) < self.capacity:
            self.arrays = old._replace(edges=enlarged(old.edges, next_capacity(len(old.edges))))
        else:
            capacity = next_capacity(self.capacity)
            states, spans = enlarged_keyset(old.states, capacity), enlarged(old.spans, capacity)
            self.arrays = old._replace(states=states, spans=spans)

    def add(self, states: Ints) -> Ints:
        """The node of each packed state."""
        nodes = np.empty(len(states), np.int64)
        run_kernel(lambda: add_states(self.arrays, states, nodes), self.make_room, Deadline())
        return nodes

    def edges_from(self, state: Ints) -> Records:
        node = int(self.add(state[None])[0])
        run_kernel(lambda: expand(self.machine, self.arrays, node), self.make_room, Deadline())
        first, end = self.arrays.spans[node].item()
        return self.arrays.edges[first:end]

    def steps_from(self, state: Ints) -> dict[int, Ints]:
        """The packed state that each applicable action leads to."""
        edges = self.edges_from(state)
        actions = self.machine.moves["action"][edges["move"]].tolist()
        return dict(zip(actions, self.arrays.states.keys[edges["target"]], strict=True))
