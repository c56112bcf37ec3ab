"""Noticing Nav2 goals that nobody here follows: another client's, and strays of our own."""

import threading
import uuid
from functools import partial
from typing import Any

from action_msgs.msg import GoalInfo, GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from unique_identifier_msgs.msg import UUID

from trust_planner.errors import TrustPlannerError
from trust_planner.ros import qos
from trust_planner.ros.restarts import RestartDetector, action_topic
from trust_planner.ros.runtime import NodeRuntime

NAVIGATORS = ("navigate_to_pose", "navigate_through_poses")
"""Nav2's docking server and waypoint follower drive through these too."""
STATUS_LAG_SECONDS = 0.3
"""How long a goal's status may arrive after the result of another goal."""
WIND_DOWN_SECONDS = 2.0
"""How long the Nav2 goal of a server that we called may outlast that server's answer."""
CANCEL_SECONDS = 0.5
"""How often a stray goal of our own is cancelled, until it has ended."""
_PREFIX_BYTES = 6
_UNDER_WAY = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING)


class TakeoverMonitor:
    def __init__(self, runtime: NodeRuntime) -> None:
        self._runtime = runtime
        # Our goals' ids share a prefix, so that one from before a restart is still known as ours.
        name = runtime.node.get_fully_qualified_name()
        self._prefix = uuid.uuid5(uuid.NAMESPACE_URL, name).bytes[:_PREFIX_BYTES]
        self._cancellers: dict[str, Any] = {}
        """By the status topic of each action that is watched, the client of its cancel service."""
        self._followed: set[bytes] = set()
        self._own_goals: dict[str, list[Any]] = {}
        """By status topic, those under way."""
        self._busy_servers: dict[str, RestartDetector] = {}
        """By status topic, the servers that have another client's goal under way."""
        self._has_seen_goal = False
        self._lock = threading.Lock()
        for action in NAVIGATORS:
            self.watch(action)
        runtime.every(CANCEL_SECONDS, self._cancel_strays)

    def watch(self, action: str) -> None:
        node = self._runtime.node
        topic = action_topic(node, action, "status")
        if topic not in self._cancellers:
            cancel_service = f"{topic.removesuffix('status')}cancel_goal"
            self._cancellers[topic] = node.create_client(CancelGoal, cancel_service)
            on_status = partial(self._on_status, topic)
            node.create_subscription(GoalStatusArray, topic, on_status, qos.HISTORY)

    def new_goal_id(self) -> UUID:
        goal_id = self._prefix + uuid.uuid4().bytes[_PREFIX_BYTES:]
        with self._lock:
            self._followed.add(goal_id)
        return UUID(uuid=list(goal_id))

    def disown_goals(self) -> None:
        """Any that turns out to run after all is cancelled, as one from before a restart is."""
        with self._lock:
            self._followed.clear()

    @property
    def is_taken_over(self) -> bool:
        return self._has_seen_goal

    def check(self, seconds: float = 0.0) -> None:
        """Raise if another client has sent a goal since `reset`, or does within these seconds."""
        if self._runtime.until(lambda: self._has_seen_goal, seconds):
            raise TrustPlannerError("somebody else has taken over, with another Nav2 goal.")

    def reset(self) -> bool:
        """Disregard the goals of other clients that have ended. Return whether there were any."""
        self._runtime.until(lambda: not self._is_busy(), WIND_DOWN_SECONDS)
        with self._lock:
            has_seen_goal = self._has_seen_goal
            self._has_seen_goal = self._is_busy()
        return has_seen_goal

    def _is_busy(self) -> bool:
        """A restarted server says nothing of the goals that it has lost."""
        servers = list(self._busy_servers.values())
        return any(not server.has_restarted_or_gone() for server in servers)

    def _is_ours(self, goal_info: Any) -> bool:
        return bytes(goal_info.goal_id.uuid).startswith(self._prefix)

    def _cancel_strays(self) -> None:
        with self._lock:
            for topic, goals in self._own_goals.items():
                canceller = self._cancellers[topic]
                strays = [goal for goal in goals if bytes(goal.goal_id.uuid) not in self._followed]
                for goal in strays if canceller.service_is_ready() else ():
                    request = CancelGoal.Request(goal_info=GoalInfo(goal_id=goal.goal_id))
                    canceller.remove_pending_request(canceller.call_async(request))

    def _on_status(self, topic: str, message: Any) -> None:
        under_way = [goal for goal in message.status_list if goal.status in _UNDER_WAY]
        with self._lock:
            self._own_goals[topic] = [
                goal.goal_info for goal in under_way if self._is_ours(goal.goal_info)
            ]
            if len(self._own_goals[topic]) == len(under_way):
                self._busy_servers.pop(topic, None)
            else:
                self._busy_servers[topic] = RestartDetector(self._runtime.node, topic)
                self._has_seen_goal = True
