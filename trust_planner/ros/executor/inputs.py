"""The ways into an executor's inbox: the errand action, and the topics of facts and battery."""

from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.task import Future

from trust_planner import action, msg, srv
from trust_planner.errors import InputError
from trust_planner.execution.battery import BatteryGauge
from trust_planner.execution.inbox import OPEN, Inbox
from trust_planner.execution.memory import subjects_in
from trust_planner.execution.world import Change
from trust_planner.ros import qos
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.interfaces import interface
from trust_planner.scenario.scenario import Scenario


def take_facts(node: Node, inbox: Inbox, options: ExecutorOptions, scenario: Scenario) -> None:
    def post(change: Change, seconds: float = 0.0, is_reading: bool = False) -> str:
        try:
            inbox.post(change, seconds, is_reading)
        except InputError as error:
            node.get_logger().warning(f"Rejected facts: {error}", throttle_duration_sec=1.0)
            return str(error)[:4000]
        return ""

    def facts(message: Any) -> str:
        change = Change(message.add_facts, message.drop_facts, news=message.news)
        return post(change, message.lapses_after)

    def answer(request: Any, response: Any) -> Any:
        response.message = facts(request.facts)
        response.success = not response.message
        return response

    def reading(share: float) -> Change:
        return Change([f"(= {options.battery_term} {share * options.battery_full:.4g})"])

    gauge = BatteryGauge(options.battery_scale)

    def battery(message: Any) -> None:
        try:
            charge = gauge.charge(message.percentage)
        except InputError as error:
            node.get_logger().warning(f"Ignored a reading: {error}", throttle_duration_sec=60.0)
            return
        if charge is not None:
            post(reading(charge), is_reading=True)

    node.create_subscription(msg.Facts, "executor/facts", facts, qos.EVENTS)
    node.create_service(srv.ChangeFacts, "executor/change_facts", answer)
    if options.battery_topic:
        try:
            subjects_in(reading(1), scenario)
        except InputError as error:
            raise InputError(f"battery_term must be a number of the domain: {error}") from None
        kind = interface("sensor_msgs/BatteryState", "msg")
        node.create_subscription(kind, options.battery_topic, battery, qos_profile_sensor_data)


class ErrandServer:
    """Its goals are touched in the spinning thread alone."""

    def __init__(self, node: Node, inbox: Inbox) -> None:
        self._node = node
        self._inbox = inbox
        self._waiting: dict[Future, Any] = {}
        self._list = node.create_publisher(msg.Errands, "executor/errands", qos.LATCHED)
        inbox.on_change = self._announce
        self._announce()
        ActionServer(
            node,
            action.DoErrand,
            "executor/do_errand",
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            cancel_callback=self._cancel,
        )

    def give_feedback(self, progress: Any) -> None:
        def publish() -> None:
            for goal in self._waiting.values():
                if _key(goal) in progress.errands:
                    goal.publish_feedback(action.DoErrand.Feedback(progress=progress))

        self._node.executor.create_task(publish)

    def _announce(self) -> None:
        orders = self._inbox.having(*OPEN, "done", "failed", "cancelled")
        errands = [
            msg.Errand(id=it.id, goal=it.goal, status=it.status, message=it.message)
            for it in orders
        ]
        self._list.publish(msg.Errands(errands=errands))
        self._node.executor.create_task(
            self._wake, {it.id for it in orders if it.status not in OPEN}
        )

    def _wake(self, ended: set[str]) -> None:
        for future in [it for it, goal in self._waiting.items() if _key(goal) in ended]:
            del self._waiting[future]
            future.set_result(None)

    async def _execute(self, goal: Any) -> Any:
        result = action.DoErrand.Result(id=_key(goal))
        try:
            if goal.is_cancel_requested and result.id not in self._inbox.orders:
                raise InputError("The errand is cancelled.")
            self._inbox.add(result.id, goal.request.goal, goal.request.merge)
            if (order := self._inbox.orders[result.id]).status in OPEN:
                self._waiting[ended := Future(executor=self._node.executor)] = goal
                await ended
            result.success = order.status == "done"
            result.message = order.message or f"The errand is {order.status}."
        except InputError as error:
            result.id = ""
            result.message = str(error)[:4000]
        if result.success:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        return result

    def _cancel(self, goal: Any) -> CancelResponse:
        self._inbox.cancel(_key(goal))
        return CancelResponse.ACCEPT


def _key(goal: Any) -> str:
    return str(goal.request.id.strip() or bytes(goal.goal_id.uuid).hex()[-8:])
