from dataclasses import replace

from trust_planner import load_scenario
from trust_planner.execution.progress import Progress
from trust_planner.simulation.demo_spec import scenario_file
from trust_planner.simulation.person import SimulatedPerson
from trust_planner.simulation.sight import WorldView
from trust_planner.world.world import World, WorldChange

RESCUE = load_scenario(scenario_file("rescue"))


def first_step(people=("sim",)):
    action = "(move entrance room-c)"
    return Progress(kind="done", text="", plan_id="p", step=1, action=action, people=people)


def test_a_surprised_person_says_what_they_expected_and_learns():
    person = SimulatedPerson(WorldView(RESCUE), "sim")
    assert person.mind.knows == {"avoids_heat": 0, "crosses_short_passages": 1}
    feedback = person.watch(first_step()).feedback
    assert (feedback["kind"], feedback["action"]) == ("expected", "(move entrance room-d)")
    assert person.mind.knows["avoids_heat"] > 0.5


def test_one_who_was_told_is_not_surprised():
    person = SimulatedPerson(WorldView(RESCUE), "sim")
    assert person.watch(Progress(kind="said", text="", told=["avoids_heat"], people=["sim"]))
    assert person.watch(first_step()) is None


def test_one_who_is_not_watching_learns_nothing():
    person = SimulatedPerson(WorldView(RESCUE), "sim")
    assert person.watch(first_step(people=["another"])) is None
    assert person.mind.knows["avoids_heat"] == 0


def test_a_shut_corridor_makes_the_other_way_expected():
    person = SimulatedPerson(WorldView(RESCUE), "sim")
    shut = WorldChange(drop_facts=("(corridor entrance room-d)",))
    world = World(RESCUE.start).changed(RESCUE, shut)
    assert person.watch(replace(first_step(), world=world)) is None


def test_a_second_errand_starts_afresh_but_the_person_remembers():
    person = SimulatedPerson(WorldView(RESCUE), "sim")
    assert person.watch(first_step())
    person.watch(Progress(kind="gave_up", text=""))
    assert person.watch(first_step()) is None
