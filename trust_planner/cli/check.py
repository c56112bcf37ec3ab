"""`trust-planner check`."""

import argparse
import json
from dataclasses import asdict

from trust_planner.cli.options import add_scenario_options, open_planner


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario_options(parser)


def run(args: argparse.Namespace) -> int:
    session = open_planner(args)
    from trust_planner.planning.checkup import check_scenario
    from trust_planner.reports.checkup_text import checkup_text

    checkup = check_scenario(session.planner, session.seconds_left)
    if args.json:
        print(json.dumps(asdict(checkup) | {"seconds": session.seconds}, indent=2))
    else:
        print(checkup_text(checkup))
    return 0
