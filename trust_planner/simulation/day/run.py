"""Putting a simulated day together, and living through it."""

import logging
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

from trust_planner.execution.audience import Audience, is_visitor_id
from trust_planner.execution.errand import ErrandRunner
from trust_planner.execution.journal.errands import ErrandQueue
from trust_planner.execution.journal.facts import FactQueue
from trust_planner.execution.journal.file import Journal
from trust_planner.execution.journal.outbox import Outbox
from trust_planner.execution.location import starting_place
from trust_planner.execution.logbook import Logbook
from trust_planner.execution.mapping import Mapping
from trust_planner.execution.progress import Progress
from trust_planner.execution.rules import Rules
from trust_planner.execution.shift import ShiftRunner
from trust_planner.execution.situation import Situation
from trust_planner.people.messages import DEFAULT_PERSON
from trust_planner.scenario.scenario import Scenario
from trust_planner.scenario.site import Site
from trust_planner.service.options import Options
from trust_planner.service.requests import PlanRequest
from trust_planner.service.service import Service
from trust_planner.simulation.day.clock import DayOverError, SimulatedClock
from trust_planner.simulation.day.errands import ErrandSource
from trust_planner.simulation.day.planner import DirectConnection, QuietListener
from trust_planner.simulation.day.robot import TimedRobot
from trust_planner.simulation.day.spec import DaySpec
from trust_planner.simulation.day.tracker import SimulatedTracker
from trust_planner.simulation.recording import Moment
from trust_planner.world.world import World

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Day:
    scenario: Scenario
    """It must have been loaded from a file."""
    mapping: Mapping
    spec: DaySpec
    strategy: str = "spoken"
    speaks: bool = True
    """A silent robot takes a cheapest plan, and keeps no record of people."""
    site: Site | None = None
    """Where people really are, if the robot's own scenario does not say."""
    soft_limit: float = 0.0

    def live(self, on_moment: Callable[[Moment], None]) -> None:
        scenario = self.scenario
        clock = SimulatedClock(3600 * self.spec.hours)
        start = starting_place(scenario, self.mapping)
        tracker = SimulatedTracker(self.spec, self.site or scenario.site, self.mapping, start)
        with ExitStack() as stack:
            store = Path(stack.enter_context(tempfile.TemporaryDirectory()), "people.sqlite")
            options = Options(scenarios=(str(scenario.files[0]),), store=str(store), workers=1)
            service = stack.enter_context(closing(Service(options, QuietListener(_log.warning))))
            journal = stack.enter_context(closing(Journal(None, clock.now)))
            audience = self._audience(tracker)
            outbox = Outbox(journal)
            strategy = self.strategy if self.speaks else "optimal"
            template = PlanRequest(strategy=strategy, soft_limit=self.soft_limit)
            logbook = Logbook(
                base=scenario,
                situation=Situation(World(scenario.start), start),
                journal=journal,
                errands=ErrandQueue(journal, scenario),
                outbox=outbox,
                audience=audience,
                planner=DirectConnection(service, template, audience, outbox),
                reporter=_Witness(clock, tracker, on_moment),
                waiter=clock,
                floors=self.mapping.floors,
            )
            facts = FactQueue(journal, scenario, _log.warning)
            clock.on_tick = ErrandSource(self.spec, logbook, facts, self.mapping).add_due
            robot = TimedRobot(self.spec, self.mapping, clock)
            runner = ErrandRunner(logbook, facts, self.mapping, robot, Rules(speak=self.speaks))
            with suppress(DayOverError):
                ShiftRunner(logbook, runner).run()

    def _audience(self, tracker: SimulatedTracker) -> Audience:
        if not self.speaks:
            return Audience(DEFAULT_PERSON, list, is_tracking=True)
        site = self.scenario.site
        by_legs = site if site.is_by_legs(self.strategy) else None
        if not (self.site or site).posts:  # then one simulated person follows the robot
            return Audience(
                DEFAULT_PERSON, lambda: [DEFAULT_PERSON, *tracker.present()], by_legs, True
            )
        return Audience(DEFAULT_PERSON, tracker.present, by_legs, is_tracking=True)


@dataclass
class _Witness:
    """The executor's `Reporter`."""

    clock: SimulatedClock
    tracker: SimulatedTracker
    on_moment: Callable[[Moment], None]

    def report(self, progress: Progress) -> None:
        has_visitor = any(map(is_visitor_id, self.tracker.present()))
        self.tracker.follow(progress)
        self.on_moment(Moment(self.clock.now(), progress, has_visitor))

    def pause(self, announce: Callable[[], None]) -> None:
        announce()
