"""Running a policy in its environment, in a way that can be played again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.policies.agent import Agent
from trust_planner.policies.explanation import Run
from trust_planner.policies.model import Array
from trust_planner.policies.sources.arrays import MAX_ARRAY_BYTES
from trust_planner.policies.sources.environment import Environment

MAX_EPISODE_STEPS = 5_000
"""An episode that the environment has not ended by then is cut off."""
MAX_ROLLOUT_STEPS = 1_000_000
ROLLOUT_SHARE = 0.5
"""No further episode begins once this share of the time limit has gone."""
_AIMLESS_EPISODES = 5


class EnvironmentStep(NamedTuple):
    row: Array
    action: Any
    reward: float
    ending: str
    """Empty until the last step."""


@dataclass(frozen=True, eq=False)
class Rollouts:
    """Episode e starts from seed + e, at state starts[e]. So any state can be played again."""

    environment: Environment
    id: str
    """That of the environment, where it is registered."""
    seed: int
    starts: Array
    """One more than the episodes: the last is the number of states."""
    observations: Array
    actions: Array
    rewards: Array
    endings: tuple[str, ...]
    aimless: float
    """The mean return of acting at random."""
    solved: float | None
    """The return from which the environment counts itself solved."""

    @cached_property
    def returns(self) -> Array:
        return np.add.reduceat(self.rewards, self.starts[:-1])

    def states(self, episode: int) -> range:
        return range(self.starts[episode], self.starts[episode + 1])

    def history(self, state: int) -> Array:
        """The earlier observations of its episode."""
        step = self.locate(state)[1]
        return self.observations[state - step : state]

    def recorded(self, state: int) -> Run:
        episode = self.locate(state)[0]
        actions = self.actions[self.states(episode)]
        last = EnvironmentStep(
            self.observations[self.states(episode)[-1]], None, 0.0, self.endings[episode]
        )
        return self.run_of(episode, actions, self.returns[episode], last)

    def run_of(self, episode: int, actions: Array, total: float, last: EnvironmentStep) -> Run:
        listed = map(tuple, actions.tolist()) if actions.ndim > 1 else actions.tolist()
        return Run(
            self.seed + episode, tuple(listed), float(total), last.ending, float(last.row.flat[0])
        )

    def locate(self, state: int) -> tuple[int, int]:
        episode = int(np.searchsorted(self.starts, state, side="right")) - 1
        return episode, state - int(self.starts[episode])


def ending_of(ended: bool, reward: float, info: Any) -> str:
    """How an episode ended: as its `info` says, by `time`, or by the sign of its last reward."""
    if info.get("crashed") or not info.get("is_success", True):
        return "failure"
    if info.get("is_success"):
        return "success"
    if not ended:
        return "time"
    return "reward" if reward > 0 else "penalty" if reward < 0 else "stop"


def play(
    env: Any, agent: Agent, act: Callable[[Array], Any], row: Array, done: int = 0
) -> Iterator[EnvironmentStep]:
    """Go on to the end of an episode in which `done` steps have been taken."""
    native = agent.actions.native
    observe = agent.layout.row
    for step in range(done + 1, MAX_EPISODE_STEPS + 1):
        action = act(row)
        observation, reward, ended, cut_off, info = env.step(native(action))
        if ended or cut_off or step == MAX_EPISODE_STEPS:
            yield EnvironmentStep(row, action, float(reward), ending_of(ended, reward, info))
            return
        yield EnvironmentStep(row, action, float(reward), "")
        row = observe(observation)


def roll_out(
    environment: Environment, agent: Agent, episodes: int, seed: int, deadline: Deadline
) -> Rollouts:
    steps: list[EnvironmentStep] = []
    starts = [0]
    allowed = deadline.part(ROLLOUT_SHARE)
    with environment.opened() as env:
        for episode in range(episodes):
            if episode and allowed.left < 0:
                break
            doing = f"running episode {episode + 1} of {episodes}"
            first = agent.layout.row(env.reset(seed=seed + episode)[0])
            for step in play(env, agent, agent.actor(), first):
                if len(steps) % 64 == 0 or deadline.left < 0:
                    deadline.check(doing)
                steps.append(step)
                if len(steps) * first.nbytes > MAX_ARRAY_BYTES or len(steps) > MAX_ROLLOUT_STEPS:
                    raise InputError(
                        f"the rollouts pass the limits of {MAX_ROLLOUT_STEPS:,} steps and "
                        f"{MAX_ARRAY_BYTES >> 20:,} MiB in episode {episode + 1}. Lower `episodes`."
                    )
            starts.append(len(steps))
        aimless = _aimless_return(env, agent, seed, deadline)
        name = env.spec.id if env.spec else ""
        as_registered = isinstance(environment.maker, str) and not (
            environment.options or environment.wrappers
        )
        solved = env.spec.reward_threshold if as_registered else None
    rows, actions, rewards, endings = zip(*steps, strict=True)
    if not np.isfinite(rewards).all():
        raise InputError(f"'{environment.name}' gave a reward that is not a finite number.")
    return Rollouts(
        environment=environment,
        id=name,
        seed=seed,
        starts=np.array(starts),
        observations=np.array(rows),
        actions=np.array(actions),
        rewards=np.array(rewards),
        endings=tuple(filter(None, endings)),
        aimless=aimless,
        solved=solved,
    )


def _aimless_return(env: Any, agent: Agent, seed: int, deadline: Deadline) -> float:
    allowed = deadline.part(0.2)
    rng = np.random.default_rng(seed)
    returns = list[float]()
    while not returns or (len(returns) < _AIMLESS_EPISODES and allowed.left > 0):
        first = agent.layout.row(env.reset(seed=seed + len(returns))[0])
        steps = play(env, agent, lambda _: agent.actions.at_random(rng), first)
        total = 0.0
        for step in steps:
            total += step.reward
            if allowed.left < 0 and returns:
                return float(np.mean(returns))
            deadline.check("" if deadline.left > 0 else "acting at random")
        returns.append(total)
    return float(np.mean(returns))
