"""The errands, the facts and the reports that a journal holds, across restarts and full disks."""

import time

import pytest
from full_disk import full_disk
from shared_files import EXAMPLES

from trust_planner import InputError, load_scenario
from trust_planner.execution.journal.entries import read_entries
from trust_planner.execution.journal.errands import MAX_LISTED_ENDED, ErrandQueue
from trust_planner.execution.journal.facts import FactQueue
from trust_planner.execution.journal.file import Journal, JournalError
from trust_planner.execution.journal.outbox import Outbox
from trust_planner.people.messages import Feedback, Observation
from trust_planner.service.requests import RecordRequest
from trust_planner.world.world import WorldChange

HOSPITAL = load_scenario(EXAMPLES / "hospital")
SHUT = WorldChange(("(shut n2 ne2)",), news="A door is shut.")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "journal.sqlite"


def facts_in(path):
    return FactQueue(Journal(path), HOSPITAL, pytest.fail)


def test_an_id_is_known_however_many_errands_follow_it():
    errands = ErrandQueue(Journal(), HOSPITAL)
    for number in range(MAX_LISTED_ENDED + 50):
        errands.add(str(number), "(at lab)")
        [errand] = errands.advance()
        errands.end(errand, "done")
    errands.add("0", "(at lab)")
    assert errands.unfinished() == []
    assert [errand.id for errand in errands.listed()] == [str(number) for number in range(50, 250)]


def test_on_a_full_disk_an_errand_and_a_cancel_are_refused_and_leave_no_trace(path):
    errands = ErrandQueue(Journal(path), HOSPITAL)
    errands.add("kept", "(at lab)")
    errands.on_change = pytest.fail
    with full_disk():
        with pytest.raises(JournalError):
            errands.add("refused", "(at dock)")
        with pytest.raises(JournalError):
            errands.cancel("kept")
    assert [errand.id for errand in errands.unfinished()] == ["kept"]
    assert [entry.details["errands"] for entry in read_entries(path)] == [["kept"]]


def test_on_a_full_disk_only_facts_that_get_no_answer_still_count(path):
    facts = facts_in(path)
    with full_disk():
        with pytest.raises(JournalError):
            facts.post(WorldChange(("(wet n1)",)))
        facts.post_unconfirmed(SHUT)
    assert [posted.change.add_facts for posted in facts.waiting] == [SHUT.add_facts]


def test_a_stream_of_readings_takes_no_room():
    facts = facts_in(None)
    for level in range(2000):
        facts.post_reading(WorldChange((f"(= (battery) {level})",)))
    assert [posted.change.add_facts for posted in facts.waiting] == [("(= (battery) 1999)",)]


def test_a_fact_that_reverses_a_waiting_one_is_on_the_disk_at_once(path):
    facts = facts_in(path)
    facts.post(WorldChange(drop_facts=SHUT.add_facts))
    facts.post(WorldChange(SHUT.add_facts))
    assert [posted.change for posted in facts_in(path).waiting] == [WorldChange(SHUT.add_facts)]


def test_waiting_news_outlasts_a_plain_change_to_its_fact():
    facts = facts_in(None)
    facts.post(SHUT)
    facts.post(WorldChange(SHUT.add_facts))
    assert [posted.change.news for posted in facts.waiting] == [SHUT.news, ""]


def test_facts_that_a_changed_scenario_no_longer_knows_are_dropped_with_a_warning(path):
    facts_in(path).post(SHUT)
    warnings = []
    facts = FactQueue(Journal(path), load_scenario(EXAMPLES / "rescue"), warnings.append)
    assert not facts.waiting[0].change.has_facts
    assert "shut" in warnings[0]


def test_a_forgotten_person_leaves_the_outbox_and_its_files(path):
    journal = Journal(path)
    outbox = Outbox(journal)
    step = Observation(plan_id="plan", step=1, action="(drive dock s1)", people=("zelda", "ana"))
    with journal.transaction():
        outbox.add(RecordRequest(steps=(step,)))
        outbox.add(RecordRequest(feedback=(Feedback(kind="told", person="zelda"),)))
    outbox.forget(["zelda"])
    outbox.tidy()
    assert not any(b"zelda" in file.read_bytes() for file in path.parent.iterdir())
    [report] = Outbox(Journal(path)).waiting().values()
    assert report.steps[0].people == ("ana",)


@pytest.mark.parametrize("jump", [-1e6, 1e6])
def test_the_journals_clock_goes_on_over_a_restart_and_ignores_the_computers(
    path, jump, monkeypatch
):
    readings = [500.0]
    monkeypatch.setattr(time, "monotonic", lambda: readings[0])
    journal = Journal(path, time.monotonic)
    readings[0] += 10
    with journal.transaction():
        pass
    readings[0] += 5
    set_clock = time.time() + jump
    monkeypatch.setattr(time, "time", lambda: set_clock)
    assert Journal(path, time.monotonic).now() == 15


def test_the_history_is_read_by_errand_kind_and_time(path):
    errands = ErrandQueue(Journal(path), HOSPITAL)
    for name in ("one", "two", "three"):
        errands.add(name, "(at lab)")
    errands.cancel("two")
    assert [entry.kind for entry in read_entries(path, errand="two")] == ["queued", "ended"]
    [ended] = read_entries(path, kinds=["ended"])
    assert ended.details["status"] == "cancelled"
    assert read_entries(path, last=1) == read_entries(path, since=ended.time) == [ended]
    with pytest.raises(InputError, match="cannot be read"):
        read_entries(path.with_name("absent"))
