"""Rerun the experiments, and write their tables and figures into docs/experiments.md."""

import argparse

import benefit
import blocks
import real_people
import recovery
import rescue
import taxi
from common import DOCS, EXAMPLES

from trust_planner.cli.main import main


def grids():
    picture = DOCS / "images" / "policy-grids.png"
    main(["explain", str(EXAMPLES / "grids" / "worlds.yaml"), "--picture", str(picture)])


EXPERIMENTS = {
    "rescue": rescue.run,
    "blocks": blocks.run,
    "taxi": taxi.run,
    "grids": grids,
    "benefit": benefit.run,
    "people": real_people.run,
    "recovery": recovery.run,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=EXPERIMENTS)
    only = parser.parse_args().only
    for name in [only] if only else EXPERIMENTS:
        EXPERIMENTS[name]()
