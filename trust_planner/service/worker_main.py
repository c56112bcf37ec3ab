"""A worker process: does jobs for the node, one at a time, until the node ends it or dies."""

import gc
import os
import shutil
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil

from trust_planner.deadline import Deadline
from trust_planner.errors import OutOfMemoryError, TrustPlannerError
from trust_planner.planning.warm_up import warm_up
from trust_planner.service.jobs import Job
from trust_planner.world.scenario_cache import ScenarioCache


def main(descriptor: int, backend: str, memory_limit: int, modules: list[str]) -> None:
    threading.Thread(target=_end_with_the_node, daemon=True).start()
    # The node's own loop, and the robot's other nodes, come first for processor and memory.
    os.nice(5)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    warm_up()
    for module in modules:
        import_module(module)
    gc.freeze()
    node = Connection(descriptor)
    cache = ScenarioCache(backend, memory_limit * 3 // 5)
    process = psutil.Process()
    with suppress(EOFError, OSError):
        node.send(("ready", None))
        while True:
            node.send(_do(node, cache, *node.recv()))
            if process.memory_info().rss > memory_limit / 3:
                cache.shrink()
    threading.Event().wait()  # for the thread above to clear up


def _do(node: Connection, cache: ScenarioCache, job: Job[Any], seconds: float) -> tuple[str, Any]:
    try:
        cache.refresh()
        return "answer", job.run(
            cache, Deadline(seconds), lambda best: node.send(("progress", best))
        )
    except TrustPlannerError as error:
        return "refusal", error
    except MemoryError:
        return "failure", OutOfMemoryError("the planner ran out of memory.")
    except Exception as error:
        traceback.print_exc()
        return "failure", TrustPlannerError(f"the planner failed: {error!r}. Please report this.")


def _end_with_the_node() -> None:
    """The node holds the other end of standard input, which even SIGKILL closes."""
    os.read(0, 1)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    shutil.rmtree(os.environ["TRUST_PLANNER_SCRATCH"], ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2], int(sys.argv[3]), sys.argv[4:])
