"""The robot as the executor sees it: something that performs motions."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from std_msgs.msg import String

from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.execution.geometry import Point, Pose2D, bearing
from trust_planner.execution.mapping import (
    DEFAULT_TIME_LIMIT,
    Call,
    Drive,
    Mapping,
    Motion,
    Wait,
    filled,
)
from trust_planner.execution.roles import NoHeadwayError, StepFailedError, StepListener
from trust_planner.execution.situation import StepUnderWay
from trust_planner.ros.executor.calls import ActionCaller, ServiceCaller
from trust_planner.ros.executor.cmd_vel import Base, CmdVelDriver
from trust_planner.ros.executor.nav2 import RETRY_SECONDS, Nav2Caller, Nav2Driver
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.interfaces import with_fields
from trust_planner.ros.runtime import NodeRuntime

T = TypeVar("T")
Driver = CmdVelDriver | Nav2Driver
Caller = ServiceCaller | ActionCaller
DISCOVERY_SECONDS = 2.0
REHEARSAL = Wait(1.0)


class MotionRunner:
    def __init__(
        self,
        runtime: NodeRuntime,
        options: ExecutorOptions,
        mapping: Mapping,
        base: Base,
    ) -> None:
        self._runtime = runtime
        self._mapping = mapping
        self._options = options
        self._speech = runtime.node.create_publisher(String, "speech", 100)
        self._voice = mapping.speech if options.speak and not options.rehearse else None
        behaviours = [motion.does for motion in (*mapping.motions.values(), self._voice) if motion]
        calls = [does for does in behaviours if isinstance(does, Call) and not options.rehearse]
        drives = any(isinstance(does, Drive) for does in behaviours)
        self._listener: StepListener | None = None
        """That of the step under way."""
        self._nav2: Nav2Driver | None = None
        if (drives and options.driver == "nav2") or any(map(_is_navigation, calls)):
            self._nav2 = Nav2Driver(runtime, options, mapping.frame, self._on_distance)
        self._driver: Driver | None = None
        if drives:
            is_nav2 = options.driver == "nav2"
            self._driver = self._nav2 if is_nav2 else CmdVelDriver(runtime, options, base)
        self._callers = {(call.name, call.type): self._caller(call) for call in calls}
        self._is_off_route = False
        """A drive has ended between places."""
        self._rest_place = ""
        self._rest_pose: Pose2D | None = None
        """Where the last step left the robot. Docked, it may be some way from its place."""

    def pose(self) -> Pose2D | None:
        return self._driver.pose() if self._driver else None

    def wait_until_ready(self) -> None:
        for part in (self._driver, *self._callers.values()):
            if part:
                self._await(part)
        if self._options.speak and not self._voice:  # or the first sentence would reach nobody
            self._runtime.until(self._speech.get_subscription_count, DISCOVERY_SECONDS)

    def speak(self, text: str) -> bool:
        self._speech.publish(String(data=text))
        if not (self._voice and isinstance(self._voice.does, Call)):
            return True
        call = self._voice.does
        caller = self._callers[call.name, call.type]
        request = with_fields(caller.request_type(), filled(call.fields, {"text": text}))
        try:
            if not caller.is_ready():
                raise StepFailedError(f"{caller.description} is not there.")
            caller.call(request, self._voice.time_limit)
        except TrustPlannerError as error:  # an errand is worth more than its words
            self._runtime.log.warning(f"A sentence counts as not said: {error}")
            return False
        return True

    def take_control(self, place: str) -> bool:
        was_driven = bool(self._nav2 and self._nav2.takeovers.reset())
        self.check_control()
        if not (self._driver and place in self._mapping.places):
            return True
        if self._driver.is_lost():
            return False
        if self.pose() is None:
            return not (was_driven or self._is_off_route)
        return self._is_at(place)

    def check_control(self) -> None:
        if self._nav2:
            self._nav2.takeovers.check()

    def return_to(self, place: str) -> None:
        self._is_off_route = True
        try:
            self._go(self._mapping.places[place], None, DEFAULT_TIME_LIMIT)
        except StepFailedError as error:
            raise TrustPlannerError(f"the robot cannot get to {place}: {error}") from None
        self._come_to_rest(place)

    def perform(self, motion: Motion, step: StepUnderWay, listener: StepListener) -> None:
        self.check_control()
        self._listener = listener
        try:
            with self._runtime.ticking(listener.on_tick):
                self._perform(motion, step, listener)
        finally:
            self._listener = None

    def _on_distance(self, metres: float) -> None:
        if listener := self._listener:
            listener.on_distance(metres)

    def _perform(self, motion: Motion, step: StepUnderWay, listener: StepListener) -> None:
        does = motion.does
        if isinstance(does, Call) and self._options.rehearse:
            does = REHEARSAL
        if step.outcome == "failed":
            failure = StepFailedError("it had failed before the restart.")
            if isinstance(does, Drive):
                self._turn_back(does, step.passed, motion.time_limit, failure, listener)
            raise failure
        if isinstance(does, Drive):
            self._drive(does, step.passed, motion.time_limit, listener)
        elif isinstance(does, Wait):
            self._runtime.until(lambda: False, does.seconds, self._runtime.now)
        else:
            try:
                self._call(does, motion)
            except StepFailedError as error:
                listener.on_failure(error)
                raise
        if not isinstance(motion.does, Wait) or motion.arrives:
            self._come_to_rest(motion.arrives or self._rest_place)

    def _come_to_rest(self, place: str) -> None:
        self._is_off_route = False
        self._rest_place = place
        self._rest_pose = self.pose()

    def _is_at(self, place: str) -> bool:
        """True also where that cannot be known."""
        pose = self.pose()
        if pose is None or place not in self._mapping.places:
            return True
        spots = [self._mapping.places[place]]
        if self._rest_pose and self._rest_place == place:
            spots.append(Point(self._rest_pose.x, self._rest_pose.y))
        return any(spot.distance(pose) <= self._options.place_tolerance for spot in spots)

    def _caller(self, call: Call) -> Caller:
        runtime = self._runtime
        caller: Caller
        try:
            if call.kind == "service":
                caller = ServiceCaller(runtime, call.name, call.type)
            elif self._nav2 and _is_navigation(call):
                takeovers = self._nav2.takeovers
                patience = self._options.patience
                caller = Nav2Caller(runtime, call.name, call.type, takeovers, patience)
            else:
                caller = ActionCaller(runtime, call.name, call.type)
            with_fields(caller.request_type(), call.fields)
        except Exception as error:  # rclpy has a class of its own for each kind of bad name
            raise InputError(f"{call.where}: {error}") from None
        return caller

    def _await(self, part: Driver | Caller) -> None:
        """A server that is away says nothing about the world, so it fails no step."""
        self._runtime.expect(part.description, part.is_ready, self._options.patience)

    def _call(self, call: Call, motion: Motion) -> None:
        caller = self._callers[call.name, call.type]
        self._await(caller)
        request = with_fields(caller.request_type(), call.fields)
        attempt = partial(caller.call, request, motion.time_limit)
        if not self._nav2:
            attempt()
        elif isinstance(caller, Nav2Caller):
            self._persevere(attempt, partial(self._nav2.can_move, None, motion.time_limit))
        else:
            self._lend_nav2(self._nav2, attempt, call, motion)

    def _lend_nav2(
        self, nav2: Nav2Driver, attempt: Callable[[], None], call: Call, motion: Motion
    ) -> None:
        """A server may send Nav2 goals of its own, as the docking server does.

        They are told from an operator's by ending with the call, and by where they leave the robot.
        """
        try:
            attempt()
        except StepFailedError:
            self._is_off_route |= nav2.takeovers.reset()
            self.check_control()
            raise
        has_driven = nav2.takeovers.reset()
        is_meant_to_move = bool(motion.arrives) or call.type.startswith("nav2_msgs/")
        if has_driven and not is_meant_to_move and not self._is_at(self._rest_place):
            raise TrustPlannerError(
                f"a Nav2 goal took the robot away from {self._rest_place} during {call.name}. "
                "If that is the call's own doing, give it `arrives` in the mapping."
            )

    def _drive(self, drive: Drive, passed: int, seconds: float, listener: StepListener) -> None:
        points = self._mapping.path(drive.origin, drive.to)
        passed = min(passed, len(points))  # the route may have been edited since a restart
        previous = [self._mapping.places.get(drive.origin), *points][passed]
        self._is_off_route = True
        seconds_left = seconds
        try:
            for point in points[passed:]:
                seconds_left = self._go(point, previous, seconds_left)
                previous = point
                passed += 1
                if passed < len(points):
                    listener.on_passed(passed)
        except StepFailedError as failure:
            listener.on_failure(failure)
            self._turn_back(drive, passed, seconds, failure, listener)
            raise

    def _turn_back(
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
        self._come_to_rest(drive.origin)

    def _go(self, point: Point, previous: Point | None, seconds: float) -> float:
        """Return the seconds that are left."""
        driver = self._driver
        assert driver
        self._await(driver)
        heading = bearing(previous, point) if previous else 0.0
        behind = Pose2D(previous.x, previous.y, heading + math.pi) if previous else None
        return self._persevere(
            partial(driver.go, point, heading, seconds),
            partial(driver.can_move, behind, DEFAULT_TIME_LIMIT),
        )

    def _persevere(self, attempt: Callable[[], T], can_move: Callable[[], bool]) -> T:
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
            if self._listener:
                self._listener.on_immobile()
            else:
                self._runtime.on_wait("Waiting, because the robot cannot move. Is it stopped?")
            give_up_at = min(give_up_at, time.monotonic() + self._options.patience)
            if time.monotonic() > give_up_at:
                raise TrustPlannerError(
                    f"the robot has not been able to move for {self._options.patience:g} s, as "
                    f"under an emergency stop: {cause}"
                )
            self._runtime.until(lambda: False, RETRY_SECONDS)


def _is_navigation(call: Call) -> bool:
    return call.type.startswith("nav2_msgs/") and "/Navigate" in call.type
