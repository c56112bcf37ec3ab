"""Questions about what errands bring, and about those that wait or are over."""

import pytest
from execution.shift_kit import CARE_HOME, MAPPING, ShiftRobot

from trust_planner.execution.questions import QuestionDesk
from trust_planner.planning.cheapest_plans import search_foil
from trust_planner.scenario.privacy import public_view
from trust_planner.world.world import WorldChange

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
    assert "The errand for the reading glasses is waiting" in can.answer
    assert place.yes is None
    assert place.answer.startswith("On this errand")
    assert "in the order in which they came" in order.answer
    assert answers["visitor"].yes


def test_a_copy_of_an_object_that_is_not_public_is_hidden_too(robot, ask):
    robot.deliver("one", "morphine")
    robot.work()
    assert ask("Did you deliver the morphine?").yes
    assert not ask("Did you deliver the morphine?", visitor=True).answered


@pytest.mark.parametrize("news", ["Mrs Lee's insulin is spilt.", "Spilt INSULIN is being mopped."])
@pytest.mark.parametrize("is_posted_afterwards", [False, True])
def test_news_of_an_errands_own_object_stays_with_staff(robot, ask, news, is_posted_afterwards):
    def post():
        robot.post(add=["(wet laundry)"], news=news)

    robot.deliver("one", "Mrs Lee's insulin", to="r04")
    if not is_posted_afterwards:
        robot.during("(load", post)
    robot.work()
    if is_posted_afterwards:
        post()
    robot.deliver("two", "tea")
    robot.work()
    assert [piece.sentence for piece in robot.logbook.situation.world.news] == [news]
    assert news not in public_view(robot.logbook.scenario).descriptions.values()
    for question in ("Can you go to the laundry?", "Did anything go wrong?"):
        assert news in ask(question).answer
        assert "insulin" not in ask(question, visitor=True).answer.lower()


def test_other_news_is_for_everyone(robot, ask):
    news = "Water was spilt in the laundry, which is shut for an hour."
    robot.deliver("one", "the pills for room 4", to="r04")
    robot.post(add=["(wet laundry)"], news=news)
    robot.work()
    assert news in ask("Can you go to the laundry?", visitor=True).answer


def test_not_everything_is_delivered_while_an_errand_waits(robot, ask):
    answers = []
    robot.deliver("one", "towels")
    robot.deliver("two", "tea")
    robot.during("(load tea", lambda: answers.append(ask("Have you delivered everything?")))
    robot.work()
    assert answers[0].yes is False
    assert ask("Have you delivered everything?").yes


def test_a_robot_whose_errand_has_no_way_yet_is_busy(robot, ask):
    answers = []
    until = robot.until

    def ask_while_waiting(*arguments):
        if robot.errands.get("one").waits_for == "lapse":
            answers.append(ask("Are you busy?"))
        return until(*arguments)

    robot.until = ask_while_waiting
    robot.post(add=["(wet laundry)"], lapses_after=3600)
    robot.deliver("one", "towels")
    robot.work()
    assert answers[0].yes
    assert "no way through" in answers[0].answer


def test_what_was_taken_off_the_robot_is_nowhere_that_it_knows(robot, ask):
    robot.deliver("one", **GLASSES)
    robot.during("(load", lambda: robot.errands.cancel("one"))
    robot.work()
    robot.facts.post(WorldChange(), unloaded=["reading-glasses"])
    robot.runner.updater.update()
    assert "not carrying that any more" in ask("Where are the glasses?").answer
