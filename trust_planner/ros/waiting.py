"""Waiting with a deadline. This file works without ROS."""

import time
from collections.abc import Callable


def wait_for(
    condition: Callable[[], object], seconds: float, clock: Callable[[], float] = time.monotonic
) -> bool:
    """Whether the condition came true in time."""
    deadline = clock() + seconds
    while not condition():
        if clock() > deadline:
            return bool(condition())
        time.sleep(0.005)
    return True
