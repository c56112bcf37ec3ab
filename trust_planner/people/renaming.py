"""A step in upgrading a store: ids get their normal form, and those that then agree become one."""

import json
import sqlite3

from trust_planner.ids import normal_id
from trust_planner.people.event_log import EventLog
from trust_planner.people.messages import DEFAULT_PERSON
from trust_planner.people.schema import CHECKED, INTACT

_PEOPLE_OF_A_ROUTE = 4


def normalise_ids(database: sqlite3.Connection) -> None:
    log = EventLog(database, lambda: 0)
    for old in log.people():
        if _normal(old) != old:
            _rename(database, log, old, _normal(old))
    query = f"SELECT id, person, course FROM plans WHERE {INTACT['plans']}"
    for plan_id, person, course in database.execute(query).fetchall():
        route = json.loads(course)
        people = route[_PEOPLE_OF_A_ROUTE] if len(route) > _PEOPLE_OF_A_ROUTE else None
        if all(_normal(name) == name for name in (person, *(people or ()))):
            continue
        if people:
            route[_PEOPLE_OF_A_ROUTE] = list(dict.fromkeys(map(_normal, people)))
        row = _normal(person), json.dumps(route), plan_id
        database.execute("UPDATE plans SET person = ?, course = ? WHERE id = ?", row)
        _seal(database, "plans", _normal(person))


def _rename(database: sqlite3.Connection, log: EventLog, old: str, new: str) -> None:
    """An event that both ids have, such as a step that both were said to watch, is kept once."""
    for table in ("people", "events"):
        check = f"SELECT count(*) FROM {table} WHERE person IN (?, ?) AND {INTACT[table]}"
        database.execute(check, (old, new)).fetchone()  # new checksums would hide damage
        database.execute(f"UPDATE OR IGNORE {table} SET person = ? WHERE person = ?", (new, old))
        database.execute(f"DELETE FROM {table} WHERE person = ?", (old,))
        _seal(database, table, new)
    database.execute("DELETE FROM snapshots WHERE person = ?", (old,))
    log.replay_all_of(new)
    _seal(database, "snapshots", new)


def _seal(database: sqlite3.Connection, table: str, person: str) -> None:
    query = f"UPDATE {table} SET checksum = checksum_of({CHECKED[table]}) WHERE person = ?"
    database.execute(query, (person,))


def _normal(person: str) -> str:
    return normal_id(person) or DEFAULT_PERSON
