"""Saying what is missing where ROS is needed and absent. This file works without ROS."""

from importlib.util import find_spec

from trust_planner.errors import InputError


def missing_ros() -> str:
    """What to do to get ROS, or nothing if it is all there."""
    if not find_spec("rclpy"):
        return (
            "this needs ROS 2. Source your ROS workspace or, on a machine without ROS, "
            "run `pip install '.[ros]'` in the checkout."
        )
    if not find_spec("trust_planner.msg"):
        return (
            "this copy has no ROS interfaces. With ROS 2, build it with colcon and source the "
            "workspace. Without, install a C++ compiler and Python's headers, and install again."
        )
    return ""


def require_ros() -> None:
    if remedy := missing_ros():
        raise InputError(remedy)
