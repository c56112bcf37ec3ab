"""The robot as the executor sees it: something that performs motions."""

from collections.abc import Sequence

from trust_planner.errors import TrustPlannerError
from trust_planner.execution.errand import StepFailedError
from trust_planner.execution.geometry import Point, bearing
from trust_planner.execution.mapping import Call, Drive, Mapping, Motion, Wait
from trust_planner.ros.executor.calls import ActionCaller, Nav2, ServiceCaller, caller_of
from trust_planner.ros.executor.cmd_vel import Wheels
from trust_planner.ros.executor.options import ExecutorOptions
from trust_planner.ros.interfaces import with_fields
from trust_planner.ros.runtime import Life
from trust_planner.simulation.floor import Floor
from trust_planner.simulation.turtle import Fit


class Body:
    def __init__(self, life: Life, options: ExecutorOptions, mapping: Mapping) -> None:
        self._life, self._mapping, self._patience = life, mapping, options.patience
        motions = [motion.does for motion in mapping.motions.values()]
        calls = [it for it in motions if isinstance(it, Call) and not options.rehearse]
        self._callers = {(it.name, it.type): caller_of(life, it) for it in calls}
        self._rehearse = options.rehearse
        self.driver: Wheels | Nav2 | None = None
        if not any(isinstance(it, Drive) for it in motions):
            return
        if options.driver == "nav2":
            self.driver = Nav2(life, mapping.frame)
        else:
            fit = Fit.of(Floor.of(mapping)) if options.driver == "turtlesim" else None
            self.driver = Wheels(life, options, fit)

    def wait_until_ready(self) -> None:
        for part in filter(None, [self.driver, *self._callers.values()]):
            self._await(part)

    def perform(self, motion: Motion) -> None:
        life, does = self._life, motion.does
        if isinstance(does, Call) and self._rehearse:
            does = Wait(1.0)
        if isinstance(does, Wait):
            life.until(lambda: False, does.seconds, life.now)
        elif isinstance(does, Call):
            self._await(caller := self._callers[does.name, does.type])
            caller.call(with_fields(caller.request(), does.fields), life.now() + motion.time_limit)
        else:
            self._drive(does, motion.time_limit)

    def _await(self, part: Wheels | ServiceCaller | ActionCaller) -> None:
        """A server that is away says nothing about the world, so it fails no step."""
        self._life.expect(part.needs, part.is_ready, self._patience)

    def _drive(self, drive: Drive, seconds: float) -> None:
        passed = [self._mapping.places[drive.origin]] if drive.origin else []
        try:
            self._pass(self._mapping.path(drive.origin, drive.to), passed, seconds)
        except StepFailedError as failure:
            # The next plan starts from where this step began, so the robot must too.
            try:
                self._pass(passed[::-1] if drive.origin else [], [], seconds)
            except StepFailedError as error:
                raise TrustPlannerError(
                    f"the robot did not reach {drive.to}: {failure} "
                    f"It cannot get back to {drive.origin} either: {error}"
                ) from None
            raise

    def _pass(self, points: Sequence[Point], passed: list[Point], seconds: float) -> None:
        assert self.driver
        self._await(self.driver)
        deadline = self._life.now() + seconds
        for point in points:
            self.driver.go(point, bearing(passed[-1], point) if passed else 0.0, deadline)
            passed.append(point)
