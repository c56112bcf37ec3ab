"""`trust-planner fit`."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from trust_planner.cli.options import add_file_options, positive, scenario_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_file_options(parser)
    parser.add_argument(
        "--store", type=Path, metavar="FILE", help="people's feedback; default: the node's store"
    )
    parser.add_argument(
        "--time-limit", type=positive, default=600.0, metavar="SECONDS", help="default: 600"
    )


def run(args: argparse.Namespace) -> int:
    scenario = scenario_of(args)
    from trust_planner.people.fitting.fit import fit_scenario
    from trust_planner.reports.fit_text import fit_text

    fit = fit_scenario(scenario, args.store, args.time_limit)
    print(json.dumps(asdict(fit), indent=2) if args.json else fit_text(fit))
    return 0
