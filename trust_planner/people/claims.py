"""Locks that show which file a running program uses. They end with it, however it ends."""

import fcntl
import time
from pathlib import Path
from typing import BinaryIO


def claim(path: Path) -> BinaryIO | None:
    """The claim lasts while the returned file is open. None if another program has it."""
    _marker(path).touch(mode=0o600)
    file = _marker(path).open("rb")
    for _ in range(20):  # `is_claimed` in another process holds it for an instant
        if _lock(file, fcntl.LOCK_EX):
            return file
        time.sleep(0.01)
    file.close()
    return None


def is_claimed(path: Path) -> bool:
    if not was_ever_claimed(path):
        return False
    with _marker(path).open("rb") as file:
        return not _lock(file, fcntl.LOCK_SH)


def was_ever_claimed(path: Path) -> bool:
    return _marker(path).exists()


def _marker(path: Path) -> Path:
    return Path(f"{path.resolve()}.lock")


def _lock(file: BinaryIO, kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
