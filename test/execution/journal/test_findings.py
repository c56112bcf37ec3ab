"""What the robots of a fleet pass on to each other."""

from itertools import permutations

import pytest
from execution.shift_kit import CARE_HOME, ShiftRobot

from trust_planner import InputError
from trust_planner.execution.journal.findings import Finding
from trust_planner.execution.sharing import SharedFacts

DOOR = "(shut sw0 w0)"


def pass_on(findings, robot):
    assert robot.findings.merge(findings) == []
    robot.runner.updater.update()


def news_of(robot):
    return [(news.name, news.sentence) for news in robot.logbook.situation.world.news]


def test_a_door_that_one_finds_shut_is_the_same_news_to_another_and_lapses_for_both():
    one = ShiftRobot(name="one")
    other = ShiftRobot(name="other")
    one.fails = lambda action: action == "(drive sw0 w0)"
    one.errands.add("there", "(at w0)")
    one.work()
    other.now = one.now
    pass_on(one.findings.current(), other)
    assert DOOR in other.holds()
    assert news_of(other) == news_of(one) != []
    other.now += 900
    other.runner.updater.update()
    pass_on(one.findings.current(), other)
    assert DOOR not in other.holds()


def test_the_newest_finding_wins_in_whatever_order_they_come():
    robots = [ShiftRobot(name=name) for name in "abc"]
    robots[0].post([DOOR, "(wet n0)"], news="The door is shut, and the floor is wet.")
    robots[1].post(["(= (secs n0 nw0) 90.0)"], [DOOR])
    robots[2].post(["(= (SECS n0 nw0) 70)"])
    for order in permutations(robots):
        newcomer = ShiftRobot(name="new")
        for robot in order:
            pass_on(robot.findings.current(), newcomer)
        assert newcomer.logbook.situation.world.add_facts == ("(= (secs n0 nw0) 70)", "(wet n0)")


def test_a_newcomer_learns_what_a_lapsed_change_has_gone_back_to():
    robot = ShiftRobot()
    robot.post(["(wet n0)"])
    robot.post(drop=["(wet n0)"], lapses_after=60)
    early = ShiftRobot(name="early")
    pass_on(robot.findings.current(), early)
    assert "(wet n0)" not in early.holds()
    robot.now = early.now = 61
    late = ShiftRobot(name="late")
    for newcomer in (early, late):
        pass_on(robot.findings.current(), newcomer)
        assert "(wet n0)" in newcomer.holds()


def test_a_robot_with_a_slow_clock_still_overrules_what_it_has_heard():
    robot = ShiftRobot()
    from_the_future = Finding(DOOR, DOOR, "", 0.0, 2**61 + 2**60, "other")
    pass_on([from_the_future], robot)
    robot.post(drop=[DOOR])
    pass_on([from_the_future], robot)
    assert DOOR not in robot.holds()


def test_only_facts_of_the_building_are_shared():
    robot = ShiftRobot()
    robot.post(["(at s0)", "(= (battery) 5)", "(legs)", "(wet n0)"], ["(at dock)"])
    assert [finding.subject for finding in robot.findings.current()] == ["(wet n0)"]
    listed = SharedFacts(CARE_HOME, shared=["legs"], own=["wet"])
    assert ("(legs)" in listed, "(wet n0)" in listed) == (True, False)
    with pytest.raises(InputError, match="Did you mean 'wet'"):
        SharedFacts(CARE_HOME, own=["wett"])


@pytest.mark.parametrize(
    "finding",
    [
        Finding(DOOR, "(at s0)", "", 0.0, 1, "other"),
        Finding(DOOR, DOOR, "", float("nan"), 1, "other"),
        Finding(DOOR, DOOR, "", 0.0, 2**63 - 1, "other"),
        Finding(DOOR, DOOR, "", 0.0, 1, "other", "It is shut.", "door_code"),
    ],
)
def test_a_finding_that_does_not_fit_is_refused(finding):
    robot = ShiftRobot()
    assert robot.findings.merge([finding])
    assert robot.findings.current() == []
