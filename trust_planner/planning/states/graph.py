"""A state graph that grows as kernels ask for room."""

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
    def __init__(
        self,
        packed_task: PackedTask,
        layout: Layout,
        allowed: Flags,
        in_sets: Flags,
        keeps_idle: bool = False,
    ) -> None:
        self.packed_task = packed_task
        capacity = 256
        self.arrays = GraphArrays(
            new_keyset(capacity, layout.words),
            np.empty(capacity, SPAN),
            np.empty(2 * capacity, EDGE),
            np.zeros(1, np.int64),
            allowed,
            in_sets,
            np.zeros((2, layout.all_words), np.int64),
            keeps_idle,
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
        allowed = np.append(models.having[:-1], False)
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
        run_kernel(lambda: add_states(self.arrays, states, nodes), self.make_room, Deadline())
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
        find_costs(
            self.packed_task, self.arrays, nodes.astype(np.int64), moves.astype(np.int64), costs
        )
        return costs

    def edges_from(self, state: Ints) -> Records:
        node = int(self.add(state[None])[0])
        run_kernel(lambda: expand(self.packed_task, self.arrays, node), self.make_room, Deadline())
        first, end = self.arrays.spans[node].item()
        return self.arrays.edges[first:end]

    def is_goal(self, state: Ints) -> bool:
        self.edges_from(state)
        return bool(self.arrays.spans["first"][self.add(state[None])[0]] == GOAL)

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
        along = zip(self.follow(state, actions), actions, strict=False)
        return sum((self.outcome(*pair) or (b"", np.inf))[1] for pair in along)

    def follow(self, state: Ints, actions: Iterable[int]) -> Iterator[Ints]:
        """The state, and the one after each action, for as long as they apply."""
        yield state
        for action in actions:
            if (after := self.steps_from(state).get(action)) is None:
                return
            yield (state := after)
