"""Making RViz markers."""

from visualization_msgs.msg import Marker

from trust_planner.execution.geometry import Pose2D
from trust_planner.ros.interfaces import set_pose


def clearing() -> Marker:
    """With a namespace, RViz would clear that one alone."""
    return Marker(ns="", action=Marker.DELETEALL)


def marker(kind: int, pose: Pose2D, colour: str, *size: float) -> Marker:
    """The colour is #rrggbb, and one size stands for all three."""
    shape = Marker(type=kind)
    set_pose(shape.pose, pose)
    shape.scale.x, shape.scale.y, shape.scale.z = (size * 3)[:3]
    red, green, blue = bytes.fromhex(colour[1:])
    shape.color.r = red / 255
    shape.color.g = green / 255
    shape.color.b = blue / 255
    shape.color.a = 1.0
    return shape
