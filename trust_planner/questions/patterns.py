"""The steps that a question is about."""

from dataclasses import dataclass
from functools import lru_cache

from trust_planner.scenario.pddl.syntax import TRUE, Action, Formula, Junction, Literal, atom_of
from trust_planner.scenario.places import Slot, counted_parameters, destinations, place_slots
from trust_planner.scenario.scenario import Scenario

_CACHED_SCENARIOS = 16
_FALSE = Junction(False, ())


@dataclass(frozen=True)
class StepPattern:
    """A step matches if it has one of each field's values. An empty field asks nothing."""

    actions: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    """Objects that it is about. A place counts where the step goes to it."""
    places: tuple[str, ...] = ()
    """Objects among any of its arguments, such as where it begins or takes place."""

    def matches(self, scenario: Scenario, step: str) -> bool:
        name, *arguments = atom_of(step)
        action = scenario.domain.actions.get(name)
        # A journal may have steps of an earlier version of the domain.
        if action is None or len(arguments) != len(action.parameters):
            return False
        if self.actions and name not in self.actions:
            return False
        if self.places and set(self.places).isdisjoint(arguments):
            return False
        if not self.names:
            return True
        binding = dict(zip(dict(action.parameters), arguments, strict=True))
        terms = _counted_terms(scenario)[name]
        return any(binding.get(term, term) in self.names for term in terms)

    def condition(self, action: Action, slots: set[Slot]) -> Formula:
        """On the action's parameters: true where its step matches."""
        if self.actions and action.name not in self.actions:
            return _FALSE
        is_named = _is_one_of(_terms(action, slots), self.names)
        is_placed = _is_one_of(list(dict(action.parameters)), self.places)
        return Junction(True, (is_named, is_placed))


def pattern_of_name(scenario: Scenario, name: str) -> StepPattern:
    """For an action's or an object's."""
    if name in scenario.models.schemas:
        return StepPattern(actions=(name,))
    return StepPattern(names=(name,))


def _is_one_of(terms: list[str], objects: tuple[str, ...]) -> Formula:
    if not objects or not set(terms).isdisjoint(objects):
        return TRUE
    parameters = [term for term in terms if term.startswith("?")]
    equalities = (Literal(("=", term, name)) for term in parameters for name in objects)
    return Junction(False, tuple(equalities))


def _terms(action: Action, slots: set[Slot]) -> list[str]:
    """The parameters that count, and any constant that it goes to."""
    return list(dict.fromkeys([*counted_parameters(action, slots), *destinations(action)]))


@lru_cache(_CACHED_SCENARIOS)
def _counted_terms(scenario: Scenario) -> dict[str, list[str]]:
    slots = place_slots(scenario.domain)
    return {name: _terms(action, slots) for name, action in scenario.domain.actions.items()}
