"""Running many episodes side by side: the policy is asked in batches, and every core is used."""

import math
import multiprocessing
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from multiprocessing.connection import wait
from typing import Any

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError, InputError
from trust_planner.policies.agent import Agent
from trust_planner.policies.batches import BatchState, EnvironmentBatch, batch_workers
from trust_planner.policies.episodes import (
    Episode,
    EpisodeRecorder,
    Simulation,
    TrajectoryBudget,
)
from trust_planner.policies.model import Array

_LARGEST_BATCH = 32
_BATCH_BYTES = 2**27
_WORTH_FORKING = 0.5
"""Seconds of work."""
_STEPS_COMPARED = 50
_RANDOM_EPISODES = 5


@dataclass(frozen=True)
class Pace:
    """What the first episodes showed about how further ones can be run."""

    seconds: float
    """For one episode."""
    is_parallel: bool
    """Whether copies of the environment can run side by side."""


def first_episodes(
    simulation: Simulation, agent: Agent, seeds: range, may_be_parallel: bool, deadline: Deadline
) -> tuple[list[Episode], Pace]:
    """Those of the first two seeds, one after the other. The second only if there is time."""
    episodes: list[Episode] = []
    half_time = deadline.part(0.5)
    with simulation.environment.opened() as env:
        began = deadline.seconds
        for seed in seeds[:2]:
            if episodes and half_time.left < 0:
                break
            recorder = EpisodeRecorder.from_start(simulation, env, seed)
            episodes.append(recorder.play(agent.actor(), deadline, "running the first episodes"))
        seconds = (deadline.seconds - began) / len(episodes)
        is_parallel = (
            may_be_parallel
            and simulation.environment.can_be_made_again
            and len(episodes) == 2
            and _copies_are_independent(simulation, env, episodes)
        )
    return episodes, Pace(seconds, is_parallel)


def _copies_are_independent(simulation: Simulation, env: Any, episodes: list[Episode]) -> bool:
    """Two copies, stepped in turn, must repeat the two episodes.

    They do not if they share a simulator or a global random generator, or ignore their seeds.
    """
    try:
        with simulation.environment.opened() as second_env:
            recorders = [
                EpisodeRecorder.from_start(simulation, copy, episode.seed)
                for copy, episode in zip((env, second_env), episodes, strict=True)
            ]
            for step in range(_STEPS_COMPARED):
                for recorder, episode in zip(recorders, episodes, strict=True):
                    if step >= episode.length:
                        continue
                    if not np.array_equal(recorder.row, episode.steps.observations[step]):
                        return False
                    recorder.step(episode.steps.actions[step])
    except InputError:  # a second copy cannot be had
        return False
    return True


def more_episodes(
    simulation: Simulation,
    agent: Agent,
    earlier: Sequence[Episode],
    count: int,
    pace: Pace,
    share: float,
    deadline: Deadline,
) -> list[Episode]:
    """The earlier ones and those of the next seeds: `count` in all, or as many as begin in time.

    An episode that has begun is played to its end, and no seed is skipped. Dropping the episodes
    that are under way would favour short ones, and so bias the failure rate.
    """
    seeds = range(earlier[-1].seed + 1, earlier[0].seed + count)
    beginning = deadline.part(share)
    seconds = min(pace.seconds * len(seeds), beginning.left)
    if seconds <= 0:
        return list(earlier)
    cores = len(os.sched_getaffinity(0))
    can_fork = pace.is_parallel and not multiprocessing.current_process().daemon
    workers = min(cores, len(seeds)) if can_fork and seconds > _WORTH_FORKING else 1
    size = 1
    if pace.is_parallel:
        # The last batch runs on after the time for beginning, so it must be a small part of that.
        in_time = 0.25 * beginning.left / pace.seconds
        in_memory = _BATCH_BYTES / earlier[0].steps.observations.nbytes
        affordable = min(in_time, in_memory, _LARGEST_BATCH)
        size = max(1, min(int(affordable), math.ceil(len(seeds) / workers)))
    seeds_in_time = takewhile(lambda _: beginning.left > 0, seeds)
    collector = _Collector(agent, earlier, seeds_in_time, size, deadline.part((1 + share) / 2))
    with ExitStack() as stack, suppress(BudgetError):
        if workers > 1:
            collector.run(stack.enter_context(batch_workers(simulation, workers)))
        else:
            collector.run([EnvironmentBatch(simulation, stack)])
    return collector.episodes


class _Collector:
    """Feeds batches of environments with seeds and actions, and collects their episodes."""

    def __init__(
        self,
        agent: Agent,
        earlier: Sequence[Episode],
        seeds: Iterator[int],
        size: int,
        deadline: Deadline,
    ) -> None:
        self._agent = agent
        self._seeds = seeds
        self._size = size
        self._deadline = deadline
        self._memories: dict[int, Array] = {}
        self._out_of_turn: dict[int, Episode] = {}
        self._budget = TrajectoryBudget()
        self.episodes = [self._budget.admit(episode) for episode in earlier]
        """In the order of their seeds, with no gap."""

    def run(self, batches: Sequence[Any]) -> None:
        busy = [batch for batch in batches if self._feed(batch, BatchState([], np.zeros(0), []))]
        while busy:
            self._deadline.check(f"running episode {len(self.episodes) + 1:,}")
            ready: list[Any] = wait(busy, timeout=0.1) if len(batches) > 1 else list(busy)
            for batch in ready:
                state = batch.receive()
                self._collect(state.finished)
                if not self._feed(batch, state):
                    busy.remove(batch)

    def _feed(self, batch: Any, state: BatchState) -> bool:
        """Whether the batch has work."""
        new_seeds = list(islice(self._seeds, self._size - len(state.seeds)))
        if not (state.seeds or new_seeds):
            return False
        batch.send(self._actions(state) if state.seeds else [], new_seeds)
        return True

    def _actions(self, state: BatchState) -> Array:
        agent = self._agent
        if not agent.memory_size:
            return agent.taken(agent.function(state.rows))
        fresh = agent.new_memory()[0]
        memory = np.array([self._memories.get(seed, fresh) for seed in state.seeds])
        actions = agent.taken(agent.outputs(state.rows, memory))
        self._memories.update(zip(state.seeds, memory, strict=True))
        return actions

    def _collect(self, finished: Sequence[Episode]) -> None:
        for episode in finished:
            self._out_of_turn[episode.seed] = episode
            self._memories.pop(episode.seed, None)
        while episode_in_turn := self._out_of_turn.pop(self.episodes[-1].seed + 1, None):
            self.episodes.append(self._budget.admit(episode_in_turn))


def random_return(simulation: Simulation, seed: int, deadline: Deadline) -> float:
    """The mean return of acting at random, over a few episodes."""
    allowed = deadline.part(0.2)
    rng = np.random.default_rng(seed)
    returns: list[float] = []

    def act(_: Array) -> Any:
        return simulation.actions.at_random(rng)

    with simulation.environment.opened() as env:
        while len(returns) < _RANDOM_EPISODES and (allowed.left > 0 or not returns):
            recorder = EpisodeRecorder.from_start(simulation, env, seed + len(returns))
            try:
                episode = recorder.play(act, allowed if returns else deadline, "acting at random")
            except BudgetError:
                if not returns:
                    raise
                break
            returns.append(episode.total)
    return float(np.mean(returns))
