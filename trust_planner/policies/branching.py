"""Branching rollouts: go back to a state of an episode, act otherwise, and play to the end."""

import copy
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import TrustPlannerError
from trust_planner.policies.agent import Agent
from trust_planner.policies.episodes import Act, Episode, EpisodeRecorder
from trust_planner.policies.model import Array
from trust_planner.policies.rollouts import Rollouts

NUDGE = 0.01
"""The spread of a nudge: of half an action's range, or of an observation's own spread."""
_MAX_ALTERNATIVES = 6
_STEPS_PER_CHECK = 64
_DOING = "trying other actions"


class NotRepeatableError(TrustPlannerError):
    """The same seed and the same actions led elsewhere."""


@dataclass(frozen=True, eq=False)
class Intervention:
    """What is done in the policy's place, and for how many steps. Then the policy goes on."""

    act: Act
    steps: int
    action: Any = None
    """Where it is the same at each step."""


@dataclass(frozen=True, eq=False)
class Counterfactual:
    """A state, something else that could have been done there, and what would have come of it."""

    state: int
    intervention: Intervention
    episode: Episode
    gain: float


def holding(action: Any, steps: int) -> Intervention:
    return Intervention(lambda _: action, steps, action)


@contextmanager
def branching(rollouts: Rollouts, agent: Agent, deadline: Deadline) -> Iterator["Brancher"]:
    with rollouts.simulation.environment.opened() as env:
        yield Brancher(env, rollouts, agent, deadline)


class Brancher:
    def __init__(self, env: Any, rollouts: Rollouts, agent: Agent, deadline: Deadline) -> None:
        self.rollouts = rollouts
        self.agent = agent
        self.deadline = deadline
        self._env = env
        self._saved_state = -1
        self._saved_env: Any = None
        self._copy_seconds: float | None = None
        length = float(np.median(np.diff(rollouts.starts)))
        self.durations = tuple(steps for steps in (1, 4, 16) if steps <= max(1, length / 3))
        """For how many steps another action is tried. In a long episode one changes little."""

    def branch(
        self, state: int, intervention: Intervention | None, variation: int | None = None
    ) -> Episode:
        """In a `variation`, the environment has other luck from the state on, and each step gets
        a small random nudge. Two branches of one variation share their luck and their nudges."""
        rollouts = self.rollouts
        env = self._restored(state)
        policy_act = self.agent.actor(rollouts.history(state))
        step = rollouts.locate(state)[1]
        earlier = rollouts.episode_of(state)
        recorder = EpisodeRecorder.from_step(rollouts.simulation, env, earlier, step)

        def act(row: Array) -> Any:
            action = policy_act(row)  # even if it is overruled, since it may have a memory
            if intervention and recorder.length < step + intervention.steps:
                return intervention.act(row)
            return action

        if variation is None:
            return recorder.play(act, self.deadline, _DOING)
        # In place, since parts of an environment may share the generator.
        generator = env.unwrapped.np_random.bit_generator
        generator.state = type(generator)([state, variation]).state
        nudged_act = self._nudged(act, np.random.default_rng([variation, state]))
        return recorder.play(nudged_act, self.deadline, _DOING)

    def alternatives(self, state: int) -> list[Any]:
        """The other choices; or for a vector its middle, and each value at either end."""
        taken = self.rollouts.actions[state]
        options: list[Any] = [
            action for action in range(self.agent.actions.count) if action != taken
        ]
        if not self.agent.actions.count:
            lows, highs = self._action_range
            axes = np.eye(len(taken), dtype=np.bool_)
            ends = [np.where(axis, end, taken) for axis in axes for end in (lows, highs)]
            options = [
                option
                for option in ((lows + highs) / 2, *ends)
                if (np.abs(option - taken) > 0.1 * (highs - lows)).any()
            ]
        kept = np.random.default_rng(state).permutation(len(options))[:_MAX_ALTERNATIVES]
        return [options[index] for index in sorted(kept)]

    def smallest_change(self, state: int, rng: np.random.Generator) -> Intervention:
        """For one step: a nudge to a continuous action, or else another action at random."""
        taken = self.rollouts.actions[state]
        if self._has_continuous_actions:
            return holding(self._nudged_action(taken, rng), 1)
        options = self.alternatives(state) or [taken]
        return holding(options[rng.integers(len(options))], 1)

    @cached_property
    def _has_continuous_actions(self) -> bool:
        return not self.agent.actions.count and self.agent.actions.space.dtype.kind == "f"

    @cached_property
    def _action_range(self) -> tuple[Array, Array]:
        space = self.agent.actions
        if space.is_bounded:
            return space.lows, space.highs
        return self.rollouts.actions.min(axis=0), self.rollouts.actions.max(axis=0)

    @cached_property
    def _observation_spread(self) -> Array:
        """0 for a value that only names something."""
        sample = self.rollouts.observations[:: 1 + self.rollouts.observations.size // 1_000_000]
        return np.asarray(
            sample.std(axis=0) * self.agent.layout.is_quantity().reshape(sample.shape[1:])
        )

    def _nudged_action(self, action: Array, rng: np.random.Generator) -> Array:
        lows, highs = self._action_range
        nudge = NUDGE * (highs - lows) / 2 * rng.standard_normal(len(lows))
        return np.asarray(np.minimum(np.maximum(action + nudge, lows), highs))

    def _nudged(self, act: Act, rng: np.random.Generator) -> Act:
        """A choice cannot be changed a little, so there the observation is nudged."""
        if self._has_continuous_actions:
            return lambda row: self._nudged_action(act(row), rng)
        if self.rollouts.observations.dtype.kind != "f":
            return act
        spread = NUDGE * self._observation_spread
        return lambda row: act((row + spread * rng.standard_normal(row.shape)).astype(row.dtype))

    def _restored(self, state: int) -> Any:
        """The environment in that state: a copy where that is sound and quicker, else a replay."""
        self.deadline.check(_DOING)
        if self._saved_state == state:
            return copy.deepcopy(self._saved_env)
        began = time.perf_counter()
        self._replay(state)
        replay_seconds = time.perf_counter() - began
        if self._copy_seconds is None:
            self._copy_seconds = self._time_a_copy(state)
            self._replay(state)
        if self._copy_seconds < replay_seconds:
            self._saved_state = state
            self._saved_env = copy.deepcopy(self._env)
        return self._env

    def _replay(self, state: int) -> None:
        episode = self.rollouts.episode_of(state)
        recorder = EpisodeRecorder.from_start(self.rollouts.simulation, self._env, episode.seed)
        for action in episode.steps.actions[: self.rollouts.locate(state)[1]]:
            if recorder.step(action):
                raise NotRepeatableError
            if recorder.length % _STEPS_PER_CHECK == 0 or self.deadline.left < 0:
                self.deadline.check(_DOING)
        if not np.array_equal(recorder.row, self.rollouts.observations[state]):
            raise NotRepeatableError

    def _time_a_copy(self, state: int) -> float:
        """Infinity if copies are not sound. That of a physics engine is often a new world, or
        shares the old one, so both the copy and the original must go on as the episode did."""
        rollouts = self.rollouts
        last_state = rollouts.states(rollouts.locate(state)[0])[-1]
        ahead = range(state, min(state + 4, last_state))
        try:
            began = time.perf_counter()
            twin = copy.deepcopy(self._env)
            seconds = time.perf_counter() - began
            for env in (twin, self._env):
                for current in ahead:
                    observation = env.step(self.agent.actions.native(rollouts.actions[current]))[0]
                    row = self.agent.layout.row(observation)
                    if not np.array_equal(row, rollouts.observations[current + 1]):
                        return np.inf
        except Exception:  # whatever a half-copied environment raises
            return np.inf
        return seconds if ahead else np.inf
