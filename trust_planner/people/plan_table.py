"""The store's plans: those that are open, and the closed ones that feedback may still name."""

import json
import secrets
import sqlite3
from collections.abc import Callable
from dataclasses import replace

from cachetools import LRUCache

from trust_planner.errors import InputError
from trust_planner.people.news import News
from trust_planner.people.overview import AT_THE_SITE
from trust_planner.people.plans import FollowedPlan, PlannedRoute, transitions_from
from trust_planner.people.schema import CHECKED, INTACT

MAX_OPEN_PLANS = 256
MAX_CLOSED_PLANS = 10_000
CLOSED_PLAN_HOURS = 24

_OPEN = "phase IN ('waiting', 'started', 'done')"
_PLAN = f"SELECT person, closed, progress, course FROM plans WHERE id = ? AND {INTACT['plans']}"
_AMONG_PEOPLE = "?1 IN (SELECT value FROM json_each(course, '$[4]'))"
_OLDEST = "SELECT id FROM plans WHERE phase = ? ORDER BY touched LIMIT 1"


class PlanTable:
    """Write inside `Store.transaction`."""

    def __init__(self, database: sqlite3.Connection, uptime: Callable[[], float]) -> None:
        self._run = database.execute
        self._uptime = uptime
        self._recent: LRUCache[str, FollowedPlan] = LRUCache(MAX_OPEN_PLANS)
        self._news: dict[str, tuple[News, ...]] = {}

    def drop_caches(self) -> None:
        self._recent.clear()
        self._news.clear()

    def get(self, plan_id: str) -> FollowedPlan:
        if plan_id not in self._recent:
            if (row := self._run(_PLAN, (plan_id,)).fetchone()) is None:
                raise InputError(
                    f"unknown plan '{plan_id}': it was never made, gave way to newer ones before "
                    f"it started, or closed over {CLOSED_PLAN_HOURS} hours ago. Ask for a new one."
                )
            person = row[0]
            closed = row[1]
            (done, stamps, *guessed) = json.loads(row[2])
            progress = transitions_from(done), tuple(stamps), closed, tuple(guessed)
            route = PlannedRoute.from_text(row[3])
            self._recent[plan_id] = FollowedPlan(plan_id, person, route, *progress)
        return self._recent[plan_id]

    def of_person(self, person: str) -> list[FollowedPlan]:
        """Their own, and those that are for them among others."""
        query = f"SELECT id FROM plans WHERE person = ?1 OR {_AMONG_PEOPLE} ORDER BY touched"
        return [self.get(plan_id) for (plan_id,) in self._run(query, (person,)).fetchall()]

    def newest_news(self, scenario: str) -> tuple[News, ...]:
        """The news in the world of a scenario's newest plan."""
        if scenario not in self._news:
            opening = f"[{json.dumps(scenario)},"
            query = (
                f"SELECT id FROM plans WHERE substr(course, 1, ?) = ? AND {AT_THE_SITE} "
                "ORDER BY rowid DESC LIMIT 1"
            )
            row = self._run(query, (len(opening), opening)).fetchone()
            self._news[scenario] = self.get(row[0]).route.ref.news if row else ()
        return self._news[scenario]

    def count_open(self) -> int:
        return int(self._run(f"SELECT count(*) FROM plans WHERE {_OPEN}").fetchone()[0])

    def open(
        self, person: str, route: PlannedRoute, parent_id: str = "", by_force: bool = False
    ) -> FollowedPlan:
        """Follow a new plan. The one that it starts from closes.

        `by_force`, even a plan that is under way closes to make room.
        """
        plan = FollowedPlan(secrets.token_hex(8), person, route)
        if parent_id:
            parent = self.get(parent_id)
            self.update(replace(parent, closed=parent.closed or "another plan started from it"))
            plan = replace(plan, stamps=(parent.stamps[-1] + 1,))
        if not route.transitions:
            plan = replace(plan, closed="it has no steps")
        elif self.count_open() >= MAX_OPEN_PLANS:
            self._make_room(by_force)
        row = (plan.id, person, *self._changing(plan), route.text)
        self._run(f"INSERT INTO plans ({CHECKED['plans']}) VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        self._recent[plan.id] = plan
        self._news[route.scenario] = route.ref.news
        return plan

    def update(self, plan: FollowedPlan) -> None:
        query = "UPDATE plans SET phase = ?, touched = ?, closed = ?, progress = ? WHERE id = ?"
        self._run(query, (*self._changing(plan), plan.id))
        self._recent[plan.id] = plan

    def tidy(self, idle_seconds: float) -> None:
        """Close idle plans, and drop closed ones that are too old or too many."""
        now = self._uptime()
        self._run(
            "UPDATE plans SET phase = 'closed', closed = ?, touched = ? "
            f"WHERE {_OPEN} AND touched < ?",
            (f"it was idle for {idle_seconds:g} s", now, now - idle_seconds),
        )
        self._run(
            "DELETE FROM plans WHERE phase = 'closed' AND touched <= max(?, ifnull((SELECT touched "
            "FROM plans WHERE phase = 'closed' ORDER BY touched DESC LIMIT 1 OFFSET ?), -1))",
            (now - CLOSED_PLAN_HOURS * 3600, MAX_CLOSED_PLANS),
        )
        self._recent.clear()

    def erase(self, person: str) -> int:
        for plan in self.of_person(person):
            others = tuple(it for it in plan.people if it != person)
            route = replace(plan.route, people=others)
            self._run("UPDATE plans SET course = ? WHERE id = ?", (route.text, plan.id))
        self.drop_caches()
        return self._run("DELETE FROM plans WHERE person = ?", (person,)).rowcount

    def _make_room(self, by_force: bool) -> None:
        for phase in ("done", "waiting", "started") if by_force else ("done", "waiting"):
            if (oldest := self._run(_OLDEST, (phase,)).fetchone()) is None:
                continue
            if phase == "waiting":
                self._run("DELETE FROM plans WHERE id = ?", oldest)
                self._recent.pop(oldest[0], None)
            else:
                self.update(replace(self.get(oldest[0]), closed="it gave way to newer ones"))
            return
        raise InputError(
            f"{MAX_OPEN_PLANS} plans are under way, which is the limit. Finish one, start "
            "from one with from_plan, or wait until one closes as idle."
        )

    def _changing(self, plan: FollowedPlan) -> tuple[str, float, str, str]:
        progress = json.dumps([plan.done, plan.stamps, *plan.guessed])
        return plan.phase, self._uptime(), plan.closed, progress
