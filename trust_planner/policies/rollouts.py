"""The episodes that are looked into, laid end to end. A state is a row of them."""

from collections.abc import Sequence

import numpy as np

from trust_planner.policies.episodes import Episode, Simulation
from trust_planner.policies.model import Array


class Rollouts:
    """Any state can be played again, from its episode's seed and actions."""

    def __init__(self, simulation: Simulation, episodes: Sequence[Episode]) -> None:
        self.simulation = simulation
        self.episodes = tuple(episodes)
        self.starts: Array = np.cumsum([0, *(episode.length for episode in episodes)])
        """Each episode's first state, and then the number of states."""
        self.observations = np.concatenate([episode.steps.observations for episode in episodes])
        self.actions = np.concatenate([episode.steps.actions for episode in episodes])
        self.returns = np.array([episode.total for episode in episodes])

    def states(self, place: int) -> range:
        """Those of the episode at this place in `episodes`."""
        return range(self.starts[place], self.starts[place + 1])

    def locate(self, state: int) -> tuple[int, int]:
        """The place of its episode, and its step."""
        place = int(np.searchsorted(self.starts, state, side="right")) - 1
        return place, state - int(self.starts[place])

    def episode_of(self, state: int) -> Episode:
        return self.episodes[self.locate(state)[0]]

    def numbered(self, state: int) -> tuple[int, int]:
        """The number of its episode among all that were run, and its step."""
        place, step = self.locate(state)
        return self.episodes[place].seed - self.episodes[0].seed, step

    def history(self, state: int) -> Array:
        """The earlier observations of its episode."""
        step = self.locate(state)[1]
        return self.observations[state - step : state]
