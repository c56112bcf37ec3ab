"""One step of the robot at a time, without grounding the whole task."""

import math
from itertools import groupby

from trust_planner.deadline import check_time
from trust_planner.errors import InputError, suggest
from trust_planner.scenario.grounding.amounts import amounts
from trust_planner.scenario.grounding.bindings import binding_of, fill
from trust_planner.scenario.grounding.grounder import Grounder, Operator, Signed
from trust_planner.scenario.grounding.models import Models
from trust_planner.scenario.grounding.numbers import EPSILON, as_sum, split_state, updated, value_of
from trust_planner.scenario.pddl.syntax import (
    Formula,
    Literal,
    action_text,
    atom_of,
    text_of,
    value_text,
)

State = frozenset[str]
"""The true facts, and numbers such as `(= (battery) 40)`, of those that an action can change."""


class _Truth:
    """What holds in one state, for the robot."""

    def __init__(self, grounder: Grounder, state: State) -> None:
        self.grounder = grounder
        self.state = state
        self.numbers = split_state(state)[1] if grounder.models.numbers else {}
        self.derived: set[int] = set()

    def of_formula(self, formula: Formula, binding: dict[str, str]) -> bool:
        models, needs = self.grounder.condition(formula, binding)
        self.derive()
        return models.has_robot and self.of(needs)

    def of(self, literals: tuple[Signed, ...]) -> bool:
        for literal in literals:
            fact = literal >> 1
            is_true = fact in self.derived or text_of(self.grounder.facts[fact]) in self.state
            is_negated = bool(literal & 1)
            if is_true == is_negated:
                return False
        return True

    def derive(self) -> None:
        strata = self.grounder.rules()
        comparisons = self.grounder.comparisons.items()
        self.derived.update(
            fact for fact, compared in comparisons if value_of(compared, self.numbers) >= 0
        )
        for _, stratum in groupby(strata, key=lambda rule: rule.stratum):
            rules = [rule for rule in stratum if rule.models.has_robot]
            while new := {
                rule.head for rule in rules if rule.head not in self.derived and self.of(rule.body)
            }:
                check_time()
                self.derived |= new

    def after(self, operator: Operator) -> State:
        self.derive()
        facts = self.grounder.facts
        numbers = dict(self.numbers)
        made = (made for condition, made in operator.effects if self.of(condition))
        changes = {text_of(facts[literal >> 1]): not literal & 1 for literal in made}
        for condition, term, amount, assigns in operator.updates:
            if self.of(condition):
                before = 0.0 if assigns else numbers.get(term, math.nan)
                change = value_of(amount, self.numbers)
                numbers[term] = updated(before, change, as_sum(amount).constant)
                if math.isnan(numbers[term]):
                    raise InputError(
                        f"the robot cannot do {operator.action} there: its effect on "
                        f"{text_of(term)} needs a number that has no value. Give it one in :init."
                    )
        kept = (fact for fact in self.state if fact not in changes and not fact.startswith("(= "))
        valued = (value_text(term, value) for term, value in numbers.items())
        return frozenset([*kept, *filter(changes.get, changes), *valued])


def is_goal(models: Models, state: State) -> bool:
    return _Truth(Grounder(models), state).of_formula(models.problem.goal, {})


def priced_step(models: Models, state: State, text: str) -> tuple[State, float]:
    """Return the state after the robot's action and its cost, or say why it cannot be done."""
    action = action_text(text)
    name, *arguments = atom_of(action)
    if name not in models.domain.actions:
        raise InputError(f"unknown action '{name}'. {suggest(name, models.domain.actions)}")
    schema = models.schemas[name]
    grounder = Grounder(models)
    if len(arguments) != len(schema.parameters):
        raise InputError(f"'{name}' takes {len(schema.parameters)} arguments, unlike {action}.")
    for (_, types), argument in zip(schema.parameters, arguments, strict=True):
        if argument not in (objects := grounder.objects_of(types)):
            kind = " or ".join(types)
            raise InputError(f"'{argument}' in {action} is no {kind}. {suggest(argument, objects)}")
    truth = _Truth(grounder, state)
    binding = grounder.enter(schema, tuple(arguments))
    for need in models.domain.actions[name].preconditions:
        if not truth.of_formula(need, binding):
            if isinstance(need, Literal):
                need = Literal(fill(need.atom, binding), need.positive)
            raise InputError(f"the robot cannot do {action} there: it needs {need}.")
    for operator in grounder.operators(schema, tuple(arguments)):
        cost = value_of(operator.cost, truth.numbers)
        if operator.models.has_robot and cost >= -EPSILON:
            return truth.after(operator), max(0.0, cost)
    raise InputError(f"the robot cannot do {action}: its cost or an effect has no value there.")


def duration(models: Models, state: State, action: str) -> float:
    name, *arguments = atom_of(action)
    definition = models.domain.actions[name]
    found = amounts(
        models, definition.duration or 0.0, binding_of(definition.parameters, tuple(arguments)), []
    )
    amount = next((amount for amount, having in found if having.has_robot), 0.0)
    return value_of(amount, split_state(state)[1])
