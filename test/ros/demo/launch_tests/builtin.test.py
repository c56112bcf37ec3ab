"""The checks of the built-in robot, under launch_testing."""

import tempfile
import unittest
from contextlib import ExitStack
from pathlib import Path

import launch_testing
from launch import LaunchDescription
from launch_ros.actions import Node
from launch_testing.actions import ReadyToTest
from ros.demo import trials
from ros.demo.launch_kit import all_run

from trust_planner.ros.isolation import isolate

isolate()


@launch_testing.parametrize("name", list(trials.TRIALS))
def generate_test_description(name):
    folder = tempfile.TemporaryDirectory()
    nodes = [
        Node(
            package="trust_planner",
            executable="trust-planner",
            namespace=namespace,
            arguments=command.arguments,
            parameters=[command.parameters],
            output="screen",
        )
        for namespace, robot in trials.TRIALS[name].items()
        for command in robot.nodes(Path(folder.name, f"{namespace[1:]}.sqlite"))
    ]
    return LaunchDescription([*nodes, ReadyToTest()]), {"folder": folder}


class TestTheErrand(unittest.TestCase):
    def test_each_robot(self, name, proc_info):
        alive = all_run(proc_info)
        with ExitStack() as stack:
            checks = [
                (robot.check, stack.enter_context(trials.watching(namespace, robot.person, alive)))
                for namespace, robot in trials.TRIALS[name].items()
            ]
            for check, watch in checks:
                check(watch)


@launch_testing.post_shutdown_test()
class TestTheEnd(unittest.TestCase):
    def test_every_node_ends_cleanly(self, proc_info, folder):
        folder.cleanup()
        launch_testing.asserts.assertExitCodes(proc_info)
