"""All models at once: each part of the domain and problem, with the models that have it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from trust_planner.errors import InputError
from trust_planner.scenario.features import Edit, Feature, changing_names, may_define_values
from trust_planner.scenario.grounding.model_sets import ALL, NONE, ModelSet, unaware_of
from trust_planner.scenario.pddl.metric import cost_functions, priced_actions
from trust_planner.scenario.pddl.syntax import (
    Action,
    Atom,
    Comparison,
    Domain,
    Effect,
    Formula,
    Parameters,
    Problem,
    Quantity,
    Update,
    leaves,
    terms_in,
)

_Choice = TypeVar("_Choice")


@dataclass
class Schema:
    """An action, as each model has it. The models of `costs` do not overlap."""

    name: str
    parameters: Parameters
    models: ModelSet
    preconditions: dict[Formula, ModelSet]
    effects: dict[Effect, ModelSet]
    updates: list[tuple[Update, ModelSet]]
    costs: dict[Quantity, ModelSet]

    def atoms_read(self) -> Iterator[Atom]:
        """The facts and terms of its conditions, amounts and costs, with their variables."""
        updates = [update for update, _ in self.updates]
        results: list[Effect | Update] = [*self.effects, *updates]
        yield from _atoms_in([*self.preconditions, *(result.condition for result in results)])
        for quantity in (*(update.amount for update in updates), *self.costs):
            yield from terms_in(quantity)


class Models:
    def __init__(self, domain: Domain, problem: Problem, features: Sequence[Feature]) -> None:
        self.domain = domain
        self.problem = problem
        self.changing, changed_functions = changing_names(domain, features)
        actions = priced_actions(domain, problem)
        self.schemas = {name: _schema(action, ALL) for name, action in actions.items()}
        self.fixed_facts: dict[Atom, ModelSet] = {
            fact: ALL for fact in problem.facts if fact[0] not in self.changing
        }
        self.values = {term: {value: ALL} for term, value in problem.values.items()}
        # News is undone first, the latest first, so that the others edit the world as it was.
        news = [bit for bit, feature in enumerate(features) if feature.is_news]
        others = [bit for bit, feature in enumerate(features) if not feature.is_news]
        for bit in [*reversed(news), *others]:
            for edit in features[bit].unaware:
                if edit.action:
                    self._edit_action(edit, unaware_of(bit))
                else:
                    self._edit_world(edit, features[bit], unaware_of(bit))
        self.functions_read = {atom[0] for atom in self._atoms_read()} & changed_functions
        """Those that actions change, and that a condition, an amount or a cost reads."""
        for function, refusal in domain.set_by_free_duration.items():
            if function in self.functions_read:
                raise InputError(refusal)
        costs = cost_functions(problem) - self.functions_read
        self.numbers = changed_functions - costs
        """The functions whose values are part of a state."""

    def _edit_action(self, edit: Edit, unaware: ModelSet) -> None:
        if edit.kind == "add_action":
            self.schemas[edit.action] = _schema(edit.subject, unaware)
            return
        schema = self.schemas[edit.action]
        if edit.kind == "remove":
            schema.models &= ~unaware
        elif edit.kind == "cost":
            _choose(schema.costs, edit.value, unaware)
        elif isinstance(edit.subject, Update):
            schema.updates = [
                (update, having & ~unaware if update == edit.subject else having)
                for update, having in schema.updates
            ]
            if edit.kind == "add_effect":
                schema.updates.append((edit.subject, unaware))
        elif edit.kind.endswith("_effect"):
            _add_or_drop(schema.effects, edit, unaware)
        else:
            _add_or_drop(schema.preconditions, edit, unaware)

    def _edit_world(self, edit: Edit, feature: Feature, unaware: ModelSet) -> None:
        if not set(edit.subject[1:]) <= self.problem.objects.keys():
            return  # it speaks of another problem's objects
        if edit.kind != "set_value":
            _add_or_drop(self.fixed_facts, edit, unaware)
        elif edit.subject in self.problem.values or may_define_values(feature):
            _choose(self.values.setdefault(edit.subject, {}), edit.value, unaware)

    def _atoms_read(self) -> Iterator[Atom]:
        bodies = [rule.body for rules in self.domain.derivations.values() for rule in rules]
        yield from _atoms_in([*bodies, self.problem.goal])
        for schema in self.schemas.values():
            yield from schema.atoms_read()


def _atoms_in(formulas: list[Formula]) -> Iterator[Atom]:
    for leaf in (leaf for formula in formulas for leaf in leaves(formula)):
        if isinstance(leaf, Comparison):
            yield from (*terms_in(leaf.left), *terms_in(leaf.right))
        else:
            yield leaf.atom


def _schema(action: Action, models: ModelSet) -> Schema:
    return Schema(
        action.name,
        action.parameters,
        models,
        dict.fromkeys(action.preconditions, models),
        dict.fromkeys(action.effects, models),
        [(update, models) for update in action.updates],
        {action.cost: models},
    )


def _add_or_drop(parts: dict[Any, ModelSet], edit: Edit, unaware: ModelSet) -> None:
    having = parts.get(edit.subject, NONE)
    parts[edit.subject] = having | unaware if edit.kind.startswith("add_") else having & ~unaware


def _choose(choices: dict[_Choice, ModelSet], choice: _Choice, models: ModelSet) -> None:
    for other in choices:
        choices[other] &= ~models
    choices[choice] = choices.get(choice, NONE) | models
