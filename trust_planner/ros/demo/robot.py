"""The built-in robot's node: cmd_vel in, odom out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry

from trust_planner.execution.mapping_file import load_mapping, mapping_beside
from trust_planner.ros.console import relay_progress
from trust_planner.ros.interfaces import set_pose
from trust_planner.ros.parameters import parameter, read_parameters
from trust_planner.ros.runtime import node_runtime
from trust_planner.scenario.load import load_scenario
from trust_planner.simulation.floor import Floor
from trust_planner.simulation.robot import TICK, BuiltinRobot


@dataclass(frozen=True)
class RobotOptions:
    mapping: str = parameter("", "The mapping file; by default mapping.yaml beside the scenario.")
    block: tuple[str, ...] = parameter((), "The two ends of a corridor that is shut.")
    pace: float = parameter(1.0, "How many times faster than life it moves.", (0.1, 20))
    stamped: bool = parameter(False, "Take cmd_vel as TwistStamped.")


def run(scenario_file: str, ros_arguments: Sequence[str]) -> None:
    with node_runtime("robot", ros_arguments) as runtime:
        node = runtime.node
        scenario = load_scenario(scenario_file)
        options = read_parameters(node, RobotOptions)
        mapping = load_mapping(options.mapping or mapping_beside(scenario_file), scenario)
        robot = BuiltinRobot(Floor.of(mapping, options.block))
        poses = node.create_publisher(Odometry, "odom", 10)
        odometry = Odometry()
        odometry.header.frame_id = mapping.frame
        odometry.child_frame_id = "base_link"

        def command(message: Any) -> None:
            twist = message.twist if options.stamped else message
            robot.command(twist.linear.x, twist.angular.z)

        def tick() -> None:
            robot.tick()
            set_pose(odometry.pose.pose, robot.true_pose)
            odometry.pose.pose.position.z = robot.height
            odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = robot.velocity
            odometry.header.stamp = node.get_clock().now().to_msg()
            poses.publish(odometry)

        node.create_subscription(TwistStamped if options.stamped else Twist, "cmd_vel", command, 1)
        relay_progress(node, lambda progress: robot.carry_to(progress.place))
        runtime.every(TICK / options.pace, tick)
        runtime.stop.wait()
