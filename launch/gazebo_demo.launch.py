"""A differential-drive robot drives a plan through a building in Gazebo Harmonic."""

import shutil

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction

from trust_planner.errors import InputError
from trust_planner.ros.demo.launching import Demo, declared_arguments
from trust_planner.shipped import shipped
from trust_planner.simulation.gazebo import write_world


def start(context):
    if not shutil.which("gz"):
        raise InputError("Gazebo's `gz` is not on the PATH. Install ros-$ROS_DISTRO-ros-gz.")
    demo = Demo(context, simulator="gazebo")
    world = write_world(demo.floor, demo.folder / "world.sdf")
    # One process each: `gz sim` for both forks, and a signal then misses its children.
    commands = {"gazebo": ["-s", "-r", str(world)]} | ({"gazebo_gui": ["-g"]} if demo.gui else {})
    gazebo = [
        ExecuteProcess(
            cmd=["gz", "sim", *words], name=name, output="screen", on_exit=demo.shut_down
        )
        for name, words in commands.items()
    ]
    topics = {"config_file": str(shipped("config") / "gazebo" / "bridge.yaml")}
    bridge = demo.node("ros_gz_bridge", "parameter_bridge", "bridge", topics)
    return [bridge, *gazebo, *demo.actions()]


def generate_launch_description():
    block = DeclareLaunchArgument(
        "block", default_value="", description="a corridor to shut, such as room-d,room-b"
    )
    return LaunchDescription(
        [*declared_arguments(use_sim_time=True), block, OpaqueFunction(function=start)]
    )
