"""Opening an executor's journal, and checking it against the scenario."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from trust_planner.errors import InputError
from trust_planner.execution.journal.file import START_ANEW, Journal, claimed
from trust_planner.execution.journal.upgrade import is_state_file, upgrade_state_file
from trust_planner.execution.situation import Situation
from trust_planner.people.database import default_store
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.world import World


def default_journal(node: str, scenario: Scenario, namespace: str) -> Path:
    return default_store(namespace).with_name(f"{node}-{scenario.name}.sqlite")


@contextmanager
def open_journal(
    path: Path,
    scenario: Scenario,
    steady_clock: Callable[[], float],
    ros_time: float,
    former_path: Path | None = None,
) -> Iterator[Journal]:
    """A state file of format 1 is upgraded, from the path itself or else from `former_path`."""
    with claimed(path):
        if is_state_file(path):
            upgrade_state_file(path, path, scenario, ros_time)
        elif former_path and is_state_file(former_path) and not path.exists():
            with claimed(former_path):
                upgrade_state_file(former_path, path, scenario, ros_time)
        with closing(Journal(path, steady_clock)) as journal:
            yield journal


def restored_situation(journal: Journal, scenario: Scenario, first: Situation) -> Situation:
    """As the journal has it, or `first` for a new journal."""
    saved = journal.value("situation")
    if saved is None:
        with journal.transaction():
            journal.set_value("start", sorted(scenario.start))
            journal.set_value("situation", first.to_json())
        return first
    situation = Situation.from_json(saved)
    try:
        if set(journal.value("start")) != scenario.start:
            raise InputError("the problem's start has changed since it was written.")
        return replace(situation, world=_fitted(situation, scenario))
    except InputError as error:
        raise InputError(f"{journal.path}: cannot be used: {error} {START_ANEW}") from None


def _fitted(situation: Situation, scenario: Scenario) -> World:
    """A goal that no longer fits the scenario fails only its own errand, when that is taken up."""
    try:
        return situation.world.checked(scenario)
    except InputError:
        return replace(situation.world, goal="").checked(scenario)
