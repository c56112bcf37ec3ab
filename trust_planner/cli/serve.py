"""`trust-planner serve`: the ROS 2 node."""

import argparse

from trust_planner.cli.options import BACKEND_HELP
from trust_planner.planning.choices import BACKENDS
from trust_planner.ros.installed import require_ros


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With no scenario and no policy, the node serves the shipped examples."
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help="the first is the default")
    parser.add_argument(
        "--scenario", action="append", default=[], metavar="FILE", help="the same, as an option"
    )
    parser.add_argument(
        "--policy", action="append", dest="policies", metavar="FILE", help="may be given again"
    )
    parser.add_argument("--store", metavar="FILE", help="default: under the ROS home folder")
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help="default: 30")
    parser.add_argument("--backend", choices=BACKENDS, help=BACKEND_HELP)
    parser.add_argument(
        "--ros-args",
        nargs=argparse.REMAINDER,
        default=[],
        help="the rest goes to ROS, such as -p workers:=2 -r __ns:=/robot1",
    )


def run(args: argparse.Namespace) -> int:
    require_ros()
    from trust_planner.ros.planner_node.node import serve

    args.scenarios += args.scenario
    names = "scenarios", "policies", "store", "time_limit", "backend"
    values = {name: getattr(args, name) for name in names}
    given = {name: value for name, value in values.items() if value not in (None, [])}
    serve(given, ["--ros-args", *args.ros_args])
    return 0
