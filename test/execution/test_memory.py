"""What an executor keeps: its world, its errands, and the file that holds them."""

import json

import pytest
from shared_files import EXAMPLES

from trust_planner import load_scenario
from trust_planner.errors import InputError
from trust_planner.execution.inbox import Inbox
from trust_planner.execution.memory import Memory
from trust_planner.execution.state_file import StateFile
from trust_planner.execution.world import Change

HOSPITAL = load_scenario(EXAMPLES / "hospital")
SHUT = Change(["(SHUT n2  ne2)"], news="A door is shut.", news_name="news:door")
SLOW = Change(["(= (metres s1 sw1) 99)"], news="It is slow.", news_name="news:slow")


def news_in(memory):
    return [it.name for it in memory.world.scenario.features if it.is_news]


def test_a_world_is_restored_with_its_news_and_its_lapses():
    memory = Memory.at_start(HOSPITAL)
    again = Memory.at_start(HOSPITAL)
    memory.world = memory.world.after(["(drive dock s1)"])
    memory.change(Change(["(wet n1)"], ["(crowded mid1)"], "(at lab)"))
    memory.change(SHUT, until=10)
    memory.change(SLOW, until=20)
    again.restore(json.loads(json.dumps(memory.to_json())))
    assert again.world.facts == memory.world.facts
    assert again.world.scenario.key == memory.world.scenario.key
    again.lapse(15)
    assert news_in(again) == ["news:slow"]
    again.lapse(25)
    assert not news_in(again)
    changed = again.world.scenario.fixed_facts ^ HOSPITAL.fixed_facts
    assert changed == {"(wet n1)", "(crowded mid1)"}


def test_the_newest_word_on_a_fact_decides_when_it_lapses():
    memory = Memory.at_start(HOSPITAL)
    memory.change(SHUT, until=10)
    memory.change(Change(SHUT.add_facts), until=30)
    memory.change(Change(["(wet s2)"]), until=5)  # as it was before, so it stays
    memory.change(SLOW, until=10)
    memory.change(Change(SLOW.add_facts))
    assert not any(memory.lapse(20))
    assert memory.lapse(30)[:2] == ([], ["(shut n2 ne2)"])


def test_a_stream_of_readings_takes_no_room():
    inbox = Inbox(HOSPITAL, StateFile())
    for level in range(2000):
        inbox.post(Change([f"(= (battery) {level})"]))
    assert [it.change.add_facts for it in inbox.posted] == [["(= (battery) 1999)"]]


def test_a_fact_that_reverses_a_waiting_one_is_in_the_file_at_once(tmp_path):
    file = StateFile(path := tmp_path / "state.json")
    file.open(inbox=(inbox := Inbox(HOSPITAL, file)))
    inbox.post(Change([], ["(shut n2 ne2)"]))
    inbox.post(Change(["(shut n2 ne2)"]))
    restarted = Inbox(HOSPITAL, StateFile())
    restarted.restore(json.loads(path.read_text())["inbox"])
    restarted.post(Change())
    assert restarted.posted[0].change[:2] == (["(shut n2 ne2)"], [])


def test_waiting_news_outlasts_a_plain_word_on_its_fact():
    inbox = Inbox(HOSPITAL, StateFile())
    inbox.post(SHUT)
    inbox.post(Change(SHUT.add_facts))
    assert [it.change.news for it in inbox.posted] == [SHUT.news, ""]


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1}', '{"format": 2}', "another start"])
def test_a_state_file_that_cannot_be_used_is_named_and_kept(text, tmp_path):
    if text == "another start":
        moved = Memory.at_start(HOSPITAL.changed(add_facts=["(= (battery) 1)"]))
        text = json.dumps({"format": 1, "memory": moved.to_json()})
    (path := tmp_path / "state.json").write_text(text)
    with pytest.raises(InputError, match=r"state\.json: cannot be used"):
        StateFile(path).open(memory=Memory.at_start(HOSPITAL))
    assert path.read_text() == text


def test_one_executor_at_a_time_has_a_state_file(tmp_path):
    StateFile(path := tmp_path / "state.json").open(memory=Memory.at_start(HOSPITAL))
    assert path.stat().st_mode & 0o077 == 0
    with pytest.raises(InputError, match="another executor"):
        StateFile(path).open()
