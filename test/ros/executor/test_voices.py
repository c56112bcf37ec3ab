"""The synthesisers that work by name. Their servers are stand-ins."""

import threading
from contextlib import ExitStack

import pytest

pytest.importorskip("rclpy", reason="the executor needs ROS 2")

from rclpy.action import ActionServer
from rclpy.node import Node
from ros.executor.kit import installed

from trust_planner import InputError
from trust_planner.language.language import Language
from trust_planner.ros.executor.options import PlanningOptions
from trust_planner.ros.executor.voice import Voice
from trust_planner.ros.network import LOCAL
from trust_planner.ros.running import ros_context, spinning
from trust_planner.ros.runtime import NodeRuntime

TEXT = "Ik keer om."


@pytest.fixture(scope="module")
def runtime():
    with ros_context() as context:
        node = Node("speaker", namespace="/robot", context=context)
        with spinning(node):
            yield NodeRuntime(node, threading.Event(), LOCAL, ExitStack())


def speak(runtime, voice, kind, spoil):
    """Say a sentence twice, and let the second go wrong. Return its goal."""

    def execute(handle):
        goals.append(handle.request)
        result = kind.Result()
        if len(goals) == 2:
            spoil(handle, result)
        if handle.is_active:
            handle.succeed()
        return result

    goals = []
    ActionServer(runtime.node, kind, voice, execute)
    speaker = Voice(runtime, PlanningOptions(voice=voice), Language("nl"))
    speaker.wait_until_ready()
    assert [speaker.say(TEXT), speaker.say(TEXT)] == [True, False]
    return goals[0]


def test_a_skill_whose_outcome_is_nested(runtime):
    def spoil(_, result):
        result.result.error_code = 125

    goal = speak(runtime, "/skill/say", installed("communication_skills.action").Say, spoil)
    assert goal.input == TEXT
    assert goal.meta.priority > 0


def test_the_tts_engine_is_told_the_language(runtime):
    def spoil(_, result):
        result.error_msg = "There is no such voice."

    goal = speak(runtime, "/robot/tts_engine/tts", installed("tts_msgs.action").TTS, spoil)
    assert (goal.input, goal.locale) == (TEXT, "nl_NL")


def test_sound_play(runtime):
    kind = installed("sound_play.action").SoundRequest
    request = speak(runtime, "sound_play", kind, lambda handle, _: handle.abort()).sound_request
    assert (request.sound, request.command, request.volume, request.arg) == (-3, 1, 1.0, TEXT)


def test_another_name_is_refused_with_the_known_ones(runtime):
    with pytest.raises(InputError, match="There are /skill/say"):
        Voice(runtime, PlanningOptions(voice="espeak"), Language())
