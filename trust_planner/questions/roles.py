"""What a domain's parts mean to a person: where the robot is, what it carries, and its battery.

All of it is inferred from the PDDL, so a site need declare nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache

from trust_planner.scenario.charging import charging_actions
from trust_planner.scenario.grounding.bindings import binding_of
from trust_planner.scenario.grounding.numbers import split_state
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.grounding.task import ground
from trust_planner.scenario.pddl.syntax import (
    Action,
    Atom,
    Comparison,
    Literal,
    Quantity,
    atom_of,
    literals,
)
from trust_planner.scenario.places import (
    Slot,
    arrivals,
    destination_of,
    destinations,
    places_of_moves,
    values_of,
)
from trust_planner.scenario.scenario import Scenario

_CACHED_SCENARIOS = 16
_HELD = re.compile("held|carried")
_HOLDING = re.compile("hold|carr[yi]")
_BATTERY = re.compile("batter|charge|energy|fuel|accu|akku")


class Roles:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._actions = scenario.domain.actions
        self._position = self._position_slot()
        self.moves = frozenset(scenario.site.moves) & self._actions.keys() or frozenset(
            name
            for name, action in self._actions.items()
            if any(slot == self._position for slot, _ in arrivals(action))
        )
        self.places = frozenset(places_of_moves(scenario.domain, scenario.problem, self.moves))
        self.robot = self._robot()
        """Its own name, in a domain that has the robot as an object."""
        self.charging = charging_actions(scenario.domain)
        loads = {
            name: self._loads(self._actions[name]) for name in self._actions.keys() - self.moves
        }
        self.pickups = frozenset(name for name, slots in loads.items() if slots)
        loaded = dict(slot for name in sorted(loads) for slot in loads[name])
        unloads = {name: _predicates(self._actions[name], False) & loaded.keys() for name in loads}
        self.deliveries = frozenset(name for name, predicates in unloads.items() if predicates)
        self._carrying = {name: loaded[name] for names in unloads.values() for name in names}
        """By predicate, the index of the argument that is carried."""

    def is_move(self, step: str) -> bool:
        return atom_of(step)[0] in self.moves

    def position(self, state: State) -> str:
        """Empty if the domain has no places, or has several things that move by themselves."""
        if self._position is None:
            return ""
        predicate, index = self._position
        facts = (fact for fact in split_state(state)[0] if fact[0] == predicate)
        found = {fact[index] for fact in facts if not self.robot or self.robot in fact[1:]}
        return found.pop() if len(found) == 1 else ""

    def place_of(self, step: str) -> str:
        """Where a move goes, or where another step takes place. Empty if it does not say."""
        if self.is_move(step):
            return destination_of(self._scenario.domain, step)
        return next((name for name in atom_of(step)[1:] if name in self.places), "")

    def things_of(self, step: str) -> list[str]:
        return [name for name in atom_of(step)[1:] if self.is_thing(name)]

    def is_thing(self, name: str) -> bool:
        return name not in self.places and name != self.robot

    @property
    def can_carry(self) -> bool:
        return bool(self._carrying)

    def cargo(self, state: State) -> list[str]:
        facts = (fact for fact in split_state(state)[0] if fact[0] in self._carrying)
        return sorted({fact[self._carrying[fact[0]]] for fact in facts})

    def location(self, thing: str, state: State) -> str:
        """Where it lies, by a fact that actions change. Empty if none says."""
        return self._place_beside(thing, split_state(state)[0])

    def addressee(self, thing: str) -> str:
        """The place that the goal, or else a fact that never changes, ties it to."""
        scenario = self._scenario
        wanted = [literal.atom for literal in literals(scenario.problem.goal) if literal.positive]
        needed = {
            literal.atom[0]
            for name in self.deliveries
            for need in self._actions[name].preconditions
            for literal in literals(need)
        }
        fixed = (fact for fact in self._fixed_facts if fact[0] in needed)
        return self._place_beside(thing, wanted) or self._place_beside(thing, fixed)

    @cached_property
    def battery(self) -> tuple[Atom, float | None] | None:
        """Its term, and its value when full if a charging action sets that."""
        values = self._scenario.problem.values
        for name in sorted(self.charging):
            for update in self._actions[name].updates:
                terms = [term for term in values if term[0] == update.term[0]]
                if len(terms) == 1 and update.term[0] in self._scenario.models.numbers:
                    return terms[0], self._value(update.amount) if update.assigns else None
        named = [term for term in values if _BATTERY.search(term[0])]
        changing = [term for term in named if term[0] in self._scenario.models.numbers]
        return (changing[0], None) if len(changing) == 1 else None

    @cached_property
    def capacity(self) -> float | None:
        """Where a pickup adds 1 to a count that must be below a limit."""
        for name in sorted(self.pickups):
            action = self._actions[name]
            counts = [update.term for update in action.updates if update.amount == 1]
            for need in action.preconditions:
                if isinstance(need, Comparison) and need.operator == "<" and need.left in counts:
                    return self._value(need.right)
        return None

    @cached_property
    def prohibitions(self) -> frozenset[str]:
        """The predicates, such as `wet`, that bar a move to or from a place."""
        needs = (need for name in self.moves for need in self._actions[name].preconditions)
        barring = (
            literal.atom for need in needs for literal in literals(need) if not literal.positive
        )
        predicates = self._scenario.domain.predicates
        return frozenset(atom[0] for atom in barring if atom[0] in predicates and len(atom) > 1)

    @cached_property
    def usable_actions(self) -> list[str]:
        """Those that no unchanging fact rules out everywhere."""
        usable = {atom_of(step)[0] for step in ground(self._scenario.models).robot_costs}
        return [name for name in self._actions if name in usable]

    def starting_places(self, actions: Collection[str]) -> list[str]:
        """Those at which no unchanging fact rules out such a step."""
        places = set()
        for step in ground(self._scenario.models).robot_costs:
            name, *arguments = atom_of(step)
            if name in actions:
                binding = binding_of(self._actions[name].parameters, tuple(arguments))
                terms = self._position_terms(self._actions[name])
                places |= {binding.get(term, term) for term in terms}
        return sorted(places)

    @cached_property
    def main_move(self) -> str:
        """The one with the most ways. Any other is a *vehicle*, such as a lift or the stairs."""
        counts = Counter({name: len(self.ways[name]) for name in sorted(self.moves)})
        return counts.most_common(1)[0][0] if counts else ""

    def is_by_vehicle(self, step: str) -> bool:
        return self.is_move(step) and atom_of(step)[0] != self.main_move

    def vehicle_among(self, places: Iterable[str]) -> str:
        """The move that joins two of these, as a lift joins its cabins. Empty if there is none."""
        among = set(places)
        vehicles = sorted(self.moves - {self.main_move})
        joining = (name for name in vehicles if any(among >= set(way) for way in self.ways[name]))
        return next(joining, "")

    def steps_from(self, place: str, move: str = "", without: str = "") -> dict[str, int]:
        """How many ways lie between it and each place that is joined to it, barred or not.

        It counts those of one `move`, if given, and not the one straight to the place `without`.
        """
        neighbours = defaultdict(list)
        for name in [move] if move else self.moves:
            for origin, destination in self.ways[name]:
                if (origin, destination) != (place, without):
                    neighbours[origin].append(destination)
        distances = {place: 0}
        queue = [place]
        for origin in queue:
            for destination in neighbours[origin]:
                if destination not in distances:
                    distances[destination] = distances[origin] + 1
                    queue.append(destination)
        return distances

    @cached_property
    def ways(self) -> dict[str, list[tuple[str, str]]]:
        """By move, the pairs of places that a fact joins for it."""
        ways = {}
        for name in self.moves:
            action = self._actions[name]
            needs = (need for need in action.preconditions if isinstance(need, Literal))
            ends = set(destinations(action))
            links = {need.atom[0] for need in needs if need.positive and ends & set(need.atom)}
            facts = (fact for fact in self._fixed_facts if fact[0] in links and len(fact) == 3)
            ways[name] = [(fact[1], fact[2]) for fact in facts]
        return ways

    @cached_property
    def _fixed_facts(self) -> list[Atom]:
        changing = self._scenario.models.changing
        return sorted(fact for fact in self._scenario.problem.facts if fact[0] not in changing)

    def _position_slot(self) -> Slot | None:
        """That of the declared moves, or else of the action that does least besides moving."""
        declared = [
            self._actions[name] for name in self._scenario.site.moves if name in self._actions
        ]
        by_effects = sorted(self._actions.values(), key=lambda action: len(action.effects))
        slots = (slot for action in declared or by_effects for slot, _ in arrivals(action))
        return next(slots, None)

    def _robot(self) -> str:
        """The one object that the moves can take from place to place. Empty if there is not one."""
        if self._position is None:
            return ""
        predicate, index = self._position
        scenario = self._scenario
        movers: set[str] = set()
        for name in self.moves:
            action = self._actions[name]
            atoms = (effect.literal.atom for effect in action.effects)
            for atom in (atom for atom in atoms if atom[0] == predicate):
                for term in atom[1:index] + atom[index + 1 :]:
                    movers |= values_of(term, action, scenario.domain, scenario.problem)
        return movers.pop() if len(movers) == 1 else ""

    def _loads(self, action: Action) -> list[Slot]:
        """Where it makes a fact true of a thing which it takes away from a place."""
        added = [effect.literal.atom for effect in action.effects if effect.literal.positive]
        deleted = [effect.literal.atom for effect in action.effects if not effect.literal.positive]
        here = self._position_terms(action)
        taken = {term for atom in deleted if here & set(atom) for term in atom[1:]} - here
        slots = []
        for atom in (atom for atom in added if len(atom) > 1 and here.isdisjoint(atom)):
            if things := [term for term in atom[1:] if term in taken]:
                slots.append((atom[0], atom.index(things[0])))
            elif _HELD.search(atom[0]):
                slots.append((atom[0], 1))
            elif _HOLDING.search(atom[0]):
                slots.append((atom[0], len(atom) - 1))
        return slots

    def _position_terms(self, action: Action) -> set[str]:
        if self._position is None:
            return set()
        predicate, index = self._position
        atoms = (literal.atom for need in action.preconditions for literal in literals(need))
        return {atom[index] for atom in atoms if atom[0] == predicate}

    def _place_beside(self, thing: str, facts: Iterable[Atom]) -> str:
        about_it = (fact for fact in facts if thing in fact[1:])
        return min(
            (name for fact in about_it for name in fact[1:] if name in self.places), default=""
        )

    def _value(self, quantity: Quantity) -> float | None:
        if isinstance(quantity, int | float):
            return quantity
        return self._scenario.problem.values.get(quantity) if isinstance(quantity, tuple) else None


@lru_cache(_CACHED_SCENARIOS)
def roles_of(scenario: Scenario) -> Roles:
    return Roles(scenario)


def _predicates(action: Action, positive: bool) -> set[str]:
    made = (effect.literal for effect in action.effects)
    return {literal.atom[0] for literal in made if literal.positive == positive}
