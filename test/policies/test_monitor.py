import math

import numpy as np
import pytest

from trust_planner import (
    InputError,
    Monitor,
    explain_policy,
    policy_from_arrays,
    policy_from_function,
)


def ranges(seed, count=3000, width=3):
    return np.random.default_rng(seed).uniform(0.2, 5, (count, width)).astype(np.float32)


def drive_or_brake(seen):
    return np.column_stack([np.minimum(1 - 1 / seen[:, 0], 0.5), np.zeros(len(seen))])


@pytest.mark.parametrize("width", [3, 40])
def test_the_shares_hold_on_new_observations(width):
    policy = policy_from_function(drive_or_brake, ranges(0, width=width), output="q")
    monitor = Monitor(policy, share=0.05, unfamiliar_share=0.02)
    new = ranges(1, width=width)
    critical, unfamiliar, *_ = map(np.array, zip(*map(monitor.score, new), strict=True))
    assert critical.mean() == pytest.approx(0.05, abs=0.015)
    assert unfamiliar.mean() == pytest.approx(0.02, abs=0.015)
    assert new[critical, 0].max() < new[~critical, 0].min()
    assert monitor.score(np.full(width, 12.0)).unfamiliar


@pytest.mark.parametrize("output", ["q", "logits"])
def test_its_criticality_is_that_of_the_explanation(output):
    policy = policy_from_function(drive_or_brake, ranges(0, 300), output=output)
    monitor = Monitor(policy)
    for example in explain_policy(policy):
        assert monitor.score(example.observation).criticality == pytest.approx(
            example.criticality, rel=1e-4
        )


def test_odd_readings():
    seen = np.column_stack([ranges(0, 500), np.ones(500, np.float32)])
    monitor = Monitor(policy_from_function(drive_or_brake, seen, output="q"))
    assert not monitor.score([2, 2, 2, 1]).warning
    assert monitor.score([2, 2, 2, 0]).unfamiliar  # that value had never changed
    assert monitor.score([2, np.nan, 2, 1]).unfamiliar
    assert monitor.score([2, np.inf, 2, 1]) == monitor.score([2, seen.max(), 2, 1])
    with pytest.raises(InputError, match=r"shape \(4,\)"):
        monitor.score([1, 2])
    with pytest.raises(InputError, match="needs a network or a function"):
        Monitor(policy_from_arrays(q=[[0, 1]]))


def test_without_q_the_stakes_come_from_branching():
    pytest.importorskip("gymnasium")
    path = np.array([1] * 35 + [2] + [0] * 12)  # along the cliff's edge
    path[:24] = 2
    policy = policy_from_function(
        lambda states: path[states],
        environment="CliffWalking-v1",
        environment_options={"max_episode_steps": 40},
        episodes=2,
    )
    monitor = Monitor(policy, share=0.3)
    assert monitor.score(30).criticality > 5 * monitor.score(35).criticality
    assert monitor.score(5).unfamiliar


@pytest.fixture(scope="module")
def corridor_monitor():
    robots = pytest.importorskip("simulated_robots")
    return Monitor(robots.in_corridor(episodes=600), time_limit=math.inf)


def new_runs(seeds):
    robots = pytest.importorskip("simulated_robots")
    episodes = robots.in_corridor(episodes=len(seeds), seed=seeds[0]).outcomes.episodes
    return {episode.seed: episode.steps.observations for episode in episodes}


def warnings_in(monitor, observations):
    monitor.reset()
    return [monitor.score(observation).warning for observation in observations]


def test_it_learns_to_warn_of_failures_and_keeps_its_false_alarms(corridor_monitor):
    false_alarms = []
    for seed, observations in new_runs(range(1000, 1300)).items():
        warnings = warnings_in(corridor_monitor, observations)
        if seed % 10 == 7 or seed % 100 == 3:
            assert all(warnings[-5:])  # half a second
        else:
            false_alarms.append(any(warnings))
    assert np.mean(false_alarms) <= 0.1


def test_it_reports_on_runs_that_it_was_not_fitted_to(corridor_monitor):
    quality = corridor_monitor.quality
    assert corridor_monitor.predicts_failure
    assert quality.recall.count == quality.recall.episodes < 66 / 3
    assert 0 < quality.false_alarms.episodes < 534 / 4
    assert quality.lead_time >= 0.5
    assert quality.sentence in corridor_monitor.notes


def test_an_alarm_does_not_flicker_and_ends_with_its_run(corridor_monitor):
    wall, clear = [10.05, 4.95], [10.05, 30]
    assert warnings_in(corridor_monitor, [clear, wall, clear, clear, wall, clear]) == [0] + [1] * 5
    assert warnings_in(corridor_monitor, [clear]) == [False]


def test_a_run_is_overdue_only_if_the_monitor_is_told_when_runs_begin():
    robots = pytest.importorskip("simulated_robots")
    monitor = Monitor(robots.in_corridor(), time_limit=math.inf)
    assert not any(monitor.score([3.05, 30]).overdue for _ in range(100))
    monitor.reset()
    assert [monitor.score([3.05, 30]).overdue for _ in range(21)] == [False] * 20 + [True]


def test_false_alarms_need_runs():
    with pytest.raises(InputError, match="needs an `environment`"):
        Monitor(policy_from_function(drive_or_brake, ranges(0, 50), output="q"), false_alarms=0.1)
