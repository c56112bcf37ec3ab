"""What a map leaves out for someone who is not staff."""

from execution.shift_kit import CARE_HOME, MAPPING

from trust_planner.reports.route_map import route_map


def test_a_hidden_place_is_left_out_with_the_ways_to_it():
    ahead = ["(drive s0 medroom)"]
    whole = route_map(MAPPING, CARE_HOME, "s0", [], ahead)
    public = route_map(MAPPING, CARE_HOME, "s0", [], ahead, hidden={"medroom"})
    assert len(public.places) == len(whole.places) - 1
    assert len(public.ways) < len(whole.ways)
    assert whole.ahead
    assert not public.ahead
