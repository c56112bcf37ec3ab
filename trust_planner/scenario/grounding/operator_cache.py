"""The ground actions of one errand, kept for the next as far as the world has stayed the same."""

from collections.abc import Mapping
from typing import NamedTuple

from trust_planner.scenario.grounding.bindings import Row, check_count
from trust_planner.scenario.grounding.grounder import Grounder, Operator
from trust_planner.scenario.grounding.models import Models
from trust_planner.scenario.pddl.syntax import Atom

_MOST_CHANGES = 100  # beyond which it is quicker to start afresh


class _Call(NamedTuple):
    operators: list[Operator]
    is_quantified: bool


_Calls = dict[tuple[str, Row], _Call]


class OperatorCache:
    """A scenario shares it with its changed copies."""

    def __init__(self) -> None:
        self._last: tuple[Grounder, _Calls] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return OperatorCache, ()

    def operators(self, models: Models) -> tuple[Grounder, list[Operator]]:
        """And a grounder that has numbered their facts."""
        grounder, kept = self._untouched(models)
        wanted: list[tuple[str, Row]] = []
        for name, schema in models.schemas.items():
            wanted += ((name, arguments) for arguments in grounder.arguments_of(schema))
            check_count(len(wanted), f"the action '{name}'")
        calls = _Calls()
        operators = []
        for key in wanted:
            if (call := kept.get(key)) is None:
                before = grounder.quantified
                own = grounder.operators(models.schemas[key[0]], key[1])
                call = _Call(own, grounder.quantified > before)
            calls[key] = call
            operators += call.operators
            check_count(len(operators), f"the action '{key[0]}'")
        self._last = grounder, calls
        return grounder.going_on(models), operators

    def _untouched(self, models: Models) -> tuple[Grounder, _Calls]:
        if (last := self._last) is None or _structure(models) != _structure(last[0].models):
            return Grounder(models), {}
        grounder, calls = last
        old = grounder.models
        terms = (it for it in _differing(old.values, models.values) if it[0] not in models.numbers)
        changed = [*_differing(old.fixed_facts, models.fixed_facts), *terms]
        # The rules and comparisons of dropped operators would pile up.
        if changed and (grounder.needs_rules or len(grounder.comparisons) > 4 * len(calls)):
            return Grounder(models), {}
        touched: dict[str, list[set[str]]] = {}
        for name, schema in models.schemas.items():
            read = list(schema.atoms_read())
            names = {it[0] for it in read}
            constants = {word for it in read for word in it[1:]}
            touched[name] = [set(atom[1:]) - constants for atom in changed if atom[0] in names]
        if sum(map(len, touched.values())) > _MOST_CHANGES:
            return Grounder(models), {}
        return grounder.going_on(models), {
            (name, arguments): call
            for (name, arguments), call in calls.items()
            if not any(call.is_quantified or own.issubset(arguments) for own in touched[name])
        }


def _structure(models: Models) -> tuple[object, ...]:
    actions = models.domain, models.schemas, models.changing, models.numbers
    return *actions, models.problem.objects, models.problem.metric


def _differing(one: Mapping[Atom, object], other: Mapping[Atom, object]) -> list[Atom]:
    return [atom for atom in one.keys() | other.keys() if one.get(atom) != other.get(atom)]
