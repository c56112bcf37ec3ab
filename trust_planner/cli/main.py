"""The entry point: picks a command, loads only its module, and turns errors into exit statuses."""

import argparse
import atexit
import gc
import io
import os
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module

from trust_planner import __version__
from trust_planner.errors import NoPlanError, TrustPlannerError

# Each command is a module of this package with `add_arguments(parser)` and `run(args) -> int`.
COMMANDS = {
    "plan": "find a cheap plan that a watching person finds natural",
    "compare": "show the four strategies' plans side by side",
    "score": "score a plan from any planner",
    "ask": "answer a question in free text, as a robot on that plan would",
    "why": "answer why the plan has no step with some action or object",
    "check": "read a scenario, and say which features change what a person expects",
    "import": "make a scenario that plans and drives from a route graph or a building file",
    "explain": "show the few critical states of a policy",
    "contrast": "show where two policies part ways, and what comes of it",
    "belief": "show, draw, export, update or forget what is held about a person",
    "fit": "estimate the priors and the settings of learning from people's feedback",
    "console": "serve pages for watchers, the operator and a study's participants",
    "study": "print a study's results, and export its answers",
    "serve": "run the ROS 2 node",
    "execute": "run the ROS 2 node that carries out a plan on a robot",
    "errand": "give a running executor errands, facts and questions; list or cancel its errands",
    "plansys2": "run the ROS 2 node that takes the place of PlanSys2's planner",
    "monitor": "run the ROS 2 node that warns of a policy's critical and unfamiliar states",
    "keyboard": "run the ROS 2 node that takes a real person's feedback",
    "simulate": "run a simulated person or shift, the built-in robot or the turtlesim artist",
    "demo": "run the node, a simulated robot and a simulated person",
}
_YOUNG_OBJECTS = 200_000
_LASTING_COMMANDS = frozenset({"console", "serve", "execute", "plansys2", "monitor", "keyboard"})


def build_parser(command: str | None) -> argparse.ArgumentParser:
    """Return the parser, with the arguments of one command alone."""
    parser = argparse.ArgumentParser(
        prog="trust-planner",
        description="Help people understand a robot.",
        epilog="Exit status: 0 done, 1 no plan exists or none was found in time, 2 bad input, "
        "70 an internal error.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary)
        if name == command:
            module = import_module(f"trust_planner.cli.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def command() -> int:
    """`main` in a process of its own, whose modules last to the end and need no collecting."""
    # A node must collect as usual: each failed request leaves a cycle that holds large beliefs.
    if _LASTING_COMMANDS.isdisjoint(sys.argv[1:2]):
        gc.set_threshold(_YOUNG_OBJECTS)
    atexit.register(gc.freeze)
    return main()


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # users' text on a plain terminal
    try:
        return _run(words)
    except TrustPlannerError as error:
        # It may quote an argument, or a name from anywhere.
        text = "".join(
            character if character.isprintable() or character == "\n" else repr(character)[1:-1]
            for character in str(error)
        )
        print(f"trust-planner: {text}", file=sys.stderr)
        return 1 if isinstance(error, NoPlanError) else 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception:
        traceback.print_exc()
        print("trust-planner: this is an internal error. Please report it.", file=sys.stderr)
        return os.EX_SOFTWARE


def _run(words: list[str]) -> int:
    try:
        parser = build_parser(words[0] if words else None)
        args, further_words = parser.parse_known_args(words)
        if further_words and "further_words" not in args:  # a command that takes them has that
            parser.error(f"unrecognized arguments: {' '.join(further_words)}")
        args.further_words = further_words
        return int(args.run(args))
    finally:
        sys.stdout.flush()  # so that a closed pipe shows now, and not as Python exits
