"""The store's SQLite file: where it is, and opening it without doing harm."""

import os
import re
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from trust_planner.errors import TrustPlannerError
from trust_planner.people import schema
from trust_planner.people.audit import audit
from trust_planner.people.claims import is_claimed
from trust_planner.people.renaming import normalise_ids
from trust_planner.people.schema import APPLICATION_ID, FORMAT_VERSION

BUSY_SECONDS = 30
# By SQLite's own words, since Python 3.10 does not pass on its codes.
_FAULTS_OF_THE_SYSTEM = re.compile(
    "access permission denied|attempt to write a readonly|disk I/O error|database or disk is full"
    "|unable to open database|locking protocol|database (table|schema) is locked"
)


class StoreError(TrustPlannerError):
    """The store cannot be read or written."""


class StoreBusyError(StoreError):
    """Another program is writing to the store."""


def default_store(namespace: str = "") -> Path:
    """Under the ROS home folder. Each namespace is another robot, and has its own."""
    home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
    return home / "trust_planner" / namespace.strip("/") / "people.sqlite"


@contextmanager
def named_errors(path: Path) -> Iterator[None]:
    """Turn what SQLite and the system raise into an error that names the store."""
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError, BrokenPipeError):
        raise  # our own mistakes, or a closed pipe: no fault of the file
    except (sqlite3.DatabaseError, OSError, zlib.error, UnicodeDecodeError) as error:
        if str(error).startswith("database is locked"):
            raise StoreBusyError(f"another program keeps the store {path} locked.") from None
        if isinstance(error, OSError) or _FAULTS_OF_THE_SYSTEM.match(str(error)):
            cause = getattr(error, "strerror", None) or error
            remedy = "Check its path, its owner and the free space on its disk."
            raise StoreError(f"the store {path} cannot be used: {cause}. {remedy}") from None
        # SQLite quotes what it cannot read, which may be a person's id, and errors are logged.
        cause = "a record is garbled" if re.search("user-defined|decode", str(error)) else error
        raise StoreError(
            f"the store {path} is damaged, or is no store ({cause}). It was left as it is: "
            "restore a backup, or move it away to start afresh."
        ) from None


def open_for_reading(path: Path) -> sqlite3.Connection:
    """The file is never changed: one that is missing, or of an older format, is made in memory."""
    with ExitStack() as cleanup:
        stored = cleanup.enter_context(closing(_connect(_read_only_uri(path))))
        stored.execute("BEGIN")
        if version := _format_of(stored, path):
            schema.check_structure(stored, version)
        if version == FORMAT_VERSION:
            stored.rollback()
            cleanup.pop_all()
            return stored
        copy = _connect(":memory:")
        stored.backup(copy)
    schema.upgrade(copy, version, time.monotonic())
    if version < schema.FIRST_WITH_CHECKSUMS:
        audit(copy)
    normalise_ids(copy)
    return copy


def open_for_writing(path: Path, check_rows: bool) -> sqlite3.Connection:
    """Check the whole file without touching it, and only then open it. Its owner alone may read."""
    with closing(open_for_reading(path)) as reader:
        if check_rows:
            schema.check_rows(reader)
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    for file in (path, Path(f"{path}-wal"), Path(f"{path}-shm")):
        if file.exists() and file.stat().st_mode & 0o077:
            file.chmod(0o600)
    connection = _connect(path.absolute().as_uri())
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA secure_delete = ON")
    if _format_of(connection, path) < FORMAT_VERSION:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            _upgrade(connection, path)
    schema.keep_checksums(connection)
    return connection


def _read_only_uri(path: Path) -> str:
    if not path.exists():
        return ":memory:"
    if path.stat().st_size == 1:  # SQLite takes this for an empty file
        raise sqlite3.DatabaseError("file is not a database")
    # Even a reader makes a log beside the file, as it cannot in a backup's read-only folder.
    frozen = not (os.access(path.resolve().parent, os.W_OK) or Path(f"{path}-wal").exists())
    return f"{path.absolute().as_uri()}?mode=ro&immutable={frozen:d}"


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    schema.add_functions(connection)
    return connection


def _upgrade(connection: sqlite3.Connection, path: Path) -> None:
    if (version := _format_of(connection, path)) == FORMAT_VERSION:
        return  # another process was quicker
    if version and is_claimed(path):
        raise StoreError(f"an older node has the store {path}, in format {version}. Stop it first.")
    schema.upgrade(connection, version, time.monotonic())
    normalise_ids(connection)


def _format_of(connection: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file. Anything else that is not ours is refused."""
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not (application or version or tables):
        return 0
    if application != APPLICATION_ID:
        raise StoreError(f"{path} is another program's database, not a store. Name another file.")
    if version > FORMAT_VERSION:
        raise StoreError(
            f"the store {path} has format {version}, and this version reads up to "
            f"{FORMAT_VERSION}. It was left as it is: upgrade trust_planner."
        )
    if version < 1:
        raise sqlite3.DatabaseError(f"there is no format {version}")
    return int(version)
