"""A node in a process of its own with a client, for benchmarks and tests. Call isolate() first."""

import secrets
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen

import psutil
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from trust_planner.ros.client import Client, connect
from trust_planner.ros.processes import running
from trust_planner.ros.waiting import wait_for


@dataclass
class RunningNode:
    client: Client
    process: Popen
    store: Path
    log: Path

    def diagnostics(self):
        """The node's next status, and its values by key."""
        seen = []

        def receive(report):
            seen.extend(it for it in report.status if it.name == self.client.name)

        listener = self.client.node.create_subscription(DiagnosticArray, "/diagnostics", receive, 9)
        assert wait_for(lambda: seen, 20)
        self.client.node.destroy_subscription(listener)
        return seen[0], {pair.key: pair.value for pair in seen[0].values}

    def set_parameter(self, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        [result] = self.client.call(SetParameters, "set_parameters", parameters=parameters).results
        assert result.successful, result.reason

    def workers(self):
        return psutil.Process(self.process.pid).children()

    def memory(self):
        """Bytes in the node and its workers."""
        return sum(
            it.memory_info().rss for it in [psutil.Process(self.process.pid), *self.workers()]
        )


@contextmanager
def running_node(folder, *arguments, parameters=None, ready=True, namespace=None):
    namespace = namespace or f"/robot_{secrets.token_hex(4)}"
    store = Path(folder, "people.sqlite")
    log = Path(folder, "node.log")
    words = [*arguments, "--store", store, "--ros-args", "-r", f"__ns:={namespace}"]
    for name, value in (parameters or {}).items():
        words += ["-p", f"{name}:={value}"]
    command = {"node": [sys.executable, "-m", "trust_planner", "serve", *map(str, words)]}
    with running(command, Path(folder)) as started, connect(f"{namespace}/trust_planner") as client:
        process = started["node"]
        if ready:
            try:
                client.wait_until_ready(has_ended=lambda: process.poll() is not None)
            except Exception as error:
                raise RuntimeError(f"{error}\n{log.read_text()}") from error
        yield RunningNode(client, process, store, log)
