"""The options that several commands share, and what they open."""

import argparse
import sys
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from trust_planner.deadline import Deadline
from trust_planner.errors import InputError
from trust_planner.planning.choices import BACKENDS, DEFAULT_MEMORY_LIMIT, STRATEGIES
from trust_planner.reports.output import check_output

if TYPE_CHECKING:
    from trust_planner.belief.belief import Belief
    from trust_planner.planning.plan import Plan
    from trust_planner.planning.planner import Planner
    from trust_planner.scenario.scenario import Scenario

    Beliefs = dict[str, Belief] | None

BACKEND_HELP = "symk is the paper's slow method, for comparison; default: auto"


def add_file_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenario", metavar="SCENARIO", help="a scenario's folder or file, or DOMAIN.pddl"
    )
    parser.add_argument("pddl_problem", nargs="?", metavar="PROBLEM.pddl", help="after a domain")
    parser.add_argument("--problem", metavar="FILE", help="a problem in place of the scenario's")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        type=_setting,
        metavar="NAME=VALUE",
        help="replace a setting, such as tolerance=1.2; may be repeated",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_scenario_options(parser: argparse.ArgumentParser) -> None:
    add_file_options(parser)
    parser.add_argument(
        "--backend", choices=BACKENDS, default="auto", type=str.lower, help=BACKEND_HELP
    )
    parser.add_argument(
        "--time-limit", type=positive, default=30.0, metavar="SECONDS", help="default: 30"
    )
    parser.add_argument(
        "--memory-limit",
        type=positive,
        default=DEFAULT_MEMORY_LIMIT / 2**30,
        metavar="GIB",
        help="for the tables and the search; default: %(default)g",
    )


def add_person_options(parser: argparse.ArgumentParser, several: bool = False) -> None:
    summary = "start from this person's stored belief"
    if several:
        summary += "; repeat it for each watcher"
    parser.add_argument(
        "--person",
        action="append" if several else "store",
        metavar="NAME",
        help=summary,
    )
    parser.add_argument(
        "--store", type=Path, metavar="FILE", help="where it is stored; default: the node's store"
    )


def add_planning_options(parser: argparse.ArgumentParser) -> None:
    add_scenario_options(parser)
    add_person_options(parser, several=True)
    add_statements_option(parser)
    parser.add_argument("--report", type=Path, metavar="FILE.html", help="also write a page")


def add_strategy_option(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--strategy",
        choices=STRATEGIES,
        default=default,
        type=str.lower,
        help=f"default: {default}",
    )


def add_statements_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--max-statements",
        type=int,
        default=0,
        metavar="N",
        help="tell up to N features before the first step; for spoken, in all (default 0: any)",
    )


def belief_of(args: argparse.Namespace, scenario: "Scenario") -> "Belief":
    if args.person is None and args.store:
        raise _unnamed_person()
    if args.person is None:
        return scenario.prior
    return _stored(args, [args.person], scenario)[args.person]


def _watchers_of(args: argparse.Namespace, scenario: "Scenario") -> "tuple[Beliefs, Beliefs]":
    """Those of the named people and of the posts. With no --person or --store, priors hold."""
    people = getattr(args, "person", None)
    posts = scenario.site.posts
    if not (people or getattr(args, "store", None)):
        return None, None
    if not (people or posts):
        raise _unnamed_person()
    return _stored(args, people or [], scenario) or None, _stored(args, posts, scenario)


def _stored(
    args: argparse.Namespace, people: Iterable[str], scenario: "Scenario"
) -> "dict[str, Belief]":
    from trust_planner.people.store import stored_beliefs

    return stored_beliefs(args.store, people, scenario)


def _unnamed_person() -> InputError:
    return InputError("--store holds many people. Name one with --person.")


@dataclass(frozen=True)
class PlanningSession:
    """A planner for the command's files. Its clock runs from when they began to be read."""

    planner: "Planner"
    beliefs: "Beliefs"
    posts: "Beliefs"
    began: float
    time_limit: float

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.began

    @property
    def seconds_left(self) -> float:
        return max(1e-6, self.time_limit - self.seconds)

    def plan(self, strategy: str, seconds: float, max_statements: int) -> "Plan":
        return self.planner.plan(self.beliefs, strategy, seconds, max_statements, posts=self.posts)


def scenario_of(args: argparse.Namespace) -> "Scenario":
    from trust_planner.scenario.load import load_scenario

    if args.problem and args.pddl_problem:
        raise InputError("two problems are given. Keep either PROBLEM.pddl or --problem.")
    with Deadline(args.time_limit).enforced("the files were not read"):
        return load_scenario(args.scenario, args.problem or args.pddl_problem, dict(args.set))


def open_planner(args: argparse.Namespace) -> PlanningSession:
    import_module("trust_planner.scenario.load")  # before the clock starts
    began = time.perf_counter()
    scenario = scenario_of(args)
    reading = time.perf_counter() - began
    check_output(getattr(args, "report", None), scenario.files)
    beliefs, posts = _watchers_of(args, scenario)
    # After the files, so that a mistake in them is reported without a wait.
    from trust_planner.planning.planner import Planner

    notice = threading.Timer(3, say, ["compiling the planner; only the first run does this"])
    notice.start()
    try:
        planner = Planner(scenario, args.backend, args.memory_limit * 2**30)
    finally:
        notice.cancel()
    began = time.perf_counter() - reading
    return PlanningSession(planner, beliefs, posts, began, args.time_limit)


def say(message: str) -> None:
    print(f"trust-planner: {message}", file=sys.stderr)


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{text}' has no value. Write it like tolerance=1.2")
    return name.strip().lower(), value


def positive(text: str) -> float:
    try:
        if float(text) > 0:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a number above 0")
