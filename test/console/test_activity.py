from functools import reduce

from trust_planner.console.activity import Activity
from trust_planner.execution.progress import Progress

PLAN = ("(drive a b)", "(drive b c)")


def report(kind, errands=("one",), **fields):
    return Progress(kind=kind, text=kind, errands=errands, plan_id="plan", **fields)


def activity_after(*reports):
    """Each report comes one second after the last."""
    timed = enumerate(reports, 1)
    return reduce(lambda activity, pair: activity.after(pair[1], pair[0]), timed, Activity())


UNDER_WAY = (report("planned", actions=PLAN), report("started", step=1, action=PLAN[0]))


def test_a_wait_within_a_step_keeps_the_plan_and_words_do_not_end_it():
    activity = activity_after(*UNDER_WAY, report("waiting"), report("said"))
    assert (activity.state, activity.since, activity.ahead) == ("waiting", 3, PLAN)


def test_a_wait_for_a_new_plan_shows_no_old_one():
    done = report("done", step=1, action=PLAN[0])
    assert activity_after(*UNDER_WAY, done, report("waiting")).ahead == ()


def test_only_the_end_of_its_own_errand_stops_it():
    assert activity_after(*UNDER_WAY, report("ended", errands=("queued",))).ahead == PLAN
    ended = activity_after(*UNDER_WAY, report("ended"))
    assert (ended.state, ended.ahead) == ("idle", ())


def test_the_trail_lasts_through_a_new_plan_but_not_into_the_next_errand():
    so_far = (*UNDER_WAY, report("done", step=1, action=PLAN[0]))
    assert len(activity_after(*so_far, report("planned", actions=PLAN[1:])).trail) == 1
    next_errand = report("planned", errands=("two",), actions=PLAN)
    assert activity_after(*so_far, report("ended"), next_errand).trail == ()
