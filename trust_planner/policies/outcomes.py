"""How a policy really did: which episodes went badly, and that in words."""

from collections import Counter
from dataclasses import replace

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
        self.rollouts = rollouts
        self._words = words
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

    def ending(self, run: Run) -> str:
        """What follows "ends in"."""
        words = self._words
        has_failed = self.is_failure(run.total, run.ending)
        if words.edge and has_failed and abs(run.first_value) > words.edge and run.ending != "time":
            return "leaving the screen"
        if run.ending in words.endings:
            return words.endings[run.ending]
        if run.ending == "time" and self._best_ending == "time" and not words.bad_endings:
            return "a poor result" if has_failed else "a normal result"
        if run.ending == "time":
            return "a time-out" if has_failed else "a clean finish"
        return "failure" if has_failed else "success"

    def result(self, run: Run) -> str:
        return f"{self.ending(run)} ({points(run.total)})"

    def labelled(self, run: Run, label: str) -> Run:
        has_failed = bool(self.is_failure(run.total, run.ending))
        return replace(run, label=label, result=self.result(run), has_failed=has_failed)

    def summary(self) -> str:
        returns = self.returns
        rollouts = self.rollouts
        is_aimless = returns.mean() - rollouts.aimless <= MATERIAL * self.span
        text = f"In {counted(len(returns), 'run')}, "
        if self.failures:
            ways = Counter(
                self.ending(rollouts.recorded(rollouts.starts[it])) for it in self.failures
            )
            listed = ", ".join(f"{count:,} in {way}" for way, count in ways.most_common())
            listed = listed if len(ways) > 1 else f"in {next(iter(ways))}"
            text += f"{len(self.failures):,} went badly, ending {listed}. "
        else:
            text += "it did hardly better than chance. " if is_aimless else "none went badly. "
        low, mean, high = (amount(it) for it in (returns.min(), returns.mean(), returns.max()))
        scored = f"{mean} on average, from {low} to {high}" if low != high else f"{mean} each time"
        return (
            f"{text}It scored {scored}; acting at random scores about {amount(rollouts.aimless)}."
        )


def points(total: float) -> str:
    return f"{amount(total)} point{'' if total == 1 else 's'}"
