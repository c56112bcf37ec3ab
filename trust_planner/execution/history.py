"""What a robot has done and found since its scenario's start."""

from collections.abc import Sequence
from typing import NamedTuple

from trust_planner.scenario.pddl.syntax import text_of
from trust_planner.scenario.scenario import Scenario


class Change(NamedTuple):
    add_facts: Sequence[str] = ()
    drop_facts: Sequence[str] = ()


def net_change(scenario: Scenario, history: Sequence[str | Change]) -> Change:
    """What turns the scenario's start into the world after these actions and changes."""
    world, state = scenario, scenario.start
    for entry in history:
        if isinstance(entry, Change):
            world = world.changed(state, "", *entry)
            state = world.start
        else:
            state = world.apply(state, entry)
    before, after = _facts(scenario), _facts(world.changed(state))
    return Change(sorted(after - before), sorted(before - after))


def _facts(scenario: Scenario) -> set[str]:
    values = scenario.problem.values.items()
    return {*map(text_of, scenario.problem.facts), *(f"(= {text_of(f)} {v!r})" for f, v in values)}
