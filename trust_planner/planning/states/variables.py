"""Groups of facts of which at most one is ever true. Each can be stored as one small number."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import permutations

from trust_planner.deadline import check_time
from trust_planner.scenario.grounding.grounder import Operator
from trust_planner.scenario.grounding.models import Schema
from trust_planner.scenario.grounding.task import GroundTask
from trust_planner.scenario.pddl.syntax import Atom, Literal

_MOST_CANDIDATES = 300

InvariantCandidate = frozenset[tuple[str, tuple[int, ...]]]
"""Predicates, each with the places of the arguments that the facts of one group have in common."""


def find_groups(
    task: GroundTask, operators: Sequence[Operator], changing: Collection[int], start: set[int]
) -> list[list[int]]:
    """Divide the changing facts into groups. Those that hold a goal come first, then the large."""
    by_predicate = defaultdict(list)
    for fact in changing:
        by_predicate[task.facts[fact][0]].append(fact)
    adders = defaultdict(list)
    for operator in operators:
        for _, made in operator.effects:
            if not made & 1:
                adders[made >> 1].append(operator)
    arities = {name: len(task.facts[facts[0]]) - 1 for name, facts in by_predicate.items()}
    groups: list[set[int]] = []
    for candidate in _candidates(list(task.models.schemas.values()), arities):
        check_time()
        instances = defaultdict(set)
        for predicate, places in candidate:
            for fact in by_predicate[predicate]:
                instances[_common(task.facts[fact], places)].add(fact)
        groups += (group for group in instances.values() if len(group) > 1)
    goal = {need >> 1 for need in task.goal[1] if not need & 1}
    groups.sort(key=lambda group: (group.isdisjoint(goal), -len(group), sorted(group)))
    left = set(changing)
    chosen = []
    for group in groups:
        if len(group & left) > 1 and len(group & start) < 2 and _is_invariant(group, adders):
            chosen.append(sorted(group & left))
            left -= group
    return chosen + [[fact] for fact in sorted(left)]


def _common(atom: Atom, places: tuple[int, ...]) -> Atom:
    return tuple([atom[place] for place in places])


def _candidates(schemas: list[Schema], arities: dict[str, int]) -> Iterator[InvariantCandidate]:
    """Grow each predicate until every action that adds to it takes something away as well."""
    waiting = [
        frozenset([(name, tuple(place for place in range(1, arity + 1) if place != counted))])
        for name, arity in sorted(arities.items())
        for counted in range(arity + 1)
    ]
    seen = set(waiting)
    for candidate in waiting:
        check_time()
        refinements = _refinements(candidate, schemas)
        if refinements is None:
            yield candidate
        for larger in refinements or ():
            if larger not in seen and len(seen) < _MOST_CANDIDATES:
                seen.add(larger)
                waiting.append(larger)


def _refinements(
    candidate: InvariantCandidate, schemas: list[Schema]
) -> list[InvariantCandidate] | None:
    places = dict(candidate)
    for schema in schemas:
        for added in (effect.literal for effect in schema.effects):
            if not added.positive or added.atom[0] not in places or added in schema.preconditions:
                continue
            common = _common(added.atom, places[added.atom[0]])
            spent = [
                atom
                for effect in schema.effects
                if not effect.literal.positive
                and Literal(atom := effect.literal.atom) in schema.preconditions
            ]
            if all(
                deleted[0] not in places or _common(deleted, places[deleted[0]]) != common
                for deleted in spent
            ):
                return [
                    candidate | {(atom[0], where)}
                    for atom in spent
                    if atom[0] not in places and len(atom) - 1 <= len(common) + 1 <= 5
                    for where in permutations(range(1, len(atom)), len(common))
                    if _common(atom, where) == common
                ]
    return None


def _is_invariant(group: set[int], adders: dict[int, list[Operator]]) -> bool:
    """The proof: whatever adds a fact of the group needs one, and leaves no second one true."""
    for operator in (operator for fact in group for operator in adders.get(fact, ())):
        check_time()
        needed = [need for need in operator.preconditions if not need & 1 and need >> 1 in group]
        if not needed:
            return False
        if len(needed) > 1:
            continue  # it can never be applied
        true = {needed[0] >> 1}
        for condition, effect in operator.effects:
            if effect >> 1 not in group:
                continue
            if effect & 1:
                true.discard(effect >> 1)
            else:
                true.add(effect >> 1)
            if condition or len(true) > 1:
                return False
    return True
