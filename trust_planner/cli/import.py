"""`trust-planner import`: a scenario that plans and drives, from a Nav2 route graph."""

import argparse
import os
from pathlib import Path

from trust_planner.cli.options import say
from trust_planner.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("graph", type=Path, metavar="GRAPH.geojson")
    for name in ("start", "goal"):
        parser.add_argument(f"--{name}", required=True, metavar="ID", help="a node's id or name")
    parser.add_argument("--out", required=True, type=Path, metavar="FOLDER")
    parser.add_argument("--map", type=Path, metavar="MAP.yaml", help="with --keepout")
    parser.add_argument(
        "--keepout", type=Path, metavar="MASK.yaml", help="propose a feature for each zone"
    )
    parser.add_argument("--floor", metavar="NAME", help="the map's; default: that of --start")
    parser.add_argument(
        "--update", action="store_true", help="write problem.pddl anew, and leave the other files"
    )


def run(args: argparse.Namespace) -> int:
    from trust_planner.execution.closed_ways import ClosedWays, closed_ways
    from trust_planner.execution.site_files import site_files
    from trust_planner.files import read_yaml
    from trust_planner.interop.route_graph import read_route_graph
    from trust_planner.policies.sources.occupancy import read_map

    if bool(args.map) != bool(args.keepout):
        raise InputError("--map and --keepout go together: a way looks open on one, and is not.")
    graph = read_route_graph(args.graph)
    closed = ClosedWays(set(), [])
    start = graph.find(args.start)
    goal = graph.find(args.goal)
    if args.map:
        floor = args.floor or graph.nodes[start].floor
        if all(node.floor != floor for node in graph.nodes.values()):
            raise InputError(f"{args.graph}: has no node on a floor '{floor}'.")
        maps = (read_map(read_yaml(path)) for path in (args.map, args.keepout))
        closed = closed_ways(graph, floor, *maps)
    graph_file = os.path.relpath(args.graph.resolve(), args.out.resolve())
    written = _write(
        site_files(
            graph,
            graph_file,
            start,
            goal,
            closed,
            __import__("json").dumps(str(args.keepout.resolve())) if args.keepout else "",
        ),
        args.out,
        args.update,
    )
    print(f"{len(graph.nodes)} places and {len(graph.edges) - len(closed.edges)} ways.")
    for note in graph.notes:
        print(note)
    if closed.edges:
        print(f"Edges left out, as they cross a keep-out zone: {len(closed.edges)}.")
    if args.map and "scenario.yaml" in written:
        print(f"Features proposed for keep-out zones that hide a short cut: {len(closed.zones)}.")
    say(f"wrote {', '.join(written)} in {args.out}. Next: trust-planner demo {args.out}")
    return 0


def _write(files: dict[str, str], folder: Path, updates: bool) -> list[str]:
    try:
        there = [name for name in files if (folder / name).exists()]
        if there and not updates:
            remedy = "Name another folder, or write problem.pddl alone anew with --update."
            raise InputError(f"{folder / there[0]} exists. {remedy}")
        folder.mkdir(parents=True, exist_ok=True)
        names = [name for name in files if name not in there or name == "problem.pddl"]
        for name in names:
            (folder / name).write_text(files[name], encoding="utf-8")
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}.") from None
    return names
