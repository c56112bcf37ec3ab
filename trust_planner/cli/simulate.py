"""`trust-planner simulate`: one of a demo's nodes."""

import argparse

from trust_planner.cli.nodes import add_node_arguments, run_demo_node


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("node", choices=("person", "robot", "shift", "turtlesim"))
    add_node_arguments(parser, "feedback:=false")


def run(args: argparse.Namespace) -> int:
    return run_demo_node(args.node, args)
