"""Steering a differential-drive robot to a point, along a straight line."""

import math
from dataclasses import dataclass

from trust_planner.execution.geometry import Point, Pose2D, bearing, turn

NEAR = 0.12
FACING = 0.1
_AHEAD = 0.35  # the widest angle to the point at which the robot still rolls
_LONGEST_GAP = 0.1  # a pause between poses is the computer's, and does not count as being stuck


@dataclass
class Steering:
    target: Point
    speed: float
    turn_rate: float
    stuck_for: float = 0.0
    """Seconds of commands that have not brought the robot on."""
    _arrived: bool = False
    _least_distance: float = math.inf
    _least_angle: float = math.inf

    def command(self, pose: Pose2D, seconds: float) -> tuple[float, float] | None:
        """The speed and turn rate, `seconds` after the last command; None once it is there."""
        distance = self.target.distance(pose)
        if distance < NEAR and not self._arrived:
            self._arrived = True
            self._least_angle = math.inf
        wanted = self.target.yaw if self._arrived else bearing(pose, self.target)
        angle = 0.0 if wanted is None else turn(pose.yaw, wanted)
        if self._arrived and abs(angle) < FACING:
            return None
        self._note_progress(distance, abs(angle), seconds)
        rolls = not self._arrived and abs(angle) < _AHEAD
        speed = min(self.speed, 1.5 * distance) * math.cos(angle) if rolls else 0.0
        return speed, max(-self.turn_rate, min(self.turn_rate, 2.5 * angle))

    def _note_progress(self, distance: float, angle: float, seconds: float) -> None:
        if distance < self._least_distance - 0.03:
            self._least_distance = distance
            self._least_angle = angle
            self.stuck_for = 0.0
        elif angle < self._least_angle - 0.05:
            self._least_angle = angle
            self.stuck_for = 0.0
        else:
            self.stuck_for += max(0.0, min(seconds, _LONGEST_GAP))
