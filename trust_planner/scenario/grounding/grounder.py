"""Grounding every model in one pass. Nothing here depends on the state."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import product
from typing import NamedTuple

from trust_planner.deadline import check_time
from trust_planner.errors import InputError
from trust_planner.scenario.grounding.amounts import Earlier, amounts
from trust_planner.scenario.grounding.bindings import (
    Binding,
    Constraint,
    Row,
    binding_of,
    check_count,
    fill,
    join,
)
from trust_planner.scenario.grounding.model_sets import ALL, NONE, ModelSet
from trust_planner.scenario.grounding.models import Models, Schema
from trust_planner.scenario.grounding.numbers import Amount, Sum, as_sum, check_resolution, margin
from trust_planner.scenario.pddl.syntax import (
    TRUE,
    Atom,
    Comparison,
    Formula,
    Junction,
    Literal,
    Parameters,
    text_of,
)

MAX_COST = 1e12

Signed = int
"""A ground literal: twice its fact's number, plus 1 if it is negated."""
Condition = tuple[ModelSet, tuple[Signed, ...]]
"""It holds in those models, wherever all of those literals do."""
GroundEffect = tuple[tuple[Signed, ...], Signed]
"""A condition on the state before the action, and the literal that it makes true."""


class GroundUpdate(NamedTuple):
    """Its condition and its amount are of the state before the action."""

    condition: tuple[Signed, ...]
    term: Atom
    amount: Amount
    assigns: bool


class Operator(NamedTuple):
    """A ground action as some models have it. Later effects override earlier ones."""

    action: str
    models: ModelSet
    preconditions: tuple[Signed, ...]
    effects: tuple[GroundEffect, ...]
    updates: tuple[GroundUpdate, ...]
    cost: Amount


class Rule(NamedTuple):
    """Makes a derived fact true. Each `or` and `exists` becomes such a fact too."""

    stratum: int
    head: int
    body: tuple[Signed, ...]
    models: ModelSet


class Grounder:
    """Numbers the facts as it meets them, and collects the rules that its results need."""

    def __init__(self, models: Models) -> None:
        self.models = models
        self.facts: list[Atom] = []
        self.numbers: dict[Atom, int] = {}
        self.comparisons: dict[int, Sum] = {}
        """The facts that stand for comparisons. Each holds where its sum is at least 0."""
        self._earlier: Earlier = []
        self._rules: list[Rule] = []
        self._underived: list[Atom] = []
        self._top_stratum = len(models.domain.strata)
        self._stratum = self._top_stratum
        self._ranges: dict[tuple[str, ...], dict[str, None]] = {}
        self.quantified = 0
        """How many bindings of quantifiers it has tried."""

    @cached_property
    def _fixed(self) -> dict[str, list[Atom]]:
        fixed = defaultdict(list)
        for fact in sorted(self.models.fixed_facts):
            fixed[fact[0]].append(fact)
        return fixed

    @property
    def needs_rules(self) -> bool:
        return bool(self._rules or self._underived)

    def continued_with(self, models: Models) -> "Grounder":
        """One for similar models, which keeps this one's numbers and rules so far."""
        successor = Grounder(models)
        successor.facts = self.facts.copy()
        successor.numbers = self.numbers.copy()
        successor.comparisons = self.comparisons.copy()
        successor._rules = self._rules.copy()
        successor._underived = self._underived.copy()
        return successor

    def objects_of(self, types: tuple[str, ...]) -> dict[str, None]:
        if types not in self._ranges:
            domain = self.models.domain
            objects = self.models.problem.objects
            fits = {
                declared
                for declared in set(objects.values())
                if domain.kinds_of(declared) & set(types)
            }
            self._ranges[types] = {
                name: None for name, declared in objects.items() if declared in fits
            }
        return self._ranges[types]

    def is_fixed(self, predicate: str) -> bool:
        models = self.models
        return predicate not in models.changing and predicate not in models.domain.derivations

    def arguments_of(self, schema: Schema, also: Iterable[Constraint] = ()) -> list[Row]:
        """The arguments with which the unchanging facts that every model asks for may hold."""
        constraints = [
            (need.atom, self._fixed[need.atom[0]])
            for need, models in schema.preconditions.items()
            if isinstance(need, Literal) and need.positive and not schema.models & ~models
            if need.atom[0] != "=" and self.is_fixed(need.atom[0])
        ]
        ranges = {name: self.objects_of(types) for name, types in schema.parameters}
        return join(ranges, [*constraints, *also], f"the action '{schema.name}'")

    def operators(self, schema: Schema, arguments: Row) -> list[Operator]:
        """One operator for each way in which the models have this ground action."""
        binding = self.enter(schema, arguments)
        models = schema.models
        needs: list[Condition] = []
        for formula, asking in schema.preconditions.items():
            possible = NONE
            for holding, literals in self._ways(formula, binding):
                possible |= holding
                if literals:
                    needs.append((asking & holding, literals))
            if possible is not ALL:
                models &= possible | ~asking
                if not models:
                    return []
        effects = self._effects(schema, binding)
        updates, models = self._updates(schema, binding, models)
        # Models that differ in any part get operators of their own.
        variants = [models] if models else []
        for having in dict.fromkeys(part[0] for part in (*needs, *effects, *updates)):
            if having is not ALL:
                check_count(len(variants), f"the features of '{schema.name}'")
                halves = (half for whole in variants for half in (whole & having, whole & ~having))
                variants = [half for half in halves if half]
        action = text_of((schema.name, *arguments))
        costs = self._costs(schema, binding, action)
        operators = []
        for variant in variants:
            needed = [need for having, literals in needs if having & variant for need in literals]
            preconditions = tuple(dict.fromkeys(needed))
            its_effects = tuple([effect for having, effect in effects if having & variant])
            its_updates = tuple([update for having, update in updates if having & variant])
            for cost, paying in costs.items():
                if both := variant & paying:
                    all_needs = preconditions + self._is_payable(cost)
                    operators.append(
                        Operator(action, both, all_needs, its_effects, its_updates, cost)
                    )
        return operators

    def enter(self, schema: Schema, arguments: Row) -> Binding:
        """The binding for a ground action, whose conditions come next."""
        self._earlier = [pair for pair in schema.updates if pair[0].early]
        return binding_of(schema.parameters, arguments)

    def condition(self, formula: Formula, binding: Binding) -> Condition:
        if isinstance(formula, Literal):
            atom = fill(formula.atom, binding)
            if not self.is_fixed(atom[0]):
                return ALL, (self._signed(atom, formula.positive),)
            if atom[0] == "=":
                holding = ALL if atom[1] == atom[2] else NONE
            else:
                holding = self.models.fixed_facts.get(atom, NONE)
            return holding if formula.positive else ~holding, ()
        if isinstance(formula, Comparison):
            return self._any_of(self._ways(formula, binding))
        if isinstance(formula, Junction):
            parts = (self.condition(part, binding) for part in formula.parts)
        else:
            parts = (
                self.condition(formula.body, inner)
                for inner in self._each(formula.variables, binding)
            )
        return self._all_of(parts) if formula.every else self._any_of(parts)

    def rules(self) -> list[Rule]:
        """The rules for every derived fact met so far, in the order of their strata."""
        domain = self.models.domain
        while self._underived:
            check_time()
            atom = self._underived.pop()
            self._stratum = domain.strata[atom[0]]
            for derivation in domain.derivations[atom[0]]:
                typed = zip(derivation.parameters, atom[1:], strict=True)
                if all(name in self.objects_of(types) for (_, types), name in typed):
                    binding = binding_of(derivation.parameters, atom[1:])
                    models, body = self.condition(derivation.body, binding)
                    if models:
                        self._rules.append(Rule(self._stratum, self.numbers[atom], body, models))
        self._stratum = self._top_stratum
        return sorted(self._rules, key=lambda rule: rule.stratum)

    def _all_of(self, parts: Iterable[Condition]) -> Condition:
        models = ALL
        needs: list[Signed] = []
        for holding, more in parts:
            models &= holding
            if not models:
                return NONE, ()
            needs += more
        return models, tuple(dict.fromkeys(needs))

    def _any_of(self, parts: Iterable[Condition]) -> Condition:
        possible = NONE
        certain = NONE
        ways = []
        for holding, needs in parts:
            if not needs:
                certain |= holding
                if certain is ALL:
                    return ALL, ()
            if holding:
                possible |= holding
                ways.append((holding, needs))
        if possible == certain:
            return certain, ()
        if len(ways) == 1:
            return ways[0]
        head = self._signed(("", str(len(self.facts))), True) // 2
        self._rules += (Rule(self._stratum, head, needs, holding) for holding, needs in ways)
        check_count(len(self._rules), "a 'forall' or 'exists'")
        return possible, (2 * head,)

    def _each(self, variables: Parameters, binding: Binding) -> Iterable[Binding]:
        if not variables:
            return (binding,)
        ranges = [self.objects_of(types) for _, types in variables]
        count = math.prod(map(len, ranges))
        self.quantified += count
        # Most bindings of a quantifier end at an unchanging fact, so they count for less.
        check_count(max(count, self.quantified // 20), "a 'forall' or 'exists'")
        return _bindings(binding, variables, product(*ranges))

    def _signed(self, atom: Atom, positive: bool) -> Signed:
        number = self.numbers.get(atom)
        if number is None:
            number = len(self.facts)
            self.numbers[atom] = number
            self.facts.append(atom)
            if atom[0] in self.models.domain.derivations:
                self._underived.append(atom)
        return 2 * number + (not positive)

    def _ways(self, formula: Formula, binding: Binding) -> list[Condition]:
        """A comparison is another condition in each set of models that has other values."""
        if not isinstance(formula, Comparison):
            return [self.condition(formula, binding)]
        earlier = [] if formula.early else self._earlier
        ways = list[Condition]()
        sides = (
            amounts(self.models, side, binding, earlier) for side in (formula.left, formula.right)
        )
        for (left, having), (right, also) in product(*sides):
            amount = margin(formula.operator, left, right)
            if isinstance(amount, Sum):
                ways.append((having & also, (self._comparison(amount),)))
            elif amount >= 0:
                ways.append((having & also, ()))
        return ways

    def _comparison(self, amount: Sum) -> Signed:
        literal = self._signed(("", repr(amount)), True)
        self.comparisons[literal >> 1] = amount
        return literal

    def _is_payable(self, cost: Amount) -> tuple[Signed, ...]:
        """An action cannot be used where its cost has no value, or is negative."""
        return (self._comparison(as_sum(margin(">=", cost, 0.0))),) if isinstance(cost, Sum) else ()

    def _effects(self, schema: Schema, binding: Binding) -> list[tuple[ModelSet, GroundEffect]]:
        found = []
        for effect, having in schema.effects.items():
            order = (not effect.early, effect.literal.positive)  # the start first, deletions first
            for inner in self._each(effect.variables, binding):
                holding = ALL
                needs = tuple[Signed, ...]()
                if effect.condition is not TRUE:
                    holding, needs = self.condition(effect.condition, inner)
                if holding & having:
                    made = self._signed(fill(effect.literal.atom, inner), effect.literal.positive)
                    found.append(((order, needs, made), holding & having))
        found.sort(key=lambda entry: entry[0])
        return [(having, (needs, made)) for (_, needs, made), having in found]

    def _updates(
        self, schema: Schema, binding: Binding, models: ModelSet
    ) -> tuple[list[tuple[ModelSet, GroundUpdate]], ModelSet]:
        """The updates, and those of the models in which all their amounts have a value."""
        found = []
        for update, having in schema.updates:
            if update.term[0] not in self.models.numbers:
                continue
            earlier = [] if update.early else self._earlier
            for inner in self._each(update.variables, binding):
                holding, needs = self.condition(update.condition, inner)
                term = fill(update.term, inner)
                valued = ~(holding & having)
                for amount, knowing in amounts(self.models, update.amount, inner, earlier):
                    if update.term[0] in self.models.functions_read:
                        check_resolution(amount)
                    ground_update = GroundUpdate(needs, term, amount, update.assigns)
                    found.append((holding & having & knowing, ground_update))
                    valued |= knowing
                models &= valued
        return found, models

    def _costs(self, schema: Schema, binding: Binding, action: str) -> dict[Amount, ModelSet]:
        costs: dict[Amount, ModelSet] = {}
        for quantity, paying in schema.costs.items():
            for cost, models in amounts(self.models, quantity, binding, []):
                if not isinstance(cost, Sum) and not 0 <= cost <= MAX_COST:
                    raise InputError(
                        f"{action} costs {cost:g}. A cost must be from 0 to {MAX_COST:g}: "
                        "turn rewards into costs by subtracting them from a constant."
                    )
                costs[cost] = costs.get(cost, NONE) | (models & paying)
        return costs


def _bindings(outer: Binding, variables: Parameters, rows: Iterable[Row]) -> Iterator[Binding]:
    for row in rows:
        check_time()
        yield outer | binding_of(variables, row)
