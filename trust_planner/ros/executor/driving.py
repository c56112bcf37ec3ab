"""Driving from one place to the next, and back if that fails."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import takewhile
from typing import TypeVar

from trust_planner.errors import TrustPlannerError
from trust_planner.execution.geometry import Point, Pose2D, bearing
from trust_planner.execution.mapping import DEFAULT_TIME_LIMIT, Drive, Mapping
from trust_planner.execution.roles import (
    LeftRouteError,
    NoHeadwayError,
    StepFailedError,
    StepListener,
)
from trust_planner.execution.route_tracker import RouteTracker
from trust_planner.ros.executor.cmd_vel import CmdVelDriver
from trust_planner.ros.executor.legs import LegFollower
from trust_planner.ros.executor.nav2 import RETRY_SECONDS, Nav2Driver
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.executor.route_guard import DetourError, RouteGuard, displaced
from trust_planner.ros.runtime import NodeRuntime

T = TypeVar("T")
Driver = CmdVelDriver | Nav2Driver
DETOUR_SECONDS = 3.0
"""How long the robot waits for a way to clear that Nav2 would go round, as when someone crosses."""


class DriveRunner:
    """It also knows where the robot was left."""

    def __init__(
        self,
        runtime: NodeRuntime,
        options: ExecutorOptions,
        mapping: Mapping,
        driver: Driver | None,
    ) -> None:
        self.listener: StepListener | None = None
        """That of the step under way."""
        self.is_between_places = False
        self.rest_place = ""
        self._runtime = runtime
        self._options = options
        self._mapping = mapping
        self._driver = driver
        self._rest_pose: Pose2D | None = None
        """Where the last step left the robot. Docked, it may be some way from its place."""
        self._has_only_passed = False
        """It has not stopped on its place, nor turned to face as that place asks."""
        self._ahead: list[Drive] = []
        self._nav2 = driver if isinstance(driver, Nav2Driver) and options.route_tolerance else None
        """Only where it is held to its routes."""
        self._legs = self._nav2 and LegFollower(runtime, self._nav2)

    def pose(self) -> Pose2D | None:
        return self._driver.pose() if self._driver else None

    def is_at(self, place: str) -> bool:
        """True also where that cannot be known."""
        pose = self.pose()
        if pose is None or place not in self._mapping.places:
            return True
        spots = [self._mapping.places[place]]
        if self._rest_pose and self.rest_place == place:
            spots.append(Point(self._rest_pose.x, self._rest_pose.y))
        return any(spot.distance(pose) <= self._options.place_tolerance for spot in spots)

    def come_to_rest(self, place: str) -> None:
        self.is_between_places = False
        self.rest_place = place
        self._rest_pose = self.pose()

    def look_ahead(self, drives: Sequence[Drive]) -> None:
        self._ahead = list(takewhile(lambda drive: drive.origin, drives))
        if self._legs:
            self._legs.goes_on_with(self._ahead)

    def stop(self) -> None:
        if self._legs:
            self._legs.stop()

    def settle(self) -> None:
        """Before a step in which the robot stands, at a place that it had meant only to pass."""
        self.stop()
        if self._has_only_passed:
            self._has_only_passed = False
            with suppress(StepFailedError):  # a cart may stand there; the robot is near enough
                self._go(self._mapping.places[self.rest_place], None, DEFAULT_TIME_LIMIT)

    def return_to(self, place: str) -> None:
        self.stop()
        self.is_between_places = True
        self._has_only_passed = False
        try:
            self._go(self._mapping.places[place], None, DEFAULT_TIME_LIMIT)
        except StepFailedError as error:
            raise TrustPlannerError(f"the robot cannot get to {place}: {error}") from None
        self.come_to_rest(place)

    def drive(self, drive: Drive, passed: int, seconds: float, listener: StepListener) -> None:
        points = self._mapping.path(drive.origin, drive.to)
        passed = min(passed, len(points) - 1)  # the route may have been edited since a restart
        drives = self._ahead if self._ahead[:1] == [drive] else [drive]
        self._ahead = []
        self.is_between_places = True
        self._has_only_passed = False

        def on_passed(count: int) -> None:
            nonlocal passed
            passed = count
            listener.on_passed(count)

        try:
            if self._rolls_through(drives, passed, seconds, on_passed):
                self._has_only_passed = len(drives) > 1
                return
            seconds_left = seconds
            for number in range(passed, len(points)):
                if number > passed:
                    on_passed(number)
                seconds_left = self._go_along(drive, number, seconds_left)
        except StepFailedError as failure:
            listener.on_failure(failure)
            if not isinstance(failure, LeftRouteError) or failure.turns_back:
                self.turn_back(drive, passed, seconds, failure, listener)
            raise

    def turn_back(
        self,
        drive: Drive,
        passed: int,
        seconds: float,
        failure: StepFailedError,
        listener: StepListener,
    ) -> None:
        """The next plan starts from where this step began, so the robot must too."""
        if not drive.origin:
            return
        points = [self._mapping.places[drive.origin], *self._mapping.path(drive.origin, drive.to)]
        previous = None
        try:
            for number, point in reversed(list(enumerate(points[: passed + 1]))):
                listener.on_passed(number)
                seconds = self._go(point, previous, seconds)
                previous = point
        except StepFailedError as error:
            raise TrustPlannerError(
                f"the robot did not reach {drive.to}: {failure} "
                f"It cannot get back to {drive.origin} either: {error}"
            ) from None
        self.come_to_rest(drive.origin)

    def persevere(self, attempt: Callable[[], T], can_move: Callable[[], bool]) -> T:
        """An emergency stop looks like a blocked way, until the robot tries to move otherwise.

        So a way counts as blocked only if the robot fails there just after it has moved.
        """
        has_just_moved = False
        give_up_at = math.inf
        while True:
            try:
                return attempt()
            except NoHeadwayError as error:
                if has_just_moved:
                    raise
                cause = str(error)
            has_just_moved = can_move()
            if has_just_moved:
                continue
            if self.listener:
                self.listener.on_immobile()
            else:
                self._runtime.on_wait("Waiting, because the robot cannot move. Is it stopped?")
            give_up_at = min(give_up_at, time.monotonic() + self._options.patience)
            if time.monotonic() > give_up_at:
                raise TrustPlannerError(
                    f"the robot has not been able to move for {self._options.patience:g} s, as "
                    f"under an emergency stop: {cause}"
                )
            self._runtime.until(lambda: False, RETRY_SECONDS)

    def _rolls_through(
        self, drives: list[Drive], passed: int, seconds: float, on_passed: Callable[[int], None]
    ) -> bool:
        """Whether the first drive has been done as a part of its leg."""
        if not (self._legs and self._nav2):
            return False
        if not self._legs.goes_on_with(drives):
            if not (drives[0].origin and self._nav2.can_go_through()):
                return False
            guard = self._guard(self._nav2, drives, passed)
            if guard.tracker.index + 1 == len(guard.tracker.stretches):
                return False  # there is nothing to pass
            self._legs.begin(guard)
        return self._legs.follow(seconds, on_passed)

    def _go_along(self, drive: Drive, passed: int, seconds: float) -> float:
        """To the next point of a drive. Return the seconds that are left."""
        points = self._mapping.path(drive.origin, drive.to)
        point = points[passed]
        previous = points[passed - 1] if passed else self._mapping.places.get(drive.origin)
        go = partial(self._go, point, previous, seconds)
        nav2 = self._nav2
        if not (nav2 and drive.origin):
            return go()
        try:
            with nav2.watched_by(self._guard(nav2, [drive], passed).check):
                seconds_left = go()
        except DetourError:
            self._runtime.until(lambda: False, DETOUR_SECONDS, self._runtime.now)
            with nav2.watched_by(self._guard(nav2, [drive], passed).check):
                seconds_left = go()
        if not nav2.comes_within(self._options.route_tolerance, point):
            raise displaced()
        return seconds_left

    def _guard(self, nav2: Nav2Driver, drives: list[Drive], passed: int) -> RouteGuard:
        start = self._rest_pose if self.rest_place == drives[0].origin else None
        tracker = RouteTracker(self._mapping, drives, self._options.route_tolerance, passed, start)
        return RouteGuard(nav2, self._mapping, tracker)

    def _go(self, point: Point, previous: Point | None, seconds: float) -> float:
        """Return the seconds that are left."""
        driver = self._driver
        assert driver
        # A server that is away says nothing about the world, so it fails no step.
        self._runtime.expect(driver.description, driver.is_ready, self._options.patience)
        heading = bearing(previous, point) if previous else 0.0
        behind = Pose2D(previous.x, previous.y, heading + math.pi) if previous else None
        return self.persevere(
            partial(driver.go, point, heading, seconds),
            partial(driver.can_move, behind, DEFAULT_TIME_LIMIT),
        )
