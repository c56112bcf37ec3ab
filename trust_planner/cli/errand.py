"""`trust-planner errand`: errands and facts for an executor that runs with take_errands."""

import argparse
import secrets
from typing import TYPE_CHECKING

from trust_planner.cli.nodes import add_ros_arguments
from trust_planner.errors import InputError, NoPlanError
from trust_planner.ros.installed import require_ros

if TYPE_CHECKING:
    from trust_planner.execution.journal.errands import ErrandRecord
    from trust_planner.ros.executor.client import ErrandClient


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


def _do(args: argparse.Namespace, executor: "ErrandClient") -> None:
    if args.verb == "add":
        # The executor keeps every id, so a new one must be too long to come twice.
        errand_id = args.id.strip() or secrets.token_hex(6)
        executor.add(errand_id, args.goal, args.merge)
        print(errand_id, flush=True)
        if args.wait:
            errand = executor.ending(errand_id)
            if errand.status != "done":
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


def _line(errand: "ErrandRecord") -> str:
    return f"{errand.id:12}  {errand.status:9}  {errand.goal}  {errand.message}".rstrip()
