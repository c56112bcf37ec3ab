"""The person of Eq. 3, who takes the robot to act at random until shown otherwise."""

import numpy as np

from trust_planner.deadline import Deadline
from trust_planner.policies.model import Array, Model


class ImaginedPolicy:
    """`imagined` is the policy that the person pictures, and `values` its value in every state."""

    def __init__(self, model: Model, deadline: Deadline) -> None:
        self._model = model
        self._deadline = deadline
        self._open = ~np.isnan(model.rewards)
        self.imagined = self._open / np.maximum(self._open.sum(axis=1, keepdims=True), 1)
        self.values = model.evaluate(self.imagined, deadline)

    @property
    def estimated_value(self) -> float | None:
        """Eq. 2. None where the imagined policy never ends."""
        mean = float(self.values.mean())
        return mean if np.isfinite(mean) else None

    def learn(self, states: Array, shown: Array) -> None:
        """Take the shown distributions to hold in these states."""
        self.imagined[states] = self._fitted(states, shown)
        self.values = self._model.evaluate(self.imagined, self._deadline, self.values)

    def value_if_shown(self, states: Array, shown: Array) -> float:
        imagined = self.imagined.copy()
        imagined[states] = self._fitted(states, shown)
        mean = float(self._model.evaluate(imagined, self._deadline, self.values).mean())
        return mean if np.isfinite(mean) else -np.inf

    def advantages(self, states: Array, shown: Array) -> Array:
        """What each state would gain from one step of its shown distribution."""
        q = np.nan_to_num(self._model.q_of(self.values)[states])
        gains: Array = (self._fitted(states, shown) * q).sum(axis=1) - self.values[states]
        return gains

    def _fitted(self, states: Array, shown: Array) -> Array:
        """Nobody imagines an action that is not open. Where none shown is, nothing is learned."""
        fitted: Array = shown * self._open[states]
        totals = fitted.sum(axis=1, keepdims=True)
        np.divide(fitted, totals, out=fitted, where=totals > 0)
        np.copyto(fitted, self.imagined[states], where=totals == 0)
        return fitted
