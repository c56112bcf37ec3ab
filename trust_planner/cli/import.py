"""`trust-planner import`: a scenario that plans and drives, from a route graph or a building."""

import argparse
import json
import os
from dataclasses import replace
from pathlib import Path

from trust_planner.cli.options import say
from trust_planner.errors import InputError

_GRAPH_FILE = "graph.geojson"
_PICTURE_FILE = "site.png"
_USERS_FILES = ("domain.pddl", "scenario.yaml", "mapping.yaml")
"""They are for the user to edit, so an update leaves them."""

_Files = dict[str, str | bytes]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="Nav2's .geojson, or Open-RMF's .building.yaml")
    for name in ("start", "goal"):
        add(f"--{name}", required=True, metavar="NAME", help="a place's name or id")
    add("--out", required=True, type=Path, metavar="FOLDER", help="where to write the site")
    add("--graph", type=int, metavar="N", help="of a building: the one that this fleet drives on")
    add("--map", type=Path, metavar="MAP.yaml", help="of a route graph; with --keepout")
    add("--keepout", type=Path, metavar="MASK.yaml", help="propose a feature for each zone")
    add("--floor", metavar="NAME", help="the map's; default: that of --start")
    add("--update", action="store_true", help="write anew all but the files that you may edit")


def run(args: argparse.Namespace) -> int:
    is_building = args.file.suffix.lower() in (".yaml", ".yml")
    files, lines = _from_building(args) if is_building else _from_route_graph(args)
    written = _write(files, args.out, args.update)
    print("\n".join(lines))
    say(f"wrote {', '.join(written)} in {args.out}. Next: trust-planner demo {args.out}")
    return 0


def _from_route_graph(args: argparse.Namespace) -> tuple[_Files, list[str]]:
    """The files to write, and the lines to print."""
    from trust_planner.execution.closed_ways import ClosedWays, closed_ways
    from trust_planner.execution.site_files import graph_site, site_files
    from trust_planner.files import read_yaml
    from trust_planner.interop.route_graph import read_route_graph
    from trust_planner.policies.sources.occupancy import read_map

    if args.graph is not None:
        raise InputError("--graph is for a building file, whose name must end in .yaml.")
    if bool(args.map) != bool(args.keepout):
        raise InputError("--map and --keepout go together: a way looks open on one, and is not.")
    graph = read_route_graph(args.file)
    closed = ClosedWays(set(), [])
    keepout = {}
    start = graph.find(args.start)
    goal = graph.find(args.goal)
    if args.map:
        floor = args.floor or graph.nodes[start].floor
        if all(node.floor != floor for node in graph.nodes.values()):
            raise InputError(f"{args.file}: has no node on a floor '{floor}'.")
        maps = (read_map(read_yaml(path)) for path in (args.map, args.keepout))
        closed = closed_ways(graph, floor, *maps)
        keepout[floor] = _path_from(args.out, args.keepout)
    site = graph_site(graph, _path_from(args.out, args.file), start, goal, closed)
    lines = [f"{len(graph.nodes)} places and {len(graph.edges) - len(closed.edges)} ways."]
    lines += graph.notes
    if closed.edges:
        lines.append(f"Edges left out, as they cross a keep-out zone: {len(closed.edges)}.")
    if args.map and not _keeps_the_scenario(args):
        count = len(closed.zones)
        lines.append(f"Features proposed for keep-out zones that hide a short cut: {count}.")
    return {**site_files(replace(site, keepout=keepout))}, lines


def _from_building(args: argparse.Namespace) -> tuple[_Files, list[str]]:
    from trust_planner.execution.building_site import building_site, floor_plan_of
    from trust_planner.execution.floor_plan_file import floor_plan_text
    from trust_planner.execution.site_files import FLOOR_PLAN_FILE, site_files
    from trust_planner.interop.rmf_building import read_building
    from trust_planner.interop.rmf_graph import fleet_graph
    from trust_planner.reports.building_report import building_picture, building_summary

    if args.map or args.keepout or args.floor:
        raise InputError("--map, --keepout and --floor are for a route graph, not a building.")
    fleet = fleet_graph(read_building(args.file), args.graph)
    site = building_site(fleet, _GRAPH_FILE, fleet.find(args.start), fleet.find(args.goal))
    files: _Files = {
        **site_files(site),
        _GRAPH_FILE: json.dumps(fleet.geojson, ensure_ascii=False, indent=1) + "\n",
        FLOOR_PLAN_FILE: floor_plan_text(floor_plan_of(fleet)),
        _PICTURE_FILE: building_picture(fleet),
    }
    lines = building_summary(fleet, site)
    if not _keeps_the_scenario(args):
        names = ", ".join(feature.name for feature in site.features)
        lines.append(f"Features proposed: {names or 'none'}.")
    return files, lines


def _keeps_the_scenario(args: argparse.Namespace) -> bool:
    return bool(args.update and (args.out / "scenario.yaml").exists())


def _path_from(folder: Path, file: Path) -> str:
    return os.path.relpath(file.resolve(), folder.resolve())


def _write(files: _Files, folder: Path, updates: bool) -> list[str]:
    try:
        there = [name for name in files if (folder / name).exists()]
        if there and not updates:
            remedy = "Name another folder, or keep your edits with --update."
            raise InputError(f"{folder / there[0]} exists. {remedy}")
        folder.mkdir(parents=True, exist_ok=True)
        names = [name for name in files if name not in there or name not in _USERS_FILES]
        for name in names:
            content = files[name]
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}.") from None
    return names
