"""Policies with natural faults, and the truth about each from plain rollouts.

It shares no code with the package. The published policies are read from the folder `policies` of
TRUST_PLANNER_SHARED, and are left out where that is absent.
"""

import os
import pickle
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import onnx
import onnxruntime
from policies_planting import CARTPOLE, TEACHERS, fitted
from sklearn.neural_network import MLPClassifier

ROOT = Path(__file__).resolve().parents[1]
PUBLISHED = Path(os.environ.get("TRUST_PLANNER_SHARED", ROOT.parent / "shared")) / "policies"
LIDAR = ROOT / "test" / "inputs" / "rare-collisions"
TRUE_EPISODES = 1000
FIRST_TRUE_SEED = 1_000_000
sys.path.append(str(LIDAR))


@dataclass
class Case:
    name: str
    fault: str
    environment: str
    source: Path | Callable[[], onnx.ModelProto]
    options: dict = field(default_factory=dict)
    needs_published: bool = False

    def network(self, folder):
        if isinstance(self.source, Path):
            return self.source
        path = folder / f"{self.name}.onnx"
        if not path.exists():
            onnx.save(self.source(), path)
        return path

    def truth(self, folder):
        """For each of the plain rollouts, its observations and its kind of failure, or ""."""
        path = folder / f"{self.name}-truth.pickle"
        if not path.exists():
            path.write_bytes(pickle.dumps(plain_rollouts(self, self.network(folder))))
        return pickle.loads(path.read_bytes())


def true_failure(env, observation, reward, terminated, info):
    """By each environment's own state, and in the words that the package has for it."""
    name = env.spec.id
    if name.startswith("LunarLander"):
        if terminated and reward == -100:
            return "leaving the screen" if abs(observation[0]) >= 1 else "crash"
        return "" if terminated else "time-out"
    if name.startswith("CartPole"):
        if not terminated:
            return ""
        return "leaving the track" if abs(env.unwrapped.state[0]) > 2.4 else "fallen pole"
    if name.startswith("Hopper"):
        return "fall" if terminated else ""
    if name.startswith("Nav") and info["crashed"]:
        return "crash"
    return "" if terminated else "time-out"


def plain_rollouts(case, network):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(network, options)
    input_name = session.get_inputs()[0].name
    env = gymnasium.make(case.environment, **case.options)
    episodes = []
    for seed in range(FIRST_TRUE_SEED, FIRST_TRUE_SEED + TRUE_EPISODES):
        observation, _ = env.reset(seed=seed)
        observations = []
        terminated = truncated = False
        while not (terminated or truncated):
            observations.append(np.float32(observation))
            output = session.run(None, {input_name: observations[-1][None]})[0][0]
            action = output if env.action_space.shape else int(output.argmax())
            observation, reward, terminated, truncated, info = env.step(action)
        failure = true_failure(env, observation, reward, terminated, info)
        episodes.append((np.array(observations), failure))
    return episodes


def perceptron(weights, biases, activation):
    helper = onnx.helper
    nodes = []
    constants = []
    tensor = "obs"
    for layer, (matrix, bias) in enumerate(zip(weights, biases, strict=True)):
        if layer:
            nodes.append(helper.make_node(activation, [tensor], [f"hidden{layer}"]))
            tensor = f"hidden{layer}"
        constants.append(onnx.numpy_helper.from_array(np.float32(matrix), f"W{layer}"))
        constants.append(onnx.numpy_helper.from_array(np.float32(bias), f"b{layer}"))
        output = "logits" if layer == len(weights) - 1 else f"sum{layer}"
        nodes.append(helper.make_node("Gemm", [tensor, f"W{layer}", f"b{layer}"], [output]))
        tensor = output
    real = onnx.TensorProto.FLOAT
    inputs = [helper.make_tensor_value_info("obs", real, ["batch", len(weights[0])])]
    outputs = [helper.make_tensor_value_info("logits", real, ["batch", len(biases[-1])])]
    graph = helper.make_graph(nodes, "policy", inputs, outputs, constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)


def briefly_trained(environment, steps):
    import torch
    from stable_baselines3 import PPO

    torch.set_num_threads(1)
    policy = PPO("MlpPolicy", environment, seed=0).learn(steps).policy
    layers = [*policy.mlp_extractor.policy_net[::2], policy.action_net]
    weights = [layer.weight.detach().numpy().T for layer in layers]
    return perceptron(weights, [layer.bias.detach().numpy() for layer in layers], "Tanh")


def cloned(environment, demonstrations):
    env = gymnasium.make(environment)
    observations = []
    actions = []
    for seed in range(demonstrations):
        observation, _ = env.reset(seed=2 * FIRST_TRUE_SEED + seed)
        terminated = truncated = False
        while not (terminated or truncated):
            observations.append(observation)
            actions.append(TEACHERS[environment](env, observation))
            observation, _, terminated, truncated, _ = env.step(actions[-1])
    actions[: env.action_space.n] = range(env.action_space.n)  # so that each action has an output
    layers = fitted(MLPClassifier, np.array(observations, float), actions)
    return perceptron(layers.weights, layers.biases, "Relu")


def rounded(path, bits):
    model = onnx.load(path)
    for constant in model.graph.initializer:
        values = onnx.numpy_helper.to_array(constant)
        if values.ndim == 2:
            step = np.abs(values).max() / (2 ** (bits - 1) - 1)
            nearest = np.float32(np.round(values / step) * step)
            constant.CopyFrom(onnx.numpy_helper.from_array(nearest, constant.name))
    return model


def published(name, fault, environment, file, **options):
    return Case(name, fault, environment, PUBLISHED / file, options, needs_published=True)


LANDER = "LunarLander-v3"
CASES = [
    Case(
        "lidar",
        "few demonstrations",
        "lidarnav:Nav-v0",
        LIDAR / "nav_few.onnx",
        {"gap": 1.0, "posts": 8},
    ),
    published("lander_ppo", "as published", LANDER, "lander_ppo.onnx"),
    published("lander_dqn", "as published", LANDER, "lander_dqn.onnx"),
    published("hopper_sac", "as published", "Hopper-v5", "hopper_sac.onnx"),
    published("hopper_tqc", "as published", "Hopper-v5", "hopper_tqc.onnx"),
    Case(
        "cartpole_brief",
        "too little training",
        "CartPole-v1",
        partial(briefly_trained, "CartPole-v1", 8192),
    ),
    Case(
        "acrobot_brief",
        "too little training",
        "Acrobot-v1",
        partial(briefly_trained, "Acrobot-v1", 8192),
    ),
    Case("cartpole_rounded", "rounded weights", "CartPole-v1", partial(rounded, CARTPOLE, 4)),
    Case("lander_cloned", "few demonstrations", LANDER, partial(cloned, LANDER, 10)),
    published("lander_windy", "other physics", LANDER, "lander_ppo.onnx", enable_wind=True),
    published("lander_heavy", "other physics", LANDER, "lander_dqn.onnx", gravity=-11.9),
    Case(
        "lander_rounded",
        "rounded weights",
        LANDER,
        partial(rounded, PUBLISHED / "lander_ppo.onnx", 4),
        needs_published=True,
    ),
]
