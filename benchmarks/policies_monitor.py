"""What a live score costs beside the network's own call, and whether its shares hold on new runs.

python benchmarks/policies_monitor.py    needs the extras onnx and gym
"""

import time
from pathlib import Path

import numpy as np
import onnxruntime

import trust_planner as tp

CARTPOLE = Path(__file__).resolve().parents[1] / "examples" / "cartpole"


def microseconds(call, observations):
    began = time.thread_time()
    for observation in observations:
        call(observation)
    return (time.thread_time() - began) / len(observations) * 1e6


def measure(network, **keys):
    monitor = tp.Monitor(tp.load_policy(network, **keys), share=0.05)
    new = list(tp.load_policy(network, **keys | {"seed": 1000}).scene.observations)
    session = onnxruntime.InferenceSession(network)
    name = session.get_inputs()[0].name
    calls = (lambda seen: session.run(None, {name: seen[None]})), monitor.score
    network_alone, ours = np.min(
        [[microseconds(call, new) for call in calls] for _ in range(7)], axis=0
    )
    critical, unfamiliar = np.mean([monitor.score(seen)[:2] for seen in new], axis=0)
    print(f"network {network_alone:.1f} µs, score {ours:.1f} µs: {ours / network_alone:.2f} times")
    print(f"on new runs: critical {critical:.1%}, unfamiliar {unfamiliar:.1%}")


if __name__ == "__main__":
    measure(CARTPOLE / "network.onnx", environment="CartPole-v1")
