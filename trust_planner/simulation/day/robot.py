"""A robot that only takes time: to drive, to wait and to speak. Some of its steps fail."""

import random
from itertools import pairwise

from trust_planner.execution.geometry import Pose2D
from trust_planner.execution.mapping import Drive, Mapping, Motion, Wait
from trust_planner.execution.roles import StepFailedError, StepListener
from trust_planner.execution.situation import StepUnderWay
from trust_planner.scenario.pddl.syntax import atom_of
from trust_planner.simulation.day.clock import SimulatedClock
from trust_planner.simulation.day.spec import DaySpec

CALL_SECONDS = 5.0
"""Of a service or an action that has no duration in the shift file."""
WORDS_A_SECOND = 2.5


class TimedRobot:
    def __init__(self, spec: DaySpec, mapping: Mapping, clock: SimulatedClock) -> None:
        self._spec = spec
        self._mapping = mapping
        self._clock = clock
        self._random = random.Random(f"failures {spec.seed}")

    def perform(self, motion: Motion, step: StepUnderWay, listener: StepListener) -> None:
        name = atom_of(step.action)[0]
        seconds = self._spec.durations.get(name, self._seconds_of(motion))
        chance = self._spec.failures.get(name, 0.0)
        fails = bool(chance) and self._random.random() < chance
        self._clock.until(listener.on_tick, seconds)
        if fails:
            error = StepFailedError("the simulation has drawn a failure.")
            listener.on_failure(error)
            raise error

    def speak(self, text: str) -> bool:
        self._clock.until(lambda: False, len(text.split()) / WORDS_A_SECOND)
        return True

    def take_control(self, place: str) -> bool:
        return True

    def check_control(self) -> None:
        """Nobody else drives it."""

    def pose(self) -> Pose2D | None:
        return None

    def return_to(self, place: str) -> None:
        """It never leaves its places."""

    def _seconds_of(self, motion: Motion) -> float:
        does = motion.does
        if isinstance(does, Wait):
            return does.seconds
        if not (isinstance(does, Drive) and does.origin):
            return CALL_SECONDS
        points = [self._mapping.places[does.origin], *self._mapping.path(does.origin, does.to)]
        return sum(start.distance(end) for start, end in pairwise(points)) / self._spec.speed
