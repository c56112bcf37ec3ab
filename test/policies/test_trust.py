import json
import math
import random
from functools import partial

import numpy as np
import pytest

import trust_planner as tp
from trust_planner import load_policy, policy_from_function
from trust_planner.deadline import Deadline
from trust_planner.policies.branching import branching, holding
from trust_planner.policies.explanation import CUT_SHORT

gymnasium = pytest.importorskip("gymnasium")
from simulated_robots import in_corridor, swerving  # noqa: E402

TAXI = next(name for name in gymnasium.registry if name.startswith("Taxi"))

# So that no result depends on how fast the machine is.
explain_policy = partial(tp.explain_policy, time_limit=math.inf)
contrast_policies = partial(tp.contrast_policies, time_limit=math.inf)


def balance(seen):
    return (seen @ [0.1, 0.5, 6, 1.5] > 0).astype(int)


def is_in_fault(seen):
    return np.asarray(seen)[..., 2] > 0.046


def faulty(seen):
    return np.where(is_in_fault(seen), 0, balance(seen))


def cartpole(function, **keys):
    options = {"environment_options": {"max_episode_steps": 80}, "episodes": 20}
    return policy_from_function(function, environment="CartPole-v1", **options | keys)


def table_of(tmp_path, environment):
    (tmp_path / "table.yaml").write_text(f"environment: {environment}\nepisodes: 20")
    return load_policy(tmp_path / "table.yaml")


def test_the_decision_that_lost_an_episode_comes_first_and_its_branch_is_true():
    result = explain_policy(cartpole(faulty, observation_names=["x", "v", "lean", "turn"]))
    first = result[0]
    assert 0 < len(result.failed_episodes) < 6
    assert result.failed_episodes == tuple(np.flatnonzero(np.array(result.returns) < 80))
    assert result.message.startswith("In 20 runs")
    assert (first.kind, first.action) == ("failure", "push left")
    assert is_in_fault(first.observation)
    assert "lean" in first.sentence
    assert "episode" not in first.sentence
    for run in first.runs:
        env = gymnasium.make("CartPole-v1")
        env.reset(seed=first.episode)
        assert sum(env.step(action)[1] for action in run.actions) == run.total
    assert first.runs[0].total < first.runs[1].total == 80
    assert json.loads(json.dumps(result.to_json()))["examples"][0]["other_return"] == 80


def test_a_sound_policy_has_no_fault_and_much_at_stake():
    result = explain_policy(cartpole(balance))
    assert result.performance.startswith("In 20 runs, too few to find rare failures, none failed")
    assert "cannot rule out a failure rate of 17%" in result.performance
    assert [example.kind for example in result] == ["critical"] * 5
    assert result[0].runs[1].total < 80
    assert result.examples == explain_policy(cartpole(balance)).examples


def test_an_environment_may_be_an_instance():
    env = gymnasium.make("CartPole-v1", max_episode_steps=80)
    given = explain_policy(policy_from_function(faulty, environment=env, episodes=20))
    assert given[0].sentence == explain_policy(cartpole(faulty))[0].sentence


def test_bad_luck_is_not_blamed_on_a_decision(npz, tmp_path):
    q = np.nan_to_num(table_of(tmp_path, "FrozenLake-v1").model.known_q)
    result = explain_policy(load_policy(npz(q=q), environment="FrozenLake-v1", episodes=20))
    failures = [example for example in result if example.kind != "critical"]
    assert {example.failure_kind for example in failures} == {"fall into a hole", "time-out"}
    assert all("No single decision is to blame" in example.sentence for example in failures)


def test_a_table_that_goes_in_circles(npz, tmp_path):
    trusted = table_of(tmp_path, TAXI)
    lessons = explain_policy(trusted)
    assert len({lesson.action for lesson in lessons}) == 5
    assert len({lesson.other_action for lesson in lessons}) >= 4
    actions = np.nan_to_num(trusted.model.known_q).argmax(axis=1)
    state = int(trusted.outcomes.rollouts.observations[3, 0])
    actions[state] = 5
    policy = load_policy(npz(actions=actions), environment=TAXI, episodes=20)
    for result in (explain_policy(policy), explain_policy(policy, check_against=trusted)):
        assert (result[0].observation, result[0].action) == ([state], "drop off")


class Ledge(gymnasium.Env):
    """Walk right to 1 with a continuous action. Like a physics engine, copies share its state."""

    observation_space = gymnasium.spaces.Dict(
        place=gymnasium.spaces.Box(-9, 9, (1,)), task=gymnasium.spaces.Text(5)
    )
    action_space = gymnasium.spaces.Box(-1, 1, (1,))

    def __init__(self, is_seeded=True):
        self.is_seeded = is_seeded
        self.world = [0.0]

    def __deepcopy__(self, _):
        twin = Ledge()
        twin.world = self.world
        return twin

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.world[0] = (self.np_random if self.is_seeded else random).uniform(0, 0.1)
        return self.step([0])[0], {}

    def step(self, action):
        self.world[0] += 0.1 * float(action[0])
        has_fallen = action[0] < -0.9
        is_there = self.world[0] >= 1
        seen = {"place": np.float32(self.world), "task": "walk"}
        return seen, float(is_there) - float(has_fallen), has_fallen or is_there, False, {}


def stumbling(seen):
    return np.where(np.abs(seen["place"] - 0.55) < 0.012, -1.0, 1.0)


def test_a_continuous_policy_on_a_dictionary_whose_environment_cannot_be_copied():
    policy = policy_from_function(stumbling, environment=Ledge, episodes=20)
    first = explain_policy(policy)[0]
    assert (first.kind, first.action) == ("failure", "[-1]")
    assert first.observation[0] == pytest.approx(0.55, abs=0.012)
    rollouts = policy.outcomes.rollouts
    with branching(rollouts, policy.agent, Deadline()) as brancher:
        again = [brancher.branch(4, holding(rollouts.actions[4], 1)) for _ in range(3)]
    for episode in again:
        assert np.array_equal(episode.steps.observations, rollouts.episode_of(4).steps.observations)


def test_an_environment_that_ignores_its_seed_is_not_branched():
    policy = policy_from_function(
        stumbling, environment=Ledge, environment_options={"is_seeded": False}, episodes=100
    )
    result = explain_policy(policy)
    assert "does not repeat itself" in result.message
    assert result[0].kind == "failure"
    assert all(len(example.runs) == 1 for example in result)


def test_a_search_that_runs_out_of_time_still_shows_the_failure(monkeypatch):
    policy = cartpole(faulty)
    monkeypatch.setattr(Deadline, "part", lambda self, share: Deadline(0))
    result = explain_policy(policy)
    assert CUT_SHORT in result.notes
    assert (len(result), result[0].kind) == (5, "failure")


@pytest.mark.parametrize("order", [1, -1])
def test_a_contrast_finds_the_parting_that_matters(order):
    policies = [cartpole(balance, name="old"), cartpole(faulty, name="new")][::order]
    result = contrast_policies(*policies)
    assert is_in_fault(result[0].observation)
    assert (result[0].action, result[0].other_action) == ("push right", "push left")[::order]
    old, new = result[0].runs[::order]
    assert (old.total, old.has_failed, new.has_failed) == (80, False, True)
    assert len(result.returns) == len(result.other_returns) == 20


@pytest.mark.parametrize("order", [1, -1])
def test_a_contrast_judges_both_alike_from_the_same_seeds(order):
    careful = in_corridor(swerving, name="careful", seed=0 if order == 1 else 1000)
    result = contrast_policies(*[careful, in_corridor(name="blind")][::order])
    assert result.paired_test.is_worse == (order == 1)
    overall = result.paired_test.failures[0]
    assert (overall.only_first, overall.only_second) == (0, 20)[::order]
    report = result.to_json()
    assert (report["failure_rate"]["count"], report["other_failure_rate"]["count"]) == (2, 22)[
        ::order
    ]
    assert result.performance.startswith("Worse: blind" if order == 1 else "Better: careful")


def test_a_policy_never_parts_from_itself():
    result = contrast_policies(cartpole(balance), cartpole(balance, seed=50))
    assert (len(result), "differently in 0 of" in result.performance) == (0, True)


def test_two_tables_are_contrasted_by_their_own_q(npz):
    first = npz("a", q=[[0, 1], [5, 0]])
    second = npz("b", q=[[0, 1], [0, 2]])
    (example,) = contrast_policies(load_policy(first), second)
    assert (example.index, example.action, example.other_action) == (1, "action 0", "action 1")
    assert "a rates its choice 5 points higher" in example.sentence


def test_the_tables_of_two_environments_are_contrasted_without_a_paired_test(tmp_path):
    slippery = table_of(tmp_path, "FrozenLake-v1")
    dry = load_policy(tmp_path / "table.yaml", environment_options={"is_slippery": False})
    result = contrast_policies(slippery, dry)
    assert result.paired_test is None
    assert result.other_verdict.rate.count == 0 < len(result)
