"""Reading PDDL's formulas, effects and numbers, with every name checked."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from trust_planner.deadline import check_time
from trust_planner.errors import InputError, suggest
from trust_planner.scenario.pddl.sexpr import Group
from trust_planner.scenario.pddl.syntax import (
    TRUE,
    Arithmetic,
    Atom,
    Comparison,
    Domain,
    Effect,
    Formula,
    Junction,
    Literal,
    Parameters,
    Quantified,
    Quantity,
    Update,
)

TOTAL_COST = "total-cost"
AT_START = "at start"
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_ASSIGNMENTS = ("increase", "decrease", "assign", "scale-up", "scale-down")


def unsupported(group: Group, feature: str, remedy: str) -> InputError:
    return group.error(f"{feature} are not supported, and {group.brief} is one. {remedy}")


def read_typed_list(group: Group, start: int = 0, domain: Domain | None = None) -> Parameters:
    """Read `a b - kind c - (either x y) d`. With a domain, the types must be among its own."""
    typed: list[tuple[str, tuple[str, ...]]] = []
    names: list[str] = []
    items = iter(group[start:])
    for item in items:
        check_time()
        if isinstance(item, Group):
            raise item.error(f"expected a name, but found {item.brief}.")
        if not item.startswith("-"):
            names.append(item)
            continue
        kind = item[1:] or next(items, "")
        if isinstance(kind, Group):
            types = tuple(kind.word(index) for index in range(kind.head == "either", len(kind)))
        else:
            types = (kind,)
        for name in types:
            if not name:
                raise group.error(f"a type must follow the '-' in {group.brief}.")
            if domain and name not in domain.supertypes:
                raise group.error(f"unknown type '{name}'. {suggest(name, domain.supertypes)}")
        typed.extend((name, types) for name in names)
        names.clear()
    return (*typed, *((name, ("object",)) for name in names))


def read_variables(group: Group, start: int, domain: Domain) -> Parameters:
    variables = read_typed_list(group, start, domain)
    names = Counter(name for name, _ in variables)
    for name in names:
        if not name.startswith("?"):
            raise group.error(f"the parameter '{name}' must begin with '?'.")
        if names[name] > 1:
            raise group.error(f"the parameter '{name}' is named twice. Rename one.")
    return variables


def read_number(word: str, group: Group) -> float:
    try:
        number = float(word)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise group.error(f"'{word}' in {group.brief} is not a number. Write it like 2 or 2.5.")
    return number


@dataclass(frozen=True)
class Scope:
    """The names that an expression may use: the domain's, some objects and some variables."""

    domain: Domain
    objects: Mapping[str, tuple[str, ...]]
    variables: Parameters = ()
    duration: Quantity | None = None
    """What ?duration stands for."""
    early: bool = True

    def within(self, variables: Parameters) -> "Scope":
        return replace(self, variables=self.variables + variables)

    def atom(self, group: Group, kind: str = "predicate") -> Atom:
        declared = self.domain.predicates if kind == "predicate" else self.domain.functions
        name = group.word(0)
        if name not in declared:
            raise group.error(f"unknown {kind} '{name}'. {suggest(name, declared)}")
        # Other planners take a function that is declared without its parameters.
        if declared[name] or kind == "predicate" or name == TOTAL_COST:
            group.expect(len(declared[name]))
        return (name, *(self._term(group, index) for index in range(1, len(group))))

    def ground_atom(self, group: Group, kind: str = "predicate") -> Atom:
        """Read a fact, or a function's term, that a problem may set."""
        atom = self.atom(group, kind)
        if atom[0] in self.domain.derivations:
            raise group.error(f"'{atom[0]}' is derived from other facts, so it cannot be set.")
        return atom

    def value(self, group: Group) -> tuple[Atom, float]:
        """Read `(= (metres a b) 3)`."""
        if group.head != "=" or len(group) != 3:
            raise group.error(f"expected a value such as (= (metres a b) 3), not {group.brief}.")
        return self.atom(self._call(group, 1), "function"), read_number(group.word(2), group)

    def formula(self, group: Group, positive: bool = True) -> Formula:
        check_time()
        head = group.head
        if not group or head in ("and", "or"):
            parts = tuple(self.formula(part, positive) for part in group.groups())
            return Junction((head != "or") == positive, parts)
        if head == "not":
            group.expect(1)
            return self.formula(group.group(1), not positive)
        if head == "imply":
            group.expect(2)
            premise = self.formula(group.group(1), not positive)
            return Junction(not positive, (premise, self.formula(group.group(2), positive)))
        if head in ("forall", "exists"):
            group.expect(2)
            variables = read_variables(group.group(1), 0, self.domain)
            body = self.within(variables).formula(group.group(2), positive)
            return Quantified((head == "forall") == positive, variables, body)
        if head in _OPPOSITES or (head == "=" and any(map(self._is_numeric, group[1:]))):
            return self._comparison(group, positive)
        if head == "preference" and head not in self.domain.predicates:
            raise unsupported(group, "preferences", "Make it a goal, or leave it out.")
        if head == "=":
            group.expect(2)
            return Literal(("=", self._term(group, 1), self._term(group, 2)), positive)
        return Literal(self.atom(group), positive)

    def effects(
        self, group: Group, condition: Formula = TRUE, variables: Parameters = ()
    ) -> Iterator[Effect | Update]:
        check_time()
        head = group.head
        if not group or head == "and":
            for part in group.groups():
                yield from self.effects(part, condition, variables)
        elif head == "forall":
            group.expect(2)
            more = read_variables(group.group(1), 0, self.domain)
            yield from self.within(more).effects(group.group(2), condition, variables + more)
        elif head == "when":
            group.expect(2)
            also = self.formula(group.group(1))
            both = also if condition == TRUE else Junction(True, (condition, also))
            yield from self.effects(group.group(2), both, variables)
        elif head in _ASSIGNMENTS and head not in self.domain.predicates:
            yield self._update(group, condition, variables)
        elif head == "not":
            group.expect(1)
            yield Effect(Literal(self.ground_atom(group.group(1)), False), condition, variables)
        else:
            yield Effect(Literal(self.ground_atom(group)), condition, variables)

    def quantity(self, outer: Group, index: int) -> Quantity:
        """Read an item of a group as a number, a function's term, or arithmetic on those."""
        item = outer[index]
        if item == "?duration" and self.duration is not None:
            return Arithmetic(AT_START, (self.duration,))
        if item == "#t":
            remedy = "Make it an effect at start, with ?duration in place of #t."
            raise unsupported(outer, "continuous effects", remedy)
        if isinstance(item, str) and item not in self.domain.functions:
            return read_number(item, outer)
        group = self._call(outer, index)
        if group.head in ("+", "-", "*", "/") and len(group) > 1:
            operands = tuple(self.quantity(group, place) for place in range(1, len(group)))
            return Arithmetic(group.head, operands)
        return self.atom(group, "function")

    def _is_numeric(self, item: Group | str) -> bool:
        if isinstance(item, Group) or item == "?duration":
            return True
        return item not in self.objects and item in self.domain.functions

    def _comparison(self, group: Group, positive: bool) -> Formula:
        group.expect(2)
        sides = self.quantity(group, 1), self.quantity(group, 2)
        signs = ("<=", ">=") if group.head == "=" else (group.head,)
        parts = [
            Comparison(sign if positive else _OPPOSITES[sign], *sides, self.early) for sign in signs
        ]
        return parts[0] if len(parts) == 1 else Junction(positive, tuple(parts))

    def _update(self, group: Group, condition: Formula, variables: Parameters) -> Update:
        group.expect(2)
        term = self.atom(self._call(group, 1), "function")
        amount = self.quantity(group, 2)
        if term[0] == TOTAL_COST and (condition != TRUE or variables):
            raise unsupported(group, "costs under 'when' or 'forall'", "Split the action.")
        if group.head == "decrease":
            amount = Arithmetic("-", (amount,))
        elif group.head.startswith("scale"):
            amount = Arithmetic("*" if group.head == "scale-up" else "/", (term, amount))
        return Update(term, amount, not group.head.endswith("crease"), condition, variables)

    def _call(self, outer: Group, index: int) -> Group:
        """A function without arguments may be written without its brackets."""
        if isinstance(item := outer[index], Group):
            return item
        call = Group(outer.source, outer.line)
        call.append(item)
        return call

    def _term(self, group: Group, index: int) -> str:
        name = group.word(index)
        if name not in self.objects and all(name != known for known, _ in self.variables):
            kind = "parameter" if name.startswith("?") else "object"
            known = dict(self.variables) if kind == "parameter" else self.objects
            raise group.error(f"unknown {kind} '{name}' in {group.brief}. {suggest(name, known)}")
        return name
