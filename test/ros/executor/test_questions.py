"""Asking a robot at work: by the service, the command line and recognised speech."""

import json

import pytest

pytest.importorskip("rclpy", reason="the executor needs ROS 2")

from patience import DEADLINE
from ros.demo.trials import RESCUE
from ros.executor.kit import installed

import trust_planner as tp
from trust_planner.people.store import Store
from trust_planner.ros import qos
from trust_planner.ros.asking import QuestionClient

FAILURE = {
    "drop_facts": ["(corridor {from} {to})", "(corridor {to} {from})"],
    "news": "The door between {from} and {to} is shut.",
}


def test_a_shift_with_a_failure_a_cancel_and_a_restart(stage, shift, planner):
    hri = installed("hri_msgs.msg")
    watch = stage.watch
    voices = stage.node.create_publisher(
        hri.IdsList, f"{stage.namespace}/voices/tracked", qos.LATCHED
    )
    voices.publish(hri.IdsList(ids=["v1"]))
    speech = stage.node.create_publisher(hri.LiveSpeech, f"{stage.namespace}/voices/v1/speech", 10)
    move = shift.move.motion | {"on_failure": FAILURE}
    shift.move.hold()
    executor = shift.start(move, speech_topic="voices/tracked")
    client = QuestionClient(stage.node, f"{stage.namespace}/executor/ask")
    watch.until(client.is_ready)
    assert client.ask("what are you doing").answer == "I have no errand at the moment."

    first = shift.send("(saved c)", id="c")
    queued = shift.send("(saved b)", id="b")
    watch.until(lambda: shift.move.calls)
    assert "on my way to room C, to collect valuable C" in client.ask("where r u going").answer
    assert client.ask("When will you collect valuable B?").answer == (
        "The errand for valuable B is waiting. I do my errands in turn, and that one is next. "
        "I cannot say when, as I do not know how long my steps take."
    )
    assert "valuable" not in client.ask("where r u going", visitor=True).answer.replace(
        "a valuable", ""
    )
    what_if = client.ask("What if room C is shut?")
    assert (what_if.kind, what_if.about, what_if.yes) == ("what_if", ("room-c",), False)
    assert len(shift.move.calls) == 1

    queued.cancel_goal_async()
    shift.ending(queued)
    assert "was cancelled" in client.ask("Why didn't you collect valuable B?").answer
    shift.move.release(success=False)
    assert shift.ending(first).result.success

    def kept():
        with Store(planner.store, read_only=True) as store, store.reading():
            return store.questions.commonest(tp.load_scenario(RESCUE).domain_name, 9)

    # Spoken questions are answered aloud, and what asks nothing is let pass.
    watch.until(speech.get_subscription_count)
    for words in ("nice weather today", "did you enjoy it"):
        speech.publish(hri.LiveSpeech(final=words))
    watch.until(lambda: any("“enjoy”" in text for text in watch.speech))
    assert not any("weather" in text for text in watch.speech)

    watch.until(kept)
    executor.kill()
    executor.wait(DEADLINE)
    shift.start(move)
    answer = json.loads(shift.command("ask", "Did you collect valuable C?", "--json").stdout)
    assert (answer["kind"], answer["about"], answer["yes"]) == ("did", ["c"], True)
    trouble = client.ask("Did anything go wrong?")
    assert trouble.yes
    assert "The door between the entrance and room C is shut." in trouble.answer
    assert "so that I could collect valuable C" in client.ask("Why did you go to room C?").answer

    assert [(each.text, each.times) for each in kept()] == [("did you enjoy it", 1)]

    # An answer that tells a feature moves the asker's belief.
    shift.move.hold()
    shift.send("(robot-in entrance)", id="home")
    watch.until(lambda: client.ask("Are you busy?").answer.startswith("Yes. I am on my way"))
    told = client.ask("Why this way?", "zoe").features
    assert told
    watch.until(lambda: planner.client.get_belief(person="zoe").belief.events == 2 * len(told))
    shift.move.release()
