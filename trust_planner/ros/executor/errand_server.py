"""The action by which others give the executor errands, and the topic that lists them."""

from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from trust_planner import action, msg
from trust_planner.errors import CancelledError, InputError, TrustPlannerError
from trust_planner.execution.errand_request import ErrandRequest
from trust_planner.execution.journal.errands import OPEN, ErrandRecord
from trust_planner.execution.journal.file import JournalError
from trust_planner.execution.logbook import Logbook
from trust_planner.execution.queue_answers import why_not_first
from trust_planner.ros import qos
from trust_planner.ros.conversions import object_from
from trust_planner.ros.error_codes import MAX_MESSAGE_LENGTH, code_of
from trust_planner.ros.running import resolve
from trust_planner.ros.runtime import NodeRuntime
from trust_planner.scenario.privacy import view_for

REFRESH_SECONDS = 20.0
"""How often the list is sent again while an answer in it tells the time until a lapse."""
_CODES = {"done": msg.ErrorCode.NONE, "cancelled": msg.ErrorCode.CANCELLED}


class ErrandServer:
    """Its goals are touched in the spinning thread alone."""

    def __init__(self, runtime: NodeRuntime, logbook: Logbook, places: frozenset[str]) -> None:
        node = runtime.node
        self._node = node
        self._logbook = logbook
        self._places = places
        self._errands = logbook.errands
        self._goals: dict[Future, Any] = {}
        """Those that wait for their errand to end, by the future that wakes them."""
        self._list = node.create_publisher(msg.Errands, "executor/errands", qos.LATCHED)
        self._errands.on_change = self._announce
        self._announce()
        runtime.every(REFRESH_SECONDS, self._refresh)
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
            for goal in self._goals.values():
                if _errand_id(goal) in progress.errands:
                    goal.publish_feedback(action.DoErrand.Feedback(progress=progress))

        self._node.executor.create_task(publish)

    def _refresh(self) -> None:
        if any(errand.lapse_due for errand in self._errands.unfinished()):
            self._announce()

    def _announce(self) -> None:
        journal = self._logbook.journal
        view = view_for(self._logbook.scenario, False, self._places)
        with journal.lock:  # or an older list could be latched after a newer one
            listed = self._errands.listed()
            messages = [
                msg.Errand(
                    id=errand.id,
                    goal=errand.goal,
                    priority=errand.priority,
                    status=errand.status,
                    waits_for=errand.waits_for,
                    message=errand.message,
                    answer=why_not_first(errand, listed, view, journal.now()),
                )
                for errand in listed
            ]
            self._list.publish(msg.Errands(errands=messages))
        self._node.executor.create_task(self._wake_ended)

    def _wake_ended(self) -> None:
        for future, goal in list(self._goals.items()):
            errand = self._errands.get(_errand_id(goal))
            if errand and errand.status not in OPEN:
                del self._goals[future]
                resolve(future, errand, self._node.executor)

    async def _execute(self, goal: Any) -> Any:
        try:
            errand = await self._ending(goal)
            result = action.DoErrand.Result(
                id=errand.id,
                success=errand.status == "done",
                message=errand.message or f"The errand is {errand.status}.",
                error_code=_CODES.get(errand.status, msg.ErrorCode.FAILED),
            )
        except TrustPlannerError as error:
            message = str(error)[:MAX_MESSAGE_LENGTH]
            result = action.DoErrand.Result(message=message, error_code=code_of(error))
        if result.success:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        return result

    async def _ending(self, goal: Any) -> ErrandRecord:
        errand_id = _errand_id(goal)
        if goal.is_cancel_requested and not self._errands.get(errand_id):
            raise CancelledError("The errand is cancelled.")
        self._errands.add(
            errand_id, _request_in(goal.request), goal.request.merge, goal.request.priority
        )
        ended = Future(executor=self._node.executor)
        self._goals[ended] = goal
        self._wake_ended()
        errand: ErrandRecord = await ended
        return errand

    def _cancel(self, goal: Any) -> CancelResponse:
        try:
            self._errands.cancel(_errand_id(goal))
        except JournalError as error:
            self._node.get_logger().error(f"A cancel is refused, because {error}")
            return CancelResponse.REJECT
        return CancelResponse.ACCEPT


def _request_in(goal: Any) -> ErrandRequest:
    arguments = {}
    for text in goal.arguments:
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"write an argument as item=oxygen, and not as {text[:70]!r}.")
        arguments[name] = value
    return ErrandRequest(
        goal=goal.goal,
        objects=tuple(map(object_from, goal.objects)),
        add_facts=tuple(goal.add_facts),
        drop_facts=tuple(goal.drop_facts),
        kind=goal.kind,
        arguments=arguments,
    )


def _errand_id(goal: Any) -> str:
    """Ids are kept for ever, so one that the executor makes is too long to come twice."""
    return str(goal.request.id.strip() or bytes(goal.goal_id.uuid).hex()[-16:])
