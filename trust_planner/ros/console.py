"""The console's node. It listens and asks: taps reach the planner's node through the store."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rclpy.node import Node

from trust_planner import msg
from trust_planner.execution.progress import Progress
from trust_planner.ros import qos
from trust_planner.ros.conversions import progress_from
from trust_planner.ros.runtime import node_runtime
from trust_planner.ros.asking import QuestionClient

if TYPE_CHECKING:
    from trust_planner.console.site import Site


def run_console_node(site: "Site", ros_arguments: Sequence[str]) -> None:
    """Until a signal comes."""
    with node_runtime("console", ros_arguments) as runtime:
        with attached(runtime.node, site):
            runtime.stop.wait()


@contextmanager
def attached(node: Node, site: "Site") -> Iterator[None]:
    """Within the block, the console hears the executor and can ask it."""
    relay_progress(node, site.hear)
    site.robot = QuestionClient(node)
    try:
        yield
    finally:
        site.robot = None


def relay_progress(
    node: Node, hear: Callable[[Progress], None], topic: str = "executor/progress"
) -> None:
    """From the first moment that is latched."""
    node.create_subscription(
        msg.Progress, topic, lambda message: hear(progress_from(message)), qos.HISTORY
    )
