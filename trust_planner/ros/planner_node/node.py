"""The trust_planner node: its lifecycle, parameters and diagnostics."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.parameter import Parameter

from trust_planner.deadline import Deadline
from trust_planner.errors import CancelledError, InactiveError, InputError, TrustPlannerError
from trust_planner.ros.network import limit_reach
from trust_planner.ros.planner_node import parameters
from trust_planner.ros.planner_node.announcer import Announcer
from trust_planner.ros.planner_node.diagnostics import Diagnostics
from trust_planner.ros.planner_node.handlers import Handlers
from trust_planner.ros.running import ros_context, spinning, stop_on_signals
from trust_planner.ros.waiting import wait_for
from trust_planner.service.service import Service

SUCCESS = TransitionCallbackReturn.SUCCESS
FAILURE = TransitionCallbackReturn.FAILURE


class TrustPlannerNode(LifecycleNode):  # type: ignore[misc]
    """Its services appear once it is configured, so a client that finds them finds it ready."""

    def __init__(self, overrides: Mapping[str, Any] | None = None, **options: Any) -> None:
        given = [Parameter(name, value=value) for name, value in (overrides or {}).items()]
        super().__init__("trust_planner", parameter_overrides=given, **options)
        self.options = parameters.declare(self)
        self.startup = Deadline()
        self.failure: TrustPlannerError | None = None
        """Why the last `configure` failed."""
        self._planning: Service | None = None
        self._handlers: Handlers | None = None
        self._active = False
        self._diagnostics = Diagnostics(self.get_fully_qualified_name())
        self._announcer = Announcer(self, self._diagnostics)
        self._health = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        # On the steady clock, so that it reports while simulated time stands still.
        self.create_timer(1.0, self._report, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self.add_on_set_parameters_callback(self._take_parameters)
        for service in self.services:
            if service.srv_type is ChangeState:
                service.callback = _refusing_impossible_transitions(service.callback)

    @property
    def waiting_requests(self) -> int:
        return self._handlers.waiting if self._handlers else 0

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        try:
            self._planning = self._started_service()
        except TrustPlannerError as error:
            self.failure = error
            if self.executor:  # else the caller reports it
                self.get_logger().error(str(error))
            return FAILURE
        self._handlers = self._handlers or Handlers(
            self, self._active_service, self._announcer, self._diagnostics
        )
        return SUCCESS

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        self._active = True
        scenarios = ", ".join(self.options.scenario_files.paths) or "none"
        policies = ", ".join(self.options.policy_files.paths) or "none"
        self.get_logger().info(
            f"Ready. Scenarios: {scenarios}. Policies: {policies}. Store: {self.options.store}"
        )
        return SUCCESS

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        self._active = False
        if self._planning:
            self._planning.cancel_all("the node was deactivated.")
        return SUCCESS

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        self.stop_service()
        return SUCCESS

    on_shutdown = on_cleanup
    on_error = on_cleanup

    def stop_service(self) -> None:
        """Fail the requests under way, store the messages that have come, and end the workers."""
        self._active = False
        service = self._planning
        self._planning = None
        if service:
            service.close()

    def shut_down(self) -> None:
        """Leave the active state first, by which clients tell why their requests fail."""
        # The service is kept from the transition, where rclpy would swallow its errors.
        service = self._planning
        self._planning = None
        with suppress(RuntimeError):  # a client has shut the node down already
            self.trigger_shutdown()
        self._planning = service
        self.stop_service()

    def destroy_node(self) -> None:
        self.stop_service()
        if self._handlers:
            self._handlers.close()
        super().destroy_node()

    def _started_service(self) -> Service:
        names = self.options.scenario_files.paths
        self.get_logger().info("Starting. The first start compiles code, for up to a minute.")
        service = Service(self.options, self._announcer, self.startup)
        broken = service.problems()
        self._diagnostics.broken_scenarios = broken
        if broken and len(broken) == len(names) and not self.options.policies:
            service.close()
            raise InputError("\n".join(broken.values()))
        for name, cause in broken.items():
            self.get_logger().error(f"Requests for '{name}' fail until this is mended: {cause}")
        return service

    def _active_service(self) -> Service:
        if not (self._active and self._planning):
            raise InactiveError("the node is not active. Activate it with `ros2 lifecycle set`.")
        return self._planning

    def _take_parameters(self, given: list[Parameter]) -> SetParametersResult:
        """Checks and takes them in one, since Humble has no callback for afterwards."""
        try:
            self.options = parameters.updated(self.options, given, self._planning is not None)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        if self._planning:
            self._planning.options = self.options
        return SetParametersResult(successful=True)

    def _report(self) -> None:
        service = self._planning
        broken = self._diagnostics.broken_scenarios
        for name in [name for name in broken if service and not service.may_be_broken(name)]:
            del broken[name]
        report = DiagnosticArray(
            status=[self._diagnostics.status(service, self._active, self.waiting_requests)]
        )
        report.header.stamp = self.get_clock().now().to_msg()
        self._health.publish(report)


def serve(overrides: Mapping[str, Any], ros_arguments: Sequence[str] = ()) -> None:
    """Run the node until SIGINT or SIGTERM."""
    reach = limit_reach("trust_planner", ros_arguments)
    with ros_context(ros_arguments) as context:
        node = TrustPlannerNode(overrides, context=context)
        reach.announce(node)
        with stop_on_signals(lambda: setattr(node.startup, "cancelled", "stopped")) as stop:
            if node.options.autostart and not _activated(node):
                return
            with spinning(node):
                stop.wait()
                node.shut_down()
                wait_for(lambda: not node.waiting_requests, seconds=1.0)


def _activated(node: TrustPlannerNode) -> bool:
    if node.trigger_configure() == SUCCESS:
        return bool(node.trigger_activate() == SUCCESS)
    node.destroy_node()
    if isinstance(node.failure, CancelledError):
        return False
    raise node.failure or TrustPlannerError("the node could not be configured.")


def _refusing_impossible_transitions(callback: Callable[[Any, Any], Any]) -> Any:
    """rclpy raises on one, and leaves its client without an answer."""

    def change_state(request: Any, response: Any) -> Any:
        try:
            return callback(request, response)
        except RuntimeError:
            return response

    return change_state
