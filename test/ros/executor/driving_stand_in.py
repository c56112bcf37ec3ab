"""A stand-in for Nav2 that plans on the map and drives the simulated base, many times as fast.

As Nav2 1.3 does, it knows an obstacle only once it is near, then plans round it however far that
leads, and runs one navigator at a time.
"""

import math
from dataclasses import dataclass

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from ros.executor.kit import installed
from scipy import ndimage
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra

from trust_planner.execution.geometry import Point, Pose2D, Segment, bearing
from trust_planner.ros.interfaces import pose_of, set_pose
from trust_planner.ros.running import in_spinning_thread, resolve

CELL = 0.1
"""Metres: of its grid, and of each move."""
TICK = 0.02
CLEARANCE = 0.25
SENSOR_RANGE = 2.5
TICKS_FOR_A_RECOVERY = 5
RECOVERIES = 6
NO_PROGRESS = 105
NO_VALID_PATH = 208


@dataclass
class _Navigation:
    handle: object
    kind: type
    poses: list
    ended: Future
    path: list | None = None
    """The points still to drive; empty if there is no way, and None before it has planned."""
    failed_ticks: int = 0


class DrivingStandIn:
    def __init__(self, node, namespace, base):
        self.may_pass = lambda: True
        """A real robot is slow beside its executor, and a test may hold this one back to match."""
        self._node = node
        self._namespace = namespace
        self._base = base
        self._actions = installed("nav2_msgs.action")
        self._is_active = True
        self._current = None
        self._seen = []
        self._paths = node.create_publisher(Path, f"{namespace}/plan", 1)
        self._servers = self._serve()
        self._timer = node.create_timer(TICK, self._tick)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._timer.cancel()

    def restart(self):
        def replace_servers():
            self._current = None
            for server in self._servers:
                server.destroy()
            self._servers = self._serve()

        in_spinning_thread(self._node, replace_servers)

    def pause(self):
        self._is_active = False
        in_spinning_thread(self._node, lambda: self._end("abort"))

    def resume(self):
        self._is_active = True

    def _serve(self):
        kinds = {
            "navigate_to_pose": self._actions.NavigateToPose,
            "navigate_through_poses": self._actions.NavigateThroughPoses,
        }
        return [
            ActionServer(
                self._node,
                kind,
                f"{self._namespace}/{name}",
                self._executor_of(kind),
                goal_callback=self._on_goal,
                cancel_callback=lambda _: CancelResponse.ACCEPT,
                callback_group=ReentrantCallbackGroup(),
            )
            for name, kind in kinds.items()
        ]

    def _on_goal(self, _):
        return GoalResponse.ACCEPT if self._is_active else GoalResponse.REJECT

    def _executor_of(self, kind):
        async def execute(handle):
            verb, code = "abort", 0
            if self._current is None or self._current.kind is kind:
                self._end("abort")
                request = handle.request
                stamped = request.poses if hasattr(request, "poses") else [request.pose]
                poses = [pose_of(one.pose) for one in stamped]
                self._current = _Navigation(handle, kind, poses, Future())
                verb, code = await self._current.ended
            getattr(handle, verb)()
            result = kind.Result()
            if hasattr(result, "error_code"):
                result.error_code = code
            return result

        return execute

    def _end(self, verb, code=0):
        if self._current:
            resolve(self._current.ended, (verb, code), self._node.executor)
        self._current = None

    def _tick(self):
        navigation = self._current
        if navigation is None:
            return
        if navigation.handle.is_cancel_requested:
            self._end("canceled")
        elif not self._base.is_localised:
            self._end("abort")
        else:
            self._look_around(navigation)
            self._drive(navigation)

    def _look_around(self, navigation):
        pose = self._base.pose
        seen = [
            box
            for box in self._base.obstacles
            if box in self._seen or box.distance(pose.x, pose.y) < SENSOR_RANGE
        ]
        is_carried_off = navigation.path and navigation.path[0].distance(pose) > 3 * CELL
        if seen != self._seen or navigation.path is None or is_carried_off:
            self._seen = seen
            navigation.path = self._plan(navigation.poses)
            self._publish(navigation.path)

    def _drive(self, navigation):
        base = self._base
        if base.is_stopped or not navigation.path:
            navigation.failed_ticks += 1
        elif len(navigation.path) == 1:
            base.pose = navigation.poses[-1]
            self._end("succeed")
            return
        elif len(navigation.poses) == 1 or self.may_pass():
            point = navigation.path.pop(0)
            base.pose = Pose2D(point.x, point.y, bearing(base.pose, point))
        recoveries = navigation.failed_ticks // TICKS_FOR_A_RECOVERY
        feedback = navigation.kind.Feedback(distance_remaining=CELL * len(navigation.path))
        if hasattr(feedback, "number_of_recoveries"):
            feedback.number_of_recoveries = recoveries
        navigation.handle.publish_feedback(feedback)
        if recoveries > RECOVERIES:
            self._end("abort", NO_PROGRESS if navigation.path else NO_VALID_PATH)

    def _plan(self, poses):
        grid = self._base.grid
        rows, columns = (round(count * grid.resolution / CELL) for count in grid.cells.shape)
        y, x = np.mgrid[:rows, :columns] * CELL + np.reshape([grid.y, grid.x], (2, 1, 1))
        solid = self._base.is_solid(x, y, self._seen)
        is_free = ndimage.distance_transform_edt(~solid) * CELL > CLEARANCE

        def cell_of(point):
            return round((point.y - grid.y) / CELL), round((point.x - grid.x) / CELL)

        path = [Point(self._base.pose.x, self._base.pose.y)]
        for pose in poses:
            line = Segment(path[-1], Point(pose.x, pose.y))
            straight = [*map(line.at, np.arange(0, line.length, CELL)), line.end]
            if all(is_free[cell_of(point)] for point in straight):
                path += straight
                continue
            is_free[cell_of(line.start)] = True
            cells = _shortest_way(is_free, cell_of(line.start), cell_of(line.end))
            if not cells:
                return []
            path += [Point(x.flat[cell], y.flat[cell]) for cell in cells]
        return path

    def _publish(self, points):
        path = Path(poses=[PoseStamped() for _ in points])
        path.header.frame_id = "map"
        for stamped, point in zip(path.poses, points, strict=True):
            set_pose(stamped.pose, Pose2D(point.x, point.y))
        if points:
            self._paths.publish(path)


def _shortest_way(is_free, start, end):
    """The flat indices of its cells. No free cell lies on the grid's border."""
    width = is_free.shape[1]
    free = np.flatnonzero(is_free)
    edges = []
    for offset in (1, width - 1, width, width + 1):
        origins = free[is_free.flat[free + offset]]
        length = 1.0 if offset in (1, width) else math.sqrt(2)
        edges.append((np.full(len(origins), length), origins, origins + offset))
    lengths, origins, targets = map(np.concatenate, zip(*edges, strict=True))
    graph = coo_matrix((lengths, (origins, targets)), shape=(is_free.size, is_free.size))
    first = start[0] * width + start[1]
    last = end[0] * width + end[1]
    _, towards_end = dijkstra(graph, directed=False, indices=last, return_predecessors=True)
    cells = [first]
    while cells[-1] != last:
        if towards_end[cells[-1]] < 0:
            return []
        cells.append(towards_end[cells[-1]])
    return cells
