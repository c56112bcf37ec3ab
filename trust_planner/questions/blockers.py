"""The facts that keep the robot from a step, and the features that tell of such facts."""

from collections import defaultdict
from contextlib import suppress
from heapq import heappop, heappush
from typing import NamedTuple

from trust_planner.errors import BudgetError, InputError
from trust_planner.questions.changed_task import HAS_STEP, TaskChange, changed_task
from trust_planner.questions.patterns import StepPattern
from trust_planner.questions.roles import roles_of
from trust_planner.scenario.features import Edit, Feature
from trust_planner.scenario.grounding.bindings import binding_of
from trust_planner.scenario.grounding.grounder import Grounder
from trust_planner.scenario.grounding.obstacles import Obstacle, filled, what_blocks
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.grounding.task import ground
from trust_planner.scenario.pddl.expressions import Scope
from trust_planner.scenario.pddl.sexpr import read_group
from trust_planner.scenario.pddl.syntax import Formula, Literal, atom_of, literals, text_of
from trust_planner.scenario.places import destinations
from trust_planner.scenario.scenario import Scenario

_MOST_FACTS = 4


class Blocker(NamedTuple):
    """A ground precondition that is false, and that no action makes true."""

    action: str
    need: str
    """As PDDL."""
    missing_link: str = ""
    """The predicate, such as `hall`, if what lacks is a way between two objects."""

    def formula(self, scenario: Scenario) -> Formula:
        scope = Scope(scenario.domain, scenario.problem.objects)
        return scope.formula(read_group(self.need, "a precondition"))

    def remedy(self, scenario: Scenario) -> Literal:
        """What would have to become true. Of several ways, one that changes the robot."""
        return min(literals(self.formula(scenario)), key=lambda literal: len(literal.atom))


def first_blocker(
    scenario: Scenario, start: State, needed: tuple[StepPattern, ...]
) -> Blocker | None:
    if (on_the_way := _blockers_on_the_way(scenario, start, needed)) is not None:
        return on_the_way[-1] if on_the_way else None
    obstacles = _obstacles(scenario, start, needed)
    return next(filter(None, (_blocker(scenario, obstacle) for obstacle in obstacles)), None)


def fewest_blockers(
    scenario: Scenario, start: State, needed: tuple[StepPattern, ...]
) -> tuple[Blocker, ...]:
    """Those whose removal brings such a step within reach, and of which none can be spared.

    Reach is judged as if no step undid anything. If no few suffice, there are none.
    """

    def without(blockers: list[Blocker]) -> Scenario:
        return with_facts(scenario, [blocker.remedy(scenario) for blocker in blockers])

    if (on_the_way := _blockers_on_the_way(scenario, start, needed)) is not None:
        return on_the_way
    found: list[Blocker] = []
    while obstacles := _obstacles(without(found), start, needed):
        blockers = (_blocker(scenario, obstacle) for obstacle in obstacles)
        blocker = next(filter(None, blockers), None)
        if blocker is None or len(found) == _MOST_FACTS:
            return ()
        found.append(blocker)
    # The last one was needed, or the search would have ended before it.
    for blocker in found[:-1]:
        others = [other for other in found if other != blocker]
        if not _obstacles(without(others), start, needed):
            found = others
    return tuple(found)


def with_facts(scenario: Scenario, changes: list[Literal]) -> Scenario:
    if not changes:
        return scenario
    added = [text_of(literal.atom) for literal in changes if literal.positive]
    dropped = [text_of(literal.atom) for literal in changes if not literal.positive]
    return scenario.changed(add_facts=added, drop_facts=dropped)


def features_about(scenario: Scenario, blocker: Blocker) -> list[Feature]:
    """Those that edit the precondition, or one of its facts."""
    action = atom_of(blocker.action)[0]
    atoms = {literal.atom for literal in literals(blocker.formula(scenario))}
    predicates = {atom[0] for atom in atoms}

    def is_about(edit: Edit) -> bool:
        if edit.kind == "drop_precondition" and edit.action == action:
            return any(literal.atom[0] in predicates for literal in literals(edit.subject))
        return edit.kind in ("add_fact", "drop_fact") and edit.subject in atoms

    return [feature for feature in scenario.features if any(map(is_about, feature.unaware))]


def _blockers_on_the_way(
    scenario: Scenario, start: State, needed: tuple[StepPattern, ...]
) -> tuple[Blocker, ...] | None:
    """Those on the least barred way to such a move, in its order. None if no way leads to one.

    It is Dijkstra's algorithm over the places, with the number of false preconditions as the cost.
    """
    roles = roles_of(scenario)
    grounder = Grounder(scenario.models)
    steps_from = defaultdict(list)
    for name in sorted(roles.moves):
        action = scenario.domain.actions[name]
        for origin, end in roles.ways[name] if len(action.parameters) == 2 else ():
            ends = (
                end if term in destinations(action) else origin for term, _ in action.parameters
            )
            steps_from[origin].append((action, tuple(ends), end))
    # A step that matches leads to the place "", where the search ends.
    waiting: list[tuple[int, int, str, tuple[Blocker, ...]]] = [(0, 0, roles.position(start), ())]
    reached = set()
    while waiting:
        _, length, place, blockers = heappop(waiting)
        if length and not place:
            return blockers
        if place in reached:
            continue
        reached.add(place)
        for action, arguments, end in steps_from[place]:
            step = text_of((action.name, *arguments))
            binding = binding_of(action.parameters, arguments)
            more = {blocker.need: blocker for blocker in blockers}
            for need in action.preconditions:
                if not grounder.condition(need, binding)[0].has_robot:
                    blocker = _blocker(
                        scenario, Obstacle(step, filled(need, binding), True, HAS_STEP)
                    )
                    more |= {blocker.need: blocker} if blocker else {}
            is_wanted = any(pattern.matches(scenario, step) for pattern in needed)
            heappush(
                waiting, (len(more), length + 1, "" if is_wanted else end, tuple(more.values()))
            )
    return None


def _obstacles(scenario: Scenario, start: State, needed: tuple[StepPattern, ...]) -> list[Obstacle]:
    with suppress(BudgetError, InputError):
        task = ground(changed_task(scenario, TaskChange(needed), None).models)
        return what_blocks(task, start, HAS_STEP)
    return []


def _blocker(scenario: Scenario, obstacle: Obstacle) -> Blocker | None:
    """None for one that is about no fact of the domain, or about one that actions change."""
    if obstacle.need is None or not obstacle.is_static:
        return None
    atoms = [literal.atom for literal in literals(obstacle.need)]
    is_ground = not any(word.startswith("?") for atom in atoms for word in atom)
    if atoms and is_ground and all(atom[0] in scenario.domain.predicates for atom in atoms):
        return Blocker(obstacle.action, str(obstacle.need), obstacle.missing_link)
    return None
