"""A plan as plain data, which can be followed without its scenario."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from trust_planner.scenario.errand_kinds import ErrandObject
from trust_planner.scenario.legs import Stop, stops_of
from trust_planner.scenario.site import Site
from trust_planner.world.news import News

State = frozenset[str]


@dataclass(frozen=True)
class ScenarioRef:
    """How to make a plan's scenario again: its file, and what requests have changed in it."""

    path: str
    problem: str = ""
    goal: str = ""
    add_facts: tuple[str, ...] = ()
    drop_facts: tuple[str, ...] = ()
    key: str = ""
    """The scenario's own key, where it was handed over in Python and may differ from its file."""
    news: tuple[News, ...] = ()
    """Those of the changes that not everyone has seen."""
    objects: tuple[ErrandObject, ...] = ()

    @property
    def has_old_key(self) -> bool:
        """Format 1's keys were made another way, and match no scenario."""
        return len(self.key) == 64

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "ScenarioRef":
        return replace(
            cls(**data),
            add_facts=tuple(data["add_facts"]),
            drop_facts=tuple(data["drop_facts"]),
            news=tuple(map(News.from_json, data.get("news", ()))),
            objects=tuple(ErrandObject(*row) for row in data.get("objects", ())),
        )


class Transition(NamedTuple):
    """One action, and what it changed."""

    action: str
    added: tuple[str, ...]
    removed: tuple[str, ...]
    reaches_goal: bool

    def applied_to(self, state: State) -> State:
        return state.difference(self.removed).union(self.added)


@dataclass(frozen=True, eq=False)
class PlannedRoute:
    """Where a plan starts, and what it means to do."""

    scenario: str
    ref: ScenarioRef
    start: State
    transitions: tuple[Transition, ...]
    people: tuple[str, ...] | None = None
    """Whom it is for, unless that is its person alone."""
    strategy: str = "given"
    cost: float | None = None
    is_errand: bool = False
    """A robot gave its whole world for it, so it is that robot's, whoever was watching."""
    site: Site | None = None
    """Where the plan was made leg by leg. Its steps are then watched in that way too."""

    @cached_property
    def stops(self) -> list[Stop]:
        """By planned step, where its leg ends. Empty for a step that is not a move."""
        actions = [transition.action for transition in self.transitions]
        states = list(accumulate(self.transitions, _applied, initial=self.start))
        return stops_of(self.site or Site(), actions, states)

    @cached_property
    def text(self) -> str:
        """As the store holds it."""
        route = self.scenario, asdict(self.ref), sorted(self.start), self.transitions
        site = self.site.to_json() if self.site else None
        return json.dumps([*route, self.people, self.strategy, self.cost, self.is_errand, site])

    @classmethod
    def from_text(cls, text: str) -> "PlannedRoute":
        scenario, ref, start, transitions, *later_fields = json.loads(text)
        # Format 1 ends at the transitions, and format 2 at the cost.
        defaults = [None, "given", None, False, None]
        people, strategy, cost, is_errand, site = later_fields + defaults[len(later_fields) :]
        return cls(
            scenario=scenario,
            ref=ScenarioRef.from_json(ref),
            start=frozenset(start),
            transitions=transitions_from(transitions),
            people=None if people is None else tuple(people),
            strategy=strategy,
            cost=cost,
            is_errand=is_errand,
            site=Site.from_json(site) if site else None,
        )


def _applied(state: State, transition: Transition) -> State:
    return transition.applied_to(state)


def transitions_from(rows: list[Any]) -> tuple[Transition, ...]:
    """As JSON gives them back."""
    return tuple(
        Transition(action, tuple(added), tuple(removed), reaches_goal)
        for action, added, removed, reaches_goal in rows
    )
