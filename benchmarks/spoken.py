"""The processor time of `spoken` beside `active`, and for ten watchers beside one."""

import argparse
import random
import time
from pathlib import Path
from statistics import geometric_mean

from sites import random_belief

import trust_planner as tp


def timed(path, strategy, watchers):
    scenario = tp.load_scenario(path)
    draw = random.Random(0)
    beliefs = [scenario.prior, *(random_belief(scenario, draw) for _ in range(watchers - 1))]
    planner = tp.Planner(scenario)
    began = time.process_time()
    return planner.plan(beliefs, strategy).exact, time.process_time() - began


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    rows = [
        [timed(path, *it) for it in (("active", 1), ("spoken", 1), ("spoken", 10))]
        for path in sorted(parser.parse_args().folder.rglob("*.yaml"))
    ]
    for column, name in ((1, "spoken / active"), (2, "ten watchers / one")):
        ratios = [row[column][1] / row[column - 1][1] for row in rows]
        exact = sum(row[column][0] for row in rows)
        print(f"{name}: geometric mean {geometric_mean(ratios):.2f}, most {max(ratios):.1f}")
        print(f"{exact} of {len(rows)} exact")
