"""`trust-planner belief`: what the store holds about people. It works beside a live node."""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trust_planner.errors import InputError, suggest
from trust_planner.people.messages import KINDS, person_id
from trust_planner.policies.explanation import counted

if TYPE_CHECKING:
    from trust_planner.people.store import Store
    from trust_planner.scenario.scenario import Scenario


def add_arguments(parser: argparse.ArgumentParser) -> None:
    verbs = parser.add_subparsers(required=True, metavar="VERB")

    def verb(action: Callable[[argparse.Namespace], None]) -> Callable[..., object]:
        name = action.__name__.strip("_")
        summary = action.__doc__
        subparser = verbs.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(verb=action)
        subparser.add_argument("name", nargs="?", metavar="PERSON")
        subparser.add_argument("--person", metavar="NAME", help="the same, as an option")
        subparser.add_argument("--store", metavar="FILE", help="default: the node's")
        subparser.add_argument("--json", action="store_true", help="print one JSON object")
        return subparser.add_argument

    add = verb(_show)
    add("--scenario", metavar="FILE", help="only its domain, with priors for features never met")
    add = verb(_history)
    add("--domain", metavar="NAME", help="only this PDDL domain")
    add("--last", type=int, default=20, metavar="N", help="events to list (default 20; 0 is all)")
    add("--picture", type=Path, metavar="FILE.png", help="draw a chart; .svg and .pdf work too")
    add = verb(_export)
    add("--format", choices=("json", "csv"), default="json", help="CSV has a row for each event")
    add = verb(_forget)
    add("--unseen-for", type=float, metavar="DAYS", help="everyone with no event for so long")
    add("--dry-run", action="store_true", help="with --unseen-for: list them, and erase nothing")
    add = verb(_watch)
    add("--scenario", required=True, metavar="FILE")
    add("--plan", required=True, type=Path, metavar="FILE", help="in IPC or PlanSys2 spelling")
    add = verb(_feedback)
    add("--kind", required=True, choices=KINDS)
    add("--scenario", metavar="FILE", help="for knows and told, unless there is a --plan-id")
    add("--feature", default="", metavar="NAME", help="for knows and told")
    add("--answer", default="", metavar="yes|no", help="for knows")
    add("--plan-id", default="", metavar="ID", help="from the node, or from `belief watch`")
    add("--step", type=int, default=0, metavar="N", help="for expected and surprise, from 1")
    add("--action", default="", metavar="TEXT", help="for expected")
    add("--surprise", type=float, metavar="R", help="for surprise, from 0 to 1")
    add("--id", default="", help="feedback with an id that is already held is ignored")
    add("--stamp", type=float, default=0.0, metavar="SECONDS", help="since 1970 (default: now)")


def run(args: argparse.Namespace) -> int:
    args.person = args.person or args.name
    is_for_many = args.verb is _show or getattr(args, "unseen_for", None) is not None
    if not args.person and not is_for_many:
        raise InputError("name the person. `trust-planner belief show` lists everyone.")
    if args.person:
        args.person = person_id(args.person)
    args.verb(args)
    return 0


def _show(args: argparse.Namespace) -> None:
    """what a person is believed to know; with no person, everyone"""
    from trust_planner.people.store import existing_store

    scenario = _scenario(args)
    with existing_store(args.store) as store, store.reading():
        if args.person:
            if not scenario:
                _require_known(store, args.person)
            _print_beliefs(args, [_beliefs(store, args.person, scenario)])
        elif people := [_beliefs(store, person, scenario) for person in store.log.people()]:
            _print_beliefs(args, people)
        else:
            print(json.dumps({"people": []}) if args.json else f"{store.path} holds nobody.")


def _history(args: argparse.Namespace) -> None:
    """draw a person's learning, and list what moved it"""
    from trust_planner.people.export import history, moment_json
    from trust_planner.people.store import existing_store
    from trust_planner.reports.history import history_text

    if args.picture and args.picture.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{args.picture}: the name must end in .png, .svg or .pdf.")
    with existing_store(args.store) as store, store.reading():
        _require_known(store, args.person)
        names = store.log.domains(args.person)
        if args.domain and args.domain.lower() not in names:
            raise InputError(f"no event is in '{args.domain}'. {suggest(args.domain, names)}")
        if args.domain:
            names = [args.domain.lower()]
        domains = {name: history(store, args.person, name) for name in names}
    if args.json:
        events = [moment_json(moment) for moments in domains.values() for moment in moments]
        print(json.dumps({"person": args.person, "events": events}, indent=2))
    else:
        for name, moments in domains.items():
            print(_heading(args.person, name, len(moments)))
            print(history_text(moments, args.last))
    if args.picture:
        from trust_planner.reports.history_picture import history_picture
        from trust_planner.reports.output import write_output

        kind = args.picture.suffix[1:].lower()
        write_output(args.picture, history_picture(args.person, domains, kind))


def _export(args: argparse.Namespace) -> None:
    """print all that is held about a person"""
    from trust_planner.people.export import export_csv, export_json
    from trust_planner.people.store import existing_store

    with existing_store(args.store) as store:
        with store.reading():
            if not (store.plans.of_person(args.person) or store.answers.of_person(args.person)):
                _require_known(store, args.person)
        if args.format == "csv":
            sys.stdout.write(export_csv(store, args.person))
        else:
            print(json.dumps(export_json(store, args.person), indent=2))


def _forget(args: argparse.Namespace) -> None:
    """erase all that is held about a person, for good"""
    from trust_planner.people.store import existing_store

    if args.unseen_for is not None:
        _forget_unseen(args)
        return
    if args.dry_run:
        raise InputError("--dry-run goes with --unseen-for. `belief export` shows one person.")
    with existing_store(args.store, for_forgetting=True) as store:
        count = store.forget(args.person)
    done = f"Erased {count} events and plans" if count else "Nothing was held"
    print(json.dumps({"erased": count}) if args.json else f"{done} of that person in {store.path}.")


def _forget_unseen(args: argparse.Namespace) -> None:
    from trust_planner.people.store import existing_store

    if args.person:
        raise InputError("--unseen-for is about everyone. Give either it or a person.")
    with existing_store(args.store, for_forgetting=not args.dry_run) as store:
        if args.dry_run:
            with store.reading():
                people = store.unseen_for(args.unseen_for)
            print(json.dumps({"people": people}) if args.json else "\n".join(people) or "Nobody.")
            return
        count = store.forget_unseen(args.unseen_for)
    whom = "1 person" if count == 1 else f"{count:,} people"
    text = f"Erased {whom} with no event for {args.unseen_for:g} days from {store.path}."
    print(json.dumps({"erased_people": count}) if args.json else text)


def _watch(args: argparse.Namespace) -> None:
    """record that a person saw the robot carry out a plan"""
    from trust_planner.interop.plan_files import read_plan
    from trust_planner.people.people import People
    from trust_planner.scenario.load import load_scenario

    scenario = load_scenario(args.scenario)
    actions = read_plan(args.plan)
    with People(args.store) as people:
        plan_id = people.watch(args.person, scenario, actions)
    if not args.json:
        print(f"Feedback about its steps takes --plan-id {plan_id}")
    _print_change(args, scenario, plan_id=plan_id)


def _feedback(args: argparse.Namespace) -> None:
    """record what a person says, or was told"""
    from trust_planner.people.people import People

    names = "feature", "answer", "plan_id", "step", "action", "surprise", "id", "stamp"
    scenario = _scenario(args)
    with People(args.store) as people:
        people.feedback(
            args.person, args.kind, scenario, **{name: getattr(args, name) for name in names}
        )
    _print_change(args, scenario)


def _scenario(args: argparse.Namespace) -> "Scenario | None":
    from trust_planner.scenario.load import load_scenario

    return load_scenario(args.scenario) if args.scenario else None


def _require_known(store: "Store", person: str) -> None:
    if not store.log.domains(person):
        hint = suggest(person, store.log.people())
        raise InputError(f"{store.path} holds no event of '{person}'. {hint}")


def _beliefs(store: "Store", person: str, scenario: "Scenario | None") -> dict[str, Any]:
    from trust_planner.world.news import is_news

    domains = {}
    for name in [scenario.domain_name] if scenario else store.log.domains(person):
        settings = scenario.learning if scenario else None
        events = store.log.latest(person, name).events
        held = store.log.knows(person, name, settings)
        in_scenario = store.log.belief(person, settings).belief.knows if settings else held
        dormant = [
            feature for feature in held if feature not in in_scenario and not is_news(feature)
        ]
        domains[name] = {"events": events, "knows": held | in_scenario, "dormant": dormant}
    return {"person": person, "domains": domains}


def _print_change(args: argparse.Namespace, scenario: "Scenario | None", **more: str) -> None:
    from trust_planner.people.store import existing_store

    with existing_store(args.store) as store, store.reading():
        _print_beliefs(args, [_beliefs(store, args.person, scenario) | more])


def _print_beliefs(args: argparse.Namespace, people: list[dict[str, Any]]) -> None:
    from trust_planner.reports.history import knows_text

    if args.json:
        print(json.dumps(people[0] if args.person else {"people": people}, indent=2))
        return
    for held in people:
        for name, domain in held["domains"].items():
            print(_heading(held["person"], name, domain["events"]))
            print(knows_text(domain["knows"], domain["dormant"]))


def _heading(person: str, domain: str, events: int) -> str:
    return f"{person}, in the domain '{domain}', after {counted(events, 'event')}:"
