"""The executor against servers, people and robots that the tests play."""

import csv
import io
import re
import signal
import subprocess

import pytest

pytest.importorskip("rclpy", reason="the executor needs ROS 2")

from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from patience import DEADLINE
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from ros.demo.trials import CORRECTION
from ros.executor.kit import hard_scenario, installed, serve_action
from std_msgs.msg import String
from std_srvs.srv import SetBool
from trust_planner.action import FindPlan
from visualization_msgs.msg import Marker, MarkerArray

from trust_planner.cli.main import main
from trust_planner.ros import qos
from trust_planner.ros.running import resolve
from trust_planner.simulation.demo_spec import NodeCommand, commands_of

SHUT = {"drop_facts": ["(corridor {from} {to})", "(corridor {to} {from})"]}
OPTIMAL = """(move entrance room-c)\n(collect c room-c)\n(move room-c room-d)\n(collect d room-d)
(move room-d room-c)\n(move room-c room-a)\n(collect a room-a)\n(move room-a room-b)
(collect b room-b)"""


def test_steps_go_to_the_users_action_and_service_within_time_limits(stage):
    def grip(request, response):
        grips.append(request.data)
        response.success = len(grips) > 1
        response.message = "It slipped."
        return response

    def outcome(goal):
        return "hang" if goal.goal == "from room-d to room-b" else "succeed"

    grips = []
    (goals, cancelled) = serve_action(stage, FindPlan, "go", outcome)
    stage.node.create_service(SetBool, f"{stage.namespace}/grip", grip)
    fields = {"goal": "from {from} to {to}", "time_limit": 2, "add_facts": ["{to}"]}
    go = {"name": "go", "type": "trust_planner/action/FindPlan", "fields": fields}
    service = {"name": "grip", "type": "std_srvs/SetBool", "fields": {"data": True}}
    move = {"action": go, "time_limit": 6, "on_failure": SHUT}
    stage.start({"move": move, "collect": {"service": service}}, speak=False)
    stage.watch.finished()
    slipped, late = stage.watch.moments("failed")
    assert "It slipped." in slipped.text
    assert slipped.people == [stage.watch.person]
    assert "time limit" in late.text
    assert [goal.goal for goal in cancelled] == ["from room-d to room-b"]
    assert (goals[0].goal, goals[0].add_facts) == ("from entrance to room-c", ["room-c"])
    assert grips == [True] * 5


@pytest.mark.parametrize("answers", [False, True], ids=["never", "late"])
def test_a_service_past_its_time_limit_is_not_called_again(stage, answers):
    async def grip(request, response):
        calls.append(Future(executor=stage.node.executor))
        response.success = len(calls) > 1 or await calls[0]
        return response

    calls = []
    group = ReentrantCallbackGroup()
    stage.node.create_service(SetBool, f"{stage.namespace}/grip", grip, callback_group=group)
    collect = {"service": {"name": "grip", "type": "std_srvs/SetBool"}, "time_limit": 0.2}
    stage.start({"move": {"wait": 0}, "collect": collect}, speak=False)
    stage.watch.until(lambda: calls)
    if answers:
        stage.watch.until(lambda: "past its time limit" in stage.log())
        resolve(calls[0], True, stage.node.executor)
    stage.watch.until(lambda: stage.watch.seen.ending)
    assert (stage.watch.seen.ending, len(calls)) == (("finished", 4) if answers else ("gave_up", 1))
    assert not stage.watch.moments("failed")


def test_a_base_that_does_not_move_is_waited_for_and_closes_no_way(stage):
    odometry = Odometry()
    odometry.pose.pose.position.x = 1.5
    odometry.pose.pose.position.y = 1.5
    poses = stage.node.create_publisher(Odometry, f"{stage.namespace}/odom", 1)
    timer = stage.node.create_timer(0.05, lambda: poses.publish(odometry))
    stage.node.create_subscription(TwistStamped, f"{stage.namespace}/cmd_vel", lambda _: None, 1)
    stage.start(driver="odometry", stuck_time=0.2, pose_timeout=60)
    stage.watch.until(lambda: "cannot move" in stage.log() or stage.watch.moments("failed"))
    timer.cancel()
    assert not stage.watch.moments("failed")


def test_routes_that_no_simulator_can_build_are_driven(stage):
    stage.start({"move": {"wait": 0}}, [{"between": ["entrance", "room-d"]}])
    stage.watch.finished()


def test_retries_are_capped(stage):
    goals, _ = serve_action(stage, FindPlan, "go", lambda _: "abort")
    go = {"action": {"name": "go", "type": "trust_planner/FindPlan"}}
    executor = stage.start({"move": go}, max_retries=2, retry_wait=1, stay=False)
    assert executor.wait(DEADLINE) == 1
    assert len(goals) == 3
    stage.watch.until(lambda: stage.watch.seen.ending)
    failed = stage.watch.moments("failed")[0]
    again = stage.watch.moments("started")[1]
    assert again.stamp - failed.stamp >= 10**9


def test_it_stops_the_robot_at_stale_poses_and_at_shutdown(stage):
    speeds = []
    feeding = True
    odometry = Odometry()
    odometry.pose.pose.position.x = odometry.pose.pose.position.y = 1.5
    poses = stage.node.create_publisher(Odometry, f"{stage.namespace}/odom", 1)
    timer = stage.node.create_timer(0.05, lambda: feeding and poses.publish(odometry))
    stage.node.create_subscription(
        TwistStamped, f"{stage.namespace}/cmd_vel", lambda it: speeds.append(it.twist.linear.x), 99
    )
    scenes = []
    stage.node.create_subscription(
        MarkerArray, f"{stage.namespace}/executor/markers", lambda it: scenes.append(it), 10
    )
    executor = stage.start(driver="odometry", stuck_time=600)
    stage.watch.until(lambda: speeds and speeds[-1] > 0)
    feeding = False
    stage.watch.until(lambda: speeds[-1] == 0)
    feeding = True
    odometry.pose.pose.position.x = 2.0
    stage.watch.until(lambda: scenes and scenes[-1].markers[-1].pose.position.x == 2.0)
    assert (scenes[-1].markers[0].action, scenes[-1].markers[0].ns) == (Marker.DELETEALL, "")
    stage.watch.until(lambda: speeds[-1] > 0)
    executor.send_signal(signal.SIGINT)
    assert executor.wait(60) == 0
    stage.watch.until(lambda: stage.watch.seen.ending == "gave_up")
    stage.watch.until(lambda: speeds[-1] == 0)
    timer.cancel()
    assert not stage.watch.moments("failed")


@pytest.mark.parametrize("kind", ["std_msgs/msg/String", "hri_msgs/msg/IdsList"])
def test_a_topic_says_who_is_watching(kind, stage):
    names = [f"{stage.watch.person}-{number}" for number in (1, 2)]
    message = String(data=", ".join(names))
    if kind.startswith("hri"):
        hri = installed("hri_msgs.msg")
        message = hri.IdsList(ids=names)
    people = stage.node.create_publisher(type(message), f"{stage.namespace}/people", 1)
    timer = stage.node.create_timer(0.02, lambda: people.publish(message))
    stage.start(driver="none", people_topic="people", people_type=kind)
    stage.watch.finished()
    timer.cancel()
    assert stage.watch.moments("done")[-1].people == names
    assert stage.watch.belief().events == 0
    assert stage.watch.plans[-1].people == names
    for name in names:
        stage.watch.person = name
        assert stage.watch.knows()["avoids_heat"] > 0.9
        assert stage.watch.belief().events > 2


def test_those_who_were_there_before_the_executor_see_it_all(stage):
    kind = installed("hri_msgs.msg").IdsList
    topic = f"{stage.namespace}/tracked"
    people = stage.node.create_publisher(kind, topic, qos.LATCHED)
    people.publish(kind(ids=[stage.watch.person, "no\tid"]))
    stage.start(driver="none", people_topic=topic)
    stage.watch.finished()
    assert {tuple(it.people) for it in stage.watch.seen.reports} == {(stage.watch.person,)}
    stage.watch.until(lambda: stage.watch.belief().events > 8)


def test_a_study_at_the_keyboard_ends_as_csv(stage, planner, tmp_path, capsys):
    (saved := tmp_path / "saved.plan").write_text(OPTIMAL)
    watch = stage.watch
    screen = tmp_path / "screen"
    stage.start(driver="none", study_plan=str(saved))
    command = NodeCommand("keyboard", ["keyboard", "rescue"], {"person": watch.person})
    words = commands_of([command], stage.namespace)["keyboard"]
    for topic in ("feedback", "belief", "why_not"):
        words += ["-r", f"trust_planner/{topic}:={planner.client.name}/{topic}"]
    answers = {1: ["s 8", "nonsense", "e 2"], 5: ["Y 2", "w room D", "where r u going"]}
    with (
        screen.open("w") as output,
        subprocess.Popen(words, stdin=subprocess.PIPE, stdout=output, text=True) as keyboard,
    ):
        for step in range(1, 10):
            watch.until(lambda step=step: screen.read_text().count("Press Enter to go") == step)
            assert len(watch.moments("started")) <= step
            print(*answers.get(step, []), "", sep="\n", file=keyboard.stdin, flush=True)
        watch.until(lambda: watch.seen.ending == "finished")
    assert keyboard.returncode == 0
    assert len(watch.moments("planned")) == 1
    assert not watch.speech
    assert "I do: I will go to room D" in screen.read_text()
    assert "I am on my way to" in screen.read_text()
    assert CORRECTION in screen.read_text()
    capsys.readouterr()
    export = ["belief", "export", watch.person, "--format", "csv", "--store", str(planner.store)]
    assert main(export) == 0
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    assert [row["action"] for row in rows if row["kind"] == "watched"] == OPTIMAL.splitlines()
    surprise, expected, knows = (row for row in rows if row["kind"] != "watched")
    assert (surprise["step"], surprise["surprise"]) == ("1", "0.8")
    assert (expected["step"], expected["action"]) == ("1", "(move entrance room-d)")
    assert (knows["feature"], knows["answer"]) == ("crosses_short_passages", "yes")


def test_a_plan_without_true_scores_is_named_in_the_log(start_node, stage, tmp_path):
    folder = hard_scenario(tmp_path)
    node = start_node(folder, "--time-limit", 4)
    stage.start(scenario=folder, planner=node.client.name, driver="none")
    stage.watch.until(lambda: stage.watch.plans and stage.watch.moments("started"))
    assert not stage.watch.plans[0].exact
    assert re.search("WARN.*(no scores|are estimates)", stage.log())
