"""The robot as the executor sees it: something that performs motions."""

from collections.abc import Callable

from std_msgs.msg import String

from trust_planner.errors import InputError, TrustPlannerError
from trust_planner.execution.geometry import Point, Pose2D, bearing
from trust_planner.execution.mapping import Call, Drive, Mapping, Motion, Wait, filled
from trust_planner.execution.memory import StepUnderWay
from trust_planner.execution.roles import StepFailedError
from trust_planner.ros.executor.calls import ActionCaller, ServiceCaller
from trust_planner.ros.executor.cmd_vel import Base, CmdVelDriver
from trust_planner.ros.executor.nav2 import Nav2Caller, Nav2Driver
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.interfaces import with_fields
from trust_planner.ros.runtime import NodeRuntime

DISCOVERY_SECONDS = 2.0


class MotionRunner:
    def __init__(
        self,
        runtime: NodeRuntime,
        options: ExecutorOptions,
        mapping: Mapping,
        base: Base,
        save: Callable[[], None],
    ) -> None:
        self._save = save
        self._runtime = runtime
        self._mapping = mapping
        self._options = options
        self._speech = runtime.node.create_publisher(String, "speech", 100)
        self._voice = mapping.speech if options.speak and not options.rehearse else None
        motions = [it.does for it in (*mapping.motions.values(), self._voice) if it]
        calls = [it for it in motions if isinstance(it, Call) and not options.rehearse]
        self._callers = {(it.name, it.type): self._caller(it) for it in calls}
        self.driver: CmdVelDriver | Nav2Driver | None = None
        if any(isinstance(it, Drive) for it in motions):
            if options.driver == "nav2":
                self.driver = Nav2Driver(runtime, mapping.frame, options.patience)
            else:
                self.driver = CmdVelDriver(runtime, options, base)

    def pose(self) -> Pose2D | None:
        return self.driver.pose if self.driver else None

    def wait_until_ready(self) -> None:
        for part in filter(None, [self.driver, *self._callers.values()]):
            self._await(part)
        if self._options.speak and not self._voice:  # or the first sentence would reach nobody
            self._runtime.until(self._speech.get_subscription_count, DISCOVERY_SECONDS)

    def speak(self, text: str) -> bool:
        self._speech.publish(String(data=text))
        if not (self._voice and isinstance(call := self._voice.does, Call)):
            return True
        caller = self._callers[call.name, call.type]
        fields = filled(call.fields, {"text": text})
        try:
            if not caller.is_ready():
                raise StepFailedError(f"{caller.needs} is not there.")
            caller.call(with_fields(caller.request(), fields), self._voice.time_limit)
        except TrustPlannerError as error:  # an errand is worth more than its words
            self._runtime.log.warning(f"A sentence counts as not said: {error}")
            return False
        return True

    def take_control(self) -> None:
        Nav2Caller.has_driven = False

    def perform(
        self, motion: Motion, step: StepUnderWay, on_failure: Callable[[StepFailedError], None]
    ) -> None:
        runtime = self._runtime
        does = motion.does
        for part in (self.driver, *self._callers.values()):
            if isinstance(part, Nav2Caller):
                part.yield_to_others(0)
        if isinstance(does, Call) and self._options.rehearse:
            does = Wait(1.0)
        try:
            if step.outcome == "failed":
                raise StepFailedError("it had failed before the restart.")
            if isinstance(does, Wait):
                runtime.until(lambda: False, does.seconds, runtime.now)
            elif isinstance(does, Call):
                self._await(caller := self._callers[does.name, does.type])
                caller.call(with_fields(caller.request(), does.fields), motion.time_limit)
            else:
                self._drive(does, step, motion.time_limit)
        except StepFailedError as failure:
            if step.outcome != "failed":
                on_failure(failure)
            if isinstance(does, Drive) and does.origin:
                self._turn_back(does, step, motion.time_limit, failure)
            raise

    def _caller(self, call: Call) -> ServiceCaller | ActionCaller:
        about = self._runtime, call.name, call.type
        try:
            if call.kind == "service":
                caller: ServiceCaller | ActionCaller = ServiceCaller(*about)
            elif call.type.startswith("nav2_msgs/") and "/Navigate" in call.type:
                caller = Nav2Caller(*about, self._options.patience)
            else:
                caller = ActionCaller(*about)
            with_fields(caller.request(), call.fields)
        except Exception as error:  # rclpy has a class of its own for each kind of bad name
            raise InputError(f"{call.where}: {error}") from None
        return caller

    def _await(self, part: CmdVelDriver | ServiceCaller | ActionCaller) -> None:
        """A server that is away says nothing about the world, so it fails no step."""
        self._runtime.expect(part.needs, part.is_ready, self._options.patience)

    def _drive(self, drive: Drive, step: StepUnderWay, seconds: float) -> None:
        points = self._mapping.path(drive.origin, drive.to)
        last = [self._mapping.places.get(drive.origin), *points][step.passed]
        for point in points[step.passed :]:
            seconds = self._go(point, last, seconds)
            last = point
            step.passed += 1
            self._save()

    def _turn_back(
        self, drive: Drive, step: StepUnderWay, seconds: float, failure: StepFailedError
    ) -> None:
        """The next plan starts from where this step began, so the robot must too."""
        points = [self._mapping.places[drive.origin], *self._mapping.path(drive.origin, drive.to)]
        last = None
        try:
            for number in range(step.passed, -1, -1):
                step.passed = number
                self._save()
                seconds = self._go(points[number], last, seconds)
                last = points[number]
        except StepFailedError as error:
            raise TrustPlannerError(
                f"the robot did not reach {drive.to}: {failure} "
                f"It cannot get back to {drive.origin} either: {error}"
            ) from None

    def _go(self, point: Point, last: Point | None, seconds: float) -> float:
        assert self.driver
        self._await(self.driver)
        return self.driver.go(point, bearing(last, point) if last else 0.0, seconds)
