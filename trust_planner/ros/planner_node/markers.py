"""Critical states as RViz markers."""

import math
import textwrap
from typing import Any

from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from trust_planner.policies.explanation import Explanation, Pose

_CHOSEN, _OTHER, _TEXT = (0.15, 0.55, 1.0), (0.8, 0.25, 0.9), (1.0, 1.0, 1.0)
_LETTER = 0.25  # metres
_ORIGIN = Pose(0.0, 0.0, 0.0, "map")


def to_markers(explanation: Explanation, stamp: Any) -> MarkerArray:
    """A number, and arrows for the chosen and the worst action, at each example that has a pose.

    The sentences stand in a list below the origin. Each kind is a namespace that RViz can hide,
    and the markers of an earlier explanation are cleared.
    """
    frame = next((example.pose for example in explanation if example.pose), _ORIGIN).frame
    clear = _marker("clear", 0, Pose(0.0, 0.0, 0.0, frame), _TEXT, stamp)
    clear.action = Marker.DELETEALL
    markers = [clear]
    paragraphs = list(explanation.notes)
    other = "best action" if explanation.checked else "worst action"
    for number, example in enumerate(explanation, 1):
        paragraphs.append(f"{number}. {example.sentence}")
        if example.pose:
            markers.append(_arrow(_marker("action", number, example.pose, _CHOSEN, stamp), 0.8))
            label = _marker("number", number, example.pose, _TEXT, stamp)
            markers.append(_text(label, str(number), 2 * _LETTER))
        if example.other_pose:
            markers.append(_arrow(_marker(other, number, example.other_pose, _OTHER, stamp), 0.5))
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, 90)]
    if lines:
        below = Pose(0.0, -1 - 0.6 * _LETTER * len(lines), 0.0, frame)
        words = _marker("sentences", 0, below, _TEXT, stamp)
        markers.append(_text(words, "\n".join(lines), _LETTER))
    return MarkerArray(markers=markers)


def _marker(
    namespace: str, number: int, pose: Pose, colour: tuple[float, float, float], stamp: Any
) -> Marker:
    marker = Marker(ns=namespace, id=number, action=Marker.ADD)
    marker.header.stamp, marker.header.frame_id = stamp, pose.frame
    marker.pose.position.x, marker.pose.position.y = float(pose.x), float(pose.y)
    marker.pose.orientation.z = math.sin(pose.yaw / 2)
    marker.pose.orientation.w = math.cos(pose.yaw / 2)
    marker.color = ColorRGBA(r=colour[0], g=colour[1], b=colour[2], a=1.0)
    return marker


def _arrow(marker: Marker, length: float) -> Marker:
    marker.type, marker.pose.position.z = Marker.ARROW, 0.05
    marker.scale.x, marker.scale.y, marker.scale.z = length, 0.1, 0.1
    return marker


def _text(marker: Marker, text: str, height: float) -> Marker:
    marker.type, marker.pose.position.z = Marker.TEXT_VIEW_FACING, 0.5
    marker.text, marker.scale.z = text, height
    return marker
