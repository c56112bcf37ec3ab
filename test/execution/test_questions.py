"""Questions about what errands bring, and about those that wait or are over."""

import pytest
from execution.shift_kit import CARE_HOME, MAPPING, ShiftRobot

from trust_planner.execution.questions import QuestionDesk
from trust_planner.planning.cheapest_plans import search_foil

GLASSES = {"item": "the reading glasses", "from": "kitchen", "to": "r04"}


@pytest.fixture
def robot():
    return ShiftRobot()


@pytest.fixture
def ask(robot):
    def find_foil(world, *search):
        return search_foil(world.scenario(CARE_HOME), *search)

    desk = QuestionDesk(logbook=robot.logbook, find_foil=find_foil, voice=bool, mapping=MAPPING)
    return lambda question, visitor=False: desk.ask(question, is_visitor=visitor, time_limit=600)


def test_deliveries_of_a_kind_are_remembered_by_their_words(robot, ask):
    robot.deliver("one", "towels")
    robot.deliver("two", "towels")
    robot.deliver("three", **GLASSES)
    robot.work()
    for visitor in (False, True):
        assert ask("Did you deliver the towels?", visitor).yes
        assert "2 times" in ask("How many times did you deliver the towels?", visitor).answer
    assert "at room 04" in ask("Where are the glasses?").answer
    assert "hand over the reading glasses" in ask("What have you done today?").answer
    assert ask("What did you do first?").answer.startswith("Today, I picked up the towels")
    assert "I left the kitchen" in ask("When did you leave the kitchen?").answer
    assert ask("How many errands have you done?").answer == "I have finished 3 errands today."
    assert "glasses" not in ask("What have you done today?", visitor=True).answer
    assert ask("Where are the glasses?", True) == ask("Where are the unicorns?", True)


def test_a_waiting_errand_is_not_denied(robot, ask):
    def ask_all():
        answers.update({question: ask(question) for question in questions})
        answers["visitor"] = ask("Will you bring the tea?", visitor=True)

    questions = ["Can you deliver the glasses?", "Are you going to the kitchen?", "Why this order?"]
    answers = {}
    robot.deliver("one", "towels")
    robot.deliver("two", **GLASSES)
    robot.deliver("three", "tea")
    robot.during("(hand-over towels", ask_all)
    robot.work()
    can, place, order = (answers[question] for question in questions)
    assert can.yes is None
    assert "waiting its turn" in can.answer
    assert place.yes is None
    assert place.answer.startswith("On this errand")
    assert "in the order in which they came" in order.answer
    assert answers["visitor"].yes


def test_a_copy_of_an_object_that_is_not_public_is_hidden_too(robot, ask):
    robot.deliver("one", "morphine")
    robot.work()
    assert ask("Did you deliver the morphine?").yes
    assert not ask("Did you deliver the morphine?", visitor=True).answered
