"""Train a small Q-network for CartPole by fitted Q-iteration, and save it as ONNX.

Needs the extras `gym` and `onnx`, and about a minute.
"""

from pathlib import Path

import gymnasium
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from sklearn.neural_network import MLPRegressor

REACH = np.array([2.4, 2.0, 0.21, 2.0])  # position, speed, angle, spin: the region to learn
DISCOUNT = 0.98
SAMPLES = 30_000
ROUNDS = 250


def transitions(states):
    """For each state and both actions: the next state, and whether the pole is still up."""
    env = gymnasium.make("CartPole-v1").unwrapped
    after = np.empty((len(states), 2, 4))
    alive = np.empty((len(states), 2))
    for row, state in enumerate(states):
        for action in (0, 1):
            env.state = state.copy()
            env.steps_beyond_terminated = None
            after[row, action], _, fallen, _, _ = env.step(action)
            alive[row, action] = not fallen
    return after, alive


def train():
    """Values are scaled to at most 1. The reward leans to the centre, so the cart stays there."""
    rng = np.random.default_rng(0)
    states = rng.uniform(-1, 1, (SAMPLES, 4)) * rng.uniform(0.2, 1, (SAMPLES, 1)) ** 0.5 * REACH
    after, alive = transitions(states)
    rewards = (1 - DISCOUNT) * (1 - 0.5 * ((after / REACH)[..., [0, 2]] ** 2).sum(axis=2))
    network = MLPRegressor(hidden_layer_sizes=(48, 48), alpha=0, random_state=0)
    future = np.ones((SAMPLES, 2))
    for _ in range(ROUNDS):
        network.partial_fit(states / REACH, alive * (rewards + DISCOUNT * future))
        best = network.predict(after.reshape(-1, 4) / REACH).max(axis=1)
        future = best.reshape(-1, 2).clip(0, 1)
    return network


def save(network, path):
    """The scaling of states and of values is folded into the first and the last layer."""
    weights = list(network.coefs_)
    biases = list(network.intercepts_)
    weights[0] = weights[0] / REACH[:, None]
    weights[-1] = weights[-1] / (1 - DISCOUNT)
    biases[-1] = biases[-1] / (1 - DISCOUNT)
    nodes = [
        helper.make_node("Gemm", ["observation", "w0", "b0"], ["sum1"]),
        helper.make_node("Relu", ["sum1"], ["hidden1"]),
        helper.make_node("Gemm", ["hidden1", "w1", "b1"], ["sum2"]),
        helper.make_node("Relu", ["sum2"], ["hidden2"]),
        helper.make_node("Gemm", ["hidden2", "w2", "b2"], ["q"]),
    ]
    constants = [
        numpy_helper.from_array(array.astype(np.float32), f"{letter}{layer}")
        for letter, arrays in (("w", weights), ("b", biases))
        for layer, array in enumerate(arrays)
    ]
    observation = helper.make_tensor_value_info("observation", TensorProto.FLOAT, ["batch", 4])
    q = helper.make_tensor_value_info("q", TensorProto.FLOAT, ["batch", 2])
    graph = helper.make_graph(nodes, "cartpole", [observation], [q], constants)
    opset = helper.make_opsetid("", 13)
    onnx.save(helper.make_model(graph, opset_imports=[opset], ir_version=8), path)


if __name__ == "__main__":
    save(train(), Path(__file__).with_name("network.onnx"))
