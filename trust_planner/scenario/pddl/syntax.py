"""A PDDL domain and problem, as read. Formulas have their negations on the literals."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from trust_planner.scenario.pddl.sexpr import read_group

Atom = tuple[str, ...]
"""A predicate or a function, then its arguments."""
Parameters = tuple[tuple[str, tuple[str, ...]], ...]
"""Each name with its types: several where the file says `either`."""


def text_of(atom: Atom) -> str:
    return f"({' '.join(atom)})"


def atom_of(text: str) -> Atom:
    return tuple(text[1:-1].split())


def value_text(term: Atom, value: float) -> str:
    return f"(= {text_of(term)} {repr(value).removesuffix('.0')})"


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


@dataclass(frozen=True, slots=True)
class Arithmetic:
    operator: str
    """One of + - * /; or, in what the reader makes, `at start` and `weight in the metric`."""
    operands: tuple["Quantity", ...]


Quantity = float | Atom | Arithmetic


def quantity_text(quantity: Quantity) -> str:
    if isinstance(quantity, Arithmetic):
        return text_of((quantity.operator, *map(quantity_text, quantity.operands)))
    return text_of(quantity) if isinstance(quantity, tuple) else f"{quantity:g}"


def terms_in(quantity: Quantity | None) -> Iterator[Atom]:
    if isinstance(quantity, Arithmetic):
        yield from (term for operand in quantity.operands for term in terms_in(operand))
    elif isinstance(quantity, tuple):
        yield quantity


@dataclass(frozen=True, slots=True)
class Comparison:
    operator: str
    """One of < <= > >=."""
    left: Quantity
    right: Quantity
    early: bool = True
    """False where it is about the numbers after the start of a durative action."""

    def __str__(self) -> str:
        return text_of((self.operator, quantity_text(self.left), quantity_text(self.right)))


Formula = Literal | Comparison | Junction | Quantified
TRUE = Junction(True, ())


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    if isinstance(formula, Junction) and formula.every:
        return tuple(leaf for part in formula.parts for leaf in conjuncts(part))
    return (formula,)


def leaves(formula: Formula) -> Iterator[Literal | Comparison]:
    if isinstance(formula, Literal | Comparison):
        yield formula
    elif isinstance(formula, Junction):
        for part in formula.parts:
            yield from leaves(part)
    else:
        yield from leaves(formula.body)


def literals(formula: Formula) -> Iterator[Literal]:
    return (leaf for leaf in leaves(formula) if isinstance(leaf, Literal))


@dataclass(frozen=True, slots=True)
class Effect:
    literal: Literal
    condition: Formula = TRUE
    variables: Parameters = ()
    early: bool = False
    """Whether it comes at the start of a durative action, so that later effects override it."""


@dataclass(frozen=True, slots=True)
class Update:
    """An effect on a number: it becomes the amount, or else rises by it."""

    term: Atom
    amount: Quantity
    assigns: bool = False
    condition: Formula = TRUE
    variables: Parameters = ()
    early: bool = False

    def __str__(self) -> str:
        verb = "assign" if self.assigns else "increase"
        amount = self.amount
        if isinstance(amount, Arithmetic) and (amount.operator, len(amount.operands)) == ("-", 1):
            verb = verb.replace("increase", "decrease")
            amount = amount.operands[0]
        return text_of((verb, text_of(self.term), quantity_text(amount)))


@dataclass(frozen=True, slots=True)
class Action:
    name: str
    parameters: Parameters
    preconditions: tuple[Formula, ...]
    effects: tuple[Effect, ...]
    updates: tuple[Update, ...]
    duration: Quantity | None = None
    cost: Quantity = 1.0
    """Set by `priced_actions`, as it depends on the problem's metric."""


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
    set_by_free_duration: dict[str, str] = field(default_factory=dict)
    """Functions that change with a duration that is free to choose, with the refusal."""

    def kinds_of(self, types: tuple[str, ...]) -> set[str]:
        """The types, with all that they are a kind of."""
        kinds = {"object"}
        waiting = list(types)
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
    metric: Mapping[Atom, float] = field(default_factory=dict)
    """The weight of each number in what is to be minimised."""
