import numpy as np
import pytest
from shared_files import EXAMPLES

from trust_planner import InputError, explain_policy, load_policy

onnx = pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")
pytest.importorskip("gymnasium")
CARTPOLE = EXAMPLES / "cartpole"


def linear(path, weights, batch=("n",), **save):
    """A network with an input for each matrix, which adds up their products."""
    helper, real = onnx.helper, onnx.TensorProto.FLOAT
    numbers = range(len(weights))
    graph = helper.make_graph(
        [
            *(helper.make_node("MatMul", [f"x{n}", f"w{n}"], [f"y{n}"]) for n in numbers),
            helper.make_node("Sum", [f"y{n}" for n in numbers], ["out"]),
        ],
        "linear",
        [helper.make_tensor_value_info(f"x{n}", real, [*batch, len(weights[n])]) for n in numbers],
        [helper.make_tensor_value_info("out", real, None)],
        [onnx.numpy_helper.from_array(np.float32(weights[n]), f"w{n}") for n in numbers],
    )
    opsets = [helper.make_opsetid("", 13)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path, **save)
    return path


@pytest.mark.parametrize("batch", [("n",), (1,), (8,), ()])
def test_a_network_runs_on_a_log_however_it_was_exported(batch, npz, tmp_path):
    rng = np.random.default_rng(0)
    seen, weights = rng.normal(size=(50, 3)), rng.normal(size=(3, 4))
    network = linear(tmp_path / "n.onnx", [weights], batch)
    policy = load_policy(network, observations=npz(observations=seen))
    assert policy.q == pytest.approx(seen @ weights, abs=1e-5)


def test_weights_in_a_file_of_their_own_are_read_and_listed(npz, tmp_path):
    save = {"save_as_external_data": True, "location": "n.data", "size_threshold": 0}
    network = linear(tmp_path / "n.onnx", [np.eye(2)], **save)
    policy = load_policy(network, observations=npz(observations=[[1, 2]]))
    assert policy.q.tolist() == [[1, 2]]
    assert {path.name for path in policy.files} == {"n.onnx", "n.data", "table.npz"}


def test_the_shipped_network_balances_and_its_hidden_layer_gives_other_features():
    plain = load_policy(CARTPOLE / "policy.yaml", episodes=2)
    hidden = load_policy(CARTPOLE / "policy.yaml", episodes=2, hidden_layer="hidden2")
    assert (plain.features.shape, hidden.features.shape) == ((1000, 4), (1000, 6))
    for policy in (plain, hidden):
        result = explain_policy(policy)
        assert {example.action for example in result} == {"push left", "push right"}
        assert all(1 < example.cluster_size < 500 for example in result)


def test_a_frame_is_that_of_its_state():
    rollouts = load_policy(CARTPOLE / "policy.yaml", episodes=2).scene.rollouts
    before, after = rollouts.frames(503)
    assert np.array_equal(after, rollouts.frames(504)[0])
    cart = np.flatnonzero((before[305] == 0).all(axis=1)).mean()
    assert (cart - 300) / 125 == pytest.approx(rollouts.observations[503, 0], abs=0.015)


def test_an_actor_and_a_critic_in_a_continuous_environment(tmp_path):
    actor = linear(tmp_path / "actor.onnx", [[[0], [0], [0.1]]])
    critic = linear(tmp_path / "critic.onnx", [np.ones((3, 1)), [[2]]])
    policy = load_policy(actor, critic=critic, environment="Pendulum-v1", episodes=1)
    seen = policy.scene.observations
    assert policy.q == pytest.approx(seen.sum(1)[:, None] + 2 * np.linspace(-2, 2, 9), abs=1e-5)
    first = explain_policy(policy)[0]
    assert float(first.action[1:-1]) == pytest.approx(0.1 * seen[first.index, 2], rel=0.01)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({}, "needs `observations`"),
        (
            {"environment": "MountainCar-v0"},
            r"takes \[\['batch', 4\]\], and failed on \[\[1, 2\]\]",
        ),
        ({"environment": "Pendulum-v1"}, "need a `critic`"),
        ({"environment": "CartPole-v1", "episodes": 1, "hidden_layer": "hiden2"}, "'hidden2'"),
        ({"environment": "CartPole-v1", "network": "train.py"}, "cannot be loaded as ONNX"),
    ],
)
def test_mistakes_are_named(keys, words):
    with pytest.raises(InputError, match=words):
        load_policy(CARTPOLE / "network.onnx", **keys)
