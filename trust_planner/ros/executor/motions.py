"""The robot as the executor sees it: something that performs motions."""

from collections.abc import Callable, Sequence
from functools import partial

from trust_planner.errors import TrustPlannerError
from trust_planner.execution.geometry import Pose2D
from trust_planner.execution.mapping import Call, Drive, Mapping, Motion, Wait
from trust_planner.execution.roles import StepFailedError, StepListener
from trust_planner.execution.situation import StepUnderWay
from trust_planner.ros.executor.calls import Caller, caller_of
from trust_planner.ros.executor.cmd_vel import Base, CmdVelDriver
from trust_planner.ros.executor.driving import Driver, DriveRunner
from trust_planner.ros.executor.nav2 import Nav2Caller, Nav2Driver
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.executor.voice import Voice
from trust_planner.ros.interfaces import with_fields
from trust_planner.ros.runtime import NodeRuntime

REHEARSAL = Wait(1.0)


class MotionRunner:
    def __init__(
        self,
        runtime: NodeRuntime,
        options: ExecutorOptions,
        mapping: Mapping,
        base: Base,
        voice: Voice,
    ) -> None:
        self._runtime = runtime
        self._mapping = mapping
        self._options = options
        self._voice = voice
        behaviours = [motion.does for motion in mapping.motions.values()]
        calls = [does for does in behaviours if isinstance(does, Call) and not options.rehearse]
        drives = any(isinstance(does, Drive) for does in behaviours)
        self._nav2: Nav2Driver | None = None
        if (drives and options.driver == "nav2") or any(map(_is_navigation, calls)):
            self._nav2 = Nav2Driver(runtime, options, mapping.frame, self._on_distance)
        self._driver: Driver | None = None
        if drives:
            is_nav2 = options.driver == "nav2"
            self._driver = self._nav2 if is_nav2 else CmdVelDriver(runtime, options, base)
        self._drives = DriveRunner(runtime, options, mapping, self._driver)
        self._callers = {(call.name, call.type): self._caller(call) for call in calls}

    def pose(self) -> Pose2D | None:
        return self._drives.pose()

    def wait_until_ready(self) -> None:
        for part in (self._driver, *self._callers.values()):
            if part:
                self._await(part)
        self._voice.wait_until_ready()

    def speak(self, text: str) -> bool:
        return self._voice.say(text)

    def take_control(self, place: str) -> bool:
        was_driven = bool(self._nav2 and self._nav2.takeovers.reset())
        self.check_control()
        if not (self._driver and place in self._mapping.places):
            return True
        if self._driver.is_lost():
            return False
        if self.pose() is None:
            return not (was_driven or self._drives.is_between_places)
        return self._drives.is_at(place)

    def check_control(self) -> None:
        if self._nav2:
            self._nav2.takeovers.check()

    def return_to(self, place: str) -> None:
        self._drives.return_to(place)

    def look_ahead(self, drives: Sequence[Drive]) -> None:
        self._drives.look_ahead(drives)

    def stop(self) -> None:
        """For a robot that may be rolling between two steps, before the node ceases to watch it."""
        self._drives.stop()

    def perform(self, motion: Motion, step: StepUnderWay, listener: StepListener) -> None:
        self.check_control()
        self._drives.listener = listener
        try:
            with self._runtime.ticking(listener.on_tick):
                self._perform(motion, step, listener)
        finally:
            self._drives.listener = None

    def _on_distance(self, metres: float) -> None:
        if listener := self._drives.listener:
            listener.on_distance(metres)

    def _perform(self, motion: Motion, step: StepUnderWay, listener: StepListener) -> None:
        drives = self._drives
        does = motion.does
        if isinstance(does, Call) and self._options.rehearse:
            does = REHEARSAL
        if step.outcome == "failed":
            failure = StepFailedError("it had failed before the restart.")
            if isinstance(does, Drive):
                drives.turn_back(does, step.passed, motion.time_limit, failure, listener)
            raise failure
        if isinstance(does, Drive):
            drives.drive(does, step.passed, motion.time_limit, listener)
        elif isinstance(does, Wait):
            drives.settle()
            self._runtime.until(lambda: False, does.seconds, self._runtime.now)
        else:
            drives.settle()
            try:
                self._call(does, motion)
            except StepFailedError as error:
                listener.on_failure(error)
                raise
        if not isinstance(motion.does, Wait) or motion.arrives:
            drives.come_to_rest(motion.arrives or drives.rest_place)

    def _caller(self, call: Call) -> Caller:
        if not (self._nav2 and _is_navigation(call)):
            return caller_of(self._runtime, call)
        takeovers = self._nav2.takeovers
        navigator = partial(Nav2Caller, takeovers=takeovers, patience=self._options.patience)
        return caller_of(self._runtime, call, navigator)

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
            self._drives.persevere(attempt, partial(self._nav2.can_move, None, motion.time_limit))
        else:
            self._lend_nav2(self._nav2, attempt, call, motion)

    def _lend_nav2(
        self, nav2: Nav2Driver, attempt: Callable[[], object], call: Call, motion: Motion
    ) -> None:
        """A server may send Nav2 goals of its own, as the docking server does.

        They are told from an operator's by ending with the call, and by where they leave the robot.
        """
        try:
            attempt()
        except StepFailedError:
            self._drives.is_between_places |= nav2.takeovers.reset()
            self.check_control()
            raise
        has_driven = nav2.takeovers.reset()
        is_meant_to_move = bool(motion.arrives) or call.type.startswith("nav2_msgs/")
        place = self._drives.rest_place
        if has_driven and not is_meant_to_move and not self._drives.is_at(place):
            raise TrustPlannerError(
                f"a Nav2 goal took the robot away from {place} during {call.name}. "
                "If that is the call's own doing, give it `arrives` in the mapping."
            )


def _is_navigation(call: Call) -> bool:
    return call.type.startswith("nav2_msgs/") and "/Navigate" in call.type
