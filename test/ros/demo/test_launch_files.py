import shutil

import pytest

pytest.importorskip(
    "launch_testing",
    reason="ROS's launch packages are not installed, so neither the launch files nor launch_tests/ "
    "can run. test_trials.py runs the same checks on plain processes",
)

from ros.demo import trials
from ros.demo.interrupting import assert_ends_cleanly_at_ctrl_c
from ros.demo.launch_kit import missing

WHY_NOT = {
    "turtlesim": missing("turtlesim"),
    "gazebo": trials.no_gazebo() or missing("ros_gz_bridge"),
}


@pytest.mark.parametrize("simulator", WHY_NOT)
def test_ctrl_c_ends_the_office_demo(simulator, tmp_path):
    if reason := WHY_NOT[simulator] or ("" if shutil.which("ros2") else "ros2 is not on the PATH"):
        pytest.skip(reason)
    words = ["ros2", "launch", "trust_planner", f"{simulator}_demo.launch.py"]
    assert_ends_cleanly_at_ctrl_c([*words, "scenario:=office", "gui:=false"], "Step 2:", tmp_path)
