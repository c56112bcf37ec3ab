"""Whether a decision has earned the blame: changing it must beat small random nudges.

Among many tries one is lucky, and in a chaotic system any change at any step may save a run. So
the change is tried afresh, beside nudges from the same step on, and beside nudges at other steps.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import stats

from trust_planner.policies.branching import Brancher, Counterfactual
from trust_planner.policies.episodes import Episode
from trust_planner.policies.model import Array
from trust_planner.policies.outcomes import Outcomes

_SAMPLE_SIZES = (4, 8, 16, 32)
_NUDGES_ELSEWHERE = 12
_STANDARD_ERRORS = 3.0
_SIGNIFICANCE = 0.025
"""Half the usual level, since the test is made again as the sample grows."""
_HOPELESS = 0.25
"""A p-value from which a larger sample is not worth its time."""


@dataclass(eq=False)
class Evidence:
    """Fresh branches with a change and without it. Each pair shares its luck and its nudges."""

    counterfactual: Counterfactual
    changed: list[Episode] = field(default_factory=list)
    unchanged: list[Episode] = field(default_factory=list)
    is_blamed: bool | None = None
    """None until it has been judged."""


class BlameTest:
    """For one episode."""

    def __init__(self, brancher: Brancher, outcomes: Outcomes, place: int, states: Array) -> None:
        """`states` are those at which a decision may have been to blame."""
        self._brancher = brancher
        self._outcomes = outcomes
        self._has_failed = bool(outcomes.failed[place])
        self._states = states
        self._rng = np.random.default_rng(outcomes.rollouts.episodes[place].seed)
        self._elsewhere: list[tuple[int, Episode]] = []

    def nudge_elsewhere(self) -> None:
        """One small change in each of a few branches, at steps that are spread over the episode."""
        stretches = np.array_split(self._states, _NUDGES_ELSEWHERE)
        if len(self._states) < _NUDGES_ELSEWHERE:
            stretches = [self._states] * _NUDGES_ELSEWHERE
        for stretch in stretches[len(self._elsewhere) :]:
            state = int(self._rng.choice(stretch))
            change = self._brancher.smallest_change(state, self._rng)
            self._elsewhere.append((state, self._brancher.branch(state, change)))

    @property
    def saved_by_nudges(self) -> tuple[int, int]:
        """How many of the nudged branches did not fail, and how many there are."""
        branches = [episode for _, episode in self._elsewhere]
        return self._saved(branches), len(branches)

    def evidence_if_it_helps(self, candidate: Counterfactual, least_gain: float) -> Evidence | None:
        """None unless the change gains that much on average, and not by luck."""
        evidence = Evidence(candidate)
        for size in _SAMPLE_SIZES:
            self._sample(evidence, size)
            gains = self._utilities(evidence.changed) - self._utilities(evidence.unchanged)
            mean = float(gains.mean())
            error = float(gains.std(ddof=1)) / size**0.5
            if size == _SAMPLE_SIZES[0] and error > 0.1 * abs(mean):
                continue
            if mean >= max(least_gain, _STANDARD_ERRORS * error):
                return evidence
            if mean + error < max(least_gain, 2 * error):
                break
        return None

    def judge(self, evidence: Evidence) -> None:
        """Set `is_blamed`. In a failed episode the change must save the run, not only gain."""
        candidate = evidence.counterfactual
        if self._has_failed and self._outcomes.failures_of(candidate.episode):
            evidence.is_blamed = False
            return
        self.nudge_elsewhere()
        steps = candidate.intervention.steps
        elsewhere = [
            episode for state, episode in self._elsewhere if abs(state - candidate.state) >= steps
        ]
        for size in _SAMPLE_SIZES[:-1]:
            self._sample(evidence, size)
            controls = filter(None, (evidence.unchanged, elsewhere))
            p_value = max(self._p_value(evidence.changed, control) for control in controls)
            if not _SIGNIFICANCE < p_value < _HOPELESS:
                break
        evidence.is_blamed = p_value <= _SIGNIFICANCE

    def _sample(self, evidence: Evidence, size: int) -> None:
        state = evidence.counterfactual.state
        for variation in range(len(evidence.changed), size):
            changed = self._brancher.branch(state, evidence.counterfactual.intervention, variation)
            unchanged = self._brancher.branch(state, None, variation)
            evidence.changed.append(changed)
            evidence.unchanged.append(unchanged)

    def _p_value(self, changed: Sequence[Episode], control: Sequence[Episode]) -> float:
        """One-sided: Fisher's exact test on the runs saved, or else Mann-Whitney on the returns."""
        if not self._has_failed:
            utilities = self._utilities(changed), self._utilities(control)
            return float(stats.mannwhitneyu(*utilities, alternative="greater").pvalue)
        table = [[self._saved(runs), len(runs) - self._saved(runs)] for runs in (changed, control)]
        return float(stats.fisher_exact(table, alternative="greater")[1])

    def _saved(self, episodes: Sequence[Episode]) -> int:
        return sum(not self._outcomes.failures_of(episode) for episode in episodes)

    def _utilities(self, episodes: Sequence[Episode]) -> Array:
        return np.array([self._outcomes.utility(episode) for episode in episodes])
