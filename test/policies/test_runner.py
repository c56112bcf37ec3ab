import gc
import math
import multiprocessing
import os
from dataclasses import replace

import numpy as np
import pytest

from trust_planner import InputError, explain_policy, policy_from_function
from trust_planner.deadline import Deadline
from trust_planner.policies import outcomes as outcomes_module
from trust_planner.policies.episodes import TrajectoryBudget

gymnasium = pytest.importorskip("gymnasium")
from simulated_robots import Corridor, in_corridor, straight_on  # noqa: E402

needs_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="there is one core")


def in_workers(policy, count, deadline=None):
    """The episodes are taken to be slow, so that workers are worth starting."""
    outcomes = policy.outcomes
    slow = replace(outcomes, pace=replace(outcomes.pace, seconds=1.0))
    return slow.extended(policy.agent, 1.0, deadline or Deadline(), count)


def test_batches_and_workers_give_the_episodes_of_a_plain_loop():
    def balance(rows):
        return (rows[:, 2] + 0.02 * rows[:, 3] > 0).astype(int)

    env = gymnasium.make("CartPole-v1")
    expected = []
    for seed in range(5, 85):
        rows = [env.reset(seed=seed)[0]]
        while not any((step := env.step(int(balance(rows[-1][None])[0])))[2:4]):
            rows.append(step[0])
        expected.append(np.array(rows).tolist())
    keys = {"environment": "CartPole-v1", "seed": 5}
    in_batches = policy_from_function(balance, episodes=80, **keys).outcomes
    forked = in_workers(policy_from_function(balance, episodes=2, **keys), 80)
    for outcomes in (in_batches, forked):
        assert [episode.steps.observations.tolist() for episode in outcomes.episodes] == expected
    assert not multiprocessing.active_children()


@needs_cores
def test_environments_run_in_workers_and_the_policy_here_in_batches():
    calls = []

    def counting(rows):
        calls.append(len(rows))
        return straight_on(rows)

    here = {"here": {"info": {"process": os.getpid()}}}
    outcomes = in_workers(in_corridor(counting, episodes=2, failures=here), 300)
    assert outcomes.verdict.rate.count == 2
    assert calls.count(32) > 50


def test_episodes_go_on_while_time_remains_and_none_is_cut_off():
    deadline = Deadline(1000)

    def stop_beginning(stage):
        if int(stage.split()[-1]) > 100 and deadline.seconds < 600:
            deadline.began -= 600

    class SharedClock(Deadline):
        seconds = property(lambda self: deadline.seconds)

    policy = in_corridor(episodes=2)
    clock = SharedClock(1000, stop_beginning)
    outcomes = replace(policy.outcomes, pace=replace(policy.outcomes.pace, seconds=1e-9))
    episodes = outcomes.extended(policy.agent, 0.5, clock, 5000).episodes
    assert 100 < len(episodes) < 400
    assert [episode.seed for episode in episodes] == list(range(len(episodes)))


def test_by_default_explain_runs_more_episodes_and_shows_a_kind_that_the_first_lack(monkeypatch):
    monkeypatch.setattr(outcomes_module, "DEFAULT_MOST_EPISODES", 500)
    monkeypatch.setattr(TrajectoryBudget, "_MAX_STEPS", 1000)
    policy = in_corridor(episodes=None, seed=10)
    assert [kind.name for kind in policy.outcomes.verdict.kinds] == ["crash"]
    result = explain_policy(policy, time_limit=math.inf)
    assert {kind: rate.count for kind, rate in result.failure_kinds.items()} == {
        "crash": 50,
        "time-out": 5,
    }
    assert "too few" not in result.performance
    assert result[1].failure_kind == "time-out"
    assert (10 + result[1].episode) % 100 == 3


def test_copies_that_share_their_state_are_run_one_at_a_time():
    class Shared(Corridor):
        world = {}  # noqa: RUF012
        position = property(
            lambda self: self.world["position"],
            lambda self, position: self.world.update(position=position),
        )

    outcomes = policy_from_function(straight_on, environment=Shared, episodes=50).outcomes
    assert not outcomes.pace.is_parallel
    assert outcomes.returns == in_corridor(episodes=50).outcomes.returns


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("fails_at_seed", r"at step 0 from seed 40, in .*robots.py:\d+: .* diverged"),
        pytest.param("exits_at_seed", "ended its worker process", marks=needs_cores),
    ],
)
def test_an_environment_that_fails_is_named(option, message):
    with pytest.raises(InputError, match=message):
        in_workers(in_corridor(episodes=2, environment_options={option: 40}), 100)
    assert not multiprocessing.active_children()


def test_an_interrupt_leaves_no_worker():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        in_workers(in_corridor(episodes=2), 100, Deadline(progress=interrupt))
    assert not multiprocessing.active_children()


@needs_cores
def test_a_worker_collects_none_of_the_garbage_that_it_inherits():
    parent = os.getpid()

    class HoldsThreads:
        def __del__(self):
            if os.getpid() != parent:  # a real one would hang
                os._exit(1)

    class Collecting(Corridor):
        def reset(self, seed=None, options=None):
            if os.getpid() != parent:
                gc.collect()
            return super().reset(seed=seed)

    policy = policy_from_function(straight_on, environment=Collecting, episodes=2)
    cycle = [HoldsThreads()]
    cycle.append(cycle)
    gc.collect()  # it survives, and so joins the oldest generation
    del cycle
    assert len(in_workers(policy, 4).episodes) == 4


def test_episodes_that_used_up_the_time_still_give_a_verdict():
    policy = in_corridor(episodes=10)
    policy = policy.on_outcomes(policy.outcomes, Deadline(-1))
    result = explain_policy(policy, time_limit=1e-9)
    assert result.failure_rate.count == 2
    assert [example.failure_kind for example in result[:2]] == ["crash", "time-out"]
