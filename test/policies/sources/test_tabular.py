import zipfile

import numpy as np
import pytest

from trust_planner import InputError, explain_policy, load_policy, policy_from_arrays

Q = np.array([[0.0, 4.0, np.nan], [1.0, 1.0, 4.0], [np.nan] * 3])


def corridor():
    """Walking right succeeds 4 times in 5, and the last of four states absorbs."""
    transitions = np.stack([np.eye(4), 0.2 * np.eye(4) + 0.8 * np.eye(4, k=1)])
    transitions[1, 3, 3] = 1
    rewards = np.zeros((2, 4, 4))
    rewards[1, 2, 3] = 10
    return transitions, rewards


def test_criticality_is_over_the_open_actions(npz):
    path = npz(q=Q, state_names=["hall", "stairs", "dock"], action_names=[b"wait", b"go", b"turn"])
    first, second = explain_policy(load_policy(path))
    assert (first.name, first.action, first.score) == ("hall", "go", 2)
    assert first.action_probabilities[2] == 0
    assert (second.name, second.action, second.score) == ("stairs", "turn", 2)


def test_dense_and_sparse_models_agree_with_the_closed_form(npz):
    transitions, rewards = corridor()
    dense = load_policy(npz(transitions=transitions, rewards=rewards, discount=0.9))
    sparse = load_policy(
        npz(
            transitions_coords=np.nonzero(transitions),
            transitions_data=transitions[transitions > 0],
            rewards=(transitions * rewards).sum(axis=2).T,
            discount=0.9,
        )
    )
    result = explain_policy(dense)
    assert result.examples == explain_policy(sparse).examples
    last = 8 / 0.82
    step = 0.72 / 0.82
    assert result.optimal_value == pytest.approx(last * (1 + step + step**2) / 4)
    assert sum(example.cluster_size for example in result) == 3


def test_an_example_shows_the_action_taken_and_not_the_best(npz):
    (example,) = explain_policy(load_policy(npz(q=[[0, 9]], actions=[0])))
    assert (example.action, example.action_probabilities) == ("action 0", (1, 0))
    assert "loses 9 here against action 1" in example.sentence


def test_probabilities_alone_give_log_n_less_the_entropy(npz):
    path = npz(observations=[[0], [1]], probabilities=[[0.5, 0.5], [0, 1]])
    assert [example.score for example in explain_policy(load_policy(path))] == pytest.approx(
        [np.log(2), 0]
    )


@pytest.mark.parametrize("count", [600, 30_000])
def test_logged_observations_fall_into_their_kinds_whatever_their_units(count, npz):
    rng = np.random.default_rng(0)
    kinds = rng.integers(6, size=count)
    observations = 8 * rng.normal(size=(6, 20))[kinds] + rng.normal(size=(count, 20))
    q = np.column_stack([kinds + 10.0, np.zeros(count)])
    path = npz(observations=observations * np.logspace(-6, 6, 20), q=q)
    result = explain_policy(load_policy(path), budget=6)
    assert sorted(kinds[example.index] for example in result) == list(range(6))
    assert sum(example.cluster_size for example in result) > 0.95 * count


def test_a_few_critical_observations_among_many_equal_ones_come_first(npz):
    rng = np.random.default_rng(0)
    observations = 1e-6 * rng.normal(size=(50_000, 16))
    q = np.tile([1e-4, 0], (50_000, 1))
    observations[100:103] = 5
    q[100:103] = [50, 0]
    first = explain_policy(load_policy(npz(observations=observations, q=q)))[0]
    assert (first.index, first.cluster_size) == (100, 3)


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"q": np.ones((5, 3))}, "equally good"),
        ({"q": np.arange(5.0)[:, None]}, "only one action"),
        ({"q": np.full((2, 2), np.nan)}, "every state is terminal"),
        ({"q": np.zeros(4)}, r"shape \(4,\), but must be states × actions"),
        ({"q": np.zeros((0, 4))}, "shape"),
        ({"q": [[np.inf, 0]]}, r"q\[0, 0\]` is not a finite"),
        ({"q": [["a", "b"]]}, "real numbers"),
        ({"q": Q, "features": np.zeros((2, 2))}, "must be 3 states"),
        ({"q": Q, "action_names": ["a"]}, "must be 3 actions"),
        ({"q": Q, "actions": [2, 0, 0]}, "not open"),
        ({"q": Q, "actions": [0, 3, 0]}, "from 0 to 2"),
        ({"q": Q, "observations": [0, np.nan, 1]}, "not a finite"),
        ({"q": np.array([{}], object)}, "never unpickled"),
        ({"q": np.zeros((1, 1001))}, "limits"),
        ({"probabilties": Q}, "Did you mean 'probabilities'"),
        ({"probabilities": [[0.2, 0.2]]}, "add up to 1"),
        ({"probabilities": np.eye(3)}, "Give its Q"),
        ({"transitions": corridor()[0], "rewards": np.zeros((2, 4))}, "4 states × 2 actions"),
        ({"transitions": corridor()[0], "rewards": np.zeros(4)}, "`discount` is missing"),
        ({"transitions": corridor()[0] / 2, "rewards": np.zeros(4)}, "add up to 1"),
    ],
)
def test_what_cannot_be_explained_is_named(arrays, words, npz):
    with pytest.raises(InputError, match=words):
        explain_policy(load_policy(npz(**arrays)))


def test_an_archive_that_unpacks_past_the_limit_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "large.npz", "w") as archive:
        archive.writestr("q.npy", b"")
        archive.getinfo("q.npy").file_size = 2**31
    with pytest.raises(InputError, match="limit of 1,024 MiB"):
        load_policy(tmp_path / "large.npz")


def test_a_greedy_choice_is_certain():
    (example,) = explain_policy(policy_from_arrays(q=[[1, 1.1, 0.9]]))
    assert (example.action_probabilities, example.action_values) == ((0, 1, 0), (1, 1.1, 0.9))


def test_a_model_shows_where_the_actions_err_though_their_own_q_does_not_know():
    transitions, rewards = corridor()
    q = [[0, 1], [9, 0], [0, 2], [0, 0]]
    policy = policy_from_arrays(transitions=transitions, rewards=rewards, discount=0.9, q=q)
    result = explain_policy(policy)
    first = result[0]
    assert result.message.startswith("By its model, it takes a best action in 3 of 4 states.")
    assert (first.index, first.kind, first.other_action) == (1, "shortfall", "action 1")


def test_infinite_ranges_and_continuous_actions_in_a_log():
    ranges = np.random.default_rng(0).uniform(1, 4, (200, 5))
    ranges[::3, 2] = np.inf
    ranges[7] = 0.2
    speeds = np.where(ranges.min(axis=1) < 0.5, -0.1, 0.5)
    result = explain_policy(policy_from_arrays(observations=ranges, actions=speeds))
    assert (result[0].index, result[0].action) == (7, "[-0.1]")
    assert np.isfinite([example.observation for example in result]).all()


def test_logs_of_other_observations_are_not_paired_by_row():
    first, second = (policy_from_arrays(q=np.eye(2), observations=[0, last]) for last in (1, 2))
    with pytest.raises(InputError, match="do not hold the same states"):
        explain_policy(first, check_against=second)


def test_one_lump_is_reported(npz):
    path = npz(q=np.column_stack([np.linspace(-1, 1, 500), np.zeros(500)]))
    assert (
        "One cluster holds 100%" in explain_policy(load_policy(path), select="criticality").message
    )
