"""The robot's world as the journal has it, for threads that may not read the logbook."""

from trust_planner.execution.journal.file import Journal
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.world import World


def saved_world(journal: Journal, base: Scenario) -> World:
    saved = journal.value("situation")
    return World.from_json(saved["world"]) if saved else World(base.start)


def with_brought_objects(journal: Journal, base: Scenario) -> Scenario:
    """With every object that a new fact or goal may name. Its facts are still the problem's."""
    return base.with_objects(saved_world(journal, base).objects)
