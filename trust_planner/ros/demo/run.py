"""Running a demo's nodes, and commenting on what they do."""

from pathlib import Path

from trust_planner.errors import TrustPlannerError
from trust_planner.execution.progress import Recording
from trust_planner.reports.route_text import Commentary
from trust_planner.ros.demo.processes import commands_of, running
from trust_planner.ros.demo.recorder import record
from trust_planner.ros.runtime import living
from trust_planner.simulation.demo_spec import Cast


def watch_demo(cast: Cast, folder: Path, commentary: Commentary) -> Recording:
    """Raises KeyboardInterrupt on a signal, once every node has ended."""
    with living("spectator", []) as life, running(commands_of(cast.roles()), folder) as nodes:
        seen, shown = record(life.node), 0
        try:
            while not life.until(lambda: seen.ending, 0.1):
                shown = commentary.update(seen, shown)
                for name, process in nodes.items():
                    if process.poll() is not None and not life.until(lambda: False, 0.2):
                        log = (folder / f"{name}.log").read_text(errors="replace").strip()
                        raise TrustPlannerError(f"the node {name} ended early.\n{log}")
            life.until(lambda: False, 0.3)  # for the person's last thought, or a signal
            commentary.update(seen, shown)
        finally:
            commentary.close(seen)
        return seen
    raise KeyboardInterrupt
