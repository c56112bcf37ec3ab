"""Who hears the robot, and what they may hear. The voice is a list."""

from contextlib import closing
from types import SimpleNamespace

import pytest
from scenario_kit import office_with_posts

import trust_planner as tp
from trust_planner.execution.audience import Audience
from trust_planner.execution.journal.errands import ErrandQueue
from trust_planner.execution.journal.file import Journal
from trust_planner.execution.journal.outbox import Outbox
from trust_planner.execution.logbook import Logbook
from trust_planner.execution.situation import Situation
from trust_planner.execution.speaker import Speaker
from trust_planner.planning.plan import Step
from trust_planner.scenario.privacy import public_view
from trust_planner.world.world import World

TRAY = "I carry one parcel at a time."
LOAD = Step(
    action="(load letters mail)",
    cost=1,
    reason=f"I will load the letters. {TRAY}",
    reason_features=("single_tray",),
)
DOOR = Step(
    action="(pass-door store mail)",
    cost=1,
    reason="I am going to the mail room. My badge opens the staff doors.",
    reason_features=("has_badge",),
)


@pytest.fixture
def office(tmp_path):
    privacy = "staff: [bo]\npublic: [samples]\nprivate: [has_badge, studio]\nphrases:\n"
    return tp.load_scenario(office_with_posts(tmp_path, ("phrases:\n", privacy)))


@pytest.fixture
def speaker_for(office):
    """Returns a speaker, and the list of what it has said."""
    with closing(Journal(None, lambda: 0.0)) as journal:

        def speaker_for(audience):
            said = []
            logbook = Logbook(
                base=office,
                situation=Situation(World(office.start), "lobby"),
                journal=journal,
                errands=ErrandQueue(journal, office),
                outbox=Outbox(journal),
                audience=audience,
                planner=SimpleNamespace(flush=bool, fetch_beliefs=bool),
                reporter=SimpleNamespace(report=bool),
                waiter=None,
            )
            return Speaker(logbook, lambda text: not said.append(text)), said

        yield speaker_for


def test_a_post_sees_the_steps_at_its_places(office):
    audience = Audience("ana", lambda: ["ana"], office.site)
    assert audience.watchers_of("(drive lobby atrium)") == ["ana", "porter"]
    assert audience.watchers_of("(drive landing studio)") == ["ana"]
    assert audience.near(["store"]) == ["ana", "chemist"]


def test_with_a_tracker_a_post_is_there_only_while_someone_is_tracked(office):
    tracked = []
    audience = Audience("default", lambda: tracked, office.site, is_tracking=True)
    assert audience.watchers_of("(drive lobby atrium)") == []
    tracked.append("bo")
    assert audience.watchers_of("(drive lobby atrium)") == ["bo", "porter"]


@pytest.mark.parametrize(
    ("people", "is_tracking", "are_staff"),
    [
        (["ana"], False, True),
        (["bo"], True, True),
        (["bo", "cy"], True, False),
        (["default"], False, False),
    ],
)
def test_only_staff_hear_everything(speaker_for, people, is_tracking, are_staff):
    speaker, said = speaker_for(Audience("default", lambda: people, None, is_tracking))
    speaker.say_reason(LOAD)
    speaker.say_reason(DOOR)
    for action in ("(unload letters mail)", "(unload samples mail)", "(drive ramp studio)"):
        speaker.say_event(lambda scenario, action=action: scenario.say(action), action)
    to_staff = [LOAD.reason, DOOR.reason, "unload the letters"]
    to_staff += ["unload the samples", "drive to the studio"]
    to_others = [TRAY, "unload a parcel", "unload the samples", "drive to a place"]
    assert said == (to_staff if are_staff else to_others)


def test_a_post_that_is_not_staff_keeps_a_private_feature_unsaid(speaker_for, office):
    speaker, said = speaker_for(Audience("ana", lambda: ["ana"], office.site))
    assert not speaker.say_reason(DOOR)
    assert speaker.say_reason(LOAD)
    assert said == [LOAD.reason]


def test_a_visitor_hears_of_failures_in_public_words_and_is_written_nowhere(speaker_for):
    tracked = ["anonymous_person_7"]
    audience = Audience("default", lambda: tracked, None, is_tracking=True)
    speaker, said = speaker_for(audience)
    assert not speaker.say_reason(LOAD)
    speaker.say_event(lambda scenario: scenario.say(LOAD.action), LOAD.action)
    tracked.append("bo")
    assert speaker.say_reason(LOAD)
    assert said == ["load a parcel", TRAY]
    assert audience.present() == audience.watchers_of(LOAD.action) == ["bo"]
    assert "anonymous_person_7" not in audience.names()


def test_news_that_names_a_hidden_object_is_for_staff(office):
    changed = office.with_news("The letters have moved.", ["(wet ramp)"], [], "news:floor")
    assert public_view(changed).may_tell(["news:floor"]) is False


def test_what_a_visitor_has_heard_goes_to_their_lasting_id(speaker_for):
    tracked = ["bo", "anonymous_person_7"]
    audience = Audience("default", lambda: tracked, None, is_tracking=True)
    speaker, said = speaker_for(audience)
    assert speaker.say_reason(LOAD)
    audience.recognise("anonymous_person_7", "anonymous_person_8")
    audience.recognise("anonymous_person_8", "cy")
    tracked[:] = ["cy"]
    speaker.meet()
    assert not speaker.say_reason(LOAD)
    reports = speaker._logbook.outbox.waiting().values()
    told = [(told.person, told.feature) for report in reports for told in report.feedback]
    assert told == [("bo", "single_tray"), ("cy", "single_tray")]
    assert said == [TRAY]
