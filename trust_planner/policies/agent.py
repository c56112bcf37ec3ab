"""A policy that can be asked about any observation."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from trust_planner.errors import InputError
from trust_planner.policies.model import Array
from trust_planner.policies.spaces import ActionSpace, ObservationLayout

OUTPUTS = ("q", "probabilities", "logits", "action")
SCALINGS = ("none", "unit", "tanh")


@dataclass(eq=False, kw_only=True)
class Agent:
    name: str
    function: Callable[..., Array]
    """From rows of observations to a row of numbers for each."""
    output: str
    layout: ObservationLayout
    actions: ActionSpace
    scaling: str = "none"
    """With "unit" the output runs from -1 to 1 between the bounds; with "tanh" its tanh does."""
    critic: Callable[[Array, Array], Array] | None = None
    samples: int | None = None
    """How many actions the critic scores."""
    memory_size: int = 0
    """A recurrent policy's function takes `memory`, with a row for each run, and updates it."""

    def new_memory(self, runs: int = 1) -> Array:
        """As at the start of an episode."""
        return np.zeros((runs, self.memory_size), np.float32)

    def outputs(self, rows: Array, memory: Array) -> Array:
        """For one step of each of several runs."""
        return self.function(rows, memory=memory) if self.memory_size else self.function(rows)

    def actor(self, history: Iterable[Array] = ()) -> Callable[[Array], Any]:
        """What acts in one episode, after these observations. It must see each further one."""
        memory = self.new_memory()

        def act(row: Array) -> Any:
            action = self.taken(self.outputs(row[None], memory))[0]
            return int(action) if self.actions.count else action

        if self.memory_size:
            for row in history:
                act(row)
        return act

    def taken(self, results: Array) -> Array:
        """The action for each row of the function's results."""
        space = self.actions
        if self.output != "action":
            best: Array = results.argmax(axis=1)
            return best
        if space.count:
            chosen: Array = results[:, 0] - (space.space.start if space.space else 0)
            if not all(
                0 <= choice < space.count and choice % 1 == 0 for choice in set(chosen.tolist())
            ):
                raise InputError(
                    f"{self.name}: a chosen action must be a whole number from 0 to "
                    f"{space.count - 1}. Check `output` and `output_name`."
                )
            return chosen.astype(np.int64)
        if self.scaling != "none":
            unit = np.tanh(results) if self.scaling == "tanh" else results
            results = space.lows + (unit + 1) / 2 * (space.highs - space.lows)
        clipped: Array = np.minimum(np.maximum(results, space.lows), space.highs)
        return clipped

    def value_of(self, rows: Array, action: Array) -> Array:
        """The critic is asked in the actor's own units. Of twin critics the lower counts."""
        assert self.critic is not None
        if self.scaling != "none":
            action = 2 * (action - self.actions.lows) / (self.actions.highs - self.actions.lows) - 1
        lowest: Array = self.critic(rows, np.zeros((len(rows), 1)) + action).min(axis=1)
        return lowest
