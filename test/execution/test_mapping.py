import xml.etree.ElementTree as ET

import pytest
import yaml

from trust_planner import InputError, Planner, load_scenario
from trust_planner.execution.mapping import Drive
from trust_planner.execution.mapping_file import load_mapping, mapping_beside
from trust_planner.execution.steering import Steering
from trust_planner.simulation.demo_spec import scenario_file
from trust_planner.simulation.floor import Floor
from trust_planner.simulation.gazebo import write_world
from trust_planner.simulation.robot import RADIUS, TICK, BuiltinRobot
from trust_planner.simulation.turtle import WINDOW, WindowTransform, strokes

RESCUE = load_scenario(scenario_file("rescue"))
TEXT = mapping_beside(scenario_file("rescue")).read_text()


def mapping_from(text, tmp_path):
    (tmp_path / "mapping.yaml").write_text(text)
    return load_mapping(tmp_path / "mapping.yaml", RESCUE)


def drive(robot, point):
    """Whether the robot gets there."""
    steering = Steering(point, 0.8, 1.5)
    while command := steering.command(robot.pose, TICK):
        if steering.stuck_for > 1:
            return False
        robot.command(*command)
        robot.tick()
    return True


def test_an_action_becomes_a_motion_with_its_own_objects(tmp_path):
    text = TEXT.replace("room-d: [", "Room-D: [").replace("{from: from,", "{from: '?From',")
    mapping = mapping_from(text, tmp_path)
    motion = mapping.motion("(move room-d entrance)")
    assert motion.does == Drive("entrance", "room-d")
    assert motion.drop_facts == ("(corridor room-d entrance)", "(corridor entrance room-d)")
    path = mapping.path("room-d", "entrance")
    assert [point[:2] for point in path] == [(6.1, 7.5), (1.5, 7.5), (1.5, 1.5)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("room-b: [", "rom-b: [", "mapping.yaml:7: unknown object 'rom-b'. Did you mean 'room-b'?"),
        ("[9.9, 1.5]", "[9.9]", "Write [x, y] in metres"),
        ("[9.9, 1.5]", "[.nan, 1]", "finite numbers"),
        ("to: to}", "to: there}", "unknown parameter 'there'"),
        ("  collect:\n    wait: 1.0", "", "no motion for collect"),
        ("wait: 1.0", "time_limit: 1", "needs exactly one of"),
        ("time_limit", "timelimit", "Did you mean 'time_limit'?"),
        ("(corridor {to}", "(coridor {to}", "Did you mean 'corridor'?"),
        ("(corridor {to}", "(corridor {too}", "unknown parameter 'too'"),
        ("start: entrance", "start: hall", "unknown place 'hall'"),
        ("[9.9, 1.5]", "{at: [9.9, 1.5], floor: 2}", "'entrance' needs a floor"),
    ],
)
def test_a_mistake_is_named(old, new, message, tmp_path):
    with pytest.raises(InputError, match=r"mapping\.yaml:\d+: ") as error:
        Floor.of(mapping_from(TEXT.replace(old, new), tmp_path))
    assert message in str(error.value)


@pytest.mark.parametrize("name", ["rescue", "office"])
def test_every_strategy_can_be_driven_and_drawn(name, tmp_path):
    scenario = load_scenario(scenario_file(name))
    mapping = load_mapping(mapping_beside(scenario_file(name)), scenario)
    floor = Floor.of(mapping)
    for plan in Planner(scenario).compare().values():
        robot = BuiltinRobot(floor)
        route = mapping.route(plan.actions)
        assert len(route) > 4
        assert all(drive(robot, point) for point in route)
        points = [point for stroke in strokes(floor, {"#000000": route}) for point in stroke.points]
        assert all(
            0 < it < WINDOW for point in points for it in WindowTransform.of(floor).to_window(point)
        )
    world = ET.parse(write_world(floor, tmp_path / "world.sdf"))
    walls = [it for it in world.iter("collision") if it.get("name").startswith("wall")]
    assert len(walls) == len(floor.walls)
    assert not [*world.iter("uri"), *world.iter("include")]


def test_walls_and_obstacles_stop_the_robot(tmp_path):
    mapping = mapping_from(TEXT, tmp_path)
    for block, place in ((), "room-d"), (("room-c", "entrance"), "room-c"):
        robot = BuiltinRobot(floor := Floor.of(mapping, block))
        assert not drive(robot, mapping.places[place])
        assert RADIUS <= floor.clearance(robot.pose.x, robot.pose.y) < RADIUS + 0.05


def test_the_robot_turns_to_a_places_yaw_and_halts_without_commands(tmp_path):
    mapping = mapping_from(TEXT.replace("[6.1, 1.5]", "[6.1, 1.5, -2]"), tmp_path)
    robot = BuiltinRobot(Floor.of(mapping))
    assert drive(robot, mapping.places["room-c"])
    assert robot.pose.yaw == pytest.approx(-2, abs=0.1)
    robot.command(0.5, 0)
    poses = [robot.tick() for _ in range(10)]
    assert poses[0] != poses[-2] == poses[-1]


@pytest.mark.parametrize("change", ["no routes", "one route fewer", "no origin"])
def test_the_built_in_robot_can_drive_a_way_that_has_no_route(change, tmp_path):
    data = yaml.safe_load(TEXT)
    if change == "no routes":
        del data["routes"]
    elif change == "one route fewer":
        data["routes"] = [way for way in data["routes"] if "room-a" not in way["between"]]
    else:
        data["actions"]["move"] = {"drive": {"to": "to"}}
    mapping = mapping_from(yaml.safe_dump(data), tmp_path)
    robot = BuiltinRobot(Floor.of(mapping))
    for point in mapping.route(Planner(RESCUE).plan().actions):
        assert drive(robot, point)
