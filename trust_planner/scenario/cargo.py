"""What the robot carries, as far as the domain shows it, and what changes if that is taken off."""

from collections.abc import Iterator
from typing import NamedTuple

from trust_planner.errors import InputError, suggest
from trust_planner.scenario.grounding.amounts import amounts
from trust_planner.scenario.grounding.bindings import fill
from trust_planner.scenario.grounding.numbers import split_state, value_of
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.pddl.syntax import (
    TRUE,
    Action,
    Atom,
    Domain,
    terms_in,
    text_of,
    value_text,
)
from trust_planner.scenario.places import counted_parameters, destinations, place_slots
from trust_planner.scenario.scenario import Scenario


class _Loading(NamedTuple):
    """An action that trades a fact of where a thing lies for one that names no place."""

    action: Action
    holding: Atom
    """That second fact, with the action's parameters. Some action deletes it again."""
    thing: str


def carried(domain: Domain, state: State) -> list[str]:
    return sorted(_loads(domain, state))


def unloading(scenario: Scenario, state: State, name: str) -> tuple[list[str], list[str]]:
    """The facts to add and to drop: its loading is undone, but the thing is then at no place."""
    loads = _loads(scenario.domain, state)
    if name not in loads:
        hint = suggest(name, loads) if loads else "It carries nothing."
        raise InputError(f"the robot does not carry '{name}'. {hint}")
    loading, binding = loads[name]

    def is_bound(*atoms: Atom) -> bool:
        return not any(word.startswith("?") for atom in atoms for word in fill(atom, binding))

    added: list[str] = []
    dropped: list[str] = []
    for effect in loading.action.effects:
        if effect.condition == TRUE and is_bound(effect.literal.atom):
            undone = dropped if effect.literal.positive else added
            undone.append(text_of(fill(effect.literal.atom, binding)))
    _, numbers = split_state(state)
    for update in loading.action.updates:
        term = fill(update.term, binding)
        is_plain = update.condition == TRUE and not update.assigns
        if is_plain and term in numbers and is_bound(*terms_in(update.amount)):
            for amount, models in amounts(scenario.models, update.amount, binding, []):
                if models.has_robot:
                    added.append(value_text(term, numbers[term] - value_of(amount, numbers)))
    return added, dropped


def _loads(domain: Domain, state: State) -> dict[str, tuple[_Loading, dict[str, str]]]:
    """By the thing that is carried: how it was loaded, and the arguments that its fact tells."""
    facts, _ = split_state(state)
    loads = {}
    for loading in _loadings(domain):
        for fact in sorted(fact for fact in facts if fact[0] == loading.holding[0]):
            binding = dict(zip(loading.holding[1:], fact[1:], strict=True))
            loads[binding[loading.thing]] = (loading, binding)
    return loads


def _loadings(domain: Domain) -> Iterator[_Loading]:
    slots = place_slots(domain)
    effects = [effect.literal for action in domain.actions.values() for effect in action.effects]
    ever_deleted = {literal.atom[0] for literal in effects if not literal.positive}
    for action in domain.actions.values():
        if destinations(action):
            continue
        things = set(counted_parameters(action, slots))
        places = {name for name, _ in action.parameters} - things
        literals = [effect.literal for effect in action.effects]
        deleted = [literal.atom for literal in literals if not literal.positive]
        left = [atom for atom in deleted if places.intersection(atom)]
        for atom in (literal.atom for literal in literals if literal.positive):
            if atom[0] in ever_deleted and places.isdisjoint(atom):
                for thing in things.intersection(atom):
                    if any(thing in where for where in left):
                        yield _Loading(action, atom, thing)
