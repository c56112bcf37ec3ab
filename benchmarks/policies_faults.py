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
# Each environment's own idea of a failed episode.
FAILED = {
    "CartPole": lambda episode: episode.terminated,
    "MountainCar": lambda episode: not episode.terminated,
    "Acrobot": lambda episode: not episode.terminated,
    "LunarLander": lambda episode: episode.total < 200,
    "Pendulum": lambda episode: episode.total < -600,
    "Taxi": lambda episode: not episode.terminated,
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
                    rival = min(summary, key=lambda shown: importance[shown])
                else:
                    rival = min(
                        summary, key=lambda shown: np.linalg.norm(features[shown] - features[state])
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
    return tp.policy_from_function(function, output=sound.output, parallel=False, **keys)


def explained(function, sound, seed):
    """The seconds are processor time."""
    began = time.process_time()
    policy = loaded(function, sound, seed)
    explanation = tp.explain_policy(policy, time_limit=30 - (time.process_time() - began))
    return policy, explanation, time.process_time() - began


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
        "Eq. 4": [example.index for example in tp.explain_policy(policy, select="criticality")],
        "HIGHLIGHTS": highlights(importance, rollouts.starts, None, interval),
        "HIGHLIGHTS-DIV": highlights(importance, rollouts.starts, features, interval),
        "trust (default)": [example.index for example in explanation],
    }
    hits = {"random states": 1 - (1 - inside.mean()) ** BUDGET}
    hits |= {method: float(inside[states].any()) for method, states in picks.items()}
    blamed = [example.index for example in explanation if example.is_blamed]
    hits["of those, blamed"] = float(inside[blamed].any())
    marks = " ".join(
        example.kind[0] + ("*" if inside[example.index] else "") for example in explanation
    )
    print(
        f"{fault.sound.environment} {fault.kind} {fault.seed}: {marks}, {seconds:.1f} s", flush=True
    )
    return hits, seconds


def count_hits(half, kept, environments):
    results = {}
    for name in environments:
        sound = kept(name, train, name)
        for number, kind in enumerate(KINDS * 2):
            seed = FIRST_SEEDS[half] + 100 * number
            if fault := kept(f"{name}-{kind}-{seed}", plant, sound, kind, seed):
                results[name, seed] = hits_of(fault)
    methods = list(next(iter(results.values()))[0])
    print(
        f"\n| {half} | faults | {' | '.join(methods)} | slowest |\n{'|---' * (len(methods) + 3)}|"
    )
    for name in (*environments, "all"):
        rows = [result for key, result in results.items() if name in (key[0], "all")]
        counts = " | ".join(f"{sum(hits[method] for hits, _ in rows):.3g}" for method in methods)
        print(f"| {name} | {len(rows)} | {counts} | {max(seconds for _, seconds in rows):.0f} s |")


def count_inventions(kept, environments):
    print("| sound policy | failed episodes | reported | invented | shortfalls shown |")
    print("|---" * 5 + "|")
    for name in environments:
        sound = kept(name, train, name)
        totals = np.zeros(4, int)
        for seed in (2000, 2100, 2200):
            policy, explanation, _ = explained(sound, sound, seed)
            has_failed = map(FAILED[name.split("-")[0]], policy.outcomes.episodes)
            failed = set(np.flatnonzero(list(has_failed)))
            reported = {*explanation.failed_episodes}
            reported |= {example.episode for example in explanation if example.kind == "failure"}
            shortfalls = sum(example.kind == "shortfall" for example in explanation)
            totals += len(failed), len(reported & failed), len(reported - failed), shortfalls
        print(f"| {name} | {' | '.join(map(str, totals))} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=[*FIRST_SEEDS, "sound"])
    parser.add_argument("--cache", type=Path, help="keeps the trained policies and the faults")
    parser.add_argument("--only", nargs="+", choices=ENVIRONMENTS, default=ENVIRONMENTS)
    args = parser.parse_args()
    # Time limits go by processor time, as on one idle core, so that other work does not count.
    time.monotonic = time.process_time
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.cache or Path(scratch)
        folder.mkdir(exist_ok=True)

        def kept(name, make, *arguments):
            if not (path := folder / f"{name}.pickle").exists():
                path.write_bytes(pickle.dumps(make(*arguments)))
            return pickle.loads(path.read_bytes())

        for part in [args.part] if args.part else [*FIRST_SEEDS, "sound"]:
            if part == "sound":
                count_inventions(kept, args.only)
            else:
                count_hits(part, kept, args.only)


if __name__ == "__main__":
    main()
