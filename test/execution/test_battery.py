import math

import pytest

from trust_planner.errors import InputError
from trust_planner.execution.battery import BatteryGauge


@pytest.mark.parametrize(
    ("readings", "charges"),
    [
        ([0.5, 1.03, -0.01, math.nan], [0.5, 1, 0, None]),
        ([10, 111, 1, 0.5, -0.7], [0.1, 1, 0.01, 0.005, 0]),
    ],
    ids=["of 1", "of 100"],
)
def test_the_scale_is_found_from_the_readings(readings, charges):
    gauge = BatteryGauge()
    assert [gauge.charge(reading) for reading in readings] == charges


def test_a_given_scale_holds_from_the_first_reading():
    assert BatteryGauge(100).charge(1) == 0.01


@pytest.mark.parametrize("reading", [255, math.inf, -50])
def test_a_wild_reading_is_refused_and_changes_no_scale(reading):
    gauge = BatteryGauge()
    with pytest.raises(InputError, match="battery_scale"):
        gauge.charge(reading)
    assert gauge.charge(0.5) == 0.5
