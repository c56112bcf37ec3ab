"""Pressing Ctrl-C on a command, as a terminal does."""

import os
import signal
import subprocess

import psutil
from patience import soon


def assert_ends_cleanly_at_ctrl_c(words, cue, folder):
    """Interrupt once `cue` is in the output. Return the exit status."""
    log = folder / "output"
    with log.open("w") as output:
        process = subprocess.Popen(
            words, stdout=output, stderr=output, cwd=folder, start_new_session=True
        )
    try:
        soon(lambda: cue in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()[-3000:]
        family = psutil.Process(process.pid).children(recursive=True)
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGINT)
        status = process.wait(90)
    assert cue in log.read_text()
    assert len(family) >= 4
    assert soon(lambda: not any(map(_is_alive, family)))
    assert "Traceback" not in log.read_text(), log.read_text()[-3000:]
    return status


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
