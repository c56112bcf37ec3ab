"""“Why not…?”: its verdicts, and what counts as a reason."""

import pytest
from shared_files import EXAMPLES, INPUTS

import trust_planner as tp


@pytest.fixture(scope="module")
def office():
    return tp.load_scenario(EXAMPLES / "office")


@pytest.fixture(scope="module")
def ask_the_hospital():
    planner = tp.Planner(tp.load_scenario(EXAMPLES / "hospital"))
    plan = planner.plan([], "optimal", time_limit=600)
    return lambda name: planner.why_not(plan, name, time_limit=600)


def test_it_has_four_verdicts(office):
    planner = tp.Planner(office)
    plan = planner.plan(strategy="optimal")
    does = planner.why_not(plan, "Ride-Lift")
    assert (does.verdict, plan.steps[does.step - 1].name) == ("does", "ride-lift")
    cannot = planner.why_not(plan, "the kitchen")
    assert (cannot.verdict, cannot.features) == ("cannot", ("avoids_wet_floors",))
    dearer = planner.why_not(plan, "ramp")
    assert dearer.verdict == "dearer"
    assert dearer.extra_cost == pytest.approx(planner.score(dearer.foil).cost - plan.cost)
    assert dearer.extra_cost > 0
    long_way = planner.score(dearer.foil)
    unused = next(name for name in ("store", "landing") if name not in " ".join(long_way.actions))
    assert planner.why_not(long_way, unused).verdict == "as_good"


def test_it_names_what_blocks_a_step_that_no_feature_allows(office):
    shut = office.changed(drop_facts=["(lift lobby landing)", "(lift landing lobby)"])
    planner = tp.Planner(shut)
    answer = planner.why_not(planner.plan(), "ride-lift")
    assert (answer.verdict, answer.features) == ("cannot", ())
    assert "lift" in answer.answer
    with pytest.raises(tp.InputError, match="Did you mean 'kitchen'"):
        planner.why_not(planner.plan(), "kitchn")


def test_a_short_cut_elsewhere_is_no_reason(ask_the_hospital):
    planner = tp.Planner(tp.load_scenario(INPUTS / "unrelated-reason"))
    answer = planner.why_not(planner.plan(), "kitchen")
    assert (answer.verdict, answer.extra_cost, answer.features) == ("dearer", 20, ())
    assert ask_the_hospital("mailroom").features == ()


def test_leaving_a_place_is_not_going_to_it(ask_the_hospital):
    answer = ask_the_hospital("dock")
    assert answer.verdict == "dearer"
    assert answer.answer.startswith("I could drive to my charger,")


def test_a_feature_is_the_reason_for_someone_who_would_go_that_way(ask_the_hospital):
    answer = ask_the_hospital("liftb1")
    assert answer.verdict == "cannot"
    assert "no_bed_lift" in answer.features


def test_where_no_feature_explains_it_a_fact_does(ask_the_hospital):
    answer = ask_the_hospital("mid1")
    assert (answer.verdict, answer.features) == ("cannot", ())
    assert answer.answer.endswith("because the central hall on floor 1 is crowded.")
