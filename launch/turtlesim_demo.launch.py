"""A turtle drives a plan through a building, beside each strategy's route in its own colour."""

from launch import LaunchDescription
from launch.actions import OpaqueFunction

from trust_planner.ros.demo.launching import Demo, declared_arguments

PAPER = {"background_r": 248, "background_g": 249, "background_b": 250}


def start(context):
    demo = Demo(context, simulator="turtlesim")
    screen = {} if demo.gui else {"QT_QPA_PLATFORM": "offscreen"}
    turtlesim = demo.node("turtlesim", "turtlesim_node", "turtlesim", PAPER, additional_env=screen)
    return [turtlesim, *demo.actions()]


def generate_launch_description():
    return LaunchDescription(
        [*declared_arguments(use_sim_time=False), OpaqueFunction(function=start)]
    )
