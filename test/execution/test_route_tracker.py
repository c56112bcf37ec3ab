"""Counting a leg's steps from the robot's poses."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from trust_planner.execution.geometry import Point, Pose2D, Segment
from trust_planner.execution.mapping import Drive, Mapping
from trust_planner.execution.route_tracker import Departure, RouteTracker

PLACES = {
    "a": Point(0, 0),
    "b": Point(10, 0),
    "c": Point(20, 0),
    "d": Point(20, 10),
    "far": Point(5, 8),
}
DRIVES = [Drive("b", "a"), Drive("c", "b"), Drive("d", "c")]
SURVEYED = frozenset(frozenset((drive.origin, drive.to)) for drive in DRIVES)
MAPPING = Mapping({}, PLACES, surveyed=SURVEYED)


def path(*corners):
    lines = [Segment(Point(*start), Point(*end)) for start, end in pairwise(corners)]
    return [line.at(metres) for line in lines for metres in np.arange(0, line.length, 0.1)]


def after(points, mapping=MAPPING, **options):
    tracker = RouteTracker(mapping, DRIVES, 1.5, **options)
    for point in points:
        tracker.update(point)
    return tracker.stretch.step, tracker.departure


@pytest.mark.parametrize(
    ("corners", "expected"),
    [
        ([(0, 0), (9.3, 0)], (0, None)),
        ([(0, 0), (9.7, 0)], (1, None)),
        ([(0, 0), (8, 0), (9, 1.4), (11, 1.4), (12, 0)], (1, None)),
        ([(0, 0), (18, 0), (20, 2), (20, 10)], (2, None)),
        ([(0, 0), (14, 0), (20, 6)], (1, Departure.STRAYED)),
        ([(0, 0), (12, 0), (5, 0)], (1, Departure.STRAYED)),
    ],
    ids=["short of it", "at it", "round a cart", "a cut corner", "a short cut", "back again"],
)
def test_what_is_passed_and_what_is_off_the_route(corners, expected):
    assert after(path(*corners)) == expected


def test_a_robot_that_turns_up_in_a_later_step_has_not_done_those_between():
    assert after([Point(0, 0), Point(6, 0)]) == (0, None)
    assert after([Point(0, 0), Point(20, 5)]) == (0, Departure.DISPLACED)


def test_a_path_shows_which_step_it_leaves_without_moving_the_robot():
    tracker = RouteTracker(MAPPING, DRIVES, 1.5)
    assert tracker.first_step_off(path((0, 0), (10, 0), (15, 4), (20, 0), (20, 10))) == 1
    assert tracker.first_step_off(path((0, 0), (20, 0), (20, 10))) is None
    assert (tracker.index, tracker.departure) == (0, None)


def test_a_way_without_a_route_may_bend_but_not_lead_through_another_place():
    unsurveyed = replace(MAPPING, surveyed=frozenset())
    assert after(path((0, 0), (0, 4), (10, 4), (10, 0)), unsurveyed) == (1, None)
    assert after(path((0, 0), (5, 8), (10, 0)), unsurveyed) == (0, Departure.STRAYED)


def test_a_docked_robot_may_start_from_where_it_stands():
    from_the_dock = path((0, 3), (5, 0))
    assert after(from_the_dock) == (0, Departure.DISPLACED)
    assert after(from_the_dock, start=Pose2D(0, 3)) == (0, None)
