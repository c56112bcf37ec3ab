"""`trust-planner why`."""

import argparse
import json

from trust_planner.cli.options import add_planning_options, add_strategy_option, open_planner, say
from trust_planner.cli.plan import write_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_planning_options(parser)
    add_strategy_option(parser, "spoken")
    parser.add_argument(
        "--about", required=True, metavar="NAME", help="an action or an object, or its phrase"
    )


def run(args: argparse.Namespace) -> int:
    from trust_planner.reports.plan_text import answer_text

    session = open_planner(args)
    planner = session.planner
    half = session.seconds_left / 2
    plan = session.plan(args.strategy, half, args.max_statements)
    answer = planner.why_not(plan, args.about, session.seconds_left)
    fields = answer.to_json() | {"actions": plan.actions, "seconds": session.seconds}
    print(json.dumps(fields, indent=2) if args.json else answer_text(answer, plan))
    if not answer.exact:
        say("The task is too large to be sure: there may be a cheaper such way, or a reason.")
    write_report(args, session, plan)
    return 0
