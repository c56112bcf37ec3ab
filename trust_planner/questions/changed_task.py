"""A task whose plans must have some step, must do without one, or must keep an order."""

from dataclasses import dataclass, replace

from trust_planner.questions.patterns import StepPattern
from trust_planner.scenario.features import Edit
from trust_planner.scenario.grounding.operator_cache import OperatorCache
from trust_planner.scenario.pddl.syntax import (
    Action,
    Derivation,
    Effect,
    Formula,
    Junction,
    Literal,
    conjuncts,
)
from trust_planner.scenario.places import place_slots
from trust_planner.scenario.scenario import Scenario

# No PDDL name has a colon in front.
HAS_STEP = Literal((":foil",))
_ARRIVED = Literal((":arrived",))


@dataclass(frozen=True)
class TaskChange:
    needed: tuple[StepPattern, ...] = ()
    """A plan has a step that matches one of these."""
    banned: tuple[StepPattern, ...] = ()
    postponed: tuple[StepPattern, ...] = ()
    """Such steps come only after a needed one."""


def changed_task(scenario: Scenario, change: TaskChange, goal: Formula | None) -> Scenario:
    """Without a goal, a plan ends with the needed step.

    With one, it ends at its first goal state, so the step cannot be tacked on after that.
    """
    domain = scenario.domain
    slots = place_slots(domain)
    must_stop = bool(change.needed) and goal is not None

    def changed(action: Action) -> Action:
        def matches(patterns: tuple[StepPattern, ...]) -> Formula:
            return Junction(False, tuple(pattern.condition(action, slots) for pattern in patterns))

        needs = [*conjuncts(_negated(matches(change.banned)))]
        effects = action.effects
        if change.postponed:
            needs.append(Junction(False, (_negated(matches(change.postponed)), HAS_STEP)))
        if must_stop:
            needs.append(_ARRIVED.negated)
        if change.needed:
            effects = (*effects, Effect(HAS_STEP, matches(change.needed)))
        return replace(action, preconditions=(*action.preconditions, *needs), effects=effects)

    def changed_edit(edit: Edit) -> Edit:
        return replace(edit, subject=changed(edit.subject)) if edit.kind == "add_action" else edit

    domain = replace(domain, actions={key: changed(each) for key, each in domain.actions.items()})
    if must_stop and goal is not None:
        domain.derivations = domain.derivations | {_ARRIVED.atom[0]: [Derivation((), goal)]}
        domain.strata = domain.strata | {_ARRIVED.atom[0]: len(domain.strata)}
    features = tuple(
        replace(feature, unaware=tuple(map(changed_edit, feature.unaware)))
        for feature in scenario.features
    )
    goals = [] if goal is None else [goal]
    if change.needed:
        goals.append(HAS_STEP)
    problem = replace(scenario.problem, goal=Junction(True, tuple(goals)))
    # With a cache of its own, it does not push out the ground actions of the robot's errands.
    return replace(
        scenario, domain=domain, problem=problem, features=features, operator_cache=OperatorCache()
    )


def _negated(formula: Formula) -> Formula:
    if isinstance(formula, Junction):
        return Junction(not formula.every, tuple(map(_negated, formula.parts)))
    assert isinstance(formula, Literal), "a pattern's condition has only equalities"
    return formula.negated
