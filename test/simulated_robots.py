"""Small environments whose outcomes follow from the seed, so that tests know the truth."""

import os
import random

import gymnasium
import numpy as np

from trust_planner import policy_from_function


class Corridor(gymnasium.Env):
    """Drive 20 steps to a goal. From every tenth seed a wall stands at 15, in sight from 5 on.

    From seeds that end in 03 the robot is stuck, until the time is up. Action 1 swerves.
    """

    metadata = {"render_fps": 10}  # noqa: RUF012
    observation_space = gymnasium.spaces.Box(0, 50, (2,))
    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, fails_at_seed=None, exits_at_seed=None):
        self.fails_at_seed = fails_at_seed
        self.exits_at_seed = exits_at_seed

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.seed = seed
        self.has_wall = seed % 10 == 7
        self.position = 0.1 * self.np_random.random()
        self.steps = 0
        return self.observation(), {}

    def observation(self):
        sees_wall = self.has_wall and self.position > 5
        return np.float32([self.position, 15 - self.position if sees_wall else 30])

    def step(self, action):
        if self.seed == self.fails_at_seed:
            raise RuntimeError("the simulator diverged")
        if self.seed == self.exits_at_seed:
            os._exit(1)
        self.steps += 1
        if self.seed % 100 != 3:
            self.position += 1
        if action == 1 and 7 < self.position < 10:
            self.has_wall = False
        has_crashed = self.has_wall and self.position >= 15
        has_arrived = self.position >= 20
        info = {"crashed": has_crashed, "is_success": has_arrived, "process": os.getpid()}
        reward = 10.0 * (has_arrived - has_crashed) - 0.1
        return self.observation(), reward, has_crashed or has_arrived, self.steps >= 60, info


class Tightrope(gymnasium.Env):
    """Chaotic: whether it falls at step 40 hangs on every bit of every action."""

    observation_space = gymnasium.spaces.Box(0, 60, (1,))
    action_space = gymnasium.spaces.Box(-1, 1, (1,))

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.history = [seed]
        return np.float32([0]), {}

    def step(self, action):
        self.history.append(float(action[0]))
        steps = len(self.history) - 1
        has_fallen = steps == 40 and random.Random(str(self.history)).random() < 0.5
        return np.float32([steps]), 1.0, has_fallen, steps == 60, {}


def straight_on(observations):
    return np.zeros(len(observations), int)


def swerving(observations):
    return (observations[:, 1] < 20).astype(int)


def in_corridor(function=straight_on, episodes=200, **keys):
    return policy_from_function(function, environment=Corridor, episodes=episodes, **keys)
