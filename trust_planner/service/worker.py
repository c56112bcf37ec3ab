"""The node's handle on one worker process."""

import os
import pickle
import select
import shutil
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any

import psutil

from trust_planner.deadline import Deadline
from trust_planner.errors import OutOfMemoryError, TrustPlannerError
from trust_planner.service.jobs import Job, Report, Result, T
from trust_planner.shipped import module_command

GRACE_SECONDS = 0.3
"""How long past its time limit a worker may run before it is ended."""
POLL_SECONDS = 0.05


class Worker:
    """One thread at a time may use it. After any failure but a refusal, it is not `reusable`."""

    def __init__(self, backend: str, memory_limit: int, modules: Sequence[str]) -> None:
        self.reusable = True
        self.warm: deque[int] = deque(maxlen=8)
        self.memory_limit = memory_limit
        self._scratch = tempfile.mkdtemp(prefix="trust_planner-")
        self._pipe, theirs = Pipe()
        self._poller = select.poll()
        self._poller.register(self._pipe, select.POLLIN)
        arguments = [str(theirs.fileno()), backend, str(memory_limit), *modules]
        folders = {"TMPDIR": self._scratch, "TRUST_PLANNER_SCRATCH": self._scratch}
        self._process = psutil.Popen(
            [*module_command("trust_planner.service.worker_main"), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            env=os.environ | folders | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is the node's to handle
        )
        theirs.close()
        self._children: list[psutil.Process] = []

    @property
    def pid(self) -> int:
        return int(self._process.pid)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def wait_until_ready(self, deadline: Deadline) -> None:
        self._receive(deadline, "a planner was starting")

    def run(self, job: Job[T], deadline: Deadline, report: Report) -> tuple[Result[T], int]:
        """Return the result and its size in bytes."""
        self.reusable = False
        if hash(job.ref) not in self.warm:
            self.warm.append(hash(job.ref))
        with suppress(OSError):  # a dead worker is named when its answer is read
            self._pipe.send((job, deadline.left))
        while True:
            kind, value, size = self._receive(deadline, "the planner was working")
            if kind == "progress":
                report(value)
                continue
            self.reusable = kind != "failure"
            if kind != "answer":
                raise value
            return value, size

    def memory(self) -> int:
        try:
            return int(self._process.memory_info().rss)
        except psutil.Error:
            return 0

    def end(self) -> None:
        """Leave no process and no file. Outside planners are in process groups of their own."""
        with suppress(psutil.Error):
            self._process.suspend()
            self._children += self._process.children(recursive=True)
        for process in (self._process, *self._children):
            with suppress(psutil.Error):
                process.kill()
        self._process.wait()
        self._process.stdin.close()
        self._pipe.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _receive(self, deadline: Deadline, doing: str) -> tuple[str, Any, int]:
        next_scan = time.monotonic() + 5 * POLL_SECONDS
        while True:
            deadline.check(doing, GRACE_SECONDS)
            if self._poller.poll(POLL_SECONDS * 1000):
                break
            if time.monotonic() > next_scan:
                next_scan += 5 * POLL_SECONDS
                with suppress(psutil.Error):
                    self._children = self._process.children(recursive=True)
            self._check_memory(doing)
        try:
            data = self._pipe.recv_bytes()
        except (EOFError, OSError):
            raise TrustPlannerError(f"a worker process died while {doing}. Try again.") from None
        kind, value = pickle.loads(data)
        return kind, value, len(data)

    def _check_memory(self, doing: str) -> None:
        used = self.memory()
        for child in self._children:
            with suppress(psutil.Error):
                used += child.memory_info().rss
        if used > self.memory_limit:
            raise OutOfMemoryError(
                f"the memory limit of {self.memory_limit >> 20} MiB ran out while {doing}. "
                "Raise the node's memory_limit, or make the problem smaller."
            )
