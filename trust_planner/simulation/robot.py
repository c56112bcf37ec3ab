"""The built-in robot: a disc on two wheels, which walls stop."""

import math

from trust_planner.execution.geometry import Pose2D, turn
from trust_planner.simulation.floor import Floor

RADIUS = 0.22
MAX_SPEED = 2.0
TICK = 0.05
"""Simulated seconds in a step. A busy computer slows the robot down, and never makes it jump."""
COMMAND_TICKS = 5
"""How long a command holds, as on a real base."""


class BuiltinRobot:
    def __init__(self, floor: Floor) -> None:
        self.floor = floor
        self.pose = floor.start
        self.velocity = 0.0, 0.0
        self._ticks_left = 0
        here = (name for name, room in floor.rooms.items() if not room.distance(*self.pose[:2]))
        self.height = floor.height_of(next(here))

    @property
    def true_pose(self) -> Pose2D:
        """In the mapping's own coordinates."""
        right, up = self.floor.shift_at(self.height)
        return Pose2D(self.pose.x - right, self.pose.y - up, self.pose.yaw)

    def carry_to(self, place: str) -> None:
        """As a lift does, if the place is on another floor."""
        if place in self.floor.rooms and self.floor.height_of(place) != self.height:
            x, y, _ = self.floor.rooms[place].centre
            self.pose = Pose2D(x, y, self.pose.yaw)
            self.height = self.floor.height_of(place)

    def command(self, speed: float, turn_rate: float) -> None:
        if math.isfinite(speed) and math.isfinite(turn_rate):
            self.velocity = max(-MAX_SPEED, min(MAX_SPEED, speed)), turn_rate
            self._ticks_left = COMMAND_TICKS

    def tick(self) -> Pose2D:
        if not self._ticks_left:
            self.velocity = 0.0, 0.0
            return self.pose
        self._ticks_left -= 1
        speed, turn_rate = self.velocity
        x, y, yaw = self.pose
        heading = yaw + turn_rate * TICK / 2
        ahead = x + speed * TICK * math.cos(heading), y + speed * TICK * math.sin(heading)
        if self.floor.clearance(*ahead) >= RADIUS:
            x, y = ahead
        self.pose = Pose2D(x, y, turn(0, yaw + turn_rate * TICK))
        return self.pose
