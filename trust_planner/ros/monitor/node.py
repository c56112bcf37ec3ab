"""The monitor node: it scores each observation, and says when a supervisor should take over."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_srvs.srv import Trigger

from trust_planner import msg
from trust_planner.errors import InputError
from trust_planner.policies.load import load_policy
from trust_planner.policies.monitor import UNSCORED, Alert, Monitor
from trust_planner.policies.policy import Policy
from trust_planner.policies.sources.messages import Topic
from trust_planner.policies.sources.recording import LiveTopic
from trust_planner.ros.interfaces import interface
from trust_planner.ros.parameters import parameter, read_parameters
from trust_planner.ros.runtime import NodeRuntime, StoppedError, node_runtime

_OBSERVATIONS = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
"""It fits a reliable publisher and a sensor's alike."""
_UNSET = -1.0


@dataclass(frozen=True)
class MonitorOptions:
    false_alarms: float = parameter(
        _UNSET, "The share of good runs that may have an alarm; -1: a tenth.", (-1, 0.99)
    )
    hold: float = parameter(
        _UNSET, "Seconds that an alarm outlasts its cause; -1: 2, or 0 with shares.", (-1, 86400)
    )
    share: float = parameter(
        _UNSET, "Or the share of the time that is critical; -1: 0.05 for a log.", (-1, 0.99)
    )
    unfamiliar_share: float = parameter(_UNSET, "The same, for unfamiliar.", (-1, 0.99))
    topics: tuple[str, ...] = parameter((), "By default the bag's, or else ~/observation.")
    timeout: float = parameter(0.0, "Seconds of silence that warn; 0: never.", (0, 86400))
    time_limit: float = parameter(60.0, "Seconds for setting the thresholds.", (1, 86400))


def run(path: Path, keys: dict[str, Any], ros_arguments: Sequence[str]) -> None:
    with node_runtime("policy_monitor", ros_arguments) as runtime:

        def stop_if_asked(_: str) -> None:
            if runtime.stop.is_set():
                raise StoppedError

        options = read_parameters(runtime.node, MonitorOptions)
        limits: dict[str, Any] = {"time_limit": options.time_limit, "progress": stop_if_asked}
        policy = load_policy(path, **limits, **keys)
        limits["time_limit"] -= policy.seconds
        names = "false_alarms", "hold", "share", "unfamiliar_share"
        given = {name: getattr(options, name) for name in names if getattr(options, name) >= 0}
        monitor = Monitor(policy, **given, **limits)
        for note in (*policy.notes, *monitor.notes):
            runtime.log.info(note)
        assert isinstance(policy, Policy)  # the monitor has refused any other
        watch = Watch(runtime, monitor, _live_topics(runtime, policy, options), options.timeout)
        watched = ", ".join(str(live.topic) for live in watch.topics)
        runtime.log.info(f"Ready. Watching {watched}.")
        watch.subscribe()
        runtime.stop.wait()


def _live_topics(runtime: NodeRuntime, policy: Policy, options: MonitorOptions) -> list[LiveTopic]:
    """Each is read as the bag's topic in the same place was, even under another name."""
    names = options.topics or policy.keys.get("topics") or ["~/observation"]
    if isinstance(names, str):
        names = [names]
    has_columns = len(names) == len(policy.topic_columns)
    topics = []
    for place, text in enumerate(names):
        name, _, field = text.partition(":")
        topic = Topic(runtime.node.resolve_topic_name(name), field)
        columns = policy.topic_columns[place] if has_columns else None
        topics.append(LiveTopic(topic, runtime.now(), columns, policy.keys.get("joints", ())))
    return topics


class Watch:
    """Each message of the first topic is scored, together with the latest of each other one."""

    def __init__(
        self, runtime: NodeRuntime, monitor: Monitor, topics: list[LiveTopic], timeout: float
    ) -> None:
        self._runtime = runtime
        self._monitor = monitor
        self.topics = topics
        node = runtime.node
        self._timeout = timeout
        self._count = 0
        self._said = ""
        self._publisher = node.create_publisher(msg.PolicyWarning, "~/warning", 100)
        node.create_service(Trigger, "~/reset", self._reset)
        if timeout:
            node.create_timer(timeout / 2, self._warn_of_silence)

    def subscribe(self) -> None:
        """A topic's type is its publisher's, so each is waited for."""
        node = self._runtime.node
        for name in dict.fromkeys(live.topic.name for live in self.topics):
            kind = interface(self._type_of(name), "msg")
            node.create_subscription(kind, name, partial(self._receive, name), _OBSERVATIONS)

    def _type_of(self, name: str) -> str:
        found: list[Any] = []

        def is_published() -> bool:
            found.extend(self._runtime.node.get_publishers_info_by_topic(name))
            return bool(found)

        self._runtime.expect(f"a publisher of {name}", is_published, math.inf)
        return str(found[0].topic_type)

    def _receive(self, name: str, message: Any) -> None:
        try:
            for live in self.topics:
                if live.topic.name == name:
                    live.receive(message, self._runtime.now())
            if name != self.topics[0].topic.name:
                return
            self._count += 1
            if silent := self._silent():
                raise InputError(f"nothing new has come on {silent[0].name}.")
            parts = [live.row() for live in self.topics]
            row = parts[0] if len(parts) == 1 else np.concatenate([part.ravel() for part in parts])
            self._publish(self._monitor.score(row))
        except InputError as error:
            self._publish(UNSCORED, f"Not scored: {error}")

    def _reset(self, _: Any, response: Any) -> Any:
        """A new run begins. The answer says how well the monitor did on its own test."""
        self._monitor.reset()
        response.success = True
        response.message = " ".join(self._monitor.notes)
        return response

    def _silent(self) -> list[Topic]:
        limit = self._runtime.now() - (self._timeout or math.inf)
        return [live.topic for live in self.topics if live.last_heard < limit]

    def _warn_of_silence(self) -> None:
        if silent := self._silent():
            self._publish(UNSCORED, f"Not scored: nothing new has come on {silent[0].name}.")

    def _publish(self, alert: Alert, trouble: str = "") -> None:
        text = trouble or self._words(alert)
        self._publisher.publish(
            msg.PolicyWarning(
                stamp=self._runtime.node.get_clock().now().to_msg(),
                count=self._count,
                warning=alert.warning,
                critical=alert.critical,
                unfamiliar=alert.unfamiliar,
                overdue=alert.overdue,
                criticality=alert.criticality,
                unfamiliarity=alert.unfamiliarity,
                critical_threshold=self._monitor.critical_threshold,
                unfamiliar_threshold=self._monitor.unfamiliar_threshold,
                message=text,
            )
        )
        if text and text != self._said:
            self._runtime.log.warning(text, throttle_duration_sec=1.0)
        self._said = text

    def _words(self, alert: Alert) -> str:
        sentences = []
        if alert.overdue:
            sentences.append("This run has lasted longer than good ones do.")
        elif alert.critical and self._monitor.predicts_failure:
            sentences.append("The robot may be about to fail.")
        elif alert.critical:
            sentences.append("The robot is in a critical state.")
        if alert.unfamiliar:
            sentences.append("The robot is in an unfamiliar state.")
        return " ".join(sentences)
