"""The console's node. It only listens: taps reach the planner's node through the store."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any

from trust_planner import msg
from trust_planner.execution.progress import Progress
from trust_planner.ros import qos
from trust_planner.ros.runtime import node_runtime


def relay_progress(hear: Callable[[Progress], None], ros_arguments: Sequence[str]) -> None:
    """Until a signal comes."""

    def relay(message: Any) -> None:
        hear(Progress(**{it.name: getattr(message, it.name) for it in fields(Progress)}))

    with node_runtime("console", ros_arguments) as runtime:
        runtime.node.create_subscription(msg.Progress, "executor/progress", relay, qos.HISTORY)
        runtime.stop.wait()
