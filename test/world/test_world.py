import json

import pytest
from shared_files import EXAMPLES

from trust_planner import load_scenario
from trust_planner.world.news import MAX_NEWS, News
from trust_planner.world.world import World, WorldChange

HOSPITAL = load_scenario(EXAMPLES / "hospital")
START = World(HOSPITAL.start)
SHUT = WorldChange(("(shut n2 ne2)", "(shut ne2 n2)"), news="It is shut.", news_name="news:shut")
SLOW = WorldChange(("(= (metres s1 sw1) 99)",), news="It takes 99.", news_name="news:slow")


def names(world):
    return [news.name for news in world.news]


def test_a_world_survives_json_and_its_news_survives_a_message():
    world = START.after(HOSPITAL, "(drive dock s1)")
    gone = WorldChange(drop_facts=("(crowded mid1)",), news="It is free.", news_name="news:free")
    for change in (SHUT, SLOW, gone, WorldChange(goal="(at lab)")):
        world = world.changed(HOSPITAL, change)
    assert World.from_json(json.loads(json.dumps(world.to_json()))) == world
    for news in world.news:
        sent = news.name, news.sentence, news.held_before, news.not_held_before
        assert News.from_facts(*sent) == news
    assert names(world) == ["news:shut", "news:slow", "news:free"]


@pytest.mark.parametrize(
    ("news", "later"),
    [
        (SHUT, WorldChange(drop_facts=("(shut n2 ne2)",))),
        (SLOW, WorldChange(("(= (metres s1 sw1) 50)",))),
    ],
    ids=["one of its facts", "its value"],
)
def test_news_ends_when_a_later_fact_makes_it_false(news, later):
    world = START.changed(HOSPITAL, news)
    assert names(world.changed(HOSPITAL, WorldChange(("(wet n1)",)))) == [news.news_name]
    assert names(world.changed(HOSPITAL, WorldChange(news.add_facts))) == [news.news_name]
    assert names(world.changed(HOSPITAL, later)) == []


def test_the_oldest_news_gives_way_and_its_fact_stays():
    world = START
    halls = sorted(fact for fact in HOSPITAL.fixed_facts if fact.startswith("(hall "))
    for number, hall in enumerate(halls[: MAX_NEWS + 1]):
        change = WorldChange(drop_facts=(hall,), news="Shut.", news_name=f"news:{number}")
        world = world.changed(HOSPITAL, change)
    assert names(world) == [f"news:{number}" for number in range(1, MAX_NEWS + 1)]
    assert len(world.drop_facts) == MAX_NEWS + 1
