"""Starts, signals, kills, a full disk and simulated time. Each test has a node of its own."""

import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
from shared_files import EXAMPLES

from trust_planner.ros.installed import missing_ros

if missing_ros():
    pytest.skip(missing_ros(), allow_module_level=True)

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from node_ends import have_ended
from node_kills import kill_repeatedly
from node_problems import hard_problem
from patience import DEADLINE, soon
from rosgraph_msgs.msg import Clock
from trust_planner.msg import ErrorCode, HumanFeedback, ObservedAction
from trust_planner.srv import ForgetPerson

from trust_planner.ros.request_threads import MAX_WAITING_REQUESTS

RESCUE = EXAMPLES / "rescue"
HEAT = "avoids_heat"


def run(*words):
    words = [sys.executable, "-m", "trust_planner", *map(str, words)]
    return subprocess.run(words, capture_output=True, text=True, timeout=300)


def test_sigkill_loses_nothing_that_was_announced(tmp_path):
    assert kill_repeatedly(tmp_path, 5) > 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_answers_the_waiting_and_leaves_nothing(start_node, tmp_path, monkeypatch, number):
    (scratch := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    node = start_node(RESCUE)
    with ThreadPoolExecutor(1) as thread:
        search = thread.submit(node.client.plan, problem=hard_problem(), time_limit=60.0)
        assert soon(lambda: node.diagnostics()[1]["waiting requests"] == "1")
        workers = node.workers()
        node.process.send_signal(number)
        assert "shutting down" in search.result().message
    assert node.process.wait(DEADLINE) == 0
    assert have_ended(workers)
    assert list(scratch.iterdir()) == []
    assert "Traceback" not in node.log.read_text()


def test_requests_past_the_limit_are_refused(start_node):
    node = start_node(RESCUE, parameters={"workers": 1})
    problem = hard_problem()
    with ThreadPoolExecutor(MAX_WAITING_REQUESTS) as threads:
        for _ in range(MAX_WAITING_REQUESTS):
            threads.submit(node.client.plan, problem=problem, time_limit=60.0)
        full = str(MAX_WAITING_REQUESTS)
        assert soon(lambda: node.diagnostics()[1]["waiting requests"] == full)
        refused = node.client.plan()
        assert "which is the limit" in refused.message
        assert refused.error_code == ErrorCode.BUSY
        assert node.client.get_belief().success
        node.process.terminate()


def test_a_full_disk_gives_an_error_and_a_working_node(start_node):
    """A limit on the size of files fails the node's writes as a full disk does."""
    node = start_node(RESCUE)
    process = psutil.Process(node.process.pid)
    client = node.client
    room = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (4096, room[1]))
    client.feedback(id="kept", kind="told", feature=HEAT)
    assert soon(lambda: node.diagnostics()[0].level == DiagnosticStatus.ERROR)
    assert str(node.store) in node.log.read_text()
    response = client.plan()
    assert (response.success, response.plan.id) == (True, "")
    assert "cannot be followed" in response.message
    assert not client.beliefs
    told = HumanFeedback(id="answered", kind="told", feature=HEAT)
    assert client.record(feedback=[told]).error_code == ErrorCode.STORAGE
    process.rlimit(psutil.RLIMIT_FSIZE, room)
    assert client.belief_after("kept").events == 1
    assert client.plan().plan.id


def test_simulated_time_follows_what_is_stored(start_node):
    node = start_node(RESCUE, parameters={"use_sim_time": "true"})
    client = node.client
    clock = node.client.node.create_publisher(Clock, "/clock", 1)

    def set_clock(seconds):
        def is_set():
            clock.publish(Clock(clock=Time(sec=seconds)))
            return client.get_belief().belief.stamp.sec == seconds

        assert soon(is_set)

    def says(event, answer, seconds):
        client.feedback(
            id=event, kind="knows", feature=HEAT, answer=answer, stamp=Time(sec=seconds)
        )
        return client.belief_after(event).knows[0] > 0.5

    set_clock(100)
    assert says("a", "yes", 100)
    assert says("late", "no", 90)
    set_clock(2)  # the simulator was started again
    assert not says("b", "no", 3)


def test_what_cannot_start_says_why(start_node, tmp_path):
    (tmp_path / "notes").write_text("not a database")
    taken = start_node(RESCUE).store
    for words, cause in [
        ([tmp_path / "missing.yaml"], "missing.yaml: cannot be read"),
        (["--store", tmp_path / "notes"], "notes is damaged"),
        (["--store", taken], "another node has the store"),
        (["--time-limit", "-1"], "time_limit must be a number from"),
        (["--ros-args", "-p", "backend:=best"], "backend must be one of"),
        (["--ros-args", "--nonsense"], "nonsense"),
    ]:
        done = run("serve", *words)
        assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
        assert "Traceback" not in done.stderr


def test_messages_that_a_full_disk_loses_at_the_end_are_counted(start_node):
    node = start_node(RESCUE)
    node.client.feedback(id="stored", kind="told", feature=HEAT)
    node.client.belief_after("stored")
    process = psutil.Process(node.process.pid)
    process.rlimit(psutil.RLIMIT_FSIZE, (4096, process.rlimit(psutil.RLIMIT_FSIZE)[1]))
    node.client.feedback(kind="told", feature=HEAT)
    assert soon(lambda: node.diagnostics()[0].level == DiagnosticStatus.ERROR)
    node.process.terminate()
    assert node.process.wait(DEADLINE) == 2
    assert "1 received message" in node.log.read_text()


def test_a_step_that_waits_for_its_turn_is_stored_at_the_end(start_node):
    node = start_node(RESCUE, parameters={"step_wait": 600})
    node.client.observe(plan_id=node.client.plan().plan.id, step=3)
    assert soon(lambda: node.diagnostics()[1]["waiting messages"] == "1")
    node.process.terminate()
    assert node.process.wait(DEADLINE) == 0
    assert "after 1 event" in run("belief", "show", "--store", node.store).stdout


def test_another_writer_holds_up_no_request(start_node):
    node = start_node(RESCUE)
    client = node.client
    assert client.plan().success
    with closing(sqlite3.connect(node.store)) as database, ThreadPoolExecutor(2) as threads:
        database.execute("BEGIN IMMEDIATE")
        try:
            patient = threads.submit(client.plan)
            client.feedback(id="kept", person="ana", kind="told", feature=HEAT)
            hasty = threads.submit(client.plan, time_limit=0.5).result(DEADLINE)
            assert (hasty.success, hasty.plan.id) == (True, "")
            assert "another program" in hasty.message
            assert threads.submit(client.get_belief).result(DEADLINE).success
        finally:
            database.rollback()
        assert patient.result().plan.id
    assert client.belief_after("kept").events == 1


def test_feedback_that_forgetting_overtakes_stays_out(start_node):
    node = start_node(RESCUE)
    client = node.client
    process = psutil.Process(node.process.pid)
    assert client.forget(person="nobody").success
    process.suspend()
    for _ in range(100):
        client.feedback(person="zelda", kind="told", feature=HEAT)
    client.feedback(id="last", person="ben", kind="told", feature=HEAT)
    request = ForgetPerson.Request(person="zelda")
    forgetting = client.service(ForgetPerson, "forget_person").call_async(request)
    process.resume()
    assert soon(forgetting.done)
    assert forgetting.result().success
    client.belief_after("last")
    assert client.get_belief(person="zelda").belief.events == 0


def test_recorded_events_outlast_a_kill_and_count_once(start_node):
    node = start_node(RESCUE)
    plan = node.client.plan().plan
    events = {
        "steps": [ObservedAction(plan_id=plan.id, step=1)],
        "feedback": [HumanFeedback(id="said", kind="told", feature=HEAT)],
    }
    assert node.client.record(**events).beliefs[0].events == 2
    node.process.kill()
    node.process.wait(DEADLINE)
    client = start_node(RESCUE).client
    assert client.get_belief().belief.events == 2
    assert client.record(**events).beliefs[0].events == 2
    assert client.plan(goal="(corridor entrance room-b)").error_code == ErrorCode.NO_PLAN
    assert client.plan(goal="(saevd a)").error_code == ErrorCode.BAD_REQUEST
