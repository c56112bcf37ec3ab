"""`trust-planner execute`: the executor node."""

import argparse

from trust_planner.cli.nodes import add_node_arguments, run_node


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_node_arguments(parser, "driver:=odometry")


def run(args: argparse.Namespace) -> int:
    return run_node("executor.node", args)
