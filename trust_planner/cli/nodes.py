"""What the commands that run one small ROS 2 node share."""

import argparse
import signal
from importlib import import_module

from trust_planner.ros.installed import require_ros


def add_node_arguments(parser: argparse.ArgumentParser, example: str) -> None:
    parser.epilog = "docs/executor.md and docs/simulation.md list the node's parameters."
    parser.add_argument("scenario", metavar="SCENARIO", help="an example, a folder or a file")
    add_ros_arguments(parser, example)


def add_ros_arguments(parser: argparse.ArgumentParser, example: str) -> None:
    parser.add_argument(
        "--ros-args",
        nargs=argparse.REMAINDER,
        default=[],
        help=f"the rest goes to ROS, such as -p {example} -r __ns:=/robot1",
    )


def prepare_node(args: argparse.Namespace) -> tuple[str, list[str]]:
    """The scenario's file and ROS's arguments. Import the node only after this."""
    from trust_planner.simulation.demo_spec import scenario_file

    scenario = scenario_file(args.scenario)
    require_ros()
    # Until the node is up there is nothing to tidy, and compiling would hold up a handler.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return str(scenario), ["--ros-args", *args.ros_args]


def run_demo_node(name: str, args: argparse.Namespace) -> int:
    given = prepare_node(args)
    import_module(f"trust_planner.ros.demo.{name}").run(*given)
    return 0
