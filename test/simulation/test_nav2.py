"""The executor against an action server that answers as Nav2 does."""

import time

import pytest

pytest.importorskip("rclpy", reason="the executor needs ROS 2")

from rclpy.action import ActionClient
from simulation.executor_kit import installed, serve_action
from simulation.trials import DEADLINE

A = (9.9, 1.5)
B = (13.5, 1.5)
C = (6.1, 1.5)
D = (6.1, 4.9)
CORNER = (13.5, 4.9)


def serve(stage, outcome, **options):
    """`outcome(places)` is given the places of all goals so far. Returns that list."""
    places = []
    kind = installed("nav2_msgs.action").NavigateToPose

    def answer(goal):
        places.append((goal.pose.pose.position.x, goal.pose.pose.position.y))
        return outcome(places)

    stage.goals, _ = serve_action(stage, kind, "navigate_to_pose", answer, **options)
    return places


def last_words(stage):
    stage.watch.until(lambda: stage.watch.seen.ending)
    assert stage.watch.seen.ending == "gave_up"
    assert not stage.watch.moments("failed")
    return stage.watch.seen.reports[-1].text


def test_a_blocked_move_is_driven_back(stage):
    places = serve(stage, lambda places: 208 if places[-2:] == [CORNER, B] else "succeed")
    stage.start(speak=False)
    stage.watch.finished()
    assert places == [C, D, CORNER, B, CORNER, D, C, A, B]
    assert {goal.pose.header.frame_id for goal in stage.goals} == {"map"}
    assert stage.goals[1].pose.pose.orientation.z == pytest.approx(0.5**0.5)
    [failure] = stage.watch.moments("failed")
    assert "208" in failure.text


@pytest.mark.parametrize("when", ["driving", "collecting"])
def test_it_stops_when_an_operator_takes_over(stage, when):
    kind = installed("nav2_msgs.action").NavigateToPose
    operator = ActionClient(stage.node, kind, f"{stage.namespace}/navigate_to_pose")
    first = "hang" if when == "driving" else "succeed"
    places = serve(stage, lambda places: {1: first, 2: "hang"}.get(len(places), "succeed"))
    stage.start({"collect": {"wait": 3}}, speak=False)
    stage.watch.until(lambda: places and (when == "driving" or stage.watch.moments("done")))
    operator.send_goal_async(kind.Goal())
    assert "taken over" in last_words(stage)
    assert places == [C, (0, 0)]


def test_it_waits_until_nav2_is_active_and_a_tf_fault_has_passed(stage):
    asked = []

    def accepts():
        asked.append(time.monotonic())
        return len(asked) > 2

    places = serve(stage, lambda it: {2: 102, 3: 202}.get(len(it), "succeed"), accepts=accepts)
    stage.start(speak=False)
    stage.watch.finished()
    assert places == [C, D, D, D, CORNER, B, A]
    assert asked[1] - asked[0] > 0.9
    assert not stage.watch.moments("failed")


@pytest.mark.parametrize("code", [0, 102, 205])
def test_a_fault_of_the_robot_says_nothing_about_the_corridor(stage, code):
    places = serve(stage, lambda _: code)
    executor = stage.start(speak=False, stay=False, patience=8)
    assert executor.wait(DEADLINE) == 1
    assert f"error code {code}" in last_words(stage)
    assert set(places) == {C}
