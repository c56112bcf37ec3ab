"""Following PlanSys2's executor, through the feedback and the results of `execute_plan`.

Its topics will not do. They do not say which plan a message is about, nor when a plan has ended.
"""

import threading
import time
from collections import Counter, deque
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from action_msgs.msg import GoalStatus, GoalStatusArray
from cachetools import LRUCache
from rclpy.task import Future
from unique_identifier_msgs.msg import UUID

from trust_planner.execution.narrator import StepStatus
from trust_planner.ros import qos
from trust_planner.ros.interfaces import interface
from trust_planner.ros.restarts import RestartDetector, action_topic
from trust_planner.ros.runtime import NodeRuntime

# The statuses of ActionExecutionInfo, and the results of PlanSys2 3's ExecutePlan.
NOT_EXECUTED, EXECUTING, FAILED, SUCCEEDED, CANCELLED = range(1, 6)
SUCCESS, FAILURE, PREEMPT = range(1, 4)
TICKS_UNTIL_FINAL = 3
"""A step shows as SUCCEEDED once its performer has finished. Its `at end` conditions are checked
in that tick or the next, and a plan that fails them has no third."""
REMEMBERED_RUNS = 64
POLL_SECONDS = 0.25
RESEND_SECONDS = 2.0
_STATUSES = {NOT_EXECUTED: StepStatus.WAITING, EXECUTING: StepStatus.RUNNING}
_ENDED = (GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_CANCELED, GoalStatus.STATUS_ABORTED)


class RunEnd(NamedTuple):
    cause: str
    """Empty if the plan has succeeded."""
    has_failed: bool = False


@dataclass
class PlanRun:
    """One goal of `execute_plan`. Its steps are in the order of their planned start."""

    id: str
    actions: list[str]
    statuses: dict[int, StepStatus] = field(default_factory=dict)
    ending: RunEnd | None = None
    ticks_succeeded: Counter[int] = field(default_factory=Counter)

    def tick(self, infos: list[Any]) -> None:
        statuses = {}
        for index, info in enumerate(_steps(infos)):
            if info.status == SUCCEEDED:
                self.ticks_succeeded[index] += 1
                is_final = self.ticks_succeeded[index] >= TICKS_UNTIL_FINAL
                statuses[index] = StepStatus.DONE if is_final else StepStatus.ENDING
            else:
                statuses[index] = _STATUSES.get(info.status, StepStatus.ENDING)
        self.statuses = statuses

    def end(self, goal_status: int, result: Any) -> None:
        """The goal's own status is SUCCEEDED also where the plan has failed."""
        if hasattr(result, "success"):  # before PlanSys2 3
            outcome = SUCCESS if result.success else FAILURE
        else:
            outcome = result.result
        reported = [info.status for info in _steps(result.action_execution_status)]
        if goal_status == GoalStatus.STATUS_CANCELED:
            ending = RunEnd("it was cancelled.")
        elif outcome == PREEMPT:
            ending = RunEnd("PlanSys2 has begun another.")
        elif outcome == SUCCESS:
            ending = RunEnd("")
        elif FAILED in reported:
            ending = RunEnd("a step has failed, or no performer took it.", has_failed=True)
        else:
            ending = RunEnd(
                "a condition no longer holds. PlanSys2's log names it.", has_failed=True
            )
        self._settle(reported, has_broken_condition=ending.has_failed and FAILED not in reported)
        self.ending = ending

    def _settle(self, reported: list[int], has_broken_condition: bool) -> None:
        """After a broken condition, a step that had only just finished may be the one."""
        statuses = dict(self.statuses)
        is_in_doubt = any(
            status == SUCCEEDED and statuses.get(index) is not StepStatus.DONE
            for index, status in enumerate(reported)
        )
        is_one_cut_short = has_broken_condition and reported.count(CANCELLED) == 1
        for index, status in enumerate(reported):
            if status == SUCCEEDED and not has_broken_condition:
                statuses[index] = StepStatus.DONE
            elif status == FAILED or (status == CANCELLED and is_one_cut_short and not is_in_doubt):
                statuses[index] = StepStatus.FAILED
        self.statuses = statuses


class RunTracker:
    """The spinning thread keeps each run up to date, and the main thread takes them in turn."""

    def __init__(self, runtime: NodeRuntime) -> None:
        node = runtime.node
        self.runs: deque[PlanRun] = deque()
        """Oldest first. The main thread removes each once it has dealt with its ending."""
        self._node = node
        self._known: LRUCache[str, PlanRun] = LRUCache(REMEMBERED_RUNS)
        """Also those that have ended, whose last feedback may come after their result."""
        self._requests: dict[str, _ResultRequest] = {}
        self._ended_goals: set[str] = set()
        self._lock = threading.Lock()
        types = interface("plansys2_msgs/ExecutePlan", "action").Impl
        self._results = node.create_client(
            types.GetResultService, "execute_plan/_action/get_result"
        )
        self._feedback_topic = action_topic(node, "execute_plan", "feedback")
        node.create_subscription(
            types.FeedbackMessage, self._feedback_topic, self._on_feedback, 100
        )
        status_topic = action_topic(node, "execute_plan", "status")
        node.create_subscription(GoalStatusArray, status_topic, self._on_status, qos.LATCHED)
        runtime.every(POLL_SECONDS, self._ask_for_results)

    def follow(self, run_id: str, actions: list[str]) -> PlanRun:
        """Call it after a restart, for a run that may have ended meanwhile."""
        with self._lock:
            if run_id not in self._known:
                run = PlanRun(run_id, actions)
                self._known[run_id] = run
                server = RestartDetector(self._node, self._feedback_topic)
                self._requests[run_id] = _ResultRequest(run, server)
                self.runs.append(run)
            return self._known[run_id]

    def _on_feedback(self, message: Any) -> None:
        infos = message.feedback.action_execution_status
        actions = [info.action_full_name.rpartition(":")[0] for info in _steps(infos)]
        run = self.follow(bytes(message.goal_id.uuid).hex(), actions)
        if not run.ending:
            run.tick(infos)

    def _on_status(self, message: Any) -> None:
        self._ended_goals = {
            bytes(goal.goal_info.goal_id.uuid).hex()
            for goal in message.status_list
            if goal.status in _ENDED
        }
        self._ask_for_results()

    def _ask_for_results(self) -> None:
        """An answer comes when its goal ends. It is asked for again if that one was lost."""
        for request in list(self._requests.values()):
            run = request.run
            may_be_over = run.id in self._ended_goals or not run.statuses
            is_overdue = may_be_over and time.monotonic() > request.resend_at
            if request.server.has_restarted_or_gone():
                self._lose(run)
            elif (is_overdue or not request.resend_at) and self._results.service_is_ready():
                request.resend_at = time.monotonic() + RESEND_SECONDS
                goal_id = UUID(uuid=list(bytes.fromhex(run.id)))
                response = self._results.call_async(self._results.srv_type.Request(goal_id=goal_id))
                response.add_done_callback(partial(self._on_result, run))

    def _on_result(self, run: PlanRun, future: Future) -> None:
        response = future.result()
        if response.status == GoalStatus.STATUS_UNKNOWN:
            self._lose(run)
        elif self._requests.pop(run.id, None):
            run.end(response.status, response.result)

    def _lose(self, run: PlanRun) -> None:
        if self._requests.pop(run.id, None):
            run.ending = RunEnd("PlanSys2's executor has restarted or gone.")


@dataclass
class _ResultRequest:
    run: PlanRun
    server: RestartDetector
    resend_at: float = 0.0
    """0 until it is first sent."""


def _steps(infos: list[Any]) -> list[Any]:
    """Each is named `(action):start`, with the start in milliseconds. `:0` stands for no step."""
    steps = [info for info in infos if not info.action_full_name.startswith(":")]
    return sorted(steps, key=lambda info: int(info.action_full_name.rpartition(":")[2]))
