"""`trust-planner demo`: the node, an executor, the built-in robot and a simulated person."""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from trust_planner.cli.console import demo_console
from trust_planner.errors import InputError
from trust_planner.planning.choices import STRATEGIES
from trust_planner.reports.output import check_output, write_output
from trust_planner.ros.installed import require_ros
from trust_planner.ros.isolation import isolate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The robot drives where a mapping.yaml lies beside the scenario, and works a shift.yaml."
    )
    parser.add_argument(
        "name", nargs="?", default="rescue", metavar="NAME", help="an example or a scenario file"
    )
    parser.add_argument(
        "--strategy",
        choices=STRATEGIES,
        default="spoken",
        help="default: spoken; if silent, active",
    )
    parser.add_argument(
        "--block", nargs=2, default=[], metavar="PLACE", help="shut the corridor between these"
    )
    parser.add_argument("--silent", action="store_true", help="the robot says nothing")
    parser.add_argument("--no-feedback", action="store_true", help="the person says nothing")
    parser.add_argument("--console", action="store_true", help="also serve pages, until Ctrl-C")
    parser.add_argument(
        "--pace", type=float, metavar="N", help="times faster than life; default: 4, or a shift's"
    )
    parser.add_argument(
        "--picture", type=Path, metavar="FILE.png", help="default: NAME-route.png, or -2 and so on"
    )


def run(args: argparse.Namespace) -> int:
    from trust_planner.execution.mapping_file import load_mapping, mapping_beside
    from trust_planner.execution.rules import strategy_of
    from trust_planner.scenario.load import load_scenario
    from trust_planner.simulation.demo_spec import DemoSpec, scenario_file
    from trust_planner.simulation.floor import Floor
    from trust_planner.simulation.shift import Shift, load_shift, shift_beside

    file = scenario_file(args.name)
    scenario = load_scenario(file)
    mapping_file = mapping_beside(file)
    mapping = load_mapping(mapping_file, scenario) if mapping_file.exists() else None
    shift = Shift([], {})
    if mapping and shift_beside(file).exists():
        shift = load_shift(shift_beside(file), scenario, mapping)
    args.block = args.block or shift.block
    args.pace = shift.pace if args.pace is None else args.pace
    floor = Floor.of(mapping, args.block) if mapping else None
    if not floor and (args.block or args.picture):
        raise InputError(f"--block and --picture need a building, and {mapping_file} is not there.")
    if not 0.1 <= args.pace <= 20:
        raise InputError(f"--pace must be from 0.1 to 20, not {args.pace:g}.")
    picture = args.picture or _free_name(f"{scenario.name}-route")
    if picture.suffix.lower() != ".png" or not picture.parent.is_dir():
        raise InputError(f"{picture}: the picture must be a .png file in a folder that exists.")
    check_output(picture, scenario.files)
    require_ros()
    isolate()
    from trust_planner.reports.route_text import Commentary
    from trust_planner.ros.demo.run import watch_demo

    print("Starting the nodes on loopback. The first start compiles code.", file=sys.stderr)
    if not floor:
        print(f"The robot stands still, as there is no {mapping_file}.", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="trust_planner-demo-") as folder, ExitStack() as stack:
        spec = DemoSpec(
            scenario=file,
            store=Path(folder, "people.sqlite"),
            simulator="builtin" if floor else "none",
            block=args.block,
            pace=args.pace,
            staff=list(shift.staff),
            executor={
                "strategy": args.strategy,
                "speak": not args.silent,
                "stay": True,
                "speed": shift.speed,
            },
            simulated_person={"feedback": not args.no_feedback},
        )
        hear = stack.enter_context(demo_console(spec)) if args.console else None
        recording = watch_demo(spec, Path(folder), Commentary(scenario, floor, sys.stdout), hear)
        if floor:
            from trust_planner.reports.route import route_picture

            drawn = route_picture(
                scenario, floor, strategy_of(args.strategy, not args.silent), recording
            )
            write_output(picture, drawn)
            print(f"The route is drawn in {picture}", file=sys.stderr)
    return int(recording.ending != "finished")


def _free_name(stem: str) -> Path:
    path = Path(f"{stem}.png")
    number = 1
    while path.exists():
        number += 1
        path = Path(f"{stem}-{number}.png")
    return path
