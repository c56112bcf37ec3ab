"""What the executor says, and to whom."""

import pytest

pytest.importorskip("rclpy", reason="the executor needs ROS 2")

from patience import DEADLINE
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration
from rclpy.task import Future
from ros.demo.trials import RESCUE
from ros.executor.kit import serve_action
from std_msgs.msg import String
from trust_planner.action import FindPlan
from trust_planner.srv import ForgetPerson

from trust_planner import load_scenario
from trust_planner.ros import qos
from trust_planner.ros.running import resolve
from trust_planner.simulation.person import SimulatedPerson
from trust_planner.simulation.sight import WorldView

HEAT = "Long corridors beside a fire overheat me."
NEWS = "The door between room C and room A is shut."
FAILURE = {
    "drop_facts": ["(corridor {from} {to})", "(corridor {to} {from})"],
    "news": "The door between {from} and {to} is shut.",
}
GO = {"name": "go", "type": "trust_planner/FindPlan", "fields": {"goal": "{from} {to}"}}


def test_three_people_come_and_go_over_several_errands_with_a_door_shut_unseen(stage):
    """Nobody sees the door shut. Then each simulated person sees the robot go round it."""
    ana, ben, cleo = (f"{stage.watch.person}-{name}" for name in ("ana", "ben", "cleo"))
    # Who is there from the time that the robot sets off for this place, in this errand.
    comings = {
        (0, "room-d"): [],
        (1, "room-c"): [ben],
        (3, "room-c"): [cleo],
        (5, "room-c"): [ana],
        (7, "room-c"): [ana, ben, cleo],
    }
    there = stage.node.create_publisher(String, f"{stage.namespace}/there", qos.LATCHED)
    there.publish(String(data=ana))

    def drive(goal):
        errand = sum(bool(it.goal) for it in stage.watch.moments("planned"))
        if (people := comings.pop((errand, goal.goal.split()[1]), None)) is not None:
            there.publish(String(data=",".join(people)))
            assert there.wait_for_all_acked(Duration(seconds=DEADLINE))
        return "abort" if set(goal.goal.split()) == {"room-c", "room-a"} else "succeed"

    serve_action(stage, FindPlan, "go", drive)
    stage.start(
        {"move": {"action": GO, "on_failure": FAILURE}},
        goals=["(robot-in room-c)", "(robot-in room-a)"] * 4,
        people_topic="there",
        people_type="std_msgs/msg/String",
    )
    stage.watch.finished()
    assert not comings
    [failure] = stage.watch.moments("failed")
    said = stage.watch.moments("said")
    assert failure.people == []
    assert all(it.people for it in said)
    assert stage.watch.speech == [it.text for it in said]
    for name in (ana, ben, cleo):
        heard = [feature for it in said if name in it.people for feature in it.told]
        assert len(heard) == len(set(heard))
        assert any(NEWS in it.text for it in said if name in it.people)
        # The detour surprises a twin who misses that one sentence, and not the person.
        person, twin = (SimulatedPerson(WorldView(load_scenario(RESCUE)), name) for _ in range(2))
        surprises = []
        for moment in stage.watch.seen.reports:
            reaction = person.watch(moment)
            assert not (reaction and reaction.feedback)
            if failure.news_name not in moment.told:
                surprises.append(twin.watch(moment))
        assert any(it and it.feedback for it in surprises)


def test_it_says_at_once_why_it_turns_back_or_gives_up(stage):
    serve_action(stage, FindPlan, "go", lambda it: "abort" if "room-a" in it.goal else "succeed")
    stage.start({"move": {"action": GO, "on_failure": {"drop_facts": FAILURE["drop_facts"]}}})
    stage.watch.until(lambda: stage.watch.seen.ending == "gave_up")
    reports = stage.watch.seen.reports
    after_failures = [reports[n + 1].text for n, it in enumerate(reports) if it.kind == "failed"]
    assert after_failures == ["I tried to go to room A that way, and could not."] * 2
    said = [it.text for it in stage.watch.moments("said")]
    assert "I see no way to finish this errand." in said
    assert said[-1].endswith("and could not. I need help from a member of staff.")
    assert sum("I tried" in text for text in said[:-1]) == 2  # a witness is not told again


def test_under_another_strategy_it_plans_again_on_what_it_has_said(stage):
    stage.start(driver="none", strategy="active")
    stage.watch.finished()
    assert "After those words" in stage.watch.moments("planned")[1].text
    assert all(it.told for it in stage.watch.moments("said"))
    assert sum(HEAT in text for text in stage.watch.speech) == 1


@pytest.mark.parametrize("is_said", [True, False])
def test_a_step_waits_for_its_sentence(stage, is_said):
    """Any service with a text stands in for a synthesiser."""

    async def say(request, response):
        sentences.append(request.person)
        response.success = await ended
        return response

    sentences = []
    ended = Future(executor=stage.node.executor)
    group = ReentrantCallbackGroup()
    stage.node.create_service(ForgetPerson, f"{stage.namespace}/say", say, callback_group=group)
    call = {"name": "say", "type": "trust_planner/ForgetPerson", "fields": {"person": "{text}"}}
    stage.start({"move": {"wait": 0}}, speech={"service": call})
    stage.watch.until(lambda: sentences)
    assert HEAT in sentences[0]
    answered_at = stage.node.get_clock().now().nanoseconds
    resolve(ended, is_said, stage.node.executor)
    stage.watch.finished()
    assert stage.watch.moments("started")[0].stamp > answered_at
    assert bool(stage.watch.moments("said")) == is_said


def test_a_visitor_who_is_recognised_keeps_what_they_have_heard(stage):
    ana, ben = (f"{stage.watch.person}-{name}" for name in ("ana", "ben"))
    persons = f"{stage.namespace}/humans/persons"
    tracked = stage.node.create_publisher(String, f"{persons}/tracked", qos.LATCHED)
    alias = stage.node.create_publisher(String, f"{persons}/anonymous_person_1/alias", qos.LATCHED)
    tracked.publish(String(data=f"{ana},anonymous_person_1"))

    def drive(_):
        """The robot has spoken before its first step."""
        alias.publish(String(data=ben))
        assert alias.wait_for_all_acked(Duration(seconds=DEADLINE))
        return "succeed"

    serve_action(stage, FindPlan, "go", drive)
    stage.start(
        {"move": {"action": GO}},
        people_topic="humans/persons/tracked",
        people_type="std_msgs/msg/String",
    )
    stage.watch.finished()
    assert HEAT in stage.watch.speech[0]
    assert all(list(it.people) in ([], [ana]) for it in stage.watch.seen.reports)
    stage.watch.person = ben
    stage.watch.until(lambda: stage.watch.knows()["avoids_heat"] > 0.9)
