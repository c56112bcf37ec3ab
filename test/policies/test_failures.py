import json
import math
import runpy

import numpy as np
import pytest
from shared_files import INPUTS

from trust_planner import InputError, explain_policy, load_policy, policy_from_function

gymnasium = pytest.importorskip("gymnasium")
from simulated_robots import in_corridor, straight_on  # noqa: E402

NAMES = {"observation_names": ["position", "range ahead"]}


def counts(policy):
    return {kind.name: kind.rate.count for kind in policy.outcomes.verdict.kinds}


@pytest.mark.parametrize(
    ("conditions", "count"),
    [
        ("truncated", 2),
        ("terminated", 198),
        ({"info": "crashed"}, 20),
        ({"info": {"is_success": False}}, 22),
        ({"terminated": True, "info": {"is_success": False}}, 20),
        ({"observation": {"range ahead": {"below": 3}}}, 20),
        ({"observation": {"range*": {"below": 3}}}, 20),
        ({"observation": {0: {"above": 5, "below": 6}}}, 198),
        ({"truncated": True, "observation": {"position": {"outside": [1, 30]}}}, 2),
        ({"reward": {"below": -5}}, 20),
        ({"return": {"below": 0}}, 22),
        (["truncated", {"info": "crashed"}], 22),
    ],
)
def test_a_kind_of_failure_is_defined(conditions, count):
    assert counts(in_corridor(failures={"mine": conditions}, **NAMES)) == {"mine": count}


def test_a_run_may_have_several_kinds_and_counts_once():
    failures = {"near miss": {"observation": {1: {"below": 3}}}, "hit": {"info": "crashed"}}
    result = explain_policy(in_corridor(failures=failures), budget=1, time_limit=math.inf)
    assert [rate.count for rate in result.failure_kinds.values()] == [20, 20]
    assert result.failure_rate.count == 20
    assert result.failed_episodes == tuple(range(7, 200, 10))
    assert {example.failure_kind for example in result} == {"near miss", "hit"}
    assert "guess" not in result.message


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        ("terminate", "write terminated, truncated"),
        ({"infos": "crashed"}, "Did you mean 'info'"),
        ({"info": "crashd"}, "Did you mean 'crashed'"),
        ({"observation": {"postion": {"above": 1}}}, "Did you mean 'position'"),
        ({"observation": {"position": 1}}, "write a bound"),
        ({"observation": {"position": {"above": 1, "below": -1}}}, "outside"),
        ({"terminated": True, "truncated": True}, "use a list"),
    ],
)
def test_a_mistake_in_a_definition_is_named(conditions, message):
    with pytest.raises(InputError, match=message):
        counts(in_corridor(episodes=2, failures={"mine": conditions}, **NAMES))


def test_a_mistake_in_a_file_has_its_line(tmp_path):
    text = "environment: FrozenLake-v1\nfailures:\n  stall: truncated\n  hole: terminal\n"
    (tmp_path / "lake.yaml").write_text(text)
    with pytest.raises(InputError, match=r"lake\.yaml:4: failures: hole: write terminated"):
        load_policy(tmp_path / "lake.yaml")


def test_a_robot_that_always_falls_is_not_said_to_succeed(monkeypatch, capsys):
    monkeypatch.setattr("trust_planner.policies.outcomes.DEFAULT_MOST_EPISODES", 25)
    runpy.run_path(str(INPUTS / "always-falls" / "toy.py"))
    printed = capsys.readouterr().out
    assert "success" not in printed
    assert "25 failed, by a guess" in printed
    assert "ends early" in printed


def test_a_key_that_info_never_had_is_said():
    verdict = in_corridor(episodes=2, failures={"mine": {"info": "overheated"}}).outcomes.verdict
    assert "never had 'overheated'" in verdict.caveats[0]


class Walk(gymnasium.Env):
    """Each step has one reward, and the last another. Odd seeds run until the time is up."""

    observation_space = gymnasium.spaces.Box(0, 99, (1,))
    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, reward, last_reward, always_ends=False):
        self.rewards = reward, last_reward
        self.always_ends = always_ends

    def reset(self, seed=None, options=None):
        self.end = 8 + seed if self.always_ends or seed % 2 == 0 else 99
        self.steps = 0
        return np.float32([0]), {}

    def step(self, action):
        self.steps += 1
        has_ended = self.steps == self.end
        return np.float32([self.steps]), self.rewards[has_ended], has_ended, self.steps == 20, {}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"reward": 1, "last_reward": 1, "always_ends": True}, {"early end": 10}),
        ({"reward": 1, "last_reward": 1}, {"early end": 5}),
        ({"reward": 1, "last_reward": -100}, {"early end with a penalty": 5}),
        ({"reward": -1, "last_reward": -1}, {"time-out": 5}),
        ({"reward": 0, "last_reward": 1}, {"time-out": 5}),
    ],
)
def test_a_guess_says_so_and_never_speaks_of_success(options, expected):
    policy = policy_from_function(
        straight_on, environment=Walk, environment_options=options, episodes=10
    )
    result = explain_policy(policy, time_limit=math.inf)
    assert counts(policy) == expected
    assert "by a guess" in result.opening[0]
    assert "set `failures`" in result.performance
    assert "success" not in json.dumps(result.to_json())


def test_a_guess_goes_by_info_where_that_tells():
    assert counts(in_corridor()) == {"crash": 20, "time-out": 2}


@pytest.mark.parametrize(
    ("environment", "action", "kind", "library"),
    [
        ("CartPole-v1", 0, "fallen pole", "gymnasium"),
        ("MountainCar-v0", 1, "time-out", "gymnasium"),
        ("Pendulum-v1", [0.0], "not upright", "gymnasium"),
        ("LunarLander-v3", 0, "crash", "Box2D"),
        ("BipedalWalker-v3", [0.0] * 4, "fall", "Box2D"),
        ("Hopper-v5", [0.0] * 3, "fall", "mujoco"),
        ("Walker2d-v5", [0.0] * 6, "fall", "mujoco"),
        ("Humanoid-v5", [0.0] * 17, "fall", "mujoco"),
        ("InvertedDoublePendulum-v5", [0.0], "fallen pole", "mujoco"),
        ("Pusher-v5", [0.0] * 7, "missed target", "mujoco"),
    ],
)
def test_gymnasiums_environments_come_with_failures_and_names(environment, action, kind, library):
    pytest.importorskip(library)
    policy = policy_from_function(
        lambda rows: np.array([action] * len(rows)), environment=environment, episodes=3
    )
    assert not policy.outcomes.verdict.is_guessed
    assert {name: count for name, count in counts(policy).items() if count} == {kind: 3}
    assert policy.scene.observation_names is not None


def test_a_wrapper_that_changes_the_observation_does_not_hide_a_failure():
    wrappers = [{"FrameStackObservation": {"stack_size": 2}}]
    policy = policy_from_function(straight_on, environment="CartPole-v1", wrappers=wrappers)
    assert counts(policy) == {"fallen pole or leaving the track": 20}
