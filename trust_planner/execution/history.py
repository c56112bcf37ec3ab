"""What a robot has done and found since its scenario's start."""

from collections.abc import Sequence
from typing import NamedTuple

from trust_planner.scenario.scenario import Scenario


class Change(NamedTuple):
    """The fields are those of a request for a plan."""

    add_facts: Sequence[str] = ()
    drop_facts: Sequence[str] = ()
    goal: str = ""
    news: str = ""
    news_name: str = ""
    witnesses: Sequence[str] = ()

    def applied_to(self, world: Scenario, state: frozenset[str] | None) -> Scenario:
        """The world that starts in that state, after this change."""
        facts = self.add_facts, self.drop_facts
        if not self.news:
            return world.changed(state, self.goal, *facts)
        return world.changed(state, self.goal).with_news(self.news, *facts, self.news_name)


def net_changes(scenario: Scenario, history: Sequence[str | Change]) -> list[Change]:
    """What turns the scenario's start into the world after these actions and changes.

    A change carries one piece of news at most, so there is one for each, and one for the rest.
    """
    world, state, goal = scenario, scenario.start, ""
    before, changes = state | world.fixed_facts, []

    def close(change: Change) -> None:
        nonlocal before
        after = state | world.fixed_facts
        added, dropped = sorted(after - before), sorted(before - after)
        changes.append(change._replace(add_facts=added, drop_facts=dropped, goal=goal))
        before = after

    for entry in history:
        if isinstance(entry, str):
            state = world.apply(state, entry)
            continue
        world = entry._replace(news="").applied_to(world, state)
        state, goal = world.start, entry.goal or goal
        if entry.news:
            close(entry)
    close(Change())
    return changes
