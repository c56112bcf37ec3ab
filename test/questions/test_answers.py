"""What the answers say, where the kind and the names alone would not show a false one."""

import pytest
from labelled_questions import planned
from shared_files import ROOT

import trust_planner as tp
from trust_planner.planning.checkup import check_scenario
from trust_planner.scenario.privacy import public_view

HOTEL = "test/questions/hotel"
HOSPITAL = "examples/hospital"


def ask(site, after_step, question):
    planner, plan = planned(site)
    return planner.ask(plan, question, after_step, conversation=tp.Conversation(), time_limit=600)


@pytest.mark.parametrize(
    ("after_step", "question", "yes", "words"),
    [
        (8, "What are you carrying?", None, "carrying Mr Okafor's passport and the towels."),
        (8, "Are you carrying the towels?", True, "the towels"),
        (8, "Jeeves, where are you off to?", None, "on my way to the kitchen"),
        (15, "Where are you going?", None, "on my way to drop off the club sandwich at room 101."),
        (20, "Have you delivered everything?", False, "yet to drop off Mr Okafor's passport"),
        (20, "Are all deliveries done?", False, "yet to drop off"),
        (21, "Have you delivered everything?", True, "passport"),
        (20, "Did you deliver anything at all?", True, "sandwich"),
        (8, "Have you picked up everything?", False, "yet to pick up the club sandwich"),
        (8, "Are you carrying everything?", False, "yet to pick up the club sandwich"),
        (8, "When will everything be delivered?", None, "passport at room 103"),
        (20, "What haven't you delivered yet?", None, "I still have to drop off Mr Okafor's"),
        (20, "Are you on the first floor?", True, "room 103"),
        (2, "Are you on the first floor?", None, "the charging bay"),
        (20, "What floor are you on?", None, "That is on the first floor."),
        (2, "What floor are you on?", None, "I do not know which floor"),
        (2, "Can you go to the front desk?", True, "I can go to the front desk"),
        (0, "When will you charge?", None, "in 15 seconds"),
        (0, "How long does charging take?", None, "take 15 minutes"),
        (0, "Where do you charge?", None, "at the charging bay"),
        (0, "What will you deliver first?", None, "I will drop off the club sandwich"),
        (0, "Will you deliver the sandwich first?", True, "the club sandwich at room 101 first"),
        (0, "Will you deliver the towels first?", False, "the club sandwich at room 101 first"),
        (0, "Are you going straight to the kitchen?", False, "First I will charge"),
        (8, "Will you go to 103 before 101?", False, "16 seconds longer"),
        (8, "Will you go to 101 before 103?", True, "My order is this"),
        (8, "Where is the lift?", None, "at the lobby"),
        (8, "Is the elevator working?", None, "I can take the elevator"),
        (8, "Is the ballroom closed?", True, "the ballroom is closed"),
    ],
)
def test_in_a_domain_that_has_the_robot_as_an_object(after_step, question, yes, words):
    answer = ask(HOTEL, after_step, question)
    assert words in answer.answer
    assert answer.yes is yes


@pytest.mark.parametrize(
    ("question", "yes"),
    [
        ("Is the linen on floor 1?", True),
        ("Is the linen on floor 2?", False),
        ("Will you deliver the insulin to floor 2?", True),
        ("Will you deliver the insulin to floor 3?", False),
    ],
)
def test_a_room_is_on_the_floor_of_its_corridor(question, yes):
    assert ask(HOSPITAL, 0, question).yes is yes


@pytest.mark.parametrize(
    ("news", "is_public"),
    [
        ("The Okafor passport was found on the terrace.", False),
        ("A guest is on the terrace, asking about his passport.", False),
        ("Passports are lying on the terrace.", False),
        ("The office has moved to the terrace.", False),
        ("The terrace is closed for the day.", True),
        ("The towels are drying on the terrace.", True),
    ],
)
def test_a_part_of_a_hidden_name_keeps_news_from_visitors(news, is_public):
    scenario = tp.load_scenario(ROOT / HOTEL).with_news(news, ["(closed terrace)"])
    assert public_view(scenario).may_tell(["news"]) is is_public


def test_the_check_asks_for_the_words_that_visitors_hear():
    checkup = check_scenario(planned(HOTEL)[0], time_limit=600)
    assert "Add phrases for cargo, location," in " ".join(checkup.warnings)
