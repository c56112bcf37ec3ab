"""The task with its resources taken out of the states, and put on the moves between them."""

import math
from functools import cached_property

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.planning.kernels.compiled import Ints, Records
from trust_planner.planning.kernels.graph import Machine
from trust_planner.planning.kernels.labels import USE
from trust_planner.planning.states.graph import StateGraph
from trust_planner.planning.states.model_classes import ModelClass
from trust_planner.planning.states.packing import Move, Test
from trust_planner.scenario.grounding.model_sets import ROBOT
from trust_planner.scenario.grounding.numbers import Amount, Sum, as_sum


class Relaxation:
    def __init__(self, everyone: ModelClass) -> None:
        self.everyone = everyone
        self.robot = everyone.only(ROBOT)
        self.encoding = everyone.encoding
        self.resources = [resource for resource in self.encoding.resources if resource.is_wide]
        self._terms = {resource.term for resource in self.resources}
        self._words = [self.encoding.layout.numbers[resource.term] for resource in self.resources]
        self._signs = np.array([resource.sign for resource in self.resources])
        self.keeps_least_costs = all(resource.monotone for resource in self.resources)

    def graph(self, models: ModelClass) -> StateGraph:
        """Derived facts are the robot's in every model."""
        layout = self.encoding.layout
        keeps_idle = bool(self.resources)
        return StateGraph(self._machine, layout, models.allowed, self.robot.guards, keeps_idle)

    def split(self, states: Ints) -> tuple[Ints, Floats]:
        """The states without their resources, and the levels of those."""
        cores = states.copy()
        levels = states.view(np.float64)[:, self._words] * self._signs
        cores[:, self._words] = 0
        return cores, np.nan_to_num(np.ascontiguousarray(levels), nan=-1e300)

    def joined(self, cores: Ints, levels: Floats) -> Ints:
        states = cores.copy()
        states.view(np.float64)[:, self._words] = levels * self._signs
        return states

    def uses(self, moves: Ints, cores: Ints) -> Records:
        """What each move, from its state, needs of each resource and does to it."""
        uses = np.empty((len(self.encoding.moves) + 1, len(self.resources)), USE)
        uses[:] = -math.inf, math.inf, 1.0, 0.0
        varying: list[tuple[str, int, int, Amount]] = []
        for column, resource in enumerate(self.resources):
            own = uses[:, column]
            for move, cap in resource.caps:
                own["most"][move] = min(own["most"][move], cap)
            for move, (amount, assigns) in resource.changes.items():
                own["keeps"][move] = not assigns
                own["change"][move] = as_sum(amount).constant
                varying += [("change", column, move, amount)] * isinstance(amount, Sum)
            for move, need in resource.needs:
                if isinstance(need, Sum):
                    varying.append(("least", column, move, need))
                else:
                    own["least"][move] = max(own["least"][move], need)
        uses = uses[moves]
        order = np.argsort(moves) if varying else moves
        in_order = moves[order] if varying else moves
        numbers = self.encoding.layout.numbers
        for name, column, move, amount in varying:
            rows = order[slice(*in_order.searchsorted([move, move + 1]))]
            values = cores[rows].view(np.float64)
            constant, terms = as_sum(amount)
            value = constant + sum(weight * values[:, numbers[term]] for term, weight in terms)
            before = uses["least"][rows, column] if name == "least" else -np.inf
            uses[name][rows, column] = np.maximum(before, value)
        return uses

    @cached_property
    def _machine(self) -> Machine:
        encoding = self.encoding
        if not self.resources:
            return encoding.machine
        moves = [self._without_resources(move) for move in encoding.moves]
        return encoding.layout.machine(moves, encoding.inferences, self._kept(encoding.goal))[0]

    def _without_resources(self, move: Move) -> Move:
        """A refill whose cost depends on the level costs what it does from 0."""
        updates = tuple(update for update in move.updates if update.term not in self._terms)
        return move._replace(tests=self._kept(move.tests), updates=updates)

    def _kept(self, tests: tuple[Test, ...]) -> tuple[Test, ...]:
        sums = (as_sum(self.encoding.layout.comparisons.get(test[0], 0.0)) for test in tests)
        reads = (any(term in self._terms for term, _ in compared.terms) for compared in sums)
        return tuple(test for test, is_read in zip(tests, reads, strict=True) if not is_read)
