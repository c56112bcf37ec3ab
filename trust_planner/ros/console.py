"""The console's node. It only listens: taps reach the planner's node through the store."""

from collections.abc import Callable, Sequence

from rclpy.node import Node

from trust_planner import msg
from trust_planner.execution.progress import Progress
from trust_planner.ros import qos
from trust_planner.ros.conversions import progress_from
from trust_planner.ros.runtime import node_runtime


def run_console_node(hear: Callable[[Progress], None], ros_arguments: Sequence[str]) -> None:
    """Until a signal comes."""
    with node_runtime("console", ros_arguments) as runtime:
        relay_progress(runtime.node, hear)
        runtime.stop.wait()


def relay_progress(
    node: Node, hear: Callable[[Progress], None], topic: str = "executor/progress"
) -> None:
    """From the first moment that is latched."""
    node.create_subscription(
        msg.Progress, topic, lambda message: hear(progress_from(message)), qos.HISTORY
    )
