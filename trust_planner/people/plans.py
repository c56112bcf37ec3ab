"""A plan that has been handed out, and how far the robot has come in it."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple

State = frozenset[str]
AT_GOAL = "it reached its goal"


@dataclass(frozen=True)
class World:
    """How to make a plan's scenario again: its file, and what requests have changed in it."""

    path: str
    problem: str = ""
    goal: str = ""
    add_facts: tuple[str, ...] = ()
    drop_facts: tuple[str, ...] = ()
    key: str = ""
    """The scenario's own key, where it was handed over in Python and may differ from its file."""


class Move(NamedTuple):
    """One action, and what it changed."""

    action: str
    added: tuple[str, ...]
    removed: tuple[str, ...]
    reaches_goal: bool

    def applied_to(self, state: State) -> State:
        return state.difference(self.removed).union(self.added)


@dataclass(frozen=True, eq=False)
class Course:
    """Where a plan starts, and what it means to do."""

    scenario: str
    world: World
    start: State
    moves: tuple[Move, ...]

    @cached_property
    def text(self) -> str:
        return json.dumps([self.scenario, asdict(self.world), sorted(self.start), self.moves])

    @classmethod
    def from_text(cls, text: str) -> "Course":
        scenario, world, start, moves = json.loads(text)
        world |= {name: tuple(world[name]) for name in ("add_facts", "drop_facts")}
        return cls(scenario, World(**world), frozenset(start), moves_from(moves))


@dataclass(frozen=True, eq=False)
class FollowedPlan:
    id: str
    person: str
    course: Course
    done: tuple[Move, ...] = ()
    stamps: tuple[int, ...] = (0,)
    """A time before which no step can lie, then that of each step done. They never fall."""
    closed: str = ""
    """Why it takes no more steps."""
    guessed: tuple[int, ...] = ()
    """The steps that were never reported, and count as done as planned."""

    @property
    def phase(self) -> str:
        if self.closed or not self.done:
            return "closed" if self.closed else "waiting"
        return "done" if self.done == self.course.moves else "started"

    @cached_property
    def state(self) -> State:
        return _after(self.course.start, self.done)

    @cached_property
    def on_course(self) -> bool:
        """Whether the robot stands where the plan meant it to after this many steps."""
        meant = self.course.moves[: len(self.done)]
        return self.done == meant or self.state == _after(self.course.start, meant)

    def site(self, step: int) -> tuple[State, str] | None:
        """The state before a step and its action: as done, or else as planned."""
        if step <= len(self.done):
            return _after(self.course.start, self.done[: step - 1]), self.done[step - 1].action
        if step > len(self.course.moves):
            return None
        before = self.done if step == len(self.done) + 1 else self.course.moves[: step - 1]
        return _after(self.course.start, before), self.course.moves[step - 1].action

    def advanced(self, move: Move, stamp: int, guessed: bool) -> "FollowedPlan":
        return replace(
            self,
            done=(*self.done, move),
            stamps=(*self.stamps, max(stamp, self.stamps[-1])),
            closed=self.closed or (AT_GOAL if move.reaches_goal else ""),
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


def moves_from(rows: list[Any]) -> tuple[Move, ...]:
    """Moves as JSON gives them back."""
    return tuple(Move(action, tuple(on), tuple(off), goal) for action, on, off, goal in rows)


def _after(start: State, moves: tuple[Move, ...]) -> State:
    return reduce(lambda state, move: move.applied_to(state), moves, start)
