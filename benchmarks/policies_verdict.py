"""Verdicts, speed and warnings on policies with natural faults, against 1,000 plain rollouts.

python benchmarks/policies_verdict.py [rates|coverage|speed|monitor] [--cache FOLDER] [--only NAME]

It needs the extras onnx, gym and bench, and torch, stable-baselines3 and mujoco.
"""

import argparse
import math
import os
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import onnx
from policies_natural import CASES, FIRST_TRUE_SEED, PUBLISHED

import trust_planner as tp

TIME_LIMIT = 30.0
LEAD_SECONDS = 0.5
STEP_SECONDS = {"LunarLander": 0.02, "CartPole": 0.02, "Acrobot": 0.2, "Hopper": 0.008, "Nav": 0.1}


def load(case, folder, **keys):
    keys |= {"environment": case.environment, "environment_options": case.options}
    if case.environment.startswith("CartPole"):
        keys["output"] = "q" if case.name == "cartpole_rounded" else "logits"
    return tp.load_policy(case.network(folder), **keys)


def explain(case, folder, time_limit, **keys):
    """As the command does: reading counts towards the time limit."""
    policy = load(case, folder, time_limit=time_limit, **keys)
    return tp.explain_policy(policy, time_limit=time_limit - policy.seconds)


def true_rates(case, folder):
    """For each kind of failure; the key "" is for any."""
    kinds = [kind for _, kind in case.truth(folder)]
    counts = Counter(filter(None, kinds))
    rates = {kind: count / len(kinds) for kind, count in counts.most_common()}
    return {"": counts.total() / len(kinds), **rates}


def table(*headings):
    row(*headings)
    print("|---" * len(headings) + "|")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def rates(cases, folder):
    table("policy", "fault", "truth", "runs", "reported", "too few", "missed", "without example")
    for case in cases:
        truth = true_rates(case, folder)
        result = explain(case, folder, TIME_LIMIT)
        found = {kind for kind, rate in result.failure_kinds.items() if rate.count}
        missed = [
            kind for kind, rate in truth.items() if kind and rate >= 0.01 and kind not in found
        ]
        unshown = found - {example.failure_kind for example in result}
        assert "success" not in str(result.to_json())
        row(
            case.name,
            case.fault,
            ", ".join(f"{kind or 'any'} {rate:.1%}" for kind, rate in truth.items()),
            result.failure_rate.episodes,
            result.failure_rate.interval,
            "yes" if result.verdict.has_too_few_runs else "",
            ", ".join(missed),
            ", ".join(unshown),
        )


def coverage(cases, folder, repeats=10, compared=40):
    """Short runs from other seeds, each stopped by the clock. And the truth's own seeds."""
    cases = [case for case in cases if "Hopper" not in case.environment]  # too slow for 3 s
    table("policy", "intervals", "that hold the truth", "same verdict from the same seed")
    for case in cases:
        truth = true_rates(case, folder)
        held = []
        for repeat in range(repeats):
            policy = load(case, folder, seed=20_000 * repeat, episodes=20_000, time_limit=3.0)
            verdict = policy.outcomes.verdict
            reported = {"": verdict.rate} | {kind.name: kind.rate for kind in verdict.kinds}
            for kind, true_rate in truth.items():
                rate = reported.get(kind)
                held.append(
                    rate.low <= true_rate <= rate.high if rate else true_rate <= verdict.unseen
                )
        outcomes = load(case, folder, seed=FIRST_TRUE_SEED, episodes=compared).outcomes
        pairs = zip(outcomes.episodes, case.truth(folder), strict=False)
        same = sum("".join(outcomes.failures_of(episode)) == kind for episode, (_, kind) in pairs)
        row(case.name, len(held), sum(held), f"{same} of {compared}")


def as_ppo(path, env):
    """Stable-Baselines3's own policy class, with the weights of the ONNX file."""
    import torch
    from stable_baselines3 import PPO

    graph = onnx.load(path).graph
    arrays = [torch.tensor(onnx.numpy_helper.to_array(constant)) for constant in graph.initializer]
    weights = [array for array in arrays if array.ndim == 2]
    biases = [array for array in arrays if array.ndim == 1]
    operations = [node.op_type for node in graph.node]
    settings = {
        "net_arch": {"pi": [len(bias) for bias in biases[:-1]], "vf": []},
        "activation_fn": torch.nn.ReLU if "Relu" in operations else torch.nn.Tanh,
    }
    model = PPO("MlpPolicy", env, policy_kwargs=settings, device="cpu")
    layers = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
    for layer, weight, bias in zip(layers, weights, biases, strict=True):
        layer.weight.data = weight.T.contiguous()
        layer.bias.data = bias
    if operations[-1] == "Tanh":
        model.policy.action_net = torch.nn.Sequential(model.policy.action_net, torch.nn.Tanh())
    return model


def timed(work):
    """Seconds on the clock, and of processor time in this process and its workers."""
    began = time.perf_counter()
    processor_began = sum(os.times()[:4])
    work()
    return np.array([time.perf_counter() - began, sum(os.times()[:4]) - processor_began])


def speed(cases, folder, steps=40_000):
    import torch
    from stable_baselines3.common.evaluation import evaluate_policy
    from stable_baselines3.common.monitor import Monitor

    torch.set_num_threads(1)  # its fastest, for single observations
    table("policy", "episodes", "evaluate_policy, a second", "here", "ratio", "by processor time")
    for case in cases:
        mean_length = np.mean([len(observations) for observations, _ in case.truth(folder)])
        episodes = round(steps / mean_length)
        env = Monitor(gymnasium.make(case.environment, **case.options))
        model = as_ppo(case.network(folder), env)
        load(case, folder, episodes=1)  # imports are not counted
        theirs = timed(partial(evaluate_policy, model, env, episodes))
        ours = timed(partial(load, case, folder, episodes=episodes))
        by_clock, by_processor = theirs / ours
        speeds = f"{episodes / theirs[0]:.1f}", f"{episodes / ours[0]:.1f}"
        row(case.name, episodes, *speeds, f"{by_clock:.1f}", f"{by_processor:.1f}")


def alarms(monitor, observations):
    monitor.reset()
    return np.array([monitor.score(observation).warning for observation in observations])


def monitor(cases, folder):
    """From a fixed number of episodes. A mishap is any failure but a time-out."""
    table(
        *("policy", "mishaps warned of", "with the alarm still on", "time-outs warned of"),
        *("good runs with an alarm", "alarms in such a run", "its own recall", "all failures"),
    )
    for case in cases:
        episodes = 300 if case.environment.startswith("Hopper") else 1000
        watcher = tp.Monitor(load(case, folder, episodes=episodes), time_limit=math.inf)
        step_seconds = next(
            value for name, value in STEP_SECONDS.items() if name in case.environment
        )
        lead = int(np.ceil(LEAD_SECONDS / step_seconds - 1e-9))
        truth = case.truth(folder)
        failed = [episode for episode in truth if episode[1]]
        good = [episode for episode in truth if not episode[1]]
        in_time = {"mishap": [], "time-out": []}
        for observations, kind in failed:
            early_enough = observations[: max(0, len(observations) - lead + 1)]
            in_time["time-out" if kind == "time-out" else "mishap"].append(
                alarms(watcher, early_enough)
            )
        onsets = [
            np.count_nonzero(np.diff(alarms(watcher, observations), prepend=0) > 0)
            for observations, _ in good
        ]
        recall = watcher.quality.recall
        row(
            case.name,
            share([flags.any() for flags in in_time["mishap"]]),
            share([flags[-1:].any() for flags in in_time["mishap"]]),
            share([flags.any() for flags in in_time["time-out"]]),
            share([count > 0 for count in onsets]),
            f"{np.mean([count for count in onsets if count]):.1f}" if any(onsets) else "",
            f"{recall.count} of {recall.episodes}" if recall else "",
            share([flags.any() for runs in in_time.values() for flags in runs]),
        )


def share(flags):
    return f"{np.mean(flags):.0%} of {len(flags)}" if flags else ""


def main():
    parts = {part.__name__: part for part in (rates, coverage, speed, monitor)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--cache", type=Path, help="keeps the trained policies and the truths")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="these policies alone")
    args = parser.parse_args()
    cases = [case for case in CASES if not args.only or case.name in args.only]
    if not PUBLISHED.is_dir():
        print(
            "The published policies are left out, since they are absent: set TRUST_PLANNER_SHARED."
        )
        cases = [case for case in cases if not case.needs_published]
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.cache or Path(scratch)
        folder.mkdir(exist_ok=True)
        for name in [args.part] if args.part else parts:
            parts[name](cases, folder)


if __name__ == "__main__":
    main()
