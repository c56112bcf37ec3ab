"""Steps that are reported late, twice or in vain, and plans that nobody finishes."""

import shutil

import pytest
from shared_files import EXAMPLES

import trust_planner as tp

DETOUR = ["(move entrance room-d)", "(move room-d room-c)"]
THERE_AND_BACK = ["(move entrance room-c)", "(move room-c room-d)", "(move room-d room-c)"]


def seen(people, person, scenario):
    return [(it.event.kind, it.event.action, it.after) for it in people.history(person, scenario)]


@pytest.mark.parametrize("stamped", [False, True])
@pytest.mark.parametrize("late", [(1, 2), (2, 1)])
def test_a_guessed_step_takes_its_real_report(tmp_path, planner, rescue, stamped, late):
    def report(person, *steps):
        with tp.People(tmp_path / "store") as people:  # closing it guesses the missing steps
            for step in steps:
                people.observe(plans[person], step, stamp=10 * step * stamped)
            return seen(people, person, rescue)

    with tp.People(tmp_path / "store") as people:
        plans = {name: people.follow(name, planner, planner.plan()) for name in ("ana", "ben")}
        for name, plan_id in plans.items():
            people.feedback(name, "knows", rescue, feature="avoids_heat", answer=False, stamp=15)
            people.feedback(name, "surprise", plan_id=plan_id, step=1, surprise=0.8)
    report("ben", 3)
    assert report("ben", *late) == report("ana", 1, 2, 3)


@pytest.mark.parametrize("late", [(1, 2), (2, 1)])
def test_a_wrong_guess_is_corrected(tmp_path, planner, rescue, late):
    planned = [*THERE_AND_BACK, "(collect c room-c)"]
    done = ["(move entrance room-d)", "(collect d room-d)", *planned[2:]]
    with tp.People(tmp_path / "store") as people:
        plan_id = people.follow("ana", planner, planned)
        people.observe(plan_id, 3)
    with tp.People(tmp_path / "store") as people:
        for step in (*late, 4):
            people.observe(plan_id, step, done[step - 1])
        people.watch("ben", planner, done)
        assert seen(people, "ana", rescue) == seen(people, "ben", rescue)
        assert people.export("ana")["plans"][0]["done"] == done


def test_a_second_report_adds_its_watchers(people, planner, rescue):
    plan_id = people.follow("ana", planner, planner.plan())
    for step, name in [(2, "ana"), (2, "ben"), (1, "ana"), (1, "ben"), (1, "ana"), (2, "ben")]:
        people.observe(plan_id, step, people=[name])
    assert len(seen(people, "ana", rescue)) == 2
    assert seen(people, "ben", rescue) == seen(people, "ana", rescue)
    with pytest.raises(tp.InputError, match="was reported as"):
        people.observe(plan_id, 1, DETOUR[0], people=["cleo"])
    people.observe(people.watch("ana", planner, planner.plan()), 8, people=["cleo"])
    assert len(seen(people, "cleo", rescue)) == 1


def test_a_refused_step_changes_nothing_and_can_be_sent_again(tmp_path, rescue):
    file = shutil.copytree(EXAMPLES / "rescue", tmp_path / "rescue") / "scenario.yaml"
    with tp.People(tmp_path / "store") as people:
        plan_id = people.follow("ana", tp.load_scenario(file), THERE_AND_BACK)
    text = file.read_text()
    file.write_text(text.replace("settings:", "setings:"))
    with tp.People(tmp_path / "store") as people:
        with pytest.raises(tp.InputError, match="setings"):
            people.observe(plan_id, 1)
        assert people.export("ana")["plans"][0]["done"] == []
        file.write_text(text)
        people.observe(plan_id, 1)
        assert len(seen(people, "ana", rescue)) == 1


def test_unfinished_plans_never_fill_the_store(people, planner, rescue):
    under_way = people.follow("ana", planner, THERE_AND_BACK)
    people.observe(under_way, 1)
    watched = [people.watch("ben", planner, DETOUR[:1]) for _ in range(260)]
    people.feedback("ben", "surprise", plan_id=watched[0], step=1, surprise=1)
    people.observe(under_way, 2)
    for _ in range(260):
        people.observe(people.follow("cleo", planner, DETOUR), 1)
    assert len(people.history("cleo", rescue)) == 260
