"""Simulated days in the care home, as those who stand there hear them."""

import shutil
from collections import defaultdict
from dataclasses import replace

import pytest
from shared_files import EXAMPLES

import trust_planner as tp
from trust_planner.cli.main import main
from trust_planner.execution.mapping_file import load_mapping
from trust_planner.files import read_yaml
from trust_planner.simulation.day.run import Day
from trust_planner.simulation.day.spec import read_day
from trust_planner.simulation.figures import Tally

HOME = EXAMPLES / "care-home"
SCENARIO = tp.load_scenario(HOME)
MAPPING = load_mapping(HOME / "mapping.yaml", SCENARIO)
SPEC = read_day(read_yaml(HOME / "shift.yaml"), SCENARIO)
PRIVATE = ["morphine", "insulin", "haloperidol", "incontinence", "urine", "medicine room", "coded"]


def live(speaks=True, **changes):
    moments = []
    spec = replace(SPEC, **changes)
    Day(scenario=SCENARIO, mapping=MAPPING, spec=spec, speaks=speaks).live(moments.append)
    return moments


def said(moments):
    return [moment for moment in moments if moment.progress.kind == "said"]


def figures_of(moments):
    tally = Tally(SCENARIO, frozenset(MAPPING.places))
    for moment in moments:
        tally.add(moment)
    return tally.figures


@pytest.fixture(scope="module")
def morning():
    return live(hours=2, visitors=0.6)


def test_staff_hear_private_names_and_visitors_never_do(morning):
    def private(moment):
        return any(word in moment.progress.text for word in PRIVATE)

    to_visitors = [moment for moment in said(morning) if moment.has_visitor]
    assert len(to_visitors) > 5
    assert not any(map(private, to_visitors))
    assert any(map(private, said(morning)))
    assert "anon" not in repr(morning)


def test_the_tally_notices_a_private_name(morning):
    overheard = [moment._replace(has_visitor=True) for moment in said(morning)]
    assert figures_of(said(morning)).leaks == 0
    assert figures_of(overheard).leaks > 0


def test_waits_failures_and_charging_are_told(morning):
    texts = {moment.progress.text for moment in said(morning)}
    assert "I am waiting for the lift." in texts
    assert "I am on my way to charge my battery." in texts
    assert any(text.endswith("is not working.") for text in texts)
    assert max(len(text.split()) for text in texts) <= 35


def test_no_event_is_told_twice_at_a_place_in_ten_minutes():
    times = defaultdict(list)
    for moment in said(live(hours=0.5, errands=["(delivered tea)"], durations={"load": 1500})):
        times[moment.progress.place, moment.progress.text].append(moment.seconds)
    first, second, third = times["kitchen", "I am waiting for staff to put the tea on my tray."]
    assert 600 <= second - first < 620
    assert 600 <= third - second < 620


def test_the_posts_are_less_surprised_than_by_a_silent_robot(morning):
    spoken = figures_of(morning)
    silent = figures_of(live(speaks=False, hours=2))
    assert silent.events == silent.first_hour_sentences == 0
    assert spoken.surprise / spoken.seen_moves < silent.surprise / silent.seen_moves


def test_the_demo_writes_the_same_day_for_the_same_seed(tmp_path, capsys):
    shift = tmp_path / "day.yaml"
    shift.write_text((HOME / "shift.yaml").read_text().replace("hours: 8", "hours: 0.3"))
    transcripts = []
    for name in ("first", "again"):
        words = ["--shift", str(shift), "--transcript", str(tmp_path / name), "--seed", "4"]
        assert main(["demo", str(HOME / "scenario-nl.yaml"), *words]) == 0
        transcripts.append((tmp_path / name).read_text())
    assert transcripts[0] == transcripts[1]
    assert "Ik wacht" in transcripts[0]
    assert "most words at once" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ride-lift", "ride-lif", "Did you mean 'ride-lift'"),
        ("0.15", "15", "Write a share from 0 to 1"),
        ("delivered tea", "delivered coffee", "coffee"),
    ],
)
def test_a_mistake_in_the_day_is_named(old, new, message, tmp_path, capsys):
    shift = shutil.copytree(HOME, tmp_path / "home") / "shift.yaml"
    shift.write_text(shift.read_text().replace(old, new))
    assert main(["demo", str(shift.parent)]) == 2
    error = capsys.readouterr().err
    assert "shift.yaml:" in error
    assert message in error
