"""One flipped bit is harmless, or is refused by name. FLIPS=3000 makes a longer run."""

import os
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import trust_planner as tp
from trust_planner.people.store import stored_belief

FLIPS = int(os.environ.get("FLIPS", 300))


def flipped_copies(path):
    """Most of a small store is empty pages, so the flips go to bytes at or after ones in use."""
    data = path.read_bytes()
    chance = random.Random(11)
    used = [index for index in range(1, len(data)) if data[index] or data[index - 1]]
    for number, index in enumerate(chance.sample(used, FLIPS)):
        flipped = bytearray(data)
        flipped[index] ^= 1 << chance.randrange(8)
        (copy := path.with_name(f"copy-{number}")).write_bytes(flipped)
        yield copy
        copy.unlink()


def read(door, path):
    """What a door gives, or None for a refusal."""
    before = path.read_bytes()
    try:
        return door(path)
    except tp.StoreError as error:
        assert str(path) in str(error)
        assert path.read_bytes() == before
        return None


def test_no_flip_changes_what_is_held(tmp_path, planner, rescue):
    def everything(path):
        with tp.People(path) as people:
            return {name: people.export(name) for name in people.names()}

    def beliefs(path):
        return [stored_belief(path, name, rescue).knows for name in ("ana", "ben")]

    with tp.People(path := tmp_path / "store") as people:
        for name in ("ana", "ben", "cleo"):
            plan_id = people.watch(name, planner, planner.plan())
            people.feedback(name, "surprise", plan_id=plan_id, step=2, surprise=0.5)
            for number in range(30):
                people.feedback(name, "knows", rescue, feature="avoids_heat", answer=number % 3 > 0)
        people.forget("cleo")
    whole = {door: door(path) for door in (beliefs, everything)}
    for copy in flipped_copies(path):
        for door, held in whole.items():
            assert read(door, copy) in (None, held)


def test_no_flip_changes_a_belief_of_format_1(tmp_path, rescue):
    def read_only(path):
        return list(stored_belief(path, "ana", rescue).weights)

    def replayed(path):
        with tp.People(path) as people:
            people.export("ana")
            return list(people.history("ana", rescue)[-1].after.values())

    with closing(sqlite3.connect(path := tmp_path / "old")) as database:
        database.executescript(Path(__file__).with_name("format_1.sql").read_text())
    (spare := tmp_path / "spare").write_bytes(path.read_bytes())
    whole = {door: door(spare) for door in (read_only, replayed)}
    for copy in flipped_copies(path):
        for door, held in whole.items():
            assert read(door, copy) in (None, pytest.approx(held, abs=1e-9))


def test_damage_under_an_open_store_is_refused(people, rescue, tmp_path):
    people.feedback("ana", "told", rescue, feature="avoids_heat")
    with closing(sqlite3.connect(tmp_path / "people.sqlite")) as database:
        database.executescript("UPDATE events SET answer = 0")
    with pytest.raises(tp.StoreError, match="is damaged"):
        people.history("ana", rescue)
