"""`trust-planner plansys2`: the node that takes the place of PlanSys2's planner."""

import argparse
from pathlib import Path

from trust_planner.cli.nodes import add_node_arguments, prepare_node


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_node_arguments(parser, "person:=ana")
    parser.add_argument(
        "--write-pddl",
        type=Path,
        metavar="FOLDER",
        help="only write the scenario's PDDL there, as PlanSys2's parser takes it",
    )
    parser.epilog = "docs/plansys2.md has the launch file and the node's parameters."


def run(args: argparse.Namespace) -> int:
    if args.write_pddl:
        _write_pddl(args.scenario, args.write_pddl)
        return 0
    given = prepare_node(args)
    from trust_planner.ros.plansys2 import node

    node.run(*given)
    return 0


def _write_pddl(name: str, folder: Path) -> None:
    from trust_planner.interop.plansys2_pddl import write_for_plansys2
    from trust_planner.scenario.load import domain_files, problem_file
    from trust_planner.simulation.demo_spec import scenario_file

    scenario = scenario_file(name)
    for path in write_for_plansys2([*domain_files(scenario), problem_file(scenario)], folder):
        print(path)
