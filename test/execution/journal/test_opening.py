"""Opening journals, and the state files of format 1. Those here were written by release 0.2.0."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from full_disk import full_disk
from shared_files import EXAMPLES

from trust_planner import InputError, load_scenario
from trust_planner.execution.journal.errands import ErrandQueue
from trust_planner.execution.journal.facts import FactQueue
from trust_planner.execution.journal.file import JournalError
from trust_planner.execution.journal.opening import open_journal, restored_situation
from trust_planner.execution.journal.outbox import Outbox
from trust_planner.execution.situation import Situation
from trust_planner.world.world import World

RESCUE = load_scenario(EXAMPLES / "rescue")
FIRST = Situation(World(RESCUE.start))
IN_A_STEP = Path(__file__).with_name("format-1-in-a-step.json")
NODE_AWAY = Path(__file__).with_name("format-1-node-away.json")


def opened(path, scenario=RESCUE, ros_time=0.0, former_path=None):
    return open_journal(path, scenario, time.monotonic, ros_time, former_path)


def test_a_state_file_is_upgraded_whole_in_its_place(tmp_path):
    path = shutil.copy(IN_A_STEP, tmp_path / "robot.json")
    lapses_at = json.loads(IN_A_STEP.read_text())["memory"]["lapses"][0][0]
    for _ in range(2):
        with opened(path, ros_time=lapses_at - 700) as journal:
            situation = restored_situation(journal, RESCUE, FIRST)
            errands = ErrandQueue(journal, RESCUE).listed()
            [posted] = FactQueue(journal, RESCUE, pytest.fail).waiting
        assert {"(robot-in room-c)", "(saved c)"} <= situation.world.state
        assert "(= (effort room-a room-b) 9)" in situation.world.add_facts
        assert [news.sentence for news in situation.world.news] == ["The passage is shut."]
        assert (situation.place, situation.step.action) == ("room-c", "(move room-c room-d)")
        assert [timer.due for timer in situation.timers] == pytest.approx([700, 700], abs=1)
        assert [(errand.id, errand.status) for errand in errands] == [
            ("first", "done"),
            ("impossible", "failed"),
            ("second", "active"),
            ("third", "queued"),
        ]
        assert (posted.change.drop_facts, posted.lapses_after) == (
            ("(corridor entrance room-d)",),
            60,
        )


def test_the_default_state_file_moves_with_the_steps_that_the_node_had_not_stored(tmp_path):
    former = shutil.copy(NODE_AWAY, tmp_path / "executor-rescue.json")
    with opened(former.with_suffix(".sqlite"), former_path=former) as journal:
        [report] = Outbox(journal).waiting().values()
    [step] = report.steps
    assert (step.action, step.people) == ("(move room-c room-d)", ("ana", "ben"))
    assert step.stamp > 0
    assert not former.exists()


def test_an_upgrade_on_a_full_disk_leaves_the_state_file(tmp_path):
    path = shutil.copy(IN_A_STEP, tmp_path / "robot.json")
    with full_disk(), pytest.raises(JournalError), opened(path):
        pass
    assert path.read_bytes() == IN_A_STEP.read_bytes()


@pytest.mark.parametrize("text", ["[]", '{"format": 1}', '{"format": 7}', "SQLite format 3\0..."])
def test_a_file_that_cannot_be_used_is_named_and_kept(text, tmp_path):
    path = tmp_path / "state.json"
    path.write_text(text)
    with pytest.raises(InputError, match=r"state\.json: cannot be used"), opened(path):
        pass
    assert path.read_text() == text


def test_another_programs_database_is_left_alone(tmp_path):
    path = tmp_path / "people.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE people (name)")
    before = path.read_bytes()
    with pytest.raises(InputError, match="no executor's journal"), opened(path):
        pass
    assert path.read_bytes() == before


@pytest.mark.parametrize("is_format_1", [False, True])
def test_it_is_refused_once_the_problems_start_has_changed(is_format_1, tmp_path):
    path = tmp_path / "robot.json"
    if is_format_1:
        shutil.copy(IN_A_STEP, path)
    else:
        with opened(path) as journal:
            restored_situation(journal, RESCUE, FIRST)
    moved = RESCUE.changed(add_facts=["(saved a)"])
    with pytest.raises(InputError, match="start has changed"), opened(path, moved) as journal:
        restored_situation(journal, moved, FIRST)


def test_one_executor_at_a_time_has_a_journal(tmp_path):
    path = tmp_path / "journal.sqlite"
    with opened(path):
        assert not any(file.stat().st_mode & 0o077 for file in tmp_path.iterdir())
        with pytest.raises(InputError, match="another executor"), opened(path):
            pass
