"""Noticing that a file has changed since it was read."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

Signature = tuple[tuple[str, tuple[int, ...]], ...]


def signature_of(paths: Iterable[Path], read_since: int) -> Signature:
    """Which files a load reads is known only after it, so one that changed meanwhile is stale."""
    marks = {path: _marks(str(path)) for path in paths}
    return tuple(
        (str(path), (-1,) if _changed_since(path, read_since) else marks[path]) for path in marks
    )


def _changed_since(path: Path, began: int) -> bool:
    times = []
    with suppress(OSError):
        links = (part for part in (path, *path.parents) if part.is_symlink())
        times = [path.stat().st_ctime_ns, *(link.lstat().st_ctime_ns for link in links)]
    # A file's time lags by up to a tick of the kernel, or by 2 s where it has whole seconds.
    lags = (2 * 10**7 if changed % 10**9 else 2 * 10**9 for changed in times)
    now = time.time_ns()
    return not times or any(began - lag <= it <= now for it, lag in zip(times, lags, strict=True))


def is_fresh(signature: Signature) -> bool:
    return all(_marks(path) == marks for path, marks in signature)


def _marks(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)  # noqa: PTH116 (this runs on every request)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
