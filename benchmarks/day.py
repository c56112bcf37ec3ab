"""A simulated day at each site, for a silent robot, one without `moves`, and one by legs."""

import argparse
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import yaml
from sites import HOSPITAL

import trust_planner as tp
from trust_planner.execution.mapping_file import load_mapping, mapping_beside
from trust_planner.files import read_yaml
from trust_planner.simulation.day.run import Day
from trust_planner.simulation.day.spec import read_day
from trust_planner.simulation.figures import Tally

DAYS = {
    "care home": HOSPITAL.with_name("care-home") / "shift.yaml",
    "hospital": HOSPITAL / "day.yaml",
}
ROBOTS = ("silent", "without moves", "by legs")


def without_moves(folder, scratch):
    """Its tracker knows the people at the posts, and it plans as if they followed it."""
    copy = Path(shutil.copytree(folder, Path(scratch, folder.name)), "scenario.yaml")
    data = yaml.safe_load(copy.read_text())
    del data["moves"], data["posts"]
    copy.write_text(yaml.safe_dump(data, sort_keys=False))
    return tp.load_scenario(copy)


def figures_of(shift, robot, hours, seed):
    scenario = tp.load_scenario(shift.parent)
    mapping = load_mapping(mapping_beside(shift.parent), scenario)
    spec = replace(read_day(read_yaml(shift), scenario), hours=hours, seed=seed)
    tally = Tally(scenario, frozenset(mapping.places))
    day = Day(scenario=scenario, mapping=mapping, spec=spec, speaks=robot != "silent")
    with tempfile.TemporaryDirectory() as scratch:
        if robot == "without moves":
            own = without_moves(shift.parent, scratch)
            day = replace(day, scenario=own, site=scenario.site, soft_limit=1.0)
        day.live(tally.add)
    return tally.figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=8)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--robots", nargs="+", choices=ROBOTS, default=ROBOTS)
    args = parser.parse_args()
    print(
        "| site | robot | errands | surprise an errand | surprising moves | sentences: first hour "
        "| each later hour | events | most words | private, to visitors |\n|---|---|" + "--:|" * 8
    )
    for site, shift in DAYS.items():
        for robot in args.robots:
            figures = figures_of(shift, robot, args.hours, args.seed)
            cells = [
                site,
                robot,
                figures.errands,
                f"{figures.surprise / figures.errands:.2f}",
                f"{figures.surprising_moves} of {figures.seen_moves}",
                figures.first_hour_sentences,
                f"{figures.later_sentences_an_hour or 0:.1f}",
                figures.events,
                figures.most_words,
                f"{figures.leaks} of {figures.said_to_visitors}",
            ]
            print("|", " | ".join(map(str, cells)), "|", flush=True)
