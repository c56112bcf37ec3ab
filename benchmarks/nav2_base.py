"""A simulated base on a map, with what Nav2 needs of one: the map, tf, odometry and a laser."""

import math
import time
from importlib import import_module

import numpy as np
from geometry_msgs.msg import TransformStamped, Twist
from nav_msgs.msg import OccupancyGrid, Odometry
from sensor_msgs.msg import LaserScan

from trust_planner.execution.geometry import Pose2D
from trust_planner.policies.sources.occupancy import FREE
from trust_planner.ros import qos
from trust_planner.ros.interfaces import set_pose

RADIUS = 0.2
TICK = 0.04
BEAMS = 360
LASER_RANGE = 4.0
COMMAND_SECONDS = 0.5


class SimulatedBase:
    """Obstacles are boxes that the map does not show. Odometry is exact."""

    def __init__(self, node, namespace, grid, pose):
        self.grid = grid
        self.pose = Pose2D(*pose)
        self.obstacles = []
        self.is_stopped = False
        """As by an emergency stop."""
        self.is_localised = True
        self.trail = []
        """The time, the pose and the speed at each tick."""
        self._node = node
        self._command = Twist()
        self._commanded_at = 0.0
        self._ticked_at = time.monotonic()
        self._tf_type = import_module("tf2_msgs.msg").TFMessage
        self._tf = node.create_publisher(self._tf_type, f"{namespace}/tf", 100)
        self._odometry = node.create_publisher(Odometry, f"{namespace}/odom", 10)
        self._scans = node.create_publisher(LaserScan, f"{namespace}/scan", 10)
        self._maps = node.create_publisher(OccupancyGrid, f"{namespace}/map", qos.LATCHED)
        self._maps.publish(_map_message(grid))
        node.create_subscription(Twist, f"{namespace}/cmd_vel", self._on_command, 1)
        self.timers = [node.create_timer(TICK, self._tick), node.create_timer(5 * TICK, self._scan)]

    def is_solid(self, x, y, obstacles=None):
        rows, columns = self.grid.pixel(x, y)
        height, width = self.grid.cells.shape
        solid = self.grid.cells[rows.clip(0, height - 1), columns.clip(0, width - 1)] != FREE
        for box in self.obstacles if obstacles is None else obstacles:
            solid |= (box.left <= x) & (x <= box.right) & (box.bottom <= y) & (y <= box.top)
        return solid

    def _on_command(self, twist):
        self._command = twist
        self._commanded_at = time.monotonic()

    def _tick(self):
        now = time.monotonic()
        seconds = min(now - self._ticked_at, 3 * TICK)
        self._ticked_at = now
        is_driven = now - self._commanded_at < COMMAND_SECONDS and not self.is_stopped
        twist = self._command if is_driven else Twist()
        if is_driven:
            self._move(Pose2D(twist.linear.x * seconds, 0.0, twist.angular.z * seconds))
        self.trail.append((now, self.pose, twist.linear.x))
        stamp = self._node.get_clock().now().to_msg()
        self._stamp = stamp
        transforms = [_transform(stamp, "odom", "base_link", self.pose)]
        if self.is_localised:
            transforms.append(_transform(stamp, "map", "odom", Pose2D(0.0, 0.0)))
        self._tf.publish(self._tf_type(transforms=transforms))
        if self._odometry.get_subscription_count():
            odometry = Odometry(header=transforms[0].header, child_frame_id="base_link")
            set_pose(odometry.pose.pose, self.pose)
            odometry.twist.twist = twist
            self._odometry.publish(odometry)

    def _move(self, step):
        ahead = self.pose.compose(step)
        around = np.linspace(0, math.tau, 16)
        outline = ahead.x + RADIUS * np.cos(around), ahead.y + RADIUS * np.sin(around)
        self.pose = self.pose._replace(yaw=ahead.yaw) if self.is_solid(*outline).any() else ahead

    def _scan(self):
        if not (self.trail and self._scans.get_subscription_count()):
            return
        pose = self.pose
        angles = pose.yaw + np.linspace(0, math.tau, BEAMS, endpoint=False)[:, None]
        distances = np.arange(0.1, LASER_RANGE, 0.04)
        hits = self.is_solid(
            pose.x + distances * np.cos(angles), pose.y + distances * np.sin(angles)
        )
        ranges = np.where(hits.any(axis=1), distances[hits.argmax(axis=1)], LASER_RANGE)
        scan = LaserScan(angle_increment=math.tau / BEAMS, ranges=ranges.tolist())
        scan.angle_max = math.tau - scan.angle_increment
        scan.range_max = LASER_RANGE + 1
        scan.header.frame_id = "base_link"
        scan.header.stamp = self._stamp
        self._scans.publish(scan)


def _map_message(grid):
    message = OccupancyGrid(data=grid.cells.ravel().tolist())
    message.header.frame_id = "map"
    message.info.resolution = grid.resolution
    message.info.height, message.info.width = grid.cells.shape
    set_pose(message.info.origin, Pose2D(grid.x, grid.y))
    return message


def _transform(stamp, parent, child, pose):
    stamped = TransformStamped(child_frame_id=child)
    stamped.header.stamp = stamp
    stamped.header.frame_id = parent
    stamped.transform.translation.x = float(pose.x)
    stamped.transform.translation.y = float(pose.y)
    stamped.transform.rotation.z = math.sin(pose.yaw / 2)
    stamped.transform.rotation.w = math.cos(pose.yaw / 2)
    return stamped
