"""`trust-planner ask`, and `trust-planner errand ask`."""

import argparse
import json
from typing import TYPE_CHECKING

from trust_planner.cli.options import (
    add_person_options,
    add_scenario_options,
    add_strategy_option,
    open_planner,
    say,
)

if TYPE_CHECKING:
    from trust_planner.questions.answer import Answer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "To ask a robot that is running, use `trust-planner errand ask`."
    add_scenario_options(parser)
    add = parser.add_argument
    _add_question(parser)
    add("--after-step", type=int, default=0, metavar="N", help="steps done so far; default: 0")
    add(
        "--at", default="", metavar="PLACE", help="the asker's place or post, for 'mine' and 'here'"
    )
    add_strategy_option(parser, "spoken")
    add_person_options(parser, several=True)


def add_asking_arguments(parser: argparse.ArgumentParser) -> None:
    _add_question(parser)
    add = parser.add_argument
    add(
        "--person", default="", metavar="NAME", help="ask as this person or post, with their rights"
    )
    add("--json", action="store_true", help="print one JSON object")


def _add_question(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("question", metavar="QUESTION", help="in quotes, and in the scenario's language")
    add("--visitor", action="store_true", help="answer with only what is public")


def ask_the_robot(args: argparse.Namespace) -> int:
    from trust_planner.questions.ask import checked_question
    from trust_planner.ros.asking import ask_once

    question = checked_question(args.question)
    print_answer(ask_once(question, args.person, args.visitor, args.ros_args), args.json)
    return 0


def run(args: argparse.Namespace) -> int:
    from trust_planner.execution.mapping_file import drawable_mapping
    from trust_planner.questions.ask import ANSWER_SECONDS, checked_question

    checked_question(args.question)  # before the wait for a plan
    session = open_planner(args)
    planner = session.planner
    plan = session.plan(args.strategy, session.seconds_left, 0)
    mapping = drawable_mapping(planner.scenario) if args.visitor else None
    answer = planner.ask(
        plan,
        args.question,
        args.after_step,
        args.visitor,
        at=args.at,
        places=mapping.places if mapping else (),
        time_limit=max(ANSWER_SECONDS, session.seconds_left),
    )
    print_answer(answer, args.json)
    return 0


def print_answer(answer: "Answer", as_json: bool) -> None:
    print(json.dumps(answer.to_json(), indent=2) if as_json else answer.answer)
    if answer.answered and not answer.exact:
        say("The task is too large to be sure: there may be a cheaper such way, or a reason.")
