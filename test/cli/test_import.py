import json

import pytest
from shared_files import EXAMPLES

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
    (graph := folder / "graph.geojson").write_text(json.dumps({"features": features}))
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
    own = (file := tmp_path / "site/scenario.yaml").read_text().replace("point 1", "the bay")
    file.write_text(own)
    moved = [node(0, 0, 0), node(1, 6, 8), edge(0, 1)]
    assert imported(tmp_path, moved, 0, 1) == 2
    assert imported(tmp_path, moved, 0, 1, "--update") == 0
    scenario = load_scenario(file)
    assert (Planner(scenario).plan().cost, file.read_text()) == (10, own)
    assert load_mapping(file.with_name("mapping.yaml"), scenario).places["n1"][:2] == (6, 8)


def test_floors_and_odd_names(tmp_path):
    names = ["no", 'Café: "A" (1)', "lift", "lift"]
    places = zip(names, (0, 5, 5, 9), (0, 0, 1, 1), strict=True)
    nodes = [
        node(n, x, x, metadata={"name": it, "floor": z}) for n, (it, x, z) in enumerate(places)
    ]
    assert imported(tmp_path, [*nodes, edge(0, 1), edge(1, 2, cost=30), edge(2, 3)], "No", 3) == 0
    scenario = load_scenario(tmp_path / "site")
    words = [scenario.say(it) for it in Planner(scenario).plan().actions]
    assert words[:2] == ['drive to Café: "A" (1)', "take the lift to the lift"]
    robot = BuiltinRobot(Floor.of(load_mapping(tmp_path / "site/mapping.yaml", scenario)))
    robot.carry_to("n2")
    assert (*robot.true_pose[:2], robot.height) == pytest.approx((5, 5, 4))


@pytest.mark.parametrize("has_edge", [False, True], ids=["no edge", "an edge through the zone"])
def test_a_zone_across_a_short_cut_becomes_a_feature(has_edge, tmp_path):
    features = json.loads((DEPOT / "graph.geojson").read_text())["features"]
    assert imported(tmp_path, features + [edge(7, 10)] * has_edge, 0, 10, *MAPS) == 0
    plan = Planner(scenario := load_scenario(tmp_path / "site")).plan(strategy="spoken")
    assert [it.name for it in scenario.features] == ["keeps_out_1"]
    assert plan.cost == pytest.approx(21.4)
    assert [bool(step.reason) for step in plan.steps] == [False] * 4 + [True, False, False]


def test_a_zone_behind_a_wall_does_not(tmp_path):
    nodes = [node(0, 17, 2), node(1, 17, 7.8), node(2, 14.5, 2), node(3, 14.5, 7.8)]
    assert imported(tmp_path, [*nodes, edge(0, 2), edge(2, 3), edge(3, 1)], 0, 1, *MAPS) == 0
    ways = {it.subject for own in load_scenario(tmp_path / "site").features for it in own.unaware}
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
