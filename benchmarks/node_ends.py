"""Checking that processes have ended. It needs no ROS."""

import psutil

from trust_planner.ros.waiting import wait_for


def have_ended(processes):
    """Whether they end soon. An orphan stays a zombie where nothing reaps it, as in a container."""

    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return wait_for(lambda: all(map(has_ended, processes)), 20)
