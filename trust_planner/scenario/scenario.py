"""A scenario: the robot's true model, the features that a person may not know, and settings."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from trust_planner.belief.belief import Belief
from trust_planner.belief.learning import BeliefSettings
from trust_planner.errors import InputError
from trust_planner.scenario.features import Feature
from trust_planner.scenario.grounding import stepping
from trust_planner.scenario.grounding.models import Models
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.pddl.expressions import Scope
from trust_planner.scenario.pddl.reader import read_problem
from trust_planner.scenario.pddl.sexpr import read_group
from trust_planner.scenario.pddl.syntax import (
    Domain,
    Problem,
    action_text,
    atom_of,
    priced_actions,
    text_of,
)
from trust_planner.scenario.settings import Settings

PLACEHOLDER = re.compile(r"\{\s*\??([^{}\s]+)\s*\}")


@dataclass(frozen=True, eq=False, repr=False)
class Scenario:
    """Made by `load_scenario` or `scenario_from_problem`. Its methods return changed copies."""

    name: str
    domain: Domain
    problem: Problem
    features: tuple[Feature, ...]
    prior: Belief
    settings: Settings = field(default_factory=Settings)
    phrases: Mapping[str, str] = field(default_factory=dict)
    files: tuple[Path, ...] = ()

    def __repr__(self) -> str:
        return f"<Scenario '{self.name}' with the features {list(self.prior.features)}>"

    @property
    def domain_name(self) -> str:
        return self.domain.name

    @cached_property
    def learning(self) -> BeliefSettings:
        own = self.settings
        rates = own.adoption, own.openness, own.noise, own.slip
        return BeliefSettings(self.domain.name, self.prior, *rates)

    @cached_property
    def models(self) -> Models:
        return Models(self.domain, self.problem, self.features)

    @cached_property
    def start(self) -> State:
        changing = self.models.changing
        return frozenset(text_of(fact) for fact in self.problem.facts if fact[0] in changing)

    @cached_property
    def key(self) -> str:
        """Equal for scenarios that differ in the start state alone, which one planner can serve."""
        problem, domain = self.problem, self.domain
        parts = (
            (domain.name, priced_actions(domain, problem), domain.derivations),
            sorted((kind, sorted(parents)) for kind, parents in domain.supertypes.items()),
            (problem.objects, problem.goal, sorted(problem.values.items())),
            sorted(fact for fact in problem.facts if fact[0] not in self.models.changing),
            (self.features, self.prior.weights.tobytes(), self.settings, self.phrases),
        )
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def with_problem(self, text: str, source: str = "the problem") -> "Scenario":
        """The same robot and features, in the problem that this PDDL text states."""
        return replace(self, problem=read_problem(text, source, self.domain))

    def with_settings(self, **settings: Any) -> "Scenario":
        return replace(self, settings=self.settings.updated(settings))

    def changed(
        self,
        state: State | None = None,
        goal: str = "",
        add_facts: Iterable[str] = (),
        drop_facts: Iterable[str] = (),
    ) -> "Scenario":
        """Start in another state, with another goal, or with changed facts and values."""
        scope = Scope(self.domain, self.problem.objects)
        facts, values = set(self.problem.facts), dict(self.problem.values)
        if state is not None:
            facts = (facts - set(map(atom_of, self.start))) | set(map(atom_of, state))
        for text in drop_facts:
            group = read_group(text, "drop_facts")
            if group.head == "=":
                values.pop(scope.value(group)[0], None)
            else:
                facts.discard(scope.ground_atom(group))
        for text in add_facts:
            group = read_group(text, "add_facts")
            if group.head == "=":
                values.update([scope.value(group)])
            else:
                facts.add(scope.ground_atom(group))
        problem = replace(self.problem, facts=frozenset(facts), values=values)
        if goal.strip():
            group = read_group(goal, "goal")
            formula = scope.formula(group.group(1) if group.head == ":goal" else group)
            problem = replace(problem, goal=formula)
        return replace(self, problem=problem)

    def apply(self, state: State, action: str) -> State:
        """The state after the robot's action. Raises InputError where it cannot do it."""
        return stepping.step(self.models, state, action)[0]

    def walk(
        self, actions: Iterable[str], start: State | None = None, *, to_goal: bool = True
    ) -> list[State]:
        """The start, and the state after each action. Raises InputError unless that is a plan."""
        states = [self.start if start is None else start]
        for number, action in enumerate(actions, 1):
            try:
                states.append(self.apply(states[-1], action))
            except InputError as error:
                raise InputError(f"step {number}: {error}") from None
        if to_goal and not self.is_goal(states[-1]):
            raise InputError(
                f"after its {len(states) - 1} steps the plan has not reached the goal."
            )
        return states

    def is_goal(self, state: State) -> bool:
        return stepping.is_goal(self.models, state)

    def duration(self, action: str) -> float:
        """How long the robot's action takes; 0 if it is not durative."""
        return stepping.duration(self.models, action)

    def say(self, action: str) -> str:
        """An action in words for people: its phrase, or else its own words."""
        name, *arguments = atom_of(action_text(action))
        words = [self.phrases.get(argument, argument) for argument in arguments]
        if name not in self.phrases or name not in self.models.schemas:
            return " ".join([name, *words])
        names = (parameter[1:] for parameter, _ in self.models.schemas[name].parameters)
        given = dict(zip(names, words, strict=False))
        return PLACEHOLDER.sub(lambda found: given.get(found[1].lower(), ""), self.phrases[name])
