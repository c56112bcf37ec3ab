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
from trust_planner.execution.roles import StepFailedError
from trust_planner.execution.steering import Steering
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.interfaces import pose_of
from trust_planner.ros.runtime import NodeRuntime, StoppedError

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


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
        self.pose: Pose2D | None = None
        self._received = -math.inf
        node = runtime.node
        self._topic = node.resolve_topic_name(base.command_topic)
        self._commands: Any = None
        self._poses = node.create_subscription(base.pose_type, base.pose_topic, self._take, NEWEST)
        self.needs = f"poses on {self._poses.topic_name} and a robot on {self._topic}"

    def is_ready(self) -> bool:
        if not (self._commands and self._commands.get_subscription_count()):
            self._match_the_robot()
            return False
        return self._is_fresh()

    def _match_the_robot(self) -> None:
        """Publish the type that it listens for. `stamped` decides only where both are heard."""
        node = self._runtime.node
        heard = {it.topic_type for it in node.get_subscriptions_info_by_topic(self._topic)}
        kinds = [Twist, TwistStamped][:: -1 if self._options.stamped else 1]
        kinds = [it for it in kinds if f"geometry_msgs/msg/{it.__name__}" in heard]
        if kinds and not (self._commands and self._commands.msg_type in kinds):
            if self._commands:
                node.destroy_publisher(self._commands)
            self._commands = node.create_publisher(kinds[0], self._base.command_topic, 1)

    def go(self, target: Point, heading: float, seconds: float) -> float:
        """Return the seconds that are left.

        Whatever ends this, the robot is stopped: some bases keep their last command for ever.
        """
        runtime = self._runtime
        options = self._options
        steering = Steering(target, options.speed, options.turn_rate)
        used = None
        last = runtime.now()
        deadline = last + seconds
        try:
            while not runtime.stop.wait(0.002):
                if not self._is_fresh():
                    deadline += self._wait_for_poses()
                if (pose := self.pose) is used or pose is None:
                    continue
                used = pose
                now = runtime.now()
                command = steering.command(pose, now - last)
                last = now
                if command is None:
                    return deadline - now
                if steering.stuck_for > options.stuck_time:
                    raise StepFailedError("the way is blocked.")
                if now > deadline:
                    raise StepFailedError("its time limit has passed.")
                self._send(*command)
            raise StoppedError
        finally:
            self._send(0.0, 0.0)
            self._commands.wait_for_all_acked(Duration(seconds=1))

    def _wait_for_poses(self) -> float:
        """Lost poses say nothing about the world, so they fail no step. Return the time lost."""
        runtime = self._runtime
        began = self._runtime.now()
        self._send(0.0, 0.0)
        runtime.log.warning("Stopped: the pose is stale.", throttle_duration_sec=5.0)
        if not runtime.until(self._is_fresh, self._options.patience):
            raise TrustPlannerError(f"no pose has come for {self._options.patience:g} s.")
        return runtime.now() - began

    def _is_fresh(self) -> bool:
        return time.monotonic() - self._received < self._options.pose_timeout

    def _take(self, message: Any) -> None:
        if all(map(math.isfinite, pose := self._base.read_pose(message))):
            self.pose = pose
            self._received = time.monotonic()

    def _send(self, speed: float, turn_rate: float) -> None:
        command = twist = Twist()
        twist.linear.x = speed * self._base.scale
        twist.angular.z = turn_rate
        if self._commands.msg_type is TwistStamped:
            command = TwistStamped(twist=twist)
            command.header.stamp = self._runtime.node.get_clock().now().to_msg()
            command.header.frame_id = "base_link"
        self._commands.publish(command)
