"""Time `plan --json` on every scenario of a folder, beside the peers and the paper's method."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np
from floors import OFFICE, write_floor
from peers import Timing, kstar_command, one_call_per_model, symk_command

import trust_planner as tp

SAMPLED_CALLS = 3
LONGEST_REAL_RUN = 150.0


def plan_in_new_process(path, environment=None):
    """The JSON, with the wall time and the peak memory of the process."""
    command = [sys.executable, "-m", "trust_planner", "plan", str(path), "--json"]
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return json.loads(output) | {"wall": time.perf_counter() - began, "mb": usage.ru_maxrss / 1024}


def second_request(scenario):
    """How many times faster a request with another belief is than the first."""
    planner = tp.Planner(scenario)
    prior = scenario.prior
    first = planner.plan()
    weights = np.random.default_rng(0).dirichlet(np.ones(len(prior.weights)))
    return first.seconds / planner.plan(tp.Belief(prior.features, weights)).seconds


def faster_peer(scenario, limit):
    kstar = one_call_per_model(scenario, kstar_command, limit)
    symk = one_call_per_model(scenario, symk_command, kstar.seconds if kstar.finished else limit)
    if symk.finished and (symk.seconds < kstar.seconds or not kstar.finished):
        return "SymK", Timing(symk.seconds, kstar.finished or symk.seconds < kstar.seconds)
    if kstar.finished:
        return "K*", kstar
    return "neither", Timing(min(kstar.seconds, symk.seconds), False)


def papers_method(scenario, actions, call_limit):
    """Run the planner back end where that is quick. Otherwise estimate it from a few calls."""
    planner = tp.Planner(scenario, backend="symk")
    solver = planner.schedule(scenario.start).exact
    models = 2 ** len(scenario.features)
    states = solver.scorer.states_along(scenario.start, actions[:-1])
    draw = random.Random(0)
    times = []
    whole = True
    for _ in range(SAMPLED_CALLS):
        fresh = tp.Planner(scenario, backend="symk").schedule(scenario.start).exact
        model_class = fresh.everyone.only(draw.randrange(models))
        state = draw.choice(states)
        began = time.perf_counter()
        try:
            fresh.backend.listed(model_class, state, planner.deadline(call_limit))
        except tp.NoPlanError:
            whole = False
        times.append(time.perf_counter() - began)
    estimate = models * len(states) * fmean(times)
    if (
        whole
        and estimate < LONGEST_REAL_RUN
        and all_calls(scenario) * fmean(times) < LONGEST_REAL_RUN
    ):
        plan = planner.plan(time_limit=2 * LONGEST_REAL_RUN)
        return "run", Timing(plan.seconds, plan.exact)
    return "estimate", Timing(estimate, whole)


def all_calls(scenario):
    return 2 ** len(scenario.features) * len(tp.Planner(scenario).states_near_plans(10_000))


def bound(timing, value):
    return f"{'' if timing.finished else '> '}{value:,.{0 if value >= 10 else 1}f}"


def suite_table(paths, folder, peer_limit, call_limit):
    known = folder / "expected.json"
    expected = json.loads(known.read_text()) if known.exists() else {}
    print(
        "| scenario | models | steps | seconds | peak MB | exact | again "
        "| peer s | × peer | paper s | × paper |"
    )
    print("|---|--:|--:|--:|--:|---|--:|--:|--:|--:|--:|")
    exact = 0
    by_peer = []
    by_paper = []
    checked = 0
    # A child's peak memory starts at its parent's, so these come before any work in this process.
    plans = [plan_in_new_process(path) for path in paths]
    for path, plan in zip(paths, plans, strict=True):
        name = str(path.relative_to(folder))
        scenario = tp.load_scenario(path)
        if name in expected:
            assert abs(plan["objective"] - expected[name]["objective"]) < 1e-6, name
            checked += 1
        seconds = plan["seconds"]
        peer, theirs = faster_peer(scenario, max(peer_limit, 2.5 * seconds))
        how, paper = papers_method(scenario, plan["actions"], call_limit)
        exact += plan["exact"]
        by_peer.append(theirs.seconds / seconds)
        by_paper.append(paper.seconds / seconds)
        print(
            f"| {name.removesuffix('.yaml')} | {1 << len(scenario.features)} "
            f"| {len(plan['actions'])} | {seconds:.3f} | {plan['mb']:.0f} | {exactness(plan)} "
            f"| {second_request(scenario):.0f}× | {bound(theirs, theirs.seconds)} ({peer}) "
            f"| {bound(theirs, by_peer[-1])} | {bound(paper, paper.seconds)} ({how}) "
            f"| {bound(paper, by_paper[-1])} |",
            flush=True,
        )
    print(f"\n{exact} of {len(paths)} exact; {checked} objectives checked against known ones.")
    for label, ratios in ("peer", by_peer), ("paper's method", by_paper):
        print(
            f"Against the {label}: geometric mean {geometric_mean(ratios):,.0f}, "
            f"least {min(ratios):,.1f}."
        )


def exactness(plan):
    return (
        "yes"
        if plan["exact"]
        else f"no, gap {plan['gap']:.3f}"
        if plan["gap"] is not None
        else "no"
    )


def size_table():
    print("| floor | models | steps | seconds | peak MB | exact |\n|---|--:|--:|--:|--:|---|")
    floors = [(30, 12, False), (100, 4, False), (1000, 4, False), (100, 4, True), (400, 4, True)]
    with tempfile.TemporaryDirectory() as folder:
        for rooms, features, real in floors:
            plan = plan_in_new_process(
                write_floor(Path(folder), rooms, features, seed=1, real=real)
            )
            print(
                f"| {rooms:,} rooms{', real distances' * real} | {2**features:,} "
                f"| {len(plan['actions'])} | {plan['seconds']:.2f} | {plan['mb']:.0f} "
                f"| {exactness(plan)} |",
                flush=True,
            )
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        first, later = (plan_in_new_process(OFFICE, environment)["wall"] for _ in range(2))
    print(f"\nThe whole command on examples/office: {first:.1f} s compiling, then {later:.1f} s.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, nargs="?", help="without it, only the generated floors"
    )
    parser.add_argument("--only", default="", help="a part of the scenarios' paths; no floors")
    parser.add_argument("--peer-limit", type=float, default=10, help="least seconds a scenario")
    parser.add_argument("--call-limit", type=float, default=10, help="seconds a sampled call")
    args = parser.parse_args()
    plan_in_new_process(OFFICE)  # compiles, if need be
    if not args.only:
        size_table()
        print()
    if args.folder:
        found = [path for path in sorted(args.folder.rglob("*.yaml")) if args.only in str(path)]
        suite_table(found, args.folder, args.peer_limit, args.call_limit)
