import numpy as np
import pytest
from scipy import stats

from trust_planner.policies.rates import failure_rate, gate, paired_test
from trust_planner.policies.verdict import FailureKind, Verdict, percent


@pytest.mark.parametrize(("count", "episodes"), [(0, 20), (1, 30), (50, 1500), (19, 20), (7, 7)])
def test_the_interval_is_clopper_and_pearsons(count, episodes):
    rate = failure_rate(count, episodes)
    expected = stats.binomtest(count, episodes).proportion_ci(method="exact")
    assert (rate.low, rate.high) == pytest.approx(tuple(expected), abs=1e-9)


@pytest.mark.parametrize("true_rate", [0.004, 0.03, 0.5, 0.95])
def test_it_holds_the_truth_at_least_as_often_as_it_claims(true_rate):
    rates = [failure_rate(count, 120) for count in range(121)]
    holding = [rate.count for rate in rates if rate.low <= true_rate <= rate.high]
    assert stats.binom.pmf(holding, 120, true_rate).sum() >= 0.95


def test_the_gate_says_how_many_more_runs_it_needs():
    # With no failure, n runs rule out 1% once 0.99^n is below 0.025: from 368 on.
    assert gate(failure_rate(0, 20), 0.01).more_episodes == 348
    assert not gate(failure_rate(0, 367), 0.01).passed
    assert gate(failure_rate(0, 368), 0.01).passed
    episodes = 200 + gate(failure_rate(1, 200), 0.01).more_episodes
    assert gate(failure_rate(-(-episodes // 200), episodes), 0.01).passed
    assert gate(failure_rate(2, 100), 0.01).more_episodes is None
    assert "show that the failure rate is not below 1%" in gate(failure_rate(9, 100), 0.01).sentence


def verdict(**failed):
    kinds = tuple(
        FailureKind(name, failure_rate(len(numbers), 100), name == "stall", tuple(numbers))
        for name, numbers in failed.items()
    )
    count = len(set().union(*failed.values()))
    return Verdict(failure_rate(count, 100), kinds, failure_rate(0, 100).high, is_guessed=False)


@pytest.mark.parametrize(
    ("first", "second", "return_change", "is_worse"),
    [
        ({"fall": range(6)}, {"fall": range(19)}, 0, True),
        ({"fall": range(19)}, {"fall": range(6)}, 0, False),
        ({"fall": range(10)}, {"fall": range(10, 22)}, 0, False),
        ({"stall": range(30)}, {"fall": range(15)}, 0, True),
        ({"fall": range(30)}, {"stall": range(30)}, 0, False),
        ({"fall": range(5)}, {"fall": range(5)}, -3, True),
        ({"fall": range(5)}, {"fall": range(5)}, -0.5, False),
        ({"fall": range(30)}, {"fall": range(5)}, -3, False),
    ],
    ids=["more", "fewer", "luck", "harm for stalls", "stalls for harm", "points", "few", "safer"],
)
def test_what_counts_as_worse(first, second, return_change, is_worse):
    verdicts = verdict(**first), verdict(**second)
    result = paired_test(("old", "new"), verdicts, np.full(100, float(return_change)), 1.0)
    assert result.is_worse == is_worse


def test_the_paired_test_counts_only_the_seeds_that_differ():
    verdicts = verdict(fall=range(41)), verdict(fall=range(1, 50))
    overall = paired_test(("old", "new"), verdicts, np.zeros(100), 1.0).failures[0]
    assert (overall.only_first, overall.only_second) == (1, 9)
    assert overall.p_worse == pytest.approx(11 / 1024)


def test_a_share_is_never_rounded_to_all_or_nothing():
    shares = [0, 0.00000253, 0.0337, 0.1, 0.5, 0.9987, 0.9999999, 1]
    assert " ".join(map(percent, shares)) == "0% 0.00025% 3.4% 10% 50% 99.87% 99.99% 100%"
