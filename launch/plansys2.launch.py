"""PlanSys2, with trust_planner in the place of its planner. Start your action nodes as ever."""

import atexit
import shutil
import tempfile
from pathlib import Path

from ament_index_python import get_package_share_directory
from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnProcessIO
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

from trust_planner.interop.plansys2_pddl import write_for_plansys2
from trust_planner.ros.plansys2 import READY
from trust_planner.ros.plansys2.checks import check_release
from trust_planner.scenario.load import domain_files
from trust_planner.simulation.demo_spec import scenario_file

ARGUMENTS = {
    "problem_file": "PDDL for the problem expert to start with",
    "params_file": "PlanSys2's parameters, and ours under `planner` and `trust_planner`",
    "namespace": "of every node",
    "person": "whose plans they are",
    "people_topic": "a topic that says who is watching",
    "store": "the SQLite file of what people know; the default is under the ROS home folder",
    "open_to_network": "true lets other computers reach our nodes, and what they hold about people",
}


def start(context):
    given = dict(context.launch_configurations)
    scenario = scenario_file(given["scenario"])
    namespace = given["namespace"]
    params = given["params_file"] or _share("plansys2_bringup", "params/plansys2_params.yaml")
    check_release()
    folder = Path(tempfile.mkdtemp(prefix="trust_planner-plansys2-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    domains = write_for_plansys2(domain_files(scenario), folder / "domain")
    problems = write_for_plansys2(list(filter(None, [given["problem_file"]])), folder / "problem")
    theirs = {
        "model_file": ":".join(map(str, domains)),
        "problem_file": str(problems[0]) if problems else "",
        "params_file": params,
        "namespace": namespace,
    }

    def include(part):
        source = PythonLaunchDescriptionSource(
            _share(f"plansys2_{part}", f"launch/{part}_launch.py")
        )
        return GroupAction([IncludeLaunchDescription(source, launch_arguments=theirs.items())])

    def ours(command, *names):
        values = {name: given[name] for name in names if given[name]}
        if given["open_to_network"]:
            values["open_to_network"] = given["open_to_network"].lower() in ("true", "1")
        return Node(
            package="trust_planner",
            executable="trust-planner",
            arguments=[command, str(scenario)],
            namespace=namespace,
            parameters=[params, values],
            output="screen",
            on_exit=lambda _, context: None if context.is_shutdown else Shutdown(),
        )

    front = ours("plansys2", "person", "people_topic")
    manager = Node(
        package="plansys2_lifecycle_manager",
        executable="lifecycle_manager_node",
        namespace=namespace,
        output="screen",
    )

    def when_ready(output):
        """The manager allows a node 5 s, and our first start takes a minute."""
        return manager if READY.encode() in output.text else None

    ready = OnProcessIO(target_action=front, on_stdout=when_ready, on_stderr=when_ready)
    experts = map(include, ("domain_expert", "problem_expert", "executor"))
    return [RegisterEventHandler(ready), ours("serve", "store"), front, *experts]


def _share(package, file):
    return str(Path(get_package_share_directory(package), file))


def generate_launch_description():
    scenario = DeclareLaunchArgument("scenario", description="its domain is PlanSys2's model")
    optional = [
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, text in ARGUMENTS.items()
    ]
    return LaunchDescription([scenario, *optional, OpaqueFunction(function=start)])
