"""`trust-planner plan`."""

import argparse
import json
from dataclasses import replace

from trust_planner.cli.options import add_planning_options, open_planner, say
from trust_planner.errors import InputError
from trust_planner.planning.choices import PLAN_FORMATS, STRATEGIES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_planning_options(parser)
    parser.add_argument(
        "--strategy", choices=STRATEGIES, default="active", type=str.lower, help="default: active"
    )
    parser.add_argument(
        "--format", choices=PLAN_FORMATS, help="print the steps alone, for another program"
    )


def run(args: argparse.Namespace) -> int:
    from trust_planner.interop.plan_files import format_plan
    from trust_planner.reports.plan_text import plan_text

    if args.json and args.format:
        raise InputError("--json and --format both say what to print. Keep one.")
    opened = open_planner(args)
    planner, belief = opened.planner, opened.belief
    plan = planner.plan(belief, args.strategy, opened.seconds_left, args.max_statements)
    plan = replace(plan, seconds=opened.seconds)
    if args.json:
        print(json.dumps(plan.to_json(), indent=2))
    elif args.format:
        print(format_plan(plan, args.format), end="")
    else:
        print(plan_text(plan, planner.scenario))
    if plan.message:
        say(plan.message)
    if args.report:
        from trust_planner.reports.plan_page import write_plan_page

        plans = {
            name: plan
            if name == args.strategy
            else planner.plan(belief, name, args.time_limit, args.max_statements)
            for name in STRATEGIES
        }
        write_plan_page(args.report, plans, args.strategy, planner.scenario)
    return 0
