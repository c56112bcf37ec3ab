"""How long the executor waits for the node on a large site: to set off, and between steps."""

import argparse
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from trust_planner.ros.isolation import isolate

STEP_SECONDS = 0.2
"""How long a step takes with `driver:=none`."""


def measure(scenario, people, folder):
    from node_kit import running_node

    from trust_planner.ros.demo.recorder import record
    from trust_planner.ros.processes import running
    from trust_planner.ros.waiting import wait_for
    from trust_planner.simulation.demo_spec import NodeCommand, commands_of

    with running_node(folder, scenario) as node:
        client = node.client
        seen = record(node.client.node, "/timed")
        given = {"planner": client.name, "driver": "none", "people": people, "stay": True}
        command = NodeCommand("executor", ["execute", str(scenario)], given)
        launched = time.time()
        with running(commands_of([command], "/timed"), folder):
            assert wait_for(lambda: seen.ending, 600)
            ended = time.monotonic()
            while client.get_belief(person=people[0]).pending:
                pass
            lag = time.monotonic() - ended
            events = client.get_belief(person=people[0]).belief.events
    starts = [moment.stamp / 1e9 for moment in seen.reports if moment.kind == "started"]
    waits = sorted(later - earlier - STEP_SECONDS for earlier, later in pairwise(starts))
    told = sum(len(it.told) for it in seen.reports)
    print(f"{seen.ending}: {len(starts)} steps, {told} features told, {events} events stored")
    print(f"first step {starts[0] - launched:.1f} s after the executor's launch")
    print(f"between steps: median {waits[len(waits) // 2]:.3f} s, longest {waits[-1]:.3f} s")
    print(f"the belief was complete {lag:.1f} s after the end")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", type=Path)
    parser.add_argument("--watchers", type=int, default=3)
    args = parser.parse_args()
    isolate()
    with tempfile.TemporaryDirectory() as folder:
        measure(args.scenario, [f"p{n}" for n in range(args.watchers)], Path(folder))
