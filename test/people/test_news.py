"""News, questions and several watchers, from Python."""

import pytest

import trust_planner as tp
from trust_planner.world.news import MAX_NEWS

DOOR = ["(corridor room-c room-a)", "(corridor room-a room-c)"]


def words(plan):
    return " ".join(step.reason for step in plan.steps)


def test_those_who_missed_the_news_are_told_and_witnesses_are_not(people, rescue):
    shut = people.news(rescue, "The passage is shut.", drop_facts=DOOR, witnesses=["ana"])
    planner = tp.Planner(shut)
    assert "is shut" in words(planner.plan(people.belief("ben", shut), "spoken"))
    assert "is shut" not in words(planner.plan(people.belief("ana", shut), "spoken"))
    again = people.news(shut.changed(add_facts=DOOR), "The passage is shut.", drop_facts=DOOR)
    assert "is shut" in words(tp.Planner(again).plan(people.belief("ana", again), "spoken"))


def test_news_outlasts_the_process(people, rescue, tmp_path):
    shut = people.news(rescue, "The passage is shut.", drop_facts=DOOR, witnesses=["ana"])
    plan_id = people.follow("ben", shut, tp.Planner(shut).plan())
    name = shut.prior.features[-1]
    with tp.People(tmp_path / "people.sqlite") as later:
        later.feedback("ben", "told", feature=name, plan_id=plan_id)
        later.observe(plan_id, 1)
        world = later.scenario(plan_id)
        assert world.start != shut.start
        assert [later.belief(it, world).knows[name] > 0.9 for it in ("ana", "ben", "cleo")] == [
            True,
            True,
            False,
        ]


def test_stale_news_does_not_pile_up(people, rescue):
    for _ in range(2 * MAX_NEWS):
        people.news(rescue, "The passage is shut.", drop_facts=DOOR, witnesses="ana")
    assert len(people.export("ana")["domains"]["rescue"]["knows"]) == 2 + 1 + MAX_NEWS
    assert len(people.history("ana", rescue)[-1].after) == 2 + 1
    assert "knows_news" not in people.export_csv("ana")


def test_a_question_and_its_answer_are_recorded(people, planner, rescue):
    office = tp.Planner(tp.load_scenario(rescue.files[0].parents[1] / "office"))
    answer = people.why_not("ana", office, office.plan(), "the kitchen")
    assert (answer.verdict, answer.features) == ("cannot", ("avoids_wet_floors",))
    asked, told = people.history("ana", office.scenario)
    assert asked.after["avoids_wet_floors"] < 0.05
    assert told.after["avoids_wet_floors"] == pytest.approx(0.95, abs=0.01)


def test_a_plan_for_several_is_seen_by_all_and_keeps_no_trace_of_one(people, planner, tmp_path):
    plan_id = people.follow(["ana", "zelda"], planner, planner.plan())
    people.observe(plan_id, 1)
    assert people.names() == ["ana", "zelda"]
    assert [plan["id"] for plan in people.export("zelda")["plans"]] == [plan_id]
    people.forget("zelda")
    people.observe(plan_id, 2)
    assert people.names() == ["ana"]
    assert not any(b"zelda" in file.read_bytes() for file in tmp_path.iterdir())
