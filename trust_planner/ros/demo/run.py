"""Running a demo's nodes, and commenting on what they do."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from trust_planner.errors import TrustPlannerError
from trust_planner.reports.route_text import Commentary
from trust_planner.ros.console import attached
from trust_planner.ros.demo.recorder import record
from trust_planner.ros.processes import running
from trust_planner.ros.runtime import node_runtime
from trust_planner.simulation.demo_spec import DemoSpec, commands_of
from trust_planner.simulation.recording import Recording

if TYPE_CHECKING:
    from trust_planner.console.site import Site

_QUIET = "--ros-args", "--log-level", "warn"


def watch_demo(
    spec: DemoSpec,
    folder: Path,
    commentary: Commentary,
    console: "Site | None" = None,
) -> Recording:
    """Raises KeyboardInterrupt on a signal, once every node has ended."""
    commands = commands_of(spec.nodes())
    with (
        node_runtime("recorder", _QUIET) as runtime,
        running(commands, folder) as nodes,
        ExitStack() as stack,
    ):
        seen = record(runtime.node, floor=commentary.floor)
        shown = 0
        if console:
            stack.enter_context(attached(runtime.node, console))
        try:
            while not runtime.until(lambda: seen.ending, 0.1):
                shown = commentary.update(seen, shown)
                for name, process in nodes.items():
                    if process.poll() is not None and not runtime.until(lambda: False, 0.2):
                        log = (folder / f"{name}.log").read_text(errors="replace").strip()
                        raise TrustPlannerError(f"the node {name} ended early.\n{log}")
            runtime.until(lambda: False, 0.3)  # for the person's last thought, or a signal
            commentary.update(seen, shown)
        finally:
            commentary.close(seen)
        return seen
    raise KeyboardInterrupt
