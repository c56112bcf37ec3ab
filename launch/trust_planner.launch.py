"""The trust_planner node. With no scenario and no policy it serves the shipped examples."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

ARGUMENTS = {
    "scenarios": "scenario files, with commas between them",
    "policies": "policy files, with commas between them",
    "store": "the SQLite file of what people know; the default is under the ROS home folder",
    "time_limit": "seconds for a request that names no limit",
    "backend": "auto, counting or symk",
    "open_to_network": "true lets other computers reach the node, and what it holds about people",
    "params_file": "a YAML file of parameters; the other arguments override it",
    "namespace": "the node's namespace",
    "use_sim_time": "true or false",
}
READERS = {
    "scenarios": lambda text: [path.strip() for path in text.split(",")],
    "policies": lambda text: [path.strip() for path in text.split(",")],
    "store": str,
    "time_limit": float,
    "backend": str,
    "open_to_network": lambda text: text.lower() in ("true", "1"),
    "use_sim_time": lambda text: text.lower() in ("true", "1"),
}


def start_node(context):
    given = context.launch_configurations
    files = [given["params_file"]] if given["params_file"] else []
    values = {name: read(given[name]) for name, read in READERS.items() if given[name]}
    return [
        Node(
            package="trust_planner",
            executable="trust-planner",
            arguments=["serve"],
            name="trust_planner",
            namespace=given["namespace"],
            parameters=[*files, values],
            output="screen",
        )
    ]


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, text in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start_node)])
