import math

import pytest
from shared_files import EXAMPLES

from trust_planner import explain_policy, load_policy

serialization = pytest.importorskip("rclpy.serialization")
messages = pytest.importorskip("visualization_msgs.msg")


def sent(file):
    """An explanation, and its markers as a subscriber would get them."""
    from builtin_interfaces.msg import Time

    from trust_planner.ros.planner_node.markers import to_markers

    result = explain_policy(load_policy(EXAMPLES / file), estimate=False)
    data = serialization.serialize_message(to_markers(result, Time(sec=7)))
    return result, serialization.deserialize_message(data, messages.MarkerArray).markers


def test_arrows_stand_at_the_poses_after_the_old_are_cleared():
    result, markers = sent("floor/policy.yaml")
    # RViz clears all namespaces only if this one is empty.
    assert (markers[0].action, markers[0].ns) == (messages.Marker.DELETEALL, "")
    assert len({(marker.ns, marker.id) for marker in markers}) == len(markers) == 17
    assert {(m.header.frame_id, m.header.stamp.sec) for m in markers} == {("map", 7)}
    arrows = [marker.pose for marker in markers if marker.ns == "action"]
    for arrow, example in zip(arrows, result, strict=True):
        yaw = 2 * math.atan2(arrow.orientation.z, arrow.orientation.w)
        expected = (example.pose.x, example.pose.y, example.pose.yaw)
        assert (arrow.position.x, arrow.position.y, yaw) == pytest.approx(expected)
    assert "not Nav2's" in markers[-1].text


def test_states_without_a_pose_are_listed_in_words():
    _, (_, words) = sent("grids/worlds.yaml")
    assert "ledge:2,2" in words.text
