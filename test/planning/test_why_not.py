"""“Why not…?”: its verdicts, and what counts as a reason."""

import math
from contextlib import suppress
from heapq import heappop, heappush
from itertools import combinations, count

import pytest
from naive import TooManyPlansError, holds
from random_tasks import PLACES, RandomTask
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


def least_cost_with(model, start, is_named):
    """Dijkstra over states, each with whether a named step has been taken."""
    order = count()
    waiting = [(0, next(order), start, False)]
    done = set()
    while waiting:
        cost, _, state, has_step = heappop(waiting)
        if holds(model.goal, state):
            if has_step:
                return cost
        elif (state, has_step) not in done:
            done.add((state, has_step))
            if len(done) > 600:
                raise TooManyPlansError
            for action, after in model.steps(state).items():
                total = cost + model.actions[action].cost
                heappush(waiting, (total, next(order), after, has_step or is_named(action)))
    return math.inf


@pytest.mark.parametrize("numbers", [False, True])
def test_verdicts_and_reasons_agree_with_the_enumerator(numbers, tmp_path):
    reasons = 0
    for seed in range(120):
        task = RandomTask(seed, numbers)
        with suppress(TooManyPlansError):
            naive = task.naive()
            if not 0 < naive.least < math.inf:
                continue
            planner = tp.Planner(tp.load_scenario(task.write(tmp_path)))
            plan = planner.plan([], "optimal", time_limit=600)
            place = PLACES[seed % len(PLACES)]
            answer = planner.why_not(plan, place, time_limit=600)

            def goes_there(action, place=place):
                return action.startswith("(go ") and action.endswith(f" {place})")

            if any(map(goes_there, plan.actions)):
                assert answer.verdict == "does", seed
                continue
            extra = least_cost_with(naive.robot, naive.start, goes_there) - plan.cost
            verdict = "cannot" if extra == math.inf else "dearer" if extra > 1e-9 else "as_good"
            assert answer.verdict == verdict, seed
            assert answer.extra_cost == (None if verdict == "cannot" else pytest.approx(extra))
            bits = range(len(task.edits))
            expecting = []
            for lacked in (some for size in bits for some in combinations(bits, size + 1)):
                model = naive.models[-1 - sum(1 << bit for bit in lacked)]
                foil = least_cost_with(model, naive.start, goes_there)
                if foil < math.inf and foil <= model.least(naive.start)[0] + 1e-9:
                    expecting.append(tuple(f"k{bit}" for bit in lacked))
            assert answer.features == (expecting[0] if expecting and extra > 1e-9 else ()), seed
            reasons += bool(answer.features)
    assert reasons
