"""A PDDL domain and problem, as read. Formulas have their negations on the literals."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from trust_planner.scenario.pddl.sexpr import read_group

Atom = tuple[str, ...]
"""A predicate or a function, then its arguments."""
Parameters = tuple[tuple[str, tuple[str, ...]], ...]
"""Each name with its types: several where the file says `either`."""


def text_of(atom: Atom) -> str:
    return f"({' '.join(atom)})"


def atom_of(text: str) -> Atom:
    return tuple(text[1:-1].split())


def action_text(text: str) -> str:
    """Spell an action as `(name arg arg)`, whatever its letter case and spacing."""
    group = read_group(text, "the action")
    return text_of(tuple(group.word(index) for index in range(max(1, len(group)))))


@dataclass(frozen=True, slots=True)
class Literal:
    atom: Atom
    positive: bool = True

    def __str__(self) -> str:
        return text_of(self.atom) if self.positive else f"(not {text_of(self.atom)})"

    @property
    def negated(self) -> "Literal":
        return Literal(self.atom, not self.positive)


@dataclass(frozen=True, slots=True)
class Junction:
    """`and` where every part must hold, else `or`."""

    every: bool
    parts: tuple["Formula", ...]

    def __str__(self) -> str:
        return text_of(("and" if self.every else "or", *map(str, self.parts)))


@dataclass(frozen=True, slots=True)
class Quantified:
    """`forall` where every binding must do, else `exists`."""

    every: bool
    variables: Parameters
    body: "Formula"

    def __str__(self) -> str:
        names = text_of(tuple(name for name, _ in self.variables))
        return f"({'forall' if self.every else 'exists'} {names} {self.body})"


Formula = Literal | Junction | Quantified
TRUE = Junction(True, ())


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    if isinstance(formula, Junction) and formula.every:
        return tuple(leaf for part in formula.parts for leaf in conjuncts(part))
    return (formula,)


def literals(formula: Formula) -> Iterator[Literal]:
    if isinstance(formula, Literal):
        yield formula
    else:
        for part in formula.parts if isinstance(formula, Junction) else (formula.body,):
            yield from literals(part)


@dataclass(frozen=True, slots=True)
class Arithmetic:
    operator: str
    operands: tuple["Quantity", ...]


Quantity = float | Atom | Arithmetic


@dataclass(frozen=True, slots=True)
class Effect:
    literal: Literal
    condition: Formula = TRUE
    variables: Parameters = ()
    early: bool = False
    """Whether it comes at the start of a durative action, so that later effects override it."""


@dataclass(frozen=True, slots=True)
class Action:
    name: str
    parameters: Parameters
    preconditions: tuple[Formula, ...]
    effects: tuple[Effect, ...]
    cost: Quantity
    """Where the problem has no metric."""
    duration: Quantity | None = field(default=None, repr=False)
    spends: Quantity | None = field(default=None, repr=False)
    """What it adds to (total-cost)."""


@dataclass(frozen=True, slots=True)
class Derivation:
    """A rule for a derived predicate. Lower strata are evaluated first."""

    parameters: Parameters
    body: Formula


@dataclass
class Domain:
    name: str
    supertypes: dict[str, set[str]] = field(default_factory=lambda: {"object": set()})
    constants: dict[str, tuple[str, ...]] = field(default_factory=dict)
    predicates: dict[str, Parameters] = field(default_factory=dict)
    functions: dict[str, Parameters] = field(default_factory=dict)
    actions: dict[str, Action] = field(default_factory=dict)
    derivations: dict[str, list[Derivation]] = field(default_factory=dict)
    strata: dict[str, int] = field(default_factory=dict)
    only_meanwhile: dict[str, str] = field(default_factory=dict)
    """Predicates that an action needs and that hold only while another runs, with the refusal."""

    def kinds_of(self, types: tuple[str, ...]) -> set[str]:
        """The types, with all that they are a kind of."""
        kinds, waiting = {"object"}, list(types)
        while waiting:
            if (kind := waiting.pop()) not in kinds:
                kinds.add(kind)
                waiting.extend(self.supertypes.get(kind, ()))
        return kinds


@dataclass(frozen=True)
class Problem:
    objects: Mapping[str, tuple[str, ...]]
    """The types of each object, the domain's constants included."""
    facts: frozenset[Atom]
    values: Mapping[Atom, float]
    goal: Formula
    metric: str = ""
    """`total-cost` or `total-time`."""


def priced_actions(domain: Domain, problem: Problem) -> dict[str, Action]:
    """The actions, each with the cost that the problem's metric gives it."""
    actions = domain.actions
    costs = {
        n: a.spends if problem.metric == "total-cost" else a.duration for n, a in actions.items()
    }
    if not any(cost is not None for cost in costs.values()):
        costs = dict.fromkeys(actions, 1.0) if problem.metric == "total-time" else {}
    if not (costs and problem.metric):
        return actions
    return {name: replace(action, cost=costs[name] or 0.0) for name, action in actions.items()}
