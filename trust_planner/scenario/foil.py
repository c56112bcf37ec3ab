"""Steps with a given name, and the scenario whose plans are those that have one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from trust_planner.scenario.features import Edit
from trust_planner.scenario.pddl.syntax import (
    TRUE,
    Action,
    Derivation,
    Effect,
    Junction,
    Literal,
    atom_of,
    literals,
)
from trust_planner.scenario.scenario import Scenario

# No PDDL name has a colon in front.
FOIL = Literal((":foil",))
_ARRIVED = Literal((":arrived",))

_Slot = tuple[str, int]
"""A predicate, and the index in its atoms of an argument that says where something is."""


def is_step_named(scenario: Scenario, step: str, name: str) -> bool:
    """Whether it is that action, or about that object. A place counts where a step goes to it."""
    action_name, *arguments = atom_of(step)
    action = scenario.domain.actions[action_name]
    counted = _counted_parameters(action, _place_slots(scenario))
    bound = zip(action.parameters, arguments, strict=True)
    named = {argument for (parameter, _), argument in bound if parameter in counted}
    return name == action_name or name in named or name in _destinations(action)


def with_step_named(scenario: Scenario, name: str) -> Scenario:
    """A plan ends at its first goal state, so the step cannot be tacked on after that."""
    domain = scenario.domain
    problem = scenario.problem
    slots = _place_slots(scenario)

    def marked(action: Action) -> Action:
        parameters = _counted_parameters(action, slots)
        is_named = Junction(False, tuple(Literal(("=", term, name)) for term in parameters))
        if name == action.name or name in _destinations(action):
            is_named = TRUE
        return replace(
            action,
            preconditions=(*action.preconditions, _ARRIVED.negated),
            effects=(*action.effects, Effect(FOIL, is_named)),
        )

    def marked_edit(edit: Edit) -> Edit:
        return replace(edit, subject=marked(edit.subject)) if edit.kind == "add_action" else edit

    domain = replace(
        domain,
        actions={key: marked(action) for key, action in domain.actions.items()},
        derivations=domain.derivations | {_ARRIVED.atom[0]: [Derivation((), problem.goal)]},
        strata=domain.strata | {_ARRIVED.atom[0]: len(domain.strata)},
    )
    features = tuple(
        replace(feature, unaware=tuple(map(marked_edit, feature.unaware)))
        for feature in scenario.features
    )
    problem = replace(problem, goal=Junction(True, (problem.goal, FOIL)))
    return replace(scenario, domain=domain, problem=problem, features=features)


def _arrivals(action: Action) -> Iterator[tuple[_Slot, str]]:
    """Where it deletes a fact and adds one that differs in one argument: that slot and argument."""
    effects = [effect.literal for effect in action.effects]
    deleted = [literal.atom for literal in effects if not literal.positive]
    for added in (literal.atom for literal in effects if literal.positive):
        for left in (atom for atom in deleted if atom[0] == added[0]):
            differing = [index for index in range(len(added)) if added[index] != left[index]]
            if len(differing) == 1:
                yield (added[0], differing[0]), added[differing[0]]


def _destinations(action: Action) -> set[str]:
    """Parameters, or constants such as the dock of `go-home`."""
    return {term for _, term in _arrivals(action)}


def _place_slots(scenario: Scenario) -> set[_Slot]:
    return {slot for action in scenario.domain.actions.values() for slot, _ in _arrivals(action)}


def _counted_parameters(action: Action, slots: Iterable[_Slot]) -> list[str]:
    """All but those that only say where the step begins or takes place."""
    needed = [literal for need in action.preconditions for literal in literals(need)]
    atoms = [literal.atom for literal in needed if literal.positive]
    atoms += [effect.literal.atom for effect in action.effects if not effect.literal.positive]
    places = {atom[index] for predicate, index in slots for atom in atoms if atom[0] == predicate}
    places -= _destinations(action)
    return [parameter for parameter, _ in action.parameters if parameter not in places]
