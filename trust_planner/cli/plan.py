"""`trust-planner plan`."""

import argparse
import json
from dataclasses import replace
from typing import TYPE_CHECKING

from trust_planner.cli.options import (
    PlanningSession,
    add_planning_options,
    add_strategy_option,
    open_planner,
    say,
)
from trust_planner.errors import InputError
from trust_planner.planning.choices import PLAN_FORMATS, STRATEGIES

if TYPE_CHECKING:
    from trust_planner.planning.plan import Plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_planning_options(parser)
    add_strategy_option(parser, "active")
    parser.add_argument(
        "--format", choices=PLAN_FORMATS, help="print the steps alone, for another program"
    )


def run(args: argparse.Namespace) -> int:
    from trust_planner.interop.plan_files import format_plan
    from trust_planner.reports.plan_text import plan_text

    if args.json and args.format:
        raise InputError("--json and --format both say what to print. Keep one.")
    session = open_planner(args)
    planner = session.planner
    plan = session.plan(args.strategy, session.seconds_left, args.max_statements)
    plan = replace(plan, seconds=session.seconds)
    if args.json:
        print(json.dumps(plan.to_json(), indent=2))
    elif args.format:
        print(format_plan(plan, args.format), end="")
    else:
        print(plan_text(plan, planner.scenario))
    if plan.message:
        say(plan.message)
    write_report(args, session, plan)
    return 0


def write_report(args: argparse.Namespace, session: PlanningSession, plan: "Plan") -> None:
    if not args.report:
        return
    from trust_planner.reports.plan_page import write_plan_page

    planner = session.planner
    limits = (args.time_limit, args.max_statements)
    plans = {
        name: plan if name == plan.strategy else session.plan(name, *limits) for name in STRATEGIES
    }
    write_plan_page(args.report, plans, plan.strategy, planner)
