"""How often five examples show a planted fault. Needs the extras onnx, gym and bench.

python benchmarks/policies_faults.py [tuning|held-out|sound] [--cache FOLDER]
"""

import argparse
import pickle
import tempfile
import time
from pathlib import Path

import numpy as np
from policies_planting import ENVIRONMENTS, EPISODES, KINDS, plant, train

import trust_planner as tp

BUDGET = 5
FIRST_SEEDS = {"tuning": 0, "held-out": 1000}
# Each environment's own idea of a failed episode, from its return and its length.
FAILED = {
    "CartPole": lambda total, steps: steps < 500,
    "MountainCar": lambda total, steps: steps == 200,
    "Acrobot": lambda total, steps: steps == 500,
    "LunarLander": lambda total, steps: total < 200,
    "Pendulum": lambda total, steps: total < -600,
    "Taxi": lambda total, steps: steps == 200,
}


def highlights(importance, starts, features=None, interval=50):
    """HIGHLIGHTS (Amir and Amir, 2018), and with features HIGHLIGHTS-DIV.

    States are seen in order. One joins the summary if there is room or it beats the least
    important, and none joins for an interval after it. In DIV it competes with the most similar.
    """
    summary = []
    for episode in map(range, starts[:-1], starts[1:]):
        wait = 0
        for state in episode:
            wait -= 1
            if wait > 0:
                continue
            if len(summary) == BUDGET:
                if features is None:
                    rival = min(summary, key=lambda it: importance[it])
                else:
                    rival = min(
                        summary, key=lambda it: np.linalg.norm(features[it] - features[state])
                    )
                if importance[state] <= importance[rival]:
                    continue
                summary.remove(rival)
            summary.append(state)
            wait = interval
    return summary


def loaded(function, sound, seed):
    critic = sound.critic and sound.q
    keys = {"environment": sound.environment, "episodes": EPISODES, "seed": seed, "critic": critic}
    return tp.policy_from_function(function, output=sound.output, **keys)


def explained(function, sound, seed):
    began = time.perf_counter()
    policy = loaded(function, sound, seed)
    explanation = tp.explain_policy(policy, time_limit=30 - (time.perf_counter() - began))
    return policy, explanation, time.perf_counter() - began


def hits_of(fault):
    """For each method, whether an example lies in the fault. For random states, the chance."""
    policy, explanation, seconds = explained(fault, fault.sound, fault.seed)
    rollouts = policy.outcomes.rollouts
    inside = fault.inside(rollouts.observations)
    seen = rollouts.observations.astype(float)
    scores = policy.q if policy.q is not None else fault(seen)  # logits, where there is no Q
    importance = np.ptp(scores, axis=1)
    features = seen / seen.std(axis=0)
    interval = min(50, int(np.median(np.diff(rollouts.starts))) // 4)
    picks = {
        "Eq. 4": [it.index for it in tp.explain_policy(policy, select="criticality")],
        "HIGHLIGHTS": highlights(importance, rollouts.starts, None, interval),
        "HIGHLIGHTS-DIV": highlights(importance, rollouts.starts, features, interval),
        "trust (default)": [it.index for it in explanation],
    }
    hits = {"random states": 1 - (1 - inside.mean()) ** BUDGET}
    hits |= {method: float(inside[states].any()) for method, states in picks.items()}
    marks = " ".join(f"{it.kind[0]}{'*' * int(inside[it.index])}" for it in explanation)
    print(
        f"{fault.sound.environment} {fault.kind} {fault.seed}: {marks}, {seconds:.1f} s", flush=True
    )
    return hits, seconds


def count_hits(half, kept):
    results = {}
    for name in ENVIRONMENTS:
        sound = kept(name, train, name)
        for number, kind in enumerate(KINDS * 2):
            seed = FIRST_SEEDS[half] + 100 * number
            if fault := kept(f"{name}-{kind}-{seed}", plant, sound, kind, seed):
                results[name, seed] = hits_of(fault)
    methods = list(next(iter(results.values()))[0])
    print(
        f"\n| {half} | faults | {' | '.join(methods)} | slowest |\n{'|---' * (len(methods) + 3)}|"
    )
    for name in (*ENVIRONMENTS, "all"):
        rows = [result for key, result in results.items() if name in (key[0], "all")]
        counts = " | ".join(f"{sum(hits[it] for hits, _ in rows):.3g}" for it in methods)
        print(f"| {name} | {len(rows)} | {counts} | {max(seconds for _, seconds in rows):.0f} s |")


def count_inventions(kept):
    print("| sound policy | failed episodes | reported | invented | shortfalls shown |")
    print("|---" * 5 + "|")
    for name in ENVIRONMENTS:
        sound = kept(name, train, name)
        totals = np.zeros(4, int)
        for seed in (2000, 2100, 2200):
            policy, explanation, _ = explained(sound, sound, seed)
            steps = np.diff(policy.outcomes.rollouts.starts)
            failed = set(
                np.flatnonzero(FAILED[name.split("-")[0]](np.array(explanation.returns), steps))
            )
            reported = {*explanation.failed_episodes}
            reported |= {it.episode for it in explanation if it.kind == "failure"}
            shortfalls = sum(it.kind == "shortfall" for it in explanation)
            totals += len(failed), len(reported & failed), len(reported - failed), shortfalls
        print(f"| {name} | {' | '.join(map(str, totals))} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=[*FIRST_SEEDS, "sound"])
    parser.add_argument("--cache", type=Path, help="keeps the trained policies and the faults")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.cache or Path(scratch)
        folder.mkdir(exist_ok=True)

        def kept(name, make, *arguments):
            if not (path := folder / f"{name}.pickle").exists():
                path.write_bytes(pickle.dumps(make(*arguments)))
            return pickle.loads(path.read_bytes())

        for part in [args.part] if args.part else [*FIRST_SEEDS, "sound"]:
            count_inventions(kept) if part == "sound" else count_hits(part, kept)


if __name__ == "__main__":
    main()
