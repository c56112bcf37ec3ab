"""Gymnasium environments: making one, running a policy in it, and drawing its states again."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.policies.model import Array
from trust_planner.policies.sources.arrays import MAX_ARRAY_BYTES
from trust_planner.policies.sources.keys import TEXT, import_extra

ENVIRONMENT_KEYS = {"environment": TEXT, "environment_options": {"type": "object"}}
MAX_EPISODE_STEPS = 5_000
"""An episode that the environment has not ended by then is cut off."""
MAX_ROLLOUT_STEPS = 1_000_000
_ACTION_NAMES = {
    "CartPole": ("push left", "push right"),
    "CliffWalking": ("up", "right", "down", "left"),
    "FrozenLake": ("left", "down", "right", "up"),
    "MountainCar": ("push left", "coast", "push right"),
    "Taxi": ("south", "north", "east", "west", "pick up", "drop off"),
}


@dataclass(frozen=True)
class Environment:
    name: str
    options: dict[str, Any]

    def action_names(self, count: int) -> tuple[str, ...] | None:
        known = (names for stem, names in _ACTION_NAMES.items() if self.name.startswith(stem))
        return next((names for names in known if len(names) == count), None)

    @contextmanager
    def opened(self, **options: Any) -> Iterator[Any]:
        # Frames are drawn in memory, with no window, sound or greeting on standard output.
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
        os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
        gymnasium = import_extra("gymnasium", "gym")
        try:
            with warnings.catch_warnings(action="ignore"):
                env = gymnasium.make(self.name, **(self.options | options))
        except Exception as error:  # an environment's constructor may raise anything
            raise InputError(f"the environment '{self.name}' cannot be made: {error}") from None
        try:
            with warnings.catch_warnings(action="ignore"):
                yield env
        except gymnasium.error.DependencyNotInstalled as error:
            raise InputError(f"the environment '{self.name}' needs a library: {error}") from None
        finally:
            env.close()


@dataclass(frozen=True, eq=False)
class Rollouts:
    """Episode e starts from seed + e, at state starts[e]. So any state can be played again."""

    environment: Environment
    seed: int
    starts: Array
    observations: Array
    actions: list[Any]

    def locate(self, state: int) -> tuple[int, int]:
        episode = int(np.searchsorted(self.starts, state, side="right")) - 1
        return episode, state - int(self.starts[episode])

    def frames(self, state: int) -> tuple[Array, Array] | None:
        """The picture of a state, and the picture after the policy's action."""
        episode, step = self.locate(state)
        with self.environment.opened(render_mode="rgb_array") as env:
            if "rgb_array" not in env.metadata.get("render_modes", ()):
                return None
            env.reset(seed=self.seed + episode)
            for action in self.actions[state - step : state]:
                env.step(action)
            before = np.array(env.render())
            env.step(self.actions[state])
            return before, np.array(env.render())


def observe(env: Any, observation: Any) -> Array:
    """An array as it is; a discrete observation one-hot, and a dictionary laid end to end."""
    if isinstance(observation, np.ndarray) and observation.ndim:
        return observation.copy()
    spaces = import_extra("gymnasium.spaces", "gym")
    return np.asarray(spaces.flatten(env.observation_space, observation))


def roll_out(
    environment: Environment,
    act: Callable[[Array], Array],
    episodes: int,
    seed: int,
    deadline: Deadline,
) -> Rollouts:
    """Follow `act`, which gives a score for each discrete action, or a continuous action."""
    observations: list[Array] = []
    actions: list[Any] = []
    starts = []
    with environment.opened() as env:
        for episode in range(episodes):
            deadline.check(f"running episode {episode + 1} of {episodes}")
            starts.append(len(actions))
            observation, _ = env.reset(seed=seed + episode)
            for _ in range(MAX_EPISODE_STEPS):
                observations.append(observe(env, observation))
                actions.append(_action(env, act(observations[-1][None])[0], environment.name))
                observation, _, ended, cut_off, _ = env.step(actions[-1])
                too_large = len(actions) * observations[0].nbytes > MAX_ARRAY_BYTES
                if too_large or len(actions) > MAX_ROLLOUT_STEPS:
                    raise InputError(
                        f"the rollouts pass the limits of {MAX_ROLLOUT_STEPS:,} steps and "
                        f"{MAX_ARRAY_BYTES >> 20:,} MiB in episode {episode + 1}. Lower `episodes`."
                    )
                if ended or cut_off:
                    break
    return Rollouts(environment, seed, np.array(starts), np.array(observations), actions)


def _action(env: Any, output: Array, name: str) -> Any:
    space = env.action_space
    if type(space).__name__ == "Discrete" and output.size == space.n:
        return int(space.start + output.argmax())
    if type(space).__name__ == "Box" and output.size == space.low.size:
        return np.clip(output.reshape(space.shape), space.low, space.high).astype(space.dtype)
    raise InputError(
        f"the policy gives {output.size} values, which do not fit the actions of '{name}', {space}."
    )
