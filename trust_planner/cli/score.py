"""`trust-planner score`."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from trust_planner.cli.options import (
    add_person_options,
    add_scenario_options,
    add_statements_option,
    open_planner,
)
from trust_planner.errors import InputError
from trust_planner.planning.choices import STRATEGIES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario_options(parser)
    parser.add_argument("plan", type=Path, metavar="PLAN_FILE", help="IPC or PlanSys2 spelling")
    add_person_options(parser, several=True)
    parser.add_argument(
        "--strategy",
        choices=STRATEGIES,
        default="given",
        type=str.lower,
        help="spoken finds the best words for the plan; the others score it as silent",
    )
    add_statements_option(parser)


def run(args: argparse.Namespace) -> int:
    from trust_planner.interop.plan_files import read_plan
    from trust_planner.reports.plan_text import plan_text

    actions = read_plan(args.plan)
    session = open_planner(args)
    try:
        plan = session.planner.score(
            actions,
            session.beliefs,
            session.seconds_left,
            strategy=args.strategy,
            max_statements=args.max_statements,
            posts=session.posts,
        )
    except InputError as error:
        raise InputError(f"{args.plan}: {error}") from None
    plan = replace(plan, seconds=session.seconds)
    scenario = session.planner.scenario
    print(json.dumps(plan.to_json(), indent=2) if args.json else plan_text(plan, scenario))
    return 0
