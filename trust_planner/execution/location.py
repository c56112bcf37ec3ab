"""Which fact of a state says where the robot is."""

from collections.abc import Iterator

from trust_planner.execution.mapping import Drive, Mapping, Motion
from trust_planner.scenario.pddl.syntax import Action, Atom, Domain, atom_of, text_of
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.world import WorldChange


class LocationFacts:
    """A location fact is one that a move adds for its destination, and deletes for another."""

    def __init__(self, domain: Domain, mapping: Mapping) -> None:
        self._places = mapping.places
        self._place_index = {
            predicate: index
            for name, motion in mapping.motions.items()
            for predicate, index in _location_predicates(domain.actions[name], motion)
        }

    def place_in(self, state: frozenset[str]) -> str:
        """Empty unless exactly one fact names a place, as with several robots in one problem."""
        fact = self._only_fact(state)
        return fact[self._place_index[fact[0]]] if fact else ""

    def move(self, state: frozenset[str], place: str) -> WorldChange | None:
        """The change that puts the robot at this place, if the state says where it is."""
        old = self._only_fact(state)
        if not old:
            return None
        new = list(old)
        new[self._place_index[old[0]]] = place
        return WorldChange(add_facts=(text_of(tuple(new)),), drop_facts=(text_of(old),))

    def _only_fact(self, state: frozenset[str]) -> Atom | None:
        facts = [
            fact
            for fact in map(atom_of, state)
            if fact[0] in self._place_index and fact[self._place_index[fact[0]]] in self._places
        ]
        return facts[0] if len(facts) == 1 else None


def starting_place(scenario: Scenario, mapping: Mapping) -> str:
    """Empty if neither the problem nor the mapping tells."""
    place = LocationFacts(scenario.domain, mapping).place_in(scenario.start)
    return place or (mapping.building.start if mapping.building else "")


def _location_predicates(action: Action, motion: Motion) -> Iterator[tuple[str, int]]:
    """Each with the index of the place among its words."""
    destination = motion.does.to if isinstance(motion.does, Drive) else motion.arrives
    literals = [effect.literal for effect in action.effects]
    deleted = {literal.atom[0] for literal in literals if not literal.positive}
    for literal in literals:
        if literal.positive and literal.atom[0] in deleted and f"?{destination}" in literal.atom:
            yield literal.atom[0], literal.atom.index(f"?{destination}")
