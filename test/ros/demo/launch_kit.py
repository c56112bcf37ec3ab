"""What the tests of the launch files share."""

from ament_index_python import get_packages_with_prefixes
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch.events.process import ProcessExited
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_testing.actions import ReadyToTest

from trust_planner.ros.isolation import isolate
from trust_planner.shipped import shipped

NAMESPACE = "/robot1"


def missing(package):
    return "" if package in get_packages_with_prefixes() else f"{package} is not installed"


def all_run(proc_info):
    """So that a check ends as soon as a node dies."""
    return lambda: not any(isinstance(event, ProcessExited) for event in list(proc_info))


def quiet_demo(simulator):
    isolate()
    source = PythonLaunchDescriptionSource(str(shipped("launch") / f"{simulator}_demo.launch.py"))
    arguments = dict.fromkeys(("gui", "speak", "feedback", "isolate"), "false")
    arguments |= {"stay": "true", "namespace": NAMESPACE}
    demo = IncludeLaunchDescription(source, launch_arguments=arguments.items())
    return LaunchDescription([demo, ReadyToTest()])
