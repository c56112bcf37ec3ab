"""Every robot that the console hears, each with its errand."""

from dataclasses import replace

from trust_planner.console.errand import ErrandView, errand_view
from trust_planner.console.site import Site
from trust_planner.people.store import Store


def other_robots(site: Site, store: Store) -> dict[str, ErrandView]:
    """By namespace, but for the console's own."""
    views = {}
    for name, activity in sorted(site.robots.items()):
        if name != site.own_robot:
            is_present = name not in site.absent_robots
            views[name] = errand_view(site, store, replace(activity, is_present=is_present))
    return views
