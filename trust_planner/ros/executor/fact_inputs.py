"""The topic, the service and the battery by which facts reach the executor."""

from typing import Any

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from trust_planner import msg, srv
from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.execution.battery import BatteryGauge
from trust_planner.execution.journal.facts import FactQueue
from trust_planner.execution.situation import subjects_in
from trust_planner.ros import qos
from trust_planner.ros.error_codes import MAX_MESSAGE_LENGTH, code_of
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.interfaces import interface
from trust_planner.scenario.scenario import Scenario
from trust_planner.world.world import WorldChange, fact_change


class FactInputs:
    def __init__(
        self, node: Node, facts: FactQueue, options: ExecutorOptions, scenario: Scenario
    ) -> None:
        self._log = node.get_logger()
        self._facts = facts
        self._options = options
        self._gauge = BatteryGauge(options.battery_scale)
        node.create_subscription(msg.Facts, "executor/facts", self._on_facts, qos.EVENTS)
        node.create_service(srv.ChangeFacts, "executor/change_facts", self._change_facts)
        if not options.battery_topic:
            return
        try:
            subjects_in(self._battery_change(1.0), scenario)
        except InputError as error:
            raise InputError(f"battery_term must be a number of the domain: {error}") from None
        battery_state = interface("sensor_msgs/BatteryState", "msg")
        node.create_subscription(
            battery_state, options.battery_topic, self._on_battery, qos_profile_sensor_data
        )

    def _on_facts(self, message: Any) -> None:
        try:
            self._facts.post_unconfirmed(
                _change_in(message), message.lapses_after, message.unloaded
            )
        except InputError as error:
            self._log.warning(f"Rejected facts: {error}", throttle_duration_sec=1.0)

    def _change_facts(self, request: Any, response: Any) -> Any:
        try:
            facts = request.facts
            self._facts.post(_change_in(facts), facts.lapses_after, facts.unloaded)
            response.success = True
        except TrustPlannerError as error:
            response.message = str(error)[:MAX_MESSAGE_LENGTH]
            response.error_code = code_of(error)
        return response

    def _on_battery(self, message: Any) -> None:
        try:
            charge = self._gauge.charge(message.percentage)
            if charge is not None:
                self._facts.post_reading(self._battery_change(charge))
        except InputError as error:
            self._log.warning(f"Ignored a reading: {error}", throttle_duration_sec=60.0)

    def _battery_change(self, charge: float) -> WorldChange:
        value = charge * self._options.battery_full
        return WorldChange(add_facts=(f"(= {self._options.battery_term} {value:.4g})",))


def _change_in(message: Any) -> WorldChange:
    return fact_change(message.add_facts, message.drop_facts, message.news)
