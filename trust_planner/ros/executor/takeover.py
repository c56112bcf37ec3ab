"""Noticing that another client drives the robot through Nav2."""

import threading
import uuid
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus, GoalStatusArray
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
_PREFIX_BYTES = 6
_UNDER_WAY = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING)


class TakeoverMonitor:
    def __init__(self, runtime: NodeRuntime) -> None:
        self._runtime = runtime
        # Our goals' ids share a prefix, so that one from before a restart is still known as ours.
        name = runtime.node.get_fully_qualified_name()
        self._prefix = uuid.uuid5(uuid.NAMESPACE_URL, name).bytes[:_PREFIX_BYTES]
        self._watched: set[str] = set()
        self._busy_servers: dict[str, RestartDetector] = {}
        """By status topic, the servers that have another client's goal under way."""
        self._has_seen_goal = False
        self._lock = threading.Lock()
        for action in NAVIGATORS:
            self.watch(action)

    def watch(self, action: str) -> None:
        node = self._runtime.node
        topic = action_topic(node, action, "status")
        if topic not in self._watched:
            self._watched.add(topic)
            on_status = partial(self._on_status, topic)
            node.create_subscription(GoalStatusArray, topic, on_status, qos.HISTORY)

    def new_goal_id(self) -> UUID:
        return UUID(uuid=list(self._prefix + uuid.uuid4().bytes[_PREFIX_BYTES:]))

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

    def _on_status(self, topic: str, message: Any) -> None:
        under_way = [goal for goal in message.status_list if goal.status in _UNDER_WAY]
        goal_ids = [bytes(goal.goal_info.goal_id.uuid) for goal in under_way]
        with self._lock:
            if all(goal_id.startswith(self._prefix) for goal_id in goal_ids):
                self._busy_servers.pop(topic, None)
            else:
                self._busy_servers[topic] = RestartDetector(self._runtime.node, topic)
                self._has_seen_goal = True
