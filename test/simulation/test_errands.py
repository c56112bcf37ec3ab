"""An executor that stays, and takes errands and facts."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

pytest.importorskip("rclpy", reason="the executor needs ROS 2")

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from sensor_msgs.msg import BatteryState
from simulation.executor_kit import installed, serve_action
from simulation.trials import DEADLINE
from std_srvs.srv import Trigger
from trust_planner.action import DoErrand

from trust_planner import msg
from trust_planner.ros import qos
from trust_planner.ros.running import in_spinning_thread
from trust_planner.simulation.demo_spec import scenario_file

SHUT = ["(corridor {from} {to})", "(corridor {to} {from})"]


@pytest.fixture
def shift(stage, tmp_path):
    """Each move lasts until `go_on`, while `held` is true."""
    calls = []
    lists = []
    until = stage.watch.until

    async def move(_, response):
        calls.append(Future(executor=stage.node.executor))
        response.success = not own.held or await calls[-1]
        return response

    def start(move=None, **parameters):
        call = {"service": {"name": "move", "type": "std_srvs/Trigger"}, "time_limit": DEADLINE}
        state = {"take_errands": True, "state_file": str(tmp_path / "state.json")}
        ready = len(stage.watch.moments("ready"))
        process = stage.start({"move": move or call | own.more}, **state, **parameters)
        until(lambda: len(stage.watch.moments("ready")) > ready and client.server_is_ready())
        return process

    def send(goal, **fields):
        request = DoErrand.Goal(goal=goal, **fields)
        feedback = own.feedback
        sent = in_spinning_thread(
            node,
            lambda: client.send_goal_async(
                request, lambda it: feedback.append(it.feedback.progress)
            ),
        )
        until(sent.done)
        until(lambda: not fields.get("id") or fields["id"] in statuses())
        return sent.result()

    def ending(goal):
        until((result := in_spinning_thread(node, goal.get_result_async)).done)
        return result.result()

    def statuses():
        return {it.id: it.status for it in lists[-1].errands} if lists else {}

    def go_on(success=True):
        own.held = False
        stage.node.executor.create_task(calls[-1].set_result, success)

    def command(*words):
        words += ("--ros-args", "-r", f"__ns:={stage.namespace}")
        words = (sys.executable, "-m", "trust_planner", "errand", *words)
        return subprocess.run(words, capture_output=True, text=True, timeout=DEADLINE)

    node = stage.node
    name = f"{stage.namespace}/executor"
    group = ReentrantCallbackGroup()
    node.create_service(Trigger, f"{stage.namespace}/move", move, callback_group=group)
    node.create_subscription(
        msg.Errands, f"{name}/errands", lambda it: lists.append(it), qos.LATCHED
    )
    client = ActionClient(node, DoErrand, f"{name}/do_errand")
    parts = start, send, ending, statuses, go_on, command
    own = SimpleNamespace(held=False, more={}, calls=calls, feedback=[])
    vars(own).update({it.__name__: it for it in parts})
    return own


def done(stage):
    return [it.action for it in stage.watch.moments("done")]


def test_errands_are_queued_merged_and_cancelled(stage, shift):
    shift.held = True
    shift.start()
    first = shift.send("(saved b)", id="b")
    stage.watch.until(lambda: shift.calls)
    dropped = shift.send("(saved d)", id="d")
    later = shift.send("(robot-in entrance)", id="home")
    shift.send("(saved a)", id="a", merge=True)
    shift.send("(corridor entrance room-b)", id="impossible", merge=True)
    dropped.cancel_goal_async()
    assert shift.ending(dropped).status == GoalStatus.STATUS_CANCELED
    assert "Did you mean 'saved'?" in shift.ending(shift.send("(save a)")).result.message
    shift.go_on()
    assert shift.ending(first).result.success
    assert shift.ending(later).result.success
    ends = {"b": "done", "d": "cancelled", "home": "done", "a": "done", "impossible": "failed"}
    stage.watch.until(lambda: shift.statuses() == ends)
    assert "(collect d room-d)" not in done(stage)
    assert {"planned", "done"} <= {it.kind for it in shift.feedback}


def test_a_merge_shares_one_plan_and_a_cancel_waits_for_the_step(stage, shift):
    shift.held = True
    shift.start()
    first = shift.send("(saved b)", id="b")
    stage.watch.until(lambda: shift.calls)
    merged = shift.send("(saved c)", id="c", merge=True)
    shift.go_on()
    assert shift.ending(merged).result.success
    assert shift.ending(first).result.success
    assert done(stage).index("(collect c room-c)") < done(stage).index("(collect b room-b)")
    shift.held = True
    moves = len(shift.calls)
    home = shift.send("(robot-in entrance)", id="home")
    stage.watch.until(lambda: len(shift.calls) > moves)
    stage.watch.until(in_spinning_thread(stage.node, home.cancel_goal_async).done)
    assert shift.statuses()["home"] == "active"
    shift.go_on()
    assert shift.ending(home).status == GoalStatus.STATUS_CANCELED
    assert len(shift.calls) == moves + 1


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
    shift.held = True
    shift.more = {"on_failure": {"drop_facts": SHUT, "lapses_after": 4}}
    shift.start()
    facts = stage.node.create_publisher(msg.Facts, f"{stage.namespace}/executor/facts", 1)
    stage.watch.until(facts.get_subscription_count)
    facts.publish(msg.Facts(drop_facts=["(corridor entrance room-d)"]))
    stage.watch.until(lambda: stage.watch.moments("changed"))
    errand = shift.send("(robot-in room-c)")
    stage.watch.until(lambda: shift.calls)
    shift.go_on(success=False)
    assert shift.ending(errand).result.success
    stage.watch.until(lambda: done(stage) == ["(move entrance room-c)"])
    assert "(corridor entrance room-c)" in stage.watch.moments("changed")[-1].add_facts


@pytest.mark.parametrize("repeatable", [False, True])
def test_a_call_that_a_kill_cut_off_is_repeated_only_if_it_may_be(stage, shift, repeatable):
    shift.held = True
    shift.more = {"repeatable": repeatable}
    executor = shift.start()
    shift.send("(robot-in room-c)", id="one")
    shift.send("(robot-in room-d)", id="two")
    stage.watch.until(lambda: shift.calls)
    executor.kill()
    executor.wait()
    shift.held = False
    shift.start()
    stage.watch.until(lambda: {*shift.statuses().values()} == {"done" if repeatable else "failed"})
    assert len(shift.calls) == (3 if repeatable else 1)


def test_its_own_nav2_goal_from_before_a_kill_is_no_takeover(stage, shift):
    kind = installed("nav2_msgs.action").NavigateToPose
    goals, _ = serve_action(
        stage, kind, "navigate_to_pose", lambda _: "succeed" if goals[1:] else "hang"
    )
    executor = shift.start(drive := {"drive": {"from": "from", "to": "to"}})
    shift.send("(robot-in room-c)", id="one")
    stage.watch.until(lambda: goals)
    executor.kill()
    executor.wait()
    shift.start(drive)
    stage.watch.until(lambda: shift.statuses()["one"] != "active")
    assert (shift.statuses(), len(goals)) == ({"one": "done"}, 2)


def test_a_low_battery_sends_it_to_the_charger(stage, start_node, tmp_path):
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
    timer = stage.node.create_timer(0.1, lambda: readings.publish(BatteryState(percentage=0.02)))
    stage.watch.until(lambda: stage.watch.moments("changed"))
    timer.cancel()
    client = ActionClient(stage.node, DoErrand, f"{stage.namespace}/executor/do_errand")
    stage.watch.until(client.server_is_ready)
    client.send_goal_async(DoErrand.Goal(goal="(at sterile)"))
    stage.watch.until(lambda: stage.watch.moments("ended"))
    assert done(stage)[0] == "(recharge dock)"
    assert done(stage)[-1] == "(drive sw1 sterile)"
