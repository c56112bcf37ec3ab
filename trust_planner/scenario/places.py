"""Which arguments of an action say where it goes, and which only where it takes place."""

from collections.abc import Iterable, Iterator

from trust_planner.scenario.pddl.syntax import Action, Domain, Literal, Problem, atom_of, literals

Slot = tuple[str, int]
"""A predicate, and the index in its atoms of an argument that says where something is."""


def place_slots(domain: Domain) -> set[Slot]:
    return {slot for action in domain.actions.values() for slot, _ in arrivals(action)}


def destinations(action: Action) -> list[str]:
    """Parameters, or constants such as the dock of `go-home`."""
    return [term for _, term in arrivals(action)]


def destination_of(domain: Domain, step: str) -> str:
    """The object that a ground action goes to; empty if it goes nowhere."""
    name, *arguments = atom_of(step)
    action = domain.actions.get(name)
    if action is None:
        return ""
    objects = dict(zip((parameter for parameter, _ in action.parameters), arguments, strict=True))
    return next((objects.get(term, term) for term in destinations(action)), "")


def likely_moves(domain: Domain) -> list[str]:
    """The actions that change no fact but where something is."""

    def only_moves(action: Action) -> bool:
        locating = {predicate for (predicate, _), _ in arrivals(action)}
        changed = {effect.literal.atom[0] for effect in action.effects}
        return bool(locating) and changed == locating

    return [name for name, action in domain.actions.items() if only_moves(action)]


def places_of_moves(domain: Domain, problem: Problem, moves: Iterable[str]) -> set[str]:
    """The objects that these actions can go to."""
    actions = [domain.actions[name] for name in moves if name in domain.actions]
    return {
        place
        for action in actions
        for term in destinations(action)
        for place in values_of(term, action, domain, problem)
    }


def values_of(term: str, action: Action, domain: Domain, problem: Problem) -> set[str]:
    """Those of its type. Without one, those that the facts which the action needs have there."""
    kinds = dict(action.parameters).get(term)
    if kinds is None:
        return {term}
    if "object" not in kinds:
        objects = problem.objects.items()
        return {name for name, types in objects if not domain.kinds_of(types).isdisjoint(kinds)}
    needed = [need for need in action.preconditions if isinstance(need, Literal) and need.positive]
    slots = [(need.atom[0], need.atom.index(term)) for need in needed if term in need.atom]
    return {fact[index] for name, index in slots for fact in problem.facts if fact[0] == name}


def counted_parameters(action: Action, slots: Iterable[Slot]) -> list[str]:
    """All but those that only say where the step begins or takes place."""
    needed = [literal for need in action.preconditions for literal in literals(need)]
    atoms = [literal.atom for literal in needed if literal.positive]
    atoms += [effect.literal.atom for effect in action.effects if not effect.literal.positive]
    places = {atom[index] for predicate, index in slots for atom in atoms if atom[0] == predicate}
    places.difference_update(destinations(action))
    return [parameter for parameter, _ in action.parameters if parameter not in places]


def arrivals(action: Action) -> Iterator[tuple[Slot, str]]:
    """Where it deletes a fact and adds one that differs in one argument: that slot and argument."""
    effects = [effect.literal for effect in action.effects]
    deleted = [literal.atom for literal in effects if not literal.positive]
    for added in (literal.atom for literal in effects if literal.positive):
        for left in (atom for atom in deleted if atom[0] == added[0]):
            differing = [index for index in range(len(added)) if added[index] != left[index]]
            if len(differing) == 1:
                yield (added[0], differing[0]), added[differing[0]]
