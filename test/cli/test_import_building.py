"""`trust-planner import` of Open-RMF's building files."""

import re

import pytest
from PIL import Image
from shared_files import INPUTS, SHARED, needs_shared

from trust_planner import Planner, load_scenario
from trust_planner.cli.main import main
from trust_planner.execution.mapping_file import load_mapping
from trust_planner.simulation.floor import Floor

CLINIC = INPUTS / "two-floors" / "clinic.building.yaml"


def imported(file, folder, start="dock", goal="theatre", *more):
    words = [file, "--start", start, "--goal", goal, "--out", folder / "site", *more]
    return main(["import", *map(str, words)])


def site_in(folder):
    scenario = load_scenario(folder / "site")
    return scenario, load_mapping(folder / "site" / "mapping.yaml", scenario)


def with_posts(folder):
    file = folder / "site" / "scenario.yaml"
    file.write_text(re.sub(r"^# (posts:|  )", r"\1", file.read_text(), flags=re.M))
    return load_scenario(file)


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    assert imported(CLINIC, folder, "dock", "theatre", "--graph", 0) == 0
    return folder


def test_floors_lie_over_each_other_in_metres(clinic):
    _, mapping = site_in(clinic)
    assert mapping.places["ward-a"][:2] == pytest.approx((0, -10))
    assert mapping.places["theatre"][:2] == pytest.approx((20, -10))
    assert mapping.places["hall-upper"][:2] == pytest.approx(mapping.places["hall-ground"][:2])
    assert len(Floor.of(mapping).plan.walls["ground"]) == 2


def test_it_goes_through_the_door_and_takes_the_lift_and_finds_its_charger(clinic):
    scenario, _ = site_in(clinic)
    plan = Planner(scenario).plan(strategy="optimal")
    assert [action.split()[0] for action in plan.actions] == [
        "(drive",
        "(pass-door",
        "(ride",
        "(drive",
    ]
    assert plan.cost == pytest.approx(10 + 10 + (15 + 4) + 10)
    charging = scenario.changed(goal=scenario.errand_kinds["charge"].goal)
    assert Planner(charging).plan(strategy="optimal").actions == ["(charge dock)"]


@pytest.mark.parametrize(
    ("goal", "cost", "feature"), [("ward-a", 30, "one_way_lanes"), ("no", 20, "keeps_off_graph_1")]
)
def test_a_lane_that_looks_open_and_is_not_gets_words(clinic, goal, cost, feature):
    scenario, _ = site_in(clinic)
    plan = Planner(scenario.changed(goal=f"(at {goal})")).plan(strategy="spoken")
    assert plan.cost == pytest.approx(cost)
    assert feature in plan.steps[0].reason_features


def test_posts_see_as_far_as_the_walls_and_doors_let_them(tmp_path):
    assert imported(CLINIC, tmp_path, "dock", "theatre", "--graph", 0) == 0
    posts = with_posts(tmp_path).site.posts
    assert set(posts["hall-ground"].sees) == {"hall-ground", "dock", "ward-a", "no"}
    assert set(posts["hall-upper"].sees) == {"hall-upper", "main-upper", "theatre"}


def test_an_update_moves_the_places_and_keeps_the_users_words(tmp_path):
    assert imported(CLINIC, tmp_path, "dock", "theatre", "--graph", 0) == 0
    with_posts(tmp_path)
    edited = tmp_path / "clinic.building.yaml"
    edited.write_text(CLINIC.read_text().replace("distance: [3, 10]", "distance: [3, 11]"))
    assert imported(edited, tmp_path, "dock", "theatre", "--graph", 0, "--update") == 0
    scenario, mapping = site_in(tmp_path)
    assert scenario.site.posts
    assert mapping.places["theatre"][:2] == pytest.approx((22, -11))


@pytest.mark.parametrize(
    ("old", "new", "words", "message"),
    [
        ("", "", ["dock", "theatre"], "graphs 0, 1. Name one: --graph N"),
        ("", "", ["dock", "hall", "--graph", 0], "Name hall-ground or hall-upper"),
        ("", "", ["dock", "cleaners_corner", "--graph", 0], "is on graph 1, not on 0"),
        ("[1, 4, {bi", "[1, 40, {bi", [], r"yaml:27: levels.ground.lanes.2 .* vertices 0 to 9"),
        ("[100, 0, 0, hall]", "[.nan, 0, 0, hall]", [], r"yaml:15: .* out of range"),
        ("    measurements:", "    sizes:", [], "nothing gives the scale of the level ground"),
        ("[500, 500, east]", "[500, 500, north]", [], "or two fiducials that ground has too"),
        ("[500, 500, east]", "[500, 100, east]", [], "No two may lie on one spot"),
        ("reference_image", "wgs84", [], "Degrees need `generate_crs`"),
        ("    width: 2\n", "", [], "lifts.main has no 'width'"),
        ("levels:", "floors:", [], "is no building file"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(old, new, words, message, tmp_path, capsys):
    file = tmp_path / "clinic.building.yaml"
    file.write_text(CLINIC.read_text().replace(old, new))
    assert imported(file, tmp_path, *(words or ["dock", "theatre", "--graph", 0])) == 2
    assert re.search(message, capsys.readouterr().err)
    assert not (tmp_path / "site").exists()


@needs_shared
@pytest.mark.parametrize(
    ("name", "start", "goal", "floors", "metres"),
    [
        ("office", "tinyRobot1_charger", "hardware_2", 1, (10, 30)),
        ("hotel", "tinybot_charger", "L3_room15", 3, (20, 50)),
        ("campus", "room_5", "campus_3", 1, (200, 500)),
    ],
)
def test_open_rmfs_own_buildings(name, start, goal, floors, metres, tmp_path):
    file = SHARED / "buildings" / f"{name}.building.yaml"
    assert imported(file, tmp_path, start, goal, "--graph", 0) == 0
    scenario, mapping = site_in(tmp_path)
    assert len(set(mapping.floors.values())) == floors
    xs = [point.x for point in mapping.places.values()]
    assert metres[0] < max(xs) - min(xs) < metres[1]
    assert any(step.reason for step in Planner(scenario).plan(strategy="spoken").steps)
    assert with_posts(tmp_path).site.posts
    with Image.open(tmp_path / "site" / "site.png") as picture:
        picture.verify()
