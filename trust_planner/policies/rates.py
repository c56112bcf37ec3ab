"""The statistics of a verdict: exact intervals, the gate on a rate, and the paired test."""

import math
from bisect import bisect_left
from collections.abc import Collection

import numpy as np
from scipy import stats

from trust_planner.policies.explanation import amount, counted, listed
from trust_planner.policies.model import Array
from trust_planner.policies.verdict import (
    FailureRate,
    Gate,
    PairedCounts,
    PairedTest,
    Verdict,
    percent,
)

SIGNIFICANCE = 0.05
_MOST_EPISODES = 10**9


def failure_rate(count: int, episodes: int) -> FailureRate:
    low = stats.beta.ppf(SIGNIFICANCE / 2, count, episodes - count + 1) if count else 0.0
    return FailureRate(count, episodes, float(low), _upper_bound(count, episodes))


def _upper_bound(count: int, episodes: int) -> float:
    if count >= episodes:
        return 1.0
    return float(stats.beta.ppf(1 - SIGNIFICANCE / 2, count + 1, episodes - count))


def gate(rate: FailureRate, limit: float) -> Gate:
    """It passes only if the whole interval lies below the limit."""
    below = f"below {100 * limit:g}%"
    if rate.high < limit:
        return Gate(limit, True, 0, f"Passed: the runs show that the failure rate is {below}.")
    more = _more_episodes(rate, limit)
    if rate.low >= limit:
        reason = f"the runs show that the failure rate is not {below}."
    else:
        reason = f"the runs do not show that the failure rate is {below}. "
        if more is None:
            reason += "At the rate so far, no number of runs would."
        else:
            condition = "fail no more often" if rate.count else "do not fail"
            reason += (
                f"It would take {more:,} more that {condition}: {rate.episodes + more:,} in all. "
                "Raise the time limit, and `episodes` if that is set."
            )
    return Gate(limit, False, more, f"Not passed: {reason}")


def _more_episodes(rate: FailureRate, limit: float) -> int | None:
    def is_enough(episodes: int) -> bool:
        count = math.ceil(rate.count * episodes / rate.episodes)
        return _upper_bound(count, episodes) < limit

    if not is_enough(_MOST_EPISODES):
        return None
    return bisect_left(range(rate.episodes, _MOST_EPISODES), True, key=is_enough)


def paired_test(
    names: tuple[str, str],
    verdicts: tuple[Verdict, Verdict],
    return_changes: Array,
    least_return_change: float,
) -> PairedTest:
    """The second is worse if it fails more often: in all, or in any kind but a time-out.

    It is worse too if it scores noticeably less without failing less. The tests share the 5%.
    """
    first, second = verdicts
    overall = _paired_counts("", _failed(first), _failed(second))
    kinds = {kind.name: kind for kind in (*first.kinds, *second.kinds) if kind.rate.count}
    by_kind = [_paired_counts(name, _failed(first, name), _failed(second, name)) for name in kinds]
    harmful = [counts for counts in by_kind if not kinds[counts.kind].is_time_out]
    if len(kinds) == 1:  # it is the overall test again
        harmful = []
    level = SIGNIFICANCE / (2 + len(harmful))
    change = float(return_changes.mean())
    p_lower_return = 1.0
    if return_changes.any():
        p_lower_return = float(
            stats.wilcoxon(return_changes[return_changes != 0], alternative="less").pvalue
        )
    fails_less = _p_at_least(overall.only_first, overall.only_second) < level

    faults = [f"has “{counts.kind}” more often" for counts in harmful if counts.p_worse < level]
    if overall.p_worse < level:
        faults.insert(0, "fails more often")
    if p_lower_return < level and change < -least_return_change and not fails_less:
        faults.append(f"scores {amount(-change)} less on average")
    episodes = len(return_changes)
    detail = (
        f"This goes by a paired test on the same {counted(episodes, 'start')}. From "
        f"{overall.only_second:,} of them {names[1]} failed and {names[0]} did not, and from "
        f"{overall.only_first:,} it was the other way round."
    )
    if faults:
        headline = f"Worse: {names[1]} {listed(faults)}."
    elif fails_less:
        headline = f"Better: {names[1]} fails less often."
    else:
        headline = f"No regression of {names[1]} is shown."
        possible = percent(_upper_bound(overall.only_second, episodes))
        detail += (
            f" The runs cannot rule out that {names[1]} fails from {possible} of starts where "
            f"{names[0]} does not."
        )
    return PairedTest(
        is_worse=bool(faults),
        is_better=fails_less and not faults,
        episodes=episodes,
        failures=(overall, *by_kind),
        return_change=change,
        p_lower_return=p_lower_return,
        headline=headline,
        detail=detail,
    )


def _failed(verdict: Verdict, name: str | None = None) -> set[int]:
    kinds = [kind for kind in verdict.kinds if name in (None, kind.name)]
    return {episode for kind in kinds for episode in kind.episodes}


def _paired_counts(kind: str, first: Collection[int], second: Collection[int]) -> PairedCounts:
    only_first = len(np.setdiff1d(list(first), list(second)))
    only_second = len(np.setdiff1d(list(second), list(first)))
    return PairedCounts(kind, only_first, only_second, _p_at_least(only_second, only_first))


def _p_at_least(heads: int, tails: int) -> float:
    """The chance of so many heads or more, from a fair coin."""
    return float(stats.binom.sf(heads - 1, heads + tails, 0.5))
