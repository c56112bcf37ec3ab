"""How an executor behaves, as far as its user can choose."""

from collections.abc import Sequence
from dataclasses import dataclass

from trust_planner.errors import InputError
from trust_planner.scenario.scenario import Scenario


@dataclass(frozen=True, kw_only=True)
class Rules:
    speak: bool = True
    max_retries: int = 3
    """Failures in a row."""
    max_replans: int = 50
    """In one errand."""
    retry_wait: float = 2.0
    """Seconds between a step's failure and another try of it."""
    patience: float = 300.0
    """The longest wait for facts to lapse where there is no other way, or for the planner."""
    outwaits_planner: bool = False
    """It waits for the planner however long that takes, and keeps its errands."""
    study: Sequence[str] | None = None
    """The actions of a saved plan, to play with pauses and without reasons or new plans."""


def strategy_of(strategy: str, speaks: bool) -> str:
    """A spoken plan counts on its words, so a robot that says none takes the paper's."""
    return "active" if strategy == "spoken" and not speaks else strategy


def check_saved_plan(scenario: Scenario, actions: Sequence[str], source: str) -> None:
    try:
        states = scenario.walk(actions)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    for number, state in enumerate(states[:-1], 1):
        if scenario.is_goal(state):
            raise InputError(f"{source}: the goal is reached before step {number}. End it there.")
