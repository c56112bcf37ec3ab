"""Answers about the past agree with the journal, as a plain reading of all its entries has it."""

import random
import time
from contextlib import closing

from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.execution.journal.entries import append_entry, read_entries
from trust_planner.execution.journal.file import Journal
from trust_planner.execution.journal.history import JournalHistory, reading
from trust_planner.execution.progress import Progress
from trust_planner.questions.ask import ask
from trust_planner.questions.snapshot import Snapshot
from trust_planner.scenario.privacy import view_for

PLACES = ["lab", "studio", "atrium", "store"]
STEPS = [f"(drive lobby {place})" for place in PLACES]
STEPS += [f"(unload {thing} {place})" for thing in ("letters", "samples") for place in PLACES]
HOUR = 3600


def write_random_days(journal, draw, now):
    with journal.transaction():
        for age in sorted((draw.uniform(1, 72) for _ in range(draw.randint(0, 25))), reverse=True):
            kind = draw.choice(["done", "done", "done", "failed", "started", "waiting"])
            moment = Progress(kind=kind, text="", action=draw.choice(STEPS))
            number = append_entry(journal, moment, draw.choice([3, 40]))
            journal.run("UPDATE entries SET time = ? WHERE number = ?", [now - age * HOUR, number])


def test_random_journals(tmp_path):
    office = tp.load_scenario(EXAMPLES / "office")
    view = view_for(office, True, frozenset())
    now = time.mktime((2026, 3, 10, 15, 0, 0, 0, 0, -1))
    midnight = now - 15 * HOUR
    periods = {
        "": (0, now),
        "today": (midnight, now),
        "yesterday": (midnight - 24 * HOUR, midnight),
    }
    verdicts = set()
    for seed in range(30):
        draw = random.Random(seed)
        path = tmp_path / f"{seed}.sqlite"
        with closing(Journal(path)) as journal:
            write_random_days(journal, draw, now)
        with closing(Journal(path)) as journal, reading(journal) as query:
            entries = read_entries(path)
            history = JournalHistory(query, None, list(office.problem.objects))
            snapshot = Snapshot(
                scenario=office,
                state=office.start,
                course=None,
                history=history,
                search=None,
                now=now,
            )

            def answer_to(question, snapshot=snapshot):
                return ask(question, snapshot, view, tp.Conversation())

            place = draw.choice(PLACES)
            for words, prefix in (
                (f"go to the {place}", f"(drive lobby {place})"),
                ("deliver the letters", "(unload letters"),
                (f"deliver the samples to the {place}", f"(unload samples {place})"),
            ):
                for period, (since, until) in periods.items():
                    done = [
                        entry
                        for entry in entries
                        if entry.kind == "done" and entry.action.startswith(prefix)
                        if since <= entry.time < until
                    ]
                    answer = answer_to(f"Did you {words} {period}?")
                    assert answer.yes == bool(done), seed
                    verdicts.add(answer.yes)
                    if done:
                        without_verb = office.say(done[-1].action).partition(" ")[2]
                        assert without_verb in answer.answer
                        assert office.language.from_now(done[-1].time - now) in answer.answer
                    if period and len(done) > 1:
                        counted = answer_to(f"How often did you {words} {period}?")
                        assert f" {len(done)} times " in counted.answer
            troubles = [
                entry
                for entry in entries
                if entry.kind == "failed" or (entry.kind == "waiting" and entry.seconds > 10)
                if entry.time >= now - 24 * HOUR
            ]
            answer = answer_to("Did anything go wrong?")
            assert answer.yes == bool(troubles), seed
            spelled_out = {0: "Nothing has", 1: " one thing ", 2: " two things "}
            count = spelled_out.get(len(troubles), f" {len(troubles)} things ")
            assert count in answer.answer, seed
    assert verdicts == {True, False}
