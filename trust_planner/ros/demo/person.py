"""The simulated person's node."""

from collections.abc import Sequence
from dataclasses import dataclass

from trust_planner import msg
from trust_planner.execution.progress import Progress
from trust_planner.planning.warm_up import warm_up
from trust_planner.ros import qos
from trust_planner.ros.conversions import progress_message
from trust_planner.ros.demo.watcher import WatcherConnection
from trust_planner.ros.parameters import parameter, read_parameters
from trust_planner.ros.runtime import node_runtime
from trust_planner.scenario.load import load_scenario
from trust_planner.simulation.demo_spec import SIMULATED_PERSON
from trust_planner.simulation.person import SimulatedPerson
from trust_planner.simulation.sight import WorldView

_LIKELIEST = ("the likeliest picture",)


@dataclass(frozen=True)
class PersonOptions:
    person: str = parameter(SIMULATED_PERSON, "Their id.")
    people: tuple[str, ...] = parameter((), "Several simulated people's ids, in place of person.")
    knows: tuple[str, ...] = parameter(_LIKELIEST, "Features that they know; [''] for none.")
    feedback: bool = parameter(True, "Send feedback when surprised.")


def run(scenario_file: str, ros_arguments: Sequence[str]) -> None:
    warm_up()
    with node_runtime("person", ros_arguments) as runtime:
        options = read_parameters(runtime.node, PersonOptions)
        knows = None if options.knows == _LIKELIEST else options.knows
        scenario = load_scenario(scenario_file)
        names = options.people or [options.person]
        view = WorldView(scenario)
        people = [SimulatedPerson(view, name, knows) for name in names]
        watcher = WatcherConnection(runtime)
        # This publisher comes last: an executor takes it for the sign that they are watching.
        thoughts = runtime.node.create_publisher(msg.Progress, "~/thoughts", qos.HISTORY)
        while runtime.until(lambda: watcher.progress):
            progress = watcher.progress.popleft()
            for person in people:
                reaction = person.watch(progress)
                if reaction is None:
                    continue
                thought = Progress(
                    kind="thought",
                    text=reaction.thought,
                    stamp=progress.stamp,
                    plan_id=progress.plan_id,
                    step=progress.step,
                    people=[person.name] if options.people else [],
                )
                thoughts.publish(progress_message(thought))
                runtime.log.info(f"The simulated person: {reaction.thought}")
                if reaction.feedback and options.feedback:
                    watcher.send(reaction.feedback)
            if progress.kind == "paused":
                watcher.resume()
