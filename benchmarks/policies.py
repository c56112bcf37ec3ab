"""Time and memory of critical states, beside the literal recipe. Linux; needs about 8 GB.

    python benchmarks/policies.py [recipe] [grids] [maps] [logs]

Each case has a process of its own. Time is processor time from reading the file to the result;
it leaves out imports. Memory is the peak of the whole process, imports included.
"""

import multiprocessing
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

import numpy as np
from PIL import Image
from policies_recipe import literal_recipe, random_world, same_partition, world_yaml

import trust_planner as tp


def peak_megabytes():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def run_recipe(cells):
    began = time.process_time()
    labels, picks = literal_recipe(cells)
    return time.process_time() - began, peak_megabytes(), labels, picks


def run_ours(path, estimate=True, repeats=1):
    for module in ("explain", "sources.grid", "sources.floor", "sources.tabular"):
        import_module(f"trust_planner.policies.{module}")
    times = []
    for _ in range(repeats):
        began = time.process_time()
        explanation = tp.explain_policy(tp.load_policy(path), estimate=estimate)
        times.append(time.process_time() - began)
    return min(times), peak_megabytes(), explanation


def our_partition(path):
    from trust_planner.deadline import Deadline
    from trust_planner.policies.behaviour import behaviour_of
    from trust_planner.policies.clusters import cluster_states

    policy = tp.load_policy(path)
    behaviour = behaviour_of(policy, Deadline())
    features = policy.features[behaviour.states]
    return cluster_states(behaviour.distributions, features, None, Deadline()).labels


def recipe(folder):
    cells = random_world(300, 300, seed=0)
    path = folder / "grid.yaml"
    path.write_text(world_yaml(cells))
    seconds, memory, labels, picks = apart(run_recipe, cells)
    print(f"literal recipe, 90,000 cells: {seconds:.2f} s, {memory:,.0f} MB")
    for estimate, work in ((False, "the same work"), (True, "with estimated values too")):
        ours, our_memory, explanation = apart(run_ours, path, estimate, 3)
        print(
            f"ours, {work}: {ours:.3f} s ({seconds / ours:.0f} times faster), "
            f"{our_memory:,.0f} MB (1/{memory / our_memory:.0f}), "
            f"same picks: {picks == [example.index for example in explanation]}"
        )
    print(f"same partition: {same_partition(labels, apart(our_partition, path))}")


def scaling(title, paths):
    """The second file has ten times the states of the first."""
    (small, _, _), (large, memory, result) = (apart(run_ours, path) for path in paths)
    print(
        f"{title}: {result.states:,} states, {large:.1f} s, "
        f"{memory:,.0f} MB; {large / small:.1f} times the time of a tenth. {' '.join(result.notes)}"
    )


def grids(folder):
    for title, goals in (("a goal in every 2,500 cells", None), ("one goal", 1)):
        paths = [folder / f"grid{side}.yaml" for side in (316, 1000)]
        for path, side in zip(paths, (316, 1000), strict=True):
            path.write_text(world_yaml(random_world(side, side, 0, goals)))
        scaling(f"1,000 × 1,000 grid, {title}", paths)


def write_offices(folder, side, settings):
    """Rooms of 5 m, with a door of 0.9 m somewhere in each wall."""
    rng = np.random.default_rng(0)
    image = np.full((side, side), 254, np.uint8)
    for pixels in (image, image.T):
        for wall in range(100, side - 10, 100):
            pixels[wall : wall + 3] = 0
            for door in np.arange(0, side, 100) + rng.integers(10, 70, -(-side // 100)):
                pixels[wall : wall + 3, door : door + 18] = 254
    Image.fromarray(image[::-1]).save(folder / f"{side}.pgm")
    (folder / f"{side}.yaml").write_text(
        f"image: {side}.pgm\nresolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\n"
        f"occupied_thresh: 0.65\nfree_thresh: 0.196\n"
    )
    (folder / f"floor{side}.yaml").write_text(f"map: {side}.yaml\ngoals: [[2, 2]]\n{settings}")
    return folder / f"floor{side}.yaml"


def maps(folder):
    for title, settings in (("default cells", ""), ("a cell for each pixel", "cell_size: 0.05")):
        paths = [write_offices(folder, side, settings) for side in (632, 2000)]
        scaling(f"2,000 × 2,000 map, {title}", paths)


def write_log(path, count, kind):
    rng = np.random.default_rng(0)
    observations = rng.standard_normal((count, 64), np.float32)
    if kind == "40 kinds":
        observations += 3 * rng.standard_normal((40, 64), np.float32)[rng.integers(40, size=count)]
    elif kind == "99% nearly equal":
        observations[rng.random(count) < 0.99] *= 1e-4
        observations += rng.standard_normal(64, np.float32)
    np.savez(path, observations=observations, q=observations @ rng.standard_normal((64, 6), "f"))
    return path


def logs(folder):
    for kind in ("40 kinds", "99% nearly equal", "pure noise"):
        paths = [write_log(folder / f"{count}.npz", count, kind) for count in (10**5, 10**6)]
        scaling(f"a million observations of 64 values, {kind}", paths)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (recipe, grids, maps, logs)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
