"""`trust-planner errand`: errands and facts for an executor that runs with take_errands."""

import argparse
import secrets
from typing import Any

from trust_planner.cli.nodes import add_ros_arguments
from trust_planner.errors import InputError, NoPlanError
from trust_planner.ros.installed import require_ros


def add_arguments(parser: argparse.ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="VERB")
    add = verbs.add_parser("add", help="queue an errand, and print its id")
    add.add_argument("goal", metavar="GOAL", help="PDDL, such as '(at dock)'")
    add.add_argument("--merge", action="store_true", help="join the errand under way")
    add.add_argument("--id", default="", help="a known id adds nothing; default: a new one")
    add.add_argument("--wait", action="store_true", help="until it ends; status 1 unless done")
    cancel = verbs.add_parser("cancel", help="drop an errand, after the step under way")
    cancel.add_argument("id", metavar="ID")
    verbs.add_parser("list", help="show the open errands, and the last that have ended")
    facts = verbs.add_parser("facts", help="say what has changed in the world")
    for name in ("add", "drop"):
        facts.add_argument(f"--{name}", nargs="+", action="extend", default=[], metavar="FACT")
    facts.add_argument("--news", default="", metavar="SENTENCE", help="if people may not know")
    facts.add_argument(
        "--lapses-after", type=float, default=0.0, metavar="SECONDS", help="default: never"
    )
    for verb in verbs.choices.values():
        add_ros_arguments(verb, "open_to_network:=true")


def run(args: argparse.Namespace) -> int:
    if args.verb == "facts" and not (args.add or args.drop):
        raise InputError("name the facts, with --add or --drop.")
    require_ros()
    from trust_planner.ros.executor.client import connect_to_executor

    with connect_to_executor(args.ros_args) as executor:
        _do(args, executor)
        return 0
    raise KeyboardInterrupt


def _do(args: argparse.Namespace, executor: Any) -> None:
    if args.verb == "add":
        executor.add(key := args.id.strip() or secrets.token_hex(4), args.goal, args.merge)
        print(key, flush=True)
        if args.wait and (errand := executor.ending(key)).status != "done":
            raise NoPlanError(errand.message or "the errand was cancelled.")
    elif args.verb == "cancel":
        executor.cancel(args.id)
        print(_line(executor.ending(args.id)))
    elif args.verb == "list":
        for errand in executor.errands().values():
            print(_line(errand))
    else:
        facts = {"add_facts": args.add, "drop_facts": args.drop}
        executor.post(**facts, news=args.news, lapses_after=args.lapses_after)


def _line(errand: Any) -> str:
    return f"{errand.id:8}  {errand.status:9}  {errand.goal}  {errand.message}".rstrip()
