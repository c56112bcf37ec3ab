"""`trust-planner plansys2`: the node that takes the place of PlanSys2's planner."""

import argparse

from trust_planner.cli.nodes import add_node_arguments, prepare_node


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_node_arguments(parser, "person:=ana")
    parser.epilog = "docs/plansys2.md has the launch file and the node's parameters."


def run(args: argparse.Namespace) -> int:
    given = prepare_node(args)
    from trust_planner.ros.plansys2 import node

    node.run(*given)
    return 0
