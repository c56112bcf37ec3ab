"""A shift through 100 kills and many full disks, judged by what the robot really did."""

import json
import os
import signal
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from shared_files import EXAMPLES, ROOT

import trust_planner as tp
from trust_planner.execution.journal.entries import read_entries

KILLS = 100
SEED = os.environ.get("TRUST_PLANNER_KILL_SEED", "0")


class Record:
    def __init__(self, folder):
        script = Path(__file__).with_name("kills.py")
        path = os.pathsep.join(
            [str(ROOT / "test"), str(ROOT / "benchmarks"), os.environ.get("PYTHONPATH", "")]
        )
        words = [sys.executable, script, folder, SEED, str(KILLS)]
        printed = subprocess.check_output(words, env=os.environ | {"PYTHONPATH": path}, timeout=900)
        self.folder = folder
        self.events = json.loads(printed)
        self.by_kind = defaultdict(list)
        for kind, *details in self.events:
            self.by_kind[kind].append(details)
        self.entries = read_entries(folder / "journal.sqlite")

    def names(self, kind):
        return {name for (name,) in self.by_kind[kind]}

    def written(self, kind):
        return [entry for entry in self.entries if entry.kind == kind]


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    return Record(tmp_path_factory.mktemp("kills"))


def step_of(entry):
    return f"{entry.plan_id}/{entry.step}"


def test_it_was_killed_and_met_full_disks_in_every_kind_of_moment(record):
    assert record.by_kind["crashed"] == []
    assert record.by_kind["exit"] == [[-signal.SIGKILL]] * KILLS + [[0]]
    assert record.names("refused")
    assert any("could not be written" in entry.text for entry in record.written("waiting"))
    assert any("cut off (collect" in entry.text for entry in record.written("failed"))
    assert max(Counter(step for step, *_ in record.by_kind["performed"]).values()) > 1


def test_every_confirmed_errand_ends_once_and_no_refused_one_begins(record):
    endings = Counter(entry.details["errands"][0] for entry in record.written("ended"))
    assert record.names("confirmed") <= endings.keys() <= record.names("asked")
    assert set(endings.values()) == {1}
    assert endings.keys().isdisjoint(record.names("refused"))


def test_every_confirmed_fact_is_applied_once(record):
    applied = Counter(
        fact for entry in record.written("changed") for fact in entry.details.get("add_facts", ())
    )
    assert {applied[fact] for fact in record.names("fact")} == {1}


def test_no_call_is_made_twice_and_no_step_unless_it_was_written_down(record):
    performed = record.by_kind["performed"]
    calls = Counter(step for step, action, _ in performed if action.startswith("(collect"))
    assert set(calls.values()) == {1}
    assert {step for step, *_ in performed} <= set(map(step_of, record.written("started")))
    done = Counter(map(step_of, record.written("done")))
    assert set(done.values()) == {1}
    assert done.keys() <= {step for step, *_ in performed}


def test_what_was_reported_is_in_the_journal_and_an_ended_errand_moves_nothing(record):
    written = {(entry.kind, step_of(entry), entry.text) for entry in record.entries}
    ended = set()
    for kind, *details in record.events:
        if kind == "performed":
            assert ended.isdisjoint(details[2])
        elif kind == "reported" and details[0] != "waiting":
            assert tuple(details[:3]) in written
            ended.update(details[3] if details[0] == "ended" else ())


def test_the_steps_join_up_and_each_done_errand_has_reached_its_goal(record):
    rescue = tp.load_scenario(EXAMPLES / "rescue")
    state = rescue.start
    goals = {}
    for entry in record.entries:
        details = entry.details
        if entry.kind == "queued":
            goals[details["errands"][0]] = details["goal"]
        elif entry.kind == "changed":
            facts = details.get("add_facts", ()), details.get("drop_facts", ())
            state = rescue.changed(state, "", *facts).start
        elif entry.kind == "done":
            state = rescue.apply(state, entry.action)
        elif details.get("status") == "done":
            assert rescue.changed(goal=goals[details["errands"][0]]).is_goal(state)


def test_the_watcher_has_seen_each_step_once(record):
    with tp.People(record.folder / "people.sqlite") as people:
        events = people.export("ana")["domains"]["rescue"]["events"]
    assert [event["action"] for event in events] == [step.action for step in record.written("done")]
