"""The real Nav2 on a simulated base, for benchmarks and tests. Call isolate() first."""

from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

import yaml
from ros_programs import program

from trust_planner.ros.client import Client
from trust_planner.ros.processes import running
from trust_planner.ros.waiting import wait_for

SERVERS = {
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
    "lifecycle_manager": "nav2_lifecycle_manager",
}
START_SECONDS = 120


def has_nav2():
    return all(program(package, name) for name, package in SERVERS.items())


class RealNav2:
    """With its own behaviour trees and recoveries, NavFn and regulated pure pursuit."""

    def __init__(self, node, namespace, folder, speed=0.5):
        self._folder = Path(folder)
        self._stack = ExitStack()
        self._manager = Client(node, f"{namespace}/lifecycle_manager")
        text = Path(__file__).with_name("nav2_params.yaml").read_text()
        text = text.replace("NAMESPACE", namespace).replace("SPEED", str(float(speed)))
        parameters = self._folder / "nav2_params.yaml"
        parameters.write_text(yaml.safe_dump({namespace: yaml.safe_load(text)}))
        remappings = [
            f"__ns:={namespace}",
            f"/tf:={namespace}/tf",
            f"/tf_static:={namespace}/tf_static",
        ]
        words = ["--ros-args", "--params-file", str(parameters)]
        for remapping in remappings:
            words += ["-r", remapping]
        self._commands = {
            name: [program(package, name), *words] for name, package in SERVERS.items()
        }
        self._processes = {}

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self._stack.close()
            raise
        return self

    def __exit__(self, *_):
        self._kill()

    def restart(self):
        """By SIGKILL, so that its goals get no result."""
        self._kill()
        self._start()

    def pause(self):
        self._manage("PAUSE")

    def resume(self):
        self._manage("RESUME")

    def _start(self):
        log = self._folder / "lifecycle_manager.log"

        def starts():
            return log.read_text().count("Managed nodes are active") if log.exists() else 0

        before = starts()
        self._processes = self._stack.enter_context(running(self._commands, self._folder))
        assert wait_for(lambda: starts() > before, START_SECONDS), log.read_text()

    def _kill(self):
        for process in self._processes.values():
            process.kill()
        self._stack.close()

    def _manage(self, command):
        service = import_module("nav2_msgs.srv").ManageLifecycleNodes
        code = getattr(service.Request, command)
        assert self._manager.call(service, "manage_nodes", START_SECONDS, command=code).success
