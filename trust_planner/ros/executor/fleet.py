"""The topic on which the executors that use one node share what they find and what they say."""

from collections.abc import Sequence
from typing import Any

from trust_planner import msg
from trust_planner.errors import TrustPlannerError
from trust_planner.execution.journal.findings import Finding, Findings
from trust_planner.execution.logbook import Logbook
from trust_planner.execution.sharing import SharedFacts
from trust_planner.people.messages import MAX_WATCHERS
from trust_planner.ros import qos
from trust_planner.ros.runtime import NodeRuntime
from trust_planner.scenario.features import MAX_FEATURES

REPEAT_SECONDS = 5.0
"""Each robot sends all that it knows this often, which makes up for any time out of reach."""
GREETING_SECONDS = 3.0
"""How long a robot that starts waits to hear from those that are there."""
_CHECK_SECONDS = 0.25


class FleetLink:
    """Nothing is latched: the time until a lapse would go stale, and people's ids would stay."""

    def __init__(
        self, runtime: NodeRuntime, logbook: Logbook, planner: str, fleet: str, shared: SharedFacts
    ) -> None:
        self._robot = str(runtime.node.get_namespace())
        self.findings = Findings(logbook.journal, logbook.base, self._robot, shared)
        self._runtime = runtime
        self._fleet = fleet
        self._journal = logbook.journal
        self._audience = logbook.audience
        self._heard_from: set[str] = set()
        self._listeners = 0
        node = runtime.node
        self._publisher = node.create_publisher(msg.FleetUpdate, f"{planner}/fleet", qos.REQUESTS)
        node.create_subscription(msg.FleetUpdate, f"{planner}/fleet", self._on_update, qos.REQUESTS)
        self.findings.on_found = self._send_findings
        logbook.on_told = self._send_told
        runtime.every(REPEAT_SECONDS, self._send_findings)
        runtime.every(_CHECK_SECONDS, self._greet_newcomers)

    def wait_for_others(self) -> None:
        """So that a robot does not set off for a door that the others know to be shut."""
        node = self._runtime.node

        def has_heard_all() -> bool:
            others: int = node.count_publishers(self._publisher.topic_name) - 1
            return len(self._heard_from) >= others

        self._runtime.until(has_heard_all, GREETING_SECONDS)

    def _send_told(self, features: Sequence[str], people: Sequence[str]) -> None:
        self._send(told=list(features), people=list(people))

    def _greet_newcomers(self) -> None:
        listeners = self._publisher.get_subscription_count()
        if listeners > self._listeners:
            self._send_findings()
        self._listeners = listeners

    def _send_findings(self) -> None:
        now = self._journal.now()
        self._send(findings=[_message(finding, now) for finding in self.findings.current()])

    def _send(self, **fields: Any) -> None:
        self._publisher.publish(msg.FleetUpdate(fleet=self._fleet, robot=self._robot, **fields))

    def _on_update(self, update: Any) -> None:
        if update.robot == self._robot:
            return
        if update.fleet == self._fleet:
            self._audience.heard(update.told[:MAX_FEATURES], update.people[:MAX_WATCHERS])
            self._merge(update)
        if not update.told and update.robot not in self._heard_from:
            self._heard_from.add(update.robot)
            self._send_findings()  # it has found us, so it can hear us by now

    def _merge(self, update: Any) -> None:
        now = self._journal.now()
        refusals: Sequence[TrustPlannerError]
        try:
            refusals = self.findings.merge([_finding(one, now) for one in update.findings])
        except TrustPlannerError as error:  # as on a full disk; they will come again
            refusals = [error]
        if refusals:
            text = f"Ignored facts from {update.robot!r}: {refusals[0]}"
            self._runtime.log.warning(text, throttle_duration_sec=60.0)


def _message(finding: Finding, now: float) -> Any:
    fields = finding._asdict()
    due = fields.pop("due")
    return msg.Finding(lapses_in=due - now if due else 0.0, **fields)


def _finding(message: Any, now: float) -> Finding:
    fields = {name: getattr(message, name) for name in Finding._fields if name != "due"}
    return Finding(due=now + message.lapses_in if message.lapses_in else 0.0, **fields)
