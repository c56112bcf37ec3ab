"""The journal's SQLite file: its tables, its transactions, and its clock."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from trust_planner.errors import InputError
from trust_planner.people.claims import claim
from trust_planner.people.database import StoreError

FORMAT = 2
"""Format 1 was a JSON file."""
APPLICATION_ID = int.from_bytes(b"TrPJ", "big")
SQLITE_HEADER = b"SQLite format 3\0"
BUSY_SECONDS = 0.2
"""How long to wait for another program's lock. The robot's other callbacks wait meanwhile."""
START_ANEW = "To begin anew, move it away, and put the robot where the problem says it is."

Query = Callable[[str, Sequence[object]], list[Any]]

_SCHEMA = f"""
BEGIN;
CREATE TABLE state (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE errands (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, goal TEXT NOT NULL, merge INTEGER NOT NULL,
    status TEXT NOT NULL, message TEXT NOT NULL, is_cancelled INTEGER NOT NULL,
    priority INTEGER NOT NULL, waits_for TEXT NOT NULL, lapse_due REAL NOT NULL,
    blocking_news TEXT NOT NULL, retries INTEGER NOT NULL, has_begun INTEGER NOT NULL,
    request TEXT NOT NULL, end_number INTEGER);
CREATE INDEX errands_by_end ON errands (end_number);
CREATE TABLE posted_facts (number INTEGER PRIMARY KEY AUTOINCREMENT, json TEXT NOT NULL);
CREATE TABLE findings (
    subject TEXT PRIMARY KEY, now TEXT NOT NULL, afterwards TEXT NOT NULL, due REAL NOT NULL,
    version INTEGER NOT NULL, robot TEXT NOT NULL, news TEXT NOT NULL, news_name TEXT NOT NULL,
    is_pending INTEGER NOT NULL);
CREATE INDEX findings_pending ON findings (is_pending);
CREATE TABLE outbox (
    number INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, json TEXT NOT NULL);
CREATE TABLE entries (
    number INTEGER PRIMARY KEY, time REAL NOT NULL, seconds REAL NOT NULL, kind TEXT NOT NULL,
    text TEXT NOT NULL, place TEXT NOT NULL, action TEXT NOT NULL, plan_id TEXT NOT NULL,
    step INTEGER NOT NULL, watchers INTEGER NOT NULL, details TEXT NOT NULL);
CREATE INDEX entries_by_time ON entries (time);
CREATE INDEX entries_by_kind ON entries (kind, time);
CREATE INDEX steps_by_action ON entries (action) WHERE kind = 'done';
CREATE TABLE errand_entries (
    errand TEXT NOT NULL, entry INTEGER NOT NULL, PRIMARY KEY (errand, entry)) WITHOUT ROWID;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class JournalError(StoreError):
    """The journal cannot be written now, as on a full disk. Nothing of that write has happened."""


class Journal:
    """Safe across threads. Without a path it is held in memory, for an executor that does not stay.

    Its clock counts seconds that no jump of the computer's clock disturbs. It goes on from one
    run to the next, and stands still only while the computer is off.
    """

    def __init__(
        self, path: Path | None = None, steady_clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.path = path
        self.lock = threading.RLock()
        self._steady_clock = steady_clock
        self._after_commit: list[Callable[[], None]] = []
        self._database = _open(path)
        self._clock_offset = _resumed_time(self.value("clock")) - steady_clock()

    def close(self) -> None:
        with self.lock:
            self._database.close()

    def now(self) -> float:
        return self._steady_clock() + self._clock_offset

    def run(self, query: str, parameters: Sequence[object] = ()) -> list[Any]:
        """Return its rows. A query that writes belongs in a `transaction`."""
        with self.lock, _named_errors(self.path):
            return self._database.execute(query, parameters).fetchall()

    def insert(self, query: str, parameters: Sequence[object]) -> int:
        """Return the new row's number."""
        with _named_errors(self.path):
            return self._database.execute(query, parameters).lastrowid or 0

    def value(self, name: str) -> Any:
        rows = self.run("SELECT json FROM state WHERE name = ?", [name])
        return json.loads(rows[0][0]) if rows else None

    def set_value(self, name: str, value: Any) -> None:
        self.run("REPLACE INTO state VALUES (?, ?)", [name, json.dumps(value)])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Write all or nothing, and wait for the disk. One inside another is part of that one."""
        with self.lock:
            if self._database.in_transaction:
                yield
                return
            try:
                self.run("BEGIN IMMEDIATE")
                yield
                clock = {"now": self.now(), "boot": _boot_id(), "uptime": time.monotonic()}
                self.set_value("clock", clock)
                self.run("COMMIT")
            except BaseException:
                self._after_commit.clear()
                self._database.rollback()
                raise
            callbacks = self._after_commit
            self._after_commit = []
            for callback in callbacks:
                callback()

    def after_commit(self, callback: Callable[[], None]) -> None:
        """In a transaction: call this once it is on the disk, and never if it fails."""
        if callback not in self._after_commit:
            self._after_commit.append(callback)

    def erase_deleted(self) -> bool:
        """Empty the write-ahead log, which still has deleted rows. False if that must wait."""
        with self.lock, suppress(JournalError):
            self.run("PRAGMA busy_timeout = 0")  # a reader may take long
            try:
                [(is_busy, *_)] = self.run("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                self.run(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000:.0f}")
            return not is_busy
        return False


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Keep other executors from this journal."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        own_claim = claim(path)
    except OSError as error:
        raise JournalError(_unwritable(path, error)) from None
    if own_claim is None:
        raise InputError(f"another executor is using {path}.")
    with own_claim:
        yield


@contextmanager
def reading_file(path: Path) -> Iterator[Query]:
    """As of one moment, and with a connection of its own, so that it never holds up the robot."""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            database.execute("BEGIN")
            check_format(database, path)
            yield lambda query, values: database.execute(query, values).fetchall()
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: cannot be read as an executor's journal: {error}.") from None


def check_format(database: sqlite3.Connection, path: Path | None) -> bool:
    """Whether it has the tables yet. Raises InputError for a file that is no journal of ours."""
    [(application,)] = database.execute("PRAGMA application_id")
    [(version,)] = database.execute("PRAGMA user_version")
    [(tables,)] = database.execute("SELECT count(*) FROM sqlite_master")
    if not (application or version or tables):
        return False
    if application != APPLICATION_ID:
        raise InputError(f"{path}: cannot be used: it is no executor's journal. Name another file.")
    if version != FORMAT:
        raise InputError(f"{path}: cannot be used: it is of a newer release. Upgrade this one.")
    return True


def _open(path: Path | None) -> sqlite3.Connection:
    with _named_errors(path), ExitStack() as on_error:
        if path and not path.exists():
            path.touch(mode=0o600)
        database = sqlite3.connect(
            path or ":memory:", BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        on_error.enter_context(closing(database))
        has_tables = check_format(database, path)
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = FULL")
        database.execute("PRAGMA secure_delete = ON")
        if not has_tables:
            database.executescript(_SCHEMA)
        on_error.pop_all()
        return database


@contextmanager
def _named_errors(path: Path | None) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        raise JournalError(_unwritable(path, error)) from None
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
        raise  # our own mistakes, and no fault of the file
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: cannot be used: {error}. {START_ANEW}") from None


def _unwritable(path: Path | None, error: Exception) -> str:
    cause = getattr(error, "strerror", None) or error
    return f"the journal {path} cannot be written: {cause}. Check the free space on its disk."


def _resumed_time(saved: dict[str, Any] | None) -> float:
    """After a reboot nothing says for sure how much time has passed, so none counts."""
    if not saved:
        return 0.0
    is_same_boot = saved["boot"] and saved["boot"] == _boot_id()
    downtime = time.monotonic() - saved["uptime"] if is_same_boot else 0.0
    return float(saved["now"] + max(0.0, downtime))


def _boot_id() -> str:
    with suppress(OSError):
        return Path("/proc/sys/kernel/random/boot_id").read_text()
    return ""
