"""Critical states as RViz markers."""

import textwrap
from typing import Any

from visualization_msgs.msg import Marker, MarkerArray

from trust_planner.execution.geometry import Pose2D
from trust_planner.policies.explanation import Explanation
from trust_planner.ros.markers import clearing, marker

_CHOSEN = "#268cff"
_OTHER = "#cc40e6"
_LETTER = 0.25  # metres


def to_markers(explanation: Explanation, stamp: Any) -> MarkerArray:
    """A number, and arrows for the chosen and the worst action, at each example that has a pose.

    The sentences stand in a list below the origin. Each kind is a namespace that RViz can hide,
    and the markers of an earlier explanation are cleared.
    """
    markers = [clearing()]

    def add(namespace: str, number: int, shape: Marker, text: str = "") -> None:
        shape.ns = namespace
        shape.id = number
        shape.text = text
        shape.pose.position.z = 0.5 if text else 0.05
        markers.append(shape)

    paragraphs = [explanation.performance, *explanation.notes]
    other = "best action" if explanation.checked else "worst action"
    for number, example in enumerate(explanation, 1):
        paragraphs.append(f"{number}. {example.sentence}")
        if at := example.pose:
            pose = Pose2D(at.x, at.y, at.yaw)
            add("action", number, marker(Marker.ARROW, pose, _CHOSEN, 0.8, 0.1, 0.1))
            add("number", number, _text(pose, 2 * _LETTER), str(number))
        if at := example.other_pose:
            pose = Pose2D(at.x, at.y, at.yaw)
            add(other, number, marker(Marker.ARROW, pose, _OTHER, 0.5, 0.1, 0.1))
    if lines := [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, 90)]:
        below = Pose2D(0.0, -1 - 0.6 * _LETTER * len(lines))
        add("sentences", 0, _text(below, _LETTER), "\n".join(lines))
    frame = next((example.pose.frame for example in explanation if example.pose), "map")
    for shape in markers:
        shape.header.stamp = stamp
        shape.header.frame_id = frame
    return MarkerArray(markers=markers)


def _text(pose: Pose2D, height: float) -> Marker:
    return marker(Marker.TEXT_VIEW_FACING, pose, "#ffffff", 0.0, 0.0, height)
