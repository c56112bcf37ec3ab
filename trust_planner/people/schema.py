"""The store's tables in each format, and the checksum that each row carries."""

import sqlite3
import zlib
from contextlib import closing
from functools import cache

FORMAT_VERSION = 3
FIRST_WITH_CHECKSUMS = 2
APPLICATION_ID = int.from_bytes(b"TrPl", "big")

CHECKED = {
    "people": "person",
    "contexts": "number, text",
    "events": "person, domain, place, id, kind, stamp, context, plan_id, step, action, feature, "
    "answer, surprise, choices, likelihood, reluctance",
    "snapshots": "person, domain, place, events, features, weights",
    "plans": "id, person, phase, touched, closed, progress, course",
    "notices": "person, context, event_id",
    "clock": "latest, shift, shifted_since, last_uptime, uptime_at_boot",
    "settings": "salt, plan_idle_time",
    "forgotten": "mark, time, uptime",
    "wishes": "mark, is_unrecorded, link_number",
    "answers": "person, study, design, condition, page, part, shown, question, answer, score, "
    "stamp",
    "questions": "domain, topic, text, change, count, day, last_id",
}
"""The columns of each table, but for its checksum. `place` is a sort key, `course` a route."""
INTACT = {table: f"intact(checksum, {columns})" for table, columns in CHECKED.items()}
"""A condition for a query of that table, which raises at a damaged row."""

# A store must match this text to the letter: add a step, and never edit a released one.
_STEPS = (
    f"""
CREATE TABLE people (person TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE contexts (number INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
CREATE TABLE events (
    person TEXT NOT NULL, domain TEXT NOT NULL, place TEXT NOT NULL, id TEXT NOT NULL,
    kind TEXT NOT NULL, stamp INTEGER NOT NULL, context INTEGER NOT NULL,
    plan_id TEXT, step INTEGER, action TEXT, feature TEXT, answer INTEGER, surprise REAL,
    choices INTEGER, likelihood BLOB);
CREATE INDEX events_in_order ON events (person, domain, place);
CREATE UNIQUE INDEX events_by_id ON events (person, id, kind = 'watched');
CREATE INDEX feedback_by_step ON events (plan_id, step)
    WHERE kind IN ('expected', 'surprise');
CREATE TABLE snapshots (
    person TEXT NOT NULL, domain TEXT NOT NULL, place TEXT NOT NULL, events INTEGER NOT NULL,
    features TEXT NOT NULL, weights BLOB NOT NULL);
CREATE INDEX snapshots_in_order ON snapshots (person, domain, place);
CREATE TABLE plans (
    id TEXT PRIMARY KEY, person TEXT NOT NULL, phase TEXT NOT NULL, touched REAL NOT NULL,
    closed TEXT NOT NULL, progress TEXT NOT NULL, course TEXT NOT NULL);
CREATE INDEX plans_by_age ON plans (phase, touched);
CREATE TABLE notices (person TEXT NOT NULL, context INTEGER, event_id TEXT);
PRAGMA application_id = {APPLICATION_ID}
""",
    """
ALTER TABLE people ADD checksum INTEGER;
ALTER TABLE contexts ADD checksum INTEGER;
ALTER TABLE events ADD reluctance BLOB;
ALTER TABLE events ADD checksum INTEGER;
ALTER TABLE snapshots ADD checksum INTEGER;
ALTER TABLE plans ADD checksum INTEGER;
ALTER TABLE notices ADD checksum INTEGER;
DROP INDEX feedback_by_step;
DROP INDEX events_in_order;
CREATE INDEX events_by_step ON events (plan_id, step) WHERE step > 0;
CREATE INDEX events_in_order ON events (person, place, domain);
CREATE TABLE clock (
    latest INTEGER, shift INTEGER, shifted_since INTEGER, last_uptime REAL, uptime_at_boot REAL,
    checksum INTEGER);
CREATE TABLE settings (salt BLOB, plan_idle_time REAL, checksum INTEGER);
CREATE TABLE forgotten (mark BLOB PRIMARY KEY, time INTEGER, uptime REAL, checksum INTEGER);
CREATE TABLE answers (
    person TEXT NOT NULL, study TEXT NOT NULL, design TEXT, condition TEXT, page INTEGER,
    part TEXT, shown TEXT, question TEXT, answer TEXT, score REAL, stamp INTEGER, checksum INTEGER);
CREATE UNIQUE INDEX answers_by_person ON answers (person, page, question);
CREATE INDEX answers_by_study ON answers (study, page);
INSERT INTO clock SELECT ifnull(max(stamp), 0), 0, 0, 0, -:monotonic, NULL FROM events;
INSERT INTO settings VALUES (randomblob(16), 3600, NULL);
-- From seconds since 1970 to an uptime of about 0, in the same order.
UPDATE plans SET touched = touched / 1e12;
UPDATE plans SET phase = 'done' WHERE phase = 'started'
    AND json_extract(progress, '$[0]') = json_extract(course, '$[3]')
""",
    """
CREATE TABLE wishes (
    mark BLOB PRIMARY KEY, is_unrecorded INTEGER, link_number INTEGER, checksum INTEGER);
CREATE TABLE questions (
    domain TEXT NOT NULL, topic TEXT NOT NULL, text TEXT NOT NULL, change TEXT NOT NULL,
    count INTEGER NOT NULL, day TEXT NOT NULL, last_id TEXT NOT NULL, checksum INTEGER);
CREATE UNIQUE INDEX questions_by_topic ON questions (domain, topic)
""",
)


def add_functions(database: sqlite3.Connection) -> None:
    database.create_function("checksum_of", -1, _checksum)
    database.create_function("intact", -1, _intact)


def upgrade(database: sqlite3.Connection, version: int, monotonic: float) -> None:
    """In a transaction, bring a store of that format, or with 0 an empty file, to the newest."""
    _run_steps(database, _STEPS[version:], monotonic)
    if version < FIRST_WITH_CHECKSUMS:  # else new checksums would hide damage
        for table, columns in CHECKED.items():
            database.execute(f"UPDATE {table} SET checksum = checksum_of({columns})")
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def keep_checksums(database: sqlite3.Connection) -> None:
    """From now on, give each row that this connection writes its checksum."""
    for table, columns in CHECKED.items():
        key = "person" if table == "people" else "rowid"
        seal = f"UPDATE {table} SET checksum = checksum_of({columns}) WHERE {key} = new.{key};"
        database.executescript(f"""
            CREATE TEMP TRIGGER {table}_added AFTER INSERT ON {table} BEGIN {seal} END;
            CREATE TEMP TRIGGER {table}_changed AFTER UPDATE OF {columns} ON {table} BEGIN
                SELECT intact(old.checksum, old.{columns.replace(", ", ", old.")}); {seal} END;
        """)


def check_structure(database: sqlite3.Connection, version: int) -> None:
    """Raise DatabaseError unless the tables are those of the format, and match their indexes."""
    if not _expected(version) <= _definitions(database):
        raise sqlite3.DatabaseError(f"its tables are not those of format {version}")
    if (verdict := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(" ".join(verdict.split()))


def check_rows(database: sqlite3.Connection) -> None:
    for table, intact in INTACT.items():
        database.execute(f"SELECT count(*) FROM {table} WHERE {intact}").fetchone()


def _checksum(*row: object) -> int:
    return zlib.crc32(ascii(row).encode())


def _intact(checksum: int, *row: object) -> bool:
    if checksum != _checksum(*row):
        raise sqlite3.DatabaseError
    return True


def _run_steps(database: sqlite3.Connection, steps: tuple[str, ...], monotonic: float) -> None:
    for statement in ";".join(steps).split(";"):  # `executescript` would commit
        database.execute(statement, {"monotonic": monotonic})


def _definitions(database: sqlite3.Connection) -> set[tuple[str, ...]]:
    return set(database.execute("SELECT type, name, tbl_name, sql FROM sqlite_master"))


@cache
def _expected(version: int) -> set[tuple[str, ...]]:
    with closing(sqlite3.connect(":memory:")) as database:
        _run_steps(database, _STEPS[:version], 0.0)
        return _definitions(database)
