"""Read-only questions about a whole store: its errands, its people, and its events over time."""

import sqlite3
from typing import NamedTuple

from trust_planner.people.clock import UNSET
from trust_planner.people.events import sort_key_of
from trust_planner.people.plans import ONLY_A_WORLD

PARTICIPANT = "study:"
"""How the id of a study's participant begins. They have not met the robot, and are left out."""

AT_THE_SITE = f"person NOT GLOB '{PARTICIPANT}*'"
_HAS_STARTED = "json_array_length(progress, '$[0]') > 0"  # the steps that are done
_DATED = f"domain = :domain AND stamp >= {UNSET} AND {AT_THE_SITE}"


class Tally(NamedTuple):
    """The events of one period."""

    watched: int = 0
    told: int = 0
    surprise: float = 0.0
    """The sum of the ratings."""


class Overview:
    """Read inside `Store.reading`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def latest_plans(self) -> list[str]:
        """Of each phase, the few that were last made or moved on. The latest is first."""
        query = (
            f"SELECT touched, rowid, id FROM plans WHERE phase = ? AND {AT_THE_SITE} "
            f"AND closed NOT LIKE 'it was idle%' AND closed != '{ONLY_A_WORLD}' "
            "ORDER BY touched DESC LIMIT 8"
        )
        phases = "waiting", "started", "done", "closed"
        rows = sorted((row for phase in phases for row in self._run(query, (phase,))), reverse=True)
        return [plan_id for *_, plan_id in rows]

    def started_plans(self, most: int) -> list[str]:
        """The newest of those with a step done, newest first."""
        query = (
            f"SELECT id FROM plans WHERE {_HAS_STARTED} AND {AT_THE_SITE} "
            "ORDER BY rowid DESC LIMIT ?"
        )
        return [plan_id for (plan_id,) in self._run(query, (most,))]

    def domains(self) -> list[str]:
        """The one with the most people first."""
        query = (
            f"SELECT domain FROM snapshots WHERE {AT_THE_SITE} GROUP BY domain "
            "ORDER BY count(DISTINCT person) DESC, domain"
        )
        return [domain for (domain,) in self._run(query)]

    def people(self, domain: str) -> list[str]:
        """The one with the latest event first."""
        query = (
            f"SELECT person FROM snapshots WHERE domain = ? AND {AT_THE_SITE} GROUP BY person "
            "ORDER BY max(place) DESC"
        )
        return [person for (person,) in self._run(query, (domain,))]

    def people_unseen_since(self, time: int) -> list[str]:
        """Those whose last event, in any domain, is from before that store time."""
        query = (
            f"SELECT person FROM events WHERE {AT_THE_SITE} GROUP BY person HAVING max(place) < ?"
        )
        return [person for (person,) in self._run(query, (sort_key_of(time, ""),))]

    def people_in_plans(self) -> set[str]:
        query = (
            "SELECT person FROM plans "
            "UNION SELECT value FROM plans, json_each(course, '$[4]') WHERE value NOT NULL"
        )
        return {person for (person,) in self._run(query)}

    def last_stamp(self, person: str, kind: str = "%") -> int:
        """Of a person's last event, or last of that kind; 0 if there is none."""
        query = "SELECT stamp FROM events WHERE person = ? AND kind LIKE ? ORDER BY place DESC"
        return int((self._run(f"{query} LIMIT 1", (person, kind)).fetchone() or (0,))[0])

    def told_in(self, person: str, plan_id: str) -> list[tuple[int, str]]:
        """Each feature, after its stamp."""
        query = (
            "SELECT stamp, feature FROM events WHERE person = ? AND plan_id = ? AND kind = 'told' "
            "ORDER BY place"
        )
        return self._run(query, (person, plan_id)).fetchall()

    def span(self, domain: str) -> tuple[int, int] | None:
        """The first stamp and the last. Those of a clock that was never set do not count."""
        query = f"SELECT min(stamp), max(stamp) FROM events WHERE {_DATED}"
        first, last = self._run(query, {"domain": domain}).fetchone()
        return None if first is None else (first, last)

    def tallies(self, domain: str, start: int, length: int) -> dict[int, Tally]:
        """By the number of the period, where periods of that length follow `start`.

        Feedback about a step counts when that step was watched.
        """
        of_its_step = (
            "SELECT stamp FROM events AS seen WHERE seen.person = events.person "
            "AND seen.id = events.plan_id || '/' || events.step AND (seen.kind = 'watched') = 1"
        )
        stamp = f"CASE WHEN kind = 'surprise' THEN ifnull(({of_its_step}), stamp) ELSE stamp END"
        query = (
            f"SELECT ({stamp} - :start) / :length AS period, sum(kind = 'watched'), "
            "sum(kind = 'told' AND id NOT GLOB '*/witnessed'), total(surprise) "
            f"FROM events WHERE {_DATED} GROUP BY period"
        )
        rows = self._run(query, {"domain": domain, "start": start, "length": length})
        return {period: Tally(*counts) for period, *counts in rows}

    def stretches(self, domain: str) -> list[tuple[str, str]]:
        """Each run of events from one snapshot to the next: its person, and the key it follows."""
        query = (
            "SELECT person, lag(place, 1, '') OVER (PARTITION BY person ORDER BY place) "
            f"FROM snapshots WHERE domain = ? AND {AT_THE_SITE}"
        )
        return self._run(query, (domain,)).fetchall()
