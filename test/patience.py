"""Waiting in tests. A deadline only ends a test that hangs, so it is far past any slow machine."""

import time

from trust_planner.ros.waiting import wait_for
from trust_planner.world.signature import is_fresh, signature_of

DEADLINE = 400


def soon(condition):
    return wait_for(condition, DEADLINE)


def until_settled(folder):
    """A file that has only just been written may still be changing, and so is never cached."""
    files = list(folder.rglob("*"))
    assert soon(lambda: is_fresh(signature_of(files, time.time_ns())))
