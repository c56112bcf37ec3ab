"""A demo's nodes as child processes. This file works without ROS."""

import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from trust_planner.ros.process import PATIENCE_SECONDS
from trust_planner.simulation.demo_spec import Role

Processes = dict[str, "subprocess.Popen[bytes]"]


def commands_of(roles: Sequence[Role], namespace: str = "") -> dict[str, list[str]]:
    python = [sys.executable, "-m", "trust_planner"]
    return {role.name: [*python, *role.words(namespace)] for role in roles}


@contextmanager
def running(commands: Mapping[str, Sequence[str]], folder: Path) -> Iterator[Processes]:
    """Each writes NAME.log in the folder. The last ends first, so a robot hears its stop."""
    with ExitStack() as stack:
        processes: Processes = {}
        for name, command in commands.items():
            with (folder / f"{name}.log").open("ab") as log:
                processes[name] = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=log, stderr=log
                )
            stack.callback(_end, processes[name])
        yield processes


def _end(process: "subprocess.Popen[bytes]") -> None:
    family: list[psutil.Process] = []
    with suppress(psutil.Error):
        family = psutil.Process(process.pid).children(True) if process.poll() is None else []
    process.send_signal(signal.SIGTERM)
    with suppress(subprocess.TimeoutExpired):
        process.wait(PATIENCE_SECONDS)
    for member in (process, *family):
        with suppress(psutil.Error):
            member.kill()
    process.wait()
