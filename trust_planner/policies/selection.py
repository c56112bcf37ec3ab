"""Which clusters to show, and which state of each (steps 6 and 7)."""

import numpy as np

from trust_planner.policies.model import Array
from trust_planner.policies.person import ImaginedPolicy

VALUE_WORK = 1_000_000
"""Selecting by value tries every cluster while clusters times states stays under this."""


class ClusterExamples:
    """Each cluster's score, its example, and what that example teaches about its members.

    A row is a state that is not terminal. With `action_orders`, distributions are canonical.
    """

    def __init__(
        self, labels: Array, distributions: Array, stakes: Array, action_orders: Array | None
    ) -> None:
        self.labels = labels
        self.sizes = np.bincount(labels)
        self.scores = np.bincount(labels, stakes)  # Eq. 4
        self._distributions = distributions
        self._stakes = stakes
        self._action_orders = action_orders
        # Six decimals would erase rewards in a tiny unit, so those are scaled up first.
        self._unit = min(1.0, float(stakes.max())) or 1.0
        self._eligible = np.ones(len(labels), np.bool_)
        self.examples = np.zeros(len(self.sizes), np.intp)

    def show_only_losses(self) -> None:
        """When debugging, an example must itself lose at least its cluster's mean."""
        self._eligible = self._stakes >= (self.scores / self.sizes)[self.labels] * (1 - 1e-9)

    def pick_nearest(self) -> None:
        """The state nearest its cluster's mean distribution, then the more critical, the first."""
        squares = np.zeros(len(self.labels))
        for column in self._distributions.T:
            squares += (column - (np.bincount(self.labels, column) / self.sizes)[self.labels]) ** 2
        self._pick(np.round(np.sqrt(squares), 6), -np.round(self._stakes / self._unit, 6))

    def pick_at_random(self, seed: int) -> None:
        self._pick(np.random.default_rng(seed).random(len(self.labels)))

    def _pick(self, *keys: Array) -> None:
        rows = np.flatnonzero(self._eligible)
        for key in (*keys, np.arange(len(self.labels), dtype=np.float64)):
            least = np.full(len(self.sizes), np.inf)
            np.minimum.at(least, self.labels[rows], key[rows])
            rows = rows[key[rows] == least[self.labels[rows]]]
        self.examples[self.labels[rows]] = rows

    def by_score(self) -> Array:
        return np.argsort(-np.round(self.scores / self._unit, 6), kind="stable")

    def members(self, cluster: int) -> Array:
        return np.flatnonzero(self.labels == cluster)

    def shown(self, rows: Array) -> Array:
        """For each row, the distribution of its cluster's example, in its own orientation."""
        shown: Array = self._distributions[self.examples[self.labels[rows]]].astype(np.float64)
        if self._action_orders is not None:
            np.put_along_axis(shown, self._action_orders[rows], shown.copy(), axis=1)
        return shown

    def shortlist_length(self) -> int:
        return max(2, VALUE_WORK // len(self.labels))

    def most_valuable(self, person: ImaginedPolicy, states: Array, taken: list[int]) -> int:
        """The cluster whose example lifts the estimated value most."""
        candidates = np.setdiff1d(np.arange(len(self.sizes)), taken)
        if len(candidates) > self.shortlist_length():
            gains = person.advantages(states, self.shown(np.arange(len(states))))
            promise = np.bincount(self.labels, gains)[candidates]
            best = np.argsort(-promise, kind="stable")[: self.shortlist_length()]
            candidates = np.sort(candidates[best])
        values = [
            person.value_if_shown(states[rows], self.shown(rows))
            for rows in map(self.members, candidates)
        ]
        return int(candidates[np.argmax(np.round(np.array(values) / self._unit, 6))])
