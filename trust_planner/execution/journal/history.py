"""The journal, as questions about the past read it. No query reads more than it needs."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from statistics import fmean, median
from typing import Any

from trust_planner.errors import InputError
from trust_planner.execution.journal.file import Journal, Query, reading_file
from trust_planner.questions.snapshot import Course, DoneStep, Matches, PastPlan, Period, Trouble
from trust_planner.world.world import World

LONG_WAIT = 10.0
"""Seconds. People want to know what a longer wait is for."""
_RECENT_OF_A_STEP = 5
_RECENT_STEPS = 200

MakeCourse = Callable[[World, Sequence[str]], Course]
"""Raises InputError unless the actions lead to the goal in that world."""

# From one action to the next in the index, which skips all the rows of each.
_DISTINCT_ACTIONS = """
WITH RECURSIVE seen(action) AS (
    SELECT '' UNION ALL
    SELECT (SELECT min(action) FROM entries WHERE kind = 'done' AND action > seen.action)
    FROM seen WHERE action IS NOT NULL)
SELECT action FROM seen WHERE action > ''
""".replace("FROM entries", "FROM entries INDEXED BY steps_by_action")
_STEPS = "entries INDEXED BY steps_by_action WHERE kind = 'done' AND action = ?"
_BY_KIND = "entries INDEXED BY entries_by_kind"
_DURING = "time >= ? AND time < ?"


@contextmanager
def reading(journal: Journal) -> Iterator[Query]:
    """With a connection of its own where there is a file, so that it never holds up the robot."""
    if journal.path is None:
        yield journal.run
        return
    with reading_file(journal.path) as query:
        yield query


class JournalHistory:
    """For one question."""

    def __init__(self, query: Query, make_course: MakeCourse, objects: Sequence[str]) -> None:
        self._query = query
        self._make_course = make_course
        self._objects = frozenset(objects)

    def steps(self, matches: Matches, period: Period, most: int) -> list[DoneStep]:
        query = (
            f"SELECT action, number, time, seconds FROM {_STEPS} AND number BETWEEN ? AND ? "
            f"AND {_DURING} ORDER BY number DESC LIMIT ?"
        )
        bounds = [*self._numbers_in(period), period.since, period.until, most]
        actions = filter(matches, self._actions)
        found = [DoneStep(*row) for each in actions for row in self._query(query, [each, *bounds])]
        return sorted(found, key=lambda step: -step.number)[:most]

    def count(self, matches: Matches, period: Period) -> int:
        actions = filter(matches, self._actions)
        if period.since == -math.inf:
            query = f"SELECT count(*) FROM {_STEPS}"
            return sum(self._query(query, [action])[0][0] for action in actions)
        query = f"SELECT count(*) FROM {_STEPS} AND number BETWEEN ? AND ? AND {_DURING}"
        bounds = [*self._numbers_in(period), period.since, period.until]
        return sum(self._query(query, [action, *bounds])[0][0] for action in actions)

    def count_errands(self, period: Period) -> int:
        query = (
            f"SELECT count(*) FROM {_BY_KIND} WHERE kind IN ('ended', 'finished') AND {_DURING} "
            "AND ifnull(json_extract(details, '$.status'), 'done') = 'done'"
        )
        return int(self._query(query, [period.since, period.until])[0][0])

    def troubles(self, period: Period) -> list[Trouble]:
        query = (
            f"SELECT kind, time, seconds, action, details FROM {_BY_KIND} "
            f"WHERE kind IN ('failed', 'waiting', 'changed', 'ended', 'gave_up') AND {_DURING} AND "
            f"CASE kind WHEN 'failed' THEN action != '' WHEN 'waiting' THEN seconds > {LONG_WAIT} "
            "WHEN 'changed' THEN json_extract(details, '$.news') != '' "
            "WHEN 'ended' THEN json_extract(details, '$.status') = 'failed' ELSE 1 END "
            "ORDER BY +number DESC"
        )
        return [self._trouble(*row) for row in self._query(query, [period.since, period.until])]

    def seconds_until(self, step: DoneStep) -> float | None:
        """Of errands that were merged, from the start of the one that the step is about."""
        plan = self._planned_before(step.number)
        if plan is None or step.time is None:
            return None
        began, details = plan
        errands = details.get("errands", [])
        own = [
            each for each in errands if set(self._names_of(each)) & set(self.names_in(step.action))
        ]
        if errands:
            query = (
                "SELECT time FROM errand_entries JOIN entries ON number = entry "
                "WHERE errand = ? AND +kind = 'planned' ORDER BY entry LIMIT 1"
            )
            began = min(time for each in own or errands for (time,) in self._query(query, [each]))
        else:  # a robot that takes no errands: since its goal last changed
            query = "SELECT time, details FROM entries WHERE kind = 'planned' AND number < ?"
            for time, text in self._query(f"{query} ORDER BY number DESC", [step.number]):
                if json.loads(text).get("goal") != details.get("goal"):
                    break
                began = time
        return max(0.0, step.time - began)

    def usual_seconds(self, action: str, or_similar: bool) -> float | None:
        query = f"SELECT seconds FROM {_STEPS} ORDER BY number DESC LIMIT {_RECENT_OF_A_STEP}"
        if same := self._query(query, [action]):
            return float(median(seconds for (seconds,) in same))
        if not or_similar:
            return None
        name = action.strip("()").split()[0]
        alike = [seconds for step, seconds in self._recent if step.strip("()").split()[0] == name]
        known = alike or [seconds for _, seconds in self._recent]
        return fmean(known) if known else None

    def plan_until(self, step: DoneStep) -> PastPlan | None:
        plan = self._planned_before(step.number)
        if plan is None or "world" not in plan[1]:
            return None
        details = plan[1]
        [(done,)] = self._query("SELECT step FROM entries WHERE number = ?", [step.number])
        actions = details.get("actions", [])
        if actions[done - 1 : done] == [step.action]:  # PlanSys2 may do them in another order
            with suppress(InputError):  # the scenario's files have changed since
                course = self._make_course(World.from_json(details["world"]), actions)
                return PastPlan(course, done)
        return None

    def plan_under_way(self, plan_id: str) -> tuple[list[str], list[str]] | None:
        """Its actions, and its errands. None once the robot has reached or given up its goal."""
        query = (
            "SELECT kind, plan_id, details FROM entries NOT INDEXED "
            "WHERE kind IN ('planned', 'finished', 'gave_up', 'ready') ORDER BY number DESC LIMIT 2"
        )
        for kind, its_id, text in self._query(query, []):
            if kind != "planned":
                return None
            if its_id == plan_id:  # the robot may have begun the next since it was looked at
                details = json.loads(text)
                return details.get("actions", []), details.get("errands", [])
        return None

    def names_in(self, text: str) -> tuple[str, ...]:
        """The objects in PDDL text."""
        words = re.findall(r"(?<=\s)[^\s()]+", text.lower())
        return tuple(dict.fromkeys(word for word in words if word in self._objects))

    @cached_property
    def _actions(self) -> list[str]:
        return [action for (action,) in self._query(_DISTINCT_ACTIONS, [])]

    @cached_property
    def _recent(self) -> list[tuple[str, float]]:
        query = f"SELECT action, seconds FROM {_BY_KIND} WHERE kind = 'done' ORDER BY time DESC"
        return self._query(f"{query} LIMIT {_RECENT_STEPS}", [])

    def _numbers_in(self, period: Period) -> tuple[float, float]:
        """Entries are ordered by number, whatever the clock did, so the bounds are looked up."""
        if period.since == -math.inf:
            return 0, math.inf
        query = (
            f"SELECT min(+number), max(+number) FROM {_BY_KIND} WHERE kind = 'done' AND {_DURING}"
        )
        [(first, last)] = self._query(query, [period.since, period.until])
        return first or 0, last or 0

    def _planned_before(self, number: int) -> tuple[float, dict[str, Any]] | None:
        query = (
            "SELECT time, details FROM entries NOT INDEXED WHERE number < ? AND kind = 'planned'"
        )
        rows = self._query(f"{query} ORDER BY number DESC LIMIT 1", [number])
        return (rows[0][0], json.loads(rows[0][1])) if rows else None

    def _names_of(self, errand_id: str) -> tuple[str, ...]:
        rows = self._query("SELECT goal FROM errands WHERE id = ?", [errand_id])
        return self.names_in(rows[0][0]) if rows else ()

    def _trouble(self, kind: str, time: float, seconds: float, action: str, text: str) -> Trouble:
        details = json.loads(text)
        if kind == "waiting":
            return Trouble("wait", time, seconds, action, details.get("cause", "other"))
        if kind in ("ended", "gave_up"):
            names = (name for each in details.get("errands", []) for name in self._names_of(each))
            return Trouble("gave_up", time, names=tuple(names))
        facts = " ".join([*details.get("add_facts", []), *details.get("drop_facts", [])])
        return Trouble(
            "failed" if kind == "failed" else "news",
            time,
            seconds,
            action,
            news=details.get("news", ""),
            news_name=details.get("news_name", ""),
            names=self.names_in(facts),
        )
