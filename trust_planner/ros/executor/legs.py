"""Driving a leg in one go with Nav2, while the executor goes through its steps one by one.

This handles only a drive that goes well, and a cart on a place that the robot passes. At any
other trouble it stops the robot, and leaves the step to be driven point by point. That finds out
whether it is this step that is at fault, and why.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from action_msgs.msg import GoalStatus

from trust_planner.errors import TrustPlannerError
from trust_planner.execution.geometry import Point, Pose2D, bearing
from trust_planner.execution.mapping import Drive
from trust_planner.execution.route_tracker import RouteTracker
from trust_planner.ros.executor.goals import Goal
from trust_planner.ros.executor.nav2 import Nav2Driver
from trust_planner.ros.executor.route_guard import RouteGuard
from trust_planner.ros.executor.takeover import STATUS_LAG_SECONDS
from trust_planner.ros.runtime import NodeRuntime

POLL_SECONDS = 0.02
ROLL_ON = 0.5
"""Metres that the robot may roll past a place before the next step is certain."""
HORIZON = 20.0
"""Metres of route in one goal, beyond its first pose. Nav2 plans all of it again every 3 s."""
SENSOR_RANGE = 3.5
"""Metres. If Nav2 has trouble, a point this near may be occupied. Its default range is 2.5."""
BEYOND_A_CART = 1.5
"""Metres past an occupied point at which the robot is to be back on its route."""
MAX_RECOVERIES = 4
"""Nav2 counts this many before it has more to try than clearing its costmaps."""


@dataclass
class _Leg:
    guard: RouteGuard
    step: int = 0
    """The index of the drive that the executor is at."""
    certain: int = 0
    """That of the last drive that the robot may go into."""
    goal: Goal | None = None
    first_pose: int = 0
    """The index of the first stretch whose end is a pose of the goal."""

    @property
    def tracker(self) -> RouteTracker:
        return self.guard.tracker

    @property
    def has_passed_its_step(self) -> bool:
        return self.tracker.stretch.step > self.step

    @property
    def is_rolling(self) -> bool:
        return self.goal is not None and not (self.goal.is_cancelled or self.goal.has_ended)


class LegFollower:
    """For the main thread. It keeps an eye on the robot whenever that thread waits."""

    def __init__(self, runtime: NodeRuntime, nav2: Nav2Driver) -> None:
        self._runtime = runtime
        self._nav2 = nav2
        self._leg: _Leg | None = None
        self._next_poll = 0.0
        runtime.on_poll = self._poll

    def goes_on_with(self, drives: Sequence[Drive]) -> bool:
        """Let the robot into the first of these, if they are what is left of its leg. Else stop."""
        leg = self._leg
        if leg and leg.tracker.drives[leg.step :] == list(drives):
            leg.certain = leg.step
            if leg.is_rolling or leg.has_passed_its_step or leg.tracker.departure:
                return True
        self.stop()
        return False

    def begin(self, guard: RouteGuard) -> None:
        self._leg = _Leg(guard)
        guard.update()
        if not guard.tracker.departure:
            self._send(self._leg)

    def follow(self, seconds: float, on_passed: Callable[[int], None]) -> bool:
        """Until the step ends. False if it has not, and the robot stands on the step's route."""
        leg = self._leg
        assert leg, "a leg has begun"
        try:
            is_done = self._follow(leg, self._runtime.now() + seconds, on_passed)
        except BaseException:
            self.stop()
            raise
        leg.step += 1
        if not is_done or leg.step == len(leg.tracker.drives):
            self.stop()
        return is_done

    def stop(self) -> None:
        leg = self._leg
        self._leg = None
        if leg:
            self._end_goal(leg)

    def _follow(self, leg: _Leg, deadline: float, on_passed: Callable[[int], None]) -> bool:
        runtime = self._runtime
        reported = 0

        def is_over() -> bool:
            nonlocal reported
            if not leg.has_passed_its_step and leg.tracker.stretch.passed > reported:
                reported = leg.tracker.stretch.passed
                on_passed(reported)
            return leg.has_passed_its_step or not leg.is_rolling

        while runtime.until(is_over, deadline - runtime.now(), runtime.now):
            if leg.has_passed_its_step or self._has_arrived(leg):
                return True
            may_go_round = self._may_go_round(leg)
            self._end_goal(leg)
            self._nav2.takeovers.check()
            leg.guard.check_pose()
            if not may_go_round:
                break
            leg.first_pose = self._first_far_stretch(leg)
            self._send(leg)
        return False

    def _has_arrived(self, leg: _Leg) -> bool:
        """Raises if somebody else has ended the goal."""
        goal = leg.goal
        if goal is None or goal.is_cancelled or not goal.outcome:
            return False
        if goal.outcome.status == GoalStatus.STATUS_CANCELED:
            raise TrustPlannerError("somebody cancelled the action navigate_through_poses.")
        if goal.outcome.status != GoalStatus.STATUS_SUCCEEDED:
            self._nav2.takeovers.check(STATUS_LAG_SECONDS)  # another client's goal aborts ours
            return False
        return leg.step + 1 == len(leg.tracker.drives) and self._nav2.comes_within(
            leg.tracker.tolerance, leg.tracker.stretches[-1].line.end
        )

    def _may_go_round(self, leg: _Leg) -> bool:
        """Whether Nav2's trouble may be with a near pose that the goal can do without."""
        goal = leg.goal
        if goal is None:
            return False
        is_aborted = bool(goal.has_ended and goal.outcome) and (
            goal.outcome.status == GoalStatus.STATUS_ABORTED
        )
        is_in_trouble = is_aborted or _recoveries(goal) > 0
        return is_in_trouble and self._first_far_stretch(leg) > leg.first_pose

    def _first_far_stretch(self, leg: _Leg) -> int:
        """The index of the first whose end is out of the robot's sight, or else of the last."""
        pose = self._nav2.pose()
        stretches = leg.tracker.stretches
        index = leg.tracker.index
        while pose and index + 1 < len(stretches):
            if stretches[index].line.end.distance(pose) > SENSOR_RANGE:
                break
            index += 1
        return index

    def _poll(self) -> None:
        leg = self._leg
        if not (leg and leg.goal and leg.is_rolling) or time.monotonic() < self._next_poll:
            return
        self._next_poll = time.monotonic() + POLL_SECONDS
        index = leg.tracker.index
        leg.guard.update()
        if self._must_stop(leg, leg.goal):
            leg.goal.cancel()
        elif leg.tracker.index > index:
            # Nav2 looks for passed poses only every 3 s, and turns back for one that it has missed.
            self._send(leg)

    def _must_stop(self, leg: _Leg, goal: Goal) -> bool:
        pose = self._nav2.pose()
        if pose is None or leg.tracker.departure or self._nav2.takeovers.is_taken_over:
            return True
        stretch = leg.tracker.stretch
        if stretch.step > leg.certain:
            is_in_its_first_stretch = (stretch.step, stretch.passed) == (leg.certain + 1, 0)
            return not is_in_its_first_stretch or stretch.line.along(pose) > ROLL_ON
        if leg.guard.sees_a_detour or goal.is_lost():
            return True
        return _recoveries(goal) >= MAX_RECOVERIES or self._may_go_round(leg)

    def _send(self, leg: _Leg) -> None:
        leg.first_pose = max(leg.first_pose, leg.tracker.index)
        leg.goal = self._nav2.go_through(_poses(leg.tracker, leg.first_pose))

    def _end_goal(self, leg: _Leg) -> None:
        goal = leg.goal
        leg.goal = None
        if goal:
            goal.stop()
            self._nav2.takeovers.disown_goals()


def _recoveries(goal: Goal) -> int:
    return int(goal.feedback.number_of_recoveries) if goal.feedback else 0


def _poses(tracker: RouteTracker, first: int) -> list[Pose2D]:
    """The ends of the stretches from this one on, each facing the way that the robot comes."""
    lines = [stretch.line for stretch in tracker.stretches[first:]]

    def facing(point: Point, number: int) -> Pose2D:
        return Pose2D(point.x, point.y, bearing(lines[number].start, lines[number].end))

    poses = []
    if first > tracker.index and lines[0].length > 2 * BEYOND_A_CART:
        poses.append(facing(lines[0].at(BEYOND_A_CART), 0))
    metres = -lines[0].length
    for number, line in enumerate(lines):
        if metres > HORIZON:
            return poses
        metres += line.length
        poses.append(facing(line.end, number))
    yaw = lines[-1].end.yaw
    return poses if yaw is None else [*poses[:-1], poses[-1]._replace(yaw=yaw)]
