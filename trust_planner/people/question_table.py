"""The questions that got no answer, or no reason. It holds no asker, and no time of day."""

import sqlite3
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from trust_planner.people.schema import CHECKED, INTACT
from trust_planner.questions.answer import OpenQuestion

MAX_TOPICS = 2_000
"""The rarest give way, and of those the oldest."""
_RAREST_LAST = "ORDER BY count DESC, day DESC, rowid DESC"


class KeptQuestion(NamedTuple):
    text: str
    """As it was last asked."""
    change: str
    times: int
    day: str


class QuestionTable:
    """Write inside `Store.transaction`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute

    def add(self, domain: str, questions: Iterable[OpenQuestion]) -> None:
        today = date.today().isoformat()
        for question in questions:
            self._run(
                f"INSERT INTO questions ({CHECKED['questions']}) VALUES (?, ?, ?, ?, 1, ?, ?) "
                "ON CONFLICT (domain, topic) DO UPDATE SET (text, change, count, day, last_id) = "
                "(excluded.text, excluded.change, count + 1, excluded.day, excluded.last_id) "
                "WHERE last_id != excluded.last_id",
                (domain, question.topic, question.text, question.change, today, question.id),
            )
        surplus = f"SELECT rowid FROM questions {_RAREST_LAST} LIMIT -1 OFFSET {MAX_TOPICS}"
        self._run(f"DELETE FROM questions WHERE rowid IN ({surplus})")

    def commonest(self, domain: str, most: int) -> list[KeptQuestion]:
        rows = self._run(
            "SELECT text, change, count, day FROM questions "
            f"WHERE domain = ? AND {INTACT['questions']} {_RAREST_LAST} LIMIT ?",
            (domain, most),
        )
        return [KeptQuestion(*row) for row in rows]

    def clear(self, domain: str) -> None:
        self._run("DELETE FROM questions WHERE domain = ?", (domain,))
