"""`trust-planner keyboard`: a real person in place of the simulated one."""

import argparse

from trust_planner.cli.nodes import add_node_arguments, run_demo_node


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_node_arguments(parser, "person:=p01")


def run(args: argparse.Namespace) -> int:
    return run_demo_node("keyboard", args)
