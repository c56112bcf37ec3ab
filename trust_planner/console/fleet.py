"""Every robot that the console hears, each with its errand."""

from typing import NamedTuple

from trust_planner.console.errand import ErrandView, errand_view
from trust_planner.console.site import Site
from trust_planner.execution.progress import Progress
from trust_planner.people.store import Store

_OF_A_PLAN = ("planned", "started", "done", "failed", "paused")
_ENDINGS = ("ended", "postponed")


class RobotView(NamedTuple):
    name: str
    report: Progress
    """Its last."""
    is_there: bool
    errand: ErrandView | None
    """None while it does none, and for a robot whose plans another node holds."""


def fleet_in(site: Site, store: Store) -> list[RobotView]:
    """Empty while there is only the robot of the console's own namespace."""
    if all(name == site.own_robot for name in site.robots):
        return []
    robots = []
    for name, report in sorted(site.robots.items()):
        # An executor without take_errands names no errand, even while it does its steps.
        is_at_work = report.kind in _OF_A_PLAN or (report.errands and report.kind not in _ENDINGS)
        plan = store.plans.find(report.plan_id) if is_at_work else None
        errand = errand_view(site, store, plan, None, report) if plan else None
        robots.append(RobotView(name, report, name not in site.absent_robots, errand))
    return robots
