"""Noticing that a file has changed since it was read."""

import os
from collections.abc import Iterable

Signature = tuple[tuple[str, tuple[int, ...]], ...]


def signature_of(paths: Iterable[str | os.PathLike[str]]) -> Signature:
    return tuple((os.fspath(path), _marks(os.fspath(path))) for path in paths)


def is_fresh(signature: Signature) -> bool:
    return all(_marks(path) == marks for path, marks in signature)


def _marks(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)  # noqa: PTH116 (this runs on every request)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
