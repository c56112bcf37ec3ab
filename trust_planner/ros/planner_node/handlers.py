"""The node's services, action and subscriptions: each converts, calls the service, and answers."""

import time
import traceback
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.subscription import Subscription
from visualization_msgs.msg import MarkerArray

from trust_planner import action, msg, srv
from trust_planner.deadline import Deadline
from trust_planner.errors import CancelledError, TrustPlannerError
from trust_planner.ros import qos
from trust_planner.ros.conversions import world_from
from trust_planner.ros.error_codes import MAX_MESSAGE_LENGTH, code_of
from trust_planner.ros.planner_node import conversions
from trust_planner.ros.planner_node.announcer import Announcer
from trust_planner.ros.planner_node.clock import EventClock, delay_of
from trust_planner.ros.planner_node.diagnostics import Diagnostics
from trust_planner.ros.planner_node.markers import to_markers
from trust_planner.ros.request_threads import RequestThreads
from trust_planner.ros.running import result_of
from trust_planner.service.requests import Planned
from trust_planner.service.service import Service
from trust_planner.world.world import World

Handler = Callable[[Any, Any], Awaitable[None]]
RESULT_SECONDS = 60


class Handlers:
    def __init__(
        self,
        node: Node,
        active_service: Callable[[], Service],
        announcer: Announcer,
        diagnostics: Diagnostics,
    ) -> None:
        self._node = node
        self._service = active_service
        self._announcer = announcer
        self._diagnostics = diagnostics
        self._clock = EventClock(node.get_clock())
        self._searches = RequestThreads(node)
        self._lookups = RequestThreads(node)
        self._askers = RequestThreads(node)
        self._goals: dict[bytes, Deadline] = {}
        self._markers = node.create_publisher(MarkerArray, "~/critical_states", qos.LATCHED)
        self._subscribe(msg.ObservedAction, "~/observed_action", conversions.observation)
        self._subscribe(msg.HumanFeedback, "~/feedback", conversions.feedback)
        group = ReentrantCallbackGroup()
        ActionServer(
            node,
            action.FindPlan,
            "~/plan",
            self._execute,
            callback_group=group,
            cancel_callback=self._cancel,
            result_timeout=RESULT_SECONDS,
        )
        for kind, name, handler in (
            (srv.GetBelief, "~/get_belief", self._get_belief),
            (srv.ForgetPerson, "~/forget_person", self._forget_person),
            (srv.GetForgotten, "~/get_forgotten", self._get_forgotten),
            (srv.RecordEvents, "~/record_events", self._record_events),
            (srv.ExplainPolicy, "~/explain_policy", self._explain),
            (srv.FindFoil, "~/find_foil", self._find_foil),
            (srv.WhyNot, "~/why_not", self._why_not),
            (srv.PlanActiveExplicable, "~/plan_active_explicable", self._plan),
        ):
            # Clients poll get_forgotten, which would drown the figures of all other requests.
            callback = self._answering(handler, is_counted=kind is not srv.GetForgotten)
            node.create_service(
                kind, name, callback, qos_profile=qos.REQUESTS, callback_group=group
            )

    @property
    def waiting(self) -> int:
        return self._searches.waiting + self._lookups.waiting + self._askers.waiting

    def close(self) -> None:
        self._searches.close()
        self._lookups.close()
        self._askers.close()

    def _subscribe(self, kind: type, topic: str, convert: Callable[[Any, int], Any]) -> None:
        def receive(message: Any, info: Any) -> None:
            self._diagnostics.message()
            try:
                stamp, now = self._clock.read(message.stamp)
                self._service().submit(
                    convert(message, stamp), now, delay_of(info) if info else 0.0
                )
            except TrustPlannerError as error:
                self._announcer.refused(str(error))

        has_info = hasattr(Subscription, "CallbackType")  # Humble passes the message alone
        callback = receive if has_info else partial(receive, info=None)
        self._node.create_subscription(kind, topic, callback, qos.EVENTS)

    def _answering(
        self, handler: Handler, is_counted: bool = True
    ) -> Callable[[Any, Any], Awaitable[Any]]:
        """Whatever a handler raises becomes `success: false`, a message and a code."""

        async def answer(request: Any, response: Any) -> Any:
            began = time.monotonic()
            try:
                await handler(request, response)
                response.success = True
            except TrustPlannerError as error:
                response.message = str(error)[:MAX_MESSAGE_LENGTH]
                response.error_code = code_of(error)
            except Exception as error:
                self._announcer.failed(traceback.format_exc())
                response.message = f"the node failed: {error!r}. Please report this."
                response.error_code = msg.ErrorCode.FAILED
            if is_counted:
                self._diagnostics.request(time.monotonic() - began, response.success)
            return response

        return answer

    async def _plan(self, request: Any, response: Any) -> None:
        service = self._service()
        asked = conversions.plan_request(request)
        deadline = service.deadline(request.time_limit)
        planned = await self._searches.run(service.plan, asked, deadline)
        _fill(response, planned, deadline)

    async def _record_events(self, request: Any, response: Any) -> None:
        service = self._service()
        asked = conversions.record_request(request, lambda stamp: self._clock.read(stamp)[0])
        if asked.questions:
            asked.check()
            await self._lookups.run(service.keep_questions, asked.scenario, asked.questions)
            if not (asked.events or asked.world):
                return
        if asked.world and not asked.events:
            asked.check()
            await self._lookups.run(service.announce_world, asked.scenario, asked.world)
            return
        changes = await result_of(service.record(asked, self._clock.now()), self._node)
        response.beliefs = [conversions.belief_message(change, self._now()) for change in changes]

    async def _explain(self, request: Any, response: Any) -> None:
        service = self._service()
        asked = conversions.explain_request(request)
        deadline = service.deadline(request.time_limit)
        explanation = await self._searches.run(service.explain, asked, deadline)
        now = self._now()
        response.message = explanation.message
        response.returns = list(explanation.returns)
        conversions.fill_verdict(response, explanation)
        response.critical_states = [
            conversions.critical_state_message(example, now) for example in explanation
        ]
        self._markers.publish(to_markers(explanation, now))

    async def _why_not(self, request: Any, response: Any) -> None:
        service = self._service()
        deadline = service.deadline(request.time_limit)
        answer = await self._askers.run(
            service.why_not, request.plan_id, request.about, request.person, deadline
        )
        conversions.fill_answer(response, answer)

    async def _find_foil(self, request: Any, response: Any) -> None:
        service = self._service()
        world = world_from(request.world) or World(frozenset())
        deadline = service.deadline(request.time_limit)
        foil = await self._askers.run(
            service.find_foil, request.scenario, world, request.change, deadline
        )
        response.foil = foil.to_text()

    async def _get_belief(self, request: Any, response: Any) -> None:
        service = self._service()
        read = partial(service.belief_so_far, plan_id=request.plan_id, wait=not request.no_wait)
        change, response.pending = await self._lookups.run(
            read, request.person, request.scenario, service.deadline()
        )
        response.belief = conversions.belief_message(change, self._now())
        response.message = "" if change.events else "No event is held, so this is the prior."

    async def _forget_person(self, request: Any, response: Any) -> None:
        count = await self._lookups.run(self._service().forget, request.person)
        response.message = f"Erased {count} events and plans." if count else "Nothing was held."

    async def _get_forgotten(self, request: Any, response: Any) -> None:
        service = self._service()
        response.forgotten, response.latest = await self._lookups.run(
            service.forgotten_since, request.people, request.since, service.deadline()
        )

    def _now(self) -> Any:
        return self._node.get_clock().now().to_msg()

    async def _execute(self, goal: Any) -> Any:
        key = bytes(goal.goal_id.uuid)

        async def search(request: Any, result: Any) -> None:
            service = self._service()
            asked = conversions.plan_request(request)
            deadline = service.deadline(request.time_limit)
            if goal.is_cancel_requested:
                raise CancelledError("the goal was cancelled.")

            def report(planned: Planned) -> None:
                result.plan = conversions.plan_message(planned, deadline.seconds)
                goal.publish_feedback(action.FindPlan.Feedback(best=result.plan))

            self._goals[key] = deadline
            try:
                planned = await self._searches.run(service.plan, asked, deadline, report)
            finally:
                del self._goals[key]
            _fill(result, planned, deadline)

        result = await self._answering(search)(goal.request, action.FindPlan.Result())
        if result.success:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            result.plan = msg.Plan()
            goal.abort()
        return result

    def _cancel(self, goal: Any) -> CancelResponse:
        if deadline := self._goals.get(bytes(goal.goal_id.uuid)):
            deadline.cancelled = "the goal was cancelled."
        return CancelResponse.ACCEPT


def _fill(response: Any, planned: Planned, deadline: Deadline) -> None:
    response.plan = conversions.plan_message(planned, deadline.seconds)
    response.message = " ".join(filter(None, [planned.plan.message, planned.note]))
