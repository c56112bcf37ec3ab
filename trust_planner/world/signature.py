"""Noticing that a file has changed since it was read."""

import os
import time
from collections.abc import Iterable
from pathlib import Path

Signature = tuple[tuple[str, tuple[int, ...]], ...]
SECOND = 10**9
STALE = (-1,)
"""Marks that no file has."""


def signature_of(paths: Iterable[Path], read_since: int) -> Signature:
    """Which files a load reads is known only after it, so one that changed meanwhile is stale."""
    marks = {path: _marks(str(path)) for path in paths}
    return tuple(
        (str(path), STALE if _has_changed_since(path, read_since) else marks[path])
        for path in marks
    )


def _has_changed_since(path: Path, began: int) -> bool:
    """The file, or any link on the way to it. Times are in nanoseconds."""
    try:
        links = [part for part in (path, *path.parents) if part.is_symlink()]
        times = [path.stat().st_ctime_ns, *(link.lstat().st_ctime_ns for link in links)]
    except OSError:
        return True
    now = time.time_ns()
    return any(began - _lag_of(changed) <= changed <= now for changed in times)


def _lag_of(file_time: int) -> int:
    """A file's time lags by up to a tick of the kernel, or by 2 s where it has whole seconds."""
    has_fraction = file_time % SECOND
    return SECOND // 50 if has_fraction else 2 * SECOND


def is_fresh(signature: Signature) -> bool:
    return all(_marks(path) == marks for path, marks in signature)


def _marks(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)  # noqa: PTH116 (this runs on every request)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
