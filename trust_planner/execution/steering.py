"""Steering a differential-drive robot to a point, along a straight line."""

import math
from dataclasses import dataclass

from trust_planner.execution.geometry import Point, Pose2D, bearing, turn

GOAL_TOLERANCE = 0.12
"""Metres."""
YAW_TOLERANCE = 0.1
"""Radians."""
MAX_ROLLING_ANGLE = 0.35
"""At a wider angle to the point, the robot turns on the spot."""
SPEED_GAIN = 1.5
TURN_GAIN = 2.5
LEAST_ADVANCE = 0.03
LEAST_TURN = 0.05
"""Smaller gains in metres and radians are no headway."""
LONGEST_GAP = 0.1
"""Seconds. A longer pause between poses is the computer's, and does not count as being stuck."""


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
        if distance < GOAL_TOLERANCE and not self._arrived:
            self._arrived = True
            self._least_angle = math.inf
        wanted = self.target.yaw if self._arrived else bearing(pose, self.target)
        angle = 0.0 if wanted is None else turn(pose.yaw, wanted)
        if self._arrived and abs(angle) < YAW_TOLERANCE:
            return None
        self._note_progress(distance, abs(angle), seconds)
        rolls = not self._arrived and abs(angle) < MAX_ROLLING_ANGLE
        speed = min(self.speed, SPEED_GAIN * distance) * math.cos(angle) if rolls else 0.0
        return speed, max(-self.turn_rate, min(self.turn_rate, TURN_GAIN * angle))

    def _note_progress(self, distance: float, angle: float, seconds: float) -> None:
        if distance < self._least_distance - LEAST_ADVANCE:
            self._least_distance = distance
            self._least_angle = angle
            self.stuck_for = 0.0
        elif angle < self._least_angle - LEAST_TURN:
            self._least_angle = angle
            self.stuck_for = 0.0
        else:
            self.stuck_for += max(0.0, min(seconds, LONGEST_GAP))
