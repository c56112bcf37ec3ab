"""`trust-planner study`: the results of a study that the console has run."""

import argparse
import json
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "`trust-planner console --study STUDY` runs it."
    add = parser.add_argument
    add("study", metavar="STUDY", help="the study's YAML file")
    add("--store", metavar="FILE", help="default: the node's")
    add("--by-step", action="store_true", help="each step or example apart")
    add("--csv", type=Path, metavar="FILE", help="also write a row for each answer")
    add("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    from trust_planner.console.studies.design import load_study
    from trust_planner.console.studies.results import answers_csv, estimates, head_counts
    from trust_planner.people.store import existing_store
    from trust_planner.reports.columns import aligned
    from trust_planner.reports.page import write_output

    study = load_study(args.study)
    with existing_store(args.store) as store, store.reading():
        answers = store.answers.of_study(study.name)
    if args.csv:
        write_output(args.csv, answers_csv(answers), private=True)
    counts = head_counts(study, answers)
    found = estimates(study, answers, args.by_step)
    if args.json:
        results = [it._asdict() for it in found]
        print(json.dumps({"study": study.name, "conditions": counts, "results": results}, indent=2))
        return 0
    rows = [[name, *map(str, it.values())] for name, it in counts.items()]
    print(study.title, "", *aligned([["condition", "begun", "finished"], *rows], (1, 2)), sep="\n")
    rows = [["measure", "condition", "people", "mean", "95% interval"]]
    measure = ""
    for it in found:
        interval = "-" if it.low is None else f"{it.low:.2f} to {it.high:.2f}"
        name = it.measure * (it.measure != measure)
        measure = it.measure
        rows.append([name, it.condition, str(it.participants), f"{it.mean:.2f}", interval])
    print("", *aligned(rows, (2, 3)) if found else ["There are no results yet."], sep="\n")
    return 0
