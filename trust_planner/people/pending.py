"""A message on its way into the store, and what it may have to ask of its scenario."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Protocol

from trust_planner.belief.learning import BeliefSettings
from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.people.event_log import Change
from trust_planner.people.messages import Feedback, Observation
from trust_planner.scenario.legs import Stop
from trust_planner.world.route import PlannedRoute, ScenarioRef, State, Transition
from trust_planner.world.scenario_cache import StepLikelihoods

MAX_HOURS_AHEAD = 24


class ScenarioSource(Protocol):
    """What only a scenario knows. Any method may raise `WorkPendingError`."""

    def settings(self, scenario: str, ref: ScenarioRef | None, feature: str) -> BeliefSettings:
        """Of the named scenario, or else of the ref, or else of one that has the feature."""

    def renewed(self, route: PlannedRoute) -> ScenarioRef:
        """The ref of today for a route whose own has an old key."""

    def likelihoods(self, ref: ScenarioRef, state: State, stop: Stop | None) -> StepLikelihoods:
        """On the way to that stop, or else to the scenario's goal."""

    def transition(self, ref: ScenarioRef, state: State, action: str) -> Transition: ...


class WorkPendingError(Exception):
    """Another process is working something out: try the message again once that is done."""

    def __init__(self, work: Future[Any]) -> None:
        self.work = work


@dataclass(frozen=True, eq=False)
class PendingMessage:
    """A checked message, and when it came."""

    message: Feedback | Observation
    scenarios: ScenarioSource
    reading: int
    """The clock of its stamp, when it arrived."""
    arrived: float
    sent: float
    """Both are by `time.monotonic`."""
    time: int = 0
    """Its store time, from when it is first taken."""
    guessed: bool = False
    """It stands in for a step that was never reported."""
    world: PlannedRoute | None = None
    """Where it happened, as a route without steps, if its sender says so."""
    on_outcome: Callable[[list[Change], TrustPlannerError | None], None] | None = None
    """For its sender, who waits until it is stored or refused."""

    @classmethod
    def of(
        cls,
        message: Feedback | Observation,
        scenarios: ScenarioSource,
        reading: int = 0,
        delay: float = 0.0,
    ) -> "PendingMessage":
        """One that arrives now, `delay` seconds after it was sent. Raises InputError."""
        reading = reading or time.time_ns()
        now = time.monotonic()
        if not 0 <= message.stamp <= reading + MAX_HOURS_AHEAD * 3600 * 10**9:
            wrong = f"before 1970 or more than {MAX_HOURS_AHEAD} hours ahead"
            raise InputError(f"a stamp is {wrong}. Set the clocks.")
        return PendingMessage(message.checked(), scenarios, reading, now, now - delay)
