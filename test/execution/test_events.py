"""What a robot with no way says, and when it notices that it makes no headway."""

from contextlib import closing
from types import SimpleNamespace

import pytest
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.execution.audience import Audience
from trust_planner.execution.events import EventSpeaker
from trust_planner.execution.headway import HeadwayMonitor
from trust_planner.execution.journal.errands import ErrandQueue
from trust_planner.execution.journal.file import Journal
from trust_planner.execution.journal.outbox import Outbox
from trust_planner.execution.logbook import Logbook
from trust_planner.execution.mapping_file import load_mapping
from trust_planner.execution.situation import Situation
from trust_planner.execution.speaker import Speaker
from trust_planner.scenario.charging import charging_actions
from trust_planner.world.world import World, WorldChange

HOME = tp.load_scenario(EXAMPLES / "care-home")
MAPPING = load_mapping(EXAMPLES / "care-home" / "mapping.yaml", HOME)


def request_for_help(change, person="default"):
    said = []
    with closing(Journal(None, lambda: 0.0)) as journal:
        logbook = Logbook(
            base=HOME,
            situation=Situation(World(HOME.start).changed(HOME, change), "dock"),
            journal=journal,
            errands=ErrandQueue(journal, HOME),
            outbox=Outbox(journal),
            audience=Audience(person, lambda: [person]),
            planner=SimpleNamespace(flush=bool),
            reporter=SimpleNamespace(report=bool),
            waiter=None,
        )
        speaker = Speaker(logbook, lambda text: not said.append(text), MAPPING.places)
        EventSpeaker(logbook, speaker, MAPPING).ask_for_help(is_for_good=True)
    return said


def test_it_names_what_blocks_it_and_the_help_of_the_mapping():
    news = "The door by my charger is shut."
    shut = WorldChange(("(shut dock sw0)",), news=news, news_name="news:door")
    assert request_for_help(shut) == [f"{news} Please open it for me."]


def test_only_staff_hear_that_a_private_place_is_what_blocks_it():
    wet = WorldChange(("(wet medroom)",))
    plea = "I need help from a member of staff."
    assert request_for_help(wet) == [plea]
    assert request_for_help(wet, "ana") == [f'The medicine room is marked "wet". {plea}']


@pytest.mark.parametrize(("name", "actions"), [("care-home", {"recharge"}), ("office", set())])
def test_charging_is_told_from_other_actions(name, actions):
    assert charging_actions(tp.load_scenario(EXAMPLES / name).domain) == actions


def test_a_longer_path_is_no_headway_but_driving_along_it_is():
    now = 0.0
    monitor = HeadwayMonitor(lambda: now)
    now = 30.0
    assert monitor.seconds_without == 0  # nothing is known yet
    for metres in (5.0, 4.9, 20.0, 19.9):
        monitor.note(metres)
        now += 3
    assert monitor.seconds_without == 12
    monitor.note(19.5)
    assert monitor.seconds_without == 0
