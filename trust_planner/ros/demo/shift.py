"""The shift's node: it hands in the errands and facts, and says which of the staff are there."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from std_msgs.msg import String

from trust_planner import msg
from trust_planner.execution.journal.errands import OPEN
from trust_planner.execution.mapping_file import load_mapping, mapping_beside
from trust_planner.ros import qos
from trust_planner.ros.client import FIRST_START_SECONDS
from trust_planner.ros.executor.client import ErrandClient
from trust_planner.ros.parameters import parameter, read_parameters
from trust_planner.ros.runtime import node_runtime
from trust_planner.scenario.load import load_scenario
from trust_planner.simulation.shift import ShiftErrand, load_shift, shift_beside


@dataclass(frozen=True)
class ShiftOptions:
    shift: str = parameter("", "Its file; by default the shift.yaml beside the scenario.")


def run(scenario_file: str, ros_arguments: Sequence[str]) -> None:
    with node_runtime("shift", ros_arguments) as runtime:
        node = runtime.node
        scenario = load_scenario(scenario_file)
        mapping = load_mapping(mapping_beside(scenario_file), scenario)
        name = read_parameters(node, ShiftOptions).shift
        shift = load_shift(shift_beside(Path(scenario_file), name), scenario, mapping)
        people = node.create_publisher(String, "people", qos.LATCHED)
        steps = 0

        def move_to(place: str) -> None:
            people.publish(String(data=",".join(shift.watching(place, steps))))

        def follow(progress: Any) -> None:
            nonlocal steps
            if progress.kind == "done":
                steps += 1
            if progress.kind == "started":  # those at its end will see it
                move_to(mapping.motion(progress.action).arrives or progress.place)

        move_to(mapping.building.start if mapping.building else "")
        node.create_subscription(msg.Progress, "executor/progress", follow, qos.HISTORY)
        ending = node.create_publisher(msg.Progress, "~/progress", qos.HISTORY)
        executor = ErrandClient(runtime, FIRST_START_SECONDS)

        def is_idle() -> bool:
            return all(errand.status not in OPEN for errand in executor.errands().values())

        def is_due(after_step: int) -> bool:
            return steps >= after_step or is_idle()

        for event in shift.events():
            runtime.until(partial(is_due, event.after_step))
            if isinstance(event, ShiftErrand):
                executor.add(event.id, event.goal, event.merge)
            else:
                executor.post(
                    add_facts=event.add_facts, drop_facts=event.drop_facts, news=event.news
                )
        runtime.until(is_idle)
        statuses = [errand.status for errand in executor.errands().values()]
        text = f"The shift is over: {statuses.count('done')} of {len(statuses)} errands are done."
        kind = "gave_up" if "failed" in statuses else "finished"
        ending.publish(msg.Progress(stamp=node.get_clock().now().to_msg(), kind=kind, text=text))
        runtime.stop.wait()
