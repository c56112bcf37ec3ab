"""`trust-planner console`: pages for watchers, the operator and a study's participants."""

import argparse
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from trust_planner.cli.nodes import add_ros_arguments
from trust_planner.cli.options import say
from trust_planner.people.messages import person_id
from trust_planner.ros.installed import missing_ros, require_ros
from trust_planner.shipped import shipped

if TYPE_CHECKING:
    from trust_planner.console.site import Site
    from trust_planner.simulation.demo_spec import DemoSpec

DEFAULT_PORT = 8470


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Where ROS is installed, it also shows the words of the executor."
    add = parser.add_argument
    add("scenario", nargs="?", metavar="SCENARIO", help="default: that of the errand under way")
    add("--store", metavar="FILE", help="default: the node's")
    add("--journal", type=Path, metavar="FILE", help="the executor's; default: beside the store")
    add("--study", action="append", default=[], metavar="FILE", help="run it; may be repeated")
    add("--person", action="append", default=[], metavar="NAME", help="print this watcher's link")
    add("--port", type=int, default=DEFAULT_PORT, metavar="N", help="default: %(default)s; 0: any")
    add("--host", default="127.0.0.1", metavar="ADDRESS", help="to listen on; default: loopback")
    add("--url", default="", metavar="ADDRESS", help="what links begin with, as behind a proxy")
    add("--no-ros", action="store_true", help="go by the files alone")
    add_ros_arguments(parser, "open_to_network:=true")


def run(args: argparse.Namespace) -> int:
    from trust_planner.console.operator import link_lines
    from trust_planner.console.server import serving
    from trust_planner.console.studies.design import load_study

    if args.ros_args:
        require_ros()
    studies = list(map(load_study, args.study))
    people = list(map(person_id, args.person))
    scenario = str(Path(args.scenario).absolute()) if args.scenario else ""
    os.nice(10)  # the robot's own planning goes first
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    where = {"host": args.host, "port": args.port, "url": args.url, "journal": args.journal}
    with serving(args.store, scenario, studies, **where) as site, suppress(KeyboardInterrupt):
        if args.host not in ("127.0.0.1", "::1", "localhost"):
            say("other computers can reach the console, and plain HTTP hides no link from them.")
        print(link_lines(site, people, [study.name for study in studies]), flush=True)
        if args.no_ros or missing_ros():
            signal.pause()
        else:
            from trust_planner.ros.console import run_console_node

            run_console_node(site, ["--ros-args", *args.ros_args])
    return 0


@contextmanager
def demo_console(spec: "DemoSpec") -> Iterator["Site"]:
    """Every page, on a demo's store. When the block is done it goes on until Ctrl-C."""
    from trust_planner.console.operator import link_lines
    from trust_planner.console.server import serving
    from trust_planner.console.studies.design import load_study

    studies = [load_study(path) for path in sorted((shipped() / "studies").glob("*.yaml"))]
    with serving(spec.store, str(spec.scenario), studies) as site:
        people = spec.staff or [spec.person]
        print(link_lines(site, people, [study.name for study in studies]), flush=True)
        say("your taps count as the simulated person's. All records go when the demo ends.")
        yield site
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            say("the pages stay open until Ctrl-C.")
            signal.pause()
