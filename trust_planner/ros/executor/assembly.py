"""The parts that every node has which speaks for a robot: our executor, and PlanSys2's planner."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from trust_planner.execution.audience import Audience
from trust_planner.execution.journal.errands import ErrandQueue
from trust_planner.execution.journal.file import Journal
from trust_planner.execution.journal.opening import open_journal
from trust_planner.execution.journal.outbox import Outbox
from trust_planner.execution.logbook import Logbook
from trust_planner.execution.rules import strategy_of
from trust_planner.execution.situation import Situation
from trust_planner.people.messages import person_id
from trust_planner.ros.executor.options import PlanningOptions
from trust_planner.ros.executor.planner import RosPlannerConnection
from trust_planner.ros.executor.reporter import RosReporter
from trust_planner.ros.executor.watchers import Watchers
from trust_planner.ros.runtime import NodeRuntime
from trust_planner.scenario.scenario import Scenario


class Assembly(NamedTuple):
    logbook: Logbook
    planner: RosPlannerConnection
    reporter: RosReporter
    watchers: Watchers


def journal_at(
    runtime: NodeRuntime, path: Path | None, scenario: Scenario, former_path: Path | None = None
) -> Journal:
    """It stays open until the node has stopped spinning. Without a path it is in memory."""
    if path is None:
        return runtime.resources.enter_context(closing(Journal(None, runtime.now)))
    is_new = not (path.exists() or (former_path and former_path.exists()))
    runtime.log.info(f"{'Keeping the journal in' if is_new else 'Going on from'} {path}")
    journal = open_journal(path, scenario, runtime.now, runtime.ros_time(), former_path)
    return runtime.resources.enter_context(journal)


def assemble(
    runtime: NodeRuntime,
    options: PlanningOptions,
    scenario: Scenario,
    journal: Journal,
    situation: Situation,
    pause_seconds: float = 0.0,
) -> Assembly:
    is_by_legs = scenario.site.is_by_legs(strategy_of(options.strategy, options.speak))
    site = scenario.site if is_by_legs else None
    watchers = Watchers(runtime, options, has_posts=bool(site and site.posts))
    is_tracking = bool(options.people_topic)
    audience = Audience(person_id(options.person), watchers.present, site, is_tracking)
    watchers.on_alias = audience.recognise
    outbox = Outbox(journal)
    reporter = RosReporter(runtime, audience.person, pause_seconds)
    planner = RosPlannerConnection(runtime, options, scenario, audience, outbox, reporter)
    logbook = Logbook(
        base=scenario,
        situation=situation,
        journal=journal,
        errands=ErrandQueue(journal, scenario),
        outbox=outbox,
        audience=audience,
        planner=planner,
        reporter=reporter,
        waiter=runtime,
    )
    return Assembly(logbook, planner, reporter, watchers)
