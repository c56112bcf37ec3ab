"""All 2^k models at once: each part of the domain and problem, with the models that have it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from trust_planner.scenario.features import Feature, changing_predicates, may_define_values
from trust_planner.scenario.pddl.syntax import (
    Action,
    Atom,
    Domain,
    Effect,
    Formula,
    Parameters,
    Problem,
    Quantity,
    priced_actions,
)

ModelSet = int
"""Bit m is set for model m, which knows feature i if bit i of m is set. The last is the robot's."""

_Choice = TypeVar("_Choice")


@dataclass
class Schema:
    """An action, as each model has it. The models of `costs` do not overlap."""

    name: str
    parameters: Parameters
    models: ModelSet
    preconditions: dict[Formula, ModelSet]
    effects: dict[Effect, ModelSet]
    costs: dict[Quantity, ModelSet]


class Models:
    def __init__(self, domain: Domain, problem: Problem, features: Sequence[Feature]) -> None:
        self.domain, self.problem = domain, problem
        self.count: int = 2 ** len(features)
        self.all: ModelSet = (1 << self.count) - 1
        self.robot: ModelSet = 1 << (self.count - 1)
        self.changing = changing_predicates(domain, features)
        actions = priced_actions(domain, problem)
        self.schemas = {name: self._schema(action, self.all) for name, action in actions.items()}
        self.fixed_facts: dict[Atom, ModelSet] = {
            fact: self.all for fact in problem.facts if fact[0] not in self.changing
        }
        self.values = {term: {value: self.all} for term, value in problem.values.items()}
        for bit, feature in enumerate(features):
            run = 2**bit
            self._edit(feature, unaware=int(("0" * run + "1" * run) * (self.count // run // 2), 2))

    @staticmethod
    def _schema(action: Action, models: ModelSet) -> Schema:
        return Schema(
            action.name,
            action.parameters,
            models,
            dict.fromkeys(action.preconditions, models),
            dict.fromkeys(action.effects, models),
            {action.cost: models},
        )

    def _edit(self, feature: Feature, unaware: ModelSet) -> None:
        for edit in feature.unaware:
            verb, _, part = edit.kind.partition("_")
            if edit.kind == "add_action":
                self.schemas[edit.action] = self._schema(edit.subject, unaware)
            elif edit.kind == "remove":
                self.schemas[edit.action].models &= ~unaware
            elif edit.kind == "cost":
                _choose(self.schemas[edit.action].costs, edit.value, unaware)
            elif not edit.action and not set(edit.subject[1:]) <= self.problem.objects.keys():
                continue  # it speaks of another problem's objects
            elif edit.kind == "set_value":
                if edit.subject in self.problem.values or may_define_values(feature):
                    _choose(self.values.setdefault(edit.subject, {}), edit.value, unaware)
            else:
                parts: dict[Any, ModelSet] = self.fixed_facts
                if edit.action:
                    schema = self.schemas[edit.action]
                    parts = schema.effects if part == "effect" else schema.preconditions
                before = parts.get(edit.subject, 0)
                parts[edit.subject] = before | unaware if verb == "add" else before & ~unaware


def _choose(choices: dict[_Choice, ModelSet], choice: _Choice, models: ModelSet) -> None:
    for other in choices:
        choices[other] &= ~models
    choices[choice] = choices.get(choice, 0) | models
