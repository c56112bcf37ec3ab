"""What is kept about someone apart from their records: whether they want any, and their link."""

import sqlite3
from collections.abc import Callable
from typing import NamedTuple

from trust_planner.people.schema import CHECKED, INTACT


class Wishes(NamedTuple):
    is_unrecorded: bool = False
    link_number: int = 0
    """How many of their links to the console have been withdrawn."""


class WishTable:
    """Write inside `Store.transaction`. It holds a salted hash in place of each id."""

    def __init__(self, database: sqlite3.Connection, mark_of: Callable[[str], bytes]) -> None:
        self._run = database.execute
        self._mark_of = mark_of

    def of(self, person: str) -> Wishes:
        query = (
            f"SELECT is_unrecorded, link_number FROM wishes WHERE mark = ? AND {INTACT['wishes']}"
        )
        row = self._run(query, (self._mark_of(person),)).fetchone()
        return Wishes(bool(row[0]), row[1]) if row else Wishes()

    def set_unrecorded(self, person: str, is_unrecorded: bool) -> None:
        self._save(person, self.of(person)._replace(is_unrecorded=is_unrecorded))

    def withdraw_link(self, person: str) -> None:
        wishes = self.of(person)
        self._save(person, wishes._replace(link_number=wishes.link_number + 1))

    def _save(self, person: str, wishes: Wishes) -> None:
        mark = self._mark_of(person)
        self._run("DELETE FROM wishes WHERE mark = ?", (mark,))
        if wishes != Wishes():
            self._run(f"INSERT INTO wishes ({CHECKED['wishes']}) VALUES (?, ?, ?)", (mark, *wishes))
