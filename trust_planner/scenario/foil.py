"""Steps with a given name, and the scenario whose plans are those that have one."""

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
)
from trust_planner.scenario.places import counted_parameters, destinations, place_slots
from trust_planner.scenario.scenario import Scenario

# No PDDL name has a colon in front.
FOIL = Literal((":foil",))
_ARRIVED = Literal((":arrived",))


def is_step_named(scenario: Scenario, step: str, name: str) -> bool:
    """Whether it is that action, or about that object. A place counts where a step goes to it."""
    action_name, *arguments = atom_of(step)
    action = scenario.domain.actions[action_name]
    counted = counted_parameters(action, place_slots(scenario.domain))
    bound = zip(action.parameters, arguments, strict=True)
    named = {argument for (parameter, _), argument in bound if parameter in counted}
    return name == action_name or name in named or name in destinations(action)


def with_step_named(scenario: Scenario, name: str) -> Scenario:
    """A plan ends at its first goal state, so the step cannot be tacked on after that."""
    domain = scenario.domain
    problem = scenario.problem
    slots = place_slots(scenario.domain)

    def marked(action: Action) -> Action:
        parameters = counted_parameters(action, slots)
        is_named = Junction(False, tuple(Literal(("=", term, name)) for term in parameters))
        if name == action.name or name in destinations(action):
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
