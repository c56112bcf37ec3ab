"""What asking leaves behind: a belief that has moved, and open questions for the operator."""

import json

import pytest
from scenario_kit import changed_example

import trust_planner as tp
from trust_planner.cli.main import main
from trust_planner.deadline import Deadline
from trust_planner.planning.cheapest_plans import ScheduledPlans
from trust_planner.questions.proposals import proposed_feature

STAFF = ("phrases:\n", "staff: [ana, ben]\nphrases:\n")
EXPECTS_THE_LIFT = ("        remove: true\n", "        cost: 3\n")
WITHOUT_WET = (
    "        drop_precondition: (not (wet ?to))\n",
    "        add_precondition: (badge)\n",
)


@pytest.fixture
def people(tmp_path):
    with tp.People(tmp_path / "people.sqlite") as opened:
        yield opened


def opened(path):
    planner = tp.Planner(tp.load_scenario(path))
    return planner, planner.plan([], "optimal")


def test_an_answer_moves_the_belief_and_no_asker_is_kept_with_a_question(people, tmp_path):
    planner, plan = opened(changed_example(tmp_path / "office", "office", "scenario.yaml", STAFF))
    assert people.ask("ana", planner, plan, "y not thru the kitchen").features
    assert people.belief("ana", planner.scenario).knows["avoids_wet_floors"] > 0.9
    for person, question in (("ben", "Where's the printer"), ("cleo", "where is the PRINTER?")):
        assert not people.ask(person, planner, plan, question).answered
    people.ask("ben", planner, plan, "Did you enjoy it?")
    kept = people.open_questions(planner.scenario)
    assert [each.times for each in kept] == [2, 1]
    assert kept[0].text == "where is the PRINTER?"
    assert people.names() == ["ana"]
    assert not any(b"cleo" in file.read_bytes() for file in tmp_path.glob("people.sqlite*"))


@pytest.mark.parametrize(
    ("edits", "question"),
    [([WITHOUT_WET], "Why not the kitchen?"), ([EXPECTS_THE_LIFT], "Why not the ramp?")],
)
def test_the_feature_that_is_offered_explains_it_once_pasted(edits, question, people, tmp_path):
    path = changed_example(tmp_path / "office", "office", "scenario.yaml", STAFF, *edits)
    planner, plan = opened(path)
    assert people.ask("ana", planner, plan, question).features == ()
    [kept] = people.open_questions(planner.scenario)
    offer = proposed_feature(planner.scenario, kept.change, ScheduledPlans, Deadline(600))
    path.write_text(path.read_text().replace("features:\n", f"features:\n{offer}"))
    planner, plan = opened(path)
    assert planner.ask(plan, question).features == (offer.split(":")[0].strip(),)
    assert proposed_feature(planner.scenario, kept.change, ScheduledPlans, Deadline(600)) == ""


def test_the_command_line(tmp_path, capsys):
    path = str(changed_example(tmp_path, "office"))
    assert main(["ask", path, "Did you pick up the samples?", "--after-step=3", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["kind"], answer["about"], answer["yes"]) == ("did", ["samples"], True)
    assert main(["ask", path, "--visitor", "where are you going"]) == 0
    assert capsys.readouterr().out == "I am on my way to the lab, to load a parcel.\n"
    assert main(["ask", path, ""]) == 2
