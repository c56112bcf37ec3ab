"""Clocks that jump, and messages that were on their way when someone was forgotten."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

import trust_planner as tp

HEAT = "avoids_heat"
FORTH = "(move room-c room-d)"
BACK = "(move room-d room-c)"
HOUR = 3600
YEAR = 365 * 86400
BOOT = 50 - time.time()


def says(people, scenario, answer, person="ana", **fields):
    """Whether the person is then believed to know it."""
    people.feedback(person, "knows", scenario, feature=HEAT, answer=answer, **fields)
    return people.belief(person, scenario).knows[HEAT] > 0.5


@pytest.mark.parametrize("stamped", [False, True])
@pytest.mark.parametrize(
    "errors", [[BOOT, BOOT, 0], [8 * YEAR, 0, 0], [-HOUR, -5], [8 * YEAR, *[BOOT, 0] * 8]]
)
def test_the_last_answer_wins_whatever_the_clock_does(tmp_path, rescue, set_clock, errors, stamped):
    for number, error in enumerate([0, *errors]):
        set_clock(error)
        with tp.People(tmp_path / "store") as people:
            for answer in (number % 2 == 0, number % 2 == 1):
                stamp = time.time() if stamped else 0
                time.sleep(0.002)
                assert says(people, rescue, answer, stamp=stamp) == answer


@pytest.mark.parametrize("error", [BOOT, 8 * YEAR])
def test_a_late_answer_still_goes_in_its_place_after_a_jump(people, rescue, set_clock, error):
    says(people, rescue, False, id="first")
    set_clock(error)
    says(people, rescue, False, id="jumped")
    set_clock(10)
    says(people, rescue, True, id="last")
    says(people, rescue, False, id="before last", stamp=time.time() - 1)
    says(people, rescue, False, id="oldest", stamp=time.time() - HOUR)
    ids = [moment.event.id for moment in people.history("ana", rescue)]
    assert ids == ["oldest", "first", "jumped", "before last", "last"]


def test_what_is_unstamped_follows_a_stamp_from_the_future(people, planner, rescue):
    says(people, rescue, False, stamp=time.time() + HOUR)
    assert says(people, rescue, True, id="z")
    assert not says(people, rescue, False, id="a")
    people.watch("ana", planner, planner.plan().actions[:1])
    assert people.history("ana", rescue)[-1].event.kind == "watched"


def test_an_old_store_from_the_future_takes_new_answers(tmp_path, rescue, set_clock):
    with closing(sqlite3.connect(tmp_path / "old")) as database:
        database.executescript(Path(__file__).with_name("format_1.sql").read_text())
    set_clock(BOOT)
    with tp.People(tmp_path / "old") as people:
        says(people, rescue, False, id="new", stamp=time.time() - 20)
        assert people.history("ana", rescue)[-1].event.id == "new"


def test_plans_close_by_the_steady_clock_alone(tmp_path, planner, set_clock):
    def observe(step):
        with tp.People(tmp_path / "store") as people:
            people.observe(plan_id, step, unseen=True)

    set_clock(BOOT, uptime=10 * HOUR)
    with tp.People(tmp_path / "store") as people:
        plan_id = people.follow("ana", planner, ["(move entrance room-c)", *[FORTH, BACK] * 2])
    set_clock(0, uptime=10 * HOUR)
    observe(1)
    set_clock(YEAR, uptime=60 - time.monotonic() + 10 * HOUR)  # a reboot, a minute ago
    observe(2)
    set_clock(0, uptime=12 * HOUR)
    with pytest.raises(tp.InputError, match="idle"):
        observe(3)


def test_what_was_sent_before_forgetting_stays_out(tmp_path, planner, rescue):
    path = tmp_path / "store"
    with tp.People(path) as people, tp.People(path) as other:
        plan_id = people.follow("ben", planner, planner.plan())
        people.observe(plan_id, 1, people=["zelda", "ben"])
        other.observe(plan_id, 4, people=["zelda", "ben"])  # waits for its turn
        before = time.time()
        people.forget("zelda")
        people.observe(plan_id, 1, people=["zelda", "ben"])
        people.observe(plan_id, 2, people=["zelda", "ben"], stamp=before)
    with tp.People(path) as people:
        with pytest.raises(tp.InputError, match="forgotten"):
            says(people, rescue, True, "zelda", stamp=before)
        assert says(people, rescue, True, "cleo", stamp=before)
        assert people.names() == ["ben", "cleo"]
        assert [moment.event.step for moment in people.history("ben", rescue)] == [1, 2, 4]
        assert not any(b"zelda" in file.read_bytes() for file in tmp_path.iterdir())
        assert says(people, rescue, True, "zelda")
        with pytest.raises(tp.InputError, match="forgotten"):
            says(people, rescue, False, "zelda", stamp=before)
