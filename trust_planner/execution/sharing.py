"""Which facts are about the building, so that a fleet shares them, and which are a robot's own."""

from collections.abc import Iterable, Sequence

from trust_planner.errors import InputError, suggest
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.scenario.places import places_of_moves
from trust_planner.scenario.scenario import Scenario


class SharedFacts:
    """Those that name a place and that no action changes, unless their predicate is listed."""

    def __init__(
        self,
        scenario: Scenario,
        mapped_places: Iterable[str] = (),
        shared: Sequence[str] = (),
        own: Sequence[str] = (),
    ) -> None:
        domain = scenario.domain
        known = {*domain.predicates, *domain.functions}
        self._shared = {name.strip().lower() for name in shared}
        listed_own = {name.strip().lower() for name in own}
        for name in sorted((self._shared | listed_own) - known):
            raise InputError(f"unknown predicate or function '{name}'. {suggest(name, known)}")
        self._own = listed_own | scenario.models.changing | scenario.models.numbers
        self._places = places_of_moves(domain, scenario.problem, domain.actions)
        self._places.update(mapped_places)
        self._objects = scenario.problem.objects

    def __contains__(self, subject: str) -> bool:
        """A fact, or the term of a value. One about an errand's own object is never shared."""
        name, *arguments = atom_of(subject) or ("",)
        if not all(argument in self._objects for argument in arguments):
            return False
        is_of_a_place = name not in self._own and not self._places.isdisjoint(arguments)
        return is_of_a_place or name in self._shared
