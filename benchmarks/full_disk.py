"""A stand-in for a full disk: a process's every write to a file fails."""

import resource
from contextlib import contextmanager


def set_disk_full(pid, is_full):
    """0 is this process."""
    _, hard_limit = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0 if is_full else hard_limit, hard_limit))


@contextmanager
def full_disk(pid=0):
    set_disk_full(pid, True)
    try:
        yield
    finally:
        set_disk_full(pid, False)
