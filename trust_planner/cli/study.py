"""`trust-planner study`: the results of a study that the console has run."""

import argparse
import json
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trust_planner.cli.options import say
from trust_planner.reports.columns import aligned
from trust_planner.reports.output import check_output, write_output

if TYPE_CHECKING:
    from trust_planner.console.studies.results import ConditionMean


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "`trust-planner console --study STUDY` runs it."
    add = parser.add_argument
    add("study", metavar="STUDY", help="the study's YAML file")
    add("--store", metavar="FILE", help="default: the node's")
    add("--by-step", action="store_true", help="each step or example apart")
    add("--csv", type=Path, metavar="FILE", help="also write a row for each answer")
    add("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    from trust_planner.console.studies import results
    from trust_planner.console.studies.design import load_study
    from trust_planner.console.studies.given import given_study
    from trust_planner.people.store import existing_store

    on_file = load_study(args.study)
    check_output(args.csv, on_file.files)
    with existing_store(args.store) as store, store.reading():
        records = store.answers.of_study(on_file.name)
    given = given_study(on_file, records)
    answers = [answer for answer, _ in given.answers]
    if args.csv:
        results.check_csv_is_replaceable(args.csv, answers, store.path)
        write_output(args.csv, results.answers_csv(given), private=True)
    for note in given.notes:
        say(note)
    if not answers:
        say(f"{store.path} holds no answers to '{on_file.name}'. Is --store right?")
    counts = results.head_counts(given)
    estimates = results.estimates(given, args.by_step)
    if args.json:
        report = {
            "study": on_file.name,
            "conditions": counts,
            "results": [estimate._asdict() for estimate in estimates],
            "design": given.design,
            "notes": given.notes,
        }
        print(json.dumps(report, indent=2))
    else:
        print(given.study.title, end="\n\n")
        _print_conditions(counts, given.design.get("conditions", {}))
        _print_estimates(estimates)
    return 0


def _print_conditions(counts: dict[str, dict[str, int]], settings: dict[str, Any]) -> None:
    rows = [["condition", "begun", "finished", ""]]
    for name, count in counts.items():
        described = ", ".join(f"{key}: {value}" for key, value in settings.get(name, {}).items())
        rows.append([name, str(count["begun"]), str(count["finished"]), described])
    print(*aligned(rows, (1, 2)), "", sep="\n")


def _print_estimates(estimates: "list[ConditionMean]") -> None:
    if not estimates:
        print("There are no results yet.")
        return
    rows = [["measure", "condition", "people", "mean", "95% interval"]]
    for measure, group in groupby(estimates, key=lambda estimate: estimate.measure):
        for place, estimate in enumerate(group):
            interval = "-" if estimate.low is None else f"{estimate.low:.2f} to {estimate.high:.2f}"
            figures = [str(estimate.participants), f"{estimate.mean:.2f}", interval]
            rows.append(["" if place else measure, estimate.condition, *figures])
    print(*aligned(rows, (2, 3)), sep="\n")
    first_measures: dict[str, str] = {}
    for estimate in estimates:
        if estimate.asked:
            first_measures.setdefault(estimate.asked, estimate.measure)
    if first_measures:
        print("\nAs asked:")
        print(
            *aligned([[measure, asked] for asked, measure in first_measures.items()], ()), sep="\n"
        )
