"""Driving by cmd_vel, from odometry or from turtlesim's pose."""

import math
import time
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.duration import Duration
from rclpy.qos import QoSProfile, ReliabilityPolicy

from trust_planner.errors import TrustPlannerError
from trust_planner.execution.errand import StepFailedError
from trust_planner.execution.geometry import Point, Pose
from trust_planner.execution.steering import Steering
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.interfaces import pose_of, turtlesim_interface
from trust_planner.ros.runtime import Life, StoppedError
from trust_planner.simulation.turtle import Fit

NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class Wheels:
    """With a `fit`, it drives turtlesim's turtle1."""

    def __init__(self, life: Life, options: ExecutorOptions, fit: Fit | None = None) -> None:
        self._life, self._options, self._fit = life, options, fit
        self.pose: Pose | None = None
        self._received = -math.inf
        node, kind = life.node, TwistStamped if options.stamped else Twist
        self._commands = node.create_publisher(kind, "turtle1/cmd_vel" if fit else "cmd_vel", 1)
        source = (turtlesim_interface("Pose", "msg"), "turtle1/pose") if fit else (Odometry, "odom")
        self._poses = node.create_subscription(*source, self._take, NEWEST)
        self.needs = f"poses on {self._poses.topic_name} and a robot on {self._commands.topic_name}"

    def is_ready(self) -> bool:
        return self._is_fresh() and bool(self._commands.get_subscription_count())

    def go(self, target: Point, heading: float, deadline: float) -> None:
        """Whatever ends this, the robot is stopped: some bases keep their last command for ever."""
        life, options = self._life, self._options
        steering = Steering(target, options.speed, options.turn_rate)
        used, last = None, life.now()
        try:
            while not life.stop.wait(0.002):
                if not self._is_fresh():
                    deadline += self._wait_for_poses()
                if (pose := self.pose) is used or pose is None:
                    continue
                used, now = pose, life.now()
                command, last = steering.command(pose, now - last), now
                if command is None:
                    return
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
        life, began = self._life, self._life.now()
        self._send(0.0, 0.0)
        life.node.get_logger().warning("Stopped: the pose is stale.", throttle_duration_sec=5.0)
        if not life.until(self._is_fresh, self._options.patience):
            raise TrustPlannerError(f"no pose has come for {self._options.patience:g} s.")
        return life.now() - began

    def _is_fresh(self) -> bool:
        return time.monotonic() - self._received < self._options.pose_timeout

    def _take(self, message: Any) -> None:
        if self._fit:
            pose = self._fit.to_metres(message.x, message.y, message.theta)
        else:
            pose = pose_of(message.pose.pose)
        if all(map(math.isfinite, pose)):
            self.pose, self._received = pose, time.monotonic()

    def _send(self, speed: float, turn_rate: float) -> None:
        command = twist = Twist()
        twist.linear.x, twist.angular.z = speed * (self._fit.scale if self._fit else 1), turn_rate
        if self._options.stamped:
            command = TwistStamped(twist=twist)
            command.header.stamp = self._life.node.get_clock().now().to_msg()
            command.header.frame_id = "base_link"
        self._commands.publish(command)
