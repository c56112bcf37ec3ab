import math

import numpy as np
import pytest
from shared_files import EXAMPLES, INPUTS

from trust_planner import InputError, contrast_policies, explain_policy, load_policy

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")
gymnasium = pytest.importorskip("gymnasium")
CARTPOLE = EXAMPLES / "cartpole"


def linear(path, weights, batch=("n",), last="Identity", names=None, shapes=None, **save):
    """A network with an input for each matrix, which adds up their products."""
    helper = onnx.helper
    real = onnx.TensorProto.FLOAT
    constant = onnx.numpy_helper.from_array
    names = names or [f"x{index}" for index in range(len(weights))]
    shapes = shapes or [[len(matrix)] for matrix in weights]
    nodes = []
    inputs = []
    constants = []
    for name, shape, matrix in zip(names, shapes, weights, strict=True):
        nodes.append(helper.make_node("Reshape", [name, f"{name}_shape"], [f"{name}_flat"]))
        nodes.append(helper.make_node("MatMul", [f"{name}_flat", f"{name}_w"], [f"{name}_y"]))
        inputs.append(helper.make_tensor_value_info(name, real, [*batch, *shape]))
        constants.append(constant(np.float32(matrix), f"{name}_w"))
        nodes.insert(
            0, helper.make_node("Constant", [], [f"{name}_shape"], value_ints=[-1, len(matrix)])
        )
    nodes.append(helper.make_node("Sum", [f"{name}_y" for name in names], ["sum"]))
    nodes.append(
        helper.make_node(last, ["sum"], ["out"], **{"axis": 1} if last == "ArgMax" else {})
    )
    kind = onnx.TensorProto.INT64 if last == "ArgMax" else real
    outputs = [helper.make_tensor_value_info("out", kind, None)]
    graph = helper.make_graph(nodes, "linear", inputs, outputs, constants)
    opsets = [helper.make_opsetid("", 13)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path, **save)
    return path


@pytest.mark.parametrize("batch", [("n",), (1,), (8,), ()])
def test_a_network_runs_on_a_log_however_it_was_exported(batch, npz, tmp_path):
    rng = np.random.default_rng(0)
    seen = rng.normal(size=(50, 3))
    weights = rng.normal(size=(3, 4))
    network = linear(tmp_path / "n.onnx", [weights], batch)
    policy = load_policy(network, observations=npz(observations=seen), output="q")
    assert policy.q == pytest.approx(seen @ weights, abs=1e-5)


def test_weights_in_a_file_of_their_own_are_read_and_listed(npz, tmp_path):
    save = {"save_as_external_data": True, "location": "n.data", "size_threshold": 0}
    network = linear(tmp_path / "n.onnx", [np.eye(2)], **save)
    policy = load_policy(network, observations=npz(observations=[[1, 2]]), output="q")
    assert policy.q.tolist() == [[1, 2]]
    assert {path.name for path in policy.files} == {"n.onnx", "n.data", "table.npz"}


def test_the_shipped_network_balances_and_its_hidden_layer_gives_other_features():
    plain = load_policy(CARTPOLE / "policy.yaml", episodes=2)
    hidden = load_policy(CARTPOLE / "policy.yaml", episodes=2, hidden_layer="hidden2")
    assert (plain.features.shape, hidden.features.shape) == ((1000, 4), (1000, 6))
    for policy in (plain, hidden):
        result = explain_policy(policy, select="criticality")
        assert {example.action for example in result} == {"push left", "push right"}
        assert all(1 < example.cluster_size < 500 for example in result)


@pytest.mark.parametrize("last", ["Identity", "Tanh"])
def test_an_output_that_does_not_show_what_it_is_is_asked_for(last, npz, tmp_path):
    network = linear(tmp_path / "n.onnx", [np.eye(2)], last=last)
    log = npz(observations=np.random.default_rng(0).normal(size=(30, 2)))
    with pytest.raises(InputError, match="Set `output`"):
        load_policy(network, observations=log)
    result = explain_policy(load_policy(network, observations=log, output="action"))
    assert not any("cost" in example.sentence or example.action_values for example in result)


def test_a_chosen_action_plays_as_its_scores_do(tmp_path):
    weights = [[[0, 0], [0, 0], [0, 1], [0, 0.1]]]
    keys = {"environment": "CartPole-v1", "episodes": 2}
    chosen = load_policy(linear(tmp_path / "a.onnx", weights, last="ArgMax"), **keys)
    scores = load_policy(linear(tmp_path / "b.onnx", weights), output="logits", **keys)
    assert chosen.q is chosen.probabilities is None
    assert np.array_equal(chosen.actions, scores.actions)


def test_a_squashed_actor_spans_the_bounds_and_its_critic_is_asked_in_its_units(tmp_path):
    actor = linear(tmp_path / "actor.onnx", [[[0], [0], [1]]], last="Tanh")
    critic = linear(tmp_path / "critic.onnx", [np.zeros((3, 1)), [[1]]])
    policy = load_policy(actor, critic=critic, environment="Pendulum-v1", episodes=1)
    rollouts = policy.scene.rollouts
    assert rollouts.actions[:, 0] == pytest.approx(
        2 * np.tanh(rollouts.observations[:, 2]), abs=1e-5
    )
    assert policy.q[0] == pytest.approx(np.linspace(-1, 1, 9))
    assert not explain_policy(policy, check_against=policy)


def test_several_inputs_take_named_arrays_or_columns(npz, tmp_path):
    rng = np.random.default_rng(0)
    pose = rng.normal(size=(9, 2))
    scan = rng.normal(size=(9, 2))
    weights = rng.normal(size=(2, 2, 3))
    network = linear(tmp_path / "n.onnx", weights, names=["obs_pose", "obs_scan"])
    for log in (npz("a", scan=scan, pose=pose), npz("b", observations=np.hstack([pose, scan]))):
        policy = load_policy(network, observations=log, output="q")
        assert policy.q == pytest.approx(pose @ weights[0] + scan @ weights[1], abs=1e-5)
        assert "scan[" in explain_policy(policy)[0].sentence


def test_nameless_inputs_go_by_their_shapes_and_are_asked_for_where_those_are_equal(npz, tmp_path):
    keys = {"observations": npz(a=[[1]], b=[[2, 3]]), "output": "q"}
    network = linear(tmp_path / "n.onnx", [np.eye(2), [[10, 0]]])
    assert load_policy(network, **keys).q.tolist() == [[12, 3]]
    keys["observations"] = npz(a=[[1]], b=[[2]])
    network = linear(tmp_path / "n.onnx", [[[1, 0]], [[0, 1]]])
    with pytest.raises(InputError, match="which entry"):
        load_policy(network, **keys)
    assert load_policy(network, inputs={"x0": "b"}, **keys).q.tolist() == [[2, 1]]


def test_a_spare_input_is_filled_only_if_it_changes_nothing(npz, tmp_path):
    keys = {"observations": npz(observations=[[1, 2]]), "output": "q"}
    idle = linear(tmp_path / "a.onnx", [np.zeros((3, 2)), np.eye(2)])
    assert load_policy(idle, **keys).q.tolist() == [[1, 2]]
    telling = linear(tmp_path / "b.onnx", [np.ones((3, 2)), np.eye(2)])
    with pytest.raises(InputError, match="'x0' is not in the observation"):
        load_policy(telling, **keys)
    assert load_policy(telling, inputs={"x0": 1}, **keys).q.tolist() == [[4, 5]]


def test_an_image_is_turned_to_channels_first(npz, tmp_path):
    rng = np.random.default_rng(0)
    frames = rng.integers(256, size=(7, 4, 5, 3), dtype=np.uint8)
    weights = rng.normal(size=(60, 2))
    network = linear(tmp_path / "n.onnx", [weights], (1,), shapes=[(3, 4, 5)])
    policy = load_policy(network, observations=npz(observations=frames), output="q")
    assert policy.q == pytest.approx(
        frames.transpose(0, 3, 1, 2).reshape(7, -1) @ weights, abs=0.01
    )


@pytest.mark.parametrize("is_one_hot", [False, True])
def test_a_state_is_given_as_its_number_or_one_hot(is_one_hot, tmp_path):
    weights = np.outer(np.arange(16) if is_one_hot else [1], [0, 1, 2, 0])
    network = linear(tmp_path / "n.onnx", [weights])
    policy = load_policy(network, environment="FrozenLake-v1", output="q")
    assert policy.q[:, 1].tolist() == policy.scene.observations[:, 0].tolist()
    assert policy.q.any()


def test_wrappers_and_normalisation(npz, tmp_path):
    network = linear(tmp_path / "n.onnx", [np.eye(8)[:, [0, 7]]])
    policy = load_policy(
        network,
        environment="CartPole-v1",
        wrappers=[{"FrameStackObservation": {"stack_size": 2}}],
        normalize=npz(mean=np.full(8, 0.01), var=np.full(8, 0.01)),
        output="q",
        episodes=1,
    )
    seen = policy.scene.observations.reshape(-1, 8)[:, [0, 7]]
    assert policy.q == pytest.approx(((seen - 0.01) / 0.1).clip(-10, 10), abs=1e-4)


def test_a_network_loses_nothing_to_itself_on_another_seed(tmp_path):
    policy = load_policy(CARTPOLE / "policy.yaml", episodes=2, seed=7)
    for trusted in (load_policy(CARTPOLE / "policy.yaml", episodes=2), CARTPOLE / "network.onnx"):
        assert "loses value in 0 states" in explain_policy(policy, check_against=trusted).message
    chances = linear(tmp_path / "chances.onnx", [np.eye(4, 2)], last="Softmax")
    with pytest.raises(InputError, match="has no Q"):
        explain_policy(policy, check_against=chances)
    left = linear(tmp_path / "left.onnx", [np.zeros((4, 2))], last="ArgMax")
    result = explain_policy(
        load_policy(left, environment="CartPole-v1", episodes=20), check_against=policy
    )
    assert {(example.action, example.other_action) for example in result} == {
        ("push left", "push right")
    }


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
            r"\['batch', 4\].*observation of \[2\] does not fit",
        ),
        ({"environment": "CartPole-v1", "output": "action"}, "gives 2 values as action"),
        ({"environment": "CartPole-v1", "wrappers": ["os.system"]}, "no Gymnasium wrapper"),
        ({"environment": "CartPole-v1", "normalize": {"mean": [0, 0]}}, "`mean` and `var`"),
        ({"environment": "CartPole-v1", "inputs": {"mask": 1}}, "no input 'mask'"),
        ({"environment": "CartPole-v1", "episodes": 1, "hidden_layer": "hiden2"}, "'hidden2'"),
        ({"environment": "CartPole-v1", "network": "train.py"}, "cannot be loaded as ONNX"),
    ],
)
def test_mistakes_are_named(keys, words):
    with pytest.raises(InputError, match=words):
        load_policy(CARTPOLE / "network.onnx", **keys)


@pytest.mark.parametrize("names", [{}, {"action_names": ["shoulder", "elbow"]}])
def test_of_a_chunk_of_actions_the_first_is_taken(names):
    network = INPUTS / "action-chunk" / "act.onnx"
    log = INPUTS / "action-chunk" / "log.npz"
    policy = load_policy(network, observations=log, output="action", **names)
    inputs = {"observation.state": np.float32(policy.scene.observations)}
    (chunks,) = onnxruntime.InferenceSession(network).run(None, inputs)
    assert policy.scene.continuous_actions == pytest.approx(chunks[:, 0])
    assert "gives 5 steps at once" in explain_policy(policy).message
    with pytest.raises(InputError, match="a table of 5 × 2"):
        load_policy(network, observations=log, output="q")


GRU = INPUTS / "recurrent-policy" / "gru.onnx"


def remembering():
    """The recurrent network, run as rsl_rl runs it."""
    session = onnxruntime.InferenceSession(GRU)
    inputs = {"h_in": np.zeros((1, 1, 8), np.float32)}

    def act(observation):
        action, inputs["h_in"] = session.run(None, inputs | {"obs": np.float32([observation])})
        return action[0].clip(-2, 2)

    return act


def test_a_memory_is_carried_from_step_to_step_and_through_a_branch():
    short = {"environment_options": {"max_episode_steps": 30}, "failures": {"fall": "terminated"}}
    policy = load_policy(GRU, environment="Pendulum-v1", episodes=3, **short)
    result = explain_policy(policy, time_limit=math.inf)
    example = next(example for example in result if example.runs[1:] and example.step < 20)
    for run in example.runs:
        env = gymnasium.make("Pendulum-v1")
        observation, _ = env.reset(seed=run.seed)
        act = remembering()
        differs = []
        for action in run.actions:
            differs.append(not np.allclose(act(observation), action, atol=1e-5))
            observation = env.step(np.float32(action))[0]
        changed_steps = np.flatnonzero(differs) - example.step
        if run is example.runs[0]:
            assert len(changed_steps) == 0
        else:  # only the intervention differs, and that lasts 8 steps at most
            assert set(changed_steps) <= set(range(8))
    assert not contrast_policies(policy, GRU)


def test_a_memory_is_cleared_where_a_log_begins_an_episode(npz):
    observations = np.random.default_rng(0).normal(size=(7, 3))
    log = npz(observations=observations, dones=[0, 0, 1, 0, 0, 0, 1])
    policy = load_policy(GRU, observations=log, output="action")
    expected = [*map(remembering(), observations[:3]), *map(remembering(), observations[3:])]
    assert policy.scene.continuous_actions.clip(-2, 2) == pytest.approx(np.array(expected))


def test_a_memory_is_never_wiped(tmp_path):
    with pytest.raises(InputError, match="is its memory"):
        load_policy(GRU, environment="Pendulum-v1", inputs={"h_in": 0})
    model = onnx.load(GRU)
    del model.graph.output[1]
    onnx.save(model, tmp_path / "forgetful.onnx")
    with pytest.raises(InputError, match="Export the network with its next state"):
        load_policy(tmp_path / "forgetful.onnx", environment="Pendulum-v1")
