"""A plan that has been handed out, and how far the robot has come in it."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple

from trust_planner.people.news import News

State = frozenset[str]
AT_GOAL = "it reached its goal"
ONLY_A_WORLD = "it only holds a world"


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

    @property
    def has_old_key(self) -> bool:
        """Format 1's keys were made another way, and match no scenario."""
        return len(self.key) == 64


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

    @cached_property
    def text(self) -> str:
        route = self.scenario, asdict(self.ref), sorted(self.start), self.transitions
        return json.dumps([*route, self.people, self.strategy, self.cost, self.is_errand])

    @classmethod
    def from_text(cls, text: str) -> "PlannedRoute":
        scenario, ref, start, transitions, *more = json.loads(text)
        people, *choice = more or [None]  # format 1 has no more
        ref |= {name: tuple(ref[name]) for name in ("add_facts", "drop_facts")}
        ref["news"] = tuple(map(News.from_json, ref.get("news", ())))
        route = scenario, ScenarioRef(**ref), frozenset(start), transitions_from(transitions)
        return cls(*route, None if people is None else tuple(people), *choice)


@dataclass(frozen=True, eq=False)
class FollowedPlan:
    id: str
    person: str
    route: PlannedRoute
    done: tuple[Transition, ...] = ()
    stamps: tuple[int, ...] = (0,)
    """A time before which no step can lie, then that of each step done. They never fall."""
    closed: str = ""
    """Why it takes no more steps."""
    guessed: tuple[int, ...] = ()
    """The steps that were never reported, and count as done as planned."""

    @property
    def people(self) -> tuple[str, ...]:
        return (self.person,) if self.route.people is None else self.route.people

    @property
    def phase(self) -> str:
        if self.closed or not self.done:
            return "closed" if self.closed else "waiting"
        return "done" if self.done == self.route.transitions else "started"

    @cached_property
    def state(self) -> State:
        return _after(self.route.start, self.done)

    @cached_property
    def on_route(self) -> bool:
        """Whether the robot stands where the plan meant it to after this many steps."""
        meant = self.route.transitions[: len(self.done)]
        return self.done == meant or self.state == _after(self.route.start, meant)

    def at_step(self, step: int) -> tuple[State, str] | None:
        """The state before a step and its action: as done, or else as planned."""
        if step <= len(self.done):
            return _after(self.route.start, self.done[: step - 1]), self.done[step - 1].action
        if step > len(self.route.transitions):
            return None
        before = self.done if step == len(self.done) + 1 else self.route.transitions[: step - 1]
        return _after(self.route.start, before), self.route.transitions[step - 1].action

    def advanced(self, transition: Transition, stamp: int, guessed: bool) -> "FollowedPlan":
        return replace(
            self,
            done=(*self.done, transition),
            stamps=(*self.stamps, max(stamp, self.stamps[-1])),
            closed=self.closed or (AT_GOAL if transition.reaches_goal else ""),
            guessed=(*self.guessed, len(self.done) + 1) if guessed else self.guessed,
        )

    def before(self, step: int) -> "FollowedPlan":
        """As it stood before that step was done."""
        return replace(
            self,
            done=self.done[: step - 1],
            stamps=self.stamps[:step],
            closed="" if self.closed == AT_GOAL else self.closed,
            guessed=tuple(number for number in self.guessed if number < step),
        )


def transitions_from(rows: list[Any]) -> tuple[Transition, ...]:
    """Moves as JSON gives them back."""
    return tuple(Transition(action, tuple(on), tuple(off), goal) for action, on, off, goal in rows)


def _after(start: State, transitions: tuple[Transition, ...]) -> State:
    return reduce(lambda state, transition: transition.applied_to(state), transitions, start)
