"""`trust-planner execute`: the executor node."""

import argparse

from trust_planner.cli.nodes import add_node_arguments, prepare_node


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_node_arguments(parser, "driver:=odometry")


def run(args: argparse.Namespace) -> int:
    given = prepare_node(args)
    from trust_planner.ros.demo import world
    from trust_planner.ros.executor import node

    node.run(*given, world.turtle, world.walls)
    return 0
