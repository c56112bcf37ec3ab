"""The tutorial's site, made as the tutorial makes it."""

import re
from pathlib import Path

from trust_planner.cli.main import main
from trust_planner.files import read_yaml
from trust_planner.policies.sources.occupancy import read_map
from trust_planner.shipped import shipped

FORKLIFTS = "I keep out of the forklift lane."


def depot_map():
    return read_map(read_yaml(shipped() / "floor" / "map.yaml"))


def import_depot(folder):
    """Return its scenario's file."""
    site = Path(folder, "depot")
    words = [shipped() / "depot" / "graph.geojson", "--out", site]
    words += ["--start", "reception", "--goal", "packing table"]
    words += ["--map", shipped() / "floor" / "map.yaml"]
    words += ["--keepout", shipped() / "depot" / "keepout.yaml"]
    assert main(["import", *map(str, words)]) == 0
    file = site / "scenario.yaml"
    text = re.sub("description: .*", f"description: {FORKLIFTS}", file.read_text())
    file.write_text(text + "posts: {storekeeper: {sees: [store-door]}}\n")
    return file
