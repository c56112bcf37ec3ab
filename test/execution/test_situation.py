import json

from shared_files import EXAMPLES

from trust_planner import load_scenario
from trust_planner.execution.situation import Situation
from trust_planner.world.world import World, WorldChange

HOSPITAL = load_scenario(EXAMPLES / "hospital")
SHUT = WorldChange(("(SHUT n2  ne2)",), news="A door is shut.", news_name="news:door")
SLOW = WorldChange(("(= (metres s1 sw1) 99)",), news="It is slow.", news_name="news:slow")


def after(*timed_changes):
    situation = Situation(World(HOSPITAL.start))
    for change, due in timed_changes:
        situation, _ = situation.changed(HOSPITAL, change, due)
    return situation


def at(time, situation):
    return situation.changed(HOSPITAL, situation.lapses(time))[0]


def test_a_restored_situation_lets_its_news_lapse():
    lasting = WorldChange(("(wet n1)",), ("(crowded mid1)",), "(at lab)")
    saved = after((lasting, 0), (SHUT, 10), (SLOW, 20))
    restored = Situation.from_json(json.loads(json.dumps(saved.to_json())))
    assert restored == saved
    assert [news.name for news in at(15, restored).world.news] == ["news:slow"]
    assert at(25, restored).world == after((lasting, 0)).world


def test_the_newest_change_to_a_fact_decides_when_it_lapses():
    situation = after(
        (SHUT, 10),
        (WorldChange(SHUT.add_facts), 30),
        (WorldChange(("(wet s2)",)), 5),  # as it was before, so it stays
        (SLOW, 10),
        (WorldChange(SLOW.add_facts), 0),
    )
    assert not situation.lapses(20).has_facts
    assert situation.lapses(30) == WorldChange(drop_facts=("(shut n2 ne2)",))


def test_a_value_that_changes_twice_goes_back_to_its_first():
    situation = after((SLOW, 10), (WorldChange(("(= (metres s1 sw1) 50)",)), 20))
    assert at(20, situation).world == World(HOSPITAL.start)
