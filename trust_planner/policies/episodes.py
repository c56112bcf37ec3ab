"""One episode of an environment: playing it step by step, and the record of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.policies.failures import (
    CRASH_KEYS,
    GOAL_KEYS,
    Ending,
    FailureRule,
    StepResults,
    guess_ending,
)
from trust_planner.policies.model import Array
from trust_planner.policies.sources.environment import Environment
from trust_planner.policies.spaces import ActionSpace, ObservationLayout

MAX_EPISODE_STEPS = 5_000
"""An episode that the environment has not ended by then is cut off."""
_STEPS_PER_REPORT = 64

Act = Callable[[Array], Any]
"""From an observation, as a row, to an action."""


@dataclass(frozen=True, eq=False)
class Simulation:
    """An environment, with all that is needed to play and judge its episodes."""

    environment: Environment
    layout: ObservationLayout
    actions: ActionSpace
    rules: tuple[FailureRule, ...]
    """Empty where failures must be guessed."""

    @cached_property
    def info_keys(self) -> tuple[str, ...]:
        """Those that the judging looks at."""
        if not self.rules:
            return (*CRASH_KEYS, *GOAL_KEYS)
        return tuple(dict.fromkeys(key for rule in self.rules for key, _ in rule.info))


class Trajectory(NamedTuple):
    """A row for each step. Its observation is the one before its action."""

    observations: Array
    actions: Array
    rewards: Array


@dataclass(frozen=True, eq=False)
class Episode:
    seed: int
    length: int
    total: float
    """Its return."""
    terminated: bool
    """False if it was cut off."""
    failures: Mapping[str, int]
    """For each kind that the rules found, the first step with it."""
    ending: Ending | None
    """Only where there are no rules."""
    info_keys: frozenset[str]
    """Those of its last `info`, and any of the rules' that an earlier one had."""
    trajectory: Trajectory | None
    """Where there are many episodes, not every one is kept."""

    @property
    def steps(self) -> Trajectory:
        assert self.trajectory is not None
        return self.trajectory


class EpisodeRecorder:
    """Steps an environment to the end of an episode. `row` is the observation to act on."""

    def __init__(self, simulation: Simulation, env: Any, seed: int, row: Array) -> None:
        self.row = row
        self._simulation = simulation
        self._env = env
        self._seed = seed
        self._earlier: Episode | None = None
        self._first_step = 0
        self._rows = [row]
        self._actions: list[Any] = []
        self._rewards: list[float] = []
        self._infos: list[Mapping[str, Any]] = []
        self._terminated = False
        self._last_keys: frozenset[str] = frozenset()

    @classmethod
    def from_start(cls, simulation: Simulation, env: Any, seed: int) -> "EpisodeRecorder":
        try:
            row = simulation.layout.row(env.reset(seed=seed)[0])
        except Exception as error:  # an environment may raise anything
            raise simulation.environment.failure(
                error, f"as it was reset with seed {seed}"
            ) from None
        return cls(simulation, env, seed, row)

    @classmethod
    def from_step(
        cls, simulation: Simulation, env: Any, earlier: Episode, step: int
    ) -> "EpisodeRecorder":
        """`env` stands where the earlier episode did before that step."""
        recorder = cls(simulation, env, earlier.seed, earlier.steps.observations[step])
        recorder._earlier = earlier
        recorder._first_step = step
        return recorder

    @property
    def length(self) -> int:
        return self._first_step + len(self._actions)

    def step(self, action: Any) -> bool:
        """Whether that ended the episode."""
        simulation = self._simulation
        try:
            native = simulation.actions.native(action)
            observation, reward, terminated, truncated, info = self._env.step(native)
            self.row = simulation.layout.row(observation)
            self._rewards.append(float(reward))
        except Exception as error:  # an environment may raise anything
            when = f"at step {self.length} from seed {self._seed}"
            raise simulation.environment.failure(error, when) from None
        self._rows.append(self.row)
        self._actions.append(action)
        self._infos.append({key: info[key] for key in simulation.info_keys if key in info})
        if not (terminated or truncated or self.length >= MAX_EPISODE_STEPS):
            return False
        self._terminated = bool(terminated)
        self._last_keys = frozenset(map(str, info))
        return True

    def play(self, act: Act, deadline: Deadline, doing: str) -> Episode:
        while not self.step(act(self.row)):
            if self.length % _STEPS_PER_REPORT == 0 or deadline.left < 0:
                deadline.check(doing)
        return self.episode()

    def episode(self) -> Episode:
        """Call it after the last step."""
        rows = np.array(self._rows)
        rewards = np.array(self._rewards)
        if not np.isfinite(rewards).all():
            name = self._simulation.environment.name
            raise InputError(f"'{name}' gave a reward that is not finite, from seed {self._seed}.")
        trajectory = Trajectory(rows[:-1], np.array(self._actions), rewards)
        failures = {}
        if self._earlier:
            start = self._first_step
            pairs = zip(self._earlier.steps, trajectory, strict=True)
            trajectory = Trajectory(*(np.concatenate([old[:start], new]) for old, new in pairs))
            failures = {kind: step for kind, step in self._earlier.failures.items() if step < start}
        total = float(trajectory.rewards.sum())
        results = StepResults(rows[1:], rewards, self._infos, self._terminated, total)
        rules = self._simulation.rules
        for rule in rules:
            found = rule.first_step(results)
            if found is not None:
                step = self._first_step + found
                failures[rule.kind] = min(step, failures.get(rule.kind, step))
        return Episode(
            seed=self._seed,
            length=self.length,
            total=total,
            terminated=self._terminated,
            failures=failures,
            ending=None if rules else guess_ending(results, trajectory.rewards),
            info_keys=self._last_keys.union(*self._infos),
            trajectory=trajectory,
        )


class TrajectoryBudget:
    """Bounds the memory of many episodes. Past it, only unusual ones keep their trajectories."""

    _MAX_STEPS = 1_000_000
    _MAX_BYTES = 2**29
    _KEPT_OF_EACH_OUTCOME = 8

    def __init__(self) -> None:
        self._steps = 0
        self._bytes = 0
        self._lowest_total = np.inf
        self._outcome_counts: dict[object, int] = {}

    def admit(self, episode: Episode) -> Episode:
        if episode.trajectory is None:
            return episode
        outcome = episode.ending, frozenset(episode.failures)
        self._outcome_counts[outcome] = self._outcome_counts.get(outcome, 0) + 1
        is_unusual = (
            self._outcome_counts[outcome] <= self._KEPT_OF_EACH_OUTCOME
            or episode.total < self._lowest_total
        )
        self._lowest_total = min(self._lowest_total, episode.total)
        if not is_unusual and (self._steps > self._MAX_STEPS or self._bytes > self._MAX_BYTES):
            return replace(episode, trajectory=None)
        self._steps += episode.length
        self._bytes += episode.trajectory.observations.nbytes
        return episode
