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
