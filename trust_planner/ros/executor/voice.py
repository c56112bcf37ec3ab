"""Saying a sentence: on the topic `speech`, and through a synthesiser if there is one."""

import threading
from typing import Any

from std_msgs.msg import String

from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.execution.mapping import Call, Motion, filled
from trust_planner.execution.mapping_file import SPEECH_TIME_LIMIT
from trust_planner.execution.roles import StepFailedError
from trust_planner.language.language import Language
from trust_planner.ros.executor.calls import caller_of
from trust_planner.ros.executor.options import PlanningOptions
from trust_planner.ros.interfaces import with_fields
from trust_planner.ros.runtime import NodeRuntime

DISCOVERY_SECONDS = 2.0
_NORMAL_PRIORITY = 128
"""A skill rejects a goal whose priority is no higher than that of what it is doing."""
_SYNTHESISERS: dict[str, tuple[str, dict[str, Any]]] = {
    "skill/say": (
        "communication_skills/action/Say",
        {"input": "{text}", "meta": {"priority": _NORMAL_PRIORITY}},
    ),
    "tts_engine/tts": ("tts_msgs/action/TTS", {"input": "{text}", "locale": "{locale}"}),
    "sound_play": (
        "sound_play/action/SoundRequest",
        # These numbers are its constants SAY and PLAY_ONCE.
        {"sound_request": {"sound": -3, "command": 1, "volume": 1.0, "arg": "{text}"}},
    ),
}


def synthesiser(action: str, language: Language) -> Motion:
    """By its action's name, which may lie in any namespace."""
    for name, (type_name, fields) in _SYNTHESISERS.items():
        if f"/{action}".endswith(f"/{name}"):
            fields = filled(fields, {"locale": language.phrase("locale")})
            call = Call("action", action, type_name, fields, f"voice:={action}")
            return Motion(call, ("text",), SPEECH_TIME_LIMIT)
    raise InputError(
        f"unknown voice '{action}'. There are /skill/say, /tts_engine/tts and sound_play. "
        "For another, give the mapping a `speech` key."
    )


class Voice:
    def __init__(
        self,
        runtime: NodeRuntime,
        options: PlanningOptions,
        language: Language,
        mapped: Motion | None = None,
    ) -> None:
        """`mapped` is the mapping's own synthesiser, which the parameter `voice` overrides."""
        self._runtime = runtime
        self._options = options
        self._speaking = threading.Lock()
        """Answers come from other threads, and a synthesiser would cut one sentence off."""
        self._topic = runtime.node.create_publisher(String, "speech", 100)
        chosen = synthesiser(options.voice.strip(), language) if options.voice else mapped
        self._call = chosen.does if chosen and isinstance(chosen.does, Call) else None
        self._time_limit = chosen.time_limit if chosen else 0.0
        self._caller = caller_of(runtime, self._call) if self._call and options.speak else None

    def wait_until_ready(self) -> None:
        """Or the first sentence would reach nobody."""
        if caller := self._caller:
            self._runtime.expect(caller.description, caller.is_ready, self._options.patience)
        elif self._options.speak:
            self._runtime.until(self._topic.get_subscription_count, DISCOVERY_SECONDS)

    def say(self, text: str) -> bool:
        """Return once it is said, where a synthesiser tells that; False if it was not."""
        if not self._options.speak:
            return False
        with self._speaking:
            return self._say(text)

    def _say(self, text: str) -> bool:
        self._topic.publish(String(data=text))
        if not (self._caller and self._call):
            return True
        request = with_fields(
            self._caller.request_type(), filled(self._call.fields, {"text": text})
        )
        try:
            if not self._caller.is_ready():
                raise StepFailedError(f"{self._caller.description} is not there.")
            _check_outcome(self._caller.call(request, self._time_limit))
        except TrustPlannerError as error:  # an errand is worth more than its words
            self._runtime.log.warning(f"A sentence counts as not said: {error}")
            return False
        return True


def _check_outcome(result: Any) -> None:
    """A synthesiser may let a goal succeed and report an error. A skill nests that in `result`."""
    nested = getattr(result, "result", None)
    if code := getattr(nested, "error_code", 0):
        raise StepFailedError(f"error code {code}. {getattr(nested, 'error_msg', '')}".strip())
    if getattr(result, "error_msg", ""):
        raise StepFailedError(result.error_msg)
