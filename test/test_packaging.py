import subprocess
import sys
from dataclasses import asdict
from xml.etree import ElementTree

import yaml
from shared_files import ROOT

import trust_planner
from trust_planner.service.options import Options
from trust_planner.shipped import shipped


def test_ros_and_pip_have_one_version():
    assert ElementTree.parse(ROOT / "package.xml").findtext("version") == trust_planner.__version__


def test_examples_and_launch_files_ship():
    assert trust_planner.load_scenario(shipped() / "rescue").name == "rescue"
    assert (shipped("launch") / "trust_planner.launch.py").is_file()


def test_the_sample_parameters_are_the_defaults():
    text = (shipped("config") / "trust_planner.yaml").read_text()
    defaults = {name: value for name, value in asdict(Options()).items() if value}
    assert yaml.safe_load(text)["/**"]["ros__parameters"] == defaults | {"open_to_network": False}


# Each is a released package or a rosdep key in ros/rosdistro, for Humble, Jazzy, Kilted and
# Lyrical. Look a new one up there before you add it: one unknown key stops `rosdep install`.
ROSDEP_KEYS = """action_msgs ament_cmake ament_cmake_pytest builtin_interfaces diagnostic_msgs
geometry_msgs launch launch_ros launch_testing launch_testing_ament_cmake lifecycle_msgs nav2_msgs
nav_msgs rcl_interfaces rclpy ros2launch rosidl_default_generators rosidl_default_runtime
sensor_msgs std_msgs std_srvs tf2_msgs unique_identifier_msgs visualization_msgs python3-flask
python3-jinja2 python3-jsonschema python3-matplotlib python3-numpy python3-pil python3-psutil
python3-pyproj python3-pytest python3-scipy python3-sklearn python3-tqdm python3-yaml"""


def test_rosdep_knows_every_dependency():
    package = ElementTree.parse(ROOT / "package.xml").getroot()
    keys = {element.text for element in package if element.tag.endswith("depend")}
    assert keys <= set(ROSDEP_KEYS.split())


def test_the_command_that_colcon_builds_starts_and_ignores_the_working_folder(tmp_path):
    template = (ROOT / "cmake" / "trust-planner.in").read_text()
    command = tmp_path / "trust-planner"
    command.write_text(template.replace("@Python3_EXECUTABLE@", sys.executable))
    (tmp_path / "argparse.py").write_text("raise SystemExit('the working folder was read')")
    done = subprocess.run(["sh", command, "--help"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "usage: trust-planner" in done.stdout
