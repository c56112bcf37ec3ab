"""The executor against a stand-in for Nav2."""

from itertools import count, groupby

import pytest

pytest.importorskip("rclpy", reason="the executor needs ROS 2")

from builtin_interfaces.msg import Time
from patience import DEADLINE
from rclpy.action import ActionServer, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from ros.executor.kit import installed
from ros.executor.nav2_stand_in import Nav2StandIn
from rosgraph_msgs.msg import Clock

from trust_planner.ros.running import in_spinning_thread

ENTRANCE = (1.5, 1.5)
A = (9.9, 1.5)
B = (13.5, 1.5)
C = (6.1, 1.5)
D = (6.1, 4.9)
CORNER = (13.5, 4.9)
ELSEWHERE = (0.0, 0.0)
"""Where the goals of other clients lead."""
DRIVE = {"drive": {"from": "from", "to": "to"}}


def last_words(stage):
    stage.watch.until(lambda: stage.watch.seen.ending)
    assert stage.watch.seen.ending == "gave_up"
    assert not stage.watch.moments("failed")
    return stage.watch.seen.reports[-1].text


def test_a_blocked_move_is_driven_back(stage):
    nav2 = Nav2StandIn(stage, lambda goals: 208 if goals[-2:] == [CORNER, B] else "succeed")
    stage.start(speak=False)
    stage.watch.finished()
    assert nav2.goals == [C, D, CORNER, B, CORNER, D, C, A, B]
    assert {request.pose.header.frame_id for request in nav2.requests} == {"map"}
    assert nav2.requests[1].pose.pose.orientation.z == pytest.approx(0.5**0.5)
    [failure] = stage.watch.moments("failed")
    assert "208" in failure.text


def test_no_progress_is_a_blocked_way_once_the_robot_has_shown_that_it_can_move(stage):
    nav2 = Nav2StandIn(stage, lambda goals: 105 if goals[-2:] == [CORNER, B] else "succeed")
    stage.start(speak=False)
    stage.watch.finished()
    assert nav2.goals == [C, D, CORNER, B, CORNER, B, CORNER, D, C, A, B]
    assert len(stage.watch.moments("failed")) == 1


def test_an_emergency_stop_is_waited_out_and_closes_no_way(stage):
    def outcome(goals):
        """Stopped, the robot reaches only a goal that it stands on, and does not turn there."""
        if len(goals) > 5:
            return "succeed"
        return "stay" if goals[-1] == ENTRANCE else 105

    nav2 = Nav2StandIn(stage, outcome, pose=ENTRANCE)
    stage.start()
    stage.watch.finished()
    assert not stage.watch.moments("failed")
    assert not any("blocked" in sentence for sentence in stage.watch.speech)
    assert "cannot move" in stage.watch.moments("waiting")[0].text
    assert nav2.goals[:5] == [D, C, ENTRANCE, C, ENTRANCE]  # the leg, then point by point


def test_it_says_that_it_cannot_get_past_and_then_that_it_cannot_move(stage):
    def outcome(goals):
        if len(goals) == 1:
            return "hang"
        return "stay" if goals[-1] == ENTRANCE else 105

    def tick():
        clock.publish(Clock(clock=Time(sec=next(seconds))))
        nav2.send_feedback()

    nav2 = Nav2StandIn(stage, outcome, pose=ENTRANCE)
    clock = stage.node.create_publisher(Clock, "/clock", 1)
    seconds = count(1)
    timer = stage.node.create_timer(0.05, tick)
    stage.start({"move": DRIVE | {"time_limit": 86400}}, use_sim_time=True)
    stage.watch.until(lambda: "I cannot get past. Please make room for me." in stage.watch.speech)
    assert not any("cannot move" in sentence for sentence in stage.watch.speech)
    nav2.end_goal(105)
    stage.watch.until(lambda: "whether my emergency stop is pressed." in stage.watch.speech[-1])
    timer.cancel()


def test_a_goal_that_nav2_never_answers_is_sent_again(stage):
    async def never_answer_the_first(_):
        requests.append(Future(executor=stage.node.executor))
        if len(requests) == 1:
            await requests[0]
        return GoalResponse.ACCEPT

    requests = []
    nav2 = Nav2StandIn(stage, on_goal=never_answer_the_first)
    stage.start({"move": DRIVE | {"time_limit": 10 * DEADLINE}}, speak=False)
    stage.watch.finished()
    assert nav2.goals == [C, D, CORNER, B, A]


@pytest.mark.parametrize(
    ("when", "through_poses"), [("driving", False), ("collecting", False), ("collecting", True)]
)
def test_it_stops_when_an_operator_takes_over(stage, when, through_poses):
    first = "hang" if when == "driving" else "succeed"
    nav2 = Nav2StandIn(stage, lambda goals: {1: first, 2: "hang"}.get(len(goals), "succeed"))
    take_over = nav2.client(through_poses)
    collect = stage.held_service("collect")
    stage.start({"collect": collect.motion}, speak=False)
    stage.watch.until(lambda: nav2.goals if when == "driving" else collect.calls)
    take_over()
    stage.watch.until(lambda: len(nav2.goals) == 2)
    collect.release()
    assert "taken over" in last_words(stage)
    assert nav2.goals == [C, ELSEWHERE]


def test_the_docking_servers_own_goals_are_no_takeover(stage):
    nav2 = Nav2StandIn(stage)
    navigate = nav2.client()
    dock_type = installed("nav2_msgs.action").DockRobot

    async def dock(handle):
        goal = await navigate()
        await goal.get_result_async()
        handle.succeed()
        return dock_type.Result(success=True)

    group = ReentrantCallbackGroup()
    ActionServer(stage.node, dock_type, f"{stage.namespace}/dock_robot", dock, callback_group=group)
    collect = {"action": {"name": "dock_robot", "type": "nav2_msgs/action/DockRobot"}}
    stage.start({"collect": collect}, speak=False)
    stage.watch.finished()
    assert nav2.goals.count(ELSEWHERE) == 4


def test_faults_that_pass_fail_no_step(stage):
    codes = [0, 1, 2, 102, 108, 202, 9003]
    nav2 = Nav2StandIn(stage, lambda goals: dict(enumerate(codes, 2)).get(len(goals), "succeed"))
    nav2.is_active = False
    stage.start(speak=False)
    stage.watch.until(lambda: "rejects the goal" in stage.log())
    nav2.is_active = True
    stage.watch.finished()
    assert nav2.goals == [C, *[D] * len(codes), D, CORNER, B, A]
    assert not stage.watch.moments("failed")


def test_one_abort_without_a_code_as_on_humble_closes_no_way(stage):
    nav2 = Nav2StandIn(stage, lambda goals: 0 if len(goals) == 2 else "succeed")
    call = {"name": "navigate_through_poses", "type": "nav2_msgs/action/NavigateThroughPoses"}
    stage.start({"move": {"action": call}}, speak=False)
    stage.watch.finished()
    assert len(nav2.goals) == 5
    assert not stage.watch.moments("failed")


@pytest.mark.parametrize("code", [0, 205])
def test_a_fault_of_the_robot_says_nothing_about_the_corridor(stage, code):
    nav2 = Nav2StandIn(stage, lambda _: code)
    executor = stage.start(speak=False, stay=False, patience=8)
    assert executor.wait(DEADLINE) == 1
    assert f"error code {code}" in last_words(stage)
    assert set(nav2.goals) == {C}


def test_a_goal_that_a_restart_of_nav2_has_lost_is_sent_again(stage):
    nav2 = Nav2StandIn(stage, lambda goals: "hang" if len(goals) == 2 else "succeed")
    stage.start({"move": DRIVE | {"time_limit": 10 * DEADLINE}}, speak=False)
    stage.watch.until(lambda: len(nav2.goals) == 2)
    nav2.restart()
    stage.watch.finished()
    assert nav2.goals == [C, D, D, CORNER, B, A]


@pytest.mark.parametrize("ending", ["arrives", "nav2 restarts"])
def test_after_a_takeover_a_robot_without_tf_drives_back_to_its_place(stage, shift, ending):
    nav2 = Nav2StandIn(stage, lambda goals: "hang" if len(goals) in (1, 2) else "succeed")
    take_over = nav2.client()
    shift.start(DRIVE)
    first = shift.send("(robot-in room-c)")
    stage.watch.until(lambda: nav2.goals)
    in_spinning_thread(stage.node, take_over)
    assert "taken over" in shift.ending(first).result.message
    if ending == "arrives":
        nav2.end_goal()
    else:
        nav2.restart()
    assert shift.ending(shift.send("(robot-in entrance)")).result.success
    # A goal that the restarted server never answers is sent again.
    assert [goal for goal, _ in groupby(nav2.goals)] == [C, ELSEWHERE, ENTRANCE]


def test_a_robot_that_was_moved_while_idle_goes_on_from_the_nearest_place(stage, shift):
    nav2 = Nav2StandIn(stage, pose=ENTRANCE)
    shift.start(DRIVE)
    assert shift.ending(shift.send("(robot-in room-c)")).result.success
    nav2.carry_to(A[0] + 1.2, A[1])
    assert shift.ending(shift.send("(robot-in room-c)")).result.success
    assert nav2.goals == [C, A, C]
    stage.watch.until(lambda: len(stage.watch.moments("done")) == 2)
    assert stage.watch.moments("done")[-1].action == "(move room-a room-c)"


def test_its_own_goal_from_before_a_kill_is_no_takeover(stage, shift):
    nav2 = Nav2StandIn(stage, lambda goals: "succeed" if goals[1:] else "hang")
    executor = shift.start(DRIVE)
    shift.send("(robot-in room-c)", id="one")
    stage.watch.until(lambda: nav2.goals)
    executor.kill()
    executor.wait()
    shift.start(DRIVE)
    stage.watch.until(lambda: shift.statuses()["one"] != "active")
    assert shift.statuses() == {"one": "done"}
    assert nav2.goals == [C, C]
