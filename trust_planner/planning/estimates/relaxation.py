"""The task with its resources taken out of the states, and put on the moves between them."""

import math
from functools import cached_property

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.deadline import Deadline
from trust_planner.planning.kernels.compiled import Flags, Ints, Records
from trust_planner.planning.kernels.graph import GOAL, PackedTask
from trust_planner.planning.kernels.labels import RESOURCE_USE
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.planning.states.packing import Move, Test
from trust_planner.scenario.grounding.numbers import Sum, as_sum

NO_LEVEL = -1e300
"""The level of a resource that has no value, which is enough for nothing."""


class ResourceRelaxation:
    def __init__(self, everyone: ModelClass, assumes_a_way: bool) -> None:
        self.assumes_a_way = assumes_a_way
        """Whether a model that has no plan is given the robot's moves, as on a leg."""
        self.everyone = everyone
        self.robot = everyone.robot
        self.encoding = everyone.encoding
        self.resources = [resource for resource in self.encoding.resources if resource.is_wide]
        self.keeps_least_costs = all(resource.monotone for resource in self.resources)
        self._terms = {resource.term for resource in self.resources}
        self._words = [self.encoding.layout.numbers[resource.term] for resource in self.resources]
        self._signs = np.array([resource.sign for resource in self.resources])

    def graph(self, allowed: Flags, in_sets: Flags) -> StateGraph:
        """With these moves, and the derived facts of a model that is in these model sets."""
        keeps_idle = bool(self.resources)
        return StateGraph(self._packed_task, self.encoding.layout, allowed, in_sets, keeps_idle)

    def graph_of_everyone(self, in_sets: Flags) -> StateGraph:
        """A robot that is short of what the goal asks for must go on, so such a goal is no end."""
        allowed = self.everyone.allowed.copy()
        allowed[-1] &= self._kept(self.encoding.goal) == self.encoding.goal
        return self.graph(allowed, in_sets)

    def are_goals(self, cores: Ints, in_sets: Flags, deadline: Deadline) -> Flags:
        """Whether each of these different states meets the goal, its resources aside."""
        goal_alone = np.zeros_like(self.everyone.allowed)
        goal_alone[-1] = True
        graph = self.graph(goal_alone, in_sets)
        nodes = graph.add(cores)
        graph.expand(nodes, graph.make_room, deadline)
        are_goals: Flags = graph.arrays.spans["first"][nodes] == GOAL
        return are_goals

    def split(self, states: Ints) -> tuple[Ints, Floats]:
        """The states without their resources, which are their *cores*, and the levels of those."""
        cores = states.copy()
        levels = states.view(np.float64)[:, self._words] * self._signs
        cores[:, self._words] = 0
        return cores, np.nan_to_num(np.ascontiguousarray(levels), nan=NO_LEVEL)

    def joined(self, cores: Ints, levels: Floats) -> Ints:
        states = cores.copy()
        states.view(np.float64)[:, self._words] = levels * self._signs
        return states

    def uses(self, moves: Ints, cores: Ints) -> Records:
        """What each move, from its core, needs of each resource and does to it."""
        uses: Records = self._constant_uses[moves]
        order = None
        for column, resource in enumerate(self.resources):
            varying = [("least", move, need) for move, need in resource.needs]
            varying += [("change", move, amount) for move, (amount, _) in resource.changes.items()]
            for field, move, amount in varying:
                if not isinstance(amount, Sum):
                    continue
                order = np.argsort(moves) if order is None else order
                first, end = moves.searchsorted([move, move + 1], sorter=order)
                rows = order[first:end]
                values = self._values_of(amount, cores[rows])
                if field == "least":
                    values = np.maximum(values, uses["least"][rows, column])
                uses[field][rows, column] = values
        return uses

    def _values_of(self, amount: Sum, cores: Ints) -> Floats:
        numbers = cores.view(np.float64)
        values = np.zeros(len(cores))
        for term, weight in amount.terms:
            values += weight * numbers[:, self.encoding.layout.numbers[term]]
        return values + amount.constant

    @cached_property
    def _constant_uses(self) -> Records:
        """By move, and last for the goal, as far as it is the same in every state."""
        uses = np.empty((len(self.encoding.moves) + 1, len(self.resources)), RESOURCE_USE)
        uses[:] = (-math.inf, math.inf, 1.0, 0.0)
        for column, resource in enumerate(self.resources):
            use = uses[:, column]
            for move, cap in resource.caps:
                use["most"][move] = min(use["most"][move], cap)
            for move, (amount, assigns) in resource.changes.items():
                use["keeps"][move] = not assigns
                use["change"][move] = as_sum(amount).constant
            for move, need in resource.needs:
                if not isinstance(need, Sum):
                    use["least"][move] = max(use["least"][move], need)
        return uses

    @cached_property
    def _packed_task(self) -> PackedTask:
        encoding = self.encoding
        if not self.resources:
            return encoding.packed_task
        moves = [self._without_resources(move) for move in encoding.moves]
        return encoding.layout.pack_task(moves, encoding.inferences, self._kept(encoding.goal))[0]

    def _without_resources(self, move: Move) -> Move:
        """A refill whose cost depends on the level costs what it does from 0."""
        updates = tuple(update for update in move.updates if update.term not in self._terms)
        return move._replace(tests=self._kept(move.tests), updates=updates)

    def _kept(self, tests: tuple[Test, ...]) -> tuple[Test, ...]:
        """Those that read no resource."""
        kept = []
        for test in tests:
            compared = as_sum(self.encoding.layout.comparisons.get(test[0], 0.0))
            if not any(term in self._terms for term, _ in compared.terms):
                kept.append(test)
        return tuple(kept)
