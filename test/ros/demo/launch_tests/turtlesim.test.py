"""launch/turtlesim_demo.launch.py itself, without a window, under launch_testing."""

import unittest

from ros.demo import trials
from ros.demo.launch_kit import NAMESPACE, all_run, missing, quiet_demo

WHY_NOT = missing("turtlesim")


@unittest.skipIf(WHY_NOT, WHY_NOT)
def generate_test_description():
    return quiet_demo("turtlesim")


class TestTheDemo(unittest.TestCase):
    def test_the_robot_drives_the_plan(self, proc_info):
        with trials.watching(NAMESPACE, is_running=all_run(proc_info)) as watch:
            trials.check_turtlesim(watch, NAMESPACE)
