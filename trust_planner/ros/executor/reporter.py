"""What the executor tells those around it: its progress and its pauses."""

import threading
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from rclpy.duration import Duration
from std_srvs.srv import Trigger

from trust_planner import msg
from trust_planner.execution.progress import Progress
from trust_planner.ros import qos
from trust_planner.ros.runtime import NodeRuntime


class RosReporter:
    def __init__(self, runtime: NodeRuntime, pause_seconds: float) -> None:
        self._runtime = runtime
        self._pause_seconds = pause_seconds or float("inf")
        self.on_report: Callable[[Any], None] = lambda message: None
        self._paused = threading.Event()
        self._progress = runtime.node.create_publisher(
            msg.Progress, "executor/progress", qos.HISTORY
        )
        runtime.node.create_service(Trigger, "executor/resume", self._resume)

    def report(self, progress: Progress) -> None:
        stamp = self._runtime.node.get_clock().now().to_msg()
        self._progress.publish(message := msg.Progress(stamp=stamp, **asdict(progress)))
        self.on_report(message)
        prefix = {"said": "Says: ", "started": f"Step {progress.step}: "}.get(progress.kind, "")
        if progress.kind != "done" and (progress.kind != "changed" or progress.news):
            self._runtime.log.info(prefix + progress.text)

    def pause(self, announce: Callable[[], None]) -> None:
        self._paused.set()
        announce()
        self._runtime.until(lambda: not self._paused.is_set(), self._pause_seconds)
        self._paused.clear()

    def flush(self) -> None:
        """Give the last report time to arrive before the node goes."""
        self._progress.wait_for_all_acked(Duration(seconds=2))

    def _resume(self, _: Any, response: Any) -> Any:
        response.success = self._paused.is_set()
        response.message = "" if response.success else "the robot is not paused."
        self._paused.clear()
        return response
