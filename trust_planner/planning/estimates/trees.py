"""L for every model, from regression trees on the sampled ones."""

import math
from collections.abc import Sequence

import numpy as np

from trust_planner.belief.by_model import Floats
from trust_planner.planning.estimates.sampling import Samples
from trust_planner.planning.kernels import regression
from trust_planner.planning.kernels.compiled import Ints

ENOUGH_SAMPLES = 128
"""With fewer, an estimate is too rough to choose a route by."""
SAMPLES_FOR_ERROR = 512
"""With fewer, it cannot judge its own error."""
_HELD_OUT = 4  # one sample in so many


class RegressionTrees:
    """Features go by their place in `Samples.features`."""

    def __init__(self, samples: Samples, chances: Floats) -> None:
        self.samples = samples
        self.is_rough = samples.count < ENOUGH_SAMPLES and not samples.are_all_drawn
        self._knows = samples.knows
        self._are_all_drawn = samples.are_all_drawn
        self._chances = chances[samples.features]

    def importances(self, roots: Sequence[int]) -> Floats:
        """By feature: the variance of L that it explains, summed over these roots."""
        importances = np.zeros(len(self._chances))
        for root in roots:
            self._table(root, [], np.arange(len(self._knows)), importances)
        return importances

    def table(self, root: int, features: Sequence[int]) -> Floats:
        """L by model of these features and by action. The others are averaged by their chances."""
        return self._table(root, features, np.arange(len(self._knows)))

    def error(self, root: int, features: Sequence[int]) -> float:
        """How far the worst action's L is off, in the mean over models that the tree has not seen.

        Once every model has been drawn, it is how far the table is off for those.
        """
        if len(self._knows) < SAMPLES_FOR_ERROR and not self._are_all_drawn:
            return math.inf
        samples = np.arange(len(self._knows))
        held_out = samples
        fitted = samples
        if not self.samples.are_all_models:
            held_out = samples[_HELD_OUT - 1 :: _HELD_OUT]
            fitted = np.delete(samples, held_out)
        models = self._knows[held_out][:, features] @ (1 << np.arange(len(features)))
        predicted = self._table(root, features, fitted)[models]
        errors = np.abs(predicted - self.samples.likelihoods(root)[held_out])
        return float(errors.mean(axis=0).max(initial=0))

    def _table(
        self, root: int, features: Sequence[int], order: Ints, importances: Floats | None = None
    ) -> Floats:
        count = len(self._chances)
        values = self.samples.likelihoods(root)
        bits = np.zeros(count, np.int64)
        bits[list(features)] = 1 << np.arange(len(features))
        tree = regression.Tree(
            self._knows,
            bits,
            self._chances,
            np.zeros(count) if importances is None else importances,
            order.copy(),
            np.empty(count + 2, regression.BRANCH),
            np.empty((count + 1, values.shape[1] + 1)),
        )
        table = np.zeros((2 ** len(features), values.shape[1]))
        regression.tabulate(tree, values, table)
        return table
