"""Ids that look the same are one person, and someone may stay unrecorded."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.people import messages
from trust_planner.people.store import Store

RESCUE = tp.load_scenario(EXAMPLES / "rescue")
COMPOSED = "Zo\u00eb B"
DECOMPOSED = " Zoe\u0308  B"


def tell(people, person, feature):
    people.feedback(person, "told", RESCUE, feature=feature)


def test_spacing_and_the_encoding_of_accents_make_no_second_person(tmp_path):
    with tp.People(tmp_path / "people.sqlite") as people:
        tell(people, DECOMPOSED, "avoids_heat")
        assert people.names() == [COMPOSED]
        assert people.belief(COMPOSED, RESCUE).knows["avoids_heat"] > 0.9


def test_an_older_store_has_such_ids_joined_with_all_their_events(tmp_path, monkeypatch):
    path = tmp_path / "people.sqlite"
    with monkeypatch.context() as older, tp.People(path) as people:
        older.setattr(messages, "normal_id", str)
        tell(people, COMPOSED, "avoids_heat")
        tell(people, DECOMPOSED, "crosses_short_passages")
        plan_id = people.follow([DECOMPOSED, "bo"], RESCUE, ["(move entrance room-c)"])
        assert len(people.names()) == 2
    with closing(sqlite3.connect(path)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        with closing(sqlite3.connect(":memory:")) as format_2:
            format_2.executescript(Path(__file__).with_name("format_2.sql").read_text())
            released = format_2.execute("SELECT name FROM sqlite_master").fetchall()
        for (table,) in set(tables) - set(released):
            database.execute(f"DROP TABLE {table}")
        database.execute("PRAGMA user_version = 2")
    with tp.People(path) as people:
        assert people.names() == [COMPOSED]
        assert min(people.belief(DECOMPOSED, RESCUE).knows.values()) > 0.95
        people.observe(plan_id, 1)
        assert len(people.history(COMPOSED, RESCUE)) == 3


@pytest.mark.parametrize("is_unrecorded", [True, False])
def test_nothing_is_written_of_someone_who_stays_unrecorded(is_unrecorded, tmp_path):
    path = tmp_path / "people.sqlite"
    with Store(path) as store, store.transaction():
        store.wishes.set_unrecorded("a-shy-one", is_unrecorded)
    with tp.People(path) as people:
        tell(people, "a-shy-one", "avoids_heat")
        people.observe(people.follow(["a-shy-one", "bo"], RESCUE, ["(move entrance room-c)"]), 1)
        assert "bo" in people.names()
    assert (b"a-shy-one" not in path.read_bytes()) == is_unrecorded
