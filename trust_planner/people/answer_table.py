"""The store's answers to studies."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from trust_planner.people.schema import CHECKED, INTACT

_SELECT = f"SELECT {CHECKED['answers']} FROM answers WHERE {INTACT['answers']}"


class StudyAnswer(NamedTuple):
    """One answer. A row without a question says that its page was passed."""

    person: str
    study: str
    design: str
    """Equal for all who were given the same conditions and questions."""
    condition: str
    page: int
    """0 is the consent."""
    part: str
    shown: str
    question: str
    answer: str
    score: float | None
    stamp: int


class AnswerTable:
    """Write inside `Store.transaction`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, answers: Iterable[StudyAnswer]) -> None:
        query = f"INSERT INTO answers ({CHECKED['answers']}) VALUES ({'?, ' * 10}?)"
        self._database.executemany(query, answers)

    def of_person(self, person: str) -> list[StudyAnswer]:
        return self._where("person = ?", person)

    def of_study(self, study: str) -> list[StudyAnswer]:
        return self._where("study = ?", study)

    def consents(self, study: str) -> list[StudyAnswer]:
        return self._where("study = ? AND page = 0", study)

    def erase(self, person: str) -> int:
        return self._database.execute("DELETE FROM answers WHERE person = ?", (person,)).rowcount

    def _where(self, condition: str, value: str) -> list[StudyAnswer]:
        rows = self._database.execute(f"{_SELECT} AND {condition} ORDER BY rowid", (value,))
        return [StudyAnswer(*row) for row in rows]
