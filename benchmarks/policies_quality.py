"""Whether the examples teach, and whether critical states matter. Needs the extras onnx and gym.

python benchmarks/policies_quality.py
"""

import tempfile
from pathlib import Path

import gymnasium
import numpy as np
import onnxruntime
from policies_recipe import random_world, world_yaml

import trust_planner as tp
from trust_planner.deadline import Deadline
from trust_planner.policies.behaviour import behaviour_of
from trust_planner.policies.clusters import cluster_states
from trust_planner.policies.person import ImaginedPolicy

CARTPOLE = Path(__file__).resolve().parents[1] / "examples" / "cartpole"
WORLDS = 50
BUDGET = 5
DRAWS = 20
EPISODES = 100


def values_by_method(policy, rng):
    """The simulated person's estimate after five examples. Each holds for its whole cluster."""
    deadline = Deadline()
    behaviour = behaviour_of(policy, deadline)
    features = policy.features[behaviour.states]
    labels = cluster_states(behaviour.distributions, features, None, deadline).labels

    def after(rows):
        person = ImaginedPolicy(policy.model, deadline)
        for row in rows:
            person.learn(behaviour.states[labels == labels[row]], behaviour.distributions[row])
        return person.estimated_value

    draws = [after(rng.choice(len(labels), BUDGET, replace=False)) for _ in range(DRAWS)]
    plain = tp.explain_policy(policy)
    return {
        "no example": plain.uninformed_value,
        "random states": np.mean(draws),
        "the most critical states, unclustered": after(np.argsort(-behaviour.criticality)[:BUDGET]),
        "Eq. 4 (default)": plain[-1].estimated_value,
        "`--symmetry`": tp.explain_policy(policy, symmetry=True)[-1].estimated_value,
        "`--select value`": tp.explain_policy(policy, select="value")[-1].estimated_value,
        "the policy itself": plain.optimal_value,
    }


def compare_selections():
    rng = np.random.default_rng(0)
    worlds = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "world.yaml"
        for seed in range(WORLDS):
            path.write_text(world_yaml(random_world(10, 10, seed)))
            worlds.append(values_by_method(tp.load_policy(path), rng))
    table = {method: np.array([world[method] for world in worlds]) for method in worlds[0]}
    print("| examples | estimated value | worlds where it beats random states |\n|---|---|---|")
    for method, values in table.items():
        wins = (values > table["random states"]).sum()
        print(f"| {method} | {mean_and_error(values)} | {wins} of {WORLDS} |")


def mean_and_error(values):
    return f"{np.mean(values):.0f} ± {np.std(values, ddof=1) / len(values) ** 0.5:.0f}"


def play(network, strays, episodes=EPISODES):
    """Each episode's return, and the share of steps taken at random: where `strays(q, rng)`."""
    env = gymnasium.make("CartPole-v1")
    rng = np.random.default_rng(0)
    returns = np.zeros(episodes)
    random_steps = 0
    for episode in range(episodes):
        (observation, _) = env.reset(seed=1000 + episode)
        over = False
        while not over:
            [[q]] = network.run(None, {network.get_inputs()[0].name: observation[None]})
            at_random = strays(q, rng)
            action = rng.integers(2) if at_random else q.argmax()
            observation, reward, fallen, timed_out, _ = env.step(int(action))
            returns[episode] += reward
            random_steps += at_random
            over = fallen or timed_out
    return returns, random_steps / returns.sum()


def compare_returns():
    network = onnxruntime.InferenceSession(CARTPOLE / "network.onnx")
    criticality = behaviour_of(tp.load_policy(CARTPOLE / "policy.yaml"), Deadline()).criticality
    threshold = np.quantile(criticality, 0.9)
    critical = play(network, lambda q, _: q.max() - q.mean() >= threshold)
    rows = {
        "nowhere": play(network, lambda *_: False),
        "in a random tenth of the states": play(network, lambda _, rng: rng.random() < 0.1),
        "in the most critical tenth": critical,
        "in random states, as often as that": play(network, lambda _, r: r.random() < critical[1]),
    }
    print("\n| acting at random | return | share of steps |\n|---|---|---|")
    for where, (returns, share) in rows.items():
        print(f"| {where} | {mean_and_error(returns)} | {share:.0%} |")


if __name__ == "__main__":
    compare_selections()
    compare_returns()
