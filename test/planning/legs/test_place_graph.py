"""The kernel for place graphs against the general tables, on sites too large to enumerate."""

import random

import pytest
from sites import hospital_with_posts, with_features

import trust_planner as tp
from trust_planner.planning import schedule

HOSPITAL = hospital_with_posts()
PLACES = ["dock", "s1", "w1", "n2", "ne2", "se2", "n3", "pharmacy", "ward2c", "laundry"]
MOVE_FEATURES = [name for name in HOSPITAL.prior.features if "load" not in name]


@pytest.mark.parametrize("seed", range(8))
def test_both_give_the_same_likelihoods_at_any_charge(seed, monkeypatch):
    draw = random.Random(seed)
    features = {"battery_drains", "rides_lifts", *draw.sample(MOVE_FEATURES, 4)}
    here, there = draw.sample(PLACES, 2)
    stop = frozenset([("at", there)])

    def likelihoods():
        scenario = with_features(hospital_with_posts(), features)
        planner = tp.Planner(scenario)
        for battery in (100, 14, 9.5, 3):
            facts = [f"(at {here})", f"(= (battery) {battery})"]
            state = scenario.changed(None, "", facts, ["(at dock)"]).start
            expectations = planner.expectations(state, max_error=0, stop=stop)
            yield expectations.likelihood

    by_kernel = list(likelihoods())
    monkeypatch.setattr(schedule, "is_place_graph", lambda _: False)
    for quick, general in zip(by_kernel, likelihoods(), strict=True):
        assert quick == pytest.approx(general, abs=1e-9)
    assert by_kernel[0].any()
