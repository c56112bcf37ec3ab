"""Grounding every model in one pass. Nothing here depends on the state."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import product
from typing import NamedTuple

from trust_planner.deadline import check_time
from trust_planner.errors import InputError
from trust_planner.scenario.grounding.bindings import Constraint, Row, check_count, join
from trust_planner.scenario.grounding.models import Models, ModelSet, Schema
from trust_planner.scenario.pddl.syntax import (
    TRUE,
    Arithmetic,
    Atom,
    Formula,
    Junction,
    Literal,
    Parameters,
    Quantity,
    text_of,
)

MAX_COST = 1e12

Signed = int
"""A ground literal: twice its fact's number, plus 1 if it is negated."""
Binding = dict[str, str]
Condition = tuple[ModelSet, tuple[Signed, ...]]
"""It holds in those models, wherever all of those literals do."""
GroundEffect = tuple[tuple[Signed, ...], Signed]
"""A condition on the state before the action, and the literal that it makes true."""

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Operator(NamedTuple):
    """A ground action as some models have it. Later effects override earlier ones."""

    action: str
    models: ModelSet
    preconditions: tuple[Signed, ...]
    effects: tuple[GroundEffect, ...]
    cost: float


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
        self._rules: list[Rule] = []
        self._underived: list[Atom] = []
        self._stratum = self._top_stratum = len(models.domain.strata)
        self._ranges: dict[tuple[str, ...], dict[str, None]] = {}
        self._quantified = 0
        self._fixed: dict[str, list[Atom]] = defaultdict(list)
        for fact in sorted(models.fixed_facts):
            self._fixed[fact[0]].append(fact)

    def objects_of(self, types: tuple[str, ...]) -> dict[str, None]:
        if types not in self._ranges:
            domain, objects = self.models.domain, self.models.problem.objects
            fits = {own for own in set(objects.values()) if domain.kinds_of(own) & set(types)}
            self._ranges[types] = {name: None for name, own in objects.items() if own in fits}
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
        binding = binding_of(schema.parameters, arguments)
        models = schema.models
        # (the models that have it, its preconditions, its effects)
        parts: list[tuple[ModelSet, tuple[Signed, ...], tuple[tuple[int, GroundEffect], ...]]] = []
        for formula, asking in schema.preconditions.items():
            holding, needs = self.condition(formula, binding)
            if holding != self.models.all and not (models := models & (holding | ~asking)):
                return []
            if needs:
                parts.append((asking, needs, ()))
        for effect, having in schema.effects.items():
            order = 2 * (not effect.early) + effect.literal.positive
            for inner in self._each(effect.variables, binding):
                holding, needs = having, ()
                if effect.condition is not TRUE:
                    holding, needs = self.condition(effect.condition, inner)
                if holding & having:
                    made = self._signed(fill(effect.literal.atom, inner), effect.literal.positive)
                    parts.append((holding & having, (), ((order, (needs, made)),)))
        variants = [models]
        for having in {part[0] for part in parts if models & ~part[0]}:
            variants = [half for v in variants for half in (v & having, v & ~having) if half]
        action = text_of((schema.name, *arguments))
        costs = self._costs(schema, binding, action)
        found = []
        for variant in variants:
            own = [part for part in parts if part[0] & variant]
            needs = tuple({need: None for part in own for need in part[1]})
            effects = tuple([e for _, e in sorted([item for part in own for item in part[2]])])
            found += [
                Operator(action, variant & paying, needs, effects, cost)
                for cost, paying in costs.items()
                if variant & paying
            ]
        return found

    def condition(self, formula: Formula, binding: Binding) -> Condition:
        everywhere = self.models.all
        if isinstance(formula, Literal):
            atom = fill(formula.atom, binding)
            if not self.is_fixed(atom[0]):
                return everywhere, (self._signed(atom, formula.positive),)
            if atom[0] == "=":
                holding = everywhere if atom[1] == atom[2] else 0
            else:
                holding = self.models.fixed_facts.get(atom, 0)
            return holding if formula.positive else everywhere ^ holding, ()
        if isinstance(formula, Junction):
            parts = (self.condition(part, binding) for part in formula.parts)
        else:
            parts = (
                self.condition(formula.body, b) for b in self._each(formula.variables, binding)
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
        models = self.models.all
        needs: list[Signed] = []
        for holding, more in parts:
            if not (models := models & holding):
                return 0, ()
            needs += more
        return models, tuple(dict.fromkeys(needs))

    def _any_of(self, parts: Iterable[Condition]) -> Condition:
        possible, certain, ways = 0, 0, []
        for holding, needs in parts:
            if not needs and (certain := certain | holding) == self.models.all:
                return certain, ()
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
        self._quantified += count
        # Most bindings of a quantifier end at an unchanging fact, so they count for less.
        check_count(max(count, self._quantified // 20), "a 'forall' or 'exists'")
        return _bindings(binding, variables, product(*ranges))

    def _signed(self, atom: Atom, positive: bool) -> Signed:
        number = self.numbers.get(atom)
        if number is None:
            number = self.numbers[atom] = len(self.facts)
            self.facts.append(atom)
            if atom[0] in self.models.domain.derivations:
                self._underived.append(atom)
        return 2 * number + (not positive)

    def _costs(self, schema: Schema, binding: Binding, action: str) -> dict[float, ModelSet]:
        costs: dict[float, ModelSet] = {}
        for quantity, paying in schema.costs.items():
            for cost, models in self.values(quantity, binding):
                if not 0 <= cost <= MAX_COST:
                    raise InputError(
                        f"{action} costs {cost:g}. A cost must be from 0 to {MAX_COST:g}: "
                        "turn rewards into costs by subtracting them from a constant."
                    )
                costs[cost] = costs.get(cost, 0) | (models & paying)
        return costs

    def values(self, quantity: Quantity, binding: Binding) -> Iterator[tuple[float, ModelSet]]:
        """As in PDDL, a model in which a term has no value cannot use the action."""
        if isinstance(quantity, tuple):
            yield from self.models.values.get(fill(quantity, binding), {}).items()
        elif not isinstance(quantity, Arithmetic):
            yield quantity, self.models.all
        else:
            for choice in product(*(self.values(part, binding) for part in quantity.operands)):
                models = reduce(operator.and_, (having for _, having in choice), self.models.all)
                numbers = [number for number, _ in choice]
                if len(numbers) < 2 and quantity.operator in "+-":
                    numbers.insert(0, 0.0)
                if models and not (quantity.operator == "/" and 0 in numbers[1:]):
                    combine: Callable[[float, float], float] = _ARITHMETIC[quantity.operator]
                    yield reduce(combine, numbers), models


def _bindings(outer: Binding, variables: Parameters, rows: Iterable[Row]) -> Iterator[Binding]:
    for row in rows:
        check_time()
        yield outer | binding_of(variables, row)


def fill(atom: Atom, binding: Binding) -> Atom:
    return tuple(map(binding.get, atom, atom))


def binding_of(parameters: Parameters, arguments: Row) -> Binding:
    return {name: value for (name, _), value in zip(parameters, arguments, strict=True)}
