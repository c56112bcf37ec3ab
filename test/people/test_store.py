import csv
import io
import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import trust_planner as tp
from trust_planner.cli.main import main
from trust_planner.people.database import default_store
from trust_planner.people.store import Store, stored_belief

FORMAT_1 = Path(__file__).with_name("format_1.sql")
FORMAT_2 = Path(__file__).with_name("format_2.sql")


@pytest.fixture
def path(tmp_path, planner):
    """A store in which two people saw a plan and spoke."""
    path = tmp_path / "a folder?" / "people.sqlite"
    with tp.People(path) as people:
        for person in ("zelda-secret", "=ben"):
            plan_id = people.watch(person, planner, planner.plan())
            people.feedback(person, "surprise", plan_id=plan_id, step=2, surprise=0.5)
        for number in range(200):
            person = ("zelda-secret", "=ben")[number % 2]
            people.feedback(person, "told", planner.scenario, feature="avoids_heat")
    return path


def test_the_owner_alone_can_read(path):
    path.chmod(0o644)
    with tp.People(path) as people:
        people.names()
        modes = {file.name: file.stat().st_mode & 0o777 for file in path.parent.iterdir()}
    assert "people.sqlite-wal" in modes
    assert set(modes.values()) == {0o600}


def test_stored_belief_reads_and_creates_nothing(path, planner, tmp_path, monkeypatch):
    scenario = planner.scenario
    assert stored_belief(path, "=ben", scenario).knows["avoids_heat"] == pytest.approx(1)
    assert stored_belief(path, "stranger", scenario).knows == scenario.prior.knows
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "home"))
    assert stored_belief(None, "=ben", scenario).knows == scenario.prior.knows
    assert not (tmp_path / "home").exists()
    assert default_store("/robot1") == tmp_path / "home/trust_planner/robot1/people.sqlite"
    with pytest.raises(tp.StoreError, match="does not exist"):
        stored_belief(tmp_path / "misspelt", "=ben", scenario)


def test_forgetting_leaves_no_byte_and_spares_the_others(path):
    with tp.People(path) as people:
        kept = people.export("=ben")
        assert people.forget("zelda-secret") == 8 + 1 + 100 + 1
        assert not any(b"zelda" in file.read_bytes() for file in path.parent.iterdir())
        assert people.export("=ben") == kept
        assert people.names() == ["=ben"]
        assert people.forget("zelda-secret") == 0


def test_a_new_person_is_learned_beside_100_000_others(path, rescue):
    with Store(path) as store, store.transaction():
        ids = [(f"visitor-{number}",) for number in range(100_000)]
        store._database.executemany("INSERT INTO people (person) VALUES (?)", ids)
    with tp.People(path) as people:
        people.feedback("newcomer", "told", rescue, feature="avoids_heat")
        assert people.belief("newcomer", rescue).knows["avoids_heat"] > 0.9


def test_forgetting_waits_for_another_programs_checkpoint(path, monkeypatch):
    """A busy node's checkpoints hold this lock. Here it is held until the first wait for it."""
    hold = (
        "import fcntl, sys; file = open(sys.argv[1], 'r+b'); "
        "fcntl.lockf(file, fcntl.LOCK_EX, 1, 121); print(flush=True); sys.stdin.read()"
    )
    with tp.People(path) as people:
        people.names()
        command = [sys.executable, "-c", hold, f"{path}-shm"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
            holder.stdout.readline()
            monkeypatch.setattr(time, "sleep", lambda _: holder.stdin.close())
            people.forget("zelda-secret")
            assert holder.stdin.closed
        assert not any(b"zelda" in file.read_bytes() for file in path.parent.iterdir())


def test_those_who_have_not_been_seen_are_forgotten(path, planner, rescue, set_clock, capsys):
    def forget(*options):
        assert main(["belief", "forget", "--store", str(path), "--unseen-for", "30", *options]) == 0
        return capsys.readouterr().out

    with tp.People(path) as people:
        people.feedback("study:1", "told", rescue, feature="avoids_heat")
        people.follow(["cleo", "zelda-secret"], planner, planner.plan())
        assert "Erased 0 people" in forget()
        set_clock(20 * 86400)
        people.feedback("=ben", "told", rescue, feature="avoids_heat")
        set_clock(40 * 86400)
        assert forget("--dry-run") == "zelda-secret\n"
        assert "Erased 1 person with no event for 30 days" in forget()
        assert people.names() == ["=ben", "study:1"]
        assert not any(b"zelda" in file.read_bytes() for file in path.parent.iterdir())
    assert main(["belief", "forget", "--store", str(path), "--unseen-for", "0"]) == 2


def test_export_holds_everything_and_no_formula(path, planner):
    with tp.People(path) as people:
        held = json.loads(json.dumps(people.export("=ben")))
        rows = list(csv.DictReader(io.StringIO(people.export_csv("=ben"))))
    events = held["domains"]["rescue"]["events"]
    assert [event["kind"] for event in events[:3]] == ["watched", "surprise", "watched"]
    assert events[-1]["knows"] == pytest.approx(held["domains"]["rescue"]["knows"])
    assert held["plans"][0]["done"] == planner.plan().actions
    assert "zelda" not in json.dumps(held)
    assert [row["id"] for row in rows] == [event["id"] for event in events]
    assert {row["person"] for row in rows} == {"'=ben"}
    assert float(rows[0]["expectedness"]) == pytest.approx(planner.plan().steps[0].expectedness)


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def overwrite_middle(path):
    data = path.read_bytes()
    path.write_bytes(data[:20480] + b"\xff" * 8192 + data[28672:])


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda path: path.write_text("notes\n" * 100), "is damaged, or is no store"),
        (lambda path: path.write_text("x"), "is damaged, or is no store"),
        (lambda path: path.write_bytes(path.read_bytes()[:30_000]), "is damaged"),
        (overwrite_middle, "is damaged"),
        (lambda path: run_sql(path, "PRAGMA user_version = 99"), "has format 99"),
        (lambda path: run_sql(path, "PRAGMA application_id = 0"), "another program's"),
    ],
)
def test_a_bad_store_is_refused_by_name_and_left_alone(path, harm, cause):
    harm(path)
    before = path.read_bytes()
    with pytest.raises(tp.StoreError, match=cause) as caught:
        Store(path)
    assert str(path) in str(caught.value)
    assert path.read_bytes() == before


def test_a_store_of_format_2_opens_and_its_plan_goes_on(tmp_path, rescue, monkeypatch):
    """Never make this file again: it stands for what users have stored."""
    # How long its plan has been idle would depend on when this machine was started.
    monkeypatch.setattr(Store, "tidy", lambda store: None)
    run_sql(tmp_path / "old", FORMAT_2.read_text())
    unfading = rescue.with_settings(half_life=None)
    read = stored_belief(tmp_path / "old", "ben", unfading)
    assert read.knows["avoids_heat"] == pytest.approx(0.8933208868144692)
    with tp.People(tmp_path / "old") as people:
        assert people.belief("ana", unfading).knows["avoids_heat"] == pytest.approx(0.99466604434)
        [plan] = people.export("ana")["plans"]
        people.feedback("ana", "told", unfading, feature="avoids_heat")  # gives it the scenario
        people.observe(plan["id"], 3)
        assert people.history("ben", unfading)[-1].event.action == "(move room-c room-d)"


def test_damage_to_a_store_of_format_2_is_not_sealed_by_its_upgrade(tmp_path):
    run_sql(tmp_path / "old", FORMAT_2.read_text().replace("'avoids_heat',1,", "'avoids_heat',0,"))
    with pytest.raises(tp.TrustPlannerError, match="damaged"):
        tp.People(tmp_path / "old")


def test_a_store_of_format_1_opens(tmp_path, planner):
    """Never make this file again: it stands for what users have stored."""
    run_sql(tmp_path / "old", FORMAT_1.read_text())
    with tp.People(tmp_path / "old") as people:
        [plan] = people.export("ana")["plans"]
        assert plan["done"] == planner.plan().actions
        told = planner.plan().belief_after.told(["crosses_short_passages"], 0.05)
        unfading = planner.scenario.with_settings(half_life=None)
        assert people.belief("ana", unfading).weights == pytest.approx(told.weights)
        assert people.history("ana", planner.scenario)[-1].after == pytest.approx(told.knows)
