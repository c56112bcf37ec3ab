"""`trust-planner demo`: the node, an executor, the built-in robot and a simulated person."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from trust_planner.cli.console import demo_console
from trust_planner.errors import InputError
from trust_planner.planning.choices import STRATEGIES
from trust_planner.reports.output import check_output, write_output
from trust_planner.ros.installed import require_ros
from trust_planner.ros.isolation import isolate

if TYPE_CHECKING:
    from trust_planner.execution.mapping import Mapping
    from trust_planner.scenario.scenario import Scenario
    from trust_planner.simulation.day.spec import DaySpec
    from trust_planner.simulation.recording import Moment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The robot drives where a mapping.yaml lies beside the scenario, and works a shift.yaml."
    )
    parser.add_argument(
        "name", nargs="?", default="rescue", metavar="NAME", help="an example, a folder or a file"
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
    parser.add_argument(
        "--shift", metavar="FILE", help="another shift file, here or beside the scenario"
    )
    parser.add_argument("--seed", type=int, metavar="N", help="of a drawn day; default: its file's")
    parser.add_argument("--transcript", type=Path, metavar="FILE", help="write down what it says")


def run(args: argparse.Namespace) -> int:
    from trust_planner.execution.mapping_file import load_mapping, mapping_beside
    from trust_planner.files import read_yaml
    from trust_planner.scenario.load import load_scenario
    from trust_planner.simulation.day.spec import is_a_day, read_day
    from trust_planner.simulation.demo_spec import scenario_file
    from trust_planner.simulation.shift import shift_beside

    file = scenario_file(args.name)
    scenario = load_scenario(file)
    check_output(args.transcript, scenario.files)
    mapping_file = mapping_beside(file)
    mapping = load_mapping(mapping_file, scenario) if mapping_file.exists() or args.shift else None
    shift_file = shift_beside(file, args.shift)
    if not (mapping and (args.shift or shift_file.exists())):
        return _run_with_ros(args, scenario, mapping, None)
    shift = read_yaml(shift_file)
    if is_a_day(shift):
        return _run_a_day(args, scenario, mapping, read_day(shift, scenario))
    return _run_with_ros(args, scenario, mapping, shift_file)


def _run_a_day(
    args: argparse.Namespace, scenario: "Scenario", mapping: "Mapping", spec: "DaySpec"
) -> int:
    from trust_planner.simulation.day.run import Day

    if args.block or args.console or args.picture or args.pace is not None:
        raise InputError(
            "a day with `hours` runs on a simulated clock, and so without --block, --console, "
            "--pace and --picture. For those, give a shift of listed errands with --shift."
        )
    spec = spec if args.seed is None else replace(spec, seed=args.seed)
    day = Day(
        scenario=scenario,
        mapping=mapping,
        spec=spec,
        strategy=args.strategy,
        speaks=not args.silent,
    )
    print(f"Simulating {spec.hours:g} hours. The first start compiles code.", file=sys.stderr)
    with _shift_report(args, scenario, mapping, is_shown=True) as on_moment:
        day.live(on_moment)
    return 0


@contextmanager
def _shift_report(
    args: argparse.Namespace, scenario: "Scenario", mapping: "Mapping | None", is_shown: bool
) -> Iterator[Callable[["Moment"], None]]:
    """Takes each moment. At the end, or at Ctrl-C, it gives the figures and the transcript."""
    from trust_planner.reports.shift_text import figures_text, transcript_line
    from trust_planner.simulation.figures import Tally

    tally = Tally(scenario, frozenset(mapping.places if mapping else ()))
    lines = []

    def on_moment(moment: "Moment") -> None:
        tally.add(moment)
        if line := transcript_line(moment, scenario):
            lines.append(line)
            if is_shown:
                print(line, flush=True)

    try:
        yield on_moment
    finally:
        if tally.figures.errands:
            lines.append(f"\n{figures_text(tally.figures)}")
            print(lines[-1])
        if args.transcript and lines:
            write_output(args.transcript, "".join(f"{line}\n" for line in lines))


def _run_with_ros(
    args: argparse.Namespace,
    scenario: "Scenario",
    mapping: "Mapping | None",
    shift_file: Path | None,
) -> int:
    from trust_planner.execution.mapping_file import mapping_beside
    from trust_planner.execution.rules import strategy_of
    from trust_planner.simulation.demo_spec import DemoSpec
    from trust_planner.simulation.floor import Floor
    from trust_planner.simulation.shift import Shift, load_shift

    if args.seed is not None:
        raise InputError("--seed is for a shift file with `hours`, which draws its errands.")
    file = scenario.files[0]
    mapping_file = mapping_beside(file)
    shift = load_shift(shift_file, scenario, mapping) if shift_file and mapping else Shift([], {})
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
            shift=shift_file,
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
        with _shift_report(args, scenario, mapping, is_shown=False) as on_moment:
            for moment in recording.moments(args.pace) if shift_file or args.transcript else ():
                on_moment(moment)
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
