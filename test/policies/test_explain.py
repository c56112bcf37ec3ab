import json
import pickle

import numpy as np
import pytest
from shared_files import EXAMPLES

from trust_planner import InputError, explain_policy, load_policy
from trust_planner.deadline import Deadline
from trust_planner.errors import BudgetError
from trust_planner.policies.behaviour import behaviour_of
from trust_planner.policies.clusters import cluster_states
from trust_planner.policies.sources.tabular import policy_from_arrays

WORLDS = EXAMPLES / "grids" / "worlds.yaml"
EXPECTED = json.loads((EXAMPLES / "grids" / "expected.json").read_text())


def labels_of(policy):
    behaviour = behaviour_of(policy, Deadline())
    features = policy.features[behaviour.states]
    return behaviour, cluster_states(behaviour.distributions, features, None, Deadline()).labels


@pytest.mark.parametrize(
    ("select", "key"), [("criticality", "examples"), ("value", "examples_greedy_on_value")]
)
def test_the_grids_give_the_independent_programs_figures(select, key):
    result = explain_policy(load_policy(WORLDS), select=select).to_json()
    for name in ("states", "clusters", "rare_states", "optimal_value", "uninformed_value"):
        assert result[name] == pytest.approx(EXPECTED[name], abs=1e-6)
    for example, expected in zip(result["examples"], EXPECTED[key], strict=True):
        assert {name: example[name] for name in expected} == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_partition_and_picks_are_the_literal_recipes(seed, recipe, tmp_path):
    cells = recipe.random_world(10 + 8 * seed, 31, seed, goals=1 + seed)
    (tmp_path / "w.yaml").write_text(recipe.world_yaml(cells))
    labels, picks = recipe.literal_recipe(cells, budget=12)
    policy = load_policy(tmp_path / "w.yaml")
    assert recipe.same_partition(labels, labels_of(policy)[1])
    assert [example.index for example in explain_policy(policy, budget=12)] == picks


def test_symmetry_merges_images_and_turns_what_is_shown(recipe, tmp_path):
    cells = recipe.random_world(4, 5, seed=3)
    turned = [np.rot90(side, turns) for side in (cells, cells.T) for turns in range(4)]
    bodies = [recipe.world_yaml(world).split("worlds:\n") for world in turned]
    worlds = "".join(
        body.replace("world:", f"w{number}:") for number, (_, body) in enumerate(bodies)
    )
    (tmp_path / "w.yaml").write_text(f"temperature: 0.001\n{bodies[0][0]}worlds:\n{worlds}")
    result = explain_policy(load_policy(tmp_path / "w.yaml"), budget=100, symmetry=True)
    assert all(example.cluster_size % 8 == 0 for example in result)
    # Shown every cluster of a sharp policy, the person knows it in all eight worlds.
    assert result[-1].estimated_value == pytest.approx(result.optimal_value)


def test_random_picks_follow_the_seed_and_stay_in_their_clusters():
    policy = load_policy(WORLDS)
    behaviour, labels = labels_of(policy)
    cluster = dict(zip(behaviour.states, labels, strict=True))
    plain = [cluster[example.index] for example in explain_policy(policy)]
    draws = [
        [example.index for example in explain_policy(policy, pick="random", seed=seed)]
        for seed in (1, 1, 2)
    ]
    assert draws[0] == draws[1] != draws[2]
    assert [cluster[index] for index in draws[2]] == plain


def test_a_planted_fault_comes_first_and_shows_the_wrong_action(npz):
    trusted = load_policy(WORLDS)
    behaviour, labels = labels_of(trusted)
    sound = np.nan_to_num(trusted.q).argmax(axis=1)
    assert not explain_policy(load_policy(npz(actions=sound)), check_against=WORLDS)
    fourth = explain_policy(trusted)[3]
    members = behaviour.states[labels == labels[behaviour.states == fourth.index]]
    faulty = sound.copy()
    # up into red, and one harmless bump elsewhere
    faulty[members] = 0
    faulty[0] = 0
    first, second = explain_policy(load_policy(npz(actions=faulty)), check_against=WORLDS)
    assert first.index in members
    assert (first.action, first.other_action, first.cluster_size) == ("up", "right", len(members))
    assert first.score == pytest.approx((trusted.q.max(axis=1) - trusted.q[:, 0])[members].sum())
    assert "goes up, onto red" in first.sentence
    assert second.index == 0


def test_a_fault_in_a_few_logged_observations_comes_first():
    rng = np.random.default_rng(0)
    observations = rng.normal(size=(20_000, 3))
    q = np.column_stack([observations[:, 0], -observations[:, 0]])
    faulty = np.linalg.norm(observations - [1.5, 1, 0], axis=1) < 0.3
    trusted = policy_from_arrays(q=q)
    log = policy_from_arrays(observations=observations, actions=q.argmax(axis=1) ^ faulty)
    result = explain_policy(log, budget=100, check_against=trusted)
    assert faulty[[example.index for example in result]].all()
    assert result[0].action == "action 1"


@pytest.mark.parametrize("unit", [1e-9, 1e6])
def test_the_unit_of_reward_changes_nothing(unit):
    q = np.random.default_rng(0).normal(size=(300, 4)).round(1)
    plain, scaled = (explain_policy(policy_from_arrays(q=q * u), budget=20) for u in (1, unit))
    assert [example.index for example in plain] == [example.index for example in scaled]


def test_a_budget_above_the_clusters_gives_them_all():
    result = explain_policy(load_policy(WORLDS), budget=500)
    assert len(result) == result.clusters
    assert sum(example.cluster_size for example in result) == 136
    assert "no more clusters" in result.message


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"budget": 0}, "budget"),
        ({"select": "vlaue"}, "Did you mean 'value'"),
        ({"seed": -1}, "seed"),
        ({"time_limit": float("nan")}, "time limit"),
        ({"select": "value"}, "known model"),
        ({"symmetry": True}, "only grid worlds"),
        ({"check_against": WORLDS}, "same order"),
    ],
)
def test_wrong_options_are_named(options, words):
    with pytest.raises(InputError, match=words):
        explain_policy(policy_from_arrays(q=[[0, 1], [2, 0]]), **options)


def test_the_time_limit_and_progress():
    with pytest.raises(BudgetError, match="solving the model"):
        explain_policy(load_policy(WORLDS), time_limit=1e-9)
    stages = []
    explain_policy(load_policy(WORLDS), progress=stages.append)
    assert {"solving the model", "clustering", "estimating values"} <= set(stages)


def test_the_result_is_small_and_picklable():
    result = explain_policy(load_policy(EXAMPLES / "floor" / "policy.yaml"))
    assert pickle.loads(pickle.dumps(result)) == result
    assert len(pickle.dumps(result)) < 10_000
