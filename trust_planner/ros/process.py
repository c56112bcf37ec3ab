"""The node as a child process, for demos, tests and benchmarks. This file works without ROS."""

import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

PATIENCE_SECONDS = 10


@contextmanager
def node_process(arguments: Sequence[object], log: Path) -> Iterator["subprocess.Popen[bytes]"]:
    """Run `trust-planner serve` with these arguments, and stop it on leaving."""
    command = [sys.executable, "-m", "trust_planner", "serve", *map(str, arguments)]
    with log.open("ab") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGTERM)
        try:
            process.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
