"""`trust-planner compare`."""

import argparse
import json
from dataclasses import replace

from trust_planner.cli.options import add_planning_options, open_planner, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_planning_options(parser)


def run(args: argparse.Namespace) -> int:
    from trust_planner.reports.plan_text import comparison_text

    session = open_planner(args)
    reading = session.seconds
    scenario = session.planner.scenario
    plans = session.planner.compare(
        session.beliefs, session.seconds_left, args.max_statements, posts=session.posts
    )
    plans = {name: replace(plan, seconds=reading + plan.seconds) for name, plan in plans.items()}
    if args.json:
        print(json.dumps({name: plan.to_json() for name, plan in plans.items()}, indent=2))
    else:
        print(comparison_text(plans, scenario))
    for name, plan in plans.items():
        if plan.message:
            say(f"{name}: {plan.message}")
    if args.report:
        from trust_planner.reports.plan_page import write_plan_page

        write_plan_page(args.report, plans, "spoken", session.planner)
    return 0
