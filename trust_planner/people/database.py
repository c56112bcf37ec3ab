"""The store's SQLite file: where it is, its format, and opening it without doing harm."""

import fcntl
import json
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from trust_planner.errors import TrustPlannerError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"TrPl")
BUSY_SECONDS = 30

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS people (person TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS contexts (number INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
CREATE TABLE IF NOT EXISTS events (
    person TEXT NOT NULL, domain TEXT NOT NULL, place TEXT NOT NULL, id TEXT NOT NULL,
    kind TEXT NOT NULL, stamp INTEGER NOT NULL, context INTEGER NOT NULL,
    plan_id TEXT, step INTEGER, action TEXT, feature TEXT, answer INTEGER, surprise REAL,
    choices INTEGER, likelihood BLOB);
CREATE INDEX IF NOT EXISTS events_in_order ON events (person, domain, place);
CREATE UNIQUE INDEX IF NOT EXISTS events_by_id ON events (person, id, kind = 'watched');
CREATE INDEX IF NOT EXISTS feedback_by_step ON events (plan_id, step)
    WHERE kind IN ('expected', 'surprise');
CREATE TABLE IF NOT EXISTS snapshots (
    person TEXT NOT NULL, domain TEXT NOT NULL, place TEXT NOT NULL, events INTEGER NOT NULL,
    features TEXT NOT NULL, weights BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS snapshots_in_order ON snapshots (person, domain, place);
CREATE TABLE IF NOT EXISTS plans (
    id TEXT PRIMARY KEY, person TEXT NOT NULL, phase TEXT NOT NULL, touched REAL NOT NULL,
    closed TEXT NOT NULL, progress TEXT NOT NULL, course TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS plans_by_age ON plans (phase, touched);
CREATE TABLE IF NOT EXISTS notices (person TEXT NOT NULL, context INTEGER, event_id TEXT);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class StoreError(TrustPlannerError):
    """The store cannot be read or written."""


def default_store(namespace: str = "") -> Path:
    """Under the ROS home folder. Each namespace is another robot, and has its own."""
    home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
    return home / "trust_planner" / namespace.strip("/") / "people.sqlite"


@contextmanager
def named_errors(path: Path) -> Iterator[None]:
    """Turn what SQLite and the system raise into an error that names the store."""
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        remedy = "Check its path, its owner and the free space on its disk."
        raise StoreError(f"the store {path} cannot be used: {cause}. {remedy}") from None
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
        raise  # our own mistakes, and no fault of the file
    except (sqlite3.DatabaseError, zlib.error, json.JSONDecodeError) as error:
        raise StoreError(
            f"the store {path} is damaged, or is no store ({error}). It was left as it is: "
            "restore a backup, or move it away to start afresh."
        ) from None


def open_for_reading(path: Path) -> sqlite3.Connection:
    """A store that does not exist yet reads as an empty one, and is not created."""
    if path.exists():
        if path.stat().st_size == 1:  # SQLite takes this for an empty file
            raise sqlite3.DatabaseError("file is not a database")
        connection = _connect(f"{path.absolute().as_uri()}?mode=ro")
        try:
            if _has_our_format(connection, path):
                return connection
        except BaseException:
            connection.close()
            raise
        connection.close()
    connection = _connect(":memory:")
    connection.executescript(_SCHEMA)
    return connection


def open_for_writing(path: Path) -> sqlite3.Connection:
    """Check the whole file without touching it, and only then open it. Its owner alone may read."""
    with closing(open_for_reading(path)) as reader:
        if (verdict := reader.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(" ".join(verdict.split()))
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    for file in (path, Path(f"{path}-wal"), Path(f"{path}-shm")):
        if file.exists() and file.stat().st_mode & 0o077:
            file.chmod(0o600)
    connection = _connect(path.absolute().as_uri())
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA secure_delete = ON")
    if not _has_our_format(connection, path):
        connection.executescript(_SCHEMA)
    return connection


def claim_for_node(path: Path) -> BinaryIO | None:
    """Return a file that marks the store as a node's while it is open; None if a node has it."""
    _marker(path).touch(mode=0o600)
    file = _marker(path).open("rb")
    for _ in range(20):  # `node_is_running` in another process holds it for an instant
        if _lock(file, fcntl.LOCK_EX):
            return file
        time.sleep(0.01)
    file.close()
    return None


def node_is_running(path: Path) -> bool:
    if not _marker(path).exists():
        return False
    with _marker(path).open("rb") as file:
        return not _lock(file, fcntl.LOCK_SH)


def _marker(path: Path) -> Path:
    return Path(f"{path.resolve()}.lock")


def _lock(file: BinaryIO, kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(
        uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )


def _has_our_format(connection: sqlite3.Connection, path: Path) -> bool:
    """False for an empty file. Anything else that is not ours is refused."""
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not (application or version or tables):
        return False
    if application != APPLICATION_ID:
        raise StoreError(f"{path} is another program's database, not a store. Name another file.")
    if version > FORMAT_VERSION:
        raise StoreError(
            f"the store {path} has format {version}, and this version reads up to "
            f"{FORMAT_VERSION}. It was left as it is: upgrade trust_planner."
        )
    return True
