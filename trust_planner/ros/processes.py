"""Nodes as child processes, for demos, tests and benchmarks. This file works without ROS."""

import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

PATIENCE_SECONDS = 10
Processes = dict[str, "subprocess.Popen[bytes]"]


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
