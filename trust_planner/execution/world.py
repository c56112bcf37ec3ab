"""The world as a robot holds it, and the changes that lead from one world to another."""

from collections.abc import Sequence
from typing import NamedTuple

from trust_planner.scenario.pddl.syntax import text_of, value_text
from trust_planner.scenario.scenario import Scenario

NO_GOAL = "(and)"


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


class World(NamedTuple):
    scenario: Scenario
    """With the facts, the news and the goal of now."""
    state: frozenset[str]
    goal: str = ""
    """Empty while it is the problem's own."""

    @classmethod
    def at_start(cls, scenario: Scenario) -> "World":
        return cls(scenario, scenario.start)

    @property
    def facts(self) -> frozenset[str]:
        return self.state | self.scenario.fixed_facts

    def after(self, actions: Sequence[str]) -> "World":
        """Raises InputError where the robot cannot do them."""
        return self._replace(state=self.scenario.walk(actions, self.state, to_goal=False)[-1])

    def changed(self, *changes: Change) -> "World":
        world = self
        for change in changes:
            scenario = change.applied_to(world.scenario, world.state)
            world = World(scenario, scenario.start, change.goal or world.goal)
        return world

    def changes_from(self, older: "World") -> list[Change]:
        """One for each piece of news that is new, after one for the rest. The last has the goal.

        Those before it have none, since a world halfway may have no way to the goal.
        """
        facts = set(self.facts)
        known = older.scenario.prior.features
        changes: list[Change] = []
        for news in reversed(self.scenario.features):
            if not news.is_news or news.name in known:
                continue
            added = set()
            dropped = set()
            for edit in news.unaware:  # each gives back the world as it was
                if edit.kind == "set_value":
                    dropped.add(value_text(edit.subject, edit.value or 0.0))
                    added |= {it for it in facts if subject_of(it) == text_of(edit.subject)}
                else:
                    (added if edit.kind == "drop_fact" else dropped).add(text_of(edit.subject))
            facts = facts - added | dropped
            changes.insert(
                0, Change(sorted(added), sorted(dropped), "", news.description, news.name)
            )
        if facts != older.facts or not changes:
            changes.insert(0, Change(sorted(facts - older.facts), sorted(older.facts - facts)))
        *earlier, last = changes
        earlier = [it._replace(goal=self.goal and NO_GOAL) for it in earlier]
        return [*earlier, last._replace(goal=self.goal)]


def subject_of(fact: str) -> str:
    """A fact itself, or the term that a value is of. It must be spelt as a state spells it."""
    return fact[3 : fact.index(")") + 1] if fact.startswith("(= ") else fact
