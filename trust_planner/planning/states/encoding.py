"""The ground task from one start on: its variables, its moves, and which models differ at all."""

import math
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from itertools import count

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.planning.kernels.compiled import Flags, Ints
from trust_planner.planning.states.packing import Change, Inference, Layout, Move, Test
from trust_planner.planning.states.variables import find_groups
from trust_planner.scenario.grounding.grounder import Operator, Signed
from trust_planner.scenario.grounding.models import ModelSet
from trust_planner.scenario.grounding.reachability import reachable
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.grounding.task import GroundTask
from trust_planner.scenario.pddl.syntax import atom_of, text_of

_MOST_WHOLE_COST, _MOST_PARTS = 1e13, 10**6


class Encoding:
    """Holds only what some model can reach from the start, deletions aside."""

    def __init__(self, task: GroundTask, start: State, deadline: Deadline) -> None:
        self.task, self.start = task, start
        self._fact_numbers = {atom: number for number, atom in enumerate(task.facts)}
        self._true = self._facts_of(start)
        reached, usable = reachable(task, self._true, task.models.all)
        operators = [task.operators[index] for index in usable]
        deadline.check()
        self._choose_variables(operators, reached)
        deadline.check()
        self.actions = sorted({operator.action for operator in operators})
        self.action_numbers = {action: number for number, action in enumerate(self.actions)}
        costs = {operator.cost for operator in operators}
        self.scale = _scale(costs)
        self.keeps_costs = all(abs(self._whole(c) / self.scale - c) <= 1e-10 * c for c in costs)
        """False where the costs lie so far apart that 64 bits cannot hold ten digits of each."""
        self._guards: dict[ModelSet, int] = defaultdict(count().__next__)
        moves = []
        for index, operator in zip(usable, operators, strict=True):
            deadline.check()
            if move := self._move(operator, task.useful[index]):
                moves.append(move)
        self.inferences = [
            Inference(tests, self._place[rule.head][0], rule.stratum, self._guards[rule.models])
            for rule in task.rules
            if rule.head in self._place and (tests := self._tests(rule.body)) is not None
        ]
        goal = self._tests(task.goal[1])
        self.goal = goal or ()
        goal_guard = self._guards[0 if goal is None else task.goal[0]]
        self.machine, order = self.layout.machine(moves, self.inferences, self.goal)
        self.moves = [moves[index] for index in order]
        self._move_guards = np.array([*(move.guard for move in self.moves), goal_guard])
        self._useful_guards = np.array([*(move.useful_guard for move in self.moves), goal_guard])
        self._find_classes()

    def allowed(self, model_class: int, *, useful: bool) -> Flags:
        """By move, and last for the goal: whether this class of models has it."""
        return self.guards[model_class].take(self._useful_guards if useful else self._move_guards)

    def having(self, guards: Flags) -> Flags:
        """By move: whether one of these guards lets it through. Nothing is a goal."""
        return np.append(guards[self._move_guards[:-1]], False)

    def values_of(self, state: State) -> list[int] | None:
        """The state's value for each variable; None if it is not one that this encoding covers."""
        facts = self._facts_of(state)
        placed = [self._place[fact] for fact in facts if fact in self._place]
        values = dict(placed)
        if facts - self._place.keys() != self._constant or len(values) < len(placed):
            return None
        if any(None not in own and v not in values for v, own in enumerate(self._variables)):
            return None
        return [values.get(variable, 0) for variable in range(self.layout.stored)]

    def pack(self, state: State) -> Ints:
        values = self.values_of(state)
        if values is None:
            raise InputError("that state cannot be reached from this start.")
        return self.layout.pack(values)

    def facts_in(self, packed: Ints) -> State:
        """The true facts of a packed state, of those that actions can change from here on."""
        facts = (own[self.layout.values(packed, v)] for v, own in enumerate(self._variables))
        return frozenset(text_of(self.task.facts[fact]) for fact in facts if fact is not None)

    def facts_besides(self, variable: int, values: Ints) -> set[int]:
        """The facts of the variable's other values."""
        own = self._variables[variable]
        return {fact for value, fact in enumerate(own) if fact is not None and value not in values}

    def _whole(self, cost: float) -> int:
        return max(round(cost * self.scale), int(cost > 0))

    def _facts_of(self, state: State) -> set[int]:
        """Facts that nothing reads or writes have no number."""
        numbers = (self._fact_numbers.get(atom_of(fact)) for fact in state)
        return {number for number in numbers if number is not None}

    def _choose_variables(self, operators: list[Operator], reached: set[int]) -> None:
        deleted = {made >> 1 for op in operators for _, made in op.effects if made & 1}
        derived = sorted(fact for fact in reached if self.task.is_derived(fact))
        self._constant = self._true - deleted
        changing = reached - self._constant - set(derived)
        groups = find_groups(self.task, operators, changing, self._true)
        group_of = {fact: number for number, group in enumerate(groups) for fact in group}
        emptied = {n for n, group in enumerate(groups) if self._true.isdisjoint(group)}
        for operator in operators:
            filled = {
                group_of.get(made >> 1)
                for condition, made in operator.effects
                if not made & 1 and not condition
            }
            for _, made in operator.effects:
                number = group_of.get(made >> 1) if made & 1 else None
                if number is not None and (number not in filled or _deletes_late(operator)):
                    emptied.add(number)
        # Value 0 is "none of them" wherever that can be.
        self._variables: list[list[int | None]] = [
            [None, *group] if number in emptied or len(group) == 1 else list(group)
            for number, group in enumerate(groups)
        ]
        every = [*self._variables, *([None, fact] for fact in derived)]
        self._place = {
            fact: (variable, value)
            for variable, own in enumerate(every)
            for value, fact in enumerate(own)
            if fact is not None
        }
        self.layout = Layout([len(own) for own in every], len(groups))

    def _tests(self, literals: Iterable[Signed]) -> tuple[Test, ...] | None:
        """None if the literals can never hold together."""
        tests = []
        required: dict[int, int] = {}
        for literal in literals:
            negated = bool(literal & 1)
            if literal >> 1 not in self._place:
                if (literal >> 1 in self._constant) == negated:
                    return None
                continue
            variable, value = self._place[literal >> 1]
            if negated and self.layout.sizes[variable] == 2 and variable < self.layout.stored:
                value, negated = 1 - value, False
            if not negated and required.setdefault(variable, value) != value:
                return None
            tests.append((variable, value, negated))
        return tuple(tests)

    def _move(self, operator: Operator, useful: ModelSet) -> Move | None:
        tests = self._tests(operator.preconditions)
        if tests is None:
            return None
        before = {variable: value for variable, value, negated in tests if not negated}
        changes: list[Change] = []
        for condition, made in operator.effects:
            when = self._tests(condition) if condition else ()
            if when is None or made >> 1 not in self._place:
                continue
            variable, value = self._place[made >> 1]
            if made & 1 and self._variables[variable] != [None, made >> 1]:
                # Deleting one fact of a group empties it only if that fact is the true one.
                now = [change for change in changes if change[1] == variable and change[2]]
                current = now[-1][2] if now else before.get(variable)
                if current is None:
                    when = (*when, (variable, value, False))
                elif current != value:
                    continue
            if not when:
                changes = [change for change in changes if change[1] != variable]
            changes.append((when, variable, 0 if made & 1 else value))
        changes = [
            (when, variable, value)
            for place, (when, variable, value) in enumerate(changes)
            if before.get(variable) != value or any(c[1] == variable for c in changes[:place])
        ]
        if not changes:
            return None
        cost = self._whole(operator.cost)
        guards = self._guards[operator.models], self._guards[useful]
        return Move(tests, tuple(changes), self.action_numbers[operator.action], cost, *guards)

    def _find_classes(self) -> None:
        """Models that have the same moves are of one class, and share their tables."""
        models = self.task.models.count
        size = (models + 7) // 8
        packed = np.frombuffer(b"".join(s.to_bytes(size, "little") for s in self._guards), np.uint8)
        member = np.unpackbits(packed.reshape(-1, size), axis=1, count=models, bitorder="little")
        numbers: dict[bytes, int] = defaultdict(count().__next__)
        # From the last model down, so that class 0 is the robot's.
        self.class_of = np.array([numbers[row.tobytes()] for row in member.T[::-1]][::-1])
        self.guards: list[Flags] = [np.frombuffer(row, np.bool_).copy() for row in numbers]
        self.classes = len(numbers)


def _deletes_late(operator: Operator) -> bool:
    """Only in a durative action can a deletion come after an addition."""
    signs = [made & 1 for _, made in operator.effects]
    return signs != sorted(signs, reverse=True)


def _scale(costs: set[float]) -> float:
    """The factor that makes every cost whole, in any unit, as far as 64 bits allow."""
    values = sorted(cost for cost in costs if cost > 0) or [1.0]
    parts = 1  # of the least cost
    for ratio in (cost / values[0] for cost in values):
        if abs(ratio * parts - round(ratio * parts)) > 1e-14 * ratio * parts:
            near = Fraction(ratio).limit_denominator(_MOST_PARTS)
            parts = math.lcm(parts, near.denominator)
            if abs(near - ratio) > 1e-14 * ratio or parts > _MOST_PARTS:
                return _MOST_WHOLE_COST / values[-1]
    return min(parts / values[0], _MOST_WHOLE_COST / values[-1])
