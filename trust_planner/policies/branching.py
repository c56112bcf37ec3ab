"""Branching rollouts: go back to a state of an episode, act otherwise, and play to the end."""

import copy
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import TrustPlannerError
from trust_planner.policies.agent import Agent
from trust_planner.policies.explanation import Run
from trust_planner.policies.model import Array
from trust_planner.policies.rollouts import Rollouts, play

_MAX_ALTERNATIVES = 6
_LUCK_SAMPLES = (4, 8, 16, 32)
_STANDARD_ERRORS = 3.0


class NotRepeatableError(TrustPlannerError):
    """The same seed and the same actions led elsewhere."""


@dataclass(frozen=True, eq=False)
class Detour:
    """What is done in the policy's place, and for how many steps. Then the policy goes on."""

    act: Callable[[Array], Any]
    steps: int
    action: Any = None
    """Where it is the same at each step."""


def holding(action: Any, steps: int) -> Detour:
    return Detour(lambda _: action, steps, action)


@contextmanager
def branching(rollouts: Rollouts, agent: Agent, deadline: Deadline) -> Iterator["Brancher"]:
    with rollouts.environment.opened() as env:
        yield Brancher(env, rollouts, agent, deadline)


class Brancher:
    def __init__(self, env: Any, rollouts: Rollouts, agent: Agent, deadline: Deadline) -> None:
        self.rollouts = rollouts
        self.agent = agent
        self.deadline = deadline
        self._env = env
        self._saved: tuple[int, Any] = (-1, None)
        self._copy_seconds: float | None = None
        length = float(np.median(np.diff(rollouts.starts)))
        self.holds = tuple(steps for steps in (1, 4, 16) if steps <= max(1, length / 3))
        """For how many steps another action is tried. In a long episode one changes little."""

    def branch(self, state: int, detour: Detour, luck: int | None = None) -> Run:
        """With `luck`, chance falls otherwise from the state on."""
        rollouts = self.rollouts
        episode, step = self.rollouts.locate(state)
        env = self._restored(state)
        left = detour.steps
        if luck is not None:  # in place, since parts of an environment may share the generator
            generator = env.unwrapped.np_random.bit_generator
            generator.state = type(generator)([state, luck]).state

        policy_act = self.agent.actor(rollouts.history(state))

        def act(row: Array) -> Any:
            nonlocal left
            left -= 1
            if left < 0:
                return policy_act(row)
            if self.agent.memory_size:  # it goes on watching
                policy_act(row)
            return detour.act(row)

        actions = list(rollouts.actions[state - step : state])
        total = rollouts.rewards[state - step : state].sum()
        for taken in play(env, self.agent, act, rollouts.observations[state], step):
            actions.append(taken.action)
            total += taken.reward
            self._check(len(actions))
        return rollouts.run_of(episode, np.array(actions), total, taken)

    def alternatives(self, state: int) -> list[Any]:
        """The other choices; or for a vector its middle, and each value at either end."""
        space = self.agent.actions
        taken = self.rollouts.actions[state]
        options: list[Any] = [action for action in range(space.count) if action != taken]
        if not space.count:
            lows = space.lows
            highs = space.highs
            if not space.is_bounded:
                lows = self.rollouts.actions.min(axis=0)
                highs = self.rollouts.actions.max(axis=0)
            axes = np.eye(len(taken), dtype=np.bool_)
            ends = [np.where(axis, end, taken) for axis in axes for end in (lows, highs)]
            options = [
                option
                for option in ((lows + highs) / 2, *ends)
                if (np.abs(option - taken) > 0.1 * (highs - lows)).any()
            ]
        kept = np.random.default_rng(state).permutation(len(options))[:_MAX_ALTERNATIVES]
        return [options[at] for at in sorted(kept)]

    def holds_up(self, state: int, detour: Detour, least: float) -> bool:
        """Whether the detour gains `least` on average when chance falls otherwise. Among many
        tries one is lucky, and a policy is not to blame for bad luck."""
        own = holding(self.rollouts.actions[state], 1)
        gains = list[float]()
        for count in _LUCK_SAMPLES:
            for luck in range(len(gains), count):
                other, same = (self.branch(state, it, luck).total for it in (detour, own))
                gains.append(other - same)
            mean = np.mean(gains)
            error = np.std(gains, ddof=1) / count**0.5
            is_known = count > _LUCK_SAMPLES[0] or error <= 0.1 * abs(mean) or not error
            if is_known and mean >= max(least, _STANDARD_ERRORS * error):
                return True
            if is_known and mean + error < max(least, 2 * error):
                break
        return False

    def _check(self, step: int = 0) -> None:
        if step % 64 == 0 or self.deadline.left < 0:
            self.deadline.check("trying other actions")

    def _restored(self, state: int) -> Any:
        """The environment in that state: a copy where that is sound and quicker, else a replay."""
        self._check()
        if self._saved[0] == state:
            return copy.deepcopy(self._saved[1])
        began = time.perf_counter()
        self._replay(state)
        seconds = time.perf_counter() - began
        if self._copy_seconds is None:
            self._copy_seconds = self._time_a_copy(state)
            self._replay(state)
        if self._copy_seconds < seconds:
            self._saved = state, copy.deepcopy(self._env)
        return self._env

    def _replay(self, state: int) -> None:
        episode, step = self.rollouts.locate(state)
        observation = self._env.reset(seed=self.rollouts.seed + episode)[0]
        for number, action in enumerate(self.rollouts.actions[state - step : state], 1):
            observation = self._env.step(self.agent.actions.native(action))[0]
            self._check(number)
        if not self._is_at(observation, state):
            raise NotRepeatableError

    def _is_at(self, observation: Any, state: int) -> bool:
        return np.array_equal(self.agent.layout.row(observation), self.rollouts.observations[state])

    def _time_a_copy(self, state: int) -> float:
        """A copy of a physics engine is often a new world, or shares the old one. So both the copy
        and the original must go on as the episode did."""
        ahead = range(
            state, min(state + 4, self.rollouts.states(self.rollouts.locate(state)[0])[-1])
        )
        try:
            began = time.perf_counter()
            twin = copy.deepcopy(self._env)
            seconds = time.perf_counter() - began
            actions = [self.agent.actions.native(action) for action in self.rollouts.actions[ahead]]
            is_sound = all(
                self._is_at(env.step(action)[0], at + 1)
                for env in (twin, self._env)
                for at, action in zip(ahead, actions, strict=True)
            )
        except Exception:  # whatever a half-copied environment raises
            return np.inf
        return seconds if is_sound and ahead else np.inf
