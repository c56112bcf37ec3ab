"""Setting a monitor's thresholds: by false alarms for each run, or by shares of the time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import stats

from trust_planner.deadline import Deadline
from trust_planner.policies.episodes import Episode
from trust_planner.policies.explanation import amount, counted
from trust_planner.policies.landmarks import Landmarks
from trust_planner.policies.model import Array
from trust_planner.policies.outcomes import Outcomes
from trust_planner.policies.policy import Policy
from trust_planner.policies.rates import failure_rate
from trust_planner.policies.risk import Forest, fit_forest
from trust_planner.policies.signals import Signals, sample_of, set_stakes
from trust_planner.policies.sources.observations import ObservationScene, thinned
from trust_planner.policies.verdict import FailureRate, percent

LEAD_SECONDS = 0.5
"""A warning counts only if it comes this long before the failure."""
_EARLIEST_RISKY = 0.75
"""The forest learns from the rows between this many seconds before a failure and LEAD_SECONDS.
Later rows would spend its false alarms on near misses, of which a warning comes too late."""
_LATEST_SAFE = 3.0
"""Up to this many seconds before a failure, a failed run counts as safe."""
DEFAULT_STEP_SECONDS = 0.1
_CONFIDENCE = 0.9
"""That the share of good runs with an alarm is no higher than was asked for."""
_LEAST_FAILURES = 3
"""To learn from."""
_MOST_RUNS = 600
"""Of each part. More would only take time."""
_FOLDS = 4
_LEAST_DISTANCE = 1e-6
_FAR_OUT = 1.5
"""With no false alarm to spare, unfamiliar is this many times as far as any good run went."""


class Thresholds(NamedTuple):
    critical: float
    unfamiliar: float
    overdue: float = math.inf
    """In steps since the run began."""


@dataclass(frozen=True)
class MonitorQuality:
    """On runs to which neither the scores nor the thresholds were fitted."""

    recall: FailureRate | None
    """Of the failed runs, those with an alarm at least LEAD_SECONDS ahead. None if none failed."""
    lead_time: float | None
    """The median seconds from the first alarm to the failure, in those runs."""
    false_alarms: FailureRate | None
    """Of the good runs, those with any alarm."""
    recall_by_kind: dict[str, FailureRate] = field(default_factory=dict)

    @property
    def sentence(self) -> str:
        text = "On runs that it was not fitted to, "
        if self.recall:
            kinds = ", ".join(
                f"{kind} {rate.count:,} of {rate.episodes:,}"
                for kind, rate in self.recall_by_kind.items()
            )
            text += (
                f"it warned of {self.recall.count:,} of {counted(self.recall.episodes, 'failure')} "
                f"at least {LEAD_SECONDS:g} s ahead ({self.recall.interval}; {kinds})."
            )
        else:
            text += "none failed, so it is not known how well it warns of a failure."
        if self.lead_time is not None:
            text += f" Its median lead was {amount(self.lead_time)} s."
        if alarms := self.false_alarms:
            text += (
                f" It raised an alarm in {alarms.count:,} of "
                f"{counted(alarms.episodes, 'good run')} ({alarms.interval})."
            )
        return text


class Calibration(NamedTuple):
    signals: Signals
    thresholds: Thresholds
    notes: list[str]
    quality: MonitorQuality | None = None
    predicts_failure: bool = False


def by_shares_of_time(
    policy: Policy, share: float, unfamiliar_share: float, deadline: Deadline
) -> Calibration:
    scene = policy.scene
    agent = policy.agent
    assert isinstance(scene, ObservationScene)
    assert agent is not None
    sample = sample_of(scene.observations)
    rows = thinned(scene.observations)[sample]
    landmarks = Landmarks(rows, agent.layout.is_one_number)
    notes = set_stakes(landmarks, policy, deadline) if agent.output == "action" else []
    signals = Signals(agent, landmarks)
    stretches = [scene.observations[sample]]
    if agent.memory_size:
        stretches = np.split(scene.observations, scene.starts[1:])
    criticality = np.concatenate([signals.along(stretch)[0] for stretch in stretches])
    # Each stretch is measured against landmarks from the others, as a new run would be.
    distances = []
    for fold in np.array_split(np.arange(len(rows)), min(_FOLDS, len(rows))):
        deadline.report("setting the thresholds")
        others = np.delete(rows, fold, axis=0) if len(rows) > 1 else rows
        distances.append(Landmarks(others, agent.layout.is_one_number).measure(rows[fold])[:, 0])
    unfamiliar = _exceeded_by_share(np.concatenate(distances), unfamiliar_share)
    thresholds = Thresholds(
        _exceeded_by_share(criticality, share), max(unfamiliar, _LEAST_DISTANCE)
    )
    return Calibration(signals, thresholds, notes)


def _exceeded_by_share(scores: Array, share: float) -> float:
    """Scores may tie, so take the one that leaves a share above it nearest to that wanted."""
    values, counts = np.unique(scores, return_counts=True)
    shares_above = 1 - np.cumsum(counts) / len(scores)
    return float(values[np.abs(shares_above - share).argmin()])


def by_false_alarms(policy: Policy, false_alarms: float, deadline: Deadline) -> Calibration:
    """The episodes are split three ways: to fit the scores, to set the thresholds, and to test."""
    outcomes = policy.outcomes
    agent = policy.agent
    assert outcomes is not None
    assert agent is not None
    kept = [episode for episode in outcomes.episodes if episode.trajectory]
    good = [episode for episode in kept if not outcomes.failures_of(episode)]
    failed = [episode for episode in kept if outcomes.failures_of(episode)]
    good_to_fit, good_to_calibrate, good_to_test = _dealt(good, (3, 5, 2))
    failed_to_fit, failed_to_test = _dealt(failed, (3, 1))

    deadline.report("learning from the episodes")
    familiar = np.concatenate([_rows(episode) for episode in good_to_fit or failed_to_fit])
    landmarks = Landmarks(familiar[sample_of(familiar)], agent.layout.is_one_number)
    forest = _forest(outcomes, good_to_fit, failed_to_fit)
    notes = []
    if forest is None:
        notes.append("Too few runs had a mishap to learn from, so critical means much is at stake.")
        if agent.output == "action":
            notes += set_stakes(landmarks, policy, deadline)
    signals = Signals(agent, landmarks, forest)

    deadline.report("setting the thresholds")
    quiet_runs = [episode.steps.observations for episode in good_to_calibrate or good]
    if not quiet_runs:
        notes.append("No run was good, so the thresholds go by the first steps of failed ones.")
        margin = steps_in(_LATEST_SAFE, outcomes)
        quiet_runs = [
            episode.steps.observations[: max(1, _first_failure(outcomes, episode) - margin)]
            for episode in failed_to_fit
        ]
    has_time_outs = any(kind.is_time_out and kind.rate.count for kind in outcomes.verdict.kinds)
    thresholds = _thresholds(signals, quiet_runs, false_alarms, has_time_outs)
    if _alarms_allowed(len(quiet_runs), false_alarms) < (2 if has_time_outs else 1):
        notes.append(
            f"There were too few good runs to keep false alarms under {percent(false_alarms)} for "
            "sure. Raise the time limit, and `episodes` if that is set."
        )
    if not outcomes.step_seconds:
        notes.append(f"A step is taken to last {DEFAULT_STEP_SECONDS:g} s. Set `step_seconds`.")

    deadline.report("testing the monitor")
    quality = _quality(outcomes, signals, thresholds, good_to_test, failed_to_test)
    return Calibration(signals, thresholds, [quality.sentence, *notes], quality, bool(forest))


def steps_in(seconds: float, outcomes: Outcomes | None) -> int:
    step_seconds = (outcomes and outcomes.step_seconds) or DEFAULT_STEP_SECONDS
    return max(1, math.ceil(seconds / step_seconds - 1e-9))


def _dealt(episodes: Sequence[Episode], shares: Sequence[int]) -> list[list[Episode]]:
    """Dealt out in turn, so that each part has its share however few there are."""
    turns = [
        part for turn in range(max(shares)) for part, share in enumerate(shares) if turn < share
    ]
    parts: list[list[Episode]] = [[] for _ in shares]
    for number, episode in enumerate(episodes):
        parts[turns[number % len(turns)]].append(episode)
    return [part[:_MOST_RUNS] for part in parts]


def _rows(episode: Episode) -> Array:
    return thinned(episode.steps.observations)


def _first_failure(outcomes: Outcomes, episode: Episode) -> int:
    return min(outcomes.failures_of(episode).values())


def _forest(
    outcomes: Outcomes, good: Sequence[Episode], failed: Sequence[Episode]
) -> Forest | None:
    """Time-outs are left out: a single observation does not show how late it is."""
    lead = steps_in(LEAD_SECONDS, outcomes)
    earliest = steps_in(_EARLIEST_RISKY, outcomes)
    margin = steps_in(_LATEST_SAFE, outcomes)
    risky = []
    safe = [_rows(episode) for episode in good]
    for episode in failed:
        failures = outcomes.failures_of(episode)
        steps = [step for kind, step in failures.items() if not outcomes.is_time_out(kind)]
        if steps:
            rows = _rows(episode)[: min(steps) + 1]
            risky.append(rows[-earliest : max(1, len(rows) + 1 - lead)])
            safe.append(rows[:-margin])
    if len(risky) < _LEAST_FAILURES or not sum(map(len, safe)):
        return None
    return fit_forest(risky, safe)


def _alarms_allowed(runs: int, false_alarms: float) -> int:
    """The sum of the ranks, from the top, at which the thresholds may stand among these runs.

    A threshold at the r-th highest of n runs is exceeded by a share of new runs that follows
    Beta(r, n + 1 − r), whatever the scores are.
    """
    return int(stats.binom.ppf(1 - _CONFIDENCE, runs, false_alarms))


def _thresholds(
    signals: Signals, quiet_runs: Sequence[Array], false_alarms: float, has_time_outs: bool
) -> Thresholds:
    """Criticality gets the false alarms that the other two causes leave."""
    peaks = np.array([np.max(signals.along(rows), axis=1) for rows in quiet_runs])
    lengths = np.array([len(rows) for rows in quiet_runs])
    allowed = _alarms_allowed(len(quiet_runs), false_alarms)
    unfamiliar_rank = allowed // 20
    overdue_rank = max(1, allowed // 20) if has_time_outs else 0
    critical_rank = max(1, allowed - unfamiliar_rank - overdue_rank)
    unfamiliar = _FAR_OUT * peaks[:, 1].max()
    if unfamiliar_rank:
        unfamiliar = _at_rank(peaks[:, 1], unfamiliar_rank)
    return Thresholds(
        critical=_at_rank(peaks[:, 0], critical_rank),
        unfamiliar=max(float(unfamiliar), _LEAST_DISTANCE),
        overdue=_at_rank(lengths, overdue_rank) if has_time_outs else math.inf,
    )


def _at_rank(values: Array, rank: int) -> float:
    """A hair above it, since one row alone may round differently than in a batch."""
    value = float(np.sort(values)[-min(rank, len(values))])
    return value + 1e-6 * abs(value)


def _quality(
    outcomes: Outcomes,
    signals: Signals,
    thresholds: Thresholds,
    good: Sequence[Episode],
    failed: Sequence[Episode],
) -> MonitorQuality:
    def first_alarm(episode: Episode) -> float:
        criticality, distance = signals.along(episode.steps.observations)
        is_alarm = (criticality > thresholds.critical) | (distance > thresholds.unfamiliar)
        is_alarm |= np.arange(1, episode.length + 1) > thresholds.overdue
        return int(is_alarm.argmax()) if is_alarm.any() else math.inf

    def share(flags: Sequence[bool]) -> FailureRate:
        return failure_rate(int(sum(flags)), len(flags))

    least_lead = steps_in(LEAD_SECONDS, outcomes)
    leads = []
    warned_by_kind: dict[str, list[bool]] = {}
    for episode in failed:
        alarm = first_alarm(episode)
        # A failure is the result of its step, so it comes one step after that step's observation.
        leads.append(_first_failure(outcomes, episode) + 1 - alarm)
        for kind, step in outcomes.failures_of(episode).items():
            warned_by_kind.setdefault(kind, []).append(step + 1 - alarm >= least_lead)
    in_time = [lead for lead in leads if lead >= least_lead]
    step_seconds = outcomes.step_seconds or DEFAULT_STEP_SECONDS
    return MonitorQuality(
        recall=failure_rate(len(in_time), len(leads)) if leads else None,
        lead_time=float(np.median(in_time)) * step_seconds if in_time else None,
        false_alarms=share([first_alarm(episode) < math.inf for episode in good]) if good else None,
        recall_by_kind={kind: share(flags) for kind, flags in warned_by_kind.items()},
    )
