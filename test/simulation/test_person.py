import pytest

from trust_planner import InputError, load_scenario
from trust_planner.execution.errand import check_saved_plan
from trust_planner.execution.progress import Progress
from trust_planner.simulation.demo_spec import scenario_file
from trust_planner.simulation.person import SimulatedPerson

RESCUE = load_scenario(scenario_file("rescue"))


def first_step(people=("sim",)):
    action = "(move entrance room-c)"
    return Progress(kind="done", text="", plan_id="p", step=1, action=action, people=people)


def test_a_surprised_person_says_what_they_expected_and_learns():
    person = SimulatedPerson(RESCUE, "sim")
    assert person.mind.knows == {"avoids_heat": 0, "crosses_short_passages": 1}
    feedback = person.watch(first_step()).feedback
    assert (feedback["kind"], feedback["action"]) == ("expected", "(move entrance room-d)")
    assert person.mind.knows["avoids_heat"] > 0.5


def test_one_who_was_told_is_not_surprised():
    person = SimulatedPerson(RESCUE, "sim")
    assert person.watch(Progress(kind="said", text="", told=["avoids_heat"], people=["sim"]))
    assert person.watch(first_step()) is None


def test_one_who_is_not_watching_learns_nothing():
    person = SimulatedPerson(RESCUE, "sim")
    assert person.watch(first_step(people=["another"])) is None
    assert person.mind.knows["avoids_heat"] == 0


def test_a_shut_corridor_makes_the_other_way_expected():
    person = SimulatedPerson(RESCUE, "sim")
    person.watch(Progress(kind="failed", text="", drop_facts=["(corridor entrance room-d)"]))
    assert person.watch(first_step()) is None


def test_a_study_refuses_a_plan_that_cannot_be_played():
    with pytest.raises(InputError, match=r"saved\.plan: step 1: the robot cannot do"):
        check_saved_plan(RESCUE, ["(collect a room-a)"], "saved.plan")
    with pytest.raises(InputError, match="has not reached the goal"):
        check_saved_plan(RESCUE, ["(move entrance room-c)"], "saved.plan")


def test_a_second_errand_starts_afresh_but_the_person_remembers():
    person = SimulatedPerson(RESCUE, "sim")
    assert person.watch(first_step())
    person.watch(Progress(kind="gave_up", text=""))
    assert person.watch(first_step()) is None
