"""How a policy really did: which episodes went badly, and that in words."""

from collections import Counter

import numpy as np

from trust_planner.policies.explanation import Run, amount, counted
from trust_planner.policies.rollouts import Rollouts
from trust_planner.policies.sources.vocabulary import Vocabulary

NOTICEABLE = 0.02
MATERIAL = 0.1
"""Differences of return, as shares of `Outcomes.span`."""


class Outcomes:
    """Returns are measured on the way from acting at random to a good episode."""

    def __init__(self, rollouts: Rollouts, words: Vocabulary) -> None:
        self.rollouts, self._words = rollouts, words
        returns = self.returns = rollouts.returns
        usual = float(np.quantile(returns, 0.75))
        self.good = max(
            usual, rollouts.aimless, usual if rollouts.solved is None else rollouts.solved
        )
        self.span = self.good - min(rollouts.aimless, float(returns.min())) or abs(usual) or 1.0
        self._best_ending = rollouts.endings[int(returns.argmax())]
        self._is_poor = self.good - returns.max() > 0.25 * self.span
        self.failed = np.array(list(map(self.is_failure, returns, rollouts.endings)))

    @property
    def failures(self) -> tuple[int, ...]:
        return tuple(np.flatnonzero(self.failed).tolist())

    def is_failure(self, total: float, ending: str) -> bool:
        """A start may be harder than another, so a low return alone must be very low."""
        if ending in ("failure", "success", *self._words.bad_endings):
            return ending != "success"
        if self._words.bad_endings and ending in self._words.endings:
            return False
        shortfall = (self.good - total) / self.span
        if self._is_poor:
            return shortfall > 0.25
        if ending != self._best_ending:
            return shortfall > NOTICEABLE
        return shortfall > (0.5 if ending == "time" else 0.75)

    def ending(self, total: float, ending: str) -> str:
        """What follows "ends in"."""
        if ending in self._words.endings:
            return self._words.endings[ending]
        if ending == "time" and self._best_ending == "time" and not self._words.bad_endings:
            return "a poor result" if self.is_failure(total, ending) else "a normal result"
        if ending == "time":
            return "a time-out" if self.is_failure(total, ending) else "a clean finish"
        return "failure" if self.is_failure(total, ending) else "success"

    def result(self, run: Run) -> str:
        return f"{self.ending(run.total, run.ending)} ({points(run.total)})"

    def summary(self) -> str:
        returns, aimless = self.returns, self.rollouts.aimless
        low, mean, high = (amount(it) for it in (returns.min(), returns.mean(), returns.max()))
        scored = f"{mean} on average, from {low} to {high}" if low != high else f"{mean} each time"
        text = f"In {counted(len(returns), 'run')} it scored {scored}; "
        text += f"acting at random scores about {amount(aimless)}."
        if returns.mean() - aimless <= MATERIAL * self.span:
            text += " So it does hardly better than that, or worse."
        elif not self.failed.any():
            text += " None went badly."
        if self.failed.any():
            ways = Counter(
                self.ending(returns[it], self.rollouts.endings[it]) for it in self.failures
            )
            listed = ", ".join(f"{count:,} in {way}" for way, count in ways.most_common())
            listed = listed if len(ways) > 1 else f"in {next(iter(ways))}"
            text += f" {self.failed.sum():,} of {len(returns):,} went badly, ending {listed}."
        return text


def points(total: float) -> str:
    return f"{amount(total)} point{'' if total == 1 else 's'}"
