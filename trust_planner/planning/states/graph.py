"""A state graph that grows as kernels ask for room."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.planning.kernels.compiled import (
    DONE,
    FULL,
    Flags,
    Ints,
    Records,
    enlarged,
    ranges,
)
from trust_planner.planning.kernels.graph import (
    EDGE,
    GOAL,
    SPAN,
    GraphArrays,
    PackedTask,
    add_states,
    expand,
    expand_all,
    find_costs,
)
from trust_planner.planning.kernels.keyset import KeySet, enlarged_keyset, new_keyset
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.planning.states.packing import Layout

FIRST_CAPACITY = 256
_FIRST_EDGES_PER_STATE = 4


def run_kernel(call: Callable[[], int], make_room: Callable[[], None], deadline: Deadline) -> None:
    """Call a kernel again and again until it is done."""
    while (status := call()) != DONE:
        deadline.check()
        if status == FULL:
            make_room()


def next_capacity(capacity: int) -> int:
    """Small arrays grow fast, to save calls, and large ones slowly, to save memory."""
    if capacity < 2**16:
        return capacity * 4
    if capacity < 2**21:
        return capacity * 2
    return capacity * 3 // 2


class StateGraph:
    """Of the moves that are `allowed`, with the derived facts of a model that is `in_sets`."""

    def __init__(
        self,
        packed_task: PackedTask,
        layout: Layout,
        allowed: Flags,
        in_sets: Flags,
        keeps_idle: bool = False,
        capacity: int = FIRST_CAPACITY,
    ) -> None:
        self.packed_task = packed_task
        self.arrays = GraphArrays(
            states=new_keyset(capacity, layout.words),
            spans=np.empty(capacity, SPAN),
            edges=np.empty(_FIRST_EDGES_PER_STATE * capacity, EDGE),
            edge_count=np.zeros(1, np.int64),
            allowed=allowed,
            in_sets=in_sets,
            scratch=np.zeros((2, layout.all_words), np.int64),
            keeps_idle=keeps_idle,
        )

    @classmethod
    def of(cls, models: ModelClass, *, useful: bool) -> "StateGraph":
        encoding = models.encoding
        allowed = models.allowed if useful else models.having
        return cls(encoding.packed_task, encoding.layout, allowed, models.in_sets)

    @classmethod
    def past_goals(cls, models: ModelClass) -> "StateGraph":
        """Every move that the models have, needless ones too, and from goals too."""
        encoding = models.encoding
        allowed = models.having.copy()
        allowed[-1] = False
        return cls(encoding.packed_task, encoding.layout, allowed, models.in_sets)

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
            states = enlarged_keyset(old.states, capacity)
            spans = enlarged(old.spans, capacity)
            self.arrays = old._replace(states=states, spans=spans)

    def fix(self, states: Ints, spans: Records, edges: Records) -> None:
        """Make it this whole graph, which is then never expanded."""
        keys = KeySet(states, self.arrays.states.slots, np.array([len(states)]))
        count = np.array([len(edges)])
        self.arrays = self.arrays._replace(states=keys, spans=spans, edges=edges, edge_count=count)

    def add(self, states: Ints) -> Ints:
        """The node of each packed state."""
        nodes = np.empty(len(states), np.int64)
        while add_states(self.arrays, states, nodes) != DONE:
            self.make_room()
        return nodes

    def expand(self, nodes: Ints, make_room: Callable[[], None], deadline: Deadline) -> None:
        """These nodes, or if there are none, all that can be reached."""
        cursor = np.zeros(1, np.int64)

        def expand_more() -> int:
            edges_before = int(self.arrays.edge_count[0])
            status = expand_all(self.packed_task, self.arrays, nodes, cursor)
            deadline.spend(int(self.arrays.edge_count[0]) - edges_before)
            return status

        run_kernel(expand_more, make_room, deadline)

    def edges_of(self, nodes: Ints) -> tuple[Records, Ints]:
        """The known edges of these nodes, one node after another, and how many each has."""
        spans = self.arrays.spans[nodes]
        degrees = spans["end"] - spans["first"]
        return self.arrays.edges[ranges(spans["first"], degrees)], degrees

    def costs(self, nodes: Ints, moves: Ints) -> Ints:
        """Of each move from its node."""
        costs = np.empty(len(moves), np.int64)
        nodes = nodes.astype(np.int64)
        find_costs(self.packed_task, self.arrays, nodes, moves.astype(np.int64), costs)
        return costs

    def edges_from(self, state: Ints) -> Records:
        first, end = self._span_of(state)
        return self.arrays.edges[first:end]

    def is_goal(self, state: Ints) -> bool:
        return self._span_of(state)[0] == GOAL

    def steps_from(self, state: Ints) -> dict[int, Ints]:
        """The packed state that each applicable action leads to."""
        edges = self.edges_from(state)
        actions = self.packed_task.moves["action"][edges["move"]].tolist()
        return dict(zip(actions, self.arrays.states.keys[edges["target"]], strict=True))

    def outcome(self, state: Ints, action: int) -> tuple[bytes, int] | None:
        """The state that the action leads to, and its cost; None if it does not apply."""
        edges = self.edges_from(state)
        edges = edges[self.packed_task.moves["action"][edges["move"]] == action]
        if not len(edges):
            return None
        cost = self.costs(self.add(state[None]), edges["move"][:1])
        return self.arrays.states.keys[edges["target"][0]].tobytes(), int(cost[0])

    def cost_along(self, state: Ints, actions: Sequence[int]) -> float:
        """Infinite if one of them does not apply."""
        total = 0
        for action in actions:
            if (outcome := self.outcome(state, action)) is None:
                return math.inf
            state = np.frombuffer(outcome[0], np.int64).copy()
            total += outcome[1]
        return total

    def follow(self, state: Ints, actions: Iterable[int]) -> Iterator[Ints]:
        """The state, and the one after each action, for as long as they apply."""
        yield state
        for action in actions:
            if (after := self.steps_from(state).get(action)) is None:
                return
            state = after
            yield state

    def _span_of(self, state: Ints) -> tuple[int, int]:
        """Its first edge and the end of its edges, once it has been expanded."""
        node = int(self.add(state[None])[0])
        while expand(self.packed_task, self.arrays, node) != DONE:
            self.make_room()
        first, end = self.arrays.spans[node].item()
        return first, end
