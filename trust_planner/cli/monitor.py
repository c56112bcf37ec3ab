"""`trust-planner monitor`: the node that warns of critical and unfamiliar states."""

import argparse
import signal
from pathlib import Path

from trust_planner.cli import policy_options as options
from trust_planner.cli.nodes import add_ros_arguments
from trust_planner.ros.installed import require_ros


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "docs/policy-monitor.md lists the node's topics and parameters."
    parser.add_argument("source", type=Path, metavar="POLICY", help="a network, as for explain")
    options.add_keys(parser)
    add_ros_arguments(parser, "false_alarms:=0.05")


def run(args: argparse.Namespace) -> int:
    require_ros()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # until the node is up there is nothing to tidy
    from trust_planner.ros.monitor import node

    node.run(args.source, options.keys_of(args), ["--ros-args", *args.ros_args])
    return 0
