"""The scenario whose plans are those that have a step with a given name."""

from dataclasses import replace

from trust_planner.scenario.pddl.syntax import TRUE, Action, Derivation, Effect, Junction, Literal
from trust_planner.scenario.scenario import Scenario

# No PDDL name has a colon in front.
FOIL = Literal((":foil",))
_ARRIVED = Literal((":arrived",))


def with_step_named(scenario: Scenario, name: str) -> Scenario:
    """A plan ends at its first goal state, so the step cannot be tacked on after that."""
    domain = scenario.domain
    problem = scenario.problem

    def marked(action: Action) -> Action:
        named = Junction(False, tuple(Literal(("=", own, name)) for own, _ in action.parameters))
        effects = (*action.effects, Effect(FOIL, TRUE if action.name == name else named))
        return replace(
            action, preconditions=(*action.preconditions, _ARRIVED.negated), effects=effects
        )

    domain = replace(
        domain,
        actions={key: marked(action) for key, action in domain.actions.items()},
        derivations=domain.derivations | {_ARRIVED.atom[0]: [Derivation((), problem.goal)]},
        strata=domain.strata | {_ARRIVED.atom[0]: len(domain.strata)},
    )
    features = tuple(
        replace(
            it,
            unaware=tuple(
                replace(edit, subject=marked(edit.subject)) if edit.kind == "add_action" else edit
                for edit in it.unaware
            ),
        )
        for it in scenario.features
    )
    problem = replace(problem, goal=Junction(True, (problem.goal, FOIL)))
    return replace(scenario, domain=domain, problem=problem, features=features)
