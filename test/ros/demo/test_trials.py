"""The simulation checks, on nodes that are started as plain processes."""

import os
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="the simulations need ROS 2")

from ros.demo import trials

from trust_planner.ros.processes import running
from trust_planner.shipped import shipped
from trust_planner.simulation.demo_spec import commands_of
from trust_planner.simulation.gazebo import write_world


def check_all(robots, tmp_path, simulator="builtin", beside=None):
    with ExitStack() as stack:
        watches = []
        everyone = []
        for namespace, robot in robots.items():
            (folder := tmp_path / namespace[1:]).mkdir()
            commands = commands_of(robot.nodes(folder / "people.sqlite", simulator), namespace)
            everyone += stack.enter_context(running((beside or {}) | commands, folder)).values()

        def all_run():
            return all(process.poll() is None for process in everyone)

        for namespace, robot in robots.items():
            watch = trials.watching(namespace, robot.person, all_run, with_poses=True)
            watches.append(stack.enter_context(watch))
        try:
            for robot, watch in zip(robots.values(), watches, strict=True):
                robot.check(watch)
        finally:
            for log in tmp_path.glob("*/*.log"):
                print(f"== {log}\n{log.read_text()[-3000:]}")
    assert not [log for log in tmp_path.glob("*/*.log") if "Traceback" in log.read_text()]


@pytest.mark.parametrize("name", trials.TRIALS)
def test_the_built_in_robot(name, tmp_path):
    check_all(trials.TRIALS[name], tmp_path)


def test_gazebo(tmp_path):
    if reason := trials.no_gazebo():
        (pytest.fail if os.environ.get("TRUST_PLANNER_NEEDS_GAZEBO") else pytest.skip)(reason)
    stand_in = Path(__file__).with_name("bridge.py")
    topics = shipped("config") / "gazebo" / "bridge.yaml"
    options = ["--ros-args", "-r", "__ns:=/gazebo", "-p", f"config_file:={topics}"]
    bridge = [sys.executable, stand_in]
    if os.environ.get("ROS_DISTRO"):
        from ament_index_python import get_package_prefix

        bridge = [f"{get_package_prefix('ros_gz_bridge')}/lib/ros_gz_bridge/parameter_bridge"]
    beside = {
        "gazebo": ["gz", "sim", "-s", "-r", write_world(trials.FLOOR, tmp_path / "world.sdf")],
        "bridge": [*bridge, *options],
    }
    check_all({"/gazebo": trials.Trial(trials.check_gazebo)}, tmp_path, "gazebo", beside)
