"""A plan's figures: each step's scores, and the belief after it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from trust_planner.belief.belief import Belief
from trust_planner.planning.plan import Expectations, Step
from trust_planner.scenario.scenario import Scenario


def watched_steps(
    steps: Sequence[Step], expectations: Sequence[Expectations], belief: Belief, scenario: Scenario
) -> Iterator[tuple[Step, Belief]]:
    """Each step with its scores, and the belief after it."""
    for step, expected in zip(steps, expectations, strict=False):
        likelihood, before = expected.of(step.action), belief
        belief = scenario.learning.watched(before, likelihood, len(expected.applicable))
        scores = float(belief.mean(likelihood)), float(before.mean(likelihood))  # Eq. 6, and ours
        yield replace(step, explicability=scores[0], expectedness=scores[1]), belief


def explicability(steps: Iterable[Step]) -> float:
    """The mean over the steps; 1 for the empty plan."""
    return fmean([step.explicability or 0.0 for step in steps] or [1.0])
