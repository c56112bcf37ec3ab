"""What the commands that run one small ROS 2 node share."""

import argparse
import signal
from importlib import import_module

from trust_planner.ros.installed import require_ros


def add_node_arguments(parser: argparse.ArgumentParser, example: str) -> None:
    parser.epilog = "docs/simulation.md lists the node's parameters."
    parser.add_argument("scenario", metavar="SCENARIO", help="an example or a scenario file")
    parser.add_argument(
        "--ros-args",
        nargs=argparse.REMAINDER,
        default=[],
        help=f"the rest goes to ROS, such as -p {example} -r __ns:=/robot1",
    )


def run_node(module: str, args: argparse.Namespace) -> int:
    from trust_planner.simulation.demo_spec import scenario_file

    scenario = scenario_file(args.scenario)
    require_ros()
    # Until the node is up there is nothing to tidy, and compiling would hold up a handler.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    node = import_module(f"trust_planner.ros.{module}")
    node.run(str(scenario), ["--ros-args", *args.ros_args])
    return 0
