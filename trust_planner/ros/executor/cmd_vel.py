"""Driving by cmd_vel."""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.duration import Duration
from rclpy.qos import QoSProfile, ReliabilityPolicy

from trust_planner.errors import TrustPlannerError
from trust_planner.execution.geometry import Point, Pose2D
from trust_planner.execution.roles import NoHeadwayError, StepFailedError
from trust_planner.execution.steering import Steering
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.interfaces import pose_of
from trust_planner.ros.runtime import NodeRuntime, StoppedError

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
POLL_SECONDS = 0.002
TRIAL_TURN = 0.4
"""Radians that the robot turns on the spot, to find out whether it can move at all."""


class Base(NamedTuple):
    """A robot's topics. `scale` is its units in a metre."""

    command_topic: str = "cmd_vel"
    pose_topic: str = "odom"
    pose_type: Any = Odometry
    read_pose: Callable[[Any], Pose2D] = lambda odometry: pose_of(odometry.pose.pose)
    scale: float = 1.0


class CmdVelDriver:
    def __init__(self, runtime: NodeRuntime, options: ExecutorOptions, base: Base) -> None:
        self._runtime = runtime
        self._options = options
        self._base = base
        self._pose: Pose2D | None = None
        self._pose_received = -math.inf
        node = runtime.node
        self._topic = node.resolve_topic_name(base.command_topic)
        self._commands: Any = None
        poses = node.create_subscription(base.pose_type, base.pose_topic, self._on_pose, NEWEST)
        self.description = f"poses on {poses.topic_name} and a robot on {self._topic}"

    def pose(self) -> Pose2D | None:
        return self._pose

    def is_ready(self) -> bool:
        if not (self._commands and self._commands.get_subscription_count()):
            self._match_the_robot()
            return False
        return self._is_fresh()

    def is_lost(self) -> bool:
        return not self._runtime.until(self._is_fresh, self._options.pose_timeout)

    def go(self, target: Point, heading: float, seconds: float) -> float:
        """Return the seconds that are left.

        Whatever ends this, the robot is stopped: some bases keep their last command for ever.
        """
        runtime = self._runtime
        options = self._options
        steering = Steering(target, options.speed, options.turn_rate)
        last_pose = None
        last_time = runtime.now()
        deadline = last_time + seconds
        try:
            while not runtime.stop.wait(POLL_SECONDS):
                if not self._is_fresh():
                    deadline += self._wait_for_poses()
                pose = self._pose
                if pose is None or pose is last_pose:
                    continue
                now = runtime.now()
                command = steering.command(pose, now - last_time)
                last_pose = pose
                last_time = now
                if command is None:
                    return deadline - now
                if steering.stuck_for > options.stuck_time:
                    raise NoHeadwayError("the way is blocked.")
                if now > deadline:
                    raise StepFailedError("its time limit has passed.")
                self._send(*command)
            raise StoppedError
        finally:
            self._send(0.0, 0.0)
            self._commands.wait_for_all_acked(Duration(seconds=1))

    def can_move(self, behind: Pose2D | None, seconds: float) -> bool:
        """Try to turn on the spot."""
        pose = self._pose
        assert pose, "only a robot with a pose can have been stuck"
        try:
            self.go(Point(pose.x, pose.y, pose.yaw + TRIAL_TURN), pose.yaw, seconds)
        except StepFailedError:
            return False
        return True

    def _match_the_robot(self) -> None:
        """Publish the type that it listens for. `stamped` decides only where both are heard."""
        node = self._runtime.node
        heard = {info.topic_type for info in node.get_subscriptions_info_by_topic(self._topic)}
        preferred = (TwistStamped, Twist) if self._options.stamped else (Twist, TwistStamped)
        types = [kind for kind in preferred if f"geometry_msgs/msg/{kind.__name__}" in heard]
        if not types or (self._commands and self._commands.msg_type in types):
            return
        if self._commands:
            node.destroy_publisher(self._commands)
        self._commands = node.create_publisher(types[0], self._base.command_topic, 1)

    def _wait_for_poses(self) -> float:
        """Lost poses say nothing about the world, so they fail no step. Return the time lost."""
        runtime = self._runtime
        began = runtime.now()
        self._send(0.0, 0.0)
        runtime.log.warning("Stopped: the pose is stale.", throttle_duration_sec=5.0)
        if not runtime.until(self._is_fresh, self._options.patience):
            raise TrustPlannerError(f"no pose has come for {self._options.patience:g} s.")
        return runtime.now() - began

    def _is_fresh(self) -> bool:
        return time.monotonic() - self._pose_received < self._options.pose_timeout

    def _on_pose(self, message: Any) -> None:
        pose = self._base.read_pose(message)
        if all(map(math.isfinite, pose)):
            self._pose = pose
            self._pose_received = time.monotonic()

    def _send(self, speed: float, turn_rate: float) -> None:
        twist = Twist()
        twist.linear.x = speed * self._base.scale
        twist.angular.z = turn_rate
        if self._commands.msg_type is Twist:
            self._commands.publish(twist)
            return
        stamped = TwistStamped(twist=twist)
        stamped.header.stamp = self._runtime.node.get_clock().now().to_msg()
        stamped.header.frame_id = self._options.base_frame
        self._commands.publish(stamped)
