"""An executor that stays, and takes errands and facts."""

import re
import shutil
import subprocess

import pytest

pytest.importorskip("rclpy", reason="the executor needs ROS 2")

from action_msgs.msg import GoalStatus
from builtin_interfaces.msg import Time
from full_disk import full_disk
from patience import DEADLINE
from rclpy.action import ActionClient
from ros.demo.trials import RESCUE
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState
from trust_planner.action import DoErrand
from trust_planner.srv import ChangeFacts

from trust_planner import msg
from trust_planner.ros.client import Client
from trust_planner.ros.running import in_spinning_thread
from trust_planner.simulation.demo_spec import scenario_file

SHUT = ["(corridor {from} {to})", "(corridor {to} {from})"]


def done(stage):
    return [it.action for it in stage.watch.moments("done")]


def test_errands_are_queued_merged_and_cancelled(stage, shift):
    shift.move.hold()
    shift.start()
    first = shift.send("(saved b)", id="b")
    stage.watch.until(lambda: shift.move.calls)
    dropped = shift.send("(saved d)", id="d")
    later = shift.send("(robot-in entrance)", id="home")
    shift.send("(saved a)", id="a", merge=True)
    shift.send("(corridor entrance room-b)", id="impossible", merge=True)
    dropped.cancel_goal_async()
    assert shift.ending(dropped).status == GoalStatus.STATUS_CANCELED
    assert "Did you mean 'saved'?" in shift.ending(shift.send("(save a)")).result.message
    shift.move.release()
    assert shift.ending(first).result.success
    assert shift.ending(later).result.success
    ends = {"b": "done", "d": "cancelled", "home": "done", "a": "done", "impossible": "failed"}
    stage.watch.until(lambda: shift.statuses() == ends)
    assert "(collect d room-d)" not in done(stage)
    assert {"planned", "done"} <= {it.kind for it in shift.feedback}


def test_a_merge_shares_one_plan_and_a_cancel_waits_for_the_step(stage, shift):
    shift.move.hold()
    shift.start()
    first = shift.send("(saved b)", id="b")
    stage.watch.until(lambda: shift.move.calls)
    merged = shift.send("(saved c)", id="c", merge=True)
    shift.move.release()
    assert shift.ending(merged).result.success
    assert shift.ending(first).result.success
    assert done(stage).index("(collect c room-c)") < done(stage).index("(collect b room-b)")
    shift.move.hold()
    moves = len(shift.move.calls)
    home = shift.send("(robot-in entrance)", id="home")
    stage.watch.until(lambda: len(shift.move.calls) > moves)
    stage.watch.until(in_spinning_thread(stage.node, home.cancel_goal_async).done)
    assert shift.statuses()["home"] == "active"
    shift.move.release()
    assert shift.ending(home).status == GoalStatus.STATUS_CANCELED
    assert len(shift.move.calls) == moves + 1


def test_the_command_line_and_a_world_that_outlasts_a_restart(stage, shift):
    executor = shift.start()
    shut = "(corridor room-c room-a)", "(corridor room-a room-c)"
    assert shift.command("facts", "--drop", *shut, "--news", "A door is shut.").returncode == 0
    assert "Did you mean 'corridor'?" in shift.command("facts", "--add", "(coridor a b)").stderr
    assert shift.command("add", "(robot-in room-c)", "--wait", "--id", "one").stdout == "one\n"
    executor.kill()
    executor.wait()
    shift.start()
    assert shift.command("add", "(robot-in room-a)", "--wait").returncode == 0
    assert done(stage)[1:] == [
        "(move room-c room-d)",
        "(move room-d room-b)",
        "(move room-b room-a)",
    ]
    assert any("A door is shut." in it for it in stage.watch.speech)
    assert shift.command("add", "(robot-in room-d)", "--id", "one").returncode == 2
    assert shift.command("cancel", "one").stdout.split()[:2] == ["one", "done"]
    assert len(shift.command("list").stdout.splitlines()) == 2


def test_with_no_other_way_it_waits_for_a_failures_facts_to_lapse(stage, shift):
    shift.move.hold()
    shift.move.motion |= {"on_failure": {"drop_facts": SHUT, "lapses_after": 4}}
    shift.start()
    facts = stage.node.create_publisher(msg.Facts, f"{stage.namespace}/executor/facts", 1)
    stage.watch.until(facts.get_subscription_count)
    facts.publish(msg.Facts(drop_facts=["(corridor entrance room-d)"]))
    stage.watch.until(lambda: stage.watch.moments("changed"))
    errand = shift.send("(robot-in room-c)")
    stage.watch.until(lambda: shift.move.calls)
    shift.move.release(success=False)
    assert shift.ending(errand).result.success
    stage.watch.until(lambda: done(stage) == ["(move entrance room-c)"])
    assert "(corridor entrance room-c)" in stage.watch.moments("changed")[-1].add_facts


@pytest.mark.parametrize("repeatable", [False, True])
def test_a_call_that_a_kill_cut_off_is_repeated_only_if_it_may_be(stage, shift, repeatable):
    shift.move.hold()
    shift.move.motion |= {"repeatable": repeatable}
    executor = shift.start()
    shift.send("(robot-in room-c)", id="one")
    shift.send("(robot-in room-d)", id="two")
    stage.watch.until(lambda: shift.move.calls)
    executor.kill()
    executor.wait()
    shift.move.is_held = False
    shift.start()
    stage.watch.until(lambda: {*shift.statuses().values()} == {"done" if repeatable else "failed"})
    assert len(shift.move.calls) == (3 if repeatable else 1)


@pytest.mark.parametrize("percentage", [0.02, 2.0], ids=["of 1", "of 100"])
def test_a_low_battery_sends_it_to_the_charger(stage, start_node, tmp_path, percentage):
    node = start_node(hospital := scenario_file("hospital"))
    readings = stage.node.create_publisher(BatteryState, f"{stage.namespace}/battery", 1)
    state = {"take_errands": True, "state_file": str(tmp_path / "state.json")}
    stage.start(
        None,
        None,
        hospital,
        planner=node.client.name,
        driver="none",
        battery_topic="battery",
        **state,
    )
    stage.watch.until(readings.get_subscription_count)
    timer = stage.node.create_timer(
        0.1, lambda: readings.publish(BatteryState(percentage=percentage))
    )
    stage.watch.until(lambda: stage.watch.moments("changed"))
    timer.cancel()
    client = ActionClient(stage.node, DoErrand, f"{stage.namespace}/executor/do_errand")
    stage.watch.until(client.server_is_ready)
    client.send_goal_async(DoErrand.Goal(goal="(at sterile)"))
    stage.watch.until(lambda: stage.watch.moments("ended"))
    assert done(stage)[0] == "(recharge dock)"
    assert done(stage)[-1] == "(drive sw1 sterile)"


def test_facts_that_move_the_robot_move_its_place(stage, shift):
    shift.move.motion |= {"arrives": "to"}
    shift.start()
    moved = "--drop", "(robot-in entrance)", "--add", "(robot-in room-b)"
    assert shift.command("facts", *moved).returncode == 0
    stage.watch.until(lambda: stage.watch.moments("changed"))
    assert stage.watch.moments("changed")[0].place == "room-b"


def test_an_errand_is_not_done_if_facts_undo_it_during_its_last_step(stage, shift):
    shift.start()
    assert shift.ending(shift.send("(saved c)")).result.success
    shift.move.hold()
    moves = len(shift.move.calls)
    errand = shift.send("(and (saved c) (robot-in room-d))")
    stage.watch.until(lambda: len(shift.move.calls) > moves)
    facts = "--drop", "(saved c)", "--add", "(lies-in c room-d)"
    assert shift.command("facts", *facts).returncode == 0
    shift.move.release()
    assert shift.ending(errand).result.success
    stage.watch.until(lambda: len(stage.watch.moments("ended")) == 2)
    assert done(stage)[-2:] == ["(move room-c room-d)", "(collect c room-d)"]


def test_an_errand_behind_a_shut_door_fails_for_that_door(stage, shift):
    shift.start()
    shut = "(corridor room-a room-b)", "(corridor room-d room-b)"
    assert shift.command("facts", "--drop", *shut, "--news", "Room B is locked.").returncode == 0
    message = shift.ending(shift.send("(saved b)")).result.message
    assert "Room B is locked." in message
    assert set(re.findall(r"\(corridor.*?\)", message)) <= set(shut)


def test_on_a_full_disk_nothing_is_confirmed_and_nothing_begins(stage, shift):
    shift.move.hold()
    executor = shift.start()
    first = shift.send("(robot-in room-d)", id="first")
    stage.watch.until(lambda: shift.move.calls)
    facts = Client(stage.node, f"{stage.namespace}/executor")
    assert facts.call(ChangeFacts, "change_facts").success
    with full_disk(executor.pid):
        refused = shift.ending(shift.send("(saved a)")).result
        assert (refused.id, refused.error_code) == ("", msg.ErrorCode.STORAGE)
        shut = msg.Facts(drop_facts=["(corridor room-c room-d)"])
        assert "free space" in facts.call(ChangeFacts, "change_facts", facts=shut).message
        shift.move.release()
        stage.watch.until(lambda: stage.watch.moments("waiting"))
        assert (len(shift.move.calls), done(stage)) == (1, [])
    assert shift.ending(first).result.success
    stage.watch.until(lambda: shift.statuses() == {"first": "done"})


def test_an_old_journal_goes_on_from_its_own_world(stage, shift):
    shift.move.motion |= {"repeatable": True}
    shift.move.hold()
    executor = shift.start()
    errand = shift.send("(robot-in room-a)", id="one")
    stage.watch.until(lambda: shift.move.calls)
    files = stage.folder.glob(f"{shift.state_file.name}*")
    backup = {file: file.read_bytes() for file in files if not file.name.endswith("-shm")}
    shift.move.release()
    assert shift.ending(errand).result.success
    executor.kill()
    executor.wait()
    for file, data in backup.items():
        file.write_bytes(data)
    shift.start()
    assert shift.ending(shift.send("(robot-in room-b)")).result.success
    there = ["(move entrance room-c)", "(move room-c room-a)"]
    stage.watch.until(lambda: len(stage.watch.moments("ended")) == 3)
    assert done(stage) == [*there, *there, "(move room-a room-b)"]


def test_waiting_for_an_errand_ends_when_the_executor_does(stage, shift):
    shift.move.hold()
    executor = shift.start()
    words = shift.words("add", "(robot-in room-c)", "--wait")
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as wait:
        try:
            assert wait.stdout.readline()
            executor.terminate()
            assert wait.wait(DEADLINE) == 2
        finally:
            wait.kill()
        assert "the errand is still open" in wait.stderr.read()


def test_news_that_ends_while_it_is_idle_leaves_the_node_too(stage, shift):
    def has_news():
        return any(name.startswith("news:") for name in stage.watch.knows())

    shift.start()
    shut = "--drop", "(corridor room-c room-a)", "--news", "A door is shut."
    assert shift.command("facts", *shut).returncode == 0
    assert shift.ending(shift.send("(robot-in room-c)")).result.success
    assert has_news()
    assert shift.command("facts", "--add", shut[1]).returncode == 0
    stage.watch.until(lambda: not has_news())


def test_a_simulated_clock_that_starts_again_hangs_no_step(stage, shift):
    clock = stage.node.create_publisher(Clock, "/clock", 1)
    seconds = 1000

    def tick():
        nonlocal seconds
        if stage.watch.moments("started"):  # it has jumped back, and never gets that far again
            seconds = seconds % 500 + 1
        clock.publish(Clock(clock=Time(sec=seconds)))

    timer = stage.node.create_timer(0.02, tick)
    shift.start({"wait": 20}, use_sim_time=True)
    assert shift.ending(shift.send("(robot-in room-c)")).result.success
    timer.cancel()


def test_an_action_that_was_renamed_in_mid_step_fails_its_errand_and_no_more(
    stage, shift, start_node, tmp_path
):
    shift.move.hold()
    executor = shift.start()
    shift.send("(robot-in room-c)", id="cut off")
    stage.watch.until(lambda: shift.move.calls)
    executor.kill()
    executor.wait()
    folder = shutil.copytree(RESCUE.parent, tmp_path / "renamed" / "rescue")
    for path in folder / "scenario.yaml", folder / "domain.pddl":
        path.write_text(re.sub(r"\bmove\b", "walk", path.read_text()))
    node = start_node(folder, folder=folder)
    shift.start(scenario=folder, planner=node.client.name, driver="none")
    stage.watch.until(lambda: shift.statuses() == {"cut off": "failed"})
    assert shift.ending(shift.send("(robot-in room-c)")).result.success
