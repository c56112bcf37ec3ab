"""`trust-planner errand`: errands and facts for an executor that runs with take_errands."""

import argparse
import secrets
from collections.abc import Sequence
from typing import TYPE_CHECKING

from trust_planner.cli.ask import add_asking_arguments, ask_the_robot
from trust_planner.cli.nodes import add_ros_arguments
from trust_planner.errors import InputError, NoPlanError
from trust_planner.ros.installed import require_ros

if TYPE_CHECKING:
    from trust_planner.execution.errand_request import ErrandRequest
    from trust_planner.ros.executor.client import ErrandClient, ListedErrand


def add_arguments(parser: argparse.ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="VERB")
    # An abbreviation could swallow an argument of a kind, such as --item.
    add = verbs.add_parser("add", help="queue an errand, and print its id", allow_abbrev=False)
    add.epilog = "A kind's arguments follow it, as in: errand add deliver --item oxygen --to r01"
    add.set_defaults(further_words=[])
    add.add_argument("goal", metavar="GOAL", help="a kind of errand, or PDDL such as '(at dock)'")
    add.add_argument("--priority", type=int, default=0, metavar="N", help="a higher one interrupts")
    add.add_argument("--merge", action="store_true", help="join the errand under way")
    add.add_argument("--id", default="", help="a known id adds nothing; default: a new one")
    add.add_argument("--wait", action="store_true", help="until it ends; status 1 unless done")
    add.add_argument(
        "--object",
        action="append",
        default=[],
        metavar="NAME:TYPE[:PHRASE]",
        help="with PDDL: an object that it brings, which leaves with it as its facts do",
    )
    cancel = verbs.add_parser("cancel", help="drop an errand, after the step under way")
    why = verbs.add_parser("why", help="say why an errand does not go first")
    for verb in (cancel, why):
        verb.add_argument("id", metavar="ID")
    verbs.add_parser("list", help="show the open errands, and the last that have ended")
    unload = verbs.add_parser("unload", help="say that things have been taken off the robot")
    unload.add_argument("things", nargs="+", metavar="NAME")
    facts = verbs.add_parser("facts", help="say what has changed in the world")
    for verb in (add, facts):
        for name in ("--add", "--drop"):
            verb.add_argument(name, nargs="+", action="extend", default=[], metavar="FACT")
    facts.add_argument("--news", default="", metavar="SENTENCE", help="if people may not know")
    facts.add_argument(
        "--lapses-after", type=float, default=0.0, metavar="SECONDS", help="default: never"
    )
    ask = verbs.add_parser("ask", help="ask the robot a question, in free text")
    add_asking_arguments(ask)
    for verb in verbs.choices.values():
        verb.add_argument("--robot", default="", metavar="NAMESPACE", help="one of a fleet")
        add_ros_arguments(verb, "open_to_network:=true")


def run(args: argparse.Namespace) -> int:
    if args.verb == "facts" and not (args.add or args.drop):
        raise InputError("name the facts, with --add or --drop.")
    request = _request(args) if args.verb == "add" else None
    require_ros()
    if args.verb == "ask":
        return ask_the_robot(args)
    from trust_planner.ros.executor.client import connect_to_executor

    namespace = ["-r", f"__ns:=/{args.robot.strip('/')}"] if args.robot else []
    with connect_to_executor([*namespace, *args.ros_args]) as executor:
        if request:
            _add(args, request, executor)
        else:
            _do(args, executor)
        return 0
    raise KeyboardInterrupt


def _request(args: argparse.Namespace) -> "ErrandRequest":
    from trust_planner.execution.errand_request import ErrandRequest
    from trust_planner.execution.journal.errands import check_priority
    from trust_planner.scenario.errand_kinds import ErrandObject

    check_priority(args.priority)
    return ErrandRequest(
        goal=args.goal,
        objects=tuple(ErrandObject(*text.split(":", 2)) for text in args.object),
        add_facts=tuple(args.add),
        drop_facts=tuple(args.drop),
        arguments=_kind_arguments(args.further_words),
    )


def _kind_arguments(words: Sequence[str]) -> dict[str, str]:
    """Only the executor knows its kinds. A value may be several words, as in --to room 12."""
    arguments: dict[str, str] = {}
    name = ""
    for word in words:
        if word.startswith("--"):
            name, _, value = word[2:].partition("=")
            if name in arguments:
                raise InputError(f"--{name} is given twice. Add an errand for each.")
            arguments[name] = value
        elif name:
            arguments[name] += f" {word}"
        else:
            raise InputError(f"'{word}' follows the goal. Put quotes around PDDL with spaces.")
    return arguments


def _add(args: argparse.Namespace, request: "ErrandRequest", executor: "ErrandClient") -> None:
    # The executor keeps every id, so a new one must be too long to come twice.
    errand_id = args.id.strip() or secrets.token_hex(6)
    executor.add(errand_id, request, args.merge, args.priority)
    print(errand_id, flush=True)
    if args.wait:
        errand = executor.ending(errand_id)
        if errand.status == "cancelled":
            raise NoPlanError(f"the errand was cancelled. {errand.message}".strip())
        if errand.status != "done":
            raise NoPlanError(errand.message)


def _do(args: argparse.Namespace, executor: "ErrandClient") -> None:
    if args.verb == "cancel":
        executor.cancel(args.id)
        print(_line(executor.ending(args.id)))
    elif args.verb == "why":
        errand = executor.errands().get(args.id) or executor.ending(args.id)
        print(errand.answer or _line(errand))
    elif args.verb == "list":
        for errand in executor.errands().values():
            print(_line(errand))
    elif args.verb == "unload":
        executor.post(unloaded=args.things)
    else:
        facts = {"add_facts": args.add, "drop_facts": args.drop}
        executor.post(**facts, news=args.news, lapses_after=args.lapses_after)


def _line(errand: "ListedErrand") -> str:
    priority = f"priority {errand.priority}" if errand.priority else ""
    details = "  ".join(filter(None, [errand.goal, priority, errand.message]))
    return f"{errand.id:12}  {errand.status:9}  {details}".rstrip()
