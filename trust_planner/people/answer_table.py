"""The store's answers to studies, and the designs that they were given under."""

import sqlite3
import time
from collections.abc import Iterable
from typing import NamedTuple

from trust_planner.people.schema import CHECKED, INTACT

_SELECT = f"SELECT {CHECKED['answers']} FROM answers WHERE {INTACT['answers']}"
_DESIGN = "design"
"""The `part` of a row that holds a version of a study's file, and no answer."""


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


class StoredDesign(NamedTuple):
    """A version of a study's file. It holds for the answers that were stored after it."""

    version: int
    text: str


class AnswerTable:
    """Write inside `Store.transaction`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, answers: Iterable[StudyAnswer]) -> None:
        query = f"INSERT INTO answers ({CHECKED['answers']}) VALUES ({'?, ' * 10}?)"
        self._database.executemany(query, answers)

    def of_person(self, person: str) -> list[StudyAnswer]:
        return self._where("person = ?", person)

    def keep_design(self, study: str, fingerprint: str, text: str) -> None:
        """Call this before adding answers. It adds a row only if the design has changed."""
        key = f"{_DESIGN}\n{study}"  # no person's id has a line end
        versions = self.of_person(key)
        if not versions or versions[-1].answer != text:
            page = -1 - len(versions)  # participants' pages count up from 0
            row = key, study, fingerprint, "", page, _DESIGN, "", "", text, None, time.time_ns()
            self.add([StudyAnswer(*row)])

    def of_study(self, study: str) -> list[StudyAnswer | StoredDesign]:
        """In the order in which they were stored."""
        return [
            StoredDesign(-row.page, row.answer) if row.part == _DESIGN else row
            for row in self._where("study = ?", study)
        ]

    def consents(self, study: str) -> list[StudyAnswer]:
        return self._where("study = ? AND page = 0", study)

    def erase(self, person: str) -> int:
        return self._database.execute("DELETE FROM answers WHERE person = ?", (person,)).rowcount

    def _where(self, condition: str, value: str) -> list[StudyAnswer]:
        rows = self._database.execute(f"{_SELECT} AND {condition} ORDER BY rowid", (value,))
        return [StudyAnswer(*row) for row in rows]
