"""The world as a robot holds it, and the changes that lead from one world to the next."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from trust_planner.errors import InputError
from trust_planner.scenario.errand_kinds import ErrandObject
from trust_planner.scenario.features import MAX_FEATURES
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.news import MAX_NEWS, News, is_news, news_in, scenario_with
from trust_planner.world.route import ScenarioRef, State

CACHED_SCENARIOS = 64


@dataclass(frozen=True)
class WorldChange:
    add_facts: tuple[str, ...] = ()
    drop_facts: tuple[str, ...] = ()
    goal: str = ""
    """Empty: as before."""
    news: str = ""
    """A sentence that tells of the changed facts, if not everyone sees them change."""
    news_name: str = ""

    @property
    def has_facts(self) -> bool:
        return bool(self.add_facts or self.drop_facts)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "WorldChange":
        change = cls(**data)
        return replace(
            change, add_facts=tuple(change.add_facts), drop_facts=tuple(change.drop_facts)
        )


@dataclass(frozen=True)
class World:
    """Plain data, with the fields of World.msg.

    It is relative to `base`, the scenario as its files have it, which its methods are given.
    """

    state: State
    add_facts: tuple[str, ...] = ()
    drop_facts: tuple[str, ...] = ()
    goal: str = ""
    news: tuple[News, ...] = ()
    problem: str = ""
    objects: tuple[ErrandObject, ...] = ()
    """Those that errands have brought."""

    @classmethod
    def from_ref(cls, ref: ScenarioRef, state: State) -> "World":
        return cls(
            state, ref.add_facts, ref.drop_facts, ref.goal, ref.news, ref.problem, ref.objects
        )

    def ref(self, path: str) -> ScenarioRef:
        """All but the state, as the store holds it for a plan."""
        return ScenarioRef(
            path,
            self.problem,
            self.goal,
            self.add_facts,
            self.drop_facts,
            news=self.news,
            objects=self.objects,
        )

    def scenario(self, base: Scenario) -> Scenario:
        """With these static facts, this goal and this news. Its start is still the problem's."""
        return changed_scenario(base, self.ref(""))

    def facts(self, base: Scenario) -> frozenset[str]:
        return self.state | self.scenario(base).fixed_facts

    def after(self, base: Scenario, action: str) -> "World":
        """Raises InputError if the robot cannot do the action here."""
        return replace(self, state=self.scenario(base).apply(self.state, action))

    def changed(self, base: Scenario, change: WorldChange) -> "World":
        if not (change.goal or change.has_facts):
            return self
        scenario = self.scenario(base).changed(self.state, change.goal)
        # Where there is no room for another feature, the change counts as seen by all.
        if change.news and len(scenario.features) < MAX_FEATURES:
            scenario = scenario.with_news(
                change.news, change.add_facts, change.drop_facts, change.news_name
            )
        elif change.has_facts:
            scenario = scenario.changed(None, "", change.add_facts, change.drop_facts)
        original = changed_scenario(base, ScenarioRef("", self.problem)).fixed_facts
        return World(
            state=scenario.start,
            add_facts=tuple(sorted(scenario.fixed_facts - original)),
            drop_facts=tuple(sorted(original - scenario.fixed_facts)),
            goal=change.goal or self.goal,
            news=news_in(scenario),
            problem=self.problem,
            objects=self.objects,
        )

    def without(self, objects: Set[str]) -> "World":
        """These brought objects leave, with every fact, piece of news and goal that names one."""

        def kept(texts: Sequence[str]) -> tuple[str, ...]:
            return tuple(text for text in texts if objects.isdisjoint(words_in(text)))

        def stays(news: News) -> bool:
            return all(objects.isdisjoint(subject) for _, subject, _ in news.undoing)

        return replace(
            self,
            state=frozenset(kept(list(self.state))),
            add_facts=kept(self.add_facts),
            goal="".join(kept([self.goal])),
            news=tuple(filter(stays, self.news)),
            objects=tuple(brought for brought in self.objects if brought.name not in objects),
        )

    def checked(self, base: Scenario) -> "World":
        """With its state spelt as the planner spells it. Raises InputError unless it fits."""
        names = {news.name for news in self.news if is_news(news.name)}
        if len(names) < len(self.news) or len(names) > MAX_NEWS:
            raise InputError(f"a world has up to {MAX_NEWS} news, each named 'news:...' apart.")
        scenario = self.scenario(base)
        for news in self.news:
            scenario.changed(None, "", news.held_before, news.not_held_before)
        started = scenario.changed(frozenset(), add_facts=self.state)
        if started.fixed_facts != scenario.fixed_facts:
            fact = min(started.fixed_facts - scenario.fixed_facts)
            raise InputError(f"{fact} is in the world's state, but no action changes it.")
        return replace(self, state=started.start)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"state": sorted(self.state)}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "World":
        return cls(
            state=frozenset(data["state"]),
            add_facts=tuple(data["add_facts"]),
            drop_facts=tuple(data["drop_facts"]),
            goal=data["goal"],
            news=tuple(map(News.from_json, data["news"])),
            problem=data["problem"],
            objects=tuple(ErrandObject(*row) for row in data["objects"]),
        )


@lru_cache(CACHED_SCENARIOS)
def changed_scenario(base: Scenario, ref: ScenarioRef) -> Scenario:
    scenario = base.with_problem(ref.problem) if ref.problem else base
    scenario = scenario.with_objects(ref.objects)
    if ref.goal or ref.add_facts or ref.drop_facts:
        scenario = scenario.changed(None, ref.goal, ref.add_facts, ref.drop_facts)
    return scenario_with(scenario, ref.news) if ref.news else scenario


def words_in(pddl: str) -> set[str]:
    return set(re.findall(r"[^\s()]+", pddl))


def fact_change(add_facts: Sequence[str], drop_facts: Sequence[str], news: str = "") -> WorldChange:
    """From the lists and the free text that a message or a file has."""
    return WorldChange(tuple(add_facts), tuple(drop_facts), news=" ".join(news.split()))
