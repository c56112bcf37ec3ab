"""Priorities, cancels, lapses, and what an errand brings."""

import pytest
from execution.shift_kit import IdleError, ShiftRobot

from trust_planner import InputError
from trust_planner.execution.errand_request import ErrandRequest
from trust_planner.execution.journal.entries import read_entries
from trust_planner.scenario.errand_kinds import ErrandObject
from trust_planner.world.world import WorldChange

TO_R01 = "(drive nw0 r01)"
R01_SHUT = ["(shut nw0 r01)", "(shut r01 nw0)"]


def hand_overs(robot):
    return [step.split()[1] for step in robot.steps if step.startswith("(hand-over")]


def test_a_higher_priority_interrupts_after_the_step_and_the_round_resumes_as_one(tmp_path):
    def ask_for_oxygen():
        robot.errands.add("oxygen", "(delivered oxygen)", merge=True, priority=1)

    def ask_why():
        answers.update({name: robot.answer(name) for name in ("oxygen", "lunch", "post")})

    answers = {}
    robot = ShiftRobot(tmp_path / "journal.sqlite")
    robot.errands.add("lunch", "(delivered lunch)")
    robot.errands.add("tea", "(delivered tea)", merge=True)
    robot.errands.add("post", "(delivered post)")
    robot.during("(drive sw0 w0)", ask_for_oxygen)
    robot.during("(load oxygen", ask_why)
    robot.work()
    assert robot.steps[1:3] == ["(drive sw0 w0)", "(drive w0 sw0)"]
    assert robot.ends() == [(name, "done") for name in ("oxygen", "lunch", "tea", "post")]
    planned = [report.errands for report in robot.reports if report.kind == "planned"]
    assert planned == [["lunch", "tea"], ["oxygen"], ["lunch", "tea"], ["post"]]
    assert (
        robot.said.count("I have an urgent errand, and will come back to this one afterwards.") == 1
    )
    assert answers["oxygen"] == "I am doing that errand now."
    assert answers["lunch"] == answers["post"] == "A more urgent errand comes first."
    [entry] = read_entries(tmp_path / "journal.sqlite", kinds=["postponed"], errand="tea")
    assert entry.details["waits_for"] == "priority"


def test_a_lower_priority_does_not_merge_and_equal_ones_take_turns():
    robot = ShiftRobot()
    robot.errands.add("first", "(at laundry)", priority=2)
    robot.errands.add("low", "(at dock)", merge=True)
    robot.errands.add("second", "(at s0)", priority=2)
    robot.errands.add("third", "(at sw0)", priority=2)
    assert [errand.id for errand in robot.errands.advance()] == ["first"]
    assert not robot.errands.is_interrupted()
    assert [errand.waits_for for errand in robot.errands.unfinished()] == [
        "",
        "priority",
        "turn",
        "turn",
    ]
    assert robot.answer("second").endswith("is next.")
    assert robot.answer("third").endswith("number 2 in the queue.")


def test_an_errand_that_is_done_to_make_room_for_an_urgent_one_ends_with_it():
    robot = ShiftRobot()
    robot.errands.add("round", "(and (delivered lunch) (delivered tea))")
    robot.errands.add("tea", "(delivered tea)", merge=True)
    robot.during("(drive kitchen", lambda: robot.deliver("oxygen", "oxygen", priority=1))
    robot.work()
    assert hand_overs(robot) == ["tea", "oxygen-2", "lunch"]
    assert [name for name, _ in robot.ends()] == ["oxygen", "tea", "round"]


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_cancelled_delivery_is_not_made_to_make_room(is_declared):
    robot = ShiftRobot()
    if is_declared:
        robot.errands.add("round", "(and (delivered lunch) (delivered tea))")
    else:
        robot.deliver("round", "lunch")
        robot.deliver("tea", "tea", merge=True)
    robot.errands.add("towels", "(delivered towels)")
    robot.during("(drive kitchen", lambda: list(map(robot.errands.cancel, ["round", "tea"])))
    robot.work()
    assert hand_overs(robot) == []
    assert robot.ends()[-1] == ("towels", "failed")
    assert (
        "This errand has been cancelled. I am still carrying the lunch tray and the tea."
        in robot.said
    )
    lunch = "lunch" if is_declared else "lunch-2"
    assert f"errand unload {lunch}" in robot.errands.get("round").message

    robot.facts.post(WorldChange(), unloaded=[lunch])
    robot.errands.add("again", "(delivered towels)")
    robot.work()
    assert hand_overs(robot) == ["towels"]
    assert "(= (on-board) 1)" in robot.holds()
    assert not any("lunch-2" in fact for fact in robot.holds())
    with pytest.raises(InputError, match="does not carry 'lunch'"):
        robot.facts.post(WorldChange(), unloaded=["lunch"])


def test_what_is_still_on_board_can_be_asked_for_again_and_strangers_hear_no_name_of_it():
    robot = ShiftRobot(watcher="default")
    robot.deliver("first", "Mrs Hill's pills", to="r01", **{"from": "laundry"})
    robot.during("(drive laundry", lambda: robot.errands.cancel("first"))
    robot.work()
    assert robot.said == ["This errand has been cancelled. I am still carrying a delivery."]
    back = ErrandRequest(
        "(delivered mrs-hill-s-pills)", add_facts=("(for mrs-hill-s-pills laundry)",)
    )
    robot.errands.add("back", back)
    robot.work()
    assert robot.steps[-1] == "(hand-over mrs-hill-s-pills laundry)"
    assert robot.logbook.situation.world.objects == ()


def test_an_errand_waits_for_its_door_while_others_go_first():
    def ask_why():
        seen.extend([robot.errands.get("oxygen").waits_for, robot.answer("oxygen")])

    seen = []
    robot = ShiftRobot()
    robot.fails = lambda action: action == TO_R01 and robot.now < 600
    robot.errands.add("oxygen", "(delivered oxygen)", priority=1)
    robot.errands.add("towels", "(delivered towels)")
    robot.during("(drive nw0 w0)", ask_why)
    robot.work()
    assert robot.ends() == [("towels", "done"), ("oxygen", "done")]
    assert seen[0] == "lapse"
    assert seen[1].startswith("The door between the piano corner downstairs and room 01 is shut.")
    assert seen[1].endswith("will try again in about 15 minutes.")
    assert "I have no way through for now, so I will do another errand first." in robot.said


def test_a_door_that_is_opened_ends_the_wait_at_once():
    robot = ShiftRobot()
    robot.post(R01_SHUT, lapses_after=5000)
    robot.errands.add("urgent", "(at r01)", priority=1)
    robot.errands.add("other", "(at kitchen)")
    robot.during("(drive sw0 w0)", lambda: robot.post(drop=R01_SHUT))
    robot.work()
    assert robot.ends() == [("urgent", "done"), ("other", "done")]
    assert robot.now < 5000


def test_a_door_that_stays_shut_fails_its_errand_in_the_end():
    robot = ShiftRobot(max_retries=2)
    robot.fails = lambda action: action == TO_R01
    robot.errands.add("one", "(at r01)")
    robot.work()
    assert robot.ends() == [("one", "failed")]
    assert [report.action for report in robot.reports if report.kind == "failed"] == [TO_R01] * 3


def test_news_that_is_given_as_the_cause_of_a_wait_counts_as_told():
    robot = ShiftRobot()
    robot.post(R01_SHUT, news="Room 01 is locked.", lapses_after=500)
    robot.errands.add("one", "(at r01)")
    robot.work()
    [said] = [one for one in robot.reports if one.kind == "said" and "is locked" in one.text]
    assert [name.startswith("news:") for name in said.told] == [True]


def test_an_impossible_errand_waits_for_no_lapse_and_another_only_for_its_own():
    robot = ShiftRobot()
    robot.post(["(wet s1)"], lapses_after=50)
    robot.post(R01_SHUT, lapses_after=200)
    robot.errands.add("chapel", "(at chapel)")
    robot.errands.add("room", "(at r01)")
    robot.work()
    assert robot.ends() == [("chapel", "failed"), ("room", "done")]
    assert [report.errands for report in robot.reports if report.kind == "postponed"] == [["room"]]
    assert "lapse in 200 s" in next(one.text for one in robot.reports if one.kind == "waiting")


def test_a_delivery_can_be_repeated_and_leaves_nothing_behind():
    robot = ShiftRobot()
    robot.deliver("one", "towels")
    robot.deliver("two", "the towels", to="Room 01")
    robot.deliver("three", "a parcel", to="laundry")
    robot.work()
    handling = [step for step in robot.steps if step.startswith(("(load", "(hand-over"))]
    assert handling == [
        *("(load towels-2 laundry)", "(hand-over towels-2 r11)"),
        *("(load towels-3 laundry)", "(hand-over towels-3 r01)"),
        *("(load a-parcel reception)", "(hand-over a-parcel laundry)"),
    ]
    world = robot.logbook.situation.world
    assert (world.objects, world.add_facts) == ((), ())
    assert not any("parcel" in fact or "towels-" in fact for fact in world.state)


def test_facts_that_two_errands_bring_leave_with_the_last():
    def look():
        held.append("(wet s1)" in robot.holds())

    held = []
    robot = ShiftRobot()
    changes = {"add_facts": ("(wet s1)",), "drop_facts": ("(has-code)",)}
    robot.errands.add("long", ErrandRequest("(at kitchen)", **changes))
    urgent = ErrandRequest("(at laundry)", **changes)
    robot.during("(drive dock", lambda: robot.errands.add("short", urgent, priority=1))
    robot.during("(drive n0 kitchen", look)
    robot.work()
    assert held == [True]
    world = robot.logbook.situation.world
    assert (world.add_facts, world.drop_facts) == ((), ())


def test_a_restart_keeps_the_parcel_on_board_and_the_order_of_the_errands(tmp_path):
    def ask_and_stop():
        robot.errands.add("urgent", "(at dock)", priority=3)
        raise IdleError

    robot = ShiftRobot(tmp_path / "journal.sqlite")
    robot.deliver("parcel", "parcel", to="r04", **{"from": "laundry"})
    robot.during("(drive laundry", ask_and_stop)
    robot.work()
    robot.journal.close()
    again = ShiftRobot(tmp_path / "journal.sqlite")
    again.deliver("parcel", "parcel", to="r04", **{"from": "laundry"})
    again.work()
    assert again.ends() == [("urgent", "done"), ("parcel", "done")]
    assert hand_overs(again) == ["parcel"]


def kind(name="deliver", **arguments):
    return ErrandRequest(kind=name, arguments=arguments)


@pytest.mark.parametrize(
    ("errand", "message"),
    [
        (ErrandRequest("delivr"), "no kind of errand 'delivr'. Did you mean 'deliver'"),
        (kind(item="pills"), "needs --to"),
        (kind(item="pills", to="r99"), "--to: 'r99' is no place"),
        (kind(item="pills", to="tea"), "'tea' is no place"),
        (kind(iten="pills"), "has no --iten. Did you mean 'item'"),
        (kind(item="\x1b[2J", to="r01"), "control character"),
        (kind(item="p" * 300, to="r01"), "up to 200 characters"),
        (ErrandRequest("(at r01)", (ErrandObject("tea", "item"),)), "'tea' is taken"),
        (ErrandRequest("(at r01)", (ErrandObject("box", "iten"),)), "Did you mean 'item'"),
        (ErrandRequest("(at r01)", (ErrandObject("a) (b", "item"),)), "is no name"),
        (ErrandRequest("(delivered box)"), "unknown object 'box'"),
    ],
)
def test_a_mistake_is_refused_with_its_remedy(errand, message):
    robot = ShiftRobot()
    with pytest.raises(InputError, match=message):
        robot.errands.add("one", errand)
    assert robot.errands.unfinished() == []


def test_an_id_is_refused_for_other_arguments():
    robot = ShiftRobot()
    robot.deliver("one", "pills", to="r01")
    with pytest.raises(InputError, match="is taken"):
        robot.deliver("one", "pills", to="r02")
