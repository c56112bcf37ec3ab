import json

import pytest
from shared_files import EXAMPLES, INPUTS

from trust_planner import Planner, load_scenario
from trust_planner.cli.main import main
from trust_planner.execution.mapping_file import load_mapping
from trust_planner.simulation.floor import Floor
from trust_planner.simulation.robot import BuiltinRobot

DEPOT = EXAMPLES / "depot"
MAPS = ["--map", str(EXAMPLES / "floor/map.yaml"), "--keepout", str(DEPOT / "keepout.yaml")]


def node(key, x, y, **more):
    point = {"type": "Point", "coordinates": [x, y]}
    return {"properties": {"id": key, **more}, "geometry": point}


def edge(start, end, **more):
    line = {"type": "MultiLineString"}
    return {"properties": {"startid": start, "endid": end, **more}, "geometry": line}


def imported(folder, features, start, goal, *more):
    graph = folder / "graph.geojson"
    graph.write_text(json.dumps({"features": features}))
    words = [graph, "--start", start, "--goal", goal, "--out", folder / "site", *more]
    return main(["import", *map(str, words)])


def test_an_edge_costs_its_cost_or_its_length_and_runs_one_way(tmp_path, capsys):
    nodes = [node(0, 0, 0), node(1, 3, 4), node(2.0, 6, 0)]
    features = [*nodes, edge(0, 1, cost=0.0), edge(1, 2, cost=0.5), edge("0", 2)]
    assert imported(tmp_path, features, 2, 0) == 1
    assert "one way" in capsys.readouterr().err
    assert imported(tmp_path, features, 0, 2) == 0
    plan = Planner(load_scenario(tmp_path / "site")).plan()
    assert (list(plan.actions), plan.cost) == (["(drive n0 n1)", "(drive n1 n2)"], 5.5)


def test_a_change_to_the_graph_needs_no_typing_and_costs_no_edits(tmp_path):
    assert imported(tmp_path, [node(0, 0, 0), node(1, 3, 4), edge(0, 1)], 0, 1) == 0
    file = tmp_path / "site/scenario.yaml"
    edited = file.read_text().replace("point 1", "the bay")
    file.write_text(edited)
    moved = [node(0, 0, 0), node(1, 6, 8), edge(0, 1)]
    assert imported(tmp_path, moved, 0, 1) == 2
    assert imported(tmp_path, moved, 0, 1, "--update") == 0
    scenario = load_scenario(file)
    assert (Planner(scenario).plan().cost, file.read_text()) == (10, edited)
    assert load_mapping(file.with_name("mapping.yaml"), scenario).places["n1"][:2] == (6, 8)


def test_floors_and_odd_names(tmp_path):
    names = ["no", 'Café: "A" (1)', "lift", "lift"]
    places = zip(names, (0, 5, 5, 9), (0, 0, 1, 1), strict=True)
    nodes = [
        node(number, x, x, metadata={"name": name, "floor": z})
        for number, (name, x, z) in enumerate(places)
    ]
    assert imported(tmp_path, [*nodes, edge(0, 1), edge(1, 2, cost=30), edge(2, 3)], "No", 3) == 0
    scenario = load_scenario(tmp_path / "site")
    words = [scenario.say(action) for action in Planner(scenario).plan().actions]
    assert words[:2] == ['drive to Café: "A" (1)', "take the lift to the lift"]
    robot = BuiltinRobot(Floor.of(load_mapping(tmp_path / "site/mapping.yaml", scenario)))
    robot.carry_to("n2")
    assert (*robot.true_pose[:2], robot.height) == pytest.approx((5, 5, 4))


@pytest.mark.parametrize("has_edge", [False, True], ids=["no edge", "an edge through the zone"])
def test_a_zone_across_a_short_cut_becomes_a_feature(has_edge, tmp_path):
    features = json.loads((DEPOT / "graph.geojson").read_text())["features"]
    assert imported(tmp_path, features + [edge(7, 10)] * has_edge, 0, 10, *MAPS) == 0
    scenario = load_scenario(tmp_path / "site")
    plan = Planner(scenario).plan(strategy="spoken")
    assert [feature.name for feature in scenario.features] == ["keeps_out_1"]
    assert plan.cost == pytest.approx(21.4)
    assert [bool(step.reason) for step in plan.steps] == [False] * 4 + [True, False, False]


def test_a_zone_behind_a_wall_does_not(tmp_path):
    nodes = [node(0, 17, 2), node(1, 17, 7.8), node(2, 14.5, 2), node(3, 14.5, 7.8)]
    assert imported(tmp_path, [*nodes, edge(0, 2), edge(2, 3), edge(3, 1)], 0, 1, *MAPS) == 0
    ways = {
        edit.subject
        for feature in load_scenario(tmp_path / "site").features
        for edit in feature.unaware
    }
    assert ("way", "n0", "n1") not in ways  # a shelf stands there


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ([], "no nodes"),
        ([node(0, 0, 0), node(0, 1, 1)], "feature 2: the id 0 is taken"),
        ([node(0, 0, 0), edge(0, 9)], "no node has the id 9"),
        ([node(0, 0, float("nan"))], "feature 1: is ill-formed"),
        ([node(0, 0, 0), {"properties": {"id": 1}}], "feature 2: has no 'startid'"),
        ([node(0, 0, 0), node(1, 0, 0, frame="odom")], "in one frame"),
        ([node(0, 0, 0), node(1, 0, 1), edge(0, 1, cost=-1)], "below 0"),
        ([node(5, 0, 0)], "has no node '0'"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(features, message, tmp_path, capsys):
    assert imported(tmp_path, features, 0, 0) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "site").exists()


def cheapest_plan(folder):
    plan = Planner(load_scenario(folder / "site")).plan(strategy="optimal")
    return list(plan.actions), pytest.approx(plan.cost)


def import_input(name, folder, start="0", goal="2"):
    graph = INPUTS / name / "graph.geojson"
    return main(["import", str(graph), "--start", start, "--goal", goal, "--out", f"{folder}/site"])


def drawn(start, end, *lines):
    return edge(start, end) | {"geometry": {"type": "MultiLineString", "coordinates": lines}}


def test_an_overridable_cost_gives_way_to_the_length(tmp_path, capsys):
    assert import_input("overridable-cost", tmp_path) == 0
    assert "gives way to their length: 2" in capsys.readouterr().out
    assert cheapest_plan(tmp_path) == (["(drive n0 n2)"], 10)


@pytest.mark.parametrize(
    ("properties", "cost"),
    [
        ({"cost": 2, "overridable": False}, 2),
        ({"cost": 2, "overridable": "false"}, 2),
        ({"cost": 2, "overridable": 1}, 5),
        ({"cost": None, "metadata": {"speed_limit": 0.5}}, 10),
        ({"metadata": {"speed_limit": 25}}, 20),
    ],
)
def test_what_an_edge_costs(properties, cost, tmp_path):
    assert imported(tmp_path, [node(0, 0, 0), node(1, 3, 4), edge(0, 1, **properties)], 0, 1) == 0
    assert cheapest_plan(tmp_path)[1] == cost


def test_properties_that_are_not_used_are_named(tmp_path, capsys):
    door = edge(0, 1, metadata={"penalty": 9}, operations={"open": {"type": "door"}})
    assert imported(tmp_path, [node(0, 0, 0), node(1, 3, 4), door], 0, 1) == 0
    assert "not used: 'operations', 'penalty'" in capsys.readouterr().out


@pytest.mark.parametrize("crs", ["urn:ogc:def:crs:OGC:1.3:CRS84", "EPSG:4326", None])
def test_degrees_are_refused(crs, tmp_path, capsys):
    graph = json.loads((INPUTS / "lon-lat-graph" / "graph.geojson").read_text())
    graph["crs"] = crs and {"type": "name", "properties": {"name": crs}}
    (tmp_path / "graph.geojson").write_text(json.dumps(graph))
    assert import_input(tmp_path, tmp_path) == 2
    assert "degrees" in capsys.readouterr().err
    assert not (tmp_path / "site").exists()


def test_an_edge_is_as_long_as_its_line(tmp_path):
    assert import_input("bent-edge", tmp_path) == 0
    assert cheapest_plan(tmp_path) == (["(drive n0 n1)", "(drive n1 n2)"], 12.8)


def test_bends_are_via_points_whichever_way_they_are_drawn(tmp_path):
    there = drawn(0, 1, [[10, 0], [10, -20]], [[10, -20], [0, -20], [0, -7], [0, 0]])
    assert imported(tmp_path, [node(0, 0, 0), node(1, 10, 0), there, edge(1, 0)], 0, 1) == 0
    assert cheapest_plan(tmp_path)[1] == 50
    mapping = load_mapping(tmp_path / "site/mapping.yaml", load_scenario(tmp_path / "site"))
    assert [point[:2] for point in mapping.path("n0", "n1")] == [(0, -20), (10, -20), (10, 0)]
    assert [point[:2] for point in mapping.path("n1", "n0")] == [(0, 0)]


@pytest.mark.parametrize("goal", ["K\u00fcche", "Ku\u0308che"])
def test_an_accent_may_be_stored_apart_from_its_letter(goal, tmp_path):
    assert import_input("decomposed-name", tmp_path, "hall", goal) == 0
    assert cheapest_plan(tmp_path)[0] == ["(drive hall k\u00fcche)"]
