"""The service by which anyone asks the robot, and the topic of recognised speech."""

import threading
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.exceptions import InvalidTopicNameException
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import String

from trust_planner import srv
from trust_planner.errors import CancelledError, InputError, TrustPlannerError
from trust_planner.execution.mapping import Mapping
from trust_planner.execution.questions import QuestionDesk
from trust_planner.execution.rules import strategy_of
from trust_planner.questions.ask import ANSWER_SECONDS
from trust_planner.ros import qos
from trust_planner.ros.asking import fill_answer
from trust_planner.ros.error_codes import MAX_MESSAGE_LENGTH, code_of
from trust_planner.ros.executor.assembly import Assembly
from trust_planner.ros.executor.options import PlanningOptions
from trust_planner.ros.executor.watchers import subscribe_to_list
from trust_planner.ros.interfaces import interface
from trust_planner.ros.request_threads import RequestThreads
from trust_planner.ros.runtime import NodeRuntime, StoppedError
from trust_planner.service.options import MAX_TIME_LIMIT

MAX_OVERHEARD = 4
"""Utterances that are being answered at once. Whatever is said beyond that is let pass."""
MAX_VOICES = 64
_OWN_SENTENCES = 8
_LEAST_ECHO_WORDS = 4


class QuestionServer:
    """Each question has a thread, and its search runs in a worker of the planner's node."""

    def __init__(
        self,
        runtime: NodeRuntime,
        options: PlanningOptions,
        parts: Assembly,
        voice: Callable[[str], bool],
        mapping: Mapping | None = None,
    ) -> None:
        self.desk = QuestionDesk(
            logbook=parts.logbook,
            find_foil=parts.planner.find_foil,
            voice=voice,
            strategy=strategy_of(options.strategy, options.speak),
            mapping=mapping,
            wake_word=options.wake_word.strip(),
        )
        self._runtime = runtime
        self._threads = runtime.resources.enter_context(closing(RequestThreads(runtime.node)))
        runtime.node.create_service(
            srv.Ask,
            "executor/ask",
            self._ask,
            qos_profile=qos.REQUESTS,
            callback_group=ReentrantCallbackGroup(),
        )
        if options.speech_topic:
            _Listener(runtime, options, self.desk)

    async def _ask(self, request: Any, response: Any) -> Any:
        try:
            if not 0 <= request.time_limit <= MAX_TIME_LIMIT:
                raise InputError(f"time_limit must be 0 to {MAX_TIME_LIMIT:g} s.")
            seconds = request.time_limit or ANSWER_SECONDS
            asker = (request.person, request.visitor, request.conversation)
            fill_answer(
                response, await self._threads.run(self.desk.ask, request.question, *asker, seconds)
            )
            return response
        except StoppedError:
            failure: TrustPlannerError = CancelledError("the executor is shutting down.")
        except TrustPlannerError as error:
            failure = error
        except Exception as error:
            self._runtime.log.error(traceback.format_exc())
            failure = TrustPlannerError(
                f"the executor failed: {type(error).__name__}. Please report this."
            )
        response.message = str(failure)[:MAX_MESSAGE_LENGTH]
        response.error_code = code_of(failure)
        return response


class _Listener:
    """A topic named `tracked` is REP 155's list of voices, each with a topic `speech` beside it."""

    def __init__(self, runtime: NodeRuntime, options: PlanningOptions, desk: QuestionDesk) -> None:
        self._runtime = runtime
        self._desk = desk
        self._type = interface(options.speech_type, "msg")
        if self._type is not String and not hasattr(self._type(), "final"):
            raise InputError("speech_type must be std_msgs/msg/String, or have a field `final`.")
        self._threads = runtime.resources.enter_context(ThreadPoolExecutor(MAX_OVERHEARD))
        self._room = threading.Semaphore(MAX_OVERHEARD)
        self._voices: dict[str, Any] = {}
        self._own: deque[str] = deque(maxlen=_OWN_SENTENCES)
        node = runtime.node
        topic = node.resolve_topic_name(options.speech_topic)
        if topic == node.resolve_topic_name("speech"):
            raise InputError(
                "speech_topic is for what people say, and `speech` is the robot's own."
            )
        node.create_subscription(String, "speech", self._on_own_speech, _OWN_SENTENCES)
        self._namespace, _, name = topic.rpartition("/")
        if name == "tracked":
            subscribe_to_list(
                node, interface("hri_msgs/msg/IdsList", "msg"), topic, self._on_voices
            )
        else:
            self._subscribe(topic)

    def _subscribe(self, topic: str) -> Any:
        node = self._runtime.node
        return node.create_subscription(self._type, topic, self._on_speech, qos_profile_sensor_data)

    def _on_voices(self, message: Any) -> None:
        """Someone's last words may come after their voice has left the list, so the latest stay."""
        for voice in message.ids[:MAX_VOICES]:
            with suppress(InvalidTopicNameException):
                known = self._voices.pop(voice, None)
                self._voices[voice] = known or self._subscribe(f"{self._namespace}/{voice}/speech")
        for voice in list(self._voices)[:-MAX_VOICES]:
            self._runtime.node.destroy_subscription(self._voices.pop(voice))

    def _on_own_speech(self, message: Any) -> None:
        self._own.append(_bare(message.data))

    def _on_speech(self, message: Any) -> None:
        words = message.data if isinstance(message, String) else message.final
        bare = _bare(words)
        # A microphone hears the robot too, which would else answer its own "Which do you mean?".
        is_echo = len(bare.split()) >= _LEAST_ECHO_WORDS and any(bare in own for own in self._own)
        if bare and not is_echo and self._room.acquire(blocking=False):
            self._threads.submit(self._answer, words)

    def _answer(self, words: str) -> None:
        try:
            self._desk.overhear(words)
        except StoppedError:
            pass
        except TrustPlannerError as error:
            self._runtime.log.warning(f"A spoken question is not answered: {error}")
        except Exception:
            self._runtime.log.error(traceback.format_exc())
        finally:
            self._room.release()


def _bare(text: str) -> str:
    return " ".join("".join(c if c.isalnum() else " " for c in text.casefold()).split())
