"""The ground task from one start on: its variables, its numbers and its moves."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import count

import numpy as np

from trust_planner.deadline import check_time
from trust_planner.errors import InputError
from trust_planner.planning.kernels.compiled import Ints
from trust_planner.planning.states.packing import (
    Change,
    Inference,
    Layout,
    Move,
    NumberChange,
    Test,
)
from trust_planner.planning.states.resources import find_resources
from trust_planner.planning.states.variables import find_groups
from trust_planner.scenario.grounding.grounder import Operator, Signed
from trust_planner.scenario.grounding.model_sets import ALL, NONE, ModelSet
from trust_planner.scenario.grounding.numbers import (
    Amount,
    Sum,
    as_sum,
    combined,
    split_state,
    value_of,
)
from trust_planner.scenario.grounding.reachability import reachable
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.grounding.task import HAS_VALUE, GroundTask
from trust_planner.scenario.grounding.undefined import numbers_in_effects, with_undefined
from trust_planner.scenario.pddl.syntax import Atom, text_of, value_text

_MOST_WHOLE_COST = 1e13
_MOST_PARTS = 10**6


class Encoding:
    """Holds only what some model can reach from the start, deletions aside."""

    def __init__(self, task: GroundTask, start: State) -> None:
        needed = numbers_in_effects(task)
        self._defined = needed & split_state(start)[1].keys() if needed else needed
        task = with_undefined(task, needed - self._defined)
        self.task = task
        self.start = start
        self._fact_numbers = {atom: number for number, atom in enumerate(task.facts)}
        self._true = self._facts_of(start)
        reached, usable = reachable(task, self._true, by_robot=False)
        operators = [task.operators[index] for index in usable]
        self._choose_variables(operators, reached)
        self.actions = sorted({operator.action for operator in operators})
        self.action_numbers = {action: number for number, action in enumerate(self.actions)}
        costs = {operator.cost for operator in operators if not isinstance(operator.cost, Sum)}
        self.scale = _scale(costs, any(isinstance(operator.cost, Sum) for operator in operators))
        self.keeps_costs = all(
            abs(self._whole(cost) / self.scale - cost) <= 1e-10 * cost for cost in costs
        )
        """False where the costs lie so far apart that 64 bits cannot hold ten digits of each."""
        numbers: dict[ModelSet, int] = defaultdict(count().__next__)
        self.operator_model_sets = np.array(
            [numbers[operator.models] for operator in task.operators], np.int64
        )
        self.rule_model_sets = [numbers[rule.models] for rule in task.rules]
        moves = [move for index in usable if (move := self._move(index))]
        self.inferences = [
            Inference(tests, self._place[rule.head][0], rule.stratum, model_set)
            for rule, model_set in zip(task.rules, self.rule_model_sets, strict=True)
            if rule.head in self._place and (tests := self._tests(rule.body)) is not None
        ]
        goal = self._tests(task.goal[1])
        self.goal = goal or ()
        self.goal_model_set = numbers[NONE if goal is None else task.goal[0]]
        self.always = numbers[ALL]
        self.model_sets = list(numbers)
        """The different sets of models that have an operator, a rule or the goal."""
        self.packed_task, order = self.layout.pack_task(moves, self.inferences, self.goal)
        self.moves = [moves[index] for index in order]
        self.move_actions = self.packed_task.moves["action"].astype(np.int64)
        self.operators = np.array([move.operator for move in self.moves], np.int64)
        self.move_model_sets = np.append(
            self.operator_model_sets[self.operators], self.goal_model_set
        )
        """By move, and last for the goal."""
        self.resources = find_resources(
            self.layout, [*self.moves, Move(self.goal)], self.inferences
        )

    def with_goal(self, facts: Collection[Atom]) -> "Encoding":
        """The same moves, with these facts for a goal. The goal before must read no number."""
        literals = tuple(2 * self._fact_numbers[fact] for fact in sorted(facts))
        goal = self._tests(literals)
        task = replace(self.task, goal=(ALL, literals))
        if goal is None or self.goal_model_set != self.always:
            return Encoding(task, self.start)
        changed = copy(self)
        changed.task = task
        changed.goal = goal
        changed.packed_task, _ = self.layout.pack_task(self.moves, self.inferences, goal)
        return changed

    def with_robots_moves(self) -> "Encoding":
        """The same, but that a model which lacks one of the robot's actions is given it."""
        union = copy(self)
        numbers = {models: number for number, models in enumerate(self.model_sets)}
        union.operator_model_sets = self.operator_model_sets.copy()
        for index, operator in enumerate(self.task.operators):
            if operator.models.has_robot:
                variants = self.task.by_action[operator.action]
                having = reduce(ModelSet.__or__, (variant.models for variant in variants))
                widened = operator.models | ~having
                union.operator_model_sets[index] = numbers.setdefault(widened, len(numbers))
        union.model_sets = list(numbers)
        by_move = union.operator_model_sets[self.operators]
        union.move_model_sets = np.append(by_move, self.goal_model_set)
        return union

    def values_of(self, state: State) -> list[int] | None:
        """The state's value for each variable; None if it is not one that this encoding covers."""
        if self._defined and not self._defined <= split_state(state)[1].keys():
            return None
        facts = self._facts_of(state)
        placed = [self._place[fact] for fact in facts if fact in self._place]
        values = dict(placed)
        if facts - self._place.keys() != self._constant or len(values) < len(placed):
            return None
        if any(
            None not in facts_of_variable and variable not in values
            for variable, facts_of_variable in enumerate(self._variables)
        ):
            return None
        return [values.get(variable, 0) for variable in range(self.layout.stored)]

    def pack(self, state: State) -> Ints:
        values = self.values_of(state)
        if values is None:
            raise InputError("that state cannot be reached from this start.")
        return self.layout.pack(values, split_state(state)[1] if self.layout.numbers else None)

    def facts_in(self, packed: Ints) -> State:
        """What holds in a packed state, of what matters and can change from here on."""
        texts = []
        numbers = self.layout.numbers_in(packed)
        for variable, facts in enumerate(self._variables):
            fact = facts[self.layout.values(packed, variable)]
            if fact is None:
                continue
            atom = self.task.facts[fact]
            if atom[0] == HAS_VALUE:
                numbers.setdefault(atom[1:], 0.0)  # nothing reads it, so any value will do
            else:
                texts.append(text_of(atom))
        for term, value in numbers.items():
            if not math.isnan(value):
                texts.append(value_text(term, value))
        return frozenset(texts)

    def numbered(self, actions: Iterable[str]) -> list[int]:
        """-1 for an action that no model can reach, as an idle step of a given plan may be."""
        return [self.action_numbers.get(action, -1) for action in actions]

    def cost(self, action: str, packed: Ints) -> float:
        """What the robot's action costs in that state, in the problem's own unit."""
        cost = self.task.robot_costs[action]
        return (
            max(0.0, value_of(cost, self.layout.numbers_in(packed)))
            if isinstance(cost, Sum)
            else cost
        )

    def _whole(self, cost: float) -> int:
        return max(round(cost * self.scale), int(cost > 0))

    def _facts_of(self, state: State) -> set[int]:
        """Facts that nothing reads or writes have no number."""
        facts, values = split_state(state)
        facts.update((HAS_VALUE, *term) for term in values)
        return {self._fact_numbers[fact] for fact in facts if fact in self._fact_numbers}

    def _choose_variables(self, operators: list[Operator], reached: set[int]) -> None:
        deleted = {made >> 1 for operator in operators for _, made in operator.effects if made & 1}
        derived = sorted(fact for fact in reached if self.task.is_derived(fact))
        compared = self._compared(operators)
        self._constant = self._true - deleted
        changing = reached - self._constant - set(derived)
        groups = find_groups(self.task, operators, changing, self._true)
        # Value 0 is "none of them" wherever that can be.
        emptied = self._groups_that_can_be_empty(groups, operators)
        self._variables: list[list[int | None]] = [
            [None, *group] if number in emptied or len(group) == 1 else list(group)
            for number, group in enumerate(groups)
        ]
        derived = [fact for fact in derived if fact not in self.task.comparisons]
        every = [*self._variables, *([None, fact] for fact in derived)]
        self._place = {
            fact: (variable, value)
            for variable, facts in enumerate(every)
            for value, fact in enumerate(facts)
            if fact is not None
        }
        self._place |= {fact: (variable, 0) for variable, fact in enumerate(compared, len(every))}
        sums = [self.task.comparisons[fact] for fact in compared]
        numbers = _numbers_read(sums, operators)
        self.layout = Layout([len(facts) for facts in every], len(groups), numbers, sums)

    def _groups_that_can_be_empty(
        self, groups: list[list[int]], operators: list[Operator]
    ) -> set[int]:
        group_of = {fact: number for number, group in enumerate(groups) for fact in group}
        emptied = {number for number, group in enumerate(groups) if self._true.isdisjoint(group)}
        for operator in operators:
            filled = {
                group_of.get(effect >> 1)
                for condition, effect in operator.effects
                if not effect & 1 and not condition
            }
            for _, effect in operator.effects:
                number = group_of.get(effect >> 1) if effect & 1 else None
                if number is not None and (number not in filled or _deletes_late(operator)):
                    emptied.add(number)
        return emptied

    def _compared(self, operators: list[Operator]) -> list[int]:
        """The comparisons that something tests."""
        task = self.task
        if not task.comparisons:
            return []
        conditions = [task.goal[1], *(rule.body for rule in task.rules)]
        for operator in operators:
            conditions.append(operator.preconditions)
            conditions += [condition for condition, _ in operator.effects]
            conditions += [update.condition for update in operator.updates]
        tested = {literal >> 1 for condition in conditions for literal in condition}
        return sorted(tested & task.comparisons.keys())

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
                value = 1 - value
                negated = False
            if not negated and required.setdefault(variable, value) != value:
                return None
            tests.append((variable, value, negated))
        return tuple(tests)

    def _move(self, index: int) -> Move | None:
        check_time()
        operator = self.task.operators[index]
        tests = self._tests(operator.preconditions)
        if tests is None:
            return None
        changes = self._changes(operator, tests)
        updates = tuple(
            NumberChange(when, term, *_plainest(term, amount, assigns))
            for condition, term, amount, assigns in operator.updates
            if term in self.layout.numbers and (when := self._tests(condition)) is not None
        )
        if not (changes or updates):
            return None
        move = Move(tests, tuple(changes), self.action_numbers[operator.action], 0, index, updates)
        if isinstance(operator.cost, Sum):
            return move._replace(cost_sum=as_sum(combined("*", operator.cost, self.scale)))
        return move._replace(cost=self._whole(operator.cost))

    def _changes(self, operator: Operator, tests: tuple[Test, ...]) -> list[Change]:
        """The operator's effects as changes of variables, without those that change nothing."""
        before = {variable: value for variable, value, negated in tests if not negated}
        changes: list[Change] = []
        for condition, effect in operator.effects:
            fact = effect >> 1
            is_deletion = effect & 1
            when = self._tests(condition) if condition else ()
            if when is None or fact not in self._place:
                continue
            variable, value = self._place[fact]
            if is_deletion and self._variables[variable] != [None, fact]:
                # Deleting one fact of a group empties it only if that fact is the true one.
                added = [new for _, changed, new in changes if changed == variable and new]
                current = added[-1] if added else before.get(variable)
                if current is None:
                    when = (*when, (variable, value, False))
                elif current != value:
                    continue
            if not when:
                changes = [change for change in changes if change[1] != variable]
            changes.append((when, variable, 0 if is_deletion else value))
        effective = []
        changed_earlier = set()
        for when, variable, value in changes:
            if before.get(variable) != value or variable in changed_earlier:
                effective.append((when, variable, value))
            changed_earlier.add(variable)
        return effective


def _deletes_late(operator: Operator) -> bool:
    """Only in a durative action can a deletion come after an addition."""
    signs = [made & 1 for _, made in operator.effects]
    return signs != sorted(signs, reverse=True)


def _numbers_read(sums: list[Sum], operators: list[Operator]) -> list[Atom]:
    """Those that a condition or a cost reads, and those that these are computed from."""
    waiting = [
        term
        for amount in (*sums, *(operator.cost for operator in operators))
        for term, _ in as_sum(amount).terms
    ]
    sources = defaultdict[Atom, list[Atom]](list)
    for update in (update for operator in operators for update in operator.updates):
        sources[update.term] += [term for term, _ in as_sum(update.amount).terms]
    read = set()
    while waiting:
        term = waiting.pop()
        read.add(term)
        waiting += sources.pop(term, ())
    return sorted(read)


def _plainest(term: Atom, amount: Amount, assigns: bool) -> tuple[Amount, bool]:
    """Adding 100 − x to x assigns 100, and assigning x + 5 adds 5."""
    weight = dict(as_sum(amount).terms).get(term)
    if weight == (1 if assigns else -1):
        return combined("-", amount, Sum(0.0, ((term, weight),))), not assigns
    return amount, assigns


def _scale(costs: set[float], others_vary: bool) -> float:
    """The factor that makes every cost whole, in any unit, as far as 64 bits allow."""
    values = sorted(cost for cost in costs if cost > 0) or [1.0]
    parts = 10**9 if others_vary else 1  # of the least cost
    for ratio in (cost / values[0] for cost in values):
        if abs(ratio * parts - round(ratio * parts)) > 1e-14 * ratio * parts:
            near = Fraction(ratio).limit_denominator(_MOST_PARTS)
            parts = math.lcm(parts, near.denominator)
            if abs(near - ratio) > 1e-14 * ratio or parts > _MOST_PARTS:
                return _MOST_WHOLE_COST / values[-1]
    return min(parts / values[0], _MOST_WHOLE_COST / values[-1])
