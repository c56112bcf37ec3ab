"""All that an answer is computed from: the present, what is left of the plan, and the past."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

from trust_planner.errors import BusyError, InputError
from trust_planner.questions.foils import Foil, FoilRequest
from trust_planner.scenario.grounding.stepping import State
from trust_planner.scenario.scenario import Scenario

Matches = Callable[[str], bool]
"""Whether a ground action is one of those that are asked about."""


@dataclass(frozen=True, kw_only=True)
class Course:
    """Steps that lead to the goal, in the world in which they do."""

    scenario: Scenario
    start: State
    actions: tuple[str, ...]
    search: Callable[[FoilRequest], Foil]
    strategy: str = "given"
    goal: str = ""
    """As PDDL, where it is not that of the scenario's files."""

    def check(self) -> None:
        """Raises InputError unless the steps work, and reach the goal."""
        _ = self._walk

    @property
    def states(self) -> list[State]:
        return self._walk[0]

    @property
    def costs(self) -> list[float]:
        return self._walk[1]

    def after(self, steps: int) -> "Course":
        if not steps:
            return self
        return replace(self, start=self.states[steps], actions=self.actions[steps:])

    def index_of(self, matches: Matches) -> int | None:
        return next((index for index, step in enumerate(self.actions) if matches(step)), None)

    @cached_property
    def _walk(self) -> tuple[list[State], list[float]]:
        return self.scenario.priced_walk(self.actions, self.start)


class Period(NamedTuple):
    name: str = "ever"
    since: float = -math.inf
    until: float = math.inf


class DoneStep(NamedTuple):
    action: str
    number: int
    """By which its history knows it."""
    time: float | None = None
    """When it ended, in seconds since 1970."""
    seconds: float | None = None


class PastPlan(NamedTuple):
    course: Course
    done: int
    """How many of its steps were."""


class Trouble(NamedTuple):
    kind: Literal["failed", "wait", "news", "gave_up"]
    time: float
    seconds: float = 0.0
    action: str = ""
    cause: str = ""
    """A wait's, as in `Wait`."""
    news: str = ""
    news_name: str = ""
    names: tuple[str, ...] = ()
    """The objects in the goal that was given up, or in the facts that changed."""


class History(Protocol):
    """Each list has the newest first."""

    def steps(self, matches: Matches, period: Period, most: int) -> list[DoneStep]: ...

    def count(self, matches: Matches, period: Period) -> int: ...

    def count_errands(self, period: Period) -> int:
        """Those that were done."""

    def troubles(self, period: Period) -> list[Trouble]: ...

    def seconds_until(self, step: DoneStep) -> float | None:
        """From when the robot set out on that step's errand."""

    def usual_seconds(self, action: str, or_similar: bool) -> float | None:
        """How long that step has lately taken; or else, if wanted, steps like it."""

    def plan_until(self, step: DoneStep) -> PastPlan | None:
        """The plan whose last done step it is."""


class Wait(NamedTuple):
    cause: str
    """The catalogue has a sentence `ask_wait_CAUSE`."""
    seconds: float = 0.0
    explanation: str = ""
    """What is in the way, in words that the asker may hear."""
    request: str = ""
    """The help that would get it going."""


class Errand(NamedTuple):
    names: tuple[str, ...]
    """The objects in its goal."""
    status: str
    turn: str = ""
    """For one that is queued, why it waits, in words that the asker may hear."""


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    scenario: Scenario
    state: State
    course: Course | None
    """What is left of the plan, with the step under way. None if the robot has none."""
    history: History
    search: Callable[[FoilRequest], Foil]
    """In the world of now."""
    errands: Sequence[Errand] = ()
    """The open ones and the last that have ended, oldest first."""
    wait: Wait | None = None
    step_seconds: float = 0.0
    """How long the step under way has lasted."""
    now: float | None = None
    """In seconds since 1970. None where the history has no times."""


class PlanHistory:
    """The past of a robot that has done some steps of one plan, at no known time."""

    def __init__(self, course: Course, done: Sequence[str], is_real: bool = False) -> None:
        """Of a real robot, the steps do not tell what has gone wrong."""
        self._course = course
        self._done = tuple(done)
        self._steps = [DoneStep(step, number) for number, step in enumerate(done, 1)]
        self._is_real = is_real

    def steps(self, matches: Matches, period: Period, most: int) -> list[DoneStep]:
        if period.name == "yesterday":
            return []
        return [step for step in reversed(self._steps) if matches(step.action)][:most]

    def count(self, matches: Matches, period: Period) -> int:
        return len(self.steps(matches, period, len(self._steps)))

    def count_errands(self, period: Period) -> int:
        return int(self.count(bool, period) == len(self._course.actions))

    def troubles(self, period: Period) -> list[Trouble]:
        if self._is_real:
            raise BusyError("only the executor knows what has gone wrong.")
        return []

    def seconds_until(self, step: DoneStep) -> float | None:
        return None

    def usual_seconds(self, action: str, or_similar: bool) -> float | None:
        return None

    def plan_until(self, step: DoneStep) -> PastPlan | None:
        is_as_planned = self._done[: step.number] == self._course.actions[: step.number]
        return PastPlan(self._course, step.number) if is_as_planned else None


def snapshot_of_plan(course: Course, after_step: int = 0) -> Snapshot:
    """Of a robot that has done so many steps as planned."""
    if not 0 <= after_step <= len(course.actions):
        count = len(course.actions)
        raise InputError(
            f"after_step must be from 0 to the plan's {count} steps, not {after_step}."
        )
    rest = course.after(after_step)
    return Snapshot(
        scenario=course.scenario,
        state=rest.start,
        course=rest if rest.actions else None,
        history=PlanHistory(course, course.actions[:after_step]),
        search=course.search,
    )
