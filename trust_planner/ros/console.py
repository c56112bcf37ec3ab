"""The console's node. It listens and asks: taps reach the planner's node through the store."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from rclpy.node import Node

from trust_planner import msg
from trust_planner.execution.progress import Progress
from trust_planner.ros import qos
from trust_planner.ros.asking import QuestionClient
from trust_planner.ros.conversions import progress_from
from trust_planner.ros.runtime import node_runtime

if TYPE_CHECKING:
    from trust_planner.console.site import Site

PROGRESS = "/executor/progress"
SEARCH_SECONDS = 1.0
MAX_ROBOTS = 100


def run_console_node(site: "Site", ros_arguments: Sequence[str]) -> None:
    """Until a signal comes."""
    with node_runtime("console", ros_arguments) as runtime, attached(runtime.node, site):
        runtime.every(SEARCH_SECONDS, FleetListener(runtime.node, site).search)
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


class FleetListener:
    """It follows the executor of every namespace."""

    def __init__(self, node: Node, site: "Site") -> None:
        self._node = node
        self._site = site
        self._robots: set[str] = set()
        site.own_robot = node.get_namespace().rstrip("/")

    def search(self) -> None:
        node = self._node
        for topic, types in node.get_topic_names_and_types():
            robot = topic.removesuffix(PROGRESS)
            is_an_executors = topic.endswith(PROGRESS) and "trust_planner/msg/Progress" in types
            if is_an_executors and robot not in self._robots and len(self._robots) < MAX_ROBOTS:
                self._robots.add(robot)
                relay_progress(node, partial(self._site.hear_robot, robot), topic)
        self._site.absent_robots = frozenset(
            robot for robot in self._robots if not node.count_publishers(robot + PROGRESS)
        )


def relay_progress(
    node: Node,
    hear: Callable[[Progress], None],
    topic: str = "executor/progress",
) -> None:
    """From the first moment that is latched."""
    node.create_subscription(
        msg.Progress, topic, lambda message: hear(progress_from(message)), qos.HISTORY
    )
