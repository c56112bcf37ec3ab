"""Knowledge fades toward the prior, by whole days, in every way of reading it."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

import trust_planner as tp
from trust_planner.cli.main import main
from trust_planner.people.store import stored_belief

HEAT = "avoids_heat"
PRIOR = 0.2
TOLD = 0.96
DAY = 86400
BOOT = 50 - time.time()


def after(days, chance=TOLD):
    return pytest.approx(PRIOR + (chance - PRIOR) * 0.5 ** (days / 90))


def tell(people, scenario, feature=HEAT, **fields):
    people.feedback("ana", "told", scenario, feature=feature, **fields)


def chance(people, scenario):
    return people.belief("ana", scenario).knows[HEAT]


def test_only_whole_days_count_however_often_one_reads(people, rescue, set_clock):
    tell(people, rescue)
    for days in (0.99, 1.5, 2.5, 90.2, 0.5):
        set_clock(days * DAY)
        assert chance(people, rescue) == after(int(days))
    set_clock(90 * DAY)
    assert chance(people, rescue.with_settings(half_life=None)) == pytest.approx(TOLD)


def test_every_read_agrees(people, rescue, tmp_path, capsys):
    tell(people, rescue, "crosses_short_passages", stamp=time.time() - 30.5 * DAY)
    tell(people, rescue, stamp=time.time() - 90.7 * DAY)  # late, so the other is replayed
    path = tmp_path / "people.sqlite"
    [_, second] = people.history("ana", rescue)
    assert second.before[HEAT] == after(60)
    assert HEAT not in second.changes
    assert main(["belief", "show", "ana", "--store", str(path), "--json"]) == 0
    for knows in (
        people.belief("ana", rescue).knows,
        stored_belief(path, "ana", rescue).knows,
        people.export("ana")["domains"]["rescue"]["knows"],
        json.loads(capsys.readouterr().out)["domains"]["rescue"]["knows"],
    ):
        assert knows[HEAT] == after(90)


@pytest.mark.parametrize(
    "errors", [[BOOT, 0], [0, BOOT, 0], [0, 3000 * DAY, 0], [0, -3000 * DAY, 0]], ids=str
)
def test_a_wrong_clock_makes_nobody_forget(people, rescue, set_clock, errors):
    for number, error in enumerate(errors):
        set_clock(error + 10 * number)
        tell(people, rescue, "crosses_short_passages" if number else HEAT)
    assert chance(people, rescue) == pytest.approx(TOLD)
    assert people.history("ana", rescue)[-1].after[HEAT] == pytest.approx(TOLD)
    set_clock(20.5 * DAY)
    assert chance(people, rescue) == after(20)


@pytest.fixture
def old(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old")) as database:
        database.executescript(Path(__file__).with_name("format_1.sql").read_text())
    with tp.People(tmp_path / "old") as people:
        yield people


def test_format_1_fades_from_its_last_event(old, rescue, set_clock):
    last = old.history("ana", rescue)[-1]
    set_clock(last.time.timestamp() - time.time() + 90.5 * DAY)
    assert chance(old, rescue) == after(90, last.after[HEAT])


def test_a_plan_of_format_1_takes_feedback_while_its_route_is_the_same(old, rescue):
    [plan] = old.export("ana")["plans"]
    assert len(plan["world"]["key"]) == 64
    about = {"plan_id": plan["id"], "step": 1, "surprise": 1.0}
    with pytest.raises(tp.InputError, match="scenario was changed"):
        old.feedback("ana", "surprise", rescue.changed(goal="(saved c)"), **about)
    old.feedback("ana", "surprise", rescue, **about)
    old.observe(plan["id"], 2, people=["ben"])
    assert old.history("ana", rescue)[0].event.kind == "surprise"
    assert [it.event.step for it in old.history("ben", rescue)] == [2]
