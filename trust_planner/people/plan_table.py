"""The store's plans: those that are open, and the closed ones that feedback may still name."""

import json
import secrets
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from cachetools import LRUCache

from trust_planner.errors import BusyError, InputError
from trust_planner.people.messages import DEFAULT_PERSON
from trust_planner.people.overview import AT_THE_SITE
from trust_planner.people.plans import ONLY_A_WORLD, FollowedPlan
from trust_planner.people.schema import CHECKED, INTACT
from trust_planner.world.news import MAX_NEWS, News
from trust_planner.world.route import PlannedRoute, ScenarioRef, transitions_from

MAX_OPEN_PLANS = 256
MAX_CLOSED_PLANS = 10_000
CLOSED_PLAN_HOURS = 24

_OPEN = "phase IN ('waiting', 'started', 'done')"
_PLAN = f"SELECT person, closed, progress, course FROM plans WHERE id = ? AND {INTACT['plans']}"
_AMONG_PEOPLE = "?1 IN (SELECT value FROM json_each(course, '$[4]'))"
_IS_ERRAND = "json_extract(course, '$[7]')"
_OLDEST = "SELECT id FROM plans WHERE phase = ? ORDER BY touched LIMIT 1"


class PlanTable:
    """Write inside `Store.transaction`."""

    def __init__(self, database: sqlite3.Connection, uptime: Callable[[], float]) -> None:
        self._run = database.execute
        self._uptime = uptime
        self._recent: LRUCache[str, FollowedPlan] = LRUCache(MAX_OPEN_PLANS)
        self._worlds: dict[tuple[str, bool], ScenarioRef | None] = {}

    def drop_caches(self) -> None:
        self._recent.clear()
        self._worlds.clear()

    def get(self, plan_id: str) -> FollowedPlan:
        if plan_id not in self._recent:
            if (row := self._run(_PLAN, (plan_id,)).fetchone()) is None:
                raise InputError(
                    f"unknown plan '{plan_id}': it was never made, gave way to newer ones before "
                    f"it started, or closed over {CLOSED_PLAN_HOURS} hours ago. Ask for a new one."
                )
            person, closed, progress, route = row
            done, stamps, *guessed = json.loads(progress)
            self._recent[plan_id] = FollowedPlan(
                id=plan_id,
                person=person,
                route=PlannedRoute.from_text(route),
                done=transitions_from(done),
                stamps=tuple(stamps),
                closed=closed,
                guessed=tuple(guessed),
            )
        return self._recent[plan_id]

    def of_person(self, person: str) -> list[FollowedPlan]:
        """Their own, and those that are for them among others."""
        query = f"SELECT id FROM plans WHERE person = ?1 OR {_AMONG_PEOPLE} ORDER BY touched"
        return [self.get(plan_id) for (plan_id,) in self._run(query, (person,)).fetchall()]

    def newest_world(self, scenario: str, of_a_robot: bool = False) -> ScenarioRef | None:
        """That of a scenario's newest plan, or of the newest for which a robot gave its world."""
        if (scenario, of_a_robot) not in self._worlds:
            opening = f"[{json.dumps(scenario)},"
            query = (
                f"SELECT id FROM plans WHERE substr(course, 1, ?) = ? AND {AT_THE_SITE} "
                f"AND {_IS_ERRAND if of_a_robot else 1} ORDER BY rowid DESC LIMIT 1"
            )
            row = self._run(query, (len(opening), opening)).fetchone()
            self._worlds[scenario, of_a_robot] = self.get(row[0]).route.ref if row else None
        return self._worlds[scenario, of_a_robot]

    def newest_news(self, scenario: str) -> tuple[News, ...]:
        """A robot's news stays, whatever plans others ask for. The newest of those adds its own."""
        worlds = [self.newest_world(scenario, of_a_robot) for of_a_robot in (True, False)]
        by_name = {news.name: news for world in worlds if world for news in world.news}
        return tuple(by_name.values())[:MAX_NEWS]

    def find(self, plan_id: str) -> FollowedPlan | None:
        with suppress(InputError):
            return self.get(plan_id)
        return None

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
        return self._insert(plan)

    def hold_world(self, route: PlannedRoute, plan_id: str = "") -> FollowedPlan:
        """A closed plan without steps, for a world that is to be known outside any plan."""
        plan_id = plan_id or secrets.token_hex(8)
        return self._insert(FollowedPlan(plan_id, DEFAULT_PERSON, route, closed=ONLY_A_WORLD))

    def _insert(self, plan: FollowedPlan) -> FollowedPlan:
        route = plan.route
        row = (plan.id, plan.person, *self._changing(plan), route.text)
        self._run(f"INSERT INTO plans ({CHECKED['plans']}) VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        self._recent[plan.id] = plan
        self._worlds[route.scenario, False] = route.ref
        if route.is_errand:
            self._worlds[route.scenario, True] = route.ref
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
        """A robot's errand stays without them, or nobody could see what the robot is doing."""
        count = 0
        for plan in self.of_person(person):
            if plan.person == person and not plan.route.is_errand:
                count += self._run("DELETE FROM plans WHERE id = ?", (plan.id,)).rowcount
                continue
            owner = DEFAULT_PERSON if plan.person == person else plan.person
            others = tuple(other for other in plan.people if other != person)
            row = owner, replace(plan.route, people=others).text, plan.id
            self._run("UPDATE plans SET person = ?, course = ? WHERE id = ?", row)
        self.drop_caches()
        return count

    def _make_room(self, by_force: bool) -> None:
        phases = ("done", "waiting", "started") if by_force else ("done", "waiting")
        for phase in phases:
            if (oldest := self._run(_OLDEST, (phase,)).fetchone()) is None:
                continue
            if phase == "waiting":
                self._run("DELETE FROM plans WHERE id = ?", oldest)
                self._recent.pop(oldest[0], None)
            else:
                self.update(replace(self.get(oldest[0]), closed="it gave way to newer ones"))
            return
        raise BusyError(
            f"{MAX_OPEN_PLANS} plans are under way, which is the limit. Finish one, start "
            "from one with from_plan, or wait until one closes as idle."
        )

    def _changing(self, plan: FollowedPlan) -> tuple[str, float, str, str]:
        progress = json.dumps([plan.done, plan.stamps, *plan.guessed])
        return plan.phase, self._uptime(), plan.closed, progress
