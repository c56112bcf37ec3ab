"""The ground actions of one errand, kept for the next as far as the world has stayed the same."""

from collections.abc import Mapping
from typing import NamedTuple

from trust_planner.scenario.grounding.bindings import Row, check_count
from trust_planner.scenario.grounding.grounder import Grounder, Operator
from trust_planner.scenario.grounding.models import Models
from trust_planner.scenario.pddl.syntax import Atom

_MOST_CHANGES = 100  # beyond which it is quicker to start afresh


class _GroundAction(NamedTuple):
    operators: list[Operator]
    is_quantified: bool


_GroundActions = dict[tuple[str, Row], _GroundAction]


class OperatorCache:
    """A scenario shares it with its changed copies."""

    def __init__(self) -> None:
        self._last: tuple[Grounder, _GroundActions] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return OperatorCache, ()

    def operators(self, models: Models) -> tuple[Grounder, list[Operator]]:
        """And a grounder that has numbered their facts."""
        grounder, kept = self._untouched(models)
        wanted: list[tuple[str, Row]] = []
        for name, schema in models.schemas.items():
            wanted += ((name, arguments) for arguments in grounder.arguments_of(schema))
            check_count(len(wanted), f"the action '{name}'")
        actions = _GroundActions()
        operators = []
        for key in wanted:
            if (action := kept.get(key)) is None:
                before = grounder.quantified
                grounded = grounder.operators(models.schemas[key[0]], key[1])
                action = _GroundAction(grounded, grounder.quantified > before)
            actions[key] = action
            operators += action.operators
            check_count(len(operators), f"the action '{key[0]}'")
        self._last = grounder, actions
        return grounder.continued_with(models), operators

    def _untouched(self, models: Models) -> tuple[Grounder, _GroundActions]:
        """The last errand's ground actions that read none of the facts and values that differ."""
        if (last := self._last) is None or _structure(models) != _structure(last[0].models):
            return Grounder(models), {}
        grounder, actions = last
        old = grounder.models
        terms = (
            term for term in _differing(old.values, models.values) if term[0] not in models.numbers
        )
        changed = [*_differing(old.fixed_facts, models.fixed_facts), *terms]
        # The rules and comparisons of dropped operators would pile up.
        if changed and (grounder.needs_rules or len(grounder.comparisons) > 4 * len(actions)):
            return Grounder(models), {}
        touched: dict[str, list[set[str]]] = {}
        for name, schema in models.schemas.items():
            read = list(schema.atoms_read())
            names = {atom[0] for atom in read}
            constants = {word for atom in read for word in atom[1:]}
            touched[name] = [set(atom[1:]) - constants for atom in changed if atom[0] in names]
        if sum(map(len, touched.values())) > _MOST_CHANGES:
            return Grounder(models), {}
        return grounder.continued_with(models), {
            (name, arguments): action
            for (name, arguments), action in actions.items()
            if not any(
                action.is_quantified or objects.issubset(arguments) for objects in touched[name]
            )
        }


def _structure(models: Models) -> tuple[object, ...]:
    domain = models.domain, models.schemas, models.changing, models.numbers
    return *domain, models.problem.objects, models.problem.metric


def _differing(one: Mapping[Atom, object], other: Mapping[Atom, object]) -> list[Atom]:
    return [atom for atom in one.keys() | other.keys() if one.get(atom) != other.get(atom)]
